//! Turns marked text into arguments.

use std::borrow::Cow;

use super::{HOLE, NAME, QUOTES, Word};
use crate::walk::Walker;

/// Appends `text` to marked text, so that none of it is special.
pub fn push_literal(marked: &mut String, text: &str) {
    for c in text.chars() {
        if matches!(c, '\\' | '*' | '?' | '[' | ']' | '{' | '}' | ',' | '~' | ' ' | '$') {
            marked.push('\\');
        }
        marked.push(c);
    }
}

/// `text` as a glob that matches only itself.
pub fn escape(text: &str) -> String {
    let mut glob = String::with_capacity(text.len());
    push_literal(&mut glob, text);
    glob
}

/// Appends the value of an unquoted variable, which is split at blanks and may hold a glob.
pub fn push_unquoted(marked: &mut String, value: &str) {
    for c in value.chars() {
        match c {
            ' ' | '\t' | '\n' => marked.push(' '),
            '*' | '?' | '[' | ']' => marked.push(c),
            _ => push_literal(marked, c.encode_utf8(&mut [0; 4])),
        }
    }
}

/// The characters of marked text, each with its offset and whether it is special.
pub fn characters(marked: &str) -> impl Iterator<Item = (usize, char, bool)> {
    let mut chars = marked.char_indices();
    std::iter::from_fn(move || match chars.next()? {
        (at, '\\') => chars.next().map(|(_, c)| (at, c, false)),
        (at, c) => Some((at, c, true)),
    })
}

pub fn unmark(marked: &str) -> String {
    let mut text = String::with_capacity(marked.len());
    text.extend(characters(marked).map(|(_, c, _)| c).filter(|&c| c != QUOTES));
    text
}

pub fn is_glob(marked: &str) -> bool {
    let mut bracket = false;
    characters(marked).any(|(_, c, special)| {
        bracket |= special && c == '[';
        special && (c == '*' || c == '?' || c == ']' && bracket)
    })
}

/// The glob's text with a hole for each wildcard, and for all that follows a bracket.
pub fn blank_out(glob: &str) -> String {
    let mut text = String::with_capacity(glob.len());
    for (_, c, special) in characters(glob) {
        text.push(if special && matches!(c, '*' | '?' | '[') { HOLE } else { c });
        if special && c == '[' {
            break;
        }
    }
    text
}

/// Appends the arguments of one word whose braces and `~` are expanded. `like` gives all but their text.
pub fn push_fields<'t>(marked: &str, like: &mut Word<'t>, words: &mut Vec<Word<'t>>) {
    let blanks = characters(marked).filter(|&(_, c, special)| special && c == ' ').map(|(at, ..)| at);
    let mut start = 0;
    for end in blanks.chain([marked.len()]) {
        let field = &marked[start..end];
        start = end + 1;
        if !field.is_empty() {
            let glob = is_glob(field).then(|| field.replace(QUOTES, ""));
            words.push(Word { text: unmark(field).into(), glob, ..like.clone() });
            like.raw = "";
        }
    }
}

impl Walker<'_> {
    /// Expands the `~` at `start`, if there is one.
    pub(super) fn expand_tilde<'m>(&self, marked: &'m str, start: usize) -> Cow<'m, str> {
        let Some(rest) = marked[start..].strip_prefix('~') else { return marked.into() };
        let (user, rest) = rest.split_at(rest.find(['/', ':']).unwrap_or(rest.len()));
        let directory = match user {
            _ if user.contains([QUOTES, '\\']) => return marked.into(),
            "" if self.state.get("HOME").is_none() && !self.place.remote => self.setting.home.into(),
            "" => self.variable("HOME").text,
            "+" | "0" | "+0" => self.variable("PWD").text,
            _ if self.setting.home.rsplit('/').next() == Some(user) => self.setting.home.into(),
            _ => NAME.into(),
        };
        [&marked[..start], &escape(&directory), rest].concat().into()
    }
}
