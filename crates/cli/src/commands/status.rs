//! `assent status` and `assent reload`

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use assent_client::Control;
use assent_config::Places;
use assent_engine::Engine;
use assent_policy::{Decision, printable};
use assent_proto::v1::{Empty, Status, StatusRequest, WorkspaceStatus};
use jiff::SignedDuration;
use serde::Serialize;

use crate::asker::absolute;
use crate::keeper::{reply, running};
use crate::output::{BOLD, DIM, plural, print_json, shown, stdout, style_of};

#[derive(clap::Args)]
pub struct Args {
    /// Print the outcome as JSON
    #[arg(long)]
    pub json: bool,
}

/// With no daemon, it shows the files that one started from here would use.
pub async fn show(args: Args, places: &Places) -> Result<ExitCode> {
    let cwd = absolute(".").unwrap_or_default();
    let status = match running(places).await? {
        Some(mut control) => reply(control.get_status(StatusRequest { cwd })).await?,
        None => {
            let engine = Engine::new(places.clone());
            drop(engine.policy_at(&cwd));
            assent_daemon::status_at_rest(&engine, &engine.open_log(false))
        }
    };
    print(&status, args.json, places)?;
    Ok(ExitCode::SUCCESS)
}

pub async fn reload(args: Args, places: &Places) -> Result<ExitCode> {
    let mut control = Control::start(places, std::env::current_exe()?).await?;
    reply(control.get_status(StatusRequest { cwd: absolute(".").unwrap_or_default() })).await?;
    let status = reply(control.reload(Empty {})).await?;
    print(&status, args.json, places)?;
    Ok(ExitCode::from(u8::from(status.workspaces.iter().any(|workspace| !workspace.problems.is_empty()))))
}

fn print(status: &Status, json: bool, places: &Places) -> io::Result<()> {
    #[derive(Serialize)]
    struct Shown<'a> {
        running: bool,
        #[serde(flatten)]
        status: &'a Status,
    }

    let running = status.pid != 0;
    if json {
        return print_json(&Shown { running, status });
    }
    let mut out = stdout();
    if running {
        let uptime = SignedDuration::from_secs(status.uptime_seconds as i64);
        writeln!(out, "{BOLD}Assent {} is running{BOLD:#} (pid {}, up {uptime:#})", status.version, status.pid)?;
        let (decisions, asks) =
            (plural(status.decisions as usize, "decision"), plural(status.pending_asks as usize, "ask"));
        writeln!(out, "  {decisions}, {asks} waiting, inboxes attached: {}", status.inboxes)?;
    } else {
        writeln!(out, "{BOLD}Assent is not running.{BOLD:#} It starts with the first call.")?;
    }
    for (name, path) in
        [("agents", &status.agent_socket), ("control", &status.control_socket), ("log", &status.log_file)]
    {
        writeln!(out, "  {DIM}{name:8}{DIM:#}{}", shown(path, places))?;
    }
    if status.lost_log_records > 0 {
        let (red, lost) = (style_of(Decision::Deny), plural(status.lost_log_records as usize, "log record"));
        writeln!(out, "  {red}lost{red:#}    {lost} could not be written; is the disk full or read-only?")?;
    }
    status.workspaces.iter().try_for_each(|workspace| write_workspace(&mut out, workspace, places))?;
    out.flush()
}

fn write_workspace(out: &mut impl Write, workspace: &WorkspaceStatus, places: &Places) -> io::Result<()> {
    writeln!(out, "\n{BOLD}{}{BOLD:#}  {DIM}policy {}{DIM:#}", shown(&workspace.path, places), workspace.policy)?;
    for file in &workspace.files {
        let is_held_back = !workspace.trusted && workspace.project_files.contains(file);
        writeln!(
            out,
            "  {}{}",
            shown(file, places),
            if is_held_back { "  (only tightens until `assent trust`)" } else { "" }
        )?;
    }
    if workspace.files.is_empty() {
        writeln!(out, "  No policy files, so the built-in agents apply. `assent init` writes a starting policy.")?;
    }
    for (label, style, messages) in [
        ("broken", style_of(Decision::Deny), &workspace.problems),
        ("warning", style_of(Decision::Ask), &workspace.warnings),
    ] {
        messages.iter().try_for_each(|message| writeln!(out, "  {style}{label}{style:#} {}", printable(message)))?;
    }
    Ok(())
}
