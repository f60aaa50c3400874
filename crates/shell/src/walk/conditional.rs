//! `[[ ... ]]` and `test`, some of whose operators evaluate their operands.

use super::{DATA_AS_CODE, Walker};
use crate::syntax::{AMBIGUOUS, Cursor, INVALID, Reading};
use crate::words::{HOLE, NAME, Value, Word};
use crate::{Command, Effect, Spelling};

fn compares_numbers(operator: &str) -> bool {
    matches!(operator, "-eq" | "-ne" | "-lt" | "-le" | "-gt" | "-ge")
}

/// Whether bash would evaluate a subscript if it took `text` as the name of a variable.
fn may_have_subscript(text: &str, is_glob: bool) -> bool {
    is_glob || text.contains(['[', HOLE, NAME])
}

impl Walker<'_> {
    pub(super) fn conditional(&mut self, cursor: &mut Cursor) -> Reading {
        let start = cursor.at;
        (cursor.eat("[[") && cursor.at_word_end()).then_some(()).ok_or(AMBIGUOUS)?;
        self.require_bash(cursor.span_from(start));
        let mut previous = ("", Value::known(""));
        loop {
            cursor.skip_lines();
            let from = cursor.at;
            if matches!(previous.0, "=~" | "==" | "=" | "!=") && !cursor.rest().starts_with("]]") {
                self.read_pattern(cursor, previous.0 == "=~")?;
                previous.0 = "";
                continue;
            }
            if cursor.at_word_end() {
                ["&&", "||", "(", ")", "<", ">"].iter().find(|operator| cursor.eat(operator)).ok_or(INVALID)?;
                previous.0 = "";
                continue;
            }
            let value = self.read_value(cursor)?;
            let (raw, span) = (cursor.since(from), cursor.span_from(start));
            if raw == "]]" {
                let written = Spelling { text: cursor.since(start).into(), wrapped: 0 };
                self.push(span, Effect::Run(Command { written, plumbing: true, ..Command::default() }));
                return Ok(());
            }
            if raw.starts_with(['-', '\\', ']', '=', '!']) && raw.contains("\\\n") {
                return Err(AMBIGUOUS);
            }
            let number =
                if compares_numbers(raw) { Some(&previous.1) } else { compares_numbers(previous.0).then_some(&value) };
            match number {
                Some(Value { glob: Some(_), .. }) => self.unknown(span, DATA_AS_CODE),
                Some(number) => self.evaluate(&number.text, &span),
                None if matches!(previous.0, "-v" | "-R") && may_have_subscript(&value.text, value.glob.is_some()) => {
                    self.unknown(span, DATA_AS_CODE);
                }
                None => {}
            }
            previous = (raw, value);
        }
    }

    /// `test -v NAME` evaluates a subscript, and its operators may come from variables.
    pub fn test(&mut self, arguments: &[Word]) {
        let may_be_v = |word: &Word| word.text == "-v" || word.may_hide_option() || word.text.starts_with("-\0");
        let pairs = arguments.windows(2).filter(|pair| may_be_v(&pair[0])).map(|pair| &pair[1]);
        let mut named = pairs.filter(|name| may_have_subscript(&name.text, name.glob.is_some()) && name.text != "[");
        if let Some(word) = arguments.iter().find(|word| word.may_be_anything()).or_else(|| named.next()) {
            self.unknown(word.span.clone(), "an unquoted or unknown operand could make `test` evaluate data as code");
        }
    }
}
