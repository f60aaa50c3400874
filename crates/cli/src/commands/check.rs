//! `assent check`

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use assent_config::Places;
use assent_policy::{Call, Decision, Mode};

use crate::asker::{Asker, one_of};
use crate::evaluator::Route;
use crate::explain;
use crate::output::{print_json, stdout};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
    #[command(flatten)]
    asker: Asker,
    /// How asks are settled without a person
    #[arg(long, default_value = "default", value_parser = one_of::<Mode>())]
    mode: Mode,
    #[command(flatten)]
    route: Route,
    /// Print the verdict as JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct Subject {
    /// A shell command, as one quoted argument. It is judged, not run
    command: Option<String>,
    /// Judge reading a file
    #[arg(long, value_name = "PATH")]
    read: Option<String>,
    /// Judge writing a file
    #[arg(long, value_name = "PATH")]
    write: Option<String>,
    /// Judge editing a file
    #[arg(long, value_name = "PATH")]
    edit: Option<String>,
    /// Judge fetching a URL
    #[arg(long)]
    url: Option<String>,
    /// Judge using another tool, such as an MCP tool
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
}

impl Subject {
    fn into_call(self) -> Call {
        let paths = [("filesystem.read", self.read), ("filesystem.write", self.write), ("filesystem.edit", self.edit)];
        let on_path = paths.into_iter().find_map(|(tool, path)| Some(Call::on_path(tool, path?)));
        let by_name = Call { tool: self.tool.unwrap_or_default(), ..Call::default() };
        on_path.or(self.command.map(Call::shell)).or(self.url.map(Call::fetch)).unwrap_or(by_name)
    }
}

pub async fn run(args: Args, places: &Places) -> Result<ExitCode> {
    let call = args.asker.make(Call { mode: args.mode, ..args.subject.into_call() })?;
    let verdict = args.route.open(places).await?.evaluate(call).await?;
    if args.json {
        print_json(&verdict)?;
    } else {
        let mut out = stdout();
        explain::verdict(&mut out, &verdict, places)?;
        out.flush()?;
    }
    Ok(ExitCode::from(match verdict.decision {
        Decision::Allow => 0,
        Decision::Deny => 1,
        Decision::Ask => 3,
    }))
}
