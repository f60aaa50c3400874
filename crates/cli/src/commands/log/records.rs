//! The log's records, for a person.

use std::fmt::Display;
use std::io::{self, Write};

use assent_config::Places;
use assent_log::{Decided, Ended, Event, LoggedRule, Record};
use assent_policy::{Mode, Source, printable};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use crate::explain::{call_words, location, source_words};
use crate::output::{BOLD, DIM, brief, painted, shown};

pub fn write_line(out: &mut impl Write, record: &Record, places: &Places) -> io::Result<()> {
    match record {
        Record::Decided(decided @ Decided { id, agent, workspace, decision, rule, .. }) => {
            let project = workspace.rsplit('/').find(|name| !name.is_empty()).unwrap_or("/");
            let cause = rule.as_ref().map_or_else(|| source_words(decided.source), |rule| brief(&rule.pattern));
            write!(out, "{DIM}{} {}{DIM:#} {} ", local(decided.time), printable(id), painted(*decision))?;
            let call = call_words(&decided.tool, &decided.subject);
            writeln!(out, "{DIM}{}@{}{DIM:#}  {call}  {DIM}({cause}){DIM:#}", brief(agent), brief(project))
        }
        Record::Ended(ended @ Ended { time, ask, outcome, .. }) => {
            writeln!(out, "{DIM}{} {}{DIM:#} {} ↳ {}", local(*time), printable(ask), painted(*outcome), ending(ended))
        }
        Record::Event(Event { time, event, fields, .. }) => {
            write!(out, "{DIM}{}{DIM:#} {BOLD}{}{BOLD:#}", local(*time), printable(event))?;
            for (name, value) in fields.iter().filter(|(_, value)| value.as_array().is_none_or(|list| !list.is_empty()))
            {
                let value = if let Value::String(text) = value {
                    shown(text, places)
                } else {
                    printable(&value.to_string()).into()
                };
                write!(out, " {DIM}{}={DIM:#}{value}", printable(name))?;
            }
            writeln!(out)
        }
    }
}

pub fn write_in_full(out: &mut impl Write, record: &Record, places: &Places) -> io::Result<()> {
    match record {
        Record::Decided(decided) => write_decision(out, decided, places),
        Record::Ended(ended) => writeln!(out, "\n{} {}", painted(ended.outcome), ending(ended)),
        Record::Event(_) => write_line(out, record, places),
    }
}

fn write_decision(out: &mut impl Write, decided: &Decided, places: &Places) -> io::Result<()> {
    // Each further line is marked, so that the agent's text cannot pass for a field.
    let lines: Vec<_> = decided.subject.lines().map(printable).collect();
    writeln!(out, "{} {BOLD}{}{BOLD:#}\n", painted(decided.decision), lines.join("\n    │ "))?;
    let mut field = |name: &str, value: &dyn Display| match value.to_string() {
        value if value.is_empty() => Ok(()),
        value => writeln!(out, "  {DIM}{name:10}{DIM:#}{value}"),
    };
    field("why", &printable(&decided.reason))?;
    field("by", &cause(decided.source, decided.rule.as_ref(), places))?;
    field("id", &printable(&decided.id))?;
    field("time", &format!("{}, judged in {} µs", local(decided.time), decided.duration_us))?;
    field("tool", &printable(&decided.tool))?;
    decided.paths.iter().flatten().try_for_each(|path| field("path", &printable(path)))?;
    field("agent", &printable(&decided.agent))?;
    for parent in &decided.parents {
        field("parent", &format!("{} {}", printable(&parent.agent), shown(&parent.workspace, places)))?;
    }
    if decided.mode != Mode::Default {
        field("mode", &decided.mode)?;
    }
    field("session", &printable(&decided.session))?;
    field("workspace", &shown(&*decided.workspace, places))?;
    field("cwd", &shown(&*decided.cwd, places))?;
    field("policy", &printable(&decided.policy))?;
    decided.notes.iter().try_for_each(|note| field("note", &printable(note)))?;
    if !decided.parts.is_empty() {
        writeln!(out)?;
    }
    for part in &decided.parts {
        writeln!(out, "  {} {:7} {BOLD}{}{BOLD:#}", painted(part.decision), part.action, printable(&part.subject))?;
        let reason =
            if part.reason.is_empty() { String::new() } else { format!("{}\n{:16}", printable(&part.reason), "") };
        writeln!(out, "{:16}{reason}{}", "", cause(part.source, part.rule.as_ref(), places))?;
    }
    if decided.more_parts > 0 {
        writeln!(out, "  and {} more", decided.more_parts)?;
    }
    Ok(())
}

fn cause(source: Source, rule: Option<&LoggedRule>, places: &Places) -> String {
    let Some(LoggedRule { pattern, file, line }) = rule else { return source_words(source) };
    format!("`{}`  {DIM}{}{DIM:#}", printable(pattern), location(file, *line, places))
}

fn ending(Ended { how, by, waited_ms, message, .. }: &Ended) -> String {
    let by = if by.is_empty() { String::new() } else { format!(" by {}", printable(by)) };
    let message = if message.is_empty() { String::new() } else { format!(": {}", printable(message)) };
    format!("{}{by} after {}{message}", how.to_string().replace('_', " "), span(*waited_ms))
}

pub fn local(time: Timestamp) -> impl Display {
    time.to_zoned_datetime(TimeZone::system()).strftime("%F %T").to_string()
}

/// Past a second, the milliseconds are noise.
pub fn span(milliseconds: u64) -> String {
    let rounded = if milliseconds < 1000 { milliseconds } else { milliseconds / 1000 * 1000 };
    format!("{:#}", SignedDuration::from_millis(rounded as i64))
}
