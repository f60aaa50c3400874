//! What one source says about one action, before it is put into words.

use std::sync::Arc;

use crate::{Decision, Entry, Mode, Owner, Rule, Source};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Finding<'a> {
    pub decision: Decision,
    pub source: Source,
    pub rule: Option<&'a Arc<Rule>>,
    pub firm: bool,
    /// What the words need besides the rule: why text is unknown, a broken file's message, an owner's phrase.
    pub detail: &'a str,
    /// Whose policy this is, if not the caller's own.
    pub via: &'static str,
    /// The mode that settled the ask.
    pub mode: Option<Mode>,
}

impl<'a> Finding<'a> {
    pub fn new(decision: Decision, source: Source) -> Self {
        Self { decision, source, rule: None, firm: false, detail: "", via: "", mode: None }
    }

    pub fn by_rule(source: Source, rule: &'a Arc<Rule>) -> Self {
        Self { rule: Some(rule), ..Self::new(rule.decision, source) }
    }

    pub fn by_contract(entry: &'a Entry) -> Self {
        Self::by_rule(Source::Contract, &entry.rule).because(match entry.owner {
            Some(Owner::Human) => ", as people own this path",
            Some(Owner::Shared) => ", as people and agents share this path",
            Some(Owner::Agent) => ", although agents own this path",
            None => "",
        })
    }

    pub fn firm_ask(source: Source, detail: &'a str) -> Self {
        Self { firm: true, ..Self::new(Decision::Ask, source).because(detail) }
    }

    pub fn because(self, detail: &'a str) -> Self {
        Self { detail, ..self }
    }

    /// Orders findings by strictness, and equally strict ones by how much they have to tell.
    pub fn weight(&self) -> (Decision, bool, u8) {
        let telling = match self.source {
            Source::Plumbing => 0,
            Source::Fallback => 1,
            Source::Unknown if self.rule.is_none() => 2,
            Source::AgentRule | Source::ToolRule | Source::Session | Source::Person | Source::Queue => 3,
            Source::Unknown | Source::ExternalDirectory => 4,
            Source::WriteGuard | Source::DisabledTool => 5,
            Source::Contract => 6,
            Source::SelfProtection | Source::BrokenFile => 7,
        };
        (self.decision, self.firm, telling)
    }

    /// Completes a sentence whose subject is the action.
    pub fn words(&self) -> String {
        let decision = if self.mode.is_some() { Decision::Ask } else { self.decision };
        let verb = match decision {
            Decision::Allow => "is allowed",
            Decision::Ask => "needs approval",
            Decision::Deny => "is denied",
        };
        let by = if decision == Decision::Ask { " under " } else { " by " };
        let (pattern, reason) = self.rule.map_or(("", ""), |rule| (&rule.pattern, &rule.reason));
        let (detail, via) = (self.detail, self.via);
        let mut words = String::with_capacity(64 + pattern.len() + detail.len());
        words.push_str(verb);
        match self.source {
            Source::AgentRule | Source::ToolRule => words.extend([by, "the rule `", pattern, "`", via]),
            Source::Session => words.extend([by, "the session's rule `", pattern, "`"]),
            Source::Contract => words.extend([by, "`", pattern, "` in the file contract", via, detail]),
            Source::ExternalDirectory => {
                words.extend([by, "`external_directory`", via, ": it is outside the workspace"])
            }
            Source::DisabledTool if self.rule.is_none() => words.push_str(": plan mode changes no files"),
            Source::DisabledTool => words.extend([": the tool is disabled in the rules", via]),
            Source::WriteGuard => words.extend([": it writes, and the write and edit tools are disabled", via]),
            Source::BrokenFile => words.extend([" while a policy file is broken: ", detail]),
            Source::Unknown if self.rule.is_some() => {
                let outcome = if decision == Decision::Deny { " applies" } else { " might match" };
                words.extend([": ", detail, ", so the rule `", pattern, "`", via, outcome])
            }
            Source::Plumbing => words.push_str(": it needs no rule"),
            Source::Fallback if decision == Decision::Allow => words.push_str(": it only reads, and no rule covers it"),
            Source::Fallback if detail.is_empty() => words.push_str(": no rule covers it"),
            Source::Fallback | Source::Unknown | Source::SelfProtection | Source::Person | Source::Queue => {
                words.extend([": ", detail])
            }
        }
        if let Some(mode) = self.mode {
            let outcome = if self.decision == Decision::Allow { " grants it" } else { " refuses it" };
            words.extend(["; the mode ", mode.into(), outcome]);
        }
        if !reason.is_empty() && decision != Decision::Allow {
            words.extend([". ", reason]);
        }
        words
    }
}

/// The strictest finding so far; empty while every source is silent.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Strictest<'a>(pub Option<Finding<'a>>);

impl<'a> Strictest<'a> {
    pub fn add(&mut self, finding: impl Into<Option<Finding<'a>>>) {
        if let Some(new) = finding.into()
            && self.0.is_none_or(|old| new.weight() > old.weight())
        {
            self.0 = Some(new);
        }
    }

    pub fn decision(&self) -> Option<Decision> {
        self.0.map(|finding| finding.decision)
    }
}

impl<'a> FromIterator<Finding<'a>> for Strictest<'a> {
    fn from_iter<I: IntoIterator<Item = Finding<'a>>>(findings: I) -> Self {
        let mut strictest = Self::default();
        findings.into_iter().for_each(|finding| strictest.add(finding));
        strictest
    }
}
