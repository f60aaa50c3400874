//! The one pipeline: a call is lowered to actions, each is judged, and the strictest finding wins.

use assent_shell::Standing;

use crate::action::{Action, Deed, Touch, Use};
use crate::finding::{Finding, Strictest};
use crate::panel::{Context, Panel};
use crate::{Act, Call, Decision, FileSystem, Governs, InvalidCall, Part, Policy, Source, ToolKind, Verdict};

/// How much of a subject a reason quotes, in bytes.
const MAX_QUOTED: usize = 160;

/// Judges a call whose `cwd` is absolute or empty. The call's `workspace` is not read: the policy stands for it.
pub fn evaluate(context: Context, call: &Call) -> Result<Verdict, InvalidCall> {
    call.validate()?;
    let panel = Panel::new(context, call);
    let actions = panel.lower();
    let (findings, awaits_trust) = panel.hear(&actions);
    let (deciding, parts) = explain(&panel, &actions, &findings);
    let finding = deciding.map_or(Finding::new(Decision::Allow, Source::Plumbing), |(finding, _)| finding);
    Ok(Verdict {
        decision: finding.decision,
        reason: deciding.map_or_else(|| "The text runs nothing.".into(), |(_, part)| sentence(&parts[part])),
        rule: finding.rule.cloned(),
        notes: notes(&panel, &actions, awaits_trust),
        source: finding.source,
        firm: finding.firm && finding.decision == Decision::Ask,
        by_mode: finding.mode.is_some(),
        parts,
        workspace: context.policy.workspace.given.clone(),
        policy: context.policy.hash.clone(),
        id: String::new(),
    })
}

/// What the contracts and self-protection alone say about reading, writing and running a path; `None` where they
/// restrict nothing.
pub fn check_contract(policy: &Policy, files: &dyn FileSystem, cwd: &str, path: &str) -> [Option<Part>; 3] {
    let mut policy = policy.clone();
    let enclosing = policy.enclosing.iter_mut().map(|(_, book)| book);
    for book in enclosing.chain(&mut policy.without_project).chain([&mut policy.book]) {
        book.agents.clear();
        book.tool_rules.clear();
    }
    let call = Call { cwd: cwd.into(), ..Call::on_path("filesystem.read", path) };
    let panel = Panel::new(Context::new(&policy, files), &call);
    let actions = [Use::Read, Use::Write, Use::Execute].map(|usage| {
        [Action {
            deed: Deed::Touch(Touch::one(usage, panel.locator.locate(path))),
            standing: Standing::Covered,
            span: None,
        }]
    });
    actions.each_ref().map(|action| explain(&panel, action, &panel.hear(action).0).1.pop())
}

impl<'a> Panel<'a> {
    /// The last word on each action, and whether trusting the project would change the call's decision.
    pub fn hear(&self, actions: &'a [Action]) -> (Vec<Strictest<'a>>, bool) {
        let decision = |findings: &[Strictest]| findings.iter().filter_map(Strictest::decision).max();
        let mut findings = self.hear_trusted(actions);
        let if_trusted = self.baseline.is_some().then(|| {
            let mut trusted = findings.clone();
            self.hear_baseline(actions, &mut findings);
            self.settle(actions, &mut trusted);
            decision(&trusted)
        });
        self.settle(actions, &mut findings);
        let awaits_trust = if_trusted.is_some_and(|if_trusted| if_trusted != decision(&findings));
        (findings, awaits_trust)
    }
}

/// A part for each action that has a finding, and the deciding finding with the index of its part.
fn explain<'a>(
    panel: &Panel,
    actions: &[Action],
    findings: &[Strictest<'a>],
) -> (Option<(Finding<'a>, usize)>, Vec<Part>) {
    let weight = |finding: &Finding, action: &Action| {
        let (decision, firm, telling) = finding.weight();
        // A call is allowed by rule only if no mode had to help, and no file of a file tool was left to the fallback.
        let is_weak_allow = decision == Decision::Allow
            && (finding.mode.is_some() || (finding.source == Source::Fallback && panel.own.kind != ToolKind::Command));
        let is_mode_deny = decision == Decision::Deny && finding.mode.is_some();
        (decision, !is_mode_deny, firm, is_weak_allow, telling, matches!(action.deed, Deed::Run(_)))
    };
    let mut parts = Vec::with_capacity(actions.len() - 1);
    let mut deciding = None;
    for (action, finding) in actions.iter().zip(findings).filter_map(|(action, found)| Some((action, found.0?))) {
        let weight = weight(&finding, action);
        let part = Part {
            action: action.act(),
            subject: action.subject(panel.call, &panel.locator).into_owned(),
            span: action.span.clone(),
            decision: finding.decision,
            source: finding.source,
            rule: finding.rule.cloned(),
            reason: finding.words(),
        };
        // After `cd ..` a file is judged by two routes, which mostly lead to one place.
        if parts.last() != Some(&part) {
            parts.push(part);
        }
        if deciding.is_none_or(|(heaviest, _)| weight > heaviest) {
            deciding = Some((weight, (finding, parts.len() - 1)));
        }
    }
    (deciding.map(|(_, deciding)| deciding), parts)
}

fn sentence(part: &Part) -> String {
    let opening = match part.action {
        Act::Run | Act::Unknown => "`",
        Act::Read => "Reading `",
        Act::Write => "Writing `",
        Act::Edit => "Editing `",
        Act::Execute => "Running `",
        Act::Fetch => "Fetching `",
        Act::Tool => "Using `",
    };
    let quoted = &part.subject[..part.subject.floor_char_boundary(MAX_QUOTED)];
    let cut = if quoted.len() < part.subject.len() { "…` " } else { "` " };
    let stop = if part.reason.ends_with(['.', '!', '?']) { "" } else { "." };
    [opening, quoted, cut, &part.reason, stop].concat()
}

fn notes(panel: &Panel, actions: &[Action], awaits_trust: bool) -> Vec<String> {
    let mut notes = Vec::new();
    let touches_files = || actions.iter().any(|action| matches!(action.deed, Deed::Touch(_)));
    for broken in panel.judges().flat_map(|judge| &judge.book.broken) {
        let state = if broken.has_last_good { "Its last good version is in force." } else { "It has no good version." };
        let note = format!("A policy file is broken: {}. {state}", broken.message);
        if (broken.governs == Governs::EveryCall || touches_files()) && !notes.contains(&note) {
            notes.push(note);
        }
    }
    if panel.own.agent.is_none() && panel.own.book.missing(Governs::EveryCall).is_none() {
        notes.push(format!(
            "No [agent.{}] section declares this agent, so it has no rules of its own.",
            panel.call.agent()
        ));
    }
    if awaits_trust {
        notes.push(
            "This project is not trusted, so its own rules can only tighten; trust would change this verdict.".into(),
        );
    }
    notes
}
