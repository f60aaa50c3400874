//! `assent log --summary`

use std::io::{self, Write};

use assent_audit::summary::{Busy, Counts, Summary, Waiting};
use assent_config::Places;

use super::records::{local, span};
use crate::explain::location;
use crate::output::{BOLD, DIM, brief, plural, shown};

pub fn write(out: &mut dyn Write, summary: &Summary, places: &Places) -> io::Result<()> {
    if summary.unreadable > 0 {
        writeln!(out, "Passed over {}, damaged or of a later version.", plural(summary.unreadable as usize, "line"))?;
    }
    let (Some(from), Some(to)) = (summary.from, summary.to) else {
        return writeln!(out, "No decision in the log matches.");
    };
    let Counts { decisions, allow, ask, deny } = summary.counts;
    writeln!(out, "{BOLD}{}{BOLD:#} from {} to {}", plural(decisions as usize, "decision"), local(from), local(to))?;
    writeln!(out, "  {allow} allowed, {ask} asked, {deny} denied")?;
    write!(out, "  Prompt rate {:.1}%.", 100.0 * summary.prompt_rate)?;
    match summary.asks_without_rule {
        0 => writeln!(out)?,
        count => writeln!(out, " No rule covered {count} of the asks; see `assent suggest`.")?,
    }
    write_waiting(out, &summary.waiting)?;
    write_table(out, "Busiest rules", &summary.rules, |rule| {
        format!("{}  {DIM}{}{DIM:#}", brief(&rule.pattern), location(&rule.file, rule.line, places))
    })?;
    write_table(out, "Agents", &summary.agents, |agent| brief(&agent.name))?;
    write_table(out, "Workspaces", &summary.workspaces, |workspace| shown(&workspace.name, places))
}

fn write_waiting(out: &mut dyn Write, waiting: &Waiting) -> io::Result<()> {
    if waiting.asks == 0 {
        return writeln!(out, "  No ask waited for a person in Assent's queue.");
    }
    let [total, median, longest] = [waiting.total_ms, waiting.median_ms, waiting.longest_ms].map(span);
    writeln!(out, "  {} waited {total} for people (median {median}, longest {longest}):", plural(waiting.asks, "ask"))?;
    let endings: Vec<_> =
        waiting.endings.iter().map(|(how, count)| format!("{count} {how}").replace('_', " ")).collect();
    writeln!(out, "  {}; {} allowed, {} denied.", endings.join(", "), waiting.allowed, waiting.denied)
}

fn write_table<T>(out: &mut dyn Write, title: &str, rows: &[Busy<T>], name: impl Fn(&T) -> String) -> io::Result<()> {
    if !rows.is_empty() {
        writeln!(out, "\n{BOLD}{:>8}{:>8}{:>8}  {title}{BOLD:#}", "allow", "ask", "deny")?;
    }
    rows.iter().try_for_each(|Busy { what, counts: Counts { allow, ask, deny, .. } }| {
        writeln!(out, "{allow:>8}{ask:>8}{deny:>8}  {}", name(what))
    })
}
