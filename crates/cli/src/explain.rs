//! A verdict, part by part, for a person.

use std::io::{self, Write};

use assent_config::Places;
use assent_policy::{Part, Rule, Source, ToolKind, Verdict, canonical_tool, printable};

use crate::output::{BOLD, DIM, brief, painted, shown};

pub fn verdict(out: &mut impl Write, verdict: &Verdict, places: &Places) -> io::Result<()> {
    writeln!(out, "{} {}", painted(verdict.decision), printable(&verdict.reason))?;
    if verdict.parts.len() > 1 {
        writeln!(out)?;
        verdict.parts.iter().try_for_each(|one| part(out, one, places))?;
    } else if let Some(rule) = &verdict.rule {
        writeln!(out, "      {DIM}{}{DIM:#}", origin(rule, places))?;
    }
    verdict.notes.iter().try_for_each(|note| writeln!(out, "\n{BOLD}note{BOLD:#}  {}", printable(note)))
}

fn part(out: &mut impl Write, part: &Part, places: &Places) -> io::Result<()> {
    writeln!(out, "  {} {:7} {BOLD}{}{BOLD:#}", painted(part.decision), part.action, printable(&part.subject))?;
    writeln!(out, "{:16}{}", "", cause(part, places))
}

/// Why a part has its verdict, and where that is written.
pub fn cause(part: &Part, places: &Places) -> String {
    let origin = part.rule.as_ref().map(|rule| format!("  {DIM}{}{DIM:#}", origin(rule, places)));
    format!("{}{}", printable(&part.reason), origin.unwrap_or_default())
}

pub fn origin(rule: &Rule, places: &Places) -> String {
    location(&rule.file, rule.line, places)
}

/// A rule that is in no file has line zero.
pub fn location(file: &str, line: u32, places: &Places) -> String {
    let file = shown(file, places);
    if line == 0 { format!("({file})") } else { format!("{file}:{line}") }
}

/// What decided, where no rule did.
pub fn source_words(source: Source) -> String {
    if source == Source::Fallback { "no rule".into() } else { source.to_string().replace('_', " ") }
}

/// A logged call in one short line. A command or a tool's name speaks for itself.
pub fn call_words(tool: &str, subject: &str) -> String {
    match ToolKind::of(tool) {
        ToolKind::Command | ToolKind::Other => brief(subject),
        _ => format!("{DIM}{}{DIM:#} {}", canonical_tool(tool).rsplit('.').next().unwrap_or_default(), brief(subject)),
    }
}
