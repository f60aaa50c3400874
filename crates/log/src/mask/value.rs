//! Finds where a value ends. Every range starts and ends beside an ASCII character, so it splits none.

use std::ops::Range;

/// The shell word or quoted string at `start`, without the quotes around it.
pub fn word(text: &[u8], start: usize) -> Range<usize> {
    match &text[start..] {
        [b'\\', b'"', rest @ ..] => start + 2..start + 2 + memchr::memmem::find(rest, b"\\\"").unwrap_or(rest.len()),
        [b'$', b'\'', ..] => word(text, start + 1),
        [quote @ (b'\'' | b'"'), ..] => {
            let close = closing(text, start + 1, *quote);
            let goes_on = text.get(close + 1).is_some_and(|&next| !ends_word(next) && !b",}]\"'".contains(&next));
            start + 1..if goes_on { bare_end(text, close + 1) } else { close }
        }
        _ => start..bare_end(text, start),
    }
}

/// The index of the quote that ends a string, or the end of the text.
pub fn closing(text: &[u8], start: usize, quote: u8) -> usize {
    let mut at = start;
    while at < text.len() && text[at] != quote {
        at += if text[at] == b'\\' && quote == b'"' { 2 } else { 1 };
    }
    at.min(text.len())
}

fn bare_end(text: &[u8], start: usize) -> usize {
    let mut at = start;
    loop {
        at = match text.get(at..).unwrap_or_default() {
            [] => return text.len(),
            [b'\\', b'"', ..] => return at,
            [b'\\', ..] => at + 2,
            // A quote that more text follows opens a piece of the word; any other closes a string around it.
            [quote @ (b'\'' | b'"'), next, ..] if !ends_word(*next) => closing(text, at + 1, *quote) + 1,
            [byte, ..] if ends_word(*byte) || matches!(byte, b'\'' | b'"') => return at,
            _ => at + 1,
        };
    }
}

fn ends_word(byte: u8) -> bool {
    byte.is_ascii_whitespace() || matches!(byte, b';' | b'&' | b'|' | b')' | b'<' | b'>')
}

/// Whether a value only says where the secret is kept, or is too plain to be one.
pub fn is_harmless(text: &[u8], value: &Range<usize>) -> bool {
    let is_name = |name: &[u8]| name.iter().all(|byte| is_in_name(char::from(*byte)));
    match &text[value.clone()] {
        [] | b"true" | b"false" | b"0" | b"1" | b"*" | b"[masked]" => true,
        _ if text[..value.start].ends_with(b"'") => false,
        [b'$', b'(', ..] | [b'`', ..] | [b'$', b'{', b'{', ..] => true,
        [b'$', b'{', name @ .., b'}'] | [b'$', name @ ..] => is_name(name),
        _ => false,
    }
}

/// The names of the variables that `value` expands.
pub fn variables(value: &str) -> impl Iterator<Item = &str> {
    let names =
        value.split('$').skip(1).filter_map(|rest| rest.trim_start_matches('{').split(|next| !is_in_name(next)).next());
    names.filter(|name| !name.is_empty())
}

/// Each value that `text` gives to a variable, unless it is harmless.
pub fn assigned_to(text: &str, name: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    let values = text.match_indices(name).filter_map(move |(at, _)| {
        let is_assigned = at >= end && !text[..at].ends_with(is_in_name) && text[at + name.len()..].starts_with('=');
        is_assigned.then(|| word(text.as_bytes(), at + name.len() + 1)).inspect(|value| end = value.end)
    });
    values.filter(|value| !is_harmless(text.as_bytes(), value))
}

fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

pub fn skip_blanks(text: &[u8], mut at: usize) -> usize {
    loop {
        at += match &text[at..] {
            [b' ' | b'\t', ..] => 1,
            [b'\\', b'\n', ..] => 2,
            _ => return at,
        };
    }
}
