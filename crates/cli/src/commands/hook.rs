//! `assent hook`

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use assent_config::Places;
use assent_hooks::{Agent, Hook};

use crate::asker::one_of;

#[derive(clap::Args)]
pub struct Args {
    /// The agent whose format the event has
    #[arg(value_name = "AGENT", value_parser = one_of::<Agent>())]
    client: Agent,
    /// The [agent.NAME] whose rules apply [default: build]
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Where the daemon's sockets are [default: where the environment says]
    #[arg(long, value_name = "DIR")]
    runtime_dir: Option<PathBuf>,
    /// Deny the call after this long [default: just under the agent's default time-out]
    #[arg(long, value_name = "SECONDS")]
    deadline: Option<u64>,
}

pub fn run(args: Args, places: &Places) -> Result<ExitCode> {
    let mut places = places.clone();
    if let Some(directory) = args.runtime_dir {
        places.runtime = std::path::absolute(directory)?;
    }
    let hook = Hook { agent: args.client, policy_agent: args.agent, places, deadline: args.deadline };
    if let Some(reply) = hook.respond(io::stdin().lock()) {
        io::stdout().write_all((reply.to_string() + "\n").as_bytes())?;
    }
    Ok(ExitCode::SUCCESS)
}
