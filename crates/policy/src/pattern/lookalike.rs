//! The other texts that a pattern's author takes for the one in the file.

use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};

use super::Dialect;
use crate::is_hidden;

/// An accent as one character, which is how it counts for precedence.
pub fn composed(text: &str) -> std::borrow::Cow<'_, str> {
    ComposingNormalizerBorrowed::new_nfc().normalize(text)
}

/// Both ways to store an accent; and if the rule `tightens`, the text without stray or invisible spacing,
/// and with `~` for `$HOME`.
pub fn of(text: &str, dialect: Dialect, tightens: bool) -> Vec<String> {
    let is_tidy = text.split(' ').all(|word| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_graphic()));
    let in_home = ["$HOME/", "${HOME}/"].iter().find_map(|home| text.strip_prefix(home)).filter(|_| tightens);
    let in_home = in_home.filter(|_| dialect == Dialect::Path).map(|rest| format!("~/{rest}"));
    if (is_tidy && in_home.is_none()) || dialect == Dialect::FileName {
        return Vec::new();
    }
    let tidied = tightens.then(|| text.split_whitespace().collect::<Vec<_>>().join(" ").replace(is_hidden, ""));
    let mut all = Vec::new();
    for text in [text].into_iter().chain(tidied.as_deref()).chain(in_home.as_deref()) {
        all.push(composed(text).into_owned());
        // In a class, a letter and its accent would become two members.
        if dialect != Dialect::Path || !text.replace("\\[", "").contains('[') {
            all.push(DecomposingNormalizerBorrowed::new_nfd().normalize(text).into_owned());
        }
    }
    all.sort();
    all.dedup();
    all.retain(|other| other != text);
    all
}
