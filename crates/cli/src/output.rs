//! How results are printed.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anstyle::{AnsiColor, Style};
use assent_config::Places;
use assent_policy::{Decision, printable};
use serde::Serialize;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();

/// Standard output, with colour only on a terminal. Flush it, or a failure to write goes unseen.
pub fn stdout() -> impl Write {
    BufWriter::new(anstream::stdout().lock())
}

/// Prints one value as one line of JSON.
pub fn print_json(value: &impl Serialize) -> io::Result<()> {
    assent_log::to_json(io::stdout().lock(), value)
}

/// Prints a result of one sentence, or `json` in its place.
pub fn print_outcome(sentence: &str, json: Option<impl Serialize>) -> io::Result<()> {
    json.map_or_else(|| writeln!(io::stdout(), "{}", printable(sentence)), |json| print_json(&json))
}

/// Says something on standard error, which may be closed.
pub fn tell(message: impl Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

pub fn style_of(decision: Decision) -> Style {
    let colour = match decision {
        Decision::Allow => AnsiColor::Green,
        Decision::Ask => AnsiColor::Yellow,
        Decision::Deny => AnsiColor::Red,
    };
    colour.on_default().bold()
}

/// Five columns wide, in its colour.
pub fn painted(decision: Decision) -> String {
    let style = style_of(decision);
    format!("{style}{decision:5}{style:#}")
}

/// A path that is safe to print, with `~` for the home directory.
pub fn shown(path: impl AsRef<Path>, places: &Places) -> String {
    let path = path.as_ref();
    let short = path.strip_prefix(&places.home).map_or_else(|_| path.into(), |rest| Path::new("~").join(rest));
    printable(&short.to_string_lossy()).into_owned()
}

pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// An agent's text, safe to print and short enough for a line of a list.
pub fn brief(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(120)];
    format!("{}{}", printable(start), if start.len() < text.len() { "…" } else { "" })
}

/// Prints a report as JSON, or else as `write` spells it.
pub fn print_report<T: Serialize>(
    report: &T,
    json: bool,
    write: impl FnOnce(&mut dyn Write, &T) -> io::Result<()>,
) -> io::Result<()> {
    if json {
        return print_json(report);
    }
    let mut out = stdout();
    write(&mut out, report)?;
    out.flush()
}

/// One word of a shell command.
pub fn quoted(word: &str) -> String {
    shlex::try_quote(word).unwrap_or_default().into()
}
