//! Finds heredoc bodies, also in a quoted script for `sh -c` or `ssh`.

use std::ops::Range;

use memchr::{memchr, memmem};

/// Each search for an end that is not there reads the rest of the text.
const MAX_FALSE_STARTS: usize = 16;

/// Ascending and apart, without their last newline.
pub fn bodies(text: &str) -> Vec<Range<usize>> {
    let mut bodies = Vec::new();
    let mut false_starts = 0;
    let mut at = 0;
    while let Some(operator) = find_operator(text, at) {
        let Some(line_end) = end_of_command_line(text, operator) else { break };
        let mut start = line_end + 1;
        let line = &text[operator..line_end];
        for (offset, _) in line.match_indices("<<") {
            let Some(delimiter) = delimiter(line, offset) else { continue };
            let (end, next) = match terminator(text, start, &delimiter) {
                Some(terminator) => (terminator.start, terminator.end),
                None if false_starts < MAX_FALSE_STARTS && is_data(&text[..operator + offset]) => {
                    false_starts += 1;
                    continue;
                }
                None => (text.len() + 1, text.len()),
            };
            if end > start + 1 {
                bodies.push(start..end - 1);
            }
            start = next;
        }
        at = start;
    }
    bodies
}

fn find_operator(text: &str, from: usize) -> Option<usize> {
    let first = from + memchr(b'<', &text.as_bytes()[from..])?;
    Some(first + memmem::find(&text.as_bytes()[first..], b"<<")?)
}

fn end_of_command_line(text: &str, from: usize) -> Option<usize> {
    memchr::memchr_iter(b'\n', &text.as_bytes()[from..]).map(|end| from + end).find(|&end| !text[..end].ends_with('\\'))
}

/// The word after the `<<` at `offset`, without its quotes.
fn delimiter(line: &str, offset: usize) -> Option<String> {
    let rest = &line[offset + 2..];
    let rest = rest.strip_prefix('-').unwrap_or(rest).trim_start_matches([' ', '\t']);
    let quote = rest.chars().next().filter(|first| matches!(first, '\'' | '"'));
    let spaced = quote.and_then(|quote| rest[1..].split_once(quote)).filter(|(word, _)| word.contains(' '));
    let word = spaced.map_or_else(
        || rest.split([' ', '\t', '\r', ';', '&', '|', '<', '>', '(', ')']).next(),
        |found| Some(found.0),
    )?;
    (!word.is_empty()).then(|| word.replace(['\'', '"', '\\'], ""))
}

/// The line, with its newline, that ends a body. The quote or bracket around an inner script may close on it.
fn terminator(text: &str, from: usize, delimiter: &str) -> Option<Range<usize>> {
    let lines = || {
        text[from..].split_inclusive('\n').scan(from, |start, line| {
            *start += line.len();
            Some((*start - line.len()..*start, line.trim_start_matches('\t').trim_end_matches(['\n', '\r'])))
        })
    };
    let closes = |rest: &str| rest.is_empty() || rest.starts_with(['\'', '"', ')', '`']);
    let (range, _) = lines().find(|(_, line)| line.strip_prefix(delimiter).is_some_and(closes))?;
    Some(range)
}

/// Whether a `<<` that follows `before` is quoted text, a comment or a shift.
fn is_data(before: &str) -> bool {
    let mut open = Vec::new();
    let mut bytes = before.bytes();
    let mut previous = b' ';
    while let Some(byte) = bytes.next() {
        match (open.last(), byte) {
            (Some(b'\''), b'\'') | (Some(b'"'), b'"') | (Some(b'#'), b'\n') | (Some(b'(' | b'+'), b')') => {
                open.pop();
            }
            (Some(b'\'' | b'#'), _) => {}
            (_, b'\\') => drop(bytes.next()),
            (Some(b'"'), b'(') if previous == b'$' => open.push(byte),
            (Some(b'"'), _) => {}
            (_, b'(') if previous == b'(' => open.push(b'+'),
            (_, b'#') if previous.is_ascii_whitespace() => open.push(byte),
            (_, b'\'' | b'"' | b'(') => open.push(byte),
            _ => {}
        }
        previous = byte;
    }
    open.last().is_some_and(|&innermost| innermost != b'(')
}
