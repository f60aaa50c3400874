//! Expands words as bash would, as far as the text tells.
//!
//! A word is first read into *marked* text, in which a backslash makes the next character literal and a mark stands
//! for text known only at run time. Braces, `~`, splitting and globs then act on what is not literal.

mod arithmetic;
mod braces;
mod escapes;
mod expansion;
mod fields;
mod parameter;
mod reader;
mod value;

use std::borrow::Cow;
use std::ops::Range;

pub use fields::escape;
pub use value::{Value, passes_for_name};

pub use crate::step::HOLE;

/// A number, or nothing.
pub const NUMBER: char = '\x01';
/// Text that comes from outside and that the analysed text cannot choose: an inherited variable, a file's name, a
/// hash. It is taken for an operand, while a [`HOLE`] may also be an option.
pub const NAME: char = '\x02';
/// Where quotes stood: the word stays even if it is empty, and a `~` after it is literal.
const QUOTES: char = '\x03';
pub const LAST_MARK: u8 = QUOTES as u8;

pub fn is_hole(c: char) -> bool {
    c <= NAME
}

pub fn has_hole(text: &str) -> bool {
    text.bytes().fold(u8::MAX, u8::min) <= NAME as u8
}

/// Also true of an empty text.
pub fn is_number(text: &str) -> bool {
    let digits = text.strip_prefix('-').filter(|digits| !digits.is_empty()).unwrap_or(text);
    digits.chars().all(|c| c.is_ascii_digit() || c == NUMBER)
}

/// One argument after expansion.
#[derive(Clone, Debug, Default)]
pub struct Word<'t> {
    /// Without quotes. May hold holes.
    pub text: Cow<'t, str>,
    /// The pattern, if bash replaces the word by the names that match it.
    pub glob: Option<String>,
    /// As [`Value::hints`].
    pub hints: Vec<String>,
    /// Its holes may make it any number of arguments.
    pub splits: bool,
    /// As written. Empty if an earlier word came from the same text.
    pub raw: &'t str,
    pub span: Range<usize>,
}

impl<'t> Word<'t> {
    pub fn made(text: impl Into<Cow<'t, str>>, span: &Range<usize>) -> Self {
        Self { text: text.into(), span: span.clone(), ..Self::default() }
    }

    /// The text, if it is all known.
    pub fn literal(&self) -> Option<&str> {
        (self.glob.is_none() && !has_hole(&self.text)).then_some(&self.text)
    }

    /// The value that is attached to an option.
    pub fn tail(&self, start: usize) -> Word<'_> {
        let text = self.text.get(start..).unwrap_or_default();
        Word { hints: self.hints.clone(), splits: self.splits, raw: text, ..Word::made(text, &self.span) }
    }

    pub fn borrowed(&self) -> Word<'_> {
        Word { glob: self.glob.clone(), raw: self.raw, ..self.tail(0) }
    }

    /// Whether it may turn into arguments about which nothing is known.
    pub fn may_be_anything(&self) -> bool {
        self.splits && self.text.contains(HOLE)
    }

    /// Whether a hole may make it, or an argument split from it, start with a dash.
    pub fn may_hide_option(&self) -> bool {
        let rest = self.text.trim_start_matches([NUMBER, NAME]);
        rest.starts_with(HOLE) || rest.len() < self.text.len() && rest.starts_with('-') || self.may_be_anything()
    }

    /// Whether it may be several arguments, or none.
    pub fn may_shift(&self) -> bool {
        self.glob.is_some() || self.splits && self.text.contains([HOLE, NAME])
    }

    /// The text with a hole for whatever a glob may match.
    pub fn with_globs_as_holes(&self) -> Cow<'_, str> {
        self.glob.as_deref().map_or(Cow::Borrowed(&self.text), |glob| fields::blank_out(glob).into())
    }
}
