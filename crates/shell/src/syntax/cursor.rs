//! A position in a text, which may itself be part of the analysed text or be made from it.

use std::ops::Range;

use super::{INVALID, Reading};

#[derive(Clone, Copy, Debug)]
pub struct Cursor<'t> {
    pub text: &'t str,
    pub at: usize,
    origin: Origin,
}

#[derive(Clone, Copy, Debug)]
enum Origin {
    /// The text stands in the analysed text at this offset.
    Slice(usize),
    /// The text was made from these bytes, as the script of `eval` is.
    Made(usize, usize),
}

impl<'t> Cursor<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, at: 0, origin: Origin::Slice(0) }
    }

    pub fn made_from(text: &'t str, span: &Range<usize>) -> Self {
        Self { text, at: 0, origin: Origin::Made(span.start, span.end) }
    }

    pub fn moved_to(self, at: usize) -> Self {
        Self { at, ..self }
    }

    /// A cursor that sees only `range`.
    pub fn part(self, range: Range<usize>) -> Self {
        let origin = match self.origin {
            Origin::Slice(offset) => Origin::Slice(offset + range.start),
            made @ Origin::Made(..) => made,
        };
        Self { text: self.text.get(range).unwrap_or_default(), at: 0, origin }
    }

    /// The bytes of the analysed text that lie between `start` and the cursor.
    pub fn span_from(&self, start: usize) -> Range<usize> {
        match self.origin {
            Origin::Slice(offset) => offset + start..offset + self.at.clamp(start, self.text.len().max(start)),
            Origin::Made(start, end) => start..end,
        }
    }

    pub fn whole_span(&self) -> Range<usize> {
        self.moved_to(self.text.len()).span_from(0)
    }

    pub fn since(&self, start: usize) -> &'t str {
        self.text.get(start..self.at).unwrap_or_default()
    }

    pub fn rest(&self) -> &'t str {
        self.text.get(self.at..).unwrap_or_default()
    }

    pub fn peek(&self) -> Option<u8> {
        self.ahead(0)
    }

    pub fn ahead(&self, distance: usize) -> Option<u8> {
        self.text.as_bytes().get(self.at + distance).copied()
    }

    pub fn next_char(&mut self) -> Option<char> {
        self.rest().chars().next().inspect(|c| self.at += c.len_utf8())
    }

    pub fn eat(&mut self, prefix: &str) -> bool {
        let found = self.rest().starts_with(prefix);
        self.at += if found { prefix.len() } else { 0 };
        found
    }

    /// `wanted` must give one answer for all bytes that are not ASCII.
    pub fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'t str {
        let start = self.at;
        let rest = self.rest();
        self.at += rest.bytes().position(|byte| !wanted(byte)).unwrap_or(rest.len());
        self.since(start)
    }

    /// The offset after the next `close` that no backslash escapes.
    pub fn past_unescaped(mut self, close: char) -> Reading<usize> {
        loop {
            match self.next_char().ok_or(INVALID)? {
                '\\' => _ = self.next_char(),
                c if c == close => return Ok(self.at),
                _ => {}
            }
        }
    }

    pub fn skip_blanks(&mut self) {
        loop {
            match self.peek() {
                Some(b' ' | b'\t') => self.at += 1,
                Some(b'\\') if self.ahead(1) == Some(b'\n') => self.at += 2,
                _ => return,
            }
        }
    }

    /// Skips blanks, line ends and comments.
    pub fn skip_lines(&mut self) {
        loop {
            self.skip_blanks();
            if self.peek() == Some(b'#') {
                self.take_while(|byte| byte != b'\n');
            }
            if !self.eat("\n") {
                return;
            }
        }
    }

    pub fn at_process_substitution(&self) -> bool {
        matches!(self.peek(), Some(b'<' | b'>')) && self.ahead(1) == Some(b'(')
    }

    pub fn at_word_end(&self) -> bool {
        self.peek().is_none_or(|byte| is_blank(byte) || is_operator(byte)) && !self.at_process_substitution()
    }
}

pub const fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

pub const fn is_operator(byte: u8) -> bool {
    matches!(byte, b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}

pub const fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

pub fn is_name(text: &str) -> bool {
    text.bytes().next().is_some_and(|first| !first.is_ascii_digit()) && text.bytes().all(is_name_byte)
}
