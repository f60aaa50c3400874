//! The backslash escapes of `$'...'`.

use super::{HOLE, LAST_MARK};
use crate::syntax::{Cursor, Reading};

/// Reads the text after `$'`, through its closing quote.
pub fn decode(cursor: &mut Cursor) -> Reading<String> {
    let start = cursor.at;
    cursor.at = cursor.past_unescaped('\'')?;
    let mut quoted = cursor.part(start..cursor.at - 1);
    let mut text = String::new();
    while let Some(c) = quoted.next_char() {
        if c != '\\' {
            text.push(c);
            continue;
        }
        match escape(&mut quoted) {
            // A NUL ends the string.
            Some(0) => break,
            // What a byte past ASCII means depends on the locale and on its neighbours.
            Some(code) => {
                text.push(u8::try_from(code).ok().filter(|&b| b > LAST_MARK && b < 128).map_or(HOLE, char::from))
            }
            None => text.push('\\'),
        }
    }
    Ok(text)
}

fn escape(cursor: &mut Cursor) -> Option<u32> {
    let mut after = cursor.moved_to(cursor.at + 1);
    let code = match cursor.peek()? {
        b'a' => 7,
        b'b' => 8,
        b't' => 9,
        b'n' => 10,
        b'v' => 11,
        b'f' => 12,
        b'r' => 13,
        b'e' | b'E' => 27,
        byte @ (b'\\' | b'\'' | b'"' | b'?') => byte.into(),
        b'0'..=b'7' => return digits(cursor, 8, 3).map(|code| code & 0xff),
        b'x' if after.peek() != Some(b'{') => digits(&mut after, 16, 2)?,
        b'u' => digits(&mut after, 16, 4)?,
        b'U' => digits(&mut after, 16, 8)?,
        // `\cX` and `\x{...}` differ between versions, so all the rest is unknown.
        b'c' | b'x' => {
            after.at = after.text.len();
            u32::MAX
        }
        _ => return None,
    };
    *cursor = after;
    Some(code)
}

fn digits(cursor: &mut Cursor, radix: u32, most: usize) -> Option<u32> {
    let start = cursor.at;
    cursor.at += cursor.rest().chars().take(most).take_while(|c| c.is_digit(radix)).count();
    u32::from_str_radix(cursor.since(start), radix).ok()
}
