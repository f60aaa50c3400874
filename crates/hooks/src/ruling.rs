//! Turns verdicts into the hook's answer. It adds no prompt that no rule asks for, and grants nothing that no rule
//! allows.

use anyhow::Result;
use assent_policy::{Call, Decision, Mode, Source, Verdict, printable};

use crate::event::{Answer, Event, Stage};
use crate::judge::Judge;
use crate::tool::{Check, Tool};

/// Starts the reason for a verdict, and not that for a failure.
pub(crate) const BY_POLICY: &str = "Assent: ";

pub(crate) async fn rule(event: &Event, judge: &mut Judge) -> Result<Answer> {
    if event.stage == Stage::Prompt && event.tool == Tool::Dialogue {
        return Ok(Answer::Silent);
    }
    let checks = event.checks()?;
    // With several calls, nobody is asked about one until it is known that no other is denied.
    let is_single = checks.len() == 1;
    let mut verdicts = Vec::with_capacity(checks.len());
    for check in &checks {
        let verdict = judge.evaluate(request(event, check, is_single)).await?;
        if let deny @ Answer::Deny(_) = answer(event, check, &verdict) {
            return Ok(deny);
        }
        verdicts.push(verdict);
    }
    let mut strictest = None;
    for (check, mut verdict) in checks.iter().zip(verdicts) {
        if check.inferred && !is_named(&verdict) {
            continue;
        }
        if !is_single && (verdict.decision == Decision::Ask || event.stage == Stage::Prompt && !verdict.is_by_policy())
        {
            verdict = judge.evaluate(request(event, check, true)).await?;
        }
        match answer(event, check, &verdict) {
            Answer::Ask(reason) if !event.prompts => {
                return Ok(Answer::Deny(format!("{reason} Nobody could be asked.")));
            }
            deny @ Answer::Deny(_) => return Ok(deny),
            answer => strictest = strictest.max(Some(answer)),
        }
    }
    Ok(strictest.unwrap_or(Answer::Silent))
}

fn request(event: &Event, check: &Check, wait: bool) -> Call {
    let call = Call { wait, ..check.call.clone() };
    match event.stage {
        Stage::Prompt => {
            // The agent prompts in spite of its mode, so the mode must not settle the ask.
            let mode = if call.mode == Mode::Plan { Mode::Plan } else { Mode::Default };
            Call { mode, only_if_attended: true, ..call }
        }
        _ => Call { only_if_attended: event.prompts, only_if_by_policy: true, ..call },
    }
}

fn answer(event: &Event, check: &Check, verdict: &Verdict) -> Answer {
    if !verdict.is_by_policy() || check.inferred && !is_named(verdict) {
        return Answer::Silent;
    }
    let reason = || format!("{BY_POLICY}{}", printable(&verdict.reason));
    let is_prompt = event.stage == Stage::Prompt;
    match verdict.decision {
        Decision::Allow if event.tool == Tool::Dialogue => Answer::Silent,
        Decision::Allow if verdict.source == Source::Person => Answer::Allow(reason()),
        Decision::Allow if event.grants && event.context.mode != Mode::Plan => Answer::Allow(reason()),
        Decision::Allow => Answer::Silent,
        // The agent's own prompt is still there to be answered.
        Decision::Ask if is_prompt => Answer::Silent,
        Decision::Deny if is_prompt && verdict.source == Source::Queue => Answer::Silent,
        Decision::Ask => Answer::Ask(reason()),
        Decision::Deny => Answer::Deny(reason()),
    }
}

/// Whether the verdict tightens because of what the call names, rather than by a rule for everything.
fn is_named(verdict: &Verdict) -> bool {
    match verdict.source {
        Source::Person | Source::Queue => true,
        Source::Unknown => false,
        _ if verdict.decision == Decision::Allow || !verdict.is_by_policy() => false,
        Source::AgentRule | Source::ToolRule => {
            verdict.decision == Decision::Deny
                || verdict.rule.as_ref().is_some_and(|rule| !matches!(&*rule.pattern, "*" | "**"))
        }
        _ => true,
    }
}
