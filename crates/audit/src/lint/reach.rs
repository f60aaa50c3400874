//! Rules that match less, or far more, than they seem to.

use assent_config::Disk;
use assent_policy::remember::runs_its_input;
use assent_policy::{Act, Anchor, Category, Decision, Entry, FileSystem, Node, Source, normalise};

use super::table::Table;
use super::witness::Shape;
use super::{Check, Warning};

pub(super) fn misses(table: &Table, entry: &Entry) -> Option<Warning> {
    match table.category {
        _ if entry.pattern.is_catch_all => None,
        _ if table.holds_paths() => missed_path(table, entry).or_else(|| outside_contract(table, entry)),
        Category::Command => spans_commands(table, entry).or_else(|| missed_arguments(table, entry)),
        _ => None,
    }
}

/// The example is something that the rule was probably meant for, and that does not get its decision.
fn miss(table: &Table, entry: &Entry, text: &str, message: String) -> Option<Warning> {
    let falls_short =
        |got| if entry.decision() == Decision::Allow { got != Decision::Allow } else { got < entry.decision() };
    // Where a more specific rule decides, the author has thought of the case.
    let is_overruled = table.winner(text).is_some_and(|winner| winner.rule.pattern.len() > entry.rule.pattern.len());
    let example = table.example(text, falls_short).filter(|_| !table.matches(entry, text) && !is_overruled)?;
    Some(Warning::new(Check::GlobMisses, entry, message, example))
}

fn missed_path(table: &Table, entry: &Entry) -> Option<Warning> {
    let (glob, policy) = (&*entry.rule.pattern, table.policy);
    let (anchor, sample) = entry.pattern.samples("x").next()?;
    let path = normalise(&(anchor.prefix(&policy.workspace, &policy.home) + &sample));
    let in_workspace = |relative: &str| normalise(&format!("{}/{relative}", policy.workspace.real));
    let (text, tightens) = (&*entry.pattern.text, entry.decision() != Decision::Allow);
    let try_path = |path: String, fault: &str, fix: String| {
        // A settings.json wraps its glob in the name of a tool.
        let fix =
            if table.source == Source::ToolRule { glob.replace(text.trim_start_matches("**/"), &fix) } else { fix };
        miss(table, entry, &path, format!("{fault}; write `{fix}`"))
    };

    let top = sample.split('/').next().unwrap_or_default();
    if anchor == Anchor::Root
        && Disk.node(&format!("/{top}")) == Node::Missing
        && Disk.node(&in_workspace(top)) != Node::Missing
    {
        return try_path(
            in_workspace(&sample),
            "starts at the root of the disk, not of the workspace",
            text[1..].into(),
        );
    }
    if text.ends_with('/') || entry.pattern.is_exact && Disk.node(&path) == Node::Directory {
        let fix = format!("{}/**", text.trim_end_matches('/'));
        return try_path(format!("{path}/x"), "matches a folder, but nothing in it", fix);
    }
    if tightens && text.ends_with("/*") {
        return try_path(format!("{path}/x"), "does not match what is in the folders below", format!("{text}*"));
    }
    // A lone name may well mean the one at the top, as `Cargo.lock` does, unless it is a secret or a kind of file.
    let is_general = table.category == Category::Read || text.starts_with('*') || text.starts_with(".env");
    let is_shallow = tightens && is_general && anchor == Anchor::Workspace && !text.contains('/');
    is_shallow.then(|| {
        try_path(
            in_workspace(&format!("sub/{sample}")),
            "matches only at the top of the workspace",
            format!("**/{text}"),
        )
    })?
}

fn outside_contract(table: &Table, entry: &Entry) -> Option<Warning> {
    let is_outside = |(anchor, _)| matches!(anchor, Anchor::Root | Anchor::Home | Anchor::Above(_));
    let is_lost = table.source == Source::Contract && entry.pattern.samples("").all(is_outside);
    let text =
        Shape::of(table, entry).texts(table).find(|text| is_lost && table.policy.workspace.relative(text).is_none())?;
    let message = "can never win here, since a contract is silent outside the workspace; move it to bcode.toml";
    Some(Warning::new(Check::NeverWins, entry, message.into(), table.example(&text, |got| got < entry.decision())?))
}

/// An allow is matched against one command at a time, without its redirections.
fn spans_commands(table: &Table, entry: &Entry) -> Option<Warning> {
    let has_operator = entry.decision() == Decision::Allow && entry.pattern.text.contains(['|', ';', '&', '>', '<']);
    let text = Shape::of(table, entry).texts(table).next().filter(|_| has_operator)?;
    let verdict = table.verdict(&text).filter(|verdict| verdict.decision != Decision::Allow && !verdict.firm)?;
    let is_split = verdict.parts.iter().all(|part| part.action != Act::Run || part.subject != text);
    let message = "can never win, since each command is judged alone and without its redirections; allow each one";
    is_split.then(|| Warning::new(Check::NeverWins, entry, message.into(), (table.call(&text), verdict.decision)))
}

/// Nobody means to stop `sudo` or `rm -rf` only when nothing follows.
fn missed_arguments(table: &Table, entry: &Entry) -> Option<Warning> {
    let mut words = entry.pattern.text.split(' ').skip(1);
    let is_bare =
        entry.pattern.is_exact && entry.decision() == Decision::Deny && words.all(|word| word.starts_with('-'));
    let message = "matches only this exact command; add ` *` to match its arguments too";
    is_bare.then(|| miss(table, entry, &format!("{} x", entry.pattern.head()), message.into()))?
}

pub(super) fn runs_anything(table: &Table, entry: &Entry) -> Option<Warning> {
    let pattern = &entry.pattern;
    let text = match pattern.text.strip_suffix('*').map(str::trim_end) {
        _ if table.category != Category::Command || table.holds_paths() || entry.decision() != Decision::Allow => {
            return None;
        }
        _ if pattern.is_exact && runs_its_input(pattern.head()) => format!("{} <<< anything", pattern.head()),
        Some("") => "anything else".into(),
        Some(prefix) if !prefix.contains('*') && assent_shell::runs_anything(prefix) => {
            format!("{prefix} anything else")
        }
        _ => return None,
    };
    let example = table.example(&text, |got| got == Decision::Allow)?;
    let message = "amounts to allowing any code, which no deny can see into; name the scripts or subcommands";
    Some(Warning::new(Check::RunsAnything, entry, message.into(), example))
}
