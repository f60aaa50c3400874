//! `assent suggest`

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use assent_audit::suggest::{Suggestion, Suggestions, suggest};
use assent_config::Places;
use assent_engine::Engine;
use toml_edit::Key;

use crate::history::Filters;
use crate::output::{DIM, plural, print_report, quoted};

#[derive(clap::Args)]
pub struct Args {
    /// The most rules to propose
    #[arg(short = 'n', long, value_name = "N", default_value_t = 10)]
    limit: usize,
    /// Print the rules as tables of bcode.toml, not as commands that remember them
    #[arg(long, conflicts_with = "json")]
    toml: bool,
    /// Print the rules as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    filters: Filters,
}

pub fn run(args: Args, places: &Places) -> Result<ExitCode> {
    let engine = Engine::new(places.clone());
    let report = args.filters.report(places, |history| suggest(history, &engine, args.limit))?;
    print_report(&report, args.json, |out, report| {
        write_heading(out, report)?;
        if args.toml { write_tables(out, &report.rules) } else { write_commands(out, &report.rules) }
    })?;
    Ok(ExitCode::SUCCESS)
}

/// A comment both to a shell and in TOML.
fn write_heading(
    out: &mut dyn Write,
    Suggestions { prompts, still_asked, saved, rules }: &Suggestions,
) -> io::Result<()> {
    let prompts = plural(*prompts as usize, "prompt");
    let outcome = match rules.len() {
        0 => "No safe rule would save more than one".into(),
        count => format!("{} would save {saved} of them", plural(count, "rule")),
    };
    writeln!(out, "{DIM}# Of {prompts} in the log, the policy would still ask {still_asked}. {outcome}.{DIM:#}")
}

fn write_commands(out: &mut dyn Write, rules: &[Suggestion]) -> io::Result<()> {
    rules.iter().try_for_each(|Suggestion { agent, category, pattern, prompts }| {
        let (agent, pattern) = (quoted(agent), quoted(pattern));
        let command =
            format!("assent permission add --agent={agent} --category {category} --action allow --pattern {pattern}");
        writeln!(out, "{command}  {DIM}# {prompts} prompts{DIM:#}")
    })
}

fn write_tables(out: &mut dyn Write, rules: &[Suggestion]) -> io::Result<()> {
    let mut tables = BTreeMap::<_, Vec<_>>::new();
    rules.iter().for_each(|rule| tables.entry((&rule.agent, rule.category)).or_default().push(rule));
    for ((agent, category), rules) in tables {
        writeln!(out, "\n[agent.{}.permission.{category}]", Key::new(agent))?;
        for Suggestion { pattern, prompts, .. } in rules {
            writeln!(out, "{} = \"allow\"  {DIM}# {prompts} prompts{DIM:#}", Key::new(pattern))?;
        }
    }
    Ok(())
}
