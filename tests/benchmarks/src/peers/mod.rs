//! The peers, each with the workload's rules in its own idiom.

pub mod cedar;
pub mod opa;
pub mod safety_net;

use anyhow::{Result, ensure};
use assent_policy::{Call, Decision, Verdict};

/// `theirs` is `None` where no rule matched.
pub fn check_agreement(peer: &str, call: &Call, ours: &Verdict, theirs: Option<Decision>) -> Result<()> {
    let by_rule = ours.rule.as_ref().map(|_| ours.decision);
    ensure!(by_rule == theirs, "{peer} says {theirs:?} to `{}`, but: {}", call.subject(), ours.reason);
    Ok(())
}
