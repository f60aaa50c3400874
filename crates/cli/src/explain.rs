//! A verdict, part by part, for a person.

use std::io::{self, Write};

use assent_config::Places;
use assent_policy::{Part, Rule, Verdict, printable};

use crate::output::{BOLD, DIM, painted, shown};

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
    let file = shown(&*rule.file, places);
    if rule.line == 0 { format!("({file})") } else { format!("{file}:{}", rule.line) }
}
