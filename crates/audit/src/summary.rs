//! Counts what the log holds.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::io;

use assent_log::{Decided, How};
use assent_policy::{Decision, Source};
use foldhash::HashMap;
use foldhash::fast::FixedState;
use jiff::Timestamp;
use serde::Serialize;

use crate::History;
use crate::history::{Outcome, Tally};

const TOP: usize = 10;
/// Callers choose the names of agents and workspaces, so only this many are told apart.
const MAX_GROUPS: usize = 50_000;

#[derive(Debug, Serialize)]
pub struct Summary {
    pub from: Option<Timestamp>,
    pub to: Option<Timestamp>,
    #[serde(flatten)]
    pub counts: Counts,
    /// The share of decisions that were asks, from 0 to 1.
    pub prompt_rate: f64,
    /// Asks that came about because no rule matched.
    pub asks_without_rule: u64,
    pub waiting: Waiting,
    pub rules: Vec<Busy<Cause>>,
    pub agents: Vec<Busy<Named>>,
    pub workspaces: Vec<Busy<Named>>,
    /// Lines that are damaged or of a later version.
    pub unreadable: u64,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Counts {
    pub decisions: u64,
    pub allow: u64,
    pub ask: u64,
    pub deny: u64,
}

/// The asks that waited in the queue.
#[derive(Debug, Default, Serialize)]
pub struct Waiting {
    pub asks: usize,
    pub total_ms: u64,
    pub median_ms: u64,
    pub longest_ms: u64,
    pub allowed: usize,
    pub denied: usize,
    pub endings: BTreeMap<How, usize>,
}

#[derive(Debug, Serialize)]
pub struct Busy<T> {
    #[serde(flatten)]
    pub what: T,
    #[serde(flatten)]
    pub counts: Counts,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Cause {
    pub pattern: String,
    pub file: String,
    /// Where the rule stood when it last decided.
    pub line: u32,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Named {
    pub name: String,
}

pub fn summarise(history: &History) -> io::Result<Summary> {
    let outcomes = history.outcomes()?;
    let (totals, unreadable) = history.tally(|totals: &mut Totals, decided| {
        totals.add(decided);
        if decided.decision == Decision::Ask {
            totals.outcomes.extend(outcomes.get(&*decided.id));
        }
    })?;
    Ok(Summary {
        from: totals.from,
        to: totals.to,
        counts: totals.counts,
        prompt_rate: totals.counts.ask as f64 / totals.counts.decisions.max(1) as f64,
        asks_without_rule: totals.asks_without_rule,
        waiting: Waiting::of(totals.outcomes),
        rules: totals.rules.busiest(),
        agents: totals.agents.busiest(),
        workspaces: totals.workspaces.busiest(),
        unreadable,
    })
}

#[derive(Default)]
struct Totals {
    from: Option<Timestamp>,
    to: Option<Timestamp>,
    counts: Counts,
    asks_without_rule: u64,
    outcomes: Vec<Outcome>,
    rules: Groups<Cause>,
    agents: Groups<Named>,
    workspaces: Groups<Named>,
}

impl Totals {
    fn add(&mut self, decided: &Decided) {
        self.from = Some(self.from.map_or(decided.time, |from| from.min(decided.time)));
        self.to = self.to.max(Some(decided.time));
        self.counts.count(decided.decision);
        self.asks_without_rule += u64::from(decided.decision == Decision::Ask && decided.source == Source::Fallback);
        self.agents.count(&decided.agent, decided, || Named { name: decided.agent.to_string() });
        self.workspaces.count(&decided.workspace, decided, || Named { name: decided.workspace.to_string() });
        if let Some(rule) = &decided.rule {
            let cause = || Cause { pattern: rule.pattern.to_string(), file: rule.file.to_string(), line: rule.line };
            if let Some(group) = self.rules.count((&rule.pattern, &rule.file), decided, cause) {
                group.line = rule.line;
            }
        }
    }
}

impl Tally for Totals {
    fn merge(&mut self, other: Self) {
        self.from = self.from.into_iter().chain(other.from).min();
        self.to = self.to.max(other.to);
        self.counts.merge(other.counts);
        self.asks_without_rule += other.asks_without_rule;
        self.outcomes.extend(other.outcomes);
        self.rules.merge(other.rules);
        self.agents.merge(other.agents);
        self.workspaces.merge(other.workspaces);
    }
}

impl Counts {
    fn count(&mut self, decision: Decision) {
        self.decisions += 1;
        match decision {
            Decision::Allow => self.allow += 1,
            Decision::Ask => self.ask += 1,
            Decision::Deny => self.deny += 1,
        }
    }

    fn merge(&mut self, other: Self) {
        self.decisions += other.decisions;
        self.allow += other.allow;
        self.ask += other.ask;
        self.deny += other.deny;
    }
}

impl Waiting {
    fn of(mut outcomes: Vec<Outcome>) -> Self {
        outcomes.sort_unstable_by_key(|outcome| outcome.waited_ms);
        let allowed = outcomes.iter().filter(|outcome| outcome.decision == Decision::Allow).count();
        let mut endings = BTreeMap::new();
        outcomes.iter().for_each(|outcome| *endings.entry(outcome.how).or_default() += 1);
        Self {
            asks: outcomes.len(),
            total_ms: outcomes.iter().fold(0, |total, outcome| outcome.waited_ms.saturating_add(total)),
            median_ms: outcomes.get(outcomes.len() / 2).map_or(0, |outcome| outcome.waited_ms),
            longest_ms: outcomes.last().map_or(0, |outcome| outcome.waited_ms),
            allowed,
            denied: outcomes.len() - allowed,
            endings,
        }
    }
}

/// Counts by the hash of a key, so that counting allocates nothing. Each group has the time of its last decision.
struct Groups<T>(HashMap<u64, (Busy<T>, Timestamp)>);

impl<T> Default for Groups<T> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<T: Ord> Groups<T> {
    /// Returns the group if this is its latest decision.
    fn count(&mut self, key: impl std::hash::Hash, decided: &Decided, what: impl FnOnce() -> T) -> Option<&mut T> {
        let key = FixedState::default().hash_one(key);
        if self.0.len() >= MAX_GROUPS && !self.0.contains_key(&key) {
            return None;
        }
        let new = || (Busy { what: what(), counts: Counts::default() }, decided.time);
        let (busy, latest) = self.0.entry(key).or_insert_with(new);
        busy.counts.count(decided.decision);
        *latest = decided.time.max(*latest);
        (*latest == decided.time).then_some(&mut busy.what)
    }

    fn merge(&mut self, other: Self) {
        for (key, mut group) in other.0 {
            if let Some(mut older) = self.0.remove(&key) {
                if older.1 > group.1 {
                    std::mem::swap(&mut older, &mut group);
                }
                group.0.counts.merge(older.0.counts);
            }
            self.0.insert(key, group);
        }
    }

    fn busiest(self) -> Vec<Busy<T>> {
        let mut all: Vec<_> = self.0.into_values().map(|(busy, _)| busy).collect();
        all.sort_by(|a, b| (Reverse(a.counts.decisions), &a.what).cmp(&(Reverse(b.counts.decisions), &b.what)));
        all.truncate(TOP);
        all
    }
}
