//! Makes up a text that given patterns match.

use assent_policy::pattern::Wildcard;
use assent_policy::{Anchor, Category, Entry, normalise};

use super::table::Table;

/// Tried in each wildcard, the most readable first. Within a word, each pair is swapped.
const FILLERS: [&str; 8] = ["x", "", "x/", "/", " ", "1", "x/y/z", "x y z"];
/// The most ways of filling that are tried for one pair of forms.
const MAX_FILLINGS: usize = 512;

/// A rule, with the outline of each of its forms. Those of a path are absolute.
pub(super) struct Shape<'a> {
    pub entry: &'a Entry,
    outlines: Vec<Wildcard>,
}

impl<'a> Shape<'a> {
    pub fn of(table: &Table, entry: &'a Entry) -> Self {
        let prefix = |anchor: Anchor| anchor.prefix(&table.policy.workspace, &table.policy.home);
        let (mut outlines, mut outside) = (Vec::new(), Vec::new());
        for (anchor, text) in entry.pattern.samples("\0") {
            // The sample of a URL gives any port as 1.
            let text = if table.category == Category::Web { text.replacen(":1/", "/", 1) } else { text };
            let outline = Wildcard::filling(&text);
            match anchor {
                _ if !table.holds_paths() => outlines.push(outline),
                Anchor::Anywhere => {
                    outlines.push(outline.prefixed(&prefix(Anchor::Workspace)));
                    outside.push(outline.prefixed(&prefix(anchor)));
                }
                _ => outlines.push(outline.prefixed(&prefix(anchor))),
            }
        }
        Self { entry, outlines: [outlines, outside].concat() }
    }

    /// Texts that the rule matches.
    pub fn texts<'s>(&'s self, table: &'s Table) -> impl Iterator<Item = String> + 's {
        let all = self.outlines.iter().flat_map(|outline| fillings(outline.pieces().collect()));
        all.filter(move |text| self.matches(table, text))
    }

    /// Whether `other` matches every text that can be made up for this rule.
    pub fn is_within(&self, other: &Entry, table: &Table) -> bool {
        let mut texts = self.texts(table).peekable();
        texts.peek().is_some() && texts.all(|text| table.matches(other, &text))
    }

    /// Texts that both rules match.
    pub fn shared<'s>(&'s self, other: &'s Self, table: &'s Table) -> impl Iterator<Item = String> + 's {
        let pairs = self.outlines.iter().flat_map(|ours| other.outlines.iter().map(move |theirs| (ours, theirs)));
        let merged = pairs.filter(|(ours, theirs)| ours.overlaps(theirs)).map(|(ours, theirs)| merge(ours, theirs));
        merged.flat_map(fillings).filter(move |text| self.matches(table, text) && other.matches(table, text))
    }

    fn matches(&self, table: &Table, text: &str) -> bool {
        let is_tidy =
            if table.holds_paths() { normalise(text) == text } else { text.trim() == text && !text.is_empty() };
        is_tidy && table.matches(self.entry, text)
    }
}

/// The longer head, the middle pieces of both, and the longer tail.
fn merge<'a>(ours: &'a Wildcard, theirs: &'a Wildcard) -> Vec<&'a str> {
    let longer = |a: &'a str, b: &'a str| if a.len() < b.len() { b } else { a };
    match (&*ours.pieces().collect::<Vec<_>>(), &*theirs.pieces().collect::<Vec<_>>()) {
        ([head, middle @ .., tail], [their_head, their_middle @ .., their_tail]) => {
            [&[longer(head, their_head)], middle, their_middle, &[longer(tail, their_tail)]].concat()
        }
        ([exact], _) | (_, [exact]) => vec![exact],
        _ => Vec::new(),
    }
}

fn fillings(pieces: Vec<&str>) -> impl Iterator<Item = String> {
    let ways = FILLERS.len().saturating_pow(pieces.len().saturating_sub(1) as u32).min(MAX_FILLINGS);
    (0..ways).map(move |mut way| {
        let mut text = String::new();
        for (nth, piece) in pieces.iter().enumerate() {
            if nth > 0 {
                // `.env` reads better than `.envx`.
                let is_in_word = text.ends_with(char::is_alphanumeric)
                    || piece.starts_with(|first: char| first.is_alphanumeric() || first == '-');
                text.push_str(FILLERS[(way % FILLERS.len()) ^ usize::from(is_in_word)]);
                way /= FILLERS.len();
            }
            text.push_str(piece);
        }
        text
    })
}
