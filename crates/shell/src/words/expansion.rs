//! Reads what starts with `$`, a backquote or `<(`.

use super::fields::{push_literal, push_unquoted};
use super::parameter::read_name;
use super::reader::Marked;
use super::{NUMBER, QUOTES, Value, braces, escapes, has_hole};
use crate::syntax::{AMBIGUOUS, Cursor, INVALID, Reading, is_name_byte, substitution_length};
use crate::walk::Walker;

impl Marked {
    pub fn push_value(&mut self, value: &Value, quoted: bool) {
        if !value.hints.is_empty() && !has_hole(&self.text) {
            self.hints.clone_from(&value.hints);
        }
        if let Some(glob) = &value.glob {
            self.text.extend(super::fields::characters(glob).flat_map(|(_, c, special)| {
                (!special || matches!(c, '{' | ',' | '~')).then_some('\\').into_iter().chain([c])
            }));
        } else if quoted || self.whole {
            push_literal(&mut self.text, &value.text);
        } else {
            self.splits |= has_hole(&value.text);
            push_unquoted(&mut self.text, &value.text);
        }
    }

    pub fn push_many(&mut self, each: &Value) {
        self.push_value(&each.blurred(), true);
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
            self.nested(|walker| walker.read_arithmetic(cursor, start, "))"))?;
            marked.text.push(NUMBER);
        } else if cursor.eat("$[") {
            self.require_bash(cursor.span_from(start));
            self.nested(|walker| walker.read_arithmetic(cursor, start, "]"))?;
            marked.text.push(NUMBER);
        } else if cursor.eat("$(") {
            let output = self.read_substitution(cursor)?;
            marked.push_value(&output, quoted);
        } else if cursor.eat("${") {
            self.nested(|walker| walker.read_parameter(cursor, marked, quoted))?;
            marked.fears_braces |= cursor.since(start + 2).contains('{');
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
            marked.fears_braces |= !quoted && matches!(joined.peek(), Some(b'{' | b',' | b'}'));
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
        let length = substitution_length(cursor.rest());
        self.spend(length.unwrap_or(cursor.rest().len()))?;
        let end = cursor.at + length?;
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
        // Brace expansion comes first, and takes an inner quote for the end of the outer one.
        if in_double_quotes && script.contains('"') && braces::may_expand(&script) {
            return Err(AMBIGUOUS);
        }
        let output = self.substitution(Cursor::made_from(&script, &cursor.span_from(start)), false);
        marked.push_value(&output, quoted);
        Ok(())
    }
}
