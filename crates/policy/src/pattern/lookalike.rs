//! The other texts that a pattern's author cannot tell from the one in the file.

use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};

use super::Dialect;
use crate::is_hidden;

/// An accent as one character, which is how it counts for precedence.
pub fn composed(text: &str) -> std::borrow::Cow<'_, str> {
    ComposingNormalizerBorrowed::new_nfc().normalize(text)
}

/// Both ways to store an accent; and if the rule `tightens`, the text without stray or invisible spacing.
pub fn of(text: &str, dialect: Dialect, tightens: bool) -> Vec<String> {
    let is_tidy = text.split(' ').all(|word| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_graphic()));
    if is_tidy || dialect == Dialect::FileName {
        return Vec::new();
    }
    let tidied = tightens.then(|| text.split_whitespace().collect::<Vec<_>>().join(" ").replace(is_hidden, ""));
    let mut all = Vec::new();
    for text in [text].into_iter().chain(tidied.as_deref()) {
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
