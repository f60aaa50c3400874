//! The `[agent.*]` sections of a `bcode.toml`: printed alone, or added to a file of remembered rules.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

use assent_config::{Fault, remembered};
use assent_policy::{Category, Decision, Entry, Policy, Precedence};
use toml_edit::DocumentMut;

use crate::{Note, Outcome};

#[derive(Default)]
pub(crate) struct AgentRules(pub BTreeMap<String, Section>);

#[derive(Default)]
pub(crate) struct Section {
    pub disabled_tools: BTreeSet<&'static str>,
    pub external_directory: Option<Decision>,
    pub rules: Vec<(Category, Entry)>,
}

impl AgentRules {
    /// Saved rules can outrank those in force, so this gives up whatever would lift a deny.
    pub fn yield_to(&mut self, policy: &Policy) -> Vec<Note> {
        let mut notes = Vec::new();
        for (name, section) in &mut self.0 {
            let books = [&policy.book].into_iter().chain(&policy.without_project);
            for agent in books.filter_map(|book| book.agents.get(name)) {
                let in_force = agent.external_directory.as_ref().map(|rule| rule.decision);
                section.external_directory = section.external_directory.filter(|own| Some(*own) > in_force);
                section.rules.retain_mut(|(category, new)| {
                    let Some((outcome, why)) = clash(new, agent.rules[*category].entries(), policy) else {
                        return true;
                    };
                    let rule = format!("{name}: {category} {} = {}", new.rule.pattern, new.decision());
                    notes.push(Note { line: 0, rule, outcome, why });
                    if outcome == Outcome::Changed {
                        std::sync::Arc::make_mut(&mut new.rule).decision = Decision::Deny;
                    }
                    outcome != Outcome::LeftOut
                });
            }
        }
        notes.sort();
        notes.dedup();
        notes
    }

    pub fn add_to(&self, file: &Path, project: Option<&str>) -> Result<usize, Fault> {
        let mut added = 0;
        remembered::edit(file, project, |document| {
            added = self.fill(document);
            added > 0
        })?;
        Ok(added)
    }

    /// Returns how many values it set.
    fn fill(&self, document: &mut DocumentMut) -> usize {
        let mut added = 0;
        let mut set = |keys: &[&str], key: &str, new| added += usize::from(remembered::set(document, keys, key, new));
        for (name, section) in &self.0 {
            section.disabled_tools.iter().for_each(|tool| set(&["agent", name, "tools"], tool, false.into()));
            if let Some(decision) = section.external_directory {
                set(&["agent", name, "permission"], "external_directory", decision.to_string().into());
            }
            for (category, entry) in &section.rules {
                let keys = ["agent", name, "permission", category.into()];
                set(&keys, &entry.rule.pattern, entry.decision().to_string().into());
            }
        }
        added
    }
}

impl fmt::Display for AgentRules {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut document = DocumentMut::new();
        self.fill(&mut document);
        document.fmt(out)
    }
}

/// What becomes of a new rule that meets one in force, and why.
fn clash(new: &Entry, in_force: &[Entry], policy: &Policy) -> Option<(Outcome, String)> {
    let meets = |old: &&Entry| new.pattern.overlaps(&old.pattern, |at| at.prefix(&policy.workspace, &policy.home));
    let outranks = |old: &Entry| Precedence::Specific.compare(new, old).is_le();
    let name = |old: &Entry| match old.rule.line {
        0 => format!("the built-in {} `{}`", old.decision(), old.rule.pattern),
        line => format!("the {} `{}` in {}:{line}", old.decision(), old.rule.pattern, old.rule.file),
    };
    // A rule that is in force already lifts nothing more.
    if in_force.iter().any(|old| old.pattern.text == new.pattern.text && old.decision() == new.decision()) {
        return None;
    }
    let lifted = in_force.iter().filter(|old| old.decision() == Decision::Deny && outranks(old)).find(meets);
    let excepted = in_force.iter().filter(|old| old.decision() < new.decision() && !outranks(old)).find(meets);
    match (new.decision(), lifted) {
        (Decision::Allow, Some(old)) => Some((Outcome::LeftOut, format!("it would lift {}", name(old)))),
        (Decision::Ask, Some(old)) => Some((Outcome::Changed, format!("it denies, or it would lift {}", name(old)))),
        _ => excepted.map(|old| (Outcome::Kept, format!("{} is more specific, and still wins", name(old)))),
    }
}
