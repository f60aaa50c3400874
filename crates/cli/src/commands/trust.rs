//! `assent trust` and `assent untrust`

use std::process::ExitCode;

use anyhow::Result;
use assent_config::{Places, project};
use assent_policy::{normalise, printable};
use serde_json::json;

use crate::asker::workspace;
use crate::keeper::Keeper;
use crate::output::{print_outcome, tell};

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
    let root = project::find(&directory, &places.home);
    if root != normalise(&directory) {
        tell(format_args!("note: calls made in that directory belong to the project {}", printable(&root)));
    }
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
