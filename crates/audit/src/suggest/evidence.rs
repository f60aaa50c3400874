//! What the log says about prompts: the calls that asked, and what was refused.

use std::io;

use assent_log::{Decided, How};
use assent_policy::pattern::Subject;
use assent_policy::remember::{Proposed, with_rules};
use assent_policy::{
    Act, Call, Category, Context, Decision, NoFiles, Policy, Root, Rulebook, Section, Source, evaluate,
};
use foldhash::{HashMap, HashSet};

use crate::history::Tally;
use crate::{History, Selection};

/// How many different calls each thread keeps. Past that, it forgets those that asked least.
const MAX_CALLS: usize = 100_000;

#[derive(Default)]
pub(super) struct Evidence {
    pub prompts: u64,
    /// How often each call asked.
    pub asked: HashMap<Call, u64>,
    /// Each part that was denied, as a call of its own. One that a person denied names no agent, and binds them all.
    refused: HashSet<Call>,
}

impl Evidence {
    /// A refusal counts even if the selection leaves it out.
    pub fn gather(history: &History) -> io::Result<Self> {
        let outcomes = history.outcomes()?;
        let everything = History { selection: &Selection::default(), ..*history };
        let gathered = everything.tally(|evidence: &mut Self, decided| {
            let answer = outcomes.get(&*decided.id).filter(|outcome| outcome.how == How::Answered);
            match (decided.decision, answer.map(|outcome| outcome.decision)) {
                (Decision::Ask, Some(Decision::Deny)) => evidence.refused.extend(deciding_parts(decided, "")),
                (Decision::Deny, _) if decided.by_mode => {}
                (Decision::Deny, _) => {
                    let agent = if decided.source == Source::Session { "" } else { &decided.agent };
                    evidence.refused.extend(deciding_parts(decided, agent));
                }
                _ => {}
            }
            if decided.decision == Decision::Ask && history.selection.holds(decided) {
                evidence.prompts += 1;
                evidence.count(Call { session: String::new(), ..decided.call() }, 1);
            }
        });
        Ok(gathered?.0)
    }

    fn count(&mut self, call: Call, times: u64) {
        *self.asked.entry(call).or_default() += times;
        if self.asked.len() > MAX_CALLS {
            let mut counts: Vec<_> = self.asked.values().copied().collect();
            let median = *counts.select_nth_unstable(MAX_CALLS / 2).1;
            self.asked.retain(|_, count| *count > median);
        }
    }

    /// Whether `rule` covers something that was refused. It is tried as a deny, since a deny sees through disguise.
    pub fn speaks_against(&self, agent: &str, rule: &Proposed, home: &Root) -> bool {
        let Ok((category, entry)) = rule.compile(Decision::Deny, "") else { return true };
        // Whoever may not write a file may not edit it either.
        let categories = if matches!(category, Category::Write | Category::Edit) {
            &[Category::Write, Category::Edit][..]
        } else {
            &[category]
        };
        let section =
            Section { entries: categories.iter().map(|own| (*own, entry.clone())).collect(), ..Section::default() };
        let mut policy = with_rules(&Policy::new(home.clone(), home.clone(), Rulebook::default()), agent, &section);
        self.refused.iter().filter(|call| call.agent.is_empty() || call.agent == agent).any(|call| {
            policy.workspace = Root::plain(&call.workspace);
            let verdict = evaluate(Context::new(&policy, &NoFiles), &Call { agent: agent.into(), ..call.clone() });
            let is_denied = verdict.is_ok_and(|verdict| verdict.decision == Decision::Deny && verdict.rule.is_some());
            // A command that the log has cut short may no longer parse.
            is_denied || category == Category::Command && entry.pattern.matches(Subject::Text(&call.command))
        })
    }
}

fn deciding_parts(decided: &Decided, agent: &str) -> Vec<Call> {
    let whole = || {
        let Call { tool, command, paths, url, cwd, .. } = decided.call();
        Call { tool, command, paths, url, cwd, ..Call::default() }
    };
    let parts = decided.parts.iter().filter(|part| part.decision == decided.decision).map(|part| match part.action {
        Act::Run | Act::Unknown | Act::Execute => Call::shell(&*part.subject),
        Act::Read => Call::on_path("filesystem.read", &*part.subject),
        Act::Write | Act::Edit => Call::on_path("filesystem.write", &*part.subject),
        Act::Fetch | Act::Tool => whole(),
    });
    let calls = parts.chain(decided.parts.is_empty().then(whole));
    calls.map(|call| Call { workspace: decided.workspace.to_string(), agent: agent.into(), ..call }).collect()
}

impl Tally for Evidence {
    fn merge(&mut self, other: Self) {
        self.prompts += other.prompts;
        self.refused.extend(other.refused);
        other.asked.into_iter().for_each(|(call, times)| self.count(call, times));
    }
}
