//! The rules that are remembered for a session, which live in memory only.

use std::sync::Arc;

use arc_swap::ArcSwap;
use assent_policy::remember::{Proposed, SavedRule};
use assent_policy::{Call, Decision, Precedence, Rules};
use foldhash::HashMap;
use parking_lot::Mutex;

#[derive(Default)]
pub struct Sessions {
    saved: Mutex<Vec<SavedRule>>,
    /// By session.
    compiled: ArcSwap<HashMap<String, Vec<Compiled>>>,
}

struct Compiled {
    project: String,
    agent: String,
    rules: Arc<Rules>,
}

impl Sessions {
    /// The caller's own rules, and the denies of its parents, whose projects are `parents`.
    pub fn rules<'a>(&self, project: &str, parents: impl Iterator<Item = &'a str>, call: &Call) -> Option<Arc<Rules>> {
        let all = self.compiled.load();
        let all = all.get(&call.session)?;
        let of = |project: &str, agent: &str| {
            all.iter().find(|own| own.project == project && own.agent == agent).map(|own| &own.rules)
        };
        let own = of(project, call.agent());
        let inherited = parents.zip(&call.parents).filter_map(|(project, parent)| of(project, parent.agent()));
        let denies =
            inherited.flat_map(|rules| rules.entries()).filter(|(_, entry)| entry.decision() == Decision::Deny);
        let mut denies = denies.peekable();
        if denies.peek().is_none() {
            return own.cloned();
        }
        let entries = own.into_iter().flat_map(|rules| rules.entries()).chain(denies);
        let entries: Vec<_> = entries.map(|(category, entry)| (category, entry.clone())).collect();
        Some(Arc::new(Rules::new(&entries, Precedence::Strictest)))
    }

    pub fn list(&self) -> Vec<SavedRule> {
        self.saved.lock().clone()
    }

    /// Returns the rules that are new. Each must compile.
    pub fn add(&self, rules: &[SavedRule]) -> Vec<SavedRule> {
        let mut saved = self.saved.lock();
        let new: Vec<_> = rules.iter().filter(|rule| !saved.contains(rule)).cloned().collect();
        saved.retain(|old| !new.iter().any(|rule| *old == SavedRule { decision: old.decision, ..rule.clone() }));
        saved.extend_from_slice(&new);
        self.compile(&saved);
        new
    }

    /// Returns the rules that were there.
    pub fn remove(&self, rules: &[SavedRule]) -> Vec<SavedRule> {
        let mut saved = self.saved.lock();
        let removed = saved.extract_if(.., |rule| rules.contains(rule)).collect();
        self.compile(&saved);
        removed
    }

    fn compile(&self, saved: &[SavedRule]) {
        let mut entries = HashMap::<_, Vec<_>>::default();
        for rule in saved {
            let entry =
                Proposed { category: rule.category, pattern: rule.pattern.clone() }.compile(rule.decision, "session");
            entries.entry((&rule.session, &rule.workspace, &rule.agent)).or_default().extend(entry);
        }
        let mut compiled = HashMap::<_, Vec<_>>::default();
        for ((session, project, agent), entries) in entries {
            let rules = Arc::new(Rules::new(&entries, Precedence::Strictest));
            compiled.entry(session.clone()).or_default().push(Compiled {
                project: project.clone(),
                agent: agent.clone(),
                rules,
            });
        }
        self.compiled.store(Arc::new(compiled));
    }
}
