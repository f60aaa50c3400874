//! `assent pending`

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use assent_config::Places;
use assent_policy::{Call, Verdict, printable};
use assent_proto::v1::Empty;
use jiff::Timestamp;
use serde::Serialize;

use crate::keeper::{reply, running};
use crate::output::{BOLD, DIM, print_json, shown, stdout, tell};

#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON object for each ask
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Ask {
    id: String,
    #[serde(flatten)]
    call: Call,
    verdict: Verdict,
    asked_at: Timestamp,
    expires_at: Timestamp,
    callers: u32,
}

pub async fn run(args: Args, places: &Places) -> Result<ExitCode> {
    let asks = match running(places).await? {
        Some(mut control) => reply(control.list_asks(Empty {})).await?.asks,
        None => Vec::new(),
    };
    if asks.is_empty() && !args.json {
        tell("No asks are waiting.");
    }
    let mut out = stdout();
    for ask in asks {
        let ask = Ask {
            id: ask.id,
            call: ask.call.unwrap_or_default().try_into()?,
            verdict: ask.verdict.unwrap_or_default().try_into()?,
            asked_at: Timestamp::from_millisecond(ask.asked_at)?,
            expires_at: Timestamp::from_millisecond(ask.expires_at)?,
            callers: ask.callers,
        };
        if args.json {
            print_json(&ask)?;
            continue;
        }
        let (Ask { id, call, verdict, .. }, left) =
            (&ask, ask.expires_at.duration_since(Timestamp::now()).as_secs().max(0));
        let who = format!("{} in {}", printable(&call.agent), shown(&call.workspace, places));
        writeln!(out, "{BOLD}{id}{BOLD:#}  {who}  {DIM}{}:{:02} left{DIM:#}", left / 60, left % 60)?;
        writeln!(
            out,
            "  {} {}\n  {DIM}{}{DIM:#}",
            printable(&call.tool),
            printable(&call.subject()),
            printable(&verdict.reason)
        )?;
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}
