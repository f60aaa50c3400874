//! What is known of a variable, or of a command's output.

use super::{HOLE, NAME, NUMBER, Word, has_hole, is_hole, is_number};
use crate::limits;

#[derive(Clone, Debug, Default)]
pub struct Value {
    /// May hold holes.
    pub text: String,
    /// Set if the value is any one of the names that match this pattern, as in `for f in *.rs`.
    pub glob: Option<String>,
    /// Some texts that the first hole may turn out to be. They can only tighten.
    pub hints: Vec<String>,
}

/// Hints do not count, so that a loop is not walked again for their sake.
impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text && self.glob == other.glob
    }
}

/// Whether `text` may be called a [`NAME`]: no splitting, unquoting or trimming of directories makes it an option.
pub fn passes_for_name(text: &str) -> bool {
    !text.contains([HOLE, '$', '`', '\\', '\'', '"', ' ', '\t', '\n'])
        && !text.split(['/', NAME, NUMBER]).any(|part| part.starts_with('-'))
}

impl Value {
    pub fn known(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn hole(mark: char) -> Self {
        Self::known(mark)
    }

    pub fn unknown() -> Self {
        Self::hole(HOLE)
    }

    /// Any of `values`, or a name from outside.
    pub fn any_of(values: impl IntoIterator<Item = Self>) -> Self {
        values.into_iter().fold(Self::hole(NAME), |all, next| all.or_part_of(&next))
    }

    pub fn either(&self, other: &Self) -> Self {
        if self == other { self.clone() } else { self.or_part_of(other) }
    }

    /// Either of them, a start of either, or both in a row.
    pub fn or_part_of(&self, other: &Self) -> Self {
        if is_number(&self.text) && is_number(&other.text) {
            return Self::hole(NUMBER);
        }
        let mut hints = self.candidates();
        for candidate in other.candidates() {
            if hints.len() < limits::HINTS && !hints.contains(&candidate) {
                hints.push(candidate);
            }
        }
        let is_name = passes_for_name(&self.text) && passes_for_name(&other.text);
        Self { hints, ..Self::hole(if is_name { NAME } else { HOLE }) }
    }

    /// Keeps for certain only whether it may be an option.
    pub fn blurred(&self) -> Self {
        self.or_part_of(&Self::hole(NAME))
    }

    /// Keeps nothing for certain.
    pub fn obscured(&self) -> Self {
        self.or_part_of(&Self::unknown())
    }

    /// The text with each hint in its first hole.
    pub fn candidates(&self) -> Vec<String> {
        let mut all = match self.text.split_once(is_hole) {
            Some((before, after)) => self.hints.iter().map(|hint| [before, hint, after].concat()).collect(),
            None => vec![self.text.clone()],
        };
        all.retain(|text| (1..=limits::HINT).contains(&text.len()));
        all
    }

    pub fn is_known(&self) -> bool {
        self.glob.is_none() && !has_hole(&self.text)
    }
}

impl Word<'_> {
    /// What is known of any one argument that comes from it.
    pub fn value(&self) -> Value {
        let value = Value { text: self.text.to_string(), glob: self.glob.clone(), hints: self.hints.clone() };
        if self.splits { value.or_part_of(&value) } else { value }
    }
}
