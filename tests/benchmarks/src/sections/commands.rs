//! The other commands, on a usual input and on one ten times as large.

use std::fs::File;
use std::process::Stdio;

use anyhow::{Result, ensure};
use serde_json::json;

use crate::report::{alone, time};
use crate::site::Site;
use crate::timing::Times;
use crate::workload::{Workload, command_rules};

/// The arguments, and the file for standard input. `eval` comes first, and writes the log that the others read.
const COMMANDS: &[(&str, &str)] = &[
    ("eval", "calls"),
    ("log --summary", ""),
    ("log", ""),
    ("replay", ""),
    ("suggest", ""),
    ("check ls", ""),
    ("check --no-daemon ls", ""),
    ("filter --grep", "hits"),
    ("status", ""),
    ("reload", ""),
    ("lint", ""),
    ("doctor", ""),
    ("import ~/settings.json", ""),
    ("permission list", ""),
    ("run --explain", ""),
];

pub async fn run(workload: &Workload) -> Result<()> {
    let (usual, large) = (times(workload, 1).await?, times(workload, 10).await?);
    for (((line, _), usual), large) in COMMANDS.iter().zip(usual).zip(large) {
        alone(&format!("`assent {line}`, usual and tenfold"), format!("{}, {}", time(usual), time(large)));
    }
    Ok(())
}

/// At scale 1: 100 rules of each kind, 10,000 calls, 10,000 hits.
async fn times(workload: &Workload, scale: usize) -> Result<Vec<f64>> {
    let site = Site::with_rules(100 * scale)?;
    let _daemon = site.daemon(workload)?;
    let calls = workload.runs(10_000 * scale);
    site.write("calls", &calls.iter().map(|call| format!("{}\n", json!(call))).collect::<String>())?;
    let hits = workload.files[..10_000 * scale].iter().map(|file| format!("{file}:12:let token = next-token: 1;\n"));
    site.write("hits", &hits.collect::<String>())?;
    let allowed: Vec<_> = command_rules(100 * scale).map(|(prefix, _)| format!("Bash({prefix}:*)")).collect();
    site.write("settings.json", &json!({ "permissions": { "allow": allowed } }).to_string())?;

    let mut medians = Vec::new();
    for (line, input) in COMMANDS {
        let mut command = site.command(&workload.assent);
        let home = site.places.home.to_string_lossy();
        command.args(line.replace('~', &home).split(' ')).current_dir(workload.workspace.path());
        command.stdout(Stdio::null()).stderr(Stdio::null());
        let mut times = Times::default();
        let run = async |_| {
            let input = if input.is_empty() { Stdio::null() } else { File::open(site.places.home.join(input))?.into() };
            ensure!(command.stdin(input).status()?.code() != Some(2), "`assent {line}` failed");
            Ok(())
        };
        times.each(0..if *line == "eval" { 1 } else { 5 }, run).await?;
        medians.push(times.median());
    }
    Ok(medians)
}
