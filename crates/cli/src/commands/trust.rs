//! `assent trust` and `assent untrust`

use std::process::ExitCode;

use anyhow::Result;
use assent_config::Places;
use serde_json::json;

use crate::asker::workspace;
use crate::keeper::Keeper;
use crate::output::print_outcome;

#[derive(clap::Args)]
pub struct Args {
    /// The project's root [default: the workspace that holds this directory]
    #[arg(value_name = "DIR")]
    directory: Option<String>,
    /// Print the outcome as JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args, trusted: bool, places: &Places) -> Result<ExitCode> {
    let directory = workspace(args.directory.as_deref(), places)?;
    let directory = Keeper::open(places).await?.set_trust(directory, trusted).await?;
    let outcome = if trusted {
        "is trusted: its own policy files can grant rights"
    } else {
        "is not trusted: its own policy files only tighten"
    };
    print_outcome(
        &format!("{directory} {outcome}."),
        args.json.then(|| json!({ "directory": directory, "trusted": trusted })),
    )?;
    Ok(ExitCode::SUCCESS)
}
