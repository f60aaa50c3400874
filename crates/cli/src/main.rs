//! The `assent` executable.

mod asker;
mod candidate;
mod commands;
mod evaluator;
mod explain;
mod history;
mod keeper;
mod output;

use std::io::{self, ErrorKind};
use std::process::ExitCode;

use assent_policy::printable;
use clap::Parser;

use crate::commands::Command;

/// One policy, one inbox and one log for every coding agent.
#[derive(Parser)]
#[command(name = "assent", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    Cli::parse().command.run().unwrap_or_else(|error| {
        // A reader such as `head` has seen enough.
        if error.downcast_ref::<io::Error>().is_none_or(|error| error.kind() != ErrorKind::BrokenPipe) {
            output::tell(format_args!("error: {}", printable(&format!("{error:#}"))));
        }
        ExitCode::from(2)
    })
}

/// Runs the part of a command that talks to the daemon.
fn block_on<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(work);
    runtime.shutdown_background();
    outcome
}
