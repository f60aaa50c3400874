//! Checks that a walk left nothing out: between the parts that it read there is only grammar.

use std::ops::Range;

use super::{AMBIGUOUS, Cursor, Reading, is_blank, is_keyword, is_operator};

#[derive(Default)]
pub struct Audit<'t> {
    source: &'t str,
    skeleton: &'t str,
    /// How far the text has been checked.
    checked: usize,
    /// The bodies that must follow the next line end, each with its closing line.
    heredocs: Vec<Range<usize>>,
    had_heredoc: bool,
    /// In a substitution, bash 5.2 loses a `;` that comes after a heredoc, and so joins two commands.
    loses_semicolon: bool,
    failed: bool,
    /// Whether the text ends in a comment, which would swallow the `)` of a substitution.
    open_comment: bool,
}

impl<'t> Audit<'t> {
    pub fn of(source: &'t str, skeleton: &'t str) -> Self {
        Self { source, skeleton, ..Self::default() }
    }

    /// Notes that `range` was read. A part that is walked again, as a loop's body is, was checked the first time.
    pub fn read(&mut self, range: Range<usize>, again: bool) {
        if !again {
            self.check_gap(range.start);
            self.checked = range.end;
        }
    }

    /// The end of the furthest part that was read.
    pub fn end(&self) -> usize {
        self.checked
    }

    /// Notes a heredoc of the part that was read last.
    pub fn expect_heredoc(&mut self, body: Range<usize>) {
        self.heredocs.push(body);
        self.had_heredoc = true;
    }

    pub fn finish(mut self, enclosed: bool) -> Reading {
        self.check_gap(self.skeleton.len());
        let unfinished = self.heredocs.iter().any(|body| enclosed || !body.is_empty());
        if self.failed || unfinished || enclosed && (self.open_comment || self.loses_semicolon) {
            Err(AMBIGUOUS)
        } else {
            Ok(())
        }
    }

    fn check_gap(&mut self, end: usize) {
        let mut cursor = Cursor::new(self.skeleton).moved_to(self.checked);
        while cursor.at < end && !self.failed {
            self.failed = !self.skip_grammar(&mut cursor);
        }
        self.failed |= cursor.at != end;
    }

    fn skip_grammar(&mut self, cursor: &mut Cursor) -> bool {
        match cursor.peek() {
            Some(b';') => {
                cursor.at += 1;
                self.loses_semicolon |= self.had_heredoc;
            }
            Some(b' ') if self.source.as_bytes().get(cursor.at) != Some(&b' ') => return false,
            Some(b' ' | b'\t' | b'&' | b'|' | b'(' | b')') => cursor.at += 1,
            Some(b'\n') => {
                cursor.at += 1;
                for body in self.heredocs.drain(..) {
                    if body.start != cursor.at {
                        return false;
                    }
                    cursor.at = body.end;
                }
            }
            Some(b'#') => {
                cursor.take_while(|byte| byte != b'\n');
                self.open_comment = cursor.peek().is_none();
            }
            Some(b'\\') => {
                // Bash joins the lines first, which can make one operator of two.
                let before = cursor.since(0).bytes().next_back();
                let joins = before.is_some_and(|byte| b";&|(".contains(&byte));
                return cursor.eat("\\\n") && !(joins && cursor.peek().is_some_and(|byte| b";&|(>\\".contains(&byte)));
            }
            _ => {
                let word = cursor.take_while(|byte| !is_blank(byte) && !is_operator(byte));
                if word == "time" {
                    cursor.skip_blanks();
                    cursor.eat("-p ");
                    return true;
                }
                return is_keyword(word) && !matches!(word, "[[" | "]]");
            }
        }
        true
    }
}
