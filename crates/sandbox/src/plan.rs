//! Folds marks into the fewest mounts. Nothing here looks at the disk.

use std::cmp::Ordering;

use anyhow::{Result, ensure};
use foldhash::{HashMap, HashSet};
use serde::Serialize;

use crate::mark::{Cause, EXCEPTION, Found, Layer, Limits, Mark, State, ancestors, holds};

/// The kernel's default limit is 100,000, which the system's own mounts count towards.
const MAX_MOUNTS: usize = 50_000;

/// Paths hold no links, and a folder comes before what it holds.
#[derive(Debug, Default, Serialize)]
pub struct Plan {
    pub mounts: Vec<Mount>,
    /// Folders that cannot be renamed, since a rule would no longer match what they hold.
    pub pins: Vec<String>,
    /// Symbolic links that cannot be removed or replaced.
    pub links: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Mount {
    pub path: String,
    pub is_directory: bool,
    #[serde(flatten)]
    pub limits: Limits,
    /// The path does not exist, and an empty stand-in keeps it from being created.
    pub is_placeholder: bool,
    #[serde(flatten)]
    pub cause: Cause,
    /// The limits of the folder that holds it.
    #[serde(skip)]
    pub(crate) above: Limits,
}

impl Plan {
    pub(crate) fn new(Found { mut marks, mut links, .. }: Found) -> Result<Self> {
        marks.sort_by(|a, b| tree_order(&a.path, &b.path));
        let mounts = fold(&marks);
        let limits: HashMap<_, _> = mounts.iter().map(|mount| (&*mount.path, mount.limits)).collect();
        let is_changeable = |path: &str| {
            let folder = ancestors(path).skip(1).find_map(|folder| limits.get(folder));
            !limits.contains_key(path) && folder.is_none_or(|limits| !limits.read_only)
        };
        links.retain(|link| is_changeable(link));
        links.sort_by(|a, b| tree_order(a, b));
        links.dedup();
        let held = mounts.iter().map(|mount| &mount.path).chain(&links);
        let folders: HashSet<_> =
            held.flat_map(|path| ancestors(path).skip(1)).filter(|folder| *folder != "/").collect();
        let mut pins: Vec<_> = folders.into_iter().filter(|folder| is_changeable(folder)).map(String::from).collect();
        pins.sort_by(|a, b| tree_order(a, b));
        let count = mounts.len() + pins.len() + links.len();
        ensure!(
            count <= MAX_MOUNTS,
            "the denies need {count} mounts, and the limit is {MAX_MOUNTS}; deny whole folders"
        );
        Ok(Self { mounts, pins, links })
    }
}

/// `marks` are in tree order.
fn fold(marks: &[Mark]) -> Vec<Mount> {
    let together = |layers: &[&Mark]| layers.iter().fold(Limits::NONE, |all, mark| all.and(mark.limits));
    let mut mounts = Vec::new();
    // The marked folders above the current path, each with the mark of every layer that limits it.
    let mut stack: Vec<(&str, Vec<&Mark>)> = Vec::new();
    for here in marks.chunk_by(|a, b| a.path == b.path) {
        let Mark { path, is_directory, .. } = &here[0];
        while stack.pop_if(|(folder, _)| !holds(folder, path)).is_some() {}
        let mut layers = stack.last().map(|(_, layers)| layers.clone()).unwrap_or_default();
        let above = together(&layers);
        layers.retain(|old| here.iter().all(|new| new.layer != old.layer || new.layer == Layer::Overriding));
        layers.extend(here.iter().filter(|mark| mark.limits != Limits::NONE));
        if let Some(overriding) = here.iter().find(|mark| mark.layer == Layer::Overriding) {
            layers = vec![overriding];
        }
        let limits = together(&layers);
        let has = |state| here.iter().any(|mark| mark.state == state);
        let is_needed = if has(State::Missing) { !above.read_only } else { limits != above || has(State::MountPoint) };
        if is_needed {
            let strictest = layers.iter().max_by_key(|mark| mark.limits == limits);
            let cause = strictest.map_or(EXCEPTION, |mark| mark.cause.clone());
            let (is_directory, is_placeholder) = (*is_directory, has(State::Missing));
            mounts.push(Mount { path: path.clone(), is_directory, limits, is_placeholder, cause, above });
        }
        stack.push((path, layers));
    }
    mounts
}

/// What a folder holds follows it directly, so `a/b` comes before `a.b`.
fn tree_order(a: &str, b: &str) -> Ordering {
    a.split('/').cmp(b.split('/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mark(path: &str, limits: Limits, layer: Layer, state: State) -> Mark {
        Mark { path: path.into(), is_directory: true, limits, cause: EXCEPTION, layer, state }
    }

    fn by_rule(path: &str, limits: Limits) -> Mark {
        mark(path, limits, Layer::Rules, State::Present)
    }

    fn plan(marks: Vec<Mark>, links: &[&str]) -> Plan {
        Plan::new(Found { marks, links: links.iter().map(|link| link.to_string()).collect(), governing: Vec::new() })
            .unwrap()
    }

    fn mounts(marks: Vec<Mark>) -> Vec<String> {
        plan(marks, &[]).mounts.iter().map(|mount| format!("{} {}", mount.path, mount.limits)).collect()
    }

    #[test]
    fn an_exception_lifts_only_its_own_layer() {
        let guard = |path, limits| mark(path, limits, Layer::Of("guard".into()), State::Present);
        let marks = vec![
            by_rule("/w/a/b", Limits::NONE),
            by_rule("/w/a.b", Limits::NONE),
            by_rule("/w/a", Limits::HIDDEN),
            guard("/w", Limits::READ_ONLY),
            guard("/w/a", Limits::NONE),
            guard("/w/c/d", Limits::READ_ONLY),
            by_rule("/w/c", Limits::NONE),
        ];
        assert_eq!(mounts(marks), ["/w read-only", "/w/a hidden", "/w/a/b open"]);
    }

    #[test]
    fn the_agent_socket_shows_through_a_hidden_home() {
        let socket = mark("/h/run", Limits::READ_ONLY, Layer::Overriding, State::Present);
        assert_eq!(mounts(vec![socket, by_rule("/h", Limits::HIDDEN)]), ["/h hidden", "/h/run read-only"]);
    }

    #[test]
    fn only_what_could_be_created_gets_a_placeholder() {
        let missing = |path: &str| mark(path, Limits::READ_ONLY, Layer::Of(path.into()), State::Missing);
        let marks = vec![missing("/w/a"), missing("/w/a/b"), by_rule("/w/c", Limits::HIDDEN), missing("/w/c/d")];
        assert_eq!(mounts(marks), ["/w/a read-only", "/w/c hidden"]);
    }

    #[test]
    fn every_folder_and_link_that_could_be_moved_is_held() {
        let marks = vec![by_rule("/w/a/b", Limits::READ_ONLY), by_rule("/w/a/b/c/d", Limits::HIDDEN)];
        let plan = plan(marks, &["/w/a/b/link", "/h/x/link"]);
        assert_eq!(
            (plan.pins, plan.links),
            (["/h", "/h/x", "/w", "/w/a"].map(String::from).into(), vec!["/h/x/link".into()])
        );
    }
}
