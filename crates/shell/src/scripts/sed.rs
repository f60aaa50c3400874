//! `sed`, whose `w`, `r` and `e` commands and flags write, read and run.

use super::Finding;
use crate::syntax::{Cursor, is_blank, is_name_byte};
use crate::words::{HOLE, NAME, NUMBER};

/// None if the script cannot be read with certainty.
pub fn sed(script: &str) -> Option<Vec<Finding>> {
    if script.bytes().any(|byte| byte == HOLE as u8 || byte == NAME as u8) {
        return None;
    }
    let mut cursor = Cursor::new(script);
    let mut findings = Vec::new();
    loop {
        cursor.take_while(|byte| byte.is_ascii_whitespace() || byte == b';');
        if cursor.peek().is_none() {
            return Some(findings);
        }
        addresses(&mut cursor)?;
        match cursor.next_char()? {
            '{' | '}' | '=' | 'd' | 'D' | 'g' | 'G' | 'h' | 'H' | 'n' | 'N' | 'p' | 'P' | 'x' | 'z' | 'F' => {}
            'l' | 'q' | 'Q' => _ = cursor.take_while(|byte| byte == b' ' || byte.is_ascii_digit()),
            '#' => _ = line(&mut cursor),
            // Where a label ends differs between versions, so only a plain one is read. BSD takes the whole line.
            ':' | 'b' | 't' | 'T' | 'v' => {
                cursor.take_while(is_blank);
                cursor.take_while(|byte| is_name_byte(byte) || matches!(byte, b'-' | b'.'));
                cursor.take_while(|byte| is_blank(byte) || byte == b'}');
                let is_ended = matches!(cursor.peek(), None | Some(b';' | b'\n'));
                if !is_ended || line(&mut cursor.clone()).ends_with('\\') {
                    return None;
                }
            }
            'a' | 'i' | 'c' => text(&mut cursor),
            'r' | 'R' => findings.push(Finding::Read(line(&mut cursor).into())),
            'w' | 'W' => findings.push(Finding::Write(line(&mut cursor).into())),
            'e' => {
                let command = line(&mut cursor);
                findings.push(Finding::Run(
                    if command.is_empty() || command.contains('\\') { "\0" } else { command }.into(),
                ));
            }
            'y' => {
                let delimiter = cursor.next_char()?;
                delimited(&mut cursor, delimiter, false).and_then(|()| delimited(&mut cursor, delimiter, false))?;
            }
            's' => substitution(&mut cursor, &mut findings)?,
            _ => return None,
        }
    }
}

fn line<'t>(cursor: &mut Cursor<'t>) -> &'t str {
    cursor.take_while(|byte| byte != b'\n').trim_start()
}

/// Skips the text of `a`, `i` or `c`, which goes on while a line ends in a backslash.
fn text(cursor: &mut Cursor) {
    while let Some(c) = cursor.next_char().filter(|&c| c != '\n') {
        if c == '\\' {
            cursor.next_char();
        }
    }
}

fn addresses(cursor: &mut Cursor) -> Option<()> {
    loop {
        cursor.take_while(|byte| byte.is_ascii_digit() || b"$,~+! \t".contains(&byte) || byte == NUMBER as u8);
        let delimiter = match cursor.peek()? {
            b'/' => cursor.next_char()?,
            b'\\' => cursor.next_char().and_then(|_| cursor.next_char())?,
            _ => return Some(()),
        };
        delimited(cursor, delimiter, true)?;
        cursor.take_while(|byte| matches!(byte, b'I' | b'M' | b' '));
    }
}

fn substitution(cursor: &mut Cursor, findings: &mut Vec<Finding>) -> Option<()> {
    let delimiter = cursor.next_char()?;
    delimited(cursor, delimiter, true)?;
    delimited(cursor, delimiter, false)?;
    let flags =
        cursor.take_while(|byte| byte.is_ascii_digit() || b"gpiImMe \t".contains(&byte) || byte == NUMBER as u8);
    if flags.contains('e') {
        findings.push(Finding::Run(HOLE.into()));
    }
    if cursor.eat("w") {
        findings.push(Finding::Write(line(cursor).into()));
    }
    matches!(cursor.peek(), None | Some(b';' | b'\n' | b'}' | b'#')).then_some(())
}

/// Skips through `delimiter`. In a regular expression, one within brackets does not count.
fn delimited(cursor: &mut Cursor, delimiter: char, is_regex: bool) -> Option<()> {
    if !delimiter.is_ascii() || delimiter.is_ascii_digit() || matches!(delimiter, '\\' | '\n' | '[' | NUMBER) {
        return None;
    }
    loop {
        match cursor.next_char()? {
            c if c == delimiter => return Some(()),
            '\\' => _ = cursor.next_char()?,
            '[' if is_regex => _ = bracket(cursor)?,
            _ => {}
        }
    }
}

/// Reads the rest of a bracket expression.
pub fn bracket<'t>(cursor: &mut Cursor<'t>) -> Option<&'t str> {
    let start = cursor.at;
    cursor.eat("^");
    cursor.eat("]");
    loop {
        match (cursor.next_char()?, cursor.peek()) {
            (']', _) => return Some(cursor.since(start)),
            ('\n', _) => return None,
            ('[', Some(kind @ (b':' | b'.' | b'='))) => {
                cursor.at += 1;
                cursor.at += cursor.rest().as_bytes().windows(2).position(|pair| pair == [kind, b']'])? + 2;
            }
            _ => {}
        }
    }
}
