//! Judges the use of a file, under each reading of its path.

use super::{Judge, Role, meets_covered, might_match};
use crate::action::{Touch, Use};
use crate::files::Node;
use crate::finding::{Finding, Strictest};
use crate::path::Place;
use crate::pattern::Subject;
use crate::{Axis, Category, Decision, Entry, Governs, RuleSet, Source, ToolKind};

/// Which rules one reading of a path meets.
#[derive(Clone, Copy, PartialEq)]
enum Weight {
    /// Every rule, or else the fallback.
    Full,
    /// Every deny, and every ask but the catch-all.
    Covered,
    /// The asks and denies that name it, and `external_directory`.
    Named,
    /// Those that name it.
    Passing,
}

impl<'a> Judge<'a> {
    pub(super) fn touch(&self, touch: &Touch, is_own: bool) -> Strictest<'a> {
        let mut found = Strictest::default();
        for spot in &touch.spots {
            let weight = match (spot.by_name_only, is_own) {
                (true, _) => Weight::Named,
                (false, true) => Weight::Full,
                (false, false) => Weight::Covered,
            };
            for reading in spot.path.readings() {
                found.add(self.reading(reading, touch.usage, &spot.path.node, weight).0);
            }
            for hop in &spot.path.hops {
                found.add(self.reading(hop, touch.usage, &spot.path.node, Weight::Passing).0);
            }
            if spot.path.node == Node::Unreadable {
                found.add(self.unseen(touch.usage, "its path cannot be resolved").0);
            }
        }
        found
    }

    /// The deny, if any, on one reading of the path of a file that exists.
    pub fn denial(&self, path: &str, usage: Use) -> Option<Finding<'a>> {
        self.reading(path, usage, &Node::File, Weight::Covered).0.filter(|finding| finding.decision == Decision::Deny)
    }

    pub(super) fn touch_unknown(&self, usage: Use) -> Strictest<'a> {
        self.unseen(usage, "the file is known only at run time")
    }

    fn unseen(&self, usage: Use, why: &'a str) -> Strictest<'a> {
        let mut found = match usage.category() {
            Some(category) => self.unknown(category, why, false),
            None => Strictest(Some(Finding::new(Decision::Ask, Source::Unknown).because(why))),
        };
        let by_contract = self
            .contract_rules(usage)
            .and_then(|set| set.entries().iter().find(|entry| entry.decision() != Decision::Allow));
        found.add(by_contract.map(|entry| might_match(entry, why)));
        found
    }

    fn contract_rules(&self, usage: Use) -> Option<&'a RuleSet> {
        let axis = match usage {
            Use::Read => Axis::Read,
            Use::Write | Use::Edit | Use::Remove => Axis::Write,
            Use::Execute => Axis::Execute,
        };
        Some(self.book.contract.as_ref().filter(|_| self.uses_contract)?.axis(axis))
    }

    fn reading(&self, path: &str, usage: Use, node: &Node, weight: Weight) -> Strictest<'a> {
        if self.beyond.is_some_and(|workspace| workspace.relative(path).is_some()) {
            return Strictest::default();
        }
        let place = Place::new(path, self.root, self.home);
        let lowercase = self.root.ignores_case.then(|| path.to_lowercase());
        let lowercase = lowercase.as_deref().map(|path| Place::new(path, self.root, self.home));
        let counts = |entry: &&Entry| match weight {
            Weight::Full => true,
            Weight::Covered => meets_covered(entry),
            Weight::Named | Weight::Passing => entry.tightens_by_name(),
        };
        let winner = |set: &'a RuleSet| {
            let exact = set.winner(Subject::Path(&place));
            let folded = lowercase.as_ref().and_then(|place| set.lowercase().winner(Subject::Path(place)));
            let folded = folded.filter(|folded| folded.decision() > exact.map_or(Decision::Allow, Entry::decision));
            folded.or(exact).filter(counts)
        };

        let mut found = Strictest::default();
        if let Some(category) = usage.category() {
            found = self
                .sets(category)
                .filter_map(|(source, set)| Some(Finding::by_rule(source, &winner(set)?.rule)))
                .collect();
            if weight == Weight::Full && found.0.is_none() {
                found
                    .add(Finding::new(if usage.changes() { Decision::Ask } else { Decision::Allow }, Source::Fallback));
            }
            let is_rerooted = matches!(self.role, Role::Bound { is_rerooted: true, .. });
            if place.relative.is_none() && !is_rerooted && weight != Weight::Passing {
                let rule = self.agent.and_then(|agent| agent.external_directory.as_ref());
                let rule = rule.filter(|rule| rule.decision != Decision::Allow);
                found.add(rule.map(|rule| Finding::by_rule(Source::ExternalDirectory, rule)));
            }
        }
        // To a command, changing a file that exists is as much an edit as a write.
        if usage.changes() && self.kind == ToolKind::Command && *node == Node::File {
            let by_edit_rule = self.agent.and_then(|agent| winner(&agent.rules[Category::Edit]));
            let denying =
                by_edit_rule.filter(|entry| entry.decision() == Decision::Deny && !entry.pattern.is_catch_all);
            found.add(denying.map(|entry| Finding::by_rule(Source::AgentRule, &entry.rule)));
        }
        if place.relative.is_some() && self.uses_contract {
            let by_contract =
                self.contract_rules(usage).and_then(winner).filter(|entry| entry.decision() != Decision::Allow);
            found.add(by_contract.map(Finding::by_contract));
            found.add(
                self.book
                    .missing(Governs::WorkspacePaths)
                    .map(|message| Finding::firm_ask(Source::BrokenFile, message)),
            );
        }
        found
    }
}
