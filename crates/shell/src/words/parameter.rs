//! Reads `${...}`.

use super::fields::push_literal;
use super::reader::Marked;
use super::{HOLE, NUMBER, Value, escapes};
use crate::syntax::{AMBIGUOUS, Cursor, INVALID, Reading, is_name_byte};
use crate::walk::{DATA_AS_CODE, Walker};

impl Walker<'_> {
    /// Reads the text after `${`.
    pub(super) fn read_parameter(&mut self, cursor: &mut Cursor, marked: &mut Marked, quoted: bool) -> Reading {
        let start = cursor.at - 2;
        let prefix = cursor.peek().filter(|byte| matches!(byte, b'#' | b'!') && cursor.ahead(1) != Some(b'}'));
        cursor.at += usize::from(prefix.is_some());
        let name = read_name(cursor, true);
        if name.is_empty() {
            return Err(AMBIGUOUS);
        }
        let all = cursor.eat("[@]") || cursor.eat("[*]");
        let element = !all && cursor.eat("[");
        if element {
            self.read_arithmetic(cursor, start, "]")?;
        }
        let lists_names = prefix == Some(b'!') && (cursor.eat("@}") || cursor.eat("*}") || all && cursor.eat("}"));
        let plain = lists_names || cursor.eat("}");
        let value = if element { self.variable(name).blurred() } else { self.variable(name) };
        let value = if plain { value } else { self.read_operation(cursor, start, name, &value, quoted)? };
        if prefix == Some(b'!') && !lists_names {
            self.unknown(cursor.span_from(start), DATA_AS_CODE);
        }
        match prefix {
            Some(b'#') if plain => marked.text.push(NUMBER),
            Some(_) => marked.push_many(&Value::unknown()),
            None if plain && name == "PIPESTATUS" => marked.text.push(NUMBER),
            None if cursor.since(start).contains('@') || all => marked.push_many(&value),
            None => marked.push_value(&value, quoted),
        }
        Ok(())
    }

    /// Reads from the operator in `${name...}` through the closing brace, and gives what it makes of `value`.
    fn read_operation(
        &mut self,
        cursor: &mut Cursor,
        start: usize,
        name: &str,
        value: &Value,
        quoted: bool,
    ) -> Reading<Value> {
        let colon = cursor.eat(":");
        let operator = cursor.next_char().ok_or(INVALID)?;
        // What is left of a text that has a dash may start with it.
        let any_part = if value.is_known() && !value.text.contains('-') { value.blurred() } else { value.obscured() };
        if colon && !matches!(operator, '-' | '+' | '?' | '=') {
            cursor.at -= operator.len_utf8();
            return self.read_arithmetic(cursor, start, "}").map(|()| any_part);
        }
        let is_last_name = cursor.rest().starts_with("#*/}");
        let evaluates = operator == '@' && !cursor.peek().is_some_and(|transform| b"QEAKakUuL".contains(&transform));
        let operand = self.read_operand(cursor, quoted)?;
        if evaluates {
            self.unknown(cursor.span_from(start), DATA_AS_CODE);
        }
        let result = match operator {
            '-' | '=' | '?' => value.or_part_of(&operand),
            '+' => operand.blurred(),
            '%' | '^' | ',' => value.blurred(),
            '#' if is_last_name => value.blurred(),
            '#' => any_part,
            '/' | '@' => value.obscured(),
            _ => return Err(AMBIGUOUS),
        };
        if operator == '=' {
            self.assign(name, result.clone(), cursor.span_from(start));
        }
        Ok(result)
    }

    fn read_operand(&mut self, cursor: &mut Cursor, quoted: bool) -> Reading<Value> {
        let mut operand = Marked::whole();
        loop {
            match cursor.peek().ok_or(INVALID)? {
                b'}' => break cursor.at += 1,
                b'\\' => {
                    cursor.at += 1;
                    cursor.next_char();
                    operand.text.push(HOLE);
                }
                b'"' => {
                    cursor.at += 1;
                    let inside = cursor.at;
                    self.read_quoted(cursor, &mut operand, Some(b'"'))?;
                    // Within double quotes, bash drops these inner ones and some backslashes before it expands.
                    if quoted && (cursor.since(inside).ends_with("$\"") || cursor.since(inside).contains("$\\")) {
                        return Err(AMBIGUOUS);
                    }
                }
                // Within double quotes, whether single quotes quote depends on the operator and the version.
                b'\'' => {
                    cursor.at += 1;
                    let text = cursor.take_while(|byte| byte != b'\'');
                    if cursor.next_char().is_none() || quoted && text.contains(['$', '`', '"', '}', '\\']) {
                        return Err(AMBIGUOUS);
                    }
                    push_literal(&mut operand.text, text);
                }
                b'$' if quoted && cursor.ahead(1) == Some(b'\'') => {
                    cursor.at += 2;
                    if escapes::decode(cursor)?.contains(['$', '`', '"', '\'', '}', '\\', '(', HOLE]) {
                        return Err(AMBIGUOUS);
                    }
                    operand.text.push(HOLE);
                }
                b'$' if quoted && cursor.ahead(1) == Some(b'"') => return Err(AMBIGUOUS),
                b'`' => {
                    let inside = cursor.at;
                    self.read_backquotes(cursor, &mut operand, quoted, false)?;
                    if quoted && cursor.since(inside).contains('"') {
                        return Err(AMBIGUOUS);
                    }
                }
                b'$' => self.read_expansion(cursor, &mut operand, quoted)?,
                _ if cursor.at_process_substitution() => self.read_expansion(cursor, &mut operand, quoted)?,
                _ => operand.text.extend(cursor.next_char()),
            }
        }
        self.spend(operand.text.len())?;
        Ok(self.finish_value(operand))
    }
}

pub fn read_name<'t>(cursor: &mut Cursor<'t>, braced: bool) -> &'t str {
    let start = cursor.at;
    match cursor.peek() {
        Some(b'0'..=b'9') if braced => _ = cursor.take_while(|byte| byte.is_ascii_digit()),
        Some(b'0'..=b'9' | b'@' | b'*' | b'#' | b'?' | b'-' | b'$' | b'!') => cursor.at += 1,
        _ => _ = cursor.take_while(is_name_byte),
    }
    cursor.since(start)
}
