//! Guards what governs agents: the policy files, Assent's own files and the hook registrations.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use assent_config::placeholder::is_placeholder;
use assent_config::{Disk, Places, path_text, to_path, trust};
use assent_policy::{CONTRACT_FILES, FileSystem, GOVERNING_FILES, Node, join, parent};
use rustix::fs::Access;

use crate::Request;
use crate::mark::{Cause, EXCEPTION, Found, Layer, Limits, Mark, State, ancestors, may};

const GOVERNS: Cause = Cause::Reason("it governs agents");
/// Of the folders in the names of governing files, these are read only from the home directory.
const HOME_ONLY: [&str; 2] = [".config/", ".copilot/"];
const PROJECT_ONLY: [&str; 2] = [".bcode/", ".github/"];

fn names() -> impl Iterator<Item = &'static str> {
    GOVERNING_FILES.iter().copied().chain(CONTRACT_FILES)
}

/// Whether a folder that holds an entry of this name may be a project with governing files.
pub(crate) fn is_named(name: &str) -> bool {
    name.starts_with(['.', 'o']) && names().any(|known| known.split('/').next() == Some(name))
}

pub(crate) fn guard(request: &Request, found: &mut Found) -> Result<()> {
    let (policy, places) = (&request.loaded.policy, request.places);
    let nested = std::mem::take(&mut found.governing);
    let mut guards = Guards { found, home: &policy.home.real };

    guards.found.hold(&policy.workspace.given);
    for root in [&policy.workspace].into_iter().chain(policy.enclosing.iter().map(|(root, _)| root)) {
        guards.project(&root.real, true)?;
    }
    // Packages ship such files by accident, and a guard would stop a package manager from replacing them.
    let nested = nested.iter().filter(|path| !path.contains("/node_modules/")).map(|path| parent(path));
    // A trusted project's files could grant rights to a later session.
    let trusted = trust::list(places)?.trusted;
    let mut others: Vec<_> =
        nested.chain(ancestors(&policy.workspace.real)).chain(trusted.iter().map(String::as_str)).collect();
    others.sort_unstable();
    others.dedup();
    others.into_iter().try_for_each(|root| guards.project(root, false))?;
    guards.user(places)?;

    for directory in [places.config.join("assent"), places.config.join("bcode"), places.state.clone()] {
        guards.whole(&path_text(&directory), true, true)?;
    }
    // The daemon replaces this file at each save, which would end a guard on the file alone.
    let state_file = path_text(&places.state_file);
    for file in [state_file.to_string(), guards.resolve(&state_file)?] {
        guards.seal(parent(&file), &[&file], true)?;
    }
    policy.protection.paths.iter().try_for_each(|(path, _)| guards.whole(path, false, false))?;

    let folder = |socket: &Path| parent(&path_text(socket)).to_string();
    guards.fix(&folder(&places.control_socket()), Limits::HIDDEN, "it holds the control socket")?;
    guards.fix(&folder(&places.agent_socket()), Limits::READ_ONLY, "it holds the agent socket")?;
    // A daemon that was started with other variables listens in one of the default places.
    let user_runtime = std::env::var("XDG_RUNTIME_DIR")
        .unwrap_or_else(|_| format!("/run/user/{}", rustix::process::getuid().as_raw()));
    for control in [join(&path_text(&places.state), "control"), join(&user_runtime, "assent/control")] {
        if to_path(&control).is_dir() {
            guards.fix(&control, Limits::HIDDEN, "it holds the control socket")?;
        }
    }
    guards.fix(&path_text(&request.executable), Limits::READ_ONLY, "the hooks run it")
}

struct Guards<'a> {
    found: &'a mut Found,
    home: &'a str,
}

impl Guards<'_> {
    /// With `is_active`, what the project does not have yet cannot be created either.
    fn project(&mut self, root: &str, is_active: bool) -> Result<()> {
        if root == self.home || !is_active && !may(root, Access::EXEC_OK) {
            return Ok(());
        }
        let own = names().filter(|name| !HOME_ONLY.iter().any(|folder| name.starts_with(folder)));
        let paths: Vec<_> = own.map(|name| join(root, name)).collect();
        for path in &paths {
            match path.strip_suffix('/') {
                Some(directory) => self.whole(directory, true, is_active)?,
                // A stand-in for a missing file would show in `git status`.
                None if parent(path) == root => self.whole(path, false, false)?,
                None => {
                    let siblings = paths.iter().filter(|other| parent(other) == parent(path));
                    self.seal(parent(path), &siblings.map(String::as_str).collect::<Vec<_>>(), is_active)?;
                }
            }
        }
        Ok(())
    }

    /// An agent keeps its sessions beside its settings, so its folder stays open and each file is guarded alone.
    fn user(&mut self, places: &Places) -> Result<()> {
        let own = names().filter(|name| !PROJECT_ONLY.iter().any(|folder| name.starts_with(folder)));
        let mut paths: Vec<_> = own.map(|name| join(self.home, name)).collect();
        let slash = |path: &Path| if path.extension().is_none() { "/" } else { "" };
        // Only root could create the managed folders, and root has many other ways.
        let moved = places.clients.governing().filter(|path| !path.starts_with("/etc"));
        paths.extend(moved.map(|path| [&path_text(&path), slash(&path)].concat()));
        // An empty stand-in for a contract would be read as one.
        let deepcode = join(self.home, ".deepcode");
        let policy_files: Vec<_> = paths.iter().map(String::as_str).filter(|path| parent(path) == deepcode).collect();
        self.seal(&deepcode, &policy_files, true)?;
        paths.iter().try_for_each(|path| match path.strip_suffix('/') {
            Some(directory) => self.whole(directory, true, true),
            None => self.whole(path, false, parent(path) != self.home),
        })
    }

    /// Makes a path read-only, with the targets of the links in it. With `if_missing`, it cannot be created either.
    fn whole(&mut self, path: &str, is_directory: bool, if_missing: bool) -> Result<()> {
        let Some(real) = self.guard(path, is_directory, if_missing)? else { return Ok(()) };
        let entries = Disk.names(&real, usize::MAX).into_iter().map(|name| join(&real, &name));
        let mut links = entries.filter(|entry| matches!(Disk.node(entry), Node::Link(_)));
        links.try_for_each(|link| self.guard(&link, false, false).map(drop))
    }

    /// Lets nothing be added to a folder or taken from it, and leaves open all that it holds besides `files`.
    fn seal(&mut self, directory: &str, files: &[&str], if_missing: bool) -> Result<()> {
        let Some(real) = self.guard(directory, true, if_missing)? else { return Ok(()) };
        for name in Disk.names(&real, usize::MAX) {
            let (given, path) = (join(directory, &name), join(&real, &name));
            match Disk.node(&path) {
                _ if files.iter().any(|file| file.eq_ignore_ascii_case(&given)) => self.whole(&path, false, true)?,
                node @ (Node::File | Node::Directory) => self.found.marks.push(Mark {
                    is_directory: node == Node::Directory,
                    limits: Limits::NONE,
                    cause: EXCEPTION,
                    ..read_only(path, &real, State::Present)
                }),
                Node::Link(_) | Node::Missing | Node::Unreadable => {}
            }
        }
        Ok(())
    }

    /// Returns the real path of a folder that exists.
    fn guard(&mut self, path: &str, is_directory: bool, if_missing: bool) -> Result<Option<String>> {
        if !if_missing && !to_path(path).exists() {
            return Ok(None);
        }
        let real = self.resolve(path)?;
        let nearest = ancestors(&real).find(|path| Disk.node(path) != Node::Missing).unwrap_or("/").to_owned();
        let is_in_directory = Disk.node(&nearest) == Node::Directory;
        let mark = if is_placeholder(&to_path(&real)) || nearest != real && is_in_directory {
            let is_needed = if_missing && may(&nearest, Access::WRITE_OK);
            let is_directory = if nearest == real { is_in_directory } else { is_directory };
            is_needed.then(|| Mark { is_directory, ..read_only(real.clone(), &real, State::Missing) })
        } else {
            // A file that stands where a folder would be keeps that folder from being made.
            Some(Mark { is_directory: is_in_directory, ..read_only(nearest, &real, State::Present) })
        };
        let exists = mark.as_ref().is_some_and(|mark| mark.is_directory && mark.state == State::Present);
        self.found.marks.extend(mark);
        Ok(exists.then_some(real))
    }

    /// Gives a path these limits, whatever the rules say.
    fn fix(&mut self, path: &str, limits: Limits, why: &'static str) -> Result<()> {
        let path = self.resolve(path)?;
        let (is_directory, cause) = (Disk.node(&path) != Node::File, Cause::Reason(why));
        self.found.marks.push(Mark {
            path,
            is_directory,
            limits,
            cause,
            layer: Layer::Overriding,
            state: State::Present,
        });
        Ok(())
    }

    fn resolve(&mut self, path: &str) -> Result<String> {
        self.found
            .hold(path)
            .with_context(|| format!("cannot guard {path}: it is behind a loop of links or a closed folder"))
    }
}

fn read_only(path: String, guarded: &str, state: State) -> Mark {
    let layer = Layer::Of(Arc::from(["guard ", guarded].concat()));
    Mark { path, is_directory: true, limits: Limits::READ_ONLY, cause: GOVERNS, layer, state }
}
