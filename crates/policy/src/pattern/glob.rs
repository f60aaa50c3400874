//! Reads the path glob dialects into one list of tokens.

use std::str::Chars;

use super::Dialect;

/// The most alternatives that the braces of one glob may spell.
const MAX_ALTERNATIVES: usize = 1024;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Token {
    Char(char),
    /// Any text within a segment.
    Star,
    /// Any text at all.
    Any,
    /// `**/`: zero or more whole directories.
    Directories,
    /// One character of a segment.
    One,
    /// What stood between `[` and `]`.
    Class(String),
}

/// A glob without its braces.
pub struct Alternatives {
    pub all: Vec<Vec<Token>>,
    /// The literal characters of the glob as written.
    pub literal_len: usize,
}

pub fn parse(glob: &str, dialect: Dialect) -> Result<Alternatives, String> {
    let mut reader = Reader { rest: glob.chars(), dialect, literal_len: 0 };
    let (all, _) = reader.sequence(0)?;
    let all = all.into_iter().map(|tokens| read_stars(&tokens, dialect)).collect();
    Ok(Alternatives { all, literal_len: reader.literal_len })
}

struct Reader<'a> {
    rest: Chars<'a>,
    dialect: Dialect,
    literal_len: usize,
}

impl Reader<'_> {
    /// Reads up to the `,` or `}` that ends an alternative, and returns that character too.
    fn sequence(&mut self, depth: usize) -> Result<(Vec<Vec<Token>>, Option<char>), String> {
        let (has_braces, has_escapes) = (self.dialect != Dialect::FileName, self.dialect != Dialect::Contract);
        let mut all = vec![Vec::new()];
        while let Some(character) = self.rest.next() {
            let token = match character {
                ',' | '}' if depth > 0 => return Ok((all, Some(character))),
                '}' if self.dialect == Dialect::Path => {
                    return Err("a `}` has no `{`; write `\\}` for the character".into());
                }
                '{' if has_braces => {
                    let choices = self.choices(depth + 1)?;
                    if all.len() * choices.len() > MAX_ALTERNATIVES {
                        return Err(too_many());
                    }
                    all = all
                        .iter()
                        .flat_map(|head| choices.iter().map(move |tail| [&head[..], tail].concat()))
                        .collect();
                    continue;
                }
                '*' => Token::Star,
                '?' => Token::One,
                '[' if has_escapes => self.class()?,
                '\\' if has_escapes => {
                    Token::Char(self.rest.next().ok_or("it ends in a `\\`; write `\\\\` for the character")?)
                }
                other => Token::Char(other),
            };
            self.literal_len += usize::from(matches!(token, Token::Char(_)));
            all.iter_mut().for_each(|tokens| tokens.push(token.clone()));
        }
        Ok((all, None))
    }

    fn choices(&mut self, depth: usize) -> Result<Vec<Vec<Token>>, String> {
        if depth > 16 {
            return Err("its braces nest more than 16 deep".into());
        }
        let mut choices = Vec::new();
        while choices.len() <= MAX_ALTERNATIVES {
            let (choice, end) = self.sequence(depth)?;
            choices.extend(choice);
            if end.ok_or("a `{` is never closed; add the `}`")? == '}' {
                return Ok(choices);
            }
        }
        Err(too_many())
    }

    fn class(&mut self) -> Result<Token, String> {
        let text = self.rest.as_str();
        // A `]` that comes first is a member, and one that ends `[:alpha:]` closes only that name.
        let first = usize::from(text.starts_with(['!', '^']));
        let ends_name = |end: usize| text[..end].ends_with(':') && text[..end].contains("[:");
        match text.match_indices(']').map(|(end, _)| end).find(|&end| end > first && !ends_name(end)) {
            Some(end) => {
                self.rest = text[end + 1..].chars();
                Ok(Token::Class(text[..end].into()))
            }
            None if self.dialect == Dialect::FileName => Ok(Token::Char('[')),
            None => Err("a `[` is never closed; add the `]`, or write `\\[` for the character".into()),
        }
    }
}

fn too_many() -> String {
    format!("its braces spell more than {MAX_ALTERNATIVES} alternatives; split it into several rules")
}

/// Gives each run of stars its meaning, which depends on its neighbours and on the dialect.
fn read_stars(tokens: &[Token], dialect: Dialect) -> Vec<Token> {
    const SLASH: Token = Token::Char('/');
    let mut read = Vec::with_capacity(tokens.len());
    let mut runs = tokens.chunk_by(|a, b| a == b && matches!(a, Token::Star | Token::Char('/'))).peekable();
    while let Some(run) = runs.next() {
        let starts_segment = matches!(read.last(), None | Some(&SLASH | &Token::Directories));
        let token = match &run[0] {
            Token::Star if dialect == Dialect::FileName => Token::Any,
            Token::Star if run.len() == 1 => Token::Star,
            Token::Star if starts_segment && runs.next_if(|next| next[0] == SLASH).is_some() => Token::Directories,
            Token::Star if dialect == Dialect::Contract || (starts_segment && runs.peek().is_none()) => Token::Any,
            other => other.clone(),
        };
        match (read.last_mut(), token) {
            (Some(last @ Token::Directories), Token::Star | Token::Any) => *last = Token::Any,
            (Some(Token::Directories), Token::Directories) => {}
            (_, token) => read.push(token),
        }
    }
    read
}
