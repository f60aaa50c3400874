//! Judges logged calls again, and gathers the verdicts that would change.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::Arc;

use assent_engine::Engine;
use assent_log::Decided;
use assent_policy::{Decision, Part, Rule, Source, Verdict};
use foldhash::HashMap;
use serde::Serialize;

use crate::History;
use crate::history::Tally;

/// A note may name an agent, and callers choose those names.
const MAX_NOTES: usize = 20;

#[derive(Debug, Default, Serialize)]
pub struct Replay {
    pub replayed: u64,
    pub loosened: u64,
    pub tightened: u64,
    /// The loosened first, and among those the furthest loosened.
    pub changes: Vec<Change>,
    pub skipped: Skipped,
    /// The notes of the new verdicts, such as that a project is not trusted.
    pub notes: BTreeSet<String>,
}

/// The records that could not be replayed, by cause.
#[derive(Debug, Default, Serialize)]
pub struct Skipped {
    pub masked: u64,
    pub cut: u64,
    /// A rule that was remembered for a session decided, and is gone.
    pub session: u64,
    pub unreadable: u64,
}

/// The calls whose decision changes in the same way for the same cause.
#[derive(Debug, Serialize)]
pub struct Change {
    pub from: Decision,
    pub to: Decision,
    pub count: u64,
    pub source: Source,
    pub rule: Option<Arc<Rule>>,
    /// The shortest of the different calls.
    pub examples: Vec<Example>,
}

#[derive(Debug, Serialize)]
pub struct Example {
    pub id: String,
    pub tool: String,
    pub subject: String,
}

/// Keeps `examples` calls for each change.
pub fn replay(history: &History, engine: &Engine, examples: usize) -> io::Result<Replay> {
    let (Totals { mut report, groups }, unreadable) =
        history.tally(|totals: &mut Totals, decided| totals.add(decided, engine, examples))?;
    report.skipped.unreadable += unreadable;
    for (mut change, shortest) in groups.into_values() {
        *(if change.to < change.from { &mut report.loosened } else { &mut report.tightened }) += change.count;
        change.examples = shortest.into_values().take(examples).collect();
        report.changes.push(change);
    }
    report.changes.sort_by_cached_key(|Change { from, to, count, examples, .. }| {
        let rank = if to < from { (false, Reverse(*from), *to as i8) } else { (true, Reverse(*to), *from as i8) };
        (rank, Reverse(*count), examples.first().map(|example| example.subject.clone()))
    });
    Ok(report)
}

/// The two decisions, and the new source with its rule's file, line and pattern.
type Key = (Decision, Decision, Source, Option<(Arc<str>, u32, String)>);
/// By the length and the text of the subject.
type Shortest = BTreeMap<(usize, String), Example>;

#[derive(Default)]
struct Totals {
    report: Replay,
    groups: HashMap<Key, (Change, Shortest)>,
}

impl Totals {
    fn add(&mut self, old: &Decided, engine: &Engine, examples: usize) {
        let Replay { replayed, skipped, notes, .. } = &mut self.report;
        let mut new = match () {
            () if old.masked => return skipped.masked += 1,
            () if old.cut => return skipped.cut += 1,
            () => match engine.evaluate(&old.call()) {
                Err(_) => return skipped.unreadable += 1,
                Ok(new) if is_owed_to_session(old, new.decision) => return skipped.session += 1,
                Ok(new) => new,
            },
        };
        *replayed += 1;
        notes.extend(new.notes.drain(..).take(MAX_NOTES.saturating_sub(notes.len())));
        if new.decision == old.decision {
            return;
        }
        let (from, to) = (old.decision, new.decision);
        let (source, rule) = loosened_part(old, &new).map_or((new.source, &new.rule), |part| (part.source, &part.rule));
        let key = (from, to, source, rule.as_ref().map(|rule| (rule.file.clone(), rule.line, rule.pattern.clone())));
        let first =
            || (Change { from, to, count: 0, source, rule: rule.clone(), examples: Vec::new() }, Shortest::new());
        let (change, shortest) = self.groups.entry(key).or_insert_with(first);
        change.count += 1;
        let example = Example { id: old.id.to_string(), tool: old.tool.to_string(), subject: old.subject.to_string() };
        shortest.insert((example.subject.len(), example.subject.clone()), example);
        if shortest.len() > examples {
            shortest.pop_last();
        }
    }
}

/// A session's rule denies anything, but allows only what would ask.
fn is_owed_to_session(old: &Decided, new: Decision) -> bool {
    let mut sources = old.parts.iter().map(|part| part.source).chain([old.source]);
    match old.decision {
        Decision::Deny => old.source == Source::Session,
        Decision::Allow => new == Decision::Ask && sources.any(|source| source == Source::Session),
        Decision::Ask => false,
    }
}

/// The part that used to decide. Any other may give the new verdict its cause, though nothing changed for it.
fn loosened_part<'a>(old: &Decided, new: &'a Verdict) -> Option<&'a Part> {
    let deciding = old.parts.iter().find(|part| part.decision == old.decision && new.decision < old.decision)?;
    new.parts.iter().find(|part| {
        part.action == deciding.action && part.subject == deciding.subject && part.decision == new.decision
    })
}

impl Tally for Totals {
    fn merge(&mut self, Self { report, groups }: Self) {
        self.report.replayed += report.replayed;
        self.report.notes.extend(report.notes);
        let skipped = &mut self.report.skipped;
        skipped.masked += report.skipped.masked;
        skipped.cut += report.skipped.cut;
        skipped.session += report.skipped.session;
        skipped.unreadable += report.skipped.unreadable;
        for (key, (mut change, mut shortest)) in groups {
            if let Some((other, examples)) = self.groups.remove(&key) {
                change.count += other.count;
                shortest.extend(examples);
            }
            self.groups.insert(key, (change, shortest));
        }
    }
}
