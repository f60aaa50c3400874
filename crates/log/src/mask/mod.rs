//! Finds what must not be stored in a text: secrets and heredoc bodies.
//!
//! The text need not be valid bash, so this scans rather than parses, and masks when in doubt.

mod heredoc;
mod names;
mod secret;
mod value;

use std::borrow::Cow;
use std::ops::Range;

/// A shorter value is found by chance in too many other texts.
const MIN_REPEATED: usize = 4;
/// Bounds the work of looking for each hidden value in other texts.
const MAX_REPEATED: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Secret,
    Heredoc,
}

impl Kind {
    fn mark(self) -> &'static str {
        match self {
            Self::Secret => "[masked]",
            Self::Heredoc => "[heredoc]",
        }
    }
}

/// `text` with each secret and heredoc body replaced by a mark.
pub fn masked(text: &str) -> Cow<'_, str> {
    Hidden::in_text(text).shown(0..text.len())
}

/// Whether something was taken out of a text of the log.
pub fn has_mark(text: &str) -> bool {
    [Kind::Secret, Kind::Heredoc].iter().any(|kind| text.contains(kind.mark()))
}

/// A text, and the ranges of it to leave out: ascending and apart.
pub struct Hidden<'a> {
    text: &'a str,
    ranges: Vec<(Range<usize>, Kind)>,
}

impl<'a> Hidden<'a> {
    pub fn in_text(text: &'a str) -> Self {
        let mut ranges = Vec::new();
        let mut start = 0;
        for body in heredoc::bodies(text).into_iter().map(Some).chain([None]) {
            let end = body.as_ref().map_or(text.len(), |body| body.start);
            let secrets = secret::ranges(&text[start..end]).into_iter();
            ranges.extend(secrets.map(|found| (start + found.start..start + found.end, Kind::Secret)));
            if let Some(body) = body {
                start = body.end;
                ranges.push((body, Kind::Heredoc));
            }
        }
        Self { text, ranges }
    }

    pub fn text(&self) -> &'a str {
        self.text
    }

    pub fn is_empty(&self) -> bool {
        self.ranges.is_empty()
    }

    pub fn has(&self, kind: Kind) -> bool {
        self.ranges.iter().any(|(_, found)| *found == kind)
    }

    pub fn touches(&self, span: &Range<usize>) -> bool {
        self.within(span).next().is_some()
    }

    fn within(&self, span: &Range<usize>) -> impl Iterator<Item = &(Range<usize>, Kind)> {
        let first = self.ranges.partition_point(|(range, _)| range.end <= span.start);
        self.ranges[first..].iter().take_while(|(range, _)| range.start < span.end)
    }

    /// That span of the text, with marks in place of what is hidden.
    pub fn shown(&self, span: Range<usize>) -> Cow<'a, str> {
        let piece = |range| self.text.get(range).unwrap_or_default();
        let mut shown = String::new();
        let mut at = span.start;
        for (range, kind) in self.within(&span) {
            shown.extend([piece(at..range.start), kind.mark()]);
            at = range.end;
        }
        let rest = piece(at..span.end);
        if shown.is_empty() { rest.into() } else { (shown + rest).into() }
    }

    /// `other` without the values that are hidden in this text.
    pub fn scrub(&self, other: String) -> String {
        let lengths = MIN_REPEATED..=other.len();
        let repeated = self.ranges.iter().filter(|(range, _)| lengths.contains(&range.len())).take(MAX_REPEATED);
        repeated.fold(other, |other, (range, kind)| other.replace(&self.text[range.clone()], kind.mark()))
    }
}
