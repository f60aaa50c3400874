//! Reads what starts with `$`, a backquote or `<(`.

use super::fields::{push_literal, push_unquoted};
use super::reader::Marked;
use super::{HOLE, NAME, NUMBER, QUOTES, escapes};
use crate::syntax::{AMBIGUOUS, Cursor, INVALID, Reading, is_name_byte, substitution_length};
use crate::walk::{DATA_AS_CODE, Value, Walker};

impl Marked {
    fn push_value(&mut self, value: &Value, quoted: bool) {
        if let Some(glob) = &value.glob {
            self.text.extend(super::fields::characters(glob).flat_map(|(_, c, special)| {
                (!special || matches!(c, '{' | ',' | '~')).then_some('\\').into_iter().chain([c])
            }));
        } else if quoted || self.whole {
            push_literal(&mut self.text, &value.text);
        } else {
            self.splits |= super::has_hole(&value.text);
            push_unquoted(&mut self.text, &value.text);
        }
    }

    fn push_many(&mut self, each: &Value) {
        self.text.push(if each.text.starts_with(NAME) { NAME } else { HOLE });
        self.splits = true;
    }
}

impl Walker<'_> {
    pub(super) fn read_expansion(&mut self, cursor: &mut Cursor, marked: &mut Marked, quoted: bool) -> Reading {
        let start = cursor.at;
        if cursor.peek() == Some(b'`') {
            return self.read_backquotes(cursor, marked, quoted, quoted);
        }
        if cursor.eat("<(") || cursor.eat(">(") {
            self.read_substitution(cursor)?;
            marked.text.extend(["/dev/fd/6", "\x01"]);
        } else if cursor.eat("$((") {
            self.nested(|walker| walker.read_arithmetic(cursor, "))"))?;
            marked.text.push(NUMBER);
        } else if cursor.eat("$[") {
            self.require_bash(cursor.span_from(start));
            self.nested(|walker| walker.read_arithmetic(cursor, "]"))?;
            marked.text.push(NUMBER);
        } else if cursor.eat("$(") {
            let output = self.read_substitution(cursor)?;
            marked.push_value(&output, quoted);
        } else if cursor.eat("${") {
            self.nested(|walker| walker.read_parameter(cursor, marked, quoted))?;
        } else if !quoted && cursor.eat("$'") {
            self.require_bash(cursor.span_from(start));
            marked.text.push(QUOTES);
            push_literal(&mut marked.text, &escapes::decode(cursor)?);
        } else if !quoted && cursor.eat("$\"") {
            self.require_bash(cursor.span_from(start));
            self.read_quoted(cursor, marked, Some(b'"'))?;
        } else {
            cursor.at += 1;
            let name = read_name(cursor, false);
            let mut joined = *cursor;
            while joined.eat("\\\n") {}
            if joined.at > cursor.at && (name.is_empty() || joined.peek().is_some_and(is_name_byte)) {
                return Err(AMBIGUOUS);
            }
            marked.loose_dollar |= !quoted && matches!(joined.peek(), Some(b'{' | b',' | b'}'));
            match name {
                "" => marked.text.push_str("\\$"),
                "@" => marked.push_many(&self.variable("@")),
                _ => marked.push_value(&self.variable(name), quoted),
            }
        }
        Ok(())
    }

    /// Reads the text after `$(`, and gives what is known of its output.
    fn read_substitution(&mut self, cursor: &mut Cursor) -> Reading<Value> {
        let end = cursor.at + substitution_length(cursor.rest()).ok_or(INVALID)?;
        let script = cursor.part(cursor.at..end);
        cursor.at = end + 1;
        Ok(self.substitution(script, true))
    }

    pub(super) fn read_backquotes(
        &mut self,
        cursor: &mut Cursor,
        marked: &mut Marked,
        quoted: bool,
        in_double_quotes: bool,
    ) -> Reading {
        let start = cursor.at;
        cursor.at += 1;
        let mut script = String::new();
        loop {
            match cursor.next_char().ok_or(INVALID)? {
                '`' => break,
                '\\' => match cursor.next_char().ok_or(INVALID)? {
                    '\n' => {}
                    c @ ('$' | '`' | '\\') => script.push(c),
                    '"' if in_double_quotes => script.push('"'),
                    c => script.extend(['\\', c]),
                },
                c => script.push(c),
            }
        }
        let output = self.substitution(Cursor::made_from(&script, &cursor.span_from(start)), false);
        marked.push_value(&output, quoted);
        Ok(())
    }

    /// Reads the text after `${`.
    fn read_parameter(&mut self, cursor: &mut Cursor, marked: &mut Marked, quoted: bool) -> Reading {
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
            self.read_arithmetic(cursor, "]")?;
        }
        let lists_names = prefix == Some(b'!') && (cursor.eat("@}") || cursor.eat("*}") || all && cursor.eat("}"));
        let plain = lists_names || cursor.eat("}");
        if !plain {
            self.read_operation(cursor, name, quoted)?;
        }
        if prefix == Some(b'!') && !lists_names {
            self.unknown(cursor.span_from(start), DATA_AS_CODE);
        }
        match prefix {
            Some(b'#') if plain => marked.text.push(NUMBER),
            None if plain && !all && !element && name != "@" => marked.push_value(&self.variable(name), quoted),
            None if plain && name == "PIPESTATUS" => marked.text.push(NUMBER),
            None if plain && (all || name == "@") => marked.push_many(&self.variable(name)),
            _ if all || name == "@" || prefix.is_some() || cursor.since(start).contains('@') => {
                marked.push_many(&Value::unknown())
            }
            _ => marked.push_value(&Value::unknown(), quoted),
        }
        Ok(())
    }

    /// Reads from the operator in `${name...}` through the closing brace.
    fn read_operation(&mut self, cursor: &mut Cursor, name: &str, quoted: bool) -> Reading {
        let start = cursor.at;
        let colon = cursor.eat(":");
        match cursor.peek().ok_or(INVALID)? {
            b'=' => self.assign(name, Value::unknown(), cursor.span_from(start - name.len().min(start))),
            b'-' | b'+' | b'?' => {}
            _ if colon => return self.read_arithmetic(cursor, "}"),
            b'@' if !cursor.ahead(1).is_some_and(|operator| b"QEAKakUuL".contains(&operator)) => {
                self.unknown(cursor.span_from(start), DATA_AS_CODE);
            }
            b'@' | b'#' | b'%' | b'/' | b'^' | b',' => {}
            _ => return Err(AMBIGUOUS),
        }
        let mut operand = Marked::default();
        loop {
            match cursor.peek().ok_or(INVALID)? {
                b'}' => break cursor.at += 1,
                b'\\' => {
                    cursor.at += 1;
                    cursor.next_char();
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
                }
                b'$' if quoted && cursor.ahead(1) == Some(b'\'') => {
                    cursor.at += 2;
                    if escapes::decode(cursor)?.contains(['$', '`', '"', '\'', '}', '\\', '(', HOLE]) {
                        return Err(AMBIGUOUS);
                    }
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
                _ => _ = cursor.next_char(),
            }
        }
        self.spend(operand.text.len())
    }
}

fn read_name<'t>(cursor: &mut Cursor<'t>, braced: bool) -> &'t str {
    let start = cursor.at;
    match cursor.peek() {
        Some(b'0'..=b'9') if braced => _ = cursor.take_while(|byte| byte.is_ascii_digit()),
        Some(b'0'..=b'9' | b'@' | b'*' | b'#' | b'?' | b'-' | b'$' | b'!') => cursor.at += 1,
        _ => _ = cursor.take_while(is_name_byte),
    }
    cursor.since(start)
}
