//! What the evaluator needs from the file system: following links and expanding globs.

use std::borrow::Cow;
use std::cell::Cell;

use crate::Decision;
use crate::path::{Root, beneath, join, normalise, parent};
use crate::pattern::{Dialect, Pattern, Subject};

/// Linux's own limits for one path.
const MAX_LINKS: usize = 40;
const MAX_PATH_LEN: usize = 4096;
/// The most directory entries that the globs of one call may look at.
pub(crate) const MAX_GLOB_ENTRIES: usize = 200_000;

/// What is at a path, without following a link at its end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    Missing,
    File,
    Directory,
    Link(String),
    /// The file system would not say.
    Unreadable,
}

/// Paths are absolute. A byte that is not UTF-8 is spelt as NUL followed by the character with that number.
pub trait FileSystem {
    fn node(&self, path: &str) -> Node;
    /// At most `limit` of the names in a directory; none if it cannot be listed.
    fn names(&self, directory: &str, limit: usize) -> Vec<String>;
}

/// A file system with nothing in it, under which paths are judged by their text alone.
pub struct NoFiles;

impl FileSystem for NoFiles {
    fn node(&self, _: &str) -> Node {
        Node::Missing
    }

    fn names(&self, _: &str, _: usize) -> Vec<String> {
        Vec::new()
    }
}

/// A path under both of the readings that are judged.
#[derive(Clone, Debug)]
pub(crate) struct Located {
    /// Normalised as text.
    pub text: String,
    /// As the kernel would resolve it, if that differs.
    pub real: Option<String>,
    /// What else it is called on the way through its links.
    pub hops: Vec<String>,
    /// What is there; `Unreadable` if the path cannot be resolved.
    pub node: Node,
}

impl Located {
    pub fn readings(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&*self.text).chain(self.real.as_deref())
    }

    /// A name in this directory, taken to be missing.
    pub fn join(&self, name: &str) -> Self {
        let join = |directory: &str| join(directory, name);
        let hops = self.hops.iter().map(|hop| join(hop)).collect();
        Self { text: join(&self.text), real: self.real.as_deref().map(join), hops, node: Node::Missing }
    }
}

/// Finds the paths of one call.
pub(crate) struct Locator<'a> {
    files: &'a dyn FileSystem,
    pub workspace: &'a Root,
    pub home: &'a Root,
    pub cwd: &'a str,
    entries_left: Cell<usize>,
}

impl<'a> Locator<'a> {
    pub fn new(files: &'a dyn FileSystem, workspace: &'a Root, home: &'a Root, cwd: &'a str) -> Self {
        let cwd = if cwd.is_empty() { &workspace.given } else { cwd };
        Self { files, workspace, home, cwd, entries_left: Cell::new(MAX_GLOB_ENTRIES) }
    }

    pub fn locate(&self, path: &str) -> Located {
        let absolute: Cow<str> = match path.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => [&self.home.given, rest].concat().into(),
            _ if path.starts_with('/') => path.into(),
            _ => [self.cwd, "/", path].concat().into(),
        };
        // The workspace was resolved when its policy was loaded.
        let known = beneath(&self.workspace.given, &absolute, false).map(|rest| (&*self.workspace.real, rest));
        let (start, rest) = known.unwrap_or(("", &absolute));
        let mut hops = Vec::new();
        let (text, real, node) = match resolve(self.files, start, rest, self.cwd, |hop| hops.push(normalise(hop))) {
            None => (normalise(&absolute), None, Node::Unreadable),
            Some((real, node)) if real == absolute || real == normalise(&absolute) => (real, None, node),
            Some((real, node)) => {
                let text = normalise(&absolute);
                let text = self.through_alias(&text).unwrap_or(text);
                let real = (real != text).then_some(real);
                (text, real, node)
            }
        };
        hops.retain(|hop| *hop != text);
        Located { text, real, hops, node }
    }

    /// Locates a path whose directory is known, unless its last name is one that leads elsewhere.
    pub fn locate_in(&self, directory: &Located, name: &str) -> Option<Located> {
        let is_plain = directory.node == Node::Directory && !matches!(name, "" | "." | "..");
        let path = is_plain.then(|| directory.join(name))?;
        match self.files.node(path.real.as_ref().unwrap_or(&path.text)) {
            Node::Link(_) | Node::Unreadable => None,
            node => Some(Located { node, ..path }),
        }
    }

    /// A path that enters the workspace or the home directory through a link is respelt from that directory.
    fn through_alias(&self, text: &str) -> Option<String> {
        if self.workspace.relative(text).is_some() {
            return None;
        }
        text.match_indices('/').map(|(end, _)| end).chain([text.len()]).skip(1).find_map(|end| {
            let (real, _) = resolve(self.files, "", &text[..end], self.cwd, |_| {})?;
            let is_alias = *real != text[..end] && (*real == *self.workspace.real || *real == *self.home.real);
            is_alias.then(|| real + &text[end..])
        })
    }

    /// The paths that bash would give for an absolute glob, or `None` past the limit.
    pub fn expand(&self, glob: &str) -> Option<Vec<String>> {
        let mut paths = vec![String::new()];
        for segment in glob.split('/').filter(|segment| !segment.is_empty()) {
            let pattern = Pattern::parse(Dialect::FileName, segment, Decision::Deny);
            // A class that cannot be compiled is taken to match every name.
            let pattern = pattern.or_else(|_| Pattern::parse(Dialect::FileName, "*", Decision::Deny)).ok()?;
            if pattern.is_exact {
                paths.iter_mut().for_each(|path| path.extend(["/", pattern.head()]));
                continue;
            }
            // In zsh, and in bash with `globstar`, it stands for any number of directories.
            if segment == "**" {
                paths = self.with_all_below(paths)?;
                continue;
            }
            let mut found = Vec::new();
            for directory in &paths {
                let names = self.names(directory)?;
                let visible = names.iter().filter(|name| !name.starts_with('.') || pattern.head().starts_with('.'));
                found.extend(
                    visible
                        .filter(|name| pattern.matches(Subject::Text(name)))
                        .map(|name| format!("{directory}/{name}")),
                );
            }
            paths = found;
        }
        Some(paths)
    }

    fn names(&self, directory: &str) -> Option<Vec<String>> {
        let names = self.files.names(&format!("{directory}/"), self.entries_left.get());
        self.entries_left.set(self.entries_left.get().checked_sub(names.len() + 1)?);
        Some(names)
    }

    /// Links are listed, and not followed.
    fn with_all_below(&self, mut paths: Vec<String>) -> Option<Vec<String>> {
        let (given, mut next) = (paths.len(), 0);
        while let Some(path) = paths.get(next).cloned() {
            if next < given || self.files.node(&path) == Node::Directory {
                let visible = self.names(&path)?.into_iter().filter(|name| !name.starts_with('.'));
                paths.extend(visible.map(|name| format!("{path}/{name}")));
            }
            next += 1;
        }
        Some(paths)
    }
}

/// Resolves an absolute path component by component, as the kernel would, even if its end does not exist yet.
pub fn real_path(files: &dyn FileSystem, path: &str) -> Option<String> {
    resolve(files, "", path, "/", |_| {}).map(|(path, _)| path)
}

/// Names are so short that a plain loop beats `split`.
fn first_name(path: &str) -> &str {
    &path[..path.bytes().position(|byte| byte == b'/').unwrap_or(path.len())]
}

/// `start` holds no link. `on_link` is given the whole path as it stands at each link.
fn resolve(
    files: &dyn FileSystem,
    start: &str,
    rest: &str,
    cwd: &str,
    mut on_link: impl FnMut(&str),
) -> Option<(String, Node)> {
    if rest.len() > MAX_PATH_LEN {
        return None;
    }
    let mut path = String::with_capacity(start.len() + rest.len() + 1);
    path.push_str(start.trim_end_matches('/'));
    let (mut pending, mut at) = (Cow::Borrowed(rest), 0);
    let (mut node, mut links) = (Node::Directory, 0);
    while let Some(name) = pending.get(at..).map(first_name) {
        at += name.len() + 1;
        match name {
            "" | "." => continue,
            ".." => {
                path.truncate(parent(&path).trim_end_matches('/').len());
                node = Node::Directory;
                continue;
            }
            name => path.extend(["/", name]),
        }
        if node != Node::Directory {
            node = Node::Missing;
            continue;
        }
        // These name the process that opens them, which is not this one.
        node = match path.strip_prefix("/proc/self").or_else(|| path.strip_prefix("/proc/thread-self")) {
            Some("") => Node::Directory,
            Some("/cwd") => Node::Link(cwd.into()),
            Some(rest) if rest.starts_with("/fd/") || rest.starts_with("/task/") => return None,
            _ => files.node(&path),
        };
        match node {
            Node::Unreadable => return None,
            Node::Link(_) if links == MAX_LINKS => return None,
            Node::Link(target) => {
                let after = pending.get(at..).unwrap_or_default();
                on_link(&[&path, "/", after].concat());
                path.truncate(if target.starts_with('/') { 0 } else { parent(&path).trim_end_matches('/').len() });
                pending = [&target, "/", after].concat().into();
                (node, at, links) = (Node::Directory, 0, links + 1);
            }
            Node::Missing | Node::File | Node::Directory => {}
        }
    }
    Some((if path.is_empty() { "/".into() } else { path }, node))
}
