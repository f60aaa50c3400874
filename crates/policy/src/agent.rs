//! An agent's rules: as a file declares them, merged, and compiled.

use std::collections::{BTreeMap, HashSet};
use std::ops::Index;
use std::sync::Arc;

use strum::VariantArray;

use crate::pattern::Dialect;
use crate::rule_set::{Entry, Precedence, RuleSet};
use crate::{Category, Decision, Rule};

/// One `[agent.ID]` section.
#[derive(Clone, Debug, Default)]
pub struct Section {
    /// By canonical tool id. A deny disables the tool.
    pub tools: BTreeMap<String, Arc<Rule>>,
    pub external_directory: Option<Arc<Rule>>,
    pub entries: Vec<(Category, Entry)>,
}

impl Section {
    /// Lays `over` on top, rule by rule.
    pub fn merge(&mut self, over: &Self) {
        let replaced: HashSet<_> =
            over.entries.iter().map(|(category, entry)| (*category, &entry.rule.pattern)).collect();
        self.entries.retain(|(category, entry)| !replaced.contains(&(*category, &entry.rule.pattern)));
        self.entries.extend_from_slice(&over.entries);
        self.tools.extend(over.tools.clone());
        self.external_directory = over.external_directory.clone().or(self.external_directory.take());
    }

    /// The agents that apply when no `bcode.toml` declares any. What `build` does is the fallback, so it has no rules.
    pub fn built_in() -> BTreeMap<String, Self> {
        let rule = |pattern: &str, decision| {
            Arc::new(Rule {
                pattern: pattern.into(),
                decision,
                file: "built-in".into(),
                line: 0,
                reason: String::new(),
            })
        };
        let allowed = ["cargo check *", "cargo test *", "git diff *", "git status *", "ls *", "rg *"];
        let commands = allowed.map(|pattern| (pattern, Decision::Allow)).into_iter().chain([("*", Decision::Deny)]);
        let plan = Self {
            tools: ["filesystem.write", "filesystem.edit"].map(|tool| (tool.into(), rule(tool, Decision::Deny))).into(),
            external_directory: None,
            entries: commands
                .flat_map(|(pattern, decision)| Entry::new(rule(pattern, decision), Dialect::Command, pattern))
                .map(|entry| (Category::Command, entry))
                .collect(),
        };
        [("build".into(), Self::default()), ("plan".into(), plan)].into()
    }
}

/// One rule set for each category.
#[derive(Debug, Default)]
pub struct Rules([RuleSet; Category::VARIANTS.len()]);

impl Rules {
    pub fn new(entries: &[(Category, Entry)], precedence: Precedence) -> Self {
        Self(std::array::from_fn(|index| {
            let own = entries.iter().filter(|(category, _)| *category as usize == index);
            RuleSet::new(own.map(|(_, entry)| entry.clone()).collect(), precedence)
        }))
    }

    pub fn entries(&self) -> impl Iterator<Item = (Category, &Entry)> {
        Category::VARIANTS
            .iter()
            .flat_map(|&category| self[category].entries().iter().map(move |entry| (category, entry)))
    }
}

impl Index<Category> for Rules {
    type Output = RuleSet;

    fn index(&self, category: Category) -> &RuleSet {
        &self.0[category as usize]
    }
}

#[derive(Debug, Default)]
pub struct Agent {
    tools: BTreeMap<String, Arc<Rule>>,
    pub external_directory: Option<Arc<Rule>>,
    pub rules: Rules,
}

impl Agent {
    pub fn new(section: Section) -> Self {
        let rules = Rules::new(&section.entries, Precedence::Specific);
        Self { tools: section.tools, external_directory: section.external_directory, rules }
    }

    /// The line that disables the tool with this canonical id.
    pub fn disabled(&self, tool: &str) -> Option<&Arc<Rule>> {
        self.tools.get(tool).filter(|rule| rule.decision == Decision::Deny)
    }

    pub(crate) fn to_section(&self) -> Section {
        let entries = self.rules.entries().map(|(category, entry)| (category, entry.clone())).collect();
        Section { tools: self.tools.clone(), external_directory: self.external_directory.clone(), entries }
    }
}
