//! `assent init`

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context as _, Result};
use assent_config::{Places, RECOMMENDED_CONTRACT, atomic};
use serde_json::json;

use crate::keeper::nudge;
use crate::output::{print_json, shown, stdout};

/// The schema has no way to share rules between agents, so each gets a copy.
const RECOMMENDED_AGENTS: &str = concat!(
    "# What coding agents may do. The most specific pattern wins. Try one with `assent check 'COMMAND'`.\n",
    "# Assent judges each command of a pipeline, each redirection, and each option that writes or starts something,\n",
    "# so `sed *` does not allow `sed -i`. A program that matches only whole command lines gives no such promise.\n",
    "\n# build: reads freely, except credentials. Whatever no rule names is asked.\n",
    "\n[agent.build.permission.read]\n",
    include_str!("secrets.toml"),
    "\n[agent.build.permission.command]\n",
    include_str!("readers.toml"),
    "\n# plan: reads the same, and does nothing else.\n",
    "\n[agent.plan.tools]\n\"filesystem.write\" = false\n\"filesystem.edit\" = false\n",
    "\n[agent.plan.permission.read]\n",
    include_str!("secrets.toml"),
    "\n[agent.plan.permission.command]\n\"*\" = \"deny\"\n",
    include_str!("readers.toml"),
);

#[derive(clap::Args)]
pub struct Args {
    /// Also write the recommended file contract, for every project that has none of its own
    #[arg(long, conflicts_with = "print")]
    contract: bool,
    /// Print the recommended bcode.toml and write nothing
    #[arg(long, conflicts_with = "json")]
    print: bool,
    /// Print the outcome as JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args, places: &Places) -> Result<ExitCode> {
    let mut out = stdout();
    if args.print {
        out.write_all(RECOMMENDED_AGENTS.as_bytes())?;
        return Ok(out.flush().map(|()| ExitCode::SUCCESS)?);
    }
    let files = places.user_files();
    let wrote_agents = create(&files.agents, RECOMMENDED_AGENTS)?;
    let agents = shown(&files.agents, places);
    match (args.json, wrote_agents) {
        (true, _) => {}
        (false, true) => writeln!(out, "Wrote {agents}. It allows what only reads, and denies reading credentials.")?,
        (false, false) => writeln!(out, "Kept {agents}. `assent init --print` shows the recommended rules.")?,
    }
    out.flush()?;

    let existing = files.contracts.iter().find(|file| exists(file));
    let contract = existing.unwrap_or(&files.contracts[0]);
    let wrote_contract =
        existing.is_none() && (args.contract || !args.json && offer()?) && create(contract, RECOMMENDED_CONTRACT)?;
    nudge(places).await;
    if args.json {
        let outcome = |file: &Path, written| json!({ "file": file, "written": written });
        let (agents, contract) = (outcome(&files.agents, wrote_agents), outcome(contract, wrote_contract));
        print_json(&json!({ "agents": agents, "contract": contract }))?;
    } else if wrote_contract || existing.is_some() {
        writeln!(out, "{} {}.", if wrote_contract { "Wrote" } else { "Kept" }, shown(contract, places))?;
    } else {
        writeln!(
            out,
            "`assent init --contract` adds a file contract that guards .env files and keys in every project."
        )?;
    }
    Ok(out.flush().map(|()| ExitCode::SUCCESS)?)
}

fn exists(file: &Path) -> bool {
    file.symlink_metadata().is_ok()
}

/// Says whether it wrote the file. One that exists may be in a directory that cannot be written.
fn create(file: &Path, text: &str) -> Result<bool> {
    if exists(file) {
        return Ok(false);
    }
    atomic::create(file, text).with_context(|| format!("cannot write {}", file.display()))?;
    Ok(true)
}

fn offer() -> io::Result<bool> {
    if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        return Ok(false);
    }
    write!(io::stdout(), "Also guard .env files and keys in every project, with a file contract? [Y/n] ")?;
    io::stdout().flush()?;
    let mut answer = String::new();
    let answered = io::stdin().read_line(&mut answer)? > 0;
    Ok(answered && matches!(answer.trim().to_lowercase().as_str(), "" | "y" | "yes"))
}
