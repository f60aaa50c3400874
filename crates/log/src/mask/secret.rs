//! Finds secrets in one pass over a text's words. There is no automaton to build, which a hook could not afford.

use std::ops::Range;

use memchr::memmem;

use super::names::{self, MIN_KEY, WEBHOOKS};
use super::value::{self, skip_blanks};

/// Each variable that is followed to its assignment costs a search of the text.
const MAX_CARRIERS: usize = 16;

const IS_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.');
        byte += 1;
    }
    table
};

/// Ascending and apart.
pub fn ranges(text: &str) -> Vec<Range<usize>> {
    let mut scan = Scan { text, bytes: text.as_bytes(), ..Scan::default() };
    let mut at = 0;
    while let Some(&byte) = scan.bytes.get(at) {
        if IS_WORD[usize::from(byte)] {
            let length = scan.bytes[at..].iter().position(|&byte| !IS_WORD[usize::from(byte)]);
            let word = at..length.map_or(text.len(), |length| at + length);
            at = scan.word(word.clone());
            scan.previous = &text[word];
        } else {
            if matches!(byte, b';' | b'|' | b'&' | b'\n') && scan.bytes.get(at.wrapping_sub(1)) != Some(&b'\\') {
                // A separator may be quoted, as in a URL, so only one that stands apart ends the command.
                if byte == b'\n' || scan.bytes.get(at + 1) == Some(&b' ') && !scan.options.contains(&"-u") {
                    scan.options = &[];
                }
            }
            at += 1;
        }
    }
    scan.found.extend(scan.carriers.iter().flat_map(|name| value::assigned_to(text, name)));
    merged(scan.found)
}

fn merged(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let overlaps = next.start <= kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    ranges
}

#[derive(Default)]
struct Scan<'a> {
    text: &'a str,
    bytes: &'a [u8],
    found: Vec<Range<usize>>,
    /// The variables that stand where a secret does, whatever their names.
    carriers: Vec<&'a str>,
    /// The options of the current program that take a secret.
    options: &'static [&'static str],
    previous: &'a str,
    /// Where the arguments of the last `echo` or `printf` start.
    echoed: Option<usize>,
}

impl Scan<'_> {
    /// Looks at one word and what follows it, and returns where to go on.
    fn word(&mut self, word: Range<usize>) -> usize {
        let name = &self.text[word.clone()];
        let secret = self.key(&word).or_else(|| match &self.bytes[word.end..] {
            [b':', b'/', b'/', ..] => self.in_url(word.end + 3),
            _ if name.starts_with('-') => self.after_option(&word),
            [b':', b':', ..] | [b'=', b'=', ..] | [b' ', b'=', b'=', ..] => None,
            [b'=', ..] => self.assigned(&word),
            [b' ', b'=', ..] => names::is_secret(name).then(|| self.next_word(word.end + 2)),
            [b':', ..] => self.after_colon(&word),
            [b'"' | b'\'', b':' | b'=' | b']' | b' ', ..] | [b'\\', b'"', b':', ..] => self.after_quoted_name(&word),
            [b' ' | b'\t', ..] => self.after_keyword(&word),
            _ => None,
        });
        if names::reads_secret(name) || matches!((self.previous, name), ("sudo", "-S") | ("secret", "set" | "put")) {
            self.hide_input(word.end);
        }
        let variables =
            secret.iter().flat_map(|secret| value::variables(self.text.get(secret.clone()).unwrap_or_default()));
        self.carriers.extend(variables.take(MAX_CARRIERS - self.carriers.len()));
        match secret.filter(|secret| !value::is_harmless(self.bytes, secret)) {
            Some(secret) => {
                self.found.push(secret.clone());
                secret.end.max(word.end)
            }
            None => word.end,
        }
    }

    fn next_word(&self, from: usize) -> Range<usize> {
        value::word(self.bytes, skip_blanks(self.bytes, from))
    }

    /// The quote directly before `start`, if there is one.
    fn quote_before(&self, start: usize) -> Option<u8> {
        self.bytes[..start].last().copied().filter(|byte| matches!(byte, b'"' | b'\''))
    }

    /// A key that is recognised by its own form.
    fn key(&self, word: &Range<usize>) -> Option<Range<usize>> {
        let rest = &self.text[word.start..];
        if rest.starts_with("-----BEGIN") {
            let label = rest.get(..rest.floor_char_boundary(48))?.find("PRIVATE KEY")?;
            let body = word.start + label + rest[label..].find("-----")? + 5;
            return Some(body..self.text[body..].find("-----END").map_or(self.text.len(), |end| body + end));
        }
        if word.len() < MIN_KEY {
            return None;
        }
        // A key may follow a short option, or an escape such as `\n`, with nothing between.
        let is_escaped = self.bytes[..word.start].ends_with(b"\\");
        let start = word.start + if rest.starts_with('-') { 2 } else { 0 };
        let mut starts = [start].into_iter().chain(is_escaped.then_some(start + 1));
        starts.find(|&start| names::is_key(&self.text[start..word.end])).map(|start| start..word.end)
    }

    fn in_url(&self, start: usize) -> Option<Range<usize>> {
        let rest = &self.text[start..];
        if let Some(hook) = WEBHOOKS.iter().find(|hook| rest.starts_with(**hook)) {
            return Some(value::word(self.bytes, start + hook.len()));
        }
        let url = rest[..rest.floor_char_boundary(2048)].split([' ', '\t', '\n', '"', '\'']).next()?;
        let authority = url.split('/').next()?;
        let user_end = authority.find(':').filter(|&colon| !authority[..colon].contains(['@', '[']));
        let Some(colon) = user_end else {
            // A long user name with no password is a token.
            return authority.rfind('@').filter(|&length| length >= MIN_KEY).map(|length| start..start + length);
        };
        // People leave a `/` in a password unescaped, but digits before one are a port.
        let is_port = authority[colon + 1..].bytes().all(|byte| byte.is_ascii_digit());
        let end = authority.rfind('@').or_else(|| url.find('@').filter(|_| !is_port))?;
        let user_is_token = colon >= 32 || names::is_key(&authority[..colon]);
        Some(start + if user_is_token { 0 } else { colon + 1 }..start + end)
    }

    fn after_option(&self, word: &Range<usize>) -> Option<Range<usize>> {
        let name = &self.text[word.clone()];
        let is_short = !name.starts_with("--");
        let in_cluster = |option: &str| is_short && option == "-u" && name.len() <= 6 && name.ends_with('u');
        if !self.options.iter().any(|option| *option == name || in_cluster(option)) {
            if is_short && self.options.contains(&name.get(..2)?) && !names::is_secret(name) {
                return Some(value::word(self.bytes, word.start + 2));
            }
            if name.len() < 4 || !names::is_secret(name) {
                return None;
            }
        }
        match &self.bytes[word.end..] {
            [b'=', ..] => Some(self.to_end_of_string(word.start, word.end + 1)),
            _ => Some(self.next_word(word.end)).filter(|value| !self.bytes[value.clone()].starts_with(b"--")),
        }
    }

    /// `NAME=value`, in a command, a query or a connection string.
    fn assigned(&self, word: &Range<usize>) -> Option<Range<usize>> {
        let name = &self.text[word.clone()];
        // Outside a query these are everyday names in code, as in `sorted(rows, key=len)`.
        let is_everyday = matches!(name, "key" | "sig") && !self.text[..word.start].ends_with(['?', '&']);
        (!is_everyday && names::is_secret(name)).then(|| self.to_end_of_string(word.start, word.end + 1))
    }

    /// The value at `start`, which may hold spaces if a quote opens before its name.
    fn to_end_of_string(&self, name: usize, start: usize) -> Range<usize> {
        match self.quote_before(name) {
            Some(quote) if !matches!(&self.bytes[start..], [b'"' | b'\'' | b'\\', ..]) => {
                start..value::closing(self.bytes, start, quote)
            }
            Some(quote) if self.bytes[start] == quote => start..start,
            _ => value::word(self.bytes, start),
        }
    }

    /// `Name: value`, in a header or in YAML.
    fn after_colon(&self, word: &Range<usize>) -> Option<Range<usize>> {
        let name = &self.text[word.clone()];
        if self.text[..word.start].ends_with('/') || !names::is_secret(name) {
            return None;
        }
        let mut start = skip_blanks(self.bytes, word.end + 1);
        let schemes = ["bearer ", "basic ", "token ", "bot "];
        let starts = |scheme: &&str| {
            self.text.get(start..start + scheme.len()).is_some_and(|found| found.eq_ignore_ascii_case(scheme))
        };
        let scheme = schemes.into_iter().find(starts);
        start = skip_blanks(self.bytes, start + scheme.map_or(0, str::len));
        let is_header = matches!(self.previous, "-H" | "--header" | "-sH")
            || ["authorization", "cookie"].iter().any(|header| name.eq_ignore_ascii_case(header));
        if is_header || scheme.is_some() {
            return Some(self.to_end_of_string(word.start, start));
        }
        // In prose, such as a commit's `auth: fix the form`, a plain word comes next and others follow it.
        let value = value::word(self.bytes, start);
        let is_plain = self.bytes[value.clone()].iter().all(u8::is_ascii_alphabetic) && value.len() < MIN_KEY;
        (!is_plain || self.bytes.get(value.end) != Some(&b' ')).then_some(value)
    }

    /// `"name": "value"` or `["name"] = "value"`.
    fn after_quoted_name(&self, word: &Range<usize>) -> Option<Range<usize>> {
        let gap = self.bytes[word.end..].iter().take(4).position(|byte| !b"\\\"'] ".contains(byte))?;
        let is_field = matches!(self.bytes[word.end + gap], b':' | b'=') && self.quote_before(word.start).is_some();
        (is_field && names::is_secret(&self.text[word.clone()])).then(|| self.next_word(word.end + gap + 1))
    }

    /// A word with a space after it: a program's name, or a word that announces a secret.
    fn after_keyword(&mut self, word: &Range<usize>) -> Option<Range<usize>> {
        let name = &self.text[word.clone()];
        if let Some(options) = names::secret_options(name) {
            self.options = options;
        }
        let is_quoted = || self.bytes.get(word.end + 1) == Some(&b'\'');
        match (self.previous, name) {
            (_, "echo" | "printf") => {
                self.echoed = Some(word.end);
                None
            }
            (_, "Bearer" | "bearer") => Some(self.next_word(word.end)).filter(|token| token.len() >= MIN_KEY),
            ("IDENTIFIED" | "identified", "BY" | "by") | (_, "PASSWORD" | "password") if is_quoted() => {
                Some(self.next_word(word.end))
            }
            ("cargo", "login") | (_, "AUTH" | "requirepass") => Some(self.next_word(word.end)),
            ("set" | "config" | "--global" | "setenv" | "-x" | "-gx", _) if names::is_secret(name) => {
                Some(self.next_word(word.end))
            }
            _ if name.ends_with("_authToken") => Some(self.next_word(word.end)),
            _ => None,
        }
    }

    /// Hides what is piped or given as a here-string to the command that goes on at `from`.
    fn hide_input(&mut self, from: usize) {
        let piped = self.echoed.take().and_then(|start| {
            let end = start + memchr::memrchr(b'|', &self.bytes[start..from])?;
            let first = self.next_word(start);
            let is_all = self.bytes.get(first.end..end).is_some_and(|rest| rest.trim_ascii().len() <= 1);
            Some(if is_all { first } else { start + 1..end })
        });
        let nearby = &self.bytes[from..self.bytes.len().min(from + 256)];
        let given = memmem::find(nearby, b"<<<").map(|operator| self.next_word(from + operator + 3));
        self.found.extend(piped.into_iter().chain(given).filter(|input| !value::is_harmless(self.bytes, input)));
    }
}
