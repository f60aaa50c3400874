//! `assent test`

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use assent_audit::Trial;
use assent_audit::expectations::{Failure, Outcome};
use assent_config::Places;
use assent_policy::printable;

use crate::asker::workspace;
use crate::candidate::Substitute;
use crate::explain;
use crate::output::{BOLD, print_report, shown};

#[derive(clap::Args)]
#[command(after_help = "Each line holds a decision and then a call, written as for `assent check`:

  allow cargo test --workspace
  deny  --read .env
  deny  --agent plan --write src/main.rs
  ask   {\"tool\": \"mcp__db__query\"}")]
pub struct Args {
    /// Files of expectations
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The project, which counts as trusted [default: the one that holds this directory]
    #[arg(long, value_name = "DIR")]
    workspace: Option<String>,
    /// Leave out the user's files and remembered rules, as on a colleague's machine
    #[arg(long)]
    project_only: bool,
    #[command(flatten)]
    substitute: Substitute,
    /// Print the outcome as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, places: &Places) -> Result<ExitCode> {
    let workspace = workspace(args.workspace.as_deref(), places)?;
    let trial = Trial::new(places, &workspace).trusting();
    let mut trial = if args.project_only { trial.without_user_files() } else { trial };
    args.substitute.apply(&mut trial, places)?;
    let (engine, mut outcome) = (trial.engine(), Outcome::default());
    args.files.iter().try_for_each(|file| outcome.add_file(file, &engine, &workspace))?;
    // Under a broken file everything asks, and an expected ask would pass for the wrong reason.
    let problems: Vec<_> = engine.loaded().iter().flat_map(|loaded| loaded.report.problems.clone()).collect();
    ensure!(problems.is_empty(), "a policy file is broken: {}", problems.join("; "));
    print_report(&outcome, args.json, |out, outcome| write(out, outcome, places))?;
    Ok(u8::from(!outcome.failures.is_empty()).into())
}

fn write(mut out: &mut dyn Write, outcome: &Outcome, places: &Places) -> io::Result<()> {
    for Failure { file, line, text, expected, verdict } in &outcome.failures {
        writeln!(out, "{BOLD}{}:{line}: expected {expected}, got {}{BOLD:#}", shown(file, places), verdict.decision)?;
        writeln!(out, "{:6}{}", "", printable(text))?;
        explain::verdict(&mut out, verdict, places)?;
        writeln!(out)?;
    }
    writeln!(out, "{} passed, {} failed.", outcome.passed, outcome.failures.len())
}
