//! `assent import`

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use assent_config::Places;
use assent_import::{Import, Scope};
use serde_json::json;

use crate::asker::absolute;
use crate::keeper::nudge;
use crate::output::{plural, print_json, shown, tell};

#[derive(clap::Args)]
pub struct Args {
    /// A Claude Code settings.json, or an opencode.json
    file: PathBuf,
    /// Add the rules to Assent's files, in place of printing them
    #[arg(long)]
    write: bool,
    /// Make them the user's rules [default: they apply where the file does]
    #[arg(long, conflicts_with = "project")]
    user: bool,
    /// Make them this project's rules
    #[arg(long, value_name = "DIR")]
    project: Option<String>,
    /// Print the rules and the notes as JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args, places: &Places) -> Result<ExitCode> {
    let mut scope = args.user.then_some(Scope::User);
    if let Some(directory) = args.project {
        let directory = PathBuf::from(absolute(&directory)?);
        ensure!(directory.is_dir(), "{} is not a directory", directory.display());
        scope = Some(Scope::of_directory(&directory, places));
    }
    let mut import = Import::read(&args.file, scope, places)?;
    let added = args.write.then(|| import.write(places)).transpose()?;
    if args.write {
        nudge(places).await;
    }
    let (origin, file, notes) = (import.origin(), import.destination(places), &import.notes);
    if args.json {
        print_json(&json!({ "origin": origin, "file": file, "rules": import.text(), "added": added, "notes": notes }))?;
        return Ok(ExitCode::SUCCESS);
    }
    if !args.write {
        io::stdout().write_all(import.text().as_bytes())?;
    }
    notes.iter().for_each(tell);
    let file = shown(file, places);
    match added {
        None => tell(format_args!("Nothing was written. With --write, these {origin} rules are added to {file}.")),
        Some(0) => writeln!(io::stdout(), "Nothing to add to {file}.")?,
        Some(added) => writeln!(io::stdout(), "Added {} to {file}.", plural(added, "rule"))?,
    }
    if args.write && import.needs_trust(places) {
        tell("The project is not trusted, so its allows wait for `assent trust`. Its denies and asks are in force.");
    }
    Ok(ExitCode::SUCCESS)
}
