//! The options that pick decisions out of the log, and the log that they pick from.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use assent_audit::{History, Selection, parse_time};
use assent_config::{Places, project};
use assent_log::Reader;
use assent_policy::Decision;
use assent_proto::v1::StatusRequest;
use indicatif::{ProgressBar, ProgressStyle};
use jiff::{Timestamp, ZonedDateTime};

use crate::asker::{absolute, one_of};
use crate::keeper::{reply, running};
use crate::output::{plural, tell};

/// The log is worth reading even while its daemon hangs.
const FLUSH_DEADLINE: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
#[command(next_help_heading = "Filters")]
pub struct Filters {
    /// Only these decisions, separated by commas
    #[arg(long, value_delimiter = ',', value_parser = one_of::<Decision>())]
    decision: Vec<Decision>,
    /// Only the calls of this agent
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Only the calls made in this directory or below it
    #[arg(long, value_name = "DIR")]
    pub workspace: Option<String>,
    /// Only the calls of this session
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only from this time on: 30m, 7d, today, 14:30 or 2026-03-01
    #[arg(long, value_name = "TIME", value_parser = time)]
    pub since: Option<Timestamp>,
    /// Only before this time
    #[arg(long, value_name = "TIME", value_parser = time)]
    until: Option<Timestamp>,
}

fn time(text: &str) -> Result<Timestamp, String> {
    parse_time(text, &ZonedDateTime::now())
}

impl Filters {
    pub fn selection(self) -> Result<Selection> {
        let root = self.workspace.as_deref().map(absolute).transpose()?.map(|directory| project::root(&directory));
        let directories =
            root.iter().flat_map(|root| [&root.given, &root.real]).map(|name| PathBuf::from(&**name)).collect();
        let Self { decision: decisions, agent, session, since, until, .. } = self;
        Ok(Selection { decisions, agent, directories, session, since, until })
    }

    /// Makes a report from the whole log, with a progress bar if standard error is a terminal.
    pub fn report<T>(self, places: &Places, make: impl FnOnce(&History) -> std::io::Result<T>) -> Result<T> {
        let (selection, reader) = (&self.selection()?, &open(places)?);
        let bar = ProgressBar::no_length().with_style(ProgressStyle::with_template("{wide_bar} {percent:>3}%")?);
        let progress = &|steps| {
            bar.set_length(steps as u64);
            bar.inc(1);
        };
        let report = make(&History { reader, selection, progress });
        bar.finish_and_clear();
        report.context("cannot read the log")
    }
}

/// The log, with every decision that the daemon has made so far.
pub fn open(places: &Places) -> Result<Reader> {
    // The daemon writes out what it holds before it reports its status.
    let status =
        async { reply(running(places).await?.context("no daemon")?.get_status(StatusRequest::default())).await };
    let status = crate::block_on(async { tokio::time::timeout(FLUSH_DEADLINE, status).await? });
    if let Some(lost) = status.ok().map(|status| status.lost_log_records).filter(|lost| *lost > 0) {
        tell(format_args!("warning: the daemon could not write {}", plural(lost as usize, "record")));
    }
    Reader::open(&places.state).with_context(|| format!("cannot read the log in {}", places.state.display()))
}
