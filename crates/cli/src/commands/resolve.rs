//! `assent resolve`

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, Result};
use assent_config::Places;
use assent_policy::remember::{SavedRule, Scope};
use assent_policy::{Decision, Verdict, printable};
use assent_proto::v1::{self, ResolveRequest, SavedRules};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;

use super::permission::write_rules;
use crate::asker::one_of;
use crate::keeper::{reply, running};
use crate::output::{painted, print_json, stdout};

#[derive(clap::Args)]
pub struct Args {
    /// As `assent pending` shows it
    id: String,
    #[arg(value_parser = PossibleValuesParser::new(["allow", "deny"]).try_map(|name| name.parse::<Decision>()))]
    decision: Decision,
    /// Save rules so that the call does not ask again
    #[arg(long, value_name = "SCOPE", value_parser = one_of::<Scope>())]
    remember: Option<Scope>,
    /// Tell the agent why, or what to do instead
    #[arg(long, value_name = "TEXT")]
    message: Option<String>,
    /// Print the outcome as JSON
    #[arg(long)]
    json: bool,
}

/// Exits 1 if a deny that was loaded meanwhile beat the answer.
pub async fn run(args: Args, places: &Places) -> Result<ExitCode> {
    let mut control = running(places).await?.context("no daemon is running, so no ask is waiting")?;
    let request = ResolveRequest {
        id: args.id,
        decision: v1::Decision::from(args.decision).into(),
        message: args.message.unwrap_or_default(),
        remember: args.remember.map(|scope| scope.to_string()).unwrap_or_default(),
        rules: Vec::new(),
    };
    let resolved = reply(control.resolve_ask(request)).await?;
    let verdict: Verdict = resolved.verdict.unwrap_or_default().try_into()?;
    let saved: Vec<SavedRule> = SavedRules { rules: resolved.saved }.try_into()?;
    if args.json {
        print_json(&json!({ "decision": verdict.decision, "reason": verdict.reason, "saved": saved }))?;
    } else {
        let mut out = stdout();
        writeln!(out, "{} {}", painted(verdict.decision), printable(&verdict.reason))?;
        if !saved.is_empty() {
            writeln!(out, "\nRemembered:")?;
            write_rules(&mut out, &saved, places)?;
        }
        out.flush()?;
    }
    Ok(ExitCode::from(u8::from(verdict.decision != args.decision)))
}
