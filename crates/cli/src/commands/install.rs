//! `assent install` and `assent uninstall`

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use assent_config::Places;
use assent_engine::Engine;
use assent_hooks::{Agent, Launch, Registration};
use assent_policy::printable;
use serde_json::json;

use crate::asker::{absolute, one_of, workspace};
use crate::output::{print_json, shown, stdout, tell};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// The [agent.NAME] whose rules apply [default: build]
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
}

#[derive(clap::Args)]
pub struct Target {
    /// The agent whose settings to edit
    #[arg(value_name = "AGENT", value_parser = one_of::<Agent>())]
    client: Agent,
    /// Edit this project's settings, not the user's
    #[arg(long)]
    project: bool,
    /// Print the file as it would be, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Print the outcome as JSON
    #[arg(long)]
    json: bool,
}

pub fn install(args: Args, places: &Places) -> Result<ExitCode> {
    if let Some(name) = &args.agent {
        ensure!(!name.is_empty() && !name.starts_with('-'), "`{name}` cannot be an agent's name");
        if !Engine::new(places.clone()).policy_at(&absolute(".")?)?.policy.book.agents.contains_key(name.as_str()) {
            tell(format_args!("warning: no [agent.{}] section applies here, so it has no rules", printable(name)));
        }
    }
    apply(&args.target, Some(&Launch::new(args.agent, places)?), places)
}

pub fn uninstall(target: &Target, places: &Places) -> Result<ExitCode> {
    apply(target, None, places)
}

fn apply(target: &Target, launch: Option<&Launch>, places: &Places) -> Result<ExitCode> {
    let project = target.project.then(|| workspace(None, places)).transpose()?;
    let registration = Registration::new(target.client, project.as_deref().map(Path::new), places);
    let change = registration.set(launch, target.dry_run)?;
    let steps = if launch.is_some() { registration.remaining_steps() } else { Vec::new() };
    if target.json {
        print_json(&json!({
            "agent": target.client,
            "file": registration.file.to_string_lossy(),
            "changed": change.changed,
            "dry_run": target.dry_run,
            "content": change.content.filter(|_| target.dry_run),
            "steps": steps,
        }))?;
        return Ok(ExitCode::SUCCESS);
    }
    let (mut out, file, title) = (stdout(), shown(&registration.file, places), target.client.title());
    match (change.changed, &change.content, launch) {
        (false, _, Some(_)) => writeln!(out, "The hook for {title} is already in {file}."),
        (false, _, None) => writeln!(out, "There is no hook for {title} in {file}."),
        (true, None, _) if target.dry_run => writeln!(out, "Would remove {file}."),
        (true, Some(text), _) if target.dry_run => {
            writeln!(out, "Would write {file}:")?;
            text.lines().try_for_each(|line| writeln!(out, "{}", printable(&line.replace('\t', "    "))))
        }
        (true, _, Some(_)) => writeln!(out, "Added the hook for {title} to {file}."),
        (true, _, None) => writeln!(out, "Removed the hook for {title} from {file}."),
    }?;
    steps.iter().filter(|_| !target.dry_run).try_for_each(|step| writeln!(out, "{step}"))?;
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}
