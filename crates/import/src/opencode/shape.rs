//! OpenCode's patterns, reduced to text and stars so that they can be compared and intersected.

use std::collections::BTreeSet;

use assent_policy::Category;
use assent_policy::pattern::{Wildcard, literal};

/// The most patterns that one intersection may take.
const MAX_MEETINGS: usize = 16;
/// The longest pattern that is intersected, in bytes.
const MAX_LEN: usize = 256;

/// `*` is any text, slashes included. A closing ` *` also matches nothing at all.
#[derive(Clone, Debug)]
pub(super) struct Shape {
    pub text: String,
    forms: Vec<Wildcard>,
}

impl Shape {
    pub fn new(text: &str) -> Self {
        let text =
            text.chars().fold(String::new(), |text, character| joined(&text, character.encode_utf8(&mut [0; 4])));
        let form = |text: &str| {
            let mut pieces = text.split('*');
            Wildcard::new(pieces.next().unwrap_or_default(), pieces)
        };
        Self { forms: [&*text].into_iter().chain(text.strip_suffix(" *")).map(form).collect(), text }
    }

    pub fn is_catch_all(&self) -> bool {
        self.text == "*"
    }

    /// Whether this matches everything that `other` does.
    pub fn covers(&self, other: &Self) -> bool {
        other.forms.iter().all(|theirs| self.forms.iter().any(|ours| ours.matches(&theirs.sample("\0"))))
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.forms.iter().any(|ours| other.forms.iter().any(|theirs| ours.overlaps(theirs)))
    }

    /// Shapes that together match exactly what both match, or `None` past the limits.
    pub fn meet(&self, other: &Self) -> Option<Vec<Self>> {
        let mut texts = BTreeSet::new();
        for (ours, theirs) in self.forms.iter().flat_map(|ours| other.forms.iter().map(move |theirs| (ours, theirs))) {
            if ours.overlaps(theirs) {
                texts.extend(meet(&ours.sample("*"), &theirs.sample("*"))?);
            }
        }
        let all: Vec<_> = texts.iter().map(|text| Self::new(text)).collect();
        let is_needed = |own: &&Self| !all.iter().any(|it| it.covers(own) && (!own.covers(it) || it.text < own.text));
        Some(all.iter().filter(is_needed).cloned().collect())
    }

    /// As a path glob, in which a plain `*` stops at a slash. An allow stays inside the workspace.
    pub fn glob(&self, is_allow: bool) -> String {
        if self.is_catch_all() {
            return "**".into();
        }
        let mut glob = String::from(if is_allow && self.text.starts_with('*') { "./" } else { "" });
        let pieces: Vec<_> = self.text.split('*').collect();
        for (index, piece) in pieces.iter().enumerate() {
            let is_home = index == 0 && piece.starts_with("~/");
            glob += &if index == 0 && !is_home { escaped(piece) } else { escaped(&format!("/{piece}"))[1..].into() };
            let starts_segment = piece.ends_with('/') || (index == 0 && piece.is_empty());
            glob += match pieces[index + 1..] {
                [] => "",
                [""] if starts_segment => "**",
                [""] => "{*,*/**}",
                _ if starts_segment => "**/*",
                _ => "{*,*/**/*}",
            };
        }
        glob
    }
}

fn escaped(text: &str) -> String {
    literal(Category::Read, text)
}

fn joined(head: &str, tail: &str) -> String {
    [head, tail.strip_prefix('*').filter(|_| head.ends_with('*')).unwrap_or(tail)].concat()
}

/// Works backwards through both patterns: `row[j]` is the intersection of what is left of `a` with `b[j..]`.
fn meet(a: &str, b: &str) -> Option<BTreeSet<String>> {
    if a.len().max(b.len()) > MAX_LEN {
        return None;
    }
    let symbols = |text: &str| text.chars().map(Some).chain([None]).collect::<Vec<_>>();
    let (a, b) = (symbols(a), symbols(b));
    let mut below = vec![BTreeSet::new(); b.len() + 1];
    for &ours in a.iter().rev() {
        let mut row = vec![BTreeSet::<String>::new(); b.len() + 1];
        for (j, &theirs) in b.iter().enumerate().rev() {
            let after = |head: Option<char>, tails: &BTreeSet<String>| -> BTreeSet<String> {
                head.iter().flat_map(|head| tails.iter().map(|tail| joined(&head.to_string(), tail))).collect()
            };
            let all = match (ours, theirs) {
                (None, None) => [String::new()].into(),
                (Some('*'), Some('*')) => after(ours, &(&below[j] | &row[j + 1])),
                (Some('*'), _) => &below[j] | &after(theirs, &row[j + 1]),
                (_, Some('*')) => &row[j + 1] | &after(ours, &below[j]),
                _ if ours == theirs => after(ours, &below[j + 1]),
                _ => BTreeSet::new(),
            };
            row[j] = Some(all).filter(|all| all.len() <= MAX_MEETINGS)?;
        }
        below = row;
    }
    Some(below.swap_remove(0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_intersection_matches_exactly_what_both_patterns_match() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut text = |alphabet: &[char], len| {
            Shape::new(&(0..random.usize(1..len)).flat_map(|_| random.choice(alphabet)).collect::<String>())
        };
        let mut met = 0;
        for _ in 0..2000 {
            let (a, b) = (text(&['a', 'b', '*'], 6), text(&['a', 'b', '*'], 6));
            let Some(meeting) = a.meet(&b) else { continue };
            met += 1;
            for subject in (0..30).map(|_| text(&['a', 'b'], 7)) {
                let is_in_both = a.covers(&subject) && b.covers(&subject);
                assert_eq!(meeting.iter().any(|shape| shape.covers(&subject)), is_in_both, "{a:?} {b:?} {subject:?}");
            }
        }
        assert!(met > 1900);
    }
}
