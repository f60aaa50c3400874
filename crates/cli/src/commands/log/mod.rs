//! `assent log`

mod records;
mod summary;

use std::io::Write;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use assent_audit::summary::summarise;
use assent_audit::{Listing, find};
use assent_config::Places;
use assent_log::{Record, to_json};

use crate::history::{self, Filters};
use crate::output::{plural, print_report, stdout, tell};

const RECENT: usize = 30;
const FOLLOW_EVERY: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub struct Args {
    /// Explain the decision with this id, or with an id that starts so
    #[arg(conflicts_with_all = ["summary", "follow", "all", "last", "events", "Filters"])]
    id: Option<String>,
    /// Show counts, the prompt rate, the time spent waiting for people, and the busiest rules
    #[arg(long, conflicts_with_all = ["follow", "last", "events"])]
    summary: bool,
    /// Go on showing decisions as they are made
    #[arg(short, long)]
    follow: bool,
    /// Show every decision, not only the recent ones
    #[arg(long)]
    all: bool,
    /// How many recent decisions to show [default: 30; all, with --since]
    #[arg(short = 'n', long, value_name = "N", conflicts_with = "all")]
    last: Option<usize>,
    /// Also show reloads, changes of rules and trust, and refused control calls
    #[arg(long)]
    events: bool,
    /// Print the records as JSON Lines, or the summary as one object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    filters: Filters,
}

pub fn run(args: Args, places: &Places) -> Result<ExitCode> {
    if let Some(id) = &args.id {
        explain(id, args.json, places)?;
    } else if args.summary {
        let summary = args.filters.report(places, summarise)?;
        print_report(&summary, args.json, |out, summary| summary::write(out, summary, places))?;
    } else {
        list(args, places)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn list(args: Args, places: &Places) -> Result<()> {
    let default = (!args.all && args.filters.since.is_none() && args.last.is_none()).then_some(RECENT);
    let (selection, mut reader) = (args.filters.selection()?, history::open(places)?);
    let (mut listing, mut last, mut out) = (Listing::new(&selection, args.events), args.last.or(default), stdout());
    loop {
        let shown = listing.list(&reader, last.take(), |record| {
            if args.json { to_json(&mut out, record) } else { records::write_line(&mut out, record, places) }
        })?;
        out.flush()?;
        if listing.unreadable > 0 {
            let lines = plural(std::mem::take(&mut listing.unreadable) as usize, "line");
            tell(format_args!("warning: passed over {lines} of the log, damaged or of a later version"));
        }
        if !args.follow {
            match shown {
                0 => tell("No decision in the log matches."),
                _ if Some(shown) == default => tell(format_args!("These are the last {shown}; --all shows every one.")),
                _ => {}
            }
            return Ok(());
        }
        std::thread::sleep(FOLLOW_EVERY);
        reader.advance()?;
    }
}

fn explain(id: &str, json: bool, places: &Places) -> Result<()> {
    let lines = find(&history::open(places)?, id)?;
    let records: Vec<_> = lines.iter().filter_map(|line| Record::parse(line)).collect();
    let mut decisions = records.iter().filter(|record| matches!(record, Record::Decided(_)));
    if decisions.next().is_none() {
        bail!("the log holds no decision with the id {id}");
    }
    ensure!(decisions.next().is_none(), "more than one id starts with {id}; give more of it");
    let mut out = stdout();
    for record in &records {
        if json { to_json(&mut out, record) } else { records::write_in_full(&mut out, record, places) }?;
    }
    Ok(out.flush()?)
}
