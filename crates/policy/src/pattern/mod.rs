//! Every kind of pattern, compiled to the same few forms.

mod glob;
mod lookalike;
mod segments;
mod web;
mod wildcard;

use glob::Token;
use segments::Segments;
pub use web::Address;
use web::Site;
pub use wildcard::Wildcard;

use crate::path::{Anchor, Place};
use crate::{Category, Decision};

/// The longest path glob, in bytes. It keeps every glob small enough to compile.
const MAX_GLOB_LEN: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Command,
    ToolName,
    Web,
    /// Bcode's and ripgrep's path globs.
    Path,
    /// DeepCode's: no classes or escapes, and `**` crosses segments wherever it stands.
    Contract,
    /// One segment of a bash glob.
    FileName,
}

impl Dialect {
    pub fn of(category: Category) -> Self {
        match category {
            Category::Command => Self::Command,
            Category::Read | Category::Write | Category::Edit => Self::Path,
            Category::Web => Self::Web,
            Category::Tool => Self::ToolName,
        }
    }
}

/// The pattern of `category` that matches `text` and nothing else.
pub fn literal(category: Category, text: &str) -> String {
    if Dialect::of(category) != Dialect::Path {
        return text.replace('*', "\\*");
    }
    let mut pattern = String::from(if text.starts_with('~') { "./" } else { "" });
    for character in text.chars() {
        if matches!(character, '*' | '?' | '[' | ']' | '{' | '}' | '\\') {
            pattern.push('\\');
        }
        pattern.push(character);
    }
    pattern
}

/// What a pattern is matched against.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Text(&'a str),
    Path(&'a Place<'a>),
    Url(&'a Address),
}

impl<'a> Subject<'a> {
    /// The text that a form with this anchor sees.
    pub(crate) fn text(self, anchor: Anchor) -> Option<&'a str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Path(place) => place.under(anchor),
            Self::Url(address) => Some(&address.host),
        }
    }
}

#[derive(Debug)]
pub struct Pattern {
    pub text: String,
    pub dialect: Dialect,
    /// It matches if any of these does.
    pub(crate) forms: Vec<Form>,
    pub is_exact: bool,
    pub is_catch_all: bool,
    pub literal_len: usize,
}

#[derive(Debug)]
pub(crate) struct Form {
    pub anchor: Anchor,
    /// Matches at least what the form matches, and exactly that if there is no `detail`.
    pub outline: Wildcard,
    detail: Option<Box<Detail>>,
}

#[derive(Debug)]
enum Detail {
    /// The flag is the answer if the matcher cannot be built.
    Segments(Segments, bool),
    Site(Site),
}

impl Pattern {
    /// Where a pattern can be read two ways, the rule's `decision` picks the safer one.
    pub fn parse(dialect: Dialect, text: &str, decision: Decision) -> Result<Self, String> {
        let tightens = decision != Decision::Allow;
        let mut pattern = Self::parse_exactly(dialect, text, tightens)?;
        for other in lookalike::of(text, dialect, tightens) {
            let other = Self::parse_exactly(dialect, &other, tightens)?;
            if other.text == lookalike::composed(text) {
                pattern.literal_len = other.literal_len;
            }
            pattern.forms.extend(other.forms);
        }
        Ok(pattern)
    }

    fn parse_exactly(dialect: Dialect, text: &str, tightens: bool) -> Result<Self, String> {
        if text.trim().is_empty() && dialect != Dialect::FileName {
            return Err("it is empty".into());
        }
        if text.contains('\0') {
            return Err("it holds a NUL character".into());
        }
        let plain = |outline| Form { anchor: Anchor::Workspace, outline, detail: None };
        let pattern = |forms, is_exact, is_catch_all, literal_len| Self {
            text: text.into(),
            dialect,
            forms,
            is_exact,
            is_catch_all,
            literal_len,
        };
        if matches!(dialect, Dialect::Path | Dialect::Contract | Dialect::FileName) {
            if text.len() > MAX_GLOB_LEN {
                return Err(format!("it is longer than {MAX_GLOB_LEN} bytes"));
            }
            let globs = glob::parse(text, dialect)?;
            let is_exact = matches!(&*globs.all, [only] if only.iter().all(|token| matches!(token, Token::Char(_))));
            let mut forms = Vec::new();
            for tokens in globs.all {
                add_glob(tokens, dialect, tightens, &mut forms)?;
            }
            return Ok(pattern(forms, is_exact && !text.ends_with('/'), text == "**", globs.literal_len));
        }
        let whole = Wildcard::parse(text);
        let (is_exact, literal_len) = (whole.is_exact(), whole.literal_len());
        let forms = match (dialect, text.strip_suffix(" *")) {
            (Dialect::Web, _) => {
                let (outline, site) = Site::parse(text, tightens)?;
                vec![Form { detail: Some(Box::new(Detail::Site(site))), ..plain(outline) }]
            }
            (Dialect::Command, Some(without_arguments)) => {
                vec![plain(whole), plain(Wildcard::parse(without_arguments))]
            }
            (Dialect::ToolName, _) => vec![plain(Wildcard::parse(&text.replace('-', "_")))],
            _ => vec![plain(whole)],
        };
        Ok(pattern(forms, is_exact, literal_len == 0, literal_len))
    }

    pub fn matches(&self, subject: Subject) -> bool {
        self.forms.iter().any(|form| form.matches(subject))
    }

    /// Roughly the bytes of memory that it takes.
    pub fn weight(&self) -> usize {
        self.forms.iter().flat_map(|form| form.outline.pieces()).map(|piece| piece.len() + 64).sum()
    }

    /// The literal text before the first wildcard.
    pub fn head(&self) -> &str {
        self.forms.first().map_or("", |form| form.outline.head())
    }

    /// Whether some command or name matches both this and `texts`.
    pub fn overlaps_text(&self, texts: &Wildcard) -> bool {
        self.forms.iter().any(|form| form.outline.overlaps(texts))
    }

    /// Whether anything might match both. For paths and URLs it errs towards yes. `prefix` gives the absolute text
    /// that stands before a path with that anchor.
    pub fn overlaps(&self, other: &Self, prefix: impl Fn(Anchor) -> String) -> bool {
        let mut pairs = self.forms.iter().flat_map(|ours| other.forms.iter().map(move |theirs| (ours, theirs)));
        pairs.any(|(ours, theirs)| match (ours.detail.as_deref(), theirs.detail.as_deref()) {
            (Some(Detail::Site(a)), Some(Detail::Site(b))) if !a.overlaps(b) => false,
            _ if ours.anchor == theirs.anchor => ours.outline.overlaps(&theirs.outline),
            _ => ours.outline.prefixed(&prefix(ours.anchor)).overlaps(&theirs.outline.prefixed(&prefix(theirs.anchor))),
        })
    }

    /// For each form, its anchor and the text of its outline with `gap` for each wildcard.
    pub fn samples<'a>(&'a self, gap: &'a str) -> impl Iterator<Item = (Anchor, String)> + 'a {
        self.forms.iter().map(move |form| match form.detail.as_deref() {
            Some(Detail::Site(site)) => (form.anchor, site.sample(&form.outline.sample(gap), gap)),
            _ => (form.anchor, form.outline.sample(gap)),
        })
    }
}

impl Form {
    /// Whether it matches exactly what its outline does.
    pub fn is_plain(&self) -> bool {
        self.detail.is_none()
    }

    pub fn matches(&self, subject: Subject) -> bool {
        let Some(text) = subject.text(self.anchor).filter(|text| self.outline.matches(text)) else { return false };
        match (self.detail.as_deref(), subject) {
            (None, _) => true,
            // An empty path is the anchor itself, which `*` does not name.
            (Some(Detail::Segments(glob, in_doubt)), _) => !text.is_empty() && glob.matches(text).unwrap_or(*in_doubt),
            (Some(Detail::Site(site)), Subject::Url(address)) => site.matches(address),
            (Some(Detail::Site(_)), _) => false,
        }
    }
}

fn add_glob(mut tokens: Vec<Token>, dialect: Dialect, tightens: bool, forms: &mut Vec<Form>) -> Result<(), String> {
    // No path ends in a slash, so `secrets/` would deny nothing.
    if tightens && tokens.len() > 1 && tokens.last() == Some(&Token::Char('/')) {
        tokens.push(Token::Any);
    }
    let (anchor, tokens) =
        if dialect == Dialect::FileName { (Anchor::Workspace, &*tokens) } else { split_anchor(&tokens) };
    let needs_segments = tokens.iter().any(|token| matches!(token, Token::Star | Token::One | Token::Class(_)));
    let directories = tokens.iter().filter(|token| **token == Token::Directories).count();
    if needs_segments || directories > 3 {
        let detail = Some(Box::new(Detail::Segments(Segments::new(tokens)?, tightens)));
        forms.push(Form { anchor, outline: outline(tokens, |_| Some("")), detail });
        return Ok(());
    }
    // Each `**/` is either nothing, or any text and a slash.
    for choice in 0..1 << directories {
        forms.push(Form {
            anchor,
            outline: outline(tokens, |nth| (choice >> nth & 1 == 1).then_some("/")),
            detail: None,
        });
    }
    Ok(())
}

/// `after_directories` gives the text that follows the gap of the nth `**/`, or `None` to leave no gap.
fn outline(tokens: &[Token], after_directories: impl Fn(usize) -> Option<&'static str>) -> Wildcard {
    let (mut pieces, mut piece, mut nth) = (Vec::new(), String::new(), 0);
    for token in tokens {
        match token {
            Token::Char(character) => piece.push(*character),
            Token::Directories => {
                pieces.extend(after_directories(nth).map(|next| std::mem::replace(&mut piece, next.into())));
                nth += 1;
            }
            Token::Star | Token::Any | Token::One | Token::Class(_) => pieces.push(std::mem::take(&mut piece)),
        }
    }
    let mut pieces = pieces.into_iter().chain([piece]);
    Wildcard::new(pieces.next().unwrap_or_default(), pieces)
}

fn split_anchor(tokens: &[Token]) -> (Anchor, &[Token]) {
    use Token::Char;
    match tokens {
        [Token::Any | Token::Directories, ..] => (Anchor::Anywhere, tokens),
        [Char('/'), rest @ ..] => (Anchor::Root, rest),
        [Char('~')] => (Anchor::Home, &[]),
        [Char('~'), Char('/'), rest @ ..] => (Anchor::Home, rest),
        [Char('.')] => (Anchor::Workspace, &[]),
        [Char('.'), Char('/'), rest @ ..] => (Anchor::Workspace, rest),
        [Char('.'), Char('.'), Char('/'), rest @ ..] => match split_anchor(rest) {
            (Anchor::Above(levels), rest) => (Anchor::Above(levels.saturating_add(1)), rest),
            _ => (Anchor::Above(1), rest),
        },
        _ => (Anchor::Workspace, tokens),
    }
}
