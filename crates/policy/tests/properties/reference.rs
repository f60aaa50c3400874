//! The patterns and their precedence, as plainly as the specifications put them.

use std::cmp::Reverse;

use assent_policy::pattern::Dialect;

pub fn matches(dialect: Dialect, pattern: &str, text: &str) -> bool {
    if dialect == Dialect::Command {
        return command(pattern, text) || pattern.strip_suffix(" *").is_some_and(|bare| command(bare, text));
    }
    alternatives(pattern).iter().any(|glob| path(dialect, glob, text, true))
}

/// The index of the matching pattern that outranks the others.
pub fn winner(dialect: Dialect, patterns: &[&str], text: &str) -> Option<usize> {
    let matching = (0..patterns.len()).filter(|&nth| matches(dialect, patterns[nth], text));
    if dialect == Dialect::Contract {
        return matching.max_by_key(|&nth| {
            let glob = patterns[nth];
            (Reverse(glob.matches("**").count()), glob.split('/').count(), literals(dialect, glob), nth)
        });
    }
    matching.max_by_key(|&nth| {
        let pattern = patterns[nth];
        let literals = literals(dialect, pattern);
        (literals == pattern.chars().count(), literals, Reverse(pattern), nth)
    })
}

fn literals(dialect: Dialect, pattern: &str) -> usize {
    let mut is_in_class = false;
    let is_literal = |character: &char| match (dialect, character) {
        (_, '*') => false,
        (Dialect::Command, _) => true,
        (Dialect::Path, '[' | ']') => {
            is_in_class = *character == '[';
            false
        }
        _ => !is_in_class && !"?{,}".contains(*character),
    };
    pattern.chars().filter(is_literal).count()
}

/// Every end of `text`, the whole first.
fn tails(text: &str) -> impl Iterator<Item = (&str, &str)> {
    (0..=text.len()).filter_map(|at| text.split_at_checked(at))
}

fn command(pattern: &str, text: &str) -> bool {
    match pattern.split_once('*') {
        None => pattern == text,
        Some((head, rest)) => {
            text.strip_prefix(head).is_some_and(|text| tails(text).any(|(_, text)| command(rest, text)))
        }
    }
}

fn alternatives(glob: &str) -> Vec<String> {
    let Some((head, (choices, tail))) =
        glob.split_once('{').and_then(|(head, rest)| Some((head, rest.split_once('}')?)))
    else {
        return vec![glob.into()];
    };
    choices.split(',').flat_map(|choice| alternatives(&format!("{head}{choice}{tail}"))).collect()
}

fn path(dialect: Dialect, glob: &str, text: &str, starts_segment: bool) -> bool {
    let after_stars = glob.trim_start_matches('*');
    let stars = glob.len() - after_stars.len();
    if let Some(rest) = after_stars.strip_prefix('/').filter(|_| stars > 1 && starts_segment) {
        let is_directories = |skipped: &str| skipped.is_empty() || skipped.ends_with('/');
        return tails(text).any(|(skipped, text)| is_directories(skipped) && path(dialect, rest, text, true));
    }
    if stars > 0 {
        let crosses = stars > 1 && (dialect == Dialect::Contract || (starts_segment && after_stars.is_empty()));
        return tails(text)
            .any(|(skipped, text)| (crosses || !skipped.contains('/')) && path(dialect, after_stars, text, false));
    }
    let (mut globs, mut texts) = (glob.chars(), text.chars());
    let (Some(wanted), Some(found)) = (globs.next(), texts.next()) else { return glob == text };
    let (is_match, rest) = match (wanted, globs.as_str().split_once(']')) {
        ('?', _) => (found != '/', globs.as_str()),
        ('[', Some((members, rest))) if dialect == Dialect::Path => {
            (members.trim_start_matches('!').contains(found) != members.starts_with('!') && found != '/', rest)
        }
        _ => (wanted == found, globs.as_str()),
    };
    is_match && path(dialect, rest, texts.as_str(), wanted == '/')
}
