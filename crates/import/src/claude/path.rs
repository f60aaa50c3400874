//! Claude Code's paths: gitignore patterns under four anchors.

use std::path::Path;

use assent_policy::pattern::{Dialect, Pattern, literal};
use assent_policy::{Category, Decision};

use crate::Scope;

/// What a single leading `/` stands for, as the start of one of Assent's globs.
pub(crate) struct Anchor(String);

const PROJECT: &str = "./";

impl Anchor {
    pub fn of(file: &Path, scope: &Scope, home: &Path) -> Self {
        let folder = file.parent().unwrap_or(file);
        let directory = match (scope, folder.strip_prefix(home)) {
            (Scope::Project(_), _) => return Self(PROJECT.into()),
            (Scope::User, Ok(rest)) => format!("~{}", literal(Category::Read, &format!("/{}", rest.display()))),
            (Scope::User, Err(_)) => literal(Category::Read, &folder.to_string_lossy()),
        };
        Self(format!("{}/", directory.trim_end_matches('/')))
    }
}

/// Assent's globs for one pattern. `flaw` is set if the pattern does not mean what it seems to.
pub(super) fn globs(pattern: &str, tightens: bool, anchor: &Anchor, flaw: &mut Option<&'static str>) -> Vec<String> {
    let (starts, rest) = if let Some(rest) = pattern.strip_prefix("//") {
        (vec!["/"], rest)
    } else if let Some(rest) = pattern.strip_prefix("~/") {
        (vec!["~/"], rest)
    } else if let Some(rest) = pattern.strip_prefix('/') {
        let is_mistaken = tightens && anchor.0 != PROJECT;
        *flaw = flaw.or(is_mistaken.then_some("a single `/` starts at the settings' folder, not at the root"));
        ([&*anchor.0].into_iter().chain(is_mistaken.then_some("/")).collect(), rest)
    } else {
        relative(pattern, tightens, flaw)
    };
    let mut bodies = vec![without_braces(rest)];
    if tightens && bodies[0] != rest && is_valid(rest) {
        *flaw = flaw.or(Some("braces are plain characters in Claude Code"));
        bodies.push(rest.into());
    }
    if !is_valid(&bodies[0]) {
        *flaw = flaw.or(Some("it is not a valid pattern"));
        bodies = vec![literal(Category::Read, rest).replace("\\*", "*")];
    }
    starts.iter().flat_map(|start| bodies.iter().map(move |body| with_contents(start, body, tightens))).collect()
}

fn relative<'a>(pattern: &'a str, tightens: bool, flaw: &mut Option<&'static str>) -> (Vec<&'static str>, &'a str) {
    let rest = pattern.strip_prefix("./").unwrap_or(pattern);
    if matches!(rest, "." | "~") || rest.split('/').any(|segment| segment == "..") {
        *flaw = flaw.or(Some("`.`, `..` and a bare `~` match no path"));
        return (vec![""], rest);
    }
    let name = rest.strip_suffix("/**").filter(|_| tightens).unwrap_or(rest).trim_end_matches('/');
    let start = match tightens {
        true if rest.starts_with("**/") || rest == "**" => "",
        true if !name.contains('/') && !name.is_empty() => "**/",
        // A leading `**` would reach outside the project.
        false if !name.contains('/') && rest == pattern && rest != "**" => "./**/",
        _ => PROJECT,
    };
    (vec![start], rest)
}

/// A pattern that matches a directory matches everything in it.
fn with_contents(start: &str, body: &str, tightens: bool) -> String {
    let is_contents = body.is_empty() || body.ends_with('/') || body.ends_with("/**") || body == "**";
    let stem = if body == "**" { "" } else { body.strip_suffix("/**").unwrap_or(body).trim_end_matches('/') };
    match stem {
        "" => format!("{start}**"),
        // `**/` is some directory, where a glob's `**` may be none.
        _ if is_contents && !tightens && stem.ends_with("**") => format!("{start}{stem}/*/**"),
        _ if is_contents && !tightens => format!("{start}{stem}/**"),
        _ => format!("{start}{stem}{{,/**}}"),
    }
}

fn without_braces(pattern: &str) -> String {
    let mut escaped = String::new();
    let mut is_escaped = false;
    for character in pattern.chars() {
        if matches!(character, '{' | '}') && !is_escaped {
            escaped.push('\\');
        }
        is_escaped = character == '\\' && !is_escaped;
        escaped.push(character);
    }
    escaped
}

fn is_valid(glob: &str) -> bool {
    glob.is_empty() || Pattern::parse(Dialect::Path, glob, Decision::Deny).is_ok()
}
