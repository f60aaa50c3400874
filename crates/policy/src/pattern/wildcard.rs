//! Literal pieces with any text between them: the form that most patterns reduce to.

use assent_shell::HOLE;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wildcard {
    /// Never empty. A single piece is an exact text.
    pieces: Box<[Box<str>]>,
}

impl Wildcard {
    pub fn new<S: Into<Box<str>>>(head: S, rest: impl IntoIterator<Item = S>) -> Self {
        Self { pieces: std::iter::once(head).chain(rest).map(Into::into).collect() }
    }

    /// `*` is any text, `\*` is a star, and every other character is itself.
    pub fn parse(pattern: &str) -> Self {
        let mut pieces = Vec::new();
        let mut piece = String::new();
        for character in pattern.chars() {
            match character {
                '*' if piece.ends_with('\\') => piece.replace_range(piece.len() - 1.., "*"),
                '*' => pieces.push(std::mem::take(&mut piece).into()),
                other => piece.push(other),
            }
        }
        pieces.push(piece.into());
        Self { pieces: pieces.into() }
    }

    /// Every text that filling the holes could give.
    pub fn filling(text: &str) -> Self {
        Self { pieces: text.split(HOLE).map(Into::into).collect() }
    }

    pub fn pieces(&self) -> impl Iterator<Item = &str> {
        self.pieces.iter().map(AsRef::as_ref)
    }

    pub fn head(&self) -> &str {
        &self.pieces[0]
    }

    fn tail(&self) -> &str {
        &self.pieces[self.pieces.len() - 1]
    }

    pub fn is_exact(&self) -> bool {
        self.pieces.len() == 1
    }

    pub fn literal_len(&self) -> usize {
        self.pieces().map(|piece| piece.chars().count()).sum()
    }

    pub fn prefixed(&self, prefix: &str) -> Self {
        Self::new(format!("{prefix}{}", self.head()), self.pieces().skip(1).map(String::from))
    }

    /// A matching text, with `gap` for each star.
    pub fn sample(&self, gap: &str) -> String {
        self.pieces.join(gap)
    }

    pub fn matches(&self, text: &str) -> bool {
        let [head, middle @ .., tail] = &*self.pieces else { return text == self.head() };
        let between = text.strip_prefix(&**head).and_then(|rest| rest.strip_suffix(&**tail));
        between
            .and_then(|between| middle.iter().try_fold(between, |rest, piece| Some(rest.split_once(&**piece)?.1)))
            .is_some()
    }

    /// Whether some text matches both.
    pub fn overlaps(&self, other: &Self) -> bool {
        match (self.is_exact(), other.is_exact()) {
            (true, _) => other.matches(self.head()),
            (_, true) => self.matches(other.head()),
            // A star on each side can take in the other side's middle pieces, so only the ends matter.
            _ => {
                (self.head().starts_with(other.head()) || other.head().starts_with(self.head()))
                    && (self.tail().ends_with(other.tail()) || other.tail().ends_with(self.tail()))
            }
        }
    }
}
