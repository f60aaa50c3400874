//! `assent contract`

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context as _, Result, bail};
use assent_config::formats::contract::ContractFile;
use assent_config::{Disk, Loaded, Places, ProjectFiles, RECOMMENDED_CONTRACT, atomic};
use assent_engine::Engine;
use assent_policy::{Axis, Call, Decision, Governs, check_contract, normalise_from, printable};
use serde_json::json;
use strum::VariantArray;

use crate::asker::{absolute, workspace};
use crate::explain::cause;
use crate::keeper::nudge;
use crate::output::{BOLD, DIM, painted, print_json, print_outcome, shown, stdout, tell};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    verb: Verb,
    /// The project [default: the one that holds this directory]
    #[arg(long, global = true, value_name = "DIR")]
    workspace: Option<String>,
    /// Print the outcome as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Verb {
    /// Write the recommended contract, unless there is one already
    Init {
        /// Write it for every project that has none of its own
        #[arg(long)]
        user: bool,
    },
    /// Show the contract in force, and what it governs
    Show,
    /// Show what the contract says about reading, writing and running a path
    Check { path: String },
}

pub async fn run(args: Args, places: &Places) -> Result<ExitCode> {
    let root = workspace(args.workspace.as_deref(), places)?;
    let load = || {
        Engine::new(places.clone()).scene(&Call { workspace: root.clone(), ..Call::default() }).map(|scene| scene.own)
    };
    match args.verb {
        Verb::Init { user } => init(if user { &places.home } else { Path::new(&root) }, args.json, places).await?,
        Verb::Show => show(&*load()?, args.json, places)?,
        Verb::Check { path } => {
            let cwd = if args.workspace.is_some() { root.clone() } else { absolute(".")? };
            check(&*load()?, &cwd, &path, args.json, places)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

async fn init(root: &Path, json: bool, places: &Places) -> Result<()> {
    let existing =
        |root: &Path| ProjectFiles::of(root).contracts.into_iter().find(|file| file.symlink_metadata().is_ok());
    if let Some(file) = existing(root) {
        bail!("{} already exists, and was left as it is", file.display());
    }
    if let Some(users) = existing(&places.home) {
        tell(format_args!(
            "warning: once this project is trusted, its contract applies in place of {}",
            shown(users, places)
        ));
    }
    let file = &ProjectFiles::of(root).contracts[0];
    atomic::create(file, RECOMMENDED_CONTRACT).with_context(|| format!("cannot write {}", file.display()))?;
    nudge(places).await;
    Ok(print_outcome(&format!("Wrote {}.", file.display()), json.then(|| json!({ "file": file })))?)
}

fn show(loaded: &Loaded, json: bool, places: &Places) -> Result<()> {
    if let Some(broken) = loaded.policy.book.broken.iter().find(|broken| broken.governs == Governs::WorkspacePaths) {
        bail!("the contract is invalid: {}", broken.message);
    }
    let Some((own, others)) = loaded.contracts.split_first() else {
        let sentence = "No file contract applies here. `assent contract init` writes one.";
        return Ok(print_outcome(sentence, json.then(|| json!({ "file": null, "rules": [], "also": [] })))?);
    };
    if json {
        let describe = |(file, contract): &(_, std::sync::Arc<ContractFile>)| json!({ "file": file, "defaults": contract.defaults, "rules": contract.rules });
        let mut shown = describe(own);
        shown["also"] = others.iter().map(describe).collect();
        return Ok(print_json(&shown)?);
    }
    let mut out = stdout();
    for (file, contract) in &loaded.contracts {
        writeln!(out, "{BOLD}{}{BOLD:#}", shown(file, places))?;
        write_contract(&mut out, contract)?;
    }
    let shell = if loaded.policy.shell_paths { ", and the files that a shell command names" } else { "" };
    writeln!(out, "It governs the read, write and edit tools and search results{shell}.")?;
    Ok(out.flush()?)
}

fn write_contract(out: &mut impl Write, ContractFile { defaults, rules, .. }: &ContractFile) -> io::Result<()> {
    let cells = |axes: [Option<Decision>; 3]| axes.map(|decision| decision.map_or("-    ".into(), painted)).join("  ");
    writeln!(out, "  {DIM}line  read   write  run    glob{DIM:#}")?;
    writeln!(out, "        {}  (defaults)", cells([defaults.read, defaults.write, defaults.execute]))?;
    for rule in rules {
        let owner = rule.owner.map(|owner| format!("[{owner}] ")).unwrap_or_default();
        let words = format!("{owner}{}", printable(rule.reason.trim_end()));
        let cells = cells([rule.read, rule.write, rule.execute]);
        writeln!(out, "  {:4}  {cells}  {}  {DIM}{words}{DIM:#}", rule.line, printable(&rule.glob))?;
    }
    writeln!(out)
}

fn check(loaded: &Loaded, cwd: &str, path: &str, json: bool, places: &Places) -> Result<()> {
    let parts = check_contract(&loaded.policy, &Disk, cwd, path);
    let axes = Axis::VARIANTS.iter().zip(&parts);
    if json {
        let verdicts = axes.map(|(axis, part)| {
            let silent =
                json!({ "decision": Decision::Allow, "reason": "the contract does not restrict it", "rule": null });
            (axis.to_string(), part.as_ref().map_or(silent, |part| json!(part)))
        });
        return Ok(print_json(&verdicts.chain([("path".into(), path.into())]).collect::<serde_json::Map<_, _>>())?);
    }
    let mut out = stdout();
    for (axis, part) in axes {
        let (decision, why) =
            part.as_ref().map_or((Decision::Allow, "the contract does not restrict it".into()), |part| {
                (part.decision, cause(part, places))
            });
        writeln!(out, "{axis:8}{}  {why}", painted(decision))?;
    }
    let absolute = normalise_from(cwd, path);
    if loaded.policy.workspace.relative(&absolute).is_none() {
        writeln!(out, "The path is outside the workspace, where its contract says nothing.")?;
    }
    Ok(out.flush()?)
}
