//! Where a heredoc or a substitution ends.

use std::ops::Range;

use super::{AMBIGUOUS, Cursor, Reading, is_blank, is_operator};

pub struct Delimiter<'a> {
    pub word: &'a str,
    pub quoted: bool,
    pub strips_tabs: bool,
}

/// The body that starts at `start`, and the end of its closing line. `delimiter` is as written.
pub fn heredoc_body(text: &str, start: usize, delimiter: &str, strips_tabs: bool) -> Reading<(Range<usize>, usize)> {
    let word = delimiter.replace(['\'', '"', '\\'], "");
    let quoted = word.len() != delimiter.len();
    let once = [format!("'{word}'"), format!("\"{word}\""), format!("\\{word}")];
    if word.contains(['$', '`', '\n']) || quoted && !once.iter().any(|form| form == delimiter) {
        return Err(AMBIGUOUS);
    }
    Delimiter { word: &word, quoted, strips_tabs }.find(text, start)
}

impl Delimiter<'_> {
    fn find(&self, text: &str, start: usize) -> Reading<(Range<usize>, usize)> {
        let mut at = start;
        let mut joined = String::new();
        let mut continued = false;
        for line in text.get(start..).ok_or(AMBIGUOUS)?.split_inclusive('\n') {
            let content = line.strip_suffix('\n').unwrap_or(line);
            let continues = !self.quoted && content.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1;
            if continues || continued {
                joined.push_str(&content[..content.len() - usize::from(continues)]);
                if !continues && std::mem::take(&mut joined).trim_start_matches('\t').starts_with(self.word) {
                    return Err(AMBIGUOUS);
                }
            } else {
                let content = if self.strips_tabs { content.trim_start_matches('\t') } else { content };
                if content == self.word {
                    return Ok((start..at, at + line.len()));
                }
            }
            continued = continues;
            at += line.len();
        }
        Ok((start..at, at))
    }
}

#[derive(PartialEq)]
enum Open {
    Parenthesis,
    Quote,
    Case,
}

/// The length of the script in a substitution, given the text after its `(`.
///
/// This is a guess, which the caller proves: if the script is valid by itself, bash ends it at the same `)`.
pub fn substitution_length(text: &str) -> Option<usize> {
    let mut cursor = Cursor::new(text);
    let mut open = Vec::new();
    let mut heredocs = Vec::new();
    loop {
        let starts_word = cursor.since(0).bytes().next_back().is_none_or(|byte| is_blank(byte) || is_operator(byte));
        let quoted = open.last() == Some(&Open::Quote);
        match cursor.next_char()? {
            '\\' => _ = cursor.next_char(),
            '"' if quoted => _ = open.pop(),
            '"' => open.push(Open::Quote),
            '$' if cursor.eat("(") => open.push(Open::Parenthesis),
            _ if quoted => {}
            '$' if cursor.eat("'") => {
                while let Some(c) = cursor.next_char().filter(|&c| c != '\'') {
                    if c == '\\' {
                        cursor.next_char();
                    }
                }
            }
            '\'' => cursor.at += cursor.rest().find('\'')? + 1,
            '#' if starts_word => _ = cursor.take_while(|byte| byte != b'\n'),
            'c' if starts_word && starts_command(cursor.since(0)) && cursor.eat("ase ") => open.push(Open::Case),
            'e' if starts_word && open.last() == Some(&Open::Case) && cursor.eat("sac") => _ = open.pop(),
            '(' => open.push(Open::Parenthesis),
            ')' if open.is_empty() => return Some(cursor.at - 1),
            ')' => _ = open.pop_if(|last| *last == Open::Parenthesis),
            '<' if cursor.eat("<<") => {}
            '<' if cursor.eat("<") => {
                let strips_tabs = cursor.eat("-");
                cursor.skip_blanks();
                let word = cursor.take_while(|byte| !is_blank(byte) && !is_operator(byte));
                if !word.starts_with(|c: char| c.is_ascii_digit()) {
                    heredocs.push((word, strips_tabs));
                }
            }
            '\n' => {
                for (word, strips_tabs) in heredocs.drain(..) {
                    let (body, end) = heredoc_body(text, cursor.at, word, strips_tabs).ok()?;
                    // Here bash also ends a heredoc at a line that starts with the delimiter and holds a `)`.
                    let word = word.trim_matches(['\'', '"', '\\']);
                    let mut lines = text[body].split('\n');
                    if lines.any(|line| line.trim_start_matches('\t').starts_with(word) && line.contains(')')) {
                        return None;
                    }
                    cursor.at = end;
                }
            }
            _ => {}
        }
    }
}

/// Whether a command starts at the last character of `text`.
fn starts_command(text: &str) -> bool {
    let before = text[..text.len() - 1].trim_end_matches([' ', '\t']);
    before.bytes().next_back().is_none_or(is_operator)
        || ["do", "then", "else", "{"].iter().any(|k| before.ends_with(k))
}
