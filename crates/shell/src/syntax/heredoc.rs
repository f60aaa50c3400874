//! Where a heredoc ends.

use std::ops::Range;

use super::{AMBIGUOUS, Reading};

pub struct Heredoc<'t> {
    /// The delimiter, without its quotes.
    pub word: &'t str,
    pub is_quoted: bool,
    strips_tabs: bool,
}

impl<'t> Heredoc<'t> {
    /// `delimiter` is as written.
    pub fn new(delimiter: &'t str, strips_tabs: bool) -> Reading<Self> {
        let unquoted = |quote| delimiter.strip_prefix(quote)?.strip_suffix(quote);
        let word = unquoted('\'').or_else(|| unquoted('"')).or_else(|| delimiter.strip_prefix('\\'));
        let (word, is_quoted) = (word.unwrap_or(delimiter), word.is_some());
        if word.is_empty() || word.contains(['\'', '"', '\\', '$', '`', '\n']) {
            return Err(AMBIGUOUS);
        }
        Ok(Self { word, is_quoted, strips_tabs })
    }

    /// The body that starts at `start`, and the end of its closing line.
    pub fn body(&self, text: &str, start: usize) -> Reading<(Range<usize>, usize)> {
        let mut at = start;
        let mut joined = String::new();
        let mut continued = false;
        for line in lines(text.get(start..).ok_or(AMBIGUOUS)?) {
            let content = line.strip_suffix('\n').unwrap_or(line);
            let continues = !self.is_quoted && is_continued(content);
            if continues || continued {
                joined.push_str(&content[..content.len() - usize::from(continues)]);
                if !continues && std::mem::take(&mut joined).trim_start_matches('\t').starts_with(self.word) {
                    return Err(AMBIGUOUS);
                }
            } else if self.word == if self.strips_tabs { content.trim_start_matches('\t') } else { content } {
                return Ok((start..at, at + line.len()));
            }
            continued = continues;
            at += line.len();
        }
        Ok((start..at, at))
    }

    /// Whether bash would end it early in a substitution, at a line that starts with the delimiter and holds a `)`.
    pub fn ends_early(&self, body: &str) -> bool {
        lines(body).any(|line| line.trim_start_matches('\t').starts_with(self.word) && line.contains(')'))
    }

    /// The body as bash has it before it looks for substitutions, if that is not as written.
    pub fn joined(&self, body: &str) -> Option<String> {
        let mut continued = false;
        let join = |line| {
            let line = if self.strips_tabs && !continued { str::trim_start_matches(line, '\t') } else { line };
            continued = line.strip_suffix('\n').is_some_and(is_continued);
            if continued { &line[..line.len() - 2] } else { line }
        };
        (self.strips_tabs || body.contains("\\\n")).then(|| lines(body).map(join).collect())
    }
}

fn is_continued(line: &str) -> bool {
    line.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1).chain([text.len()]);
    ends.scan(0, |start, end| Some(&text[std::mem::replace(start, end)..end]))
}
