//! Redirections and heredocs.

use std::ops::Range;

use super::{Input, Script, Walker};
use crate::Access;
use crate::syntax::tree::Redirect;
use crate::syntax::{AMBIGUOUS, Cursor, Heredoc, INVALID, Reading, is_name_byte};
use crate::words::{NUMBER, Value, Word, is_number};

/// Longest first.
const OPERATORS: [&str; 12] = ["&>>", "<<<", "<<-", "&>", "<<", "<&", "<>", ">>", ">&", ">|", "<", ">"];

/// The redirections of one command.
pub struct Redirections<'a, 't> {
    parsed: std::slice::Iter<'a, Redirect>,
    /// Each file's operator and name.
    pub files: Vec<(&'static str, Word<'t>)>,
    heredocs: Vec<Range<usize>>,
    pub input: Option<Input>,
    /// The output may go elsewhere, or error messages may reach it.
    pub mixes_streams: bool,
    pub count: usize,
}

/// Writing to `/dev/stdout` opens again, for writing, whatever file the stream is, even one that was opened to read.
#[derive(Default)]
pub struct Streams {
    rebound: bool,
    pub reopened: Option<Range<usize>>,
}

impl<'a> Redirections<'a, '_> {
    pub fn of(parsed: &'a [Redirect]) -> Self {
        let parsed = parsed.iter();
        Self { parsed, files: Vec::new(), heredocs: Vec::new(), input: None, mixes_streams: false, count: 0 }
    }

    pub(super) fn expect_heredocs(&self, script: &mut Script) {
        self.heredocs.iter().filter(|_| !script.again).for_each(|body| script.audit.expect_heredoc(body.clone()));
    }
}

impl Walker<'_> {
    /// Reads the redirection at the cursor, if there is one.
    pub(super) fn read_redirection<'t>(
        &mut self,
        cursor: &mut Cursor<'t>,
        all: &mut Redirections<'_, 't>,
    ) -> Reading<bool> {
        if !matches!(cursor.peek(), Some(b'<' | b'>' | b'&' | b'{' | b'0'..=b'9')) {
            return Ok(false);
        }
        let (start, mut after) = (cursor.at, *cursor);
        let variable = after.eat("{").then(|| after.take_while(is_name_byte));
        let descriptor = if variable.is_some() { "" } else { after.take_while(|byte| byte.is_ascii_digit()) };
        if variable.is_some_and(|name| name.is_empty() || !after.eat("}")) || after.at_process_substitution() {
            return Ok(false);
        }
        let numbered = after.at > start;
        let Some(&operator) = OPERATORS.iter().find(|op| !(numbered && op.starts_with('&')) && after.eat(op)) else {
            return Ok(false);
        };
        if after.rest().starts_with("\\\n") || descriptor.len() > 4 {
            return Err(AMBIGUOUS);
        }
        after.skip_blanks();
        *cursor = after;
        if cursor.at_word_end() || cursor.peek() == Some(b'#') {
            return Err(INVALID);
        }
        if variable.is_some() || descriptor.len() > 1 {
            self.require_bash(cursor.span_from(start));
        }
        if let Some(name) = variable {
            self.assign(name, Value::hole(NUMBER), cursor.span_from(start));
        }
        let default = if operator.starts_with('<') { 0 } else { 1 };
        let descriptor = if variable.is_some() { 10 } else { descriptor.parse().unwrap_or(default) };
        let input = match operator {
            "<<" | "<<-" => self.read_heredoc(cursor, operator == "<<-", all)?,
            "<<<" => Input::Text(self.read_value(cursor)?.text.into()),
            _ => self.read_target(cursor, start, (descriptor, operator), all).map(|()| Input::File)?,
        };
        if descriptor == 0 {
            all.input = Some(input);
        }
        all.count += 1;
        Ok(true)
    }

    fn read_target<'t>(
        &mut self,
        cursor: &mut Cursor<'t>,
        start: usize,
        (descriptor, operator): (u32, &'static str),
        all: &mut Redirections<'_, 't>,
    ) -> Reading {
        let duplicates = operator.ends_with('&');
        // `>&-` is a token by itself, so a word may follow it at once.
        if duplicates && cursor.eat("-") {
            return Ok(());
        }
        let mut targets = Vec::new();
        self.read_word(cursor, &mut targets)?;
        if operator.starts_with('&') {
            let mut next = *cursor;
            next.skip_blanks();
            if !next.at_word_end() || matches!(next.peek(), Some(b'<' | b'>')) {
                self.require_bash(cursor.span_from(start));
            }
        }
        let is_output = matches!(descriptor, 1 | 2);
        self.streams.rebound |= is_output && operator == "<";
        let is_dropped = descriptor == 2 && matches!(&targets[..], [only] if only.text == "/dev/null");
        all.mixes_streams |= descriptor != 0 && !is_dropped;
        for mut target in targets {
            target.span = cursor.span_from(start);
            if duplicates && is_descriptor(&target.text) {
                self.streams.rebound |= is_output && !matches!(&*target.text, "1" | "2");
            } else if duplicates && target.literal().is_none_or(|name| name.contains(|c| "$`<>\\\"'~*?[{".contains(c)))
            {
                // Bash expands the file name of `>&` a second time.
                self.unknown(target.span, super::DATA_AS_CODE);
            } else {
                all.files.push((operator, target));
            }
        }
        Ok(())
    }

    fn read_heredoc(&mut self, cursor: &mut Cursor, strips_tabs: bool, all: &mut Redirections) -> Reading<Input> {
        let start = cursor.at;
        self.read_value(cursor)?;
        let heredoc = Heredoc::new(cursor.since(start), strips_tabs)?;
        let body_start = all.parsed.find_map(Redirect::heredoc).ok_or(AMBIGUOUS)?.body.span.start.offset();
        let (body, end) = heredoc.body(cursor.text, body_start)?;
        self.spend(body.len())?;
        all.heredocs.push(body.start..end);
        let body = cursor.part(body);
        Ok(Input::Text(if heredoc.is_quoted {
            body.text.into()
        } else if let Some(joined) = heredoc.joined(body.text) {
            self.read_expanding(Cursor::made_from(&joined, &body.whole_span()))?.into()
        } else {
            self.read_expanding(body)?.into()
        }))
    }

    pub(super) fn open(&mut self, all: &Redirections) {
        let standing = self.place.standing.clone();
        for (operator, target) in &all.files {
            if target.text.starts_with("/dev/tcp/") || target.text.starts_with("/dev/udp/") {
                self.unknown(target.span.clone(), "the redirection opens a network connection");
                continue;
            }
            if operator.starts_with('<') {
                self.file(Access::Read, target, false, &standing);
            }
            if operator.contains('>') {
                self.file(Access::Write, target, false, &standing);
            }
        }
    }

    pub(super) fn check_streams(&mut self) {
        if let Some(span) = self.streams.reopened.take().filter(|_| self.streams.rebound) {
            self.unknown(span, "a standard stream may stand for a file that was opened to be read");
        }
    }
}

/// `2`, or `2-` to move it.
fn is_descriptor(text: &str) -> bool {
    !text.starts_with('-') && is_number(text.strip_suffix('-').unwrap_or(text))
}
