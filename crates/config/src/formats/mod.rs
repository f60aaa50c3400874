//! One strict parser for each kind of file. A line that is not understood is an error, never a dropped rule.

pub mod agents;
pub mod contract;
mod nesting;
pub mod settings;
#[cfg(test)]
mod tests;
pub mod tool_rules;

use std::sync::Arc;

use assent_policy::pattern::Dialect;
use assent_policy::{Decision, Entry, Rule};
use serde::de::DeserializeOwned;

use crate::fault::excerpt;
use crate::{Fault, Source};

/// The most rules in one file.
const MAX_RULES: usize = 100_000;
/// The most memory that one file's patterns may take, since a few braces can spell a thousand alternatives.
const MAX_PATTERN_BYTES: usize = 48 << 20;

pub trait Format: Sized {
    fn parse(source: &Source) -> Result<Self, Fault>;

    /// What is legal but has no effect.
    fn warnings(&self) -> &[String] {
        &[]
    }
}

pub(crate) fn from_toml<T: DeserializeOwned>(source: &Source) -> Result<T, Fault> {
    toml::from_str(&source.text).map_err(|error| toml_fault(source, &error))
}

fn toml_fault(source: &Source, error: &toml::de::Error) -> Fault {
    let at = error.span().unwrap_or_default().start;
    let fix = match error.message() {
        message if message.contains("duplicate key") => "; keep one of the two",
        message if message.contains("escape") => "; double the backslash, or use single quotes",
        message if message.contains("unquoted key") || message.contains("key with no value") => {
            "; write `\"pattern\" = \"allow\"`, with straight quotes"
        }
        _ => "",
    };
    source.fault(at, excerpt(error.message()) + fix)
}

/// Compiles the rules of one file, within the limits.
struct Compiler<'a> {
    source: &'a Source,
    rules: usize,
    bytes: usize,
}

impl<'a> Compiler<'a> {
    fn new(source: &'a Source) -> Self {
        Self { source, rules: 0, bytes: 0 }
    }

    fn rule(&self, at: usize, pattern: &str, decision: Decision) -> Rule {
        let (file, line) = (self.source.file.clone(), self.source.line(at));
        Rule { pattern: pattern.into(), decision, file, line, reason: String::new() }
    }

    fn entry(&mut self, at: usize, rule: Arc<Rule>, dialect: Dialect, pattern: &str) -> Result<Entry, Fault> {
        let invalid = |why| self.source.fault(at, format!("the pattern `{}` is not valid: {why}", excerpt(pattern)));
        let entry = Entry::new(rule, dialect, pattern).map_err(invalid)?;
        self.rules += 1;
        self.bytes += entry.pattern.weight();
        if self.rules > MAX_RULES {
            return Err(self.source.fault(at, format!("the file holds more than the limit of {MAX_RULES} rules")));
        }
        if self.bytes > MAX_PATTERN_BYTES {
            let limit = MAX_PATTERN_BYTES >> 20;
            return Err(self.source.fault(at, format!("its patterns spell more than {limit} MiB; use fewer braces")));
        }
        Ok(entry)
    }
}
