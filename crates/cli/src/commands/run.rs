//! `assent run`

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};

use anyhow::{Result, ensure};
use assent_config::{Loader, Places, to_path};
use assent_policy::printable;
use assent_sandbox::{Bubblewrap, Cause, Plan, Request};

use crate::asker::workspace;
use crate::explain::origin;
use crate::output::{DIM, plural, print_report, shown};

#[derive(clap::Args)]
pub struct Args {
    /// The [agent.NAME] whose rules apply
    #[arg(long, value_name = "NAME", default_value = "build")]
    agent: String,
    /// The project [default: the one that holds this directory]
    #[arg(long, value_name = "DIR")]
    workspace: Option<String>,
    /// Print the mounts and their causes, and run nothing
    #[arg(long)]
    explain: bool,
    /// With --explain, print them as JSON
    #[arg(long, requires = "explain")]
    json: bool,
    /// How the sandbox's first process is started
    #[arg(long, hide = true)]
    init: bool,
    /// The program and its arguments
    #[arg(required_unless_present = "explain", trailing_var_arg = true)]
    command: Vec<OsString>,
}

pub fn run(args: Args, places: &Places) -> Result<ExitCode> {
    if args.init {
        return assent_sandbox::init(&args.command).map(|()| ExitCode::SUCCESS);
    }
    let loaded = &Loader::new(places.clone()).pass().load(&workspace(args.workspace.as_deref(), places)?);
    let executable = std::env::current_exe()?;
    let request = Request { loaded, places, agent: &args.agent, executable };
    if args.explain {
        print_report(&request.plan()?, args.json, |out, plan| explain(out, plan, places))?;
        return Ok(ExitCode::SUCCESS);
    }
    let bubblewrap = Bubblewrap::find(&loaded.policy)?;
    start_daemon(&request.executable)?;
    Ok(bubblewrap.run(&request, &request.plan()?, &["run", "--init", "--"], &args.command)?.into())
}

/// Nothing inside could start it. Another process does so, since a client's threads would take the command's signals.
fn start_daemon(executable: &Path) -> Result<()> {
    let client = Command::new(executable).arg("eval").stdin(Stdio::null()).output()?;
    let complaint = String::from_utf8_lossy(&client.stderr);
    ensure!(client.status.success(), "{}", complaint.trim_start_matches("error: ").trim_end());
    Ok(())
}

fn explain(out: &mut dyn Write, plan: &Plan, places: &Places) -> io::Result<()> {
    for mount in &plan.mounts {
        let cause = match &mount.cause {
            Cause::Rule(rule) => format!("`{}` in {}", printable(&rule.pattern), origin(rule, places)),
            Cause::Reason(reason) => reason.to_string(),
        };
        let limits = if mount.is_placeholder { "kept empty".into() } else { mount.limits.to_string() };
        let (path, slash) = (shown(to_path(&mount.path), places), if mount.is_directory { "/" } else { "" });
        writeln!(out, "{limits:10}  {path}{slash}  {DIM}{cause}{DIM:#}")?;
    }
    let (folders, links) = (plural(plan.pins.len(), "folder"), plural(plan.links.len(), "link"));
    writeln!(out, "\nOn the way to these, {folders} and {links} cannot be renamed or removed.")
}
