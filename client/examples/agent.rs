//! Asks Assent whether a command may run, then which search results may be shown.
//!
//! Usage: agent COMMAND [PATH...]

use std::error::Error;
use std::process::{self, ExitCode};

use assent_client::{Call, Client, Decision, Places};

async fn may_run(assent: &mut Client, command: &str) -> Result<bool, Box<dyn Error>> {
    let call = Call { agent_pid: process::id(), ..Call::shell(command) };
    let mut verdict = assent.evaluate(call.clone()).await?;
    if verdict.decision == Decision::Ask {
        println!("waiting: {}", verdict.reason);
        verdict = assent.evaluate(Call { wait: true, ..call }).await?;
    }
    let allowed = verdict.decision == Decision::Allow;
    println!("{}: {}", if allowed { "allowed" } else { "denied" }, verdict.reason);
    Ok(allowed)
}

async fn show_results(assent: &mut Client, paths: &[String]) -> Result<(), Box<dyn Error>> {
    let filtered = assent.filter(&Call::default(), paths).await?;
    for (index, path) in (0..).zip(paths) {
        if filtered.withheld.binary_search(&index).is_err() {
            println!("{path}");
        }
    }
    if let Some(line) = filtered.count_line(filtered.withheld.len()) {
        println!("{line}");
    }
    Ok(())
}

async fn run(arguments: &[String]) -> Result<ExitCode, Box<dyn Error>> {
    let (command, paths) = arguments.split_first().ok_or("usage: agent COMMAND [PATH...]")?;
    let mut assent = Client::start(&Places::from_env()?, "assent").await?;
    if !may_run(&mut assent, command).await? {
        return Ok(ExitCode::FAILURE);
    }
    show_results(&mut assent, paths).await?;
    Ok(ExitCode::SUCCESS)
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    run(&arguments).await.unwrap_or_else(|error| {
        // No verdict is a deny.
        eprintln!("error: {error}");
        ExitCode::from(2)
    })
}
