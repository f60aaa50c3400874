//! Skims a text for where its quotations, expansions, comments and heredocs end.
//!
//! What it finds is a guess, which the walk proves: each word is read from the source, the script of a substitution
//! must be valid by itself, and the audit finds any word that the skeleton hid.

use std::ops::Range;

use super::{AMBIGUOUS, Cursor, Heredoc, INVALID, Reading, is_blank, is_keyword, is_operator};
use crate::limits;

/// Means nothing to the grammar.
const FILLER: u8 = b'%';
/// Bash takes no more on one line.
const MAX_HEREDOCS: usize = 16;
/// The parser recurses on `time` and `coproc` without counting.
const MAX_PREFIXES: usize = 16;

/// The text with filler in place of all that the grammar does not depend on, so that every offset stays the same.
pub fn skeleton(text: &str) -> (String, Reading) {
    let mut skimmer = Skimmer { cursor: Cursor::new(text), depth: 0, skeleton: text.into(), settled: 0 };
    let reading = skimmer.script();
    if reading.is_err() {
        skimmer.skeleton[skimmer.settled..].fill(FILLER);
    }
    String::from_utf8(skimmer.skeleton).map_or((String::new(), Err(INVALID)), |skeleton| (skeleton, reading))
}

/// The length of the script in a substitution, given the text after its `(`.
pub fn substitution_length(text: &str) -> Reading<usize> {
    let mut skimmer = Skimmer { cursor: Cursor::new(text), depth: 1, skeleton: Vec::new(), settled: 0 };
    skimmer.script().map(|()| skimmer.cursor.at - 1)
}

struct Skimmer<'t> {
    cursor: Cursor<'t>,
    /// Zero outside every quotation and expansion.
    depth: usize,
    skeleton: Vec<u8>,
    /// How far the skeleton is finished.
    settled: usize,
}

#[derive(PartialEq)]
enum Open {
    Parenthesis,
    Case,
}

const fn starts_part(byte: u8) -> bool {
    matches!(byte, b'\\' | b'\'' | b'"' | b'`' | b'$')
}

const fn is_plain(byte: u8) -> bool {
    byte.is_ascii_graphic() && !starts_part(byte) && !is_operator(byte) && !matches!(byte, b'{' | b'}' | b'[' | b']')
}

impl<'t> Skimmer<'t> {
    /// Skims to the end of the text or, in a substitution, through its `)`.
    fn script(&mut self) -> Reading {
        let (mut open, mut heredocs, mut prefixes) = (Vec::new(), Vec::new(), 0);
        let mut groups = 0usize;
        // Until the first keyword or parenthesis, a word after a word is an argument, which the parser need not see.
        let (mut is_flat, mut after_word) = (true, false);
        loop {
            self.cursor.skip_blanks();
            let start = self.cursor.at;
            self.settled = if self.depth == 0 { start } else { self.settled };
            let Some(byte) = self.cursor.peek() else { return if self.depth == 0 { Ok(()) } else { Err(INVALID) } };
            if byte == b'#' {
                self.cursor.take_while(|byte| byte != b'\n');
                self.hide(start + 1..self.cursor.at, FILLER);
            } else if !self.cursor.at_word_end() {
                let word = self.word()?;
                is_flat &= !is_keyword(word) && word != "time" && self.cursor.peek() != Some(b'(');
                if std::mem::replace(&mut after_word, true) && is_flat {
                    self.hide(start..self.cursor.at, b' ');
                    continue;
                }
                match word {
                    "case" if starts_command(&self.cursor.text[..start]) => open.push(Open::Case),
                    "esac" => _ = open.pop_if(|last| *last == Open::Case),
                    "{" => groups += 1,
                    "}" => groups = groups.saturating_sub(1),
                    "time" | "coproc" => prefixes += 1,
                    // It would make the parser expand aliases.
                    "expand_aliases" => self.hide(start..self.cursor.at, FILLER),
                    _ => {}
                }
            } else if self.cursor.eat("<<<") {
                after_word = false;
            } else if self.cursor.eat("<<") {
                heredocs.push(self.delimiter()?);
            } else if !self.double_parentheses()? {
                self.cursor.at += 1;
                (after_word, is_flat) = (false, is_flat && byte != b'(');
                match byte {
                    b'(' => open.push(Open::Parenthesis),
                    b')' if open.is_empty() && self.depth > 0 => return Ok(()),
                    b')' => _ = open.pop_if(|last| *last == Open::Parenthesis),
                    b'\n' => heredocs.drain(..).try_for_each(|heredoc| self.body(&heredoc))?,
                    _ => {}
                }
            }
            if open.len().max(groups) > limits::DEPTH || heredocs.len() > MAX_HEREDOCS || prefixes > MAX_PREFIXES {
                return Err(limits::TOO_DEEP);
            }
        }
    }

    fn hide(&mut self, range: Range<usize>, filler: u8) {
        if self.depth == 0 {
            self.skeleton[range].fill(filler);
        }
    }

    fn word(&mut self) -> Reading<&'t str> {
        let start = self.cursor.at;
        if ["{", "}", "[[", "]]"].iter().any(|keyword| self.cursor.eat(keyword)) && !self.cursor.at_word_end() {
            self.cursor.at = start;
        }
        loop {
            self.cursor.take_while(is_plain);
            let from = self.cursor.at;
            if self.cursor.peek() == Some(b'(') && self.cursor.since(start).ends_with(['?', '*', '+', '@', '!']) {
                self.inside(1, |skimmer| skimmer.through(b')'))?;
            } else if self.cursor.at_word_end() {
                return Ok(self.cursor.since(start));
            } else if self.cursor.eat("\\\n") {
                continue;
            } else if !self.part(false)? {
                self.cursor.next_char();
            }
            self.hide(from..self.cursor.at, FILLER);
        }
    }

    /// Skips the escape, quotation or expansion at the cursor, and says whether there is one.
    fn part(&mut self, quoted: bool) -> Reading<bool> {
        let cursor = &mut self.cursor;
        match (cursor.peek(), cursor.ahead(1)) {
            (Some(b'\\'), _) | (Some(b'$'), Some(b'$')) => {
                cursor.at += 1;
                cursor.next_char();
            }
            (Some(b'\''), _) if !quoted => cursor.at += cursor.rest()[1..].find('\'').ok_or(INVALID)? + 2,
            (Some(b'$'), Some(b'\'')) if !quoted => cursor.at = cursor.moved_to(cursor.at + 2).past_unescaped('\'')?,
            (Some(b'`'), _) => cursor.at = cursor.moved_to(cursor.at + 1).past_unescaped('`')?,
            (Some(b'"'), _) => self.inside(1, |skimmer| skimmer.through(b'"'))?,
            (Some(b'$'), Some(b'{')) => self.inside(2, |skimmer| skimmer.through(b'}'))?,
            (Some(b'$'), Some(b'[')) => self.inside(2, |skimmer| skimmer.through(b']'))?,
            (Some(b'$'), Some(b'(')) if cursor.ahead(2) == Some(b'(') => {
                self.inside(2, |skimmer| skimmer.through(b')'))?;
            }
            (Some(b'$'), Some(b'(')) => self.inside(2, Self::script)?,
            _ if !quoted && cursor.at_process_substitution() => self.inside(2, Self::script)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Skips `opening` bytes and then what they open.
    fn inside(&mut self, opening: usize, skim: impl FnOnce(&mut Self) -> Reading) -> Reading {
        // Each level of the walk may have quotes of its own.
        if self.depth > 2 * limits::DEPTH {
            return Err(limits::TOO_DEEP);
        }
        self.cursor.at += opening;
        self.depth += 1;
        let reading = skim(self);
        self.depth -= 1;
        reading
    }

    fn through(&mut self, close: u8) -> Reading {
        let nests = |byte| matches!((byte, close), (b'(', b')') | (b'[', b']'));
        let mut open = 1;
        while open > 0 {
            self.cursor
                .take_while(|byte| !starts_part(byte) && byte != close && !nests(byte) && !b"<>".contains(&byte));
            let byte = self.cursor.peek().ok_or(INVALID)?;
            if byte == close || !self.part(close == b'"' || close != b'}' && !starts_part(byte))? {
                open = open + usize::from(nests(byte)) - usize::from(byte == close);
                self.cursor.at += 1;
            }
        }
        Ok(())
    }

    /// Skips `((...))`, unless it is two subshells. The header of `for` keeps its shape.
    fn double_parentheses(&mut self) -> Reading<bool> {
        let start = self.cursor.at;
        if !self.cursor.rest().starts_with("((") {
            return Ok(false);
        }
        self.inside(2, |skimmer| skimmer.through(b')'))?;
        if !self.cursor.eat(")") {
            self.cursor.at = start;
            return Ok(false);
        }
        for at in start + 2..self.cursor.at - 2 {
            self.hide(at..at + 1, if self.cursor.text.as_bytes()[at] == b';' { b';' } else { b'x' });
        }
        Ok(true)
    }

    fn delimiter(&mut self) -> Reading<Heredoc<'t>> {
        let strips_tabs = self.cursor.eat("-");
        self.cursor.skip_blanks();
        let start = self.cursor.at;
        let heredoc = Heredoc::new(self.word()?, strips_tabs)?;
        self.hide(start..self.cursor.at, b' ');
        self.hide(start..start + heredoc.word.len(), b'E');
        Ok(heredoc)
    }

    fn body(&mut self, heredoc: &Heredoc) -> Reading {
        let text = self.cursor.text;
        let (body, end) = heredoc.body(text, self.cursor.at)?;
        if self.depth > 0 && heredoc.ends_early(&text[body.clone()]) {
            return Err(AMBIGUOUS);
        }
        let without_line_end = |end| if text[body.start..end].ends_with('\n') { end - 1 } else { end };
        self.hide(body.start..without_line_end(body.end), FILLER);
        if end > body.end {
            self.hide(without_line_end(end) - heredoc.word.len()..without_line_end(end), b'E');
        }
        self.cursor.at = end;
        Ok(())
    }
}

/// Whether a command starts after `text`.
fn starts_command(text: &str) -> bool {
    let before = text.trim_end_matches([' ', '\t']);
    let last_word = before.rsplit(|c| u8::try_from(c).is_ok_and(|byte| is_blank(byte) || is_operator(byte))).next();
    matches!(last_word, Some("" | "do" | "if" | "then" | "elif" | "else" | "while" | "until" | "{" | "!" | "time"))
}
