//! Every book that has a say in a call, and what needs no book.

use crate::action::{Action, Deed, Touch, Use};
use crate::files::{FileSystem, Locator};
use crate::finding::{Finding, Strictest};
use crate::judge::{Judge, Role};
use crate::path::beneath;
use crate::{Call, Decision, Policy, Protected, Root, Rulebook, Rules, Source, ToolKind};

/// Everything that a verdict depends on, besides the call.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub policy: &'a Policy,
    /// The policy of each of the call's parents, in their order.
    pub parents: &'a [&'a Policy],
    /// The rules remembered for the call's session.
    pub session: Option<&'a Rules>,
    pub files: &'a dyn FileSystem,
}

impl<'a> Context<'a> {
    pub fn new(policy: &'a Policy, files: &'a dyn FileSystem) -> Self {
        Self { policy, parents: &[], session: None, files }
    }
}

pub(crate) struct Panel<'a> {
    pub context: Context<'a>,
    pub call: &'a Call,
    pub locator: Locator<'a>,
    pub own: Judge<'a>,
    /// The user's book alone, while the project is not trusted.
    pub baseline: Option<Judge<'a>>,
    pub bounds: Vec<Judge<'a>>,
}

impl<'a> Panel<'a> {
    pub fn new(context: Context<'a>, call: &'a Call) -> Self {
        let (policy, kind) = (context.policy, call.kind());
        let judge = |book: &'a Rulebook, agent: &str, root: &'a Root, role| Judge {
            agent: book.agents.get(agent).map(AsRef::as_ref),
            home: &policy.home,
            uses_contract: policy.shell_paths || kind != ToolKind::Command,
            beyond: None,
            book,
            root,
            role,
            call,
            kind,
        };
        let enclosing = Role::Bound { via: " of the enclosing project", is_rerooted: false };
        let mut bounds: Vec<_> =
            policy.enclosing.iter().map(|(root, book)| judge(book, call.agent(), root, enclosing)).collect();
        // The user's rules guard the outer project's files too, as they would for a call made there.
        let users = policy.without_project.as_ref().unwrap_or(&policy.book);
        for (root, _) in &policy.enclosing {
            let role = Role::Bound { via: "", is_rerooted: true };
            bounds.push(Judge { beyond: Some(&policy.workspace), ..judge(users, call.agent(), root, role) });
        }
        for (parent, theirs) in call.parents.iter().zip(context.parents) {
            let agent = parent.agent();
            let role = |is_rerooted| Role::Bound { via: " of a parent agent", is_rerooted };
            for book in [&theirs.book].into_iter().chain(theirs.untrusted_baseline()) {
                bounds.push(judge(book, agent, &theirs.workspace, role(false)));
                bounds.extend(
                    (theirs.workspace != policy.workspace).then(|| judge(book, agent, &policy.workspace, role(true))),
                );
            }
            for (root, book) in &theirs.enclosing {
                bounds.push(judge(book, agent, root, role(false)));
                bounds.extend(
                    root.relative(&policy.workspace.real)
                        .is_none()
                        .then(|| judge(book, agent, &policy.workspace, role(true))),
                );
            }
        }
        Self {
            locator: Locator::new(context.files, &policy.workspace, &policy.home, &call.cwd),
            own: judge(&policy.book, call.agent(), &policy.workspace, Role::Own),
            baseline: policy.untrusted_baseline().map(|book| judge(book, call.agent(), &policy.workspace, Role::Own)),
            bounds,
            context,
            call,
        }
    }

    pub fn judges(&self) -> impl Iterator<Item = &Judge<'a>> {
        [&self.own].into_iter().chain(&self.baseline).chain(&self.bounds)
    }

    pub fn lower(&self) -> Vec<Action> {
        let compounds = self.own.kind == ToolKind::Command && self.judges().any(Judge::has_spanning_rules);
        let mut actions = crate::action::lower(self.call, &self.locator, compounds);
        for action in &mut actions {
            if let Deed::Touch(touch @ Touch { usage: Use::Remove, .. }) = &mut action.deed {
                self.add_guarded_contents(touch);
            }
        }
        actions
    }

    /// The finding on each action as if the project were trusted, before the session and the mode have their say.
    pub fn hear_trusted(&self, actions: &'a [Action]) -> Vec<Strictest<'a>> {
        let mut findings: Vec<_> = actions.iter().map(|action| Strictest(self.protect(&action.deed))).collect();
        for judge in [&self.own].into_iter().chain(&self.bounds) {
            judge.judge_all(actions, &mut findings);
        }
        findings
    }

    /// Tightens the findings of an untrusted project by the user's own book.
    pub fn hear_baseline(&self, actions: &'a [Action], findings: &mut [Strictest<'a>]) {
        let Some(baseline) = &self.baseline else { return };
        let mut theirs = vec![Strictest::default(); actions.len()];
        baseline.judge_all(actions, &mut theirs);
        for (found, theirs) in findings.iter_mut().zip(theirs) {
            // An allow by rule skips an agent's own prompt, so the project may not be the one to give it.
            if found.decision() == Some(Decision::Allow) { *found = theirs } else { found.add(theirs.0) }
        }
    }

    fn protect(&self, deed: &Deed) -> Option<Finding<'a>> {
        let deny = |detail| Finding::new(Decision::Deny, Source::SelfProtection).because(detail);
        let touch = match deed {
            Deed::Run(command) if command.governs => return Some(deny("agents may not change what governs them")),
            Deed::Touch(touch) if touch.usage.changes() => touch,
            _ => return None,
        };
        let Policy { protection, workspace, home, .. } = self.context.policy;
        // Whatever holds the workspace or the home directory holds everything, and is left to the rules.
        let holds_everything = |path| [workspace, home].iter().any(|root| beneath(path, &root.real, false).is_some());
        let readings =
            touch.spots.iter().flat_map(|spot| spot.path.readings().chain(spot.path.hops.iter().map(String::as_str)));
        let protected = readings.filter_map(|path| {
            let taken_along = (touch.usage == Use::Remove && !holds_everything(path)).then(|| protection.within(path));
            protection.of(path).max(taken_along.flatten())
        });
        Some(match protected.max()? {
            Protected::Contract => deny("agents may not change a file contract"),
            Protected::Governing => Finding::firm_ask(Source::SelfProtection, "it changes what governs agents"),
        })
    }
}
