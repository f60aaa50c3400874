//! Builds records, leaving out what must not be stored.

use std::borrow::Cow;
use std::time::Duration;

use assent_policy::{Act, Call, Decision, Part, Rule, Source, ToolKind, Verdict};
use jiff::Timestamp;

use crate::mask::{Hidden, Kind, masked};
use crate::{Decided, Ended, Ending, LoggedPart, LoggedRule, VERSION, new_id};

/// These bound a record, whatever the size of the call.
const MAX_SUBJECT: usize = 16 << 10;
const MAX_TEXT: usize = 4 << 10;
const MAX_PART_TEXT: usize = 512;
const MAX_ITEMS: usize = 64;

/// Any text but a call's own.
pub fn text(text: &str) -> Cow<'_, str> {
    shortened(masked(text), MAX_TEXT)
}

pub fn ended(ending: &Ending, time: Timestamp) -> Ended<'_> {
    Ended {
        v: VERSION,
        event: "ending",
        time,
        ask: ending.id.as_str().into(),
        outcome: ending.decision,
        how: ending.how,
        by: text(&ending.by),
        waited_ms: ending.waited.as_millis().try_into().unwrap_or(u64::MAX),
        message: text(&ending.message),
    }
}

pub fn decided<'a>(call: &'a Call, verdict: &'a Verdict, time: Timestamp, took: Duration) -> Decided<'a> {
    let kind = call.kind();
    let mut redactor = Redactor::default();
    let subject = match call.subject() {
        Cow::Borrowed(subject) => redactor.own(subject),
        Cow::Owned(paths) => shortened(masked(&paths), MAX_TEXT).into_owned().into(),
    };
    let has_paths = match kind {
        ToolKind::Read | ToolKind::Write | ToolKind::Edit => call.paths.len() != 1,
        _ => !call.paths.is_empty(),
    };
    let paths = has_paths.then(|| call.paths.iter().take(MAX_ITEMS).map(|path| redactor.own(path)).collect());
    let url = if kind == ToolKind::Web { "".into() } else { redactor.own(&call.url) };

    let cause = verdict.parts.iter().filter(|part| part.source == verdict.source && part.rule == verdict.rule);
    let reason = match cause.min_by_key(|part| std::cmp::Reverse(part.decision)) {
        Some(part) => &part.reason,
        None => &verdict.reason,
    };
    let parts = match verdict.parts.as_slice() {
        [only] if only.subject == call.subject() => &[],
        parts => parts,
    };
    Decided {
        v: VERSION,
        event: "decision",
        time,
        id: if verdict.id.is_empty() { new_id().into() } else { verdict.id.as_str().into() },
        agent: redactor.name(call.agent()),
        session: redactor.name(&call.session),
        workspace: redactor.name(&verdict.workspace),
        tool: redactor.name(&call.tool),
        subject,
        decision: verdict.decision,
        source: verdict.source,
        rule: verdict.rule.as_deref().map(|rule| redactor.rule(rule)),
        reason: if verdict.source == Source::BrokenFile { text(reason) } else { redactor.derived(reason, MAX_TEXT) },
        policy: (*verdict.policy).into(),
        duration_us: took.as_micros().try_into().unwrap_or(u64::MAX),
        cwd: if call.cwd == *verdict.workspace { "".into() } else { redactor.name(&call.cwd) },
        paths,
        url,
        mode: call.mode,
        parents: (call.parents.iter().take(MAX_ITEMS))
            .map(|parent| assent_policy::Parent {
                workspace: redactor.name(&parent.workspace).into(),
                agent: redactor.name(&parent.agent).into(),
            })
            .collect(),
        read_only: call.read_only,
        firm: verdict.firm,
        by_mode: verdict.by_mode,
        notes: verdict.notes.iter().take(MAX_ITEMS).map(|note| text(note)).collect(),
        parts: most_telling(parts).map(|part| redactor.part(part, &call.command)).collect(),
        more_parts: parts.len().saturating_sub(MAX_ITEMS),
        masked: redactor.masked,
        cut: redactor.cut || call.paths.len() > MAX_ITEMS,
    }
}

/// At most `MAX_ITEMS` parts, in their order; the strictest are the last to go.
fn most_telling(parts: &[Part]) -> impl Iterator<Item = &Part> {
    let count = |decision| parts.iter().filter(|part| part.decision == decision).count();
    let for_asks = MAX_ITEMS.saturating_sub(count(Decision::Deny));
    let mut room = [for_asks.saturating_sub(count(Decision::Ask)), for_asks, MAX_ITEMS];
    parts.iter().filter(move |part| {
        let room = &mut room[part.decision as usize];
        room.checked_sub(1).map(|left| *room = left).is_some()
    })
}

/// Remembers what it took out of a call, since a verdict may repeat that in another form.
#[derive(Default)]
struct Redactor<'a> {
    hidden: Vec<Hidden<'a>>,
    masked: bool,
    cut: bool,
}

impl<'a> Redactor<'a> {
    /// A command, path or URL of the call.
    fn own(&mut self, text: &'a str) -> Cow<'a, str> {
        let hidden = Hidden::in_text(text);
        let shown = hidden.shown(0..text.len());
        self.masked |= hidden.has(Kind::Secret);
        self.cut |= hidden.has(Kind::Heredoc) || shown.len() > MAX_SUBJECT;
        if !hidden.is_empty() {
            self.hidden.push(hidden);
        }
        shortened(shown, MAX_SUBJECT)
    }

    fn name(&mut self, name: &'a str) -> Cow<'a, str> {
        self.cut |= name.len() > MAX_TEXT;
        shortened(name.into(), MAX_TEXT)
    }

    /// A text of the verdict, which holds a secret only if the call did.
    fn derived(&self, text: &'a str, limit: usize) -> Cow<'a, str> {
        if self.hidden.is_empty() {
            return shortened(text.into(), limit);
        }
        let scrubbed = self.hidden.iter().fold(masked(text).into_owned(), |text, hidden| hidden.scrub(text));
        shortened(scrubbed.into(), limit)
    }

    fn rule(&self, rule: &'a Rule) -> LoggedRule<'a> {
        LoggedRule { pattern: self.derived(&rule.pattern, MAX_TEXT), file: (*rule.file).into(), line: rule.line }
    }

    fn part(&self, part: &'a Part, command: &str) -> LoggedPart<'a> {
        let in_command = self.hidden.first().filter(|hidden| hidden.text() == command).zip(part.span.clone());
        let subject = match in_command {
            // The analysis may have unquoted a secret or filled in a variable, so show the text as it was written.
            Some((hidden, span)) if matches!(part.action, Act::Run | Act::Unknown) || hidden.touches(&span) => {
                shortened(hidden.shown(span), MAX_PART_TEXT)
            }
            _ => self.derived(&part.subject, MAX_PART_TEXT),
        };
        let reason = match part.source {
            Source::AgentRule | Source::ToolRule | Source::Session | Source::Plumbing | Source::Fallback => "".into(),
            Source::BrokenFile => shortened(masked(&part.reason), MAX_PART_TEXT),
            _ => self.derived(&part.reason, MAX_PART_TEXT),
        };
        let rule = part.rule.as_deref().map(|rule| self.rule(rule));
        LoggedPart { action: part.action, subject, decision: part.decision, source: part.source, rule, reason }
    }
}

fn shortened(text: Cow<'_, str>, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return text;
    }
    let kept = text.floor_char_boundary(limit);
    format!("{}[cut: {} more bytes]", &text[..kept], text.len() - kept).into()
}
