//! Matches the globs that a [`Wildcard`](super::Wildcard) cannot express, with globset.
//!
//! globset's `?` and classes match one byte. So in globs and paths alike, a character that is not printable ASCII
//! is spelt as a marker and six digits, all of them control characters, and `?` takes either form whole.

use std::borrow::Cow;
use std::sync::OnceLock;

use globset::{Glob, GlobBuilder, GlobSet};

use super::glob::Token;

const MARKER: char = '\x01';
const SPELT: &str = "\x01??????";
const MAX_SPELT_MEMBERS: usize = 512;

#[derive(Debug)]
pub struct Segments {
    glob: Glob,
    /// Built when a path first comes close, since most rules never meet one.
    matcher: OnceLock<Option<GlobSet>>,
}

impl Segments {
    pub fn new(tokens: &[Token]) -> Result<Self, String> {
        let mut text = String::new();
        for token in tokens {
            match token {
                Token::Char(character) if !is_plain(*character) => spell(*character, &mut text),
                Token::Char(character @ ('*' | '?' | '[' | ']' | '{' | '}' | ',' | '\\')) => {
                    text.extend(['\\', *character])
                }
                Token::Char(character) => text.push(*character),
                Token::Star => text.push('*'),
                Token::Any => text.push_str("{*,*/**/*}"),
                Token::Directories => text.push_str("**/"),
                Token::One => text.push_str(&format!("{{[ -.0-~],{SPELT}}}")),
                Token::Class(members) => text.push_str(&class(members)?),
            }
        }
        let glob = GlobBuilder::new(&text).literal_separator(true).backslash_escape(true).build();
        Ok(Self { glob: glob.map_err(|error| error.kind().to_string())?, matcher: OnceLock::new() })
    }

    /// `None` if the matcher is too large to build.
    pub fn matches(&self, path: &str) -> Option<bool> {
        let matcher = self.matcher.get_or_init(|| GlobSet::new([&self.glob]).ok()).as_ref()?;
        Some(matcher.is_match(&*spelt(path)))
    }
}

fn is_plain(character: char) -> bool {
    matches!(character, ' '..='~')
}

fn spell(character: char, text: &mut String) {
    text.push(MARKER);
    text.extend((0..6).map(|digit| char::from(0x10 + (character as u32 >> (4 * digit) & 0xf) as u8)));
}

fn spelt(path: &str) -> Cow<'_, str> {
    if path.chars().all(is_plain) {
        return path.into();
    }
    let mut text = String::new();
    for character in path.chars() {
        if is_plain(character) { text.push(character) } else { spell(character, &mut text) }
    }
    text.into()
}

fn class(members: &str) -> Result<String, String> {
    if let Some(excluded) = members.strip_prefix(['!', '^']) {
        if !excluded.chars().all(is_plain) {
            return Err("a negated `[...]` may hold only ASCII characters".into());
        }
        // A `]` must stay first and a `-` last, or they change their meaning.
        let (first, rest) = excluded.split_at(usize::from(excluded.starts_with([']', '-'])));
        return Ok(format!("{{[!{first}\x01-\x1f{rest}],{SPELT}}}"));
    }
    let (mut plain, mut choices) = (String::new(), Vec::new());
    let characters: Vec<char> = members.chars().collect();
    let mut rest = characters.as_slice();
    while !rest.is_empty() {
        let (low, high, len) = match *rest {
            [low, '-', high, ..] => (low, high, 3),
            _ => (rest[0], rest[0], 1),
        };
        if is_plain(low) && is_plain(high) {
            plain.extend(&rest[..len]);
        } else if is_plain(low) || low > high || choices.len() + (low..=high).count() > MAX_SPELT_MEMBERS {
            return Err(format!("the range `{low}-{high}` is reversed, too large, or only partly ASCII"));
        } else {
            choices.extend((low..=high).map(|member| spelt(member.encode_utf8(&mut [0; 4])).into_owned()));
        }
        rest = &rest[len..];
    }
    choices.extend((!plain.is_empty()).then(|| format!("[{plain}]")));
    Ok(format!("{{{}}}", choices.join(",")))
}
