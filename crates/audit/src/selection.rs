//! Which decisions an operator is asking about.

use std::path::{Path, PathBuf};

use assent_log::Decided;
use assent_policy::Decision;
use jiff::{Span, Timestamp, ZonedDateTime, civil};

/// A decision is selected when it meets every condition that is given.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Any of these; empty for all.
    pub decisions: Vec<Decision>,
    pub agent: Option<String>,
    /// Absolute names of one directory. Calls made in it or below it are selected.
    pub directories: Vec<PathBuf>,
    pub session: Option<String>,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
}

impl Selection {
    pub fn holds(&self, decided: &Decided) -> bool {
        let is_in = |dir: &PathBuf| [&decided.workspace, decided.cwd()].iter().any(|at| Path::new(at).starts_with(dir));
        (self.decisions.is_empty() || self.decisions.contains(&decided.decision))
            && self.agent.as_deref().is_none_or(|agent| agent == decided.agent)
            && self.session.as_deref().is_none_or(|session| session == decided.session)
            && self.spans(decided.time)
            && (self.directories.is_empty() || self.directories.iter().any(is_in))
    }

    pub fn spans(&self, time: Timestamp) -> bool {
        self.since.is_none_or(|since| since <= time) && self.until.is_none_or(|until| time < until)
    }
}

/// Reads an age (`90m`), a day, a local time or an RFC 3339 time.
pub fn parse_time(text: &str, now: &ZonedDateTime) -> Result<Timestamp, String> {
    let local = |time: civil::DateTime| time.to_zoned_datetime(now.time_zone().clone());
    let zoned = match text {
        "now" => Ok(now.clone()),
        "today" => now.start_of_day(),
        "yesterday" => now.yesterday().and_then(|day| day.start_of_day()),
        _ => (text.parse::<Timestamp>().map(|time| time.to_zoned_datetime(now.time_zone().clone())))
            .or_else(|_| text.parse().and_then(local))
            .or_else(|_| civil::Time::strptime("%H:%M", text).and_then(|time| local(now.date().to_datetime(time))))
            .or_else(|_| civil::Time::strptime("%T", text).and_then(|time| local(now.date().to_datetime(time))))
            .or_else(|_| text.parse().and_then(|age: Span| now.checked_sub(age.abs()))),
    };
    let forms = "give an age such as 30m, 2h or 7d, `today`, a time such as 14:30, or a date such as 2026-03-01 14:30";
    zoned.map(|time| time.timestamp()).map_err(|_| forms.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_read_as_people_write_them() {
        let now: ZonedDateTime = "2026-03-10T12:00+02:00[+02:00]".parse().unwrap();
        for (text, expected) in [
            ("90m", "2026-03-10T08:30:00Z"),
            ("2 days ago", "2026-03-08T10:00:00Z"),
            ("1w", "2026-03-03T10:00:00Z"),
            ("yesterday", "2026-03-08T22:00:00Z"),
            ("9:30", "2026-03-10T07:30:00Z"),
            ("09:30:05", "2026-03-10T07:30:05Z"),
            ("2026-03-01", "2026-02-28T22:00:00Z"),
            ("2026-03-01 14:30", "2026-03-01T12:30:00Z"),
            ("2026-03-01T14:30:00.5Z", "2026-03-01T14:30:00.5Z"),
        ] {
            assert_eq!(parse_time(text, &now).unwrap().to_string(), expected, "{text}");
        }
        assert!(["", "10", "soon", "2026-13-01"].iter().all(|text| parse_time(text, &now).is_err()));
    }
}
