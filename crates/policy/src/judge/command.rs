//! Judges one shell command: an allow needs certainty, and a deny sees through disguise.

use assent_shell::{Command, HOLE, Spelling};

use super::{Judge, might_match};
use crate::action::Deed;
use crate::finding::{Finding, Strictest};
use crate::pattern::{Subject, Wildcard};
use crate::{Category, Decision, Entry, RuleSet, Source};

impl<'a> Judge<'a> {
    pub(super) fn command(
        &self,
        command: &Command,
        is_own: bool,
        mut on_winner: impl FnMut(&'a Entry),
    ) -> Strictest<'a> {
        let needs_allow = is_own && !command.plumbing;
        let (mut found, mut spoke) = (Strictest::default(), false);
        for (source, set) in self.sets(Category::Command) {
            let winner = certain_winner(set, command, needs_allow);
            if let Some(winner) = winner {
                on_winner(winner);
                if needs_allow || winner.tightens_by_name() {
                    found.add(Finding::by_rule(source, &winner.rule));
                    spoke = true;
                }
            }
            let settles_asks =
                winner.is_some_and(|winner| winner.pattern.is_exact && winner.pattern.head() == command.written.text);
            let disguised = command.bare.iter().filter_map(|text| set.winner(Subject::Text(text)));
            for entry in disguised.filter(|entry| entry.tightens_by_name()) {
                found.add(
                    (entry.decision() == Decision::Deny || !settles_asks)
                        .then(|| Finding::by_rule(source, &entry.rule)),
                );
            }
            let texts = command.spellings.last().map(|spelling| &spelling.text).into_iter().chain(&command.bare);
            let rival = texts.filter(|text| text.contains(HOLE)).find_map(|text| rival(set, text));
            found.add(rival.map(|entry| might_match(entry, "an argument is known only at run time")));
        }
        if is_own && !spoke {
            found.add(if command.plumbing {
                Finding::new(Decision::Allow, Source::Plumbing)
            } else {
                Finding::new(Decision::Ask, Source::Fallback)
            });
        }
        found
    }

    /// A pattern such as `curl * | sh` can match no single command, so it tightens the texts that span several.
    pub(super) fn compound(&self, text: &str) -> Strictest<'a> {
        let spanning = self.sets(Category::Command).filter_map(|(source, set)| {
            let rank = set.best_rank(Subject::Text(text), Entry::spans_commands)?;
            Some(Finding::by_rule(source, &set.entries()[rank].rule))
        });
        spanning.filter(|finding| finding.decision != Decision::Allow).collect()
    }

    pub fn has_spanning_rules(&self) -> bool {
        self.sets(Category::Command).any(|(_, set)| set.has_spanning_rules)
    }

    /// The rule that allowed the reading form does not cover this, so it is left to the catch-all or the fallback.
    pub(super) fn change(&self) -> Strictest<'a> {
        let catch_alls = self
            .sets(Category::Command)
            .filter_map(|(source, set)| Some(Finding::by_rule(source, &set.catch_all()?.rule)));
        let mut found: Strictest = catch_alls.collect();
        if found.0.is_none() {
            found.add(
                Finding::new(Decision::Ask, Source::Fallback)
                    .because("it may do more than read, and no rule covers that"),
            );
        }
        found
    }
}

fn spellings(command: &Command) -> impl Iterator<Item = &Spelling> {
    std::iter::once(&command.written).chain(&command.spellings)
}

/// The most specific rule over the spellings that certainly mean the same.
fn certain_winner<'a>(set: &'a RuleSet, command: &Command, with_catch_all: bool) -> Option<&'a Entry> {
    let best = |counts: &dyn Fn(&Entry) -> bool| {
        let ranks = spellings(command).filter_map(|spelling| {
            set.best_rank(Subject::Text(&spelling.text), |entry| {
                let reaches_program =
                    entry.decision() != Decision::Allow || entry.pattern.head().len() >= spelling.wrapped;
                (if entry.pattern.is_catch_all { with_catch_all } else { reaches_program }) && counts(entry)
            })
        });
        ranks.min().map(|rank| &set.entries()[rank])
    };
    let winner = best(&|_| true)?;
    if !winner.is_remembered || winner.decision() == Decision::Deny || command.spellings.is_empty() {
        return Some(winner);
    }
    // A remembered `git show *` must not lift a declared deny of `git -C *`, which it meets only by another spelling.
    let meet = |deny: &Entry| {
        let mut subjects = spellings(command).map(|spelling| Subject::Text(&spelling.text));
        subjects.any(|subject| deny.pattern.matches(subject) && winner.pattern.matches(subject))
    };
    best(&|entry| !entry.is_remembered)
        .filter(|declared| declared.decision() == Decision::Deny && !meet(declared))
        .or(Some(winner))
}

/// A stricter rule that would win for some way of filling the holes.
fn rival<'a>(set: &'a RuleSet, text: &str) -> Option<&'a Entry> {
    let certain = set.best_rank(Subject::Text(text), |_| true);
    let floor = certain.map_or(Decision::Allow, |rank| set.entries()[rank].decision());
    let mut stricter =
        set.tightening().take_while(|(rank, _)| certain.is_none_or(|certain| *rank < certain)).peekable();
    stricter.peek()?;
    // An unquoted word can also expand to nothing.
    let fillings = [Wildcard::filling(text), Wildcard::filling(&text.replace(" \0", ""))];
    stricter.map(|(_, entry)| entry).find(|entry| {
        entry.decision() > floor
            && fillings.iter().any(|texts| entry.pattern.overlaps_text(texts))
            && !entry.spans_commands()
    })
}

/// Whether a command's winning rule already speaks for what one of its options does.
pub(super) fn covers(winner: &Entry, option: &str, deed: &Deed) -> bool {
    let pattern = &winner.pattern;
    let spells = |word: &str| {
        let is_short = option.len() == 2 && option.starts_with('-') && word.starts_with('-') && !word.starts_with("--");
        word.trim_end_matches('*').split('=').next() == Some(option) || (is_short && word.starts_with(option))
    };
    let is_broader =
        matches!(deed, Deed::Change { reader, .. } if reader.starts_with(pattern.head()) && pattern.head() != reader);
    pattern.is_exact || is_broader || !option.is_empty() && pattern.text.split(' ').any(spells)
}
