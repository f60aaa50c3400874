//! `assent replay`

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use assent_audit::Trial;
use assent_audit::replay::{Change, Example, Replay, Skipped, replay};
use assent_config::Places;
use assent_policy::printable;

use crate::asker::workspace;
use crate::candidate::Substitute;
use crate::explain::{call_words, origin, source_words};
use crate::history::Filters;
use crate::output::{BOLD, DIM, brief, painted, plural, print_report};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    substitute: Substitute,
    /// How many calls to show for each cause of a change
    #[arg(long, value_name = "N", default_value_t = 3)]
    examples: usize,
    /// Print the changes as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    filters: Filters,
}

pub fn run(args: Args, places: &Places) -> Result<ExitCode> {
    let mut trial = Trial::new(places, &workspace(args.filters.workspace.as_deref(), places)?);
    args.substitute.apply(&mut trial, places)?;
    let engine = trial.engine();
    let report = args.filters.report(places, |history| replay(history, &engine, args.examples))?;
    print_report(&report, args.json, |out, report| write(out, report, places))?;
    Ok(ExitCode::SUCCESS)
}

fn write(out: &mut dyn Write, report: &Replay, places: &Places) -> io::Result<()> {
    let is_loosened = |change: &Change| change.to < change.from;
    for changes in report.changes.chunk_by(|a, b| is_loosened(a) == is_loosened(b)) {
        writeln!(out, "{BOLD}{}{BOLD:#}", if is_loosened(&changes[0]) { "Loosened" } else { "Tightened" })?;
        changes.iter().try_for_each(|change| write_change(out, change, places))?;
        writeln!(out)?;
    }
    let (calls, Replay { loosened, tightened, .. }) = (plural(report.replayed as usize, "call"), report);
    writeln!(out, "Replayed {calls}: {loosened} loosened, {tightened} tightened.")?;
    let Skipped { masked, cut, session, unreadable } = report.skipped;
    let causes =
        [(masked, "masked"), (cut, "cut"), (session, "decided by a session's rule"), (unreadable, "unreadable")];
    let causes: Vec<_> =
        causes.iter().filter(|(count, _)| *count > 0).map(|(count, cause)| format!("{count} {cause}")).collect();
    if !causes.is_empty() {
        writeln!(out, "Not replayed: {}.", causes.join(", "))?;
    }
    report.notes.iter().try_for_each(|note| writeln!(out, "{BOLD}note{BOLD:#}  {}", printable(note)))
}

fn write_change(out: &mut dyn Write, change: &Change, places: &Places) -> io::Result<()> {
    let Change { from, to, count, source, rule, examples } = change;
    let cause = match rule {
        Some(rule) => format!("`{}`  {DIM}{}{DIM:#}", brief(&rule.pattern), origin(rule, places)),
        None => source_words(*source),
    };
    writeln!(out, "{count:>7}  {} → {}  {cause}", painted(*from), painted(*to))?;
    examples.iter().try_for_each(|Example { id, tool, subject }| {
        writeln!(out, "{:9}{DIM}{}{DIM:#}   {}", "", printable(id), call_words(tool, subject))
    })
}
