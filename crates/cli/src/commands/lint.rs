//! `assent lint`

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use assent_audit::Candidate;
use assent_audit::expectations::SUBJECTS;
use assent_audit::lint::{Lint, Warning, in_force};
use assent_config::Places;
use assent_policy::{Call, Decision, ToolKind, printable};

use crate::asker::workspace;
use crate::candidate::path;
use crate::explain::origin;
use crate::output::{DIM, plural, print_report, quoted, style_of};

#[derive(clap::Args)]
pub struct Args {
    /// Check these files, each by itself [default: the files in force, together]
    #[arg(value_name = "FILE")]
    files: Vec<String>,
    /// The project, which counts as trusted [default: the one that holds this directory]
    #[arg(long, value_name = "DIR")]
    workspace: Option<String>,
    /// Exit 1 on a warning too
    #[arg(long)]
    strict: bool,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, places: &Places) -> Result<ExitCode> {
    let workspace = workspace(args.workspace.as_deref(), places)?;
    let mut lint = if args.files.is_empty() { in_force(places, &workspace)? } else { Lint::default() };
    for file in &args.files {
        lint.add_file(&Candidate::read(&path(file)?)?, places, &workspace);
    }
    print_report(&lint, args.json, |out, lint| write(out, lint, places))?;
    let is_warned = !lint.warnings.is_empty() || !lint.notices.is_empty();
    Ok(u8::from(!lint.errors.is_empty() || args.strict && is_warned).into())
}

fn write(out: &mut dyn Write, lint: &Lint, places: &Places) -> io::Result<()> {
    let (red, yellow) = (style_of(Decision::Deny), style_of(Decision::Ask));
    lint.errors.iter().try_for_each(|error| writeln!(out, "{red}error{red:#}   {}\n", printable(error)))?;
    lint.notices.iter().try_for_each(|notice| writeln!(out, "{yellow}warning{yellow:#} {}\n", printable(notice)))?;
    for Warning { rule, message, other, example, decision, .. } in &lint.warnings {
        writeln!(out, "{yellow}warning{yellow:#} {}", origin(rule, places))?;
        writeln!(out, "  The {} `{}` {}.", rule.decision, printable(&rule.pattern), printable(message))?;
        other.iter().try_for_each(|other| writeln!(out, "  {DIM}see {}{DIM:#}", origin(other, places)))?;
        let style = style_of(*decision);
        writeln!(out, "  {}  {DIM}# gives{DIM:#} {style}{decision}{style:#}\n", printable(&check_line(example)))?;
    }
    let files = plural(lint.files.len(), "file");
    match (lint.errors.len(), lint.notices.len() + lint.warnings.len()) {
        (0, 0) if lint.files.is_empty() => {
            writeln!(out, "No policy files apply here. `assent init` writes a starting policy.")
        }
        (0, 0) => writeln!(out, "Checked {files}, and found nothing wrong."),
        (errors, warnings) => {
            writeln!(out, "Checked {files}: {}, {}.", plural(errors, "error"), plural(warnings, "warning"))
        }
    }
}

/// The command that shows the call's verdict.
fn check_line(call: &Call) -> String {
    let agent = (call.agent() != "build").then(|| ["--agent", call.agent()]);
    let option = SUBJECTS.iter().find(|(_, tool)| *tool == call.tool).map(|(option, _)| *option);
    let (option, subject) = (option.or((call.kind() == ToolKind::Other).then_some("--tool")), call.subject());
    let words = ["assent", "check"].into_iter().chain(agent.into_iter().flatten()).chain(option).chain([&*subject]);
    words.map(quoted).collect::<Vec<_>>().join(" ")
}
