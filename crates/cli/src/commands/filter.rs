//! `assent filter`

use std::io::{self, BufWriter, Read, Write};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use assent_config::{Listings, Places, to_bytes, to_text};
use assent_hooks::ripgrep::Message;
use assent_policy::hits::{Hits, Layout};
use assent_policy::{Call, printable};
use serde_json::json;

use crate::asker::Asker;
use crate::evaluator::Route;
use crate::output::{print_json, tell};

#[derive(clap::Args)]
pub struct Args {
    /// The input is the output of grep or rg: `path:line:text`, with any context lines
    #[arg(long, group = "layout")]
    grep: bool,
    /// The input is the output of `rg --json`
    #[arg(long, group = "layout")]
    rg_json: bool,
    /// Each path ends in NUL, as from `find -print0`
    #[arg(short = '0', long, group = "layout")]
    null: bool,
    #[command(flatten)]
    asker: Asker,
    #[command(flatten)]
    route: Route,
    /// Print one JSON object with the results that were kept and the count of the others
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args, places: &Places) -> Result<ExitCode> {
    let asker = args.asker.make(Call::default())?;
    let mut evaluator = args.route.open(places).await?;
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input).context("cannot read standard input")?;
    let input = input.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&input);
    // In text, a NUL stands before a stray byte, so a real one is spelt in that way too.
    let pieces: Vec<_> = input.split(|byte| *byte == 0).map(to_text).collect();
    let text = if args.null { String::new() } else { pieces.join("\0\0") };
    let hits = if args.null {
        let paths = pieces.iter().filter(|path| !path.is_empty());
        Hits::of_records(paths.map(|path| (&**path, Some(path.to_string()), false)))
    } else if args.rg_json {
        Hits::of_records(text.split_inclusive('\n').zip(1..).map(rg_record).collect::<Result<Vec<_>>>()?)
    } else {
        ensure!(args.grep || pieces.len() == 1, "the input holds NUL characters; use -0 for paths that end in one");
        ensure!(text.lines().next().and_then(Message::parse).is_none(), "the input is JSON from rg; use --rg-json");
        let (files, cwd) = (Listings::default(), if asker.cwd.is_empty() { &asker.workspace } else { &asker.cwd });
        let exists =
            |path: &str| files.holds_file(&if path.starts_with('/') { path.into() } else { [cwd, "/", path].concat() });
        Hits::parse(&text, if args.grep { Layout::Grep } else { Layout::Paths }, exists)
    };
    let filtered = evaluator.filter(&asker, &hits.paths).await?;
    let (kept, withheld) = hits.kept(&filtered);
    let count_line = filtered.count_line(withheld);
    if args.json {
        let kept: Vec<_> = kept.iter().map(|line| line.trim_end_matches(['\r', '\n'])).collect();
        print_json(&json!({ "kept": kept, "withheld": withheld, "count_line": count_line, "notes": filtered.notes }))?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    for record in &kept {
        out.write_all(&to_bytes(record))?;
        out.write_all(if args.null {
            b"\0"
        } else if record.ends_with('\n') {
            b""
        } else {
            b"\n"
        })?;
    }
    match count_line {
        Some(line) if args.null || args.rg_json => tell(line),
        Some(line) => writeln!(out, "{line}")?,
        None => {}
    }
    out.flush()?;
    filtered.notes.iter().for_each(|note| tell(printable(note)));
    Ok(ExitCode::SUCCESS)
}

/// A line of `rg --json`, the file that it is about, and whether it only goes with a match.
fn rg_record((line, number): (&str, usize)) -> Result<(&str, Option<String>, bool)> {
    let message = if line.trim().is_empty() { Some(Message::default()) } else { Message::parse(line) };
    let Message { path, is_match } =
        message.with_context(|| format!("line {number} is not a message of `rg --json`"))?;
    Ok((line, path, !is_match))
}
