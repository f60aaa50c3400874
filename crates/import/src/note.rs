//! What a person should know about a rule that did not come over as it was.

use std::fmt;

use assent_config::Source;
use assent_policy::printable;
use serde::Serialize;

/// How much of a rule a listing shows, in bytes.
const MAX_SHOWN: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "lowercase")]
pub enum Outcome {
    #[strum(serialize = "left out")]
    LeftOut,
    /// It is at least as strict as it was.
    Changed,
    /// It came over, but something else bears on it.
    Kept,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Note {
    /// In the source, from 1; zero for a rule that is in no one line.
    pub line: u32,
    pub rule: String,
    pub outcome: Outcome,
    pub why: String,
}

impl fmt::Display for Note {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.line > 0 {
            write!(out, "line {}: ", self.line)?;
        }
        let shown = &self.rule[..self.rule.floor_char_boundary(MAX_SHOWN)];
        let cut = if shown.len() < self.rule.len() { "…" } else { "" };
        write!(out, "{} `{}{cut}`: {}", self.outcome, printable(shown), printable(&self.why))
    }
}

/// A rule as its source has it.
#[derive(Clone, Debug)]
pub(crate) struct Written {
    /// Its offset; `None` for one of the agent's own defaults.
    pub at: Option<usize>,
    pub text: String,
}

pub(crate) struct Notes<'a> {
    pub source: &'a Source,
    notes: Vec<Note>,
}

impl<'a> Notes<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self { source, notes: Vec::new() }
    }

    pub fn add(&mut self, rule: &Written, outcome: Outcome, why: impl Into<String>) {
        let line = rule.at.map_or(0, |at| self.source.line(at));
        self.notes.push(Note { line, rule: rule.text.clone(), outcome, why: why.into() });
    }

    /// A rule that serves several agents or categories is noted once.
    pub fn finish(mut self) -> Vec<Note> {
        self.notes.sort();
        self.notes.dedup();
        self.notes
    }
}
