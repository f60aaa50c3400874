//! Arithmetic, where bash evaluates the value of each variable as an expression, and so runs any `a[$(...)]` in it.

use std::ops::Range;

use super::fields::unmark;
use super::reader::Marked;
use super::{NUMBER, Value, has_hole, is_number};
use crate::syntax::{AMBIGUOUS, Cursor, INVALID, Reading, is_name, is_name_byte};
use crate::walk::{DATA_AS_CODE, Walker};

impl Walker<'_> {
    /// Reads an expression through `close`. What it is part of begins at `start`.
    pub fn read_arithmetic(&mut self, cursor: &mut Cursor, start: usize, close: &str) -> Reading {
        let mut marked = Marked { whole: true, ..Marked::default() };
        let mut depth = 0usize;
        while depth > 0 || !cursor.eat(close) {
            match cursor.peek().ok_or(INVALID)? {
                b'$' | b'`' => self.read_expansion(cursor, &mut marked, true)?,
                b'"' => {
                    cursor.at += 1;
                    self.read_quoted(cursor, &mut marked, Some(b'"'))?;
                }
                b'\\' if cursor.eat("\\\n") => {}
                b'\'' | b'\\' | b'{' | b'}' => return Err(AMBIGUOUS),
                byte => {
                    match byte {
                        b'(' | b'[' => depth += 1,
                        b')' | b']' => depth = depth.checked_sub(1).ok_or(AMBIGUOUS)?,
                        b'*' | b'?' => marked.text.push('\\'),
                        _ => {}
                    }
                    marked.text.extend((byte == b'[').then_some('\\').into_iter().chain(cursor.next_char()));
                }
            }
        }
        self.spend(marked.text.len())?;
        let span = cursor.span_from(start);
        if super::fields::is_glob(&marked.text) {
            self.unknown(span, DATA_AS_CODE);
        } else {
            self.evaluate(&unmark(&marked.text), &span);
        }
        Ok(())
    }

    /// Follows an expression that has been expanded.
    pub fn evaluate(&mut self, expression: &str, span: &Range<usize>) {
        let is_part = |byte| is_name_byte(byte) || matches!(byte, b'#' | b'@') || byte == NUMBER as u8;
        let mut safe = !expression.contains(['$', '`']) && !has_hole(&expression.replace(NUMBER, ""));
        // An assignment that may be skipped, or that an error may cut off, leaves the old value in place.
        let certain = !expression.contains(['?', '&', '|', '/', '%', '[']) && !expression.contains("**");
        let changes = expression.contains('=') || expression.contains("++") || expression.contains("--");
        let mut assigned = Vec::new();
        let mut cursor = Cursor::new(expression);
        while safe && cursor.peek().is_some() {
            if cursor.take_while(|byte| !is_part(byte)).contains([',', ';']) && certain {
                assigned.drain(..).for_each(|name| self.assign(name, Value::hole(NUMBER), span.clone()));
            }
            let name = cursor.take_while(is_part);
            if name.trim_start_matches(NUMBER).chars().next().is_none_or(|first| first.is_ascii_digit()) {
                continue;
            }
            let after = cursor.rest().trim_start();
            let before = cursor.since(0)[..cursor.at - name.len()].trim_end();
            let overwritten = after.starts_with('=') && !after.starts_with("==") && !before.ends_with(['+', '-']);
            let value = self.variable(name);
            let numeric = value.glob.is_none() && is_number(&value.text);
            safe = is_name(name) && !after.starts_with('[') && (overwritten || numeric);
            if overwritten && !numeric {
                self.assign(name, Value::unknown(), span.clone());
                assigned.push(name);
            } else if changes && safe && !has_hole(&value.text) {
                self.assign(name, Value::hole(NUMBER), span.clone());
            }
        }
        if !safe {
            self.unknown(span.clone(), DATA_AS_CODE);
            self.state.forget_variables();
        } else if certain {
            assigned.into_iter().for_each(|name| self.assign(name, Value::hole(NUMBER), span.clone()));
        }
    }
}
