//! `assent daemon` and `assent stop`

use std::fs::File;
use std::io::IsTerminal;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use assent_client::{Control, Error};
use assent_config::Places;
use assent_daemon::{AlreadyRunning, Options};
use serde_json::json;

use crate::output::print_outcome;

#[derive(clap::Args)]
pub struct Args {
    /// Copy the log to standard error, as is done on a terminal and under systemd
    #[arg(long)]
    stderr: bool,
    /// How a client starts the daemon: leave the terminal's session, and close standard error when ready
    #[arg(long, hide = true)]
    detach: bool,
}

pub fn run(args: Args, places: &Places) -> Result<ExitCode> {
    if args.detach {
        rustix::process::setsid()?;
    }
    let is_watched = std::io::stderr().is_terminal() || std::env::var_os("JOURNAL_STREAM").is_some();
    let options = Options { places: places.clone(), stderr: !args.detach && (args.stderr || is_watched) };
    let null = args.detach.then(|| File::options().write(true).open("/dev/null")).transpose()?;
    let close_stderr = || {
        let _ = null.map(rustix::stdio::dup2_stderr);
    };
    match assent_daemon::run(options, close_stderr) {
        // Two clients started one at once, and both will find the other.
        Err(error) if args.detach && error.is::<AlreadyRunning>() => {}
        outcome => outcome?,
    }
    Ok(ExitCode::SUCCESS)
}

pub async fn stop(json: bool, places: &Places) -> Result<ExitCode> {
    let lock = File::open(places.lock_file());
    let was_running = match Control::stop(places).await {
        Err(Error::NotRunning(_)) => false,
        stopped => stopped.map(|()| true)?,
    };
    if let Some(lock) = lock.ok().filter(|_| was_running) {
        let exited = tokio::task::spawn_blocking(move || lock.lock_shared());
        tokio::time::timeout(Duration::from_secs(10), exited).await.ok().context("a daemon is still running")???;
    }
    let sentence = if was_running { "The daemon has stopped." } else { "No daemon is running." };
    print_outcome(sentence, json.then(|| json!({ "stopped": was_running })))?;
    Ok(ExitCode::SUCCESS)
}
