//! Rules of one category, in order of precedence, behind an index.

use std::cmp::Reverse;
use std::sync::{Arc, OnceLock};

use crate::index::Index;
use crate::pattern::{Dialect, Pattern, Subject};
use crate::{Decision, Owner, Rule};

/// A rule with its compiled pattern.
#[derive(Clone, Debug)]
pub struct Entry {
    pub rule: Arc<Rule>,
    pub pattern: Arc<Pattern>,
    /// Saved from a prompt or by `permission add`, not declared in a config file.
    pub is_remembered: bool,
    pub owner: Option<Owner>,
}

impl Entry {
    /// `pattern` is what the rule means, which a `settings.json` spells in its own way.
    pub fn new(rule: Arc<Rule>, dialect: Dialect, pattern: &str) -> Result<Self, String> {
        let pattern = Arc::new(Pattern::parse(dialect, pattern, rule.decision)?);
        Ok(Self { rule, pattern, is_remembered: false, owner: None })
    }

    pub fn decision(&self) -> Decision {
        self.rule.decision
    }

    pub(crate) fn spans_commands(&self) -> bool {
        self.pattern.text.contains(['|', ';', '&', '>', '<'])
    }

    /// A deny or an ask other than the catch-all.
    pub fn tightens_by_name(&self) -> bool {
        self.decision() != Decision::Allow && !self.pattern.is_catch_all
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Precedence {
    /// Bcode: exact, then the most literal text, then the smaller pattern.
    #[default]
    Specific,
    /// `settings.json` and sessions: deny, then ask, then allow.
    Strictest,
    /// The contract: fewer `**`, then more segments, then more literal text, then the later rule.
    Contract,
}

impl Precedence {
    /// The winner first. On an exact tie, the later of `entries` wins.
    pub(crate) fn sorted(self, mut entries: Vec<Entry>) -> Vec<Entry> {
        entries.reverse();
        entries.sort_by(|a, b| self.compare(a, b));
        entries
    }

    /// `Less` if `a` beats `b`.
    pub fn compare(self, a: &Entry, b: &Entry) -> std::cmp::Ordering {
        fn specific(entry: &Entry) -> (bool, Reverse<usize>, &str) {
            (!entry.pattern.is_exact, Reverse(entry.pattern.literal_len), &entry.pattern.text)
        }
        let contract = |Entry { pattern, .. }: &Entry| {
            (
                pattern.text.matches("**").count(),
                Reverse(pattern.text.matches('/').count()),
                Reverse(pattern.literal_len),
            )
        };
        match self {
            Self::Specific => specific(a).cmp(&specific(b)),
            Self::Strictest => b.decision().cmp(&a.decision()).then_with(|| specific(a).cmp(&specific(b))),
            Self::Contract => contract(a).cmp(&contract(b)),
        }
    }
}

#[derive(Debug, Default)]
pub struct RuleSet {
    /// The winner first; an entry's index is its rank.
    entries: Vec<Entry>,
    index: Index,
    /// The ranks of the denies and asks other than the catch-all.
    tightening: Vec<u32>,
    /// Some deny or ask can match only a pipeline or a command with its redirections.
    pub(crate) has_spanning_rules: bool,
    lowercase: OnceLock<Box<RuleSet>>,
}

impl RuleSet {
    /// `entries` are in the order of their file.
    pub fn new(entries: Vec<Entry>, precedence: Precedence) -> Self {
        Self::ranked(precedence.sorted(entries))
    }

    pub(crate) fn ranked(entries: Vec<Entry>) -> Self {
        let ranked = entries.iter().zip(0u32..);
        let forms = ranked.flat_map(|(entry, rank)| entry.pattern.forms.iter().zip((0..).map(move |nth| (rank, nth))));
        Self {
            index: Index::new(&forms.collect::<Vec<_>>()),
            tightening: (0..)
                .zip(&entries)
                .filter(|(_, entry)| entry.tightens_by_name())
                .map(|(rank, _)| rank)
                .collect(),
            has_spanning_rules: entries.iter().any(|entry| entry.tightens_by_name() && entry.spans_commands()),
            entries,
            lowercase: OnceLock::new(),
        }
    }

    /// The winner first.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The denies and asks other than the catch-all, with their ranks.
    pub(crate) fn tightening(&self) -> impl Iterator<Item = (usize, &Entry)> {
        self.tightening.iter().map(|&rank| (rank as usize, &self.entries[rank as usize]))
    }

    pub(crate) fn catch_all(&self) -> Option<&Entry> {
        self.index
            .unindexed
            .iter()
            .map(|&(rank, _)| &self.entries[rank as usize])
            .find(|entry| entry.pattern.is_catch_all)
    }

    pub fn winner(&self, subject: Subject) -> Option<&Entry> {
        self.best_rank(subject, |_| true).map(|rank| &self.entries[rank])
    }

    /// The rank of the winner among the entries that `counts`.
    pub(crate) fn best_rank(&self, subject: Subject, counts: impl Fn(&Entry) -> bool) -> Option<usize> {
        let best = self.index.best(subject, |(rank, nth)| {
            let entry = &self.entries[rank as usize];
            entry.pattern.forms[usize::from(nth)].matches(subject) && counts(entry)
        });
        best.map(|rank| rank as usize)
    }

    /// The same rules, for lowercased paths.
    pub(crate) fn lowercase(&self) -> &Self {
        self.lowercase.get_or_init(|| {
            let lower = |entry: &Entry| {
                let pattern =
                    Pattern::parse(entry.pattern.dialect, &entry.pattern.text.to_lowercase(), entry.decision());
                Entry { pattern: pattern.map_or_else(|_| entry.pattern.clone(), Arc::new), ..entry.clone() }
            };
            Box::new(Self::ranked(self.entries.iter().map(lower).collect()))
        })
    }
}
