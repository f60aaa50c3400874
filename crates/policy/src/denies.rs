//! The standing denies on files, for a sandbox that must know them before any call is made.

use std::sync::Arc;

use crate::action::Use;
use crate::judge::{Judge, Role};
use crate::panel::{Context, Panel};
use crate::path::{beneath, parent};
use crate::{Anchor, Axis, Call, Category, Decision, Entry, NoFiles, Policy, Rule, RuleSet, ToolKind};

/// What the contract and the path rules deny to one agent. `external_directory` is left out, since no program runs
/// without files from outside its workspace.
pub struct Denies<'a> {
    judges: Vec<Judge<'a>>,
    /// By axis, whether any rule denies.
    can_deny: [bool; 3],
}

/// A path outside of which some rule says nothing, and how many levels beneath it that rule tells files apart.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Region {
    pub start: String,
    pub depth: usize,
}

impl<'a> Denies<'a> {
    /// Of `asker`, only the agent counts.
    pub fn new(policy: &'a Policy, asker: &'a Call) -> Self {
        let role = Role::Bound { via: "", is_rerooted: true };
        let as_program = |judge: &Judge<'a>| Judge { role, kind: ToolKind::Command, uses_contract: true, ..*judge };
        let judges: Vec<_> = Panel::new(Context::new(policy, &NoFiles), asker).judges().map(as_program).collect();
        let can_deny = [Axis::Read, Axis::Write, Axis::Execute].map(|axis| {
            let mut entries = judges.iter().flat_map(|judge| sets(judge, axis)).flat_map(|(set, _)| set.entries());
            entries.any(|entry| entry.decision() == Decision::Deny)
        });
        Self { judges, can_deny }
    }

    /// The rule that denies this use of a file, judged by the text of its absolute path.
    pub fn rule(&self, path: &str, axis: Axis) -> Option<&'a Arc<Rule>> {
        let usage = match axis {
            Axis::Read => Use::Read,
            Axis::Write => Use::Write,
            Axis::Execute => Use::Execute,
        };
        self.judges.iter().find_map(|judge| {
            let guard = (axis == Axis::Write).then(|| judge.write_guard()).flatten();
            let guard = guard.filter(|_| judge.root.relative(path).is_some());
            guard.or_else(|| self.can_deny[axis as usize].then(|| judge.denial(path, usage))?)?.rule
        })
    }

    /// Where the rules speak, within the home directory and the projects.
    pub fn regions(&self) -> Vec<Region> {
        let mut regions = Vec::new();
        let axes = [Axis::Read, Axis::Write, Axis::Execute].into_iter().filter(|axis| self.can_deny[*axis as usize]);
        for (judge, axis) in axes.flat_map(|axis| self.judges.iter().map(move |judge| (judge, axis))) {
            for (set, is_contract) in sets(judge, axis) {
                let scopes = [&*judge.root.real, &*judge.home.real];
                let scopes = &scopes[..if is_contract { 1 } else { 2 }];
                let own = set.entries().iter().flat_map(|entry| regions_of(judge, entry, axis));
                regions.extend(own.flat_map(|region| scopes.iter().filter_map(move |scope| region.within(scope))));
            }
        }
        regions.sort();
        regions.dedup();
        regions
    }
}

/// Each set with whether it is the contract's.
fn sets<'a>(judge: &Judge<'a>, axis: Axis) -> impl Iterator<Item = (&'a RuleSet, bool)> {
    let categories: &[Category] = match axis {
        Axis::Read => &[Category::Read],
        Axis::Write => &[Category::Write, Category::Edit],
        Axis::Execute => &[],
    };
    let rules = categories.iter().flat_map(|category| judge.sets(*category)).map(|(_, set)| (set, false));
    rules.chain(judge.book.contract.as_deref().map(|contract| (contract.axis(axis), true)))
}

fn regions_of(judge: &Judge, entry: &Entry, axis: Axis) -> impl Iterator<Item = Region> {
    let (pattern, is_deny) = (&entry.pattern, entry.decision() == Decision::Deny);
    // An exception that can stand anywhere is not worth a search of everything: without it, more is denied.
    let forms = pattern.forms.iter().filter(move |form| is_deny || form.anchor != Anchor::Anywhere);
    forms.map(move |form| {
        let outline = form.outline.prefixed(&form.anchor.prefix(judge.root, judge.home));
        if outline.is_exact() {
            return Region { start: crate::normalise(outline.head()), depth: 0 };
        }
        let start = parent(outline.head());
        let rest = outline.sample("*").split_off(start.trim_end_matches('/').len());
        let is_deep = pattern.text.contains("**") || ["/,", "/}"].iter().any(|end| pattern.text.contains(end));
        let depth = match (form.is_plain() && rest == "/*", is_deep || pattern.text.ends_with('/')) {
            // What is hidden whole may still hold links to files that are not.
            (true, _) if axis != Axis::Read || !is_deny || pattern.is_catch_all => 0,
            (_, true) => usize::MAX,
            (_, false) => rest.matches('/').count(),
        };
        Region { start: crate::normalise(start), depth }
    })
}

impl Region {
    fn within(&self, scope: &str) -> Option<Self> {
        match beneath(scope, &self.start, false) {
            Some(_) => Some(self.clone()),
            None => beneath(&self.start, scope, false).map(|_| Self { start: scope.into(), ..*self }),
        }
    }
}
