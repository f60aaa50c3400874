//! Reads one word from the source, walking each substitution in it.

use std::borrow::Cow;

use super::fields::{is_glob, push_fields, push_literal, unmark};
use super::{HOLE, QUOTES, Value, Word, braces};
use crate::limits;
use crate::syntax::{AMBIGUOUS, Cursor, INVALID, Reading, is_blank, is_name, is_operator};
use crate::walk::Walker;

/// A word being read.
#[derive(Default)]
pub struct Marked {
    pub text: String,
    pub hints: Vec<String>,
    pub splits: bool,
    /// It holds an expansion that brace expansion, which comes first, could cut up or join to the text after it.
    pub fears_braces: bool,
    /// Expansions are not split, as in the value of an assignment.
    pub whole: bool,
}

impl Marked {
    pub fn whole() -> Self {
        Self { whole: true, ..Self::default() }
    }

    fn into_value(self) -> Value {
        let glob = is_glob(&self.text).then(|| self.text.replace(QUOTES, ""));
        Value { text: unmark(&self.text), glob, hints: self.hints }
    }
}

const fn is_ordinary(byte: u8) -> bool {
    !is_blank(byte)
        && !is_operator(byte)
        && !matches!(byte, b'\\' | b'\'' | b'"' | b'$' | b'`' | b'*' | b'?' | b'[' | b'{' | b'~')
}

/// Reads a word that is all ordinary characters or one quotation of them, as most are.
fn read_simple<'t>(cursor: &mut Cursor<'t>) -> Option<&'t str> {
    let mut after = *cursor;
    let text = match after.peek()? {
        quote @ (b'\'' | b'"') => {
            after.at += 1;
            let text = after.take_while(|byte| byte != quote && (quote == b'\'' || !b"\\$`".contains(&byte)));
            after.next_char().filter(|&c| c == char::from(quote)).map(|_| text)?
        }
        _ => after.take_while(is_ordinary),
    };
    after.at_word_end().then(|| *cursor = after).map(|()| text)
}

impl Walker<'_> {
    /// Appends the arguments that the word at the cursor expands to.
    pub fn read_word<'t>(&mut self, cursor: &mut Cursor<'t>, words: &mut Vec<Word<'t>>) -> Reading {
        if cursor.at_word_end() {
            return Err(INVALID);
        }
        let start = cursor.at;
        if let Some(text) = read_simple(cursor) {
            words.push(Word { raw: cursor.since(start), ..Word::made(text, &cursor.span_from(start)) });
            return Ok(());
        }
        let mut marked = Marked { text: String::with_capacity(128), ..Marked::default() };
        self.read_unquoted(cursor, &mut marked)?;
        self.spend(marked.text.len())?;
        let (hints, splits, raw) = (marked.hints, marked.splits, cursor.since(start));
        let mut like = Word { hints, splits, raw, ..Word::made("", &cursor.span_from(start)) };
        // Bash also expands a `~` that starts the value of a word that looks like an assignment.
        let name = marked.text.split_once("=~").map(|(name, _)| name).filter(|name| is_name(name));
        let has_braces = braces::may_expand(&marked.text);
        if has_braces || name.is_some() {
            self.require_bash(like.span.clone());
        }
        if !has_braces {
            push_fields(&self.expand_tilde(&marked.text, name.map_or(0, |name| name.len() + 1)), &mut like, words);
        } else if marked.fears_braces {
            return Err(AMBIGUOUS);
        } else if let Some(copies) =
            (marked.text.len() <= limits::VALUE).then(|| braces::expand(&marked.text)).flatten()
        {
            self.spend(copies.len() * marked.text.len())?;
            copies.iter().for_each(|copy| push_fields(&self.expand_tilde(copy, 0), &mut like, words));
        } else {
            words.push(Word { text: HOLE.to_string().into(), splits: true, ..like });
        }
        Ok(())
    }

    /// Reads a word that is neither split nor matched against files, such as the value of an assignment.
    pub fn read_value(&mut self, cursor: &mut Cursor) -> Reading<Value> {
        self.read_braced(cursor).map(|(value, _)| value)
    }

    /// As [`Self::read_value`], and says whether it has braces that could expand.
    pub fn read_braced(&mut self, cursor: &mut Cursor) -> Reading<(Value, bool)> {
        let mut marked = Marked::whole();
        self.read_unquoted(cursor, &mut marked)?;
        self.spend(marked.text.len())?;
        let has_braces = braces::may_expand(&marked.text);
        Ok((self.finish_value(marked), has_braces))
    }

    pub(super) fn finish_value(&self, mut marked: Marked) -> Value {
        if marked.text.contains(":~") {
            return Value::unknown();
        }
        if let Cow::Owned(expanded) = self.expand_tilde(&marked.text, 0) {
            marked.text = expanded;
        }
        marked.into_value()
    }

    /// Reads a pattern of `case` or `[[`, in which parentheses group.
    pub fn read_pattern(&mut self, cursor: &mut Cursor, is_regex: bool) -> Reading {
        let mut depth = 0usize;
        loop {
            self.read_unquoted(cursor, &mut Marked::whole())?;
            match cursor.peek() {
                Some(b'(') => depth += 1,
                Some(b')') if depth > 0 => depth -= 1,
                Some(b'|') if is_regex => {}
                Some(_) if depth > 0 => {}
                _ => return Ok(()),
            }
            cursor.at += 1;
        }
    }

    /// Reads the body of a heredoc whose delimiter is not quoted.
    pub fn read_expanding(&mut self, mut cursor: Cursor) -> Reading<String> {
        let mut marked = Marked::whole();
        self.read_quoted(&mut cursor, &mut marked, None)?;
        Ok(unmark(&marked.text))
    }

    fn read_unquoted(&mut self, cursor: &mut Cursor, marked: &mut Marked) -> Reading {
        while !cursor.at_word_end() {
            match cursor.peek() {
                Some(b'\\') => {
                    cursor.at += 1;
                    match cursor.next_char() {
                        // The digits before it would become a descriptor.
                        Some('\n') if matches!(cursor.peek(), Some(b'<' | b'>')) => return Err(AMBIGUOUS),
                        Some('\n') => {}
                        // Bash may drop it.
                        None if cursor.text.contains('\n') => return Err(AMBIGUOUS),
                        escaped => marked.text.extend(['\\', escaped.unwrap_or('\\')]),
                    }
                }
                Some(b'\'') => {
                    cursor.at += 1;
                    marked.text.push(QUOTES);
                    push_literal(&mut marked.text, cursor.take_while(|byte| byte != b'\''));
                    cursor.next_char().ok_or(INVALID)?;
                }
                Some(b'"') => {
                    cursor.at += 1;
                    self.read_quoted(cursor, marked, Some(b'"'))?;
                }
                Some(b'$' | b'`' | b'<' | b'>') => {
                    // A `~` is expanded first, so no slash can come to it from here.
                    marked.text.extend(marked.text.ends_with('~').then_some(QUOTES));
                    self.read_expansion(cursor, marked, false)?;
                }
                Some(byte @ (b'*' | b'?' | b'[' | b'{' | b'~')) => {
                    cursor.at += 1;
                    marked.text.extend((marked.whole && !matches!(byte, b'~' | b'{')).then_some('\\'));
                    marked.text.push(byte.into());
                }
                _ => marked.text.push_str(cursor.take_while(is_ordinary)),
            }
        }
        Ok(())
    }

    /// Reads double-quoted text through `close`, or a heredoc's body to its end.
    pub(super) fn read_quoted(&mut self, cursor: &mut Cursor, marked: &mut Marked, close: Option<u8>) -> Reading {
        marked.text.push(QUOTES);
        loop {
            let plain = cursor.take_while(|byte| !matches!(byte, b'\\' | b'$' | b'`') && Some(byte) != close);
            push_literal(&mut marked.text, plain);
            match cursor.peek() {
                next if next == close => {
                    cursor.next_char();
                    return Ok(());
                }
                None => return Err(INVALID),
                Some(b'\\') => {
                    cursor.at += 1;
                    if matches!(cursor.peek(), Some(b'$' | b'`' | b'\\')) || close.is_some() && cursor.peek() == close {
                        marked.text.extend(['\\', cursor.next_char().ok_or(INVALID)?]);
                    } else if !cursor.eat("\n") {
                        marked.text.push_str("\\\\");
                    }
                }
                // Bash keeps the backslash of a `\"` in backquotes only in a heredoc.
                Some(b'`') => self.read_backquotes(cursor, marked, true, close.is_some())?,
                Some(_) => self.read_expansion(cursor, marked, true)?,
            }
        }
    }
}
