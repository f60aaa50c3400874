//! What is wrong with a file, said so that a person can mend it.

use std::fmt::{self, Display};
use std::path::Path;
use std::sync::Arc;

/// How much of a line or of a parser's message is shown, in bytes.
const MAX_SHOWN: usize = 240;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Fault {
    pub file: Arc<str>,
    /// From 1; zero if the fault is in no one line.
    pub line: u32,
    /// The offending text.
    pub text: String,
    /// With its fix.
    pub problem: String,
}

impl Fault {
    pub fn of_file(file: &Path, problem: impl Display) -> Self {
        Self { file: file.to_string_lossy().into(), line: 0, text: String::new(), problem: problem.to_string() }
    }
}

impl Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.file)?;
        if self.line > 0 {
            write!(out, ":{}", self.line)?;
        }
        if !self.text.is_empty() {
            write!(out, ", at `{}`", self.text)?;
        }
        write!(out, ": {}", self.problem)
    }
}

pub(crate) fn excerpt(text: &str) -> String {
    let shown = &text[..text.floor_char_boundary(MAX_SHOWN)];
    if shown.len() < text.len() { format!("{shown}…") } else { shown.into() }
}

/// The one of `known` that `word` is probably a misspelling of.
pub(crate) fn near_miss<'a>(word: &str, known: &[&'a str]) -> Option<&'a str> {
    let word = word.trim().to_lowercase();
    let short = known.iter().filter(|known| known.len().abs_diff(word.len()) <= 2);
    let distances = short.map(|known| (strsim::damerau_levenshtein(&word, &known.to_lowercase()), *known));
    distances.min().filter(|(distance, known)| *distance <= 1 + known.len() / 8).map(|(_, known)| known)
}

/// Says that `word` is not a `what`, and what to write.
pub(crate) fn unknown(what: &str, word: &str, known: &[&str]) -> String {
    let fix =
        near_miss(word, known).map_or_else(|| format!("one of `{}`", known.join("`, `")), |near| format!("`{near}`"));
    format!("unknown {what} `{}`; write {fix}", excerpt(word))
}
