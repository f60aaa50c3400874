//! What each known program does with its arguments. The facts are in `table/`, whose format `docs/shell.md` gives.
//!
//! A process that decides once must not pay for the whole table, so an entry is read when it is first needed.

mod entry;
mod roles;
pub mod variables;

use std::sync::{LazyLock, OnceLock};

pub use entry::{Program, Switch, Takes};
use foldhash::{HashMap, HashMapExt};
pub use roles::{Role, Roles};

const TABLE: &str = concat!(
    include_str!("table/shell.txt"),
    include_str!("table/wrappers.txt"),
    include_str!("table/text.txt"),
    include_str!("table/files.txt"),
    include_str!("table/system.txt"),
    include_str!("table/git.txt"),
    include_str!("table/services.txt"),
    include_str!("table/toolchains.txt"),
);

struct Index {
    names: HashMap<&'static str, usize>,
    entries: Vec<(&'static str, OnceLock<Box<Program>>)>,
}

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let mut index = Index { names: HashMap::with_capacity(1792), entries: Vec::with_capacity(640) };
    for (names, body) in sections(TABLE) {
        index.names.extend(names.map(|name| (name, index.entries.len())));
        index.entries.push((body, OnceLock::new()));
    }
    index
});

/// Each `[name, name]` of a table, with the lines under it.
fn sections(table: &'static str) -> impl Iterator<Item = (impl Iterator<Item = &'static str>, &'static str)> {
    table.split('[').filter_map(|section| {
        let (names, body) = section.split_once(']')?;
        Some((names.split(',').map(str::trim_ascii), body))
    })
}

fn body(name: &str) -> Option<&'static str> {
    INDEX.names.get(name).map(|&at| INDEX.entries[at].0)
}

/// `name` may be a subcommand, such as `git log`.
pub fn find(name: &str) -> Option<&'static Program> {
    let (body, program) = &INDEX.entries[*INDEX.names.get(name)?];
    let unreadable = |_| {
        let mut program = Program::default();
        program.traits |= Role::Unseen;
        program
    };
    Some(program.get_or_init(|| Box::new(Program::parse(body).unwrap_or_else(unreadable))))
}

/// A program by the name that it is run under, with the name that the table has for it: `python3.12` is `python`.
pub fn identify(name: &str) -> Option<(&str, &'static Program)> {
    let named = |name| Some((name, find(name)?));
    named(name).or_else(|| named(name.trim_end_matches(|c: char| c.is_ascii_digit() || matches!(c, '.' | '-'))))
}

/// Whether some subcommand of `path` runs a command or code of the caller's choice.
pub fn has_runner(path: &str) -> bool {
    let below = INDEX.names.keys().filter(|name| name.strip_prefix(path).is_some_and(|rest| rest.starts_with(' ')));
    below.filter_map(|name| find(name)).any(|program| program.traits.has(Role::Runs) || program.wraps())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_entry_can_be_read_and_has_its_own_name() {
        let mut seen = std::collections::HashSet::new();
        for (names, body) in sections(TABLE) {
            assert_eq!(Program::parse(body).err(), None);
            for name in names {
                assert!(seen.insert(name), "{name} is listed twice");
                if let Some((parent, _)) = name.rsplit_once(' ') {
                    assert!(find(parent).is_some_and(Program::has_subcommands), "{name} cannot be reached");
                }
            }
        }
    }
}
