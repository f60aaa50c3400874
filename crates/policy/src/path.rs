//! Paths as text, and where they stand relative to the workspace and the home directory.

use std::sync::Arc;

/// A directory under each of its names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Root {
    /// Absolute and normalised, as it was given.
    pub given: Arc<str>,
    /// With its links resolved.
    pub real: Arc<str>,
    /// Its file system ignores case.
    pub ignores_case: bool,
}

impl Root {
    /// A directory that is known to be reached through no link.
    pub fn plain(path: &str) -> Self {
        Self { given: path.into(), real: path.into(), ignores_case: false }
    }

    /// `path` relative to this directory; empty for the directory itself.
    pub fn relative<'a>(&self, path: &'a str) -> Option<&'a str> {
        self.above(0, path)
    }

    fn above<'a>(&self, levels: u8, path: &'a str) -> Option<&'a str> {
        let under = |root: &str| beneath((0..levels).fold(root, |root, _| parent(root)), path, self.ignores_case);
        under(&self.real).or_else(|| under(&self.given))
    }
}

/// What follows `directory` in `path`.
pub fn beneath<'a>(directory: &str, path: &'a str, ignores_case: bool) -> Option<&'a str> {
    let directory = directory.trim_end_matches('/');
    let (head, rest) = path.split_at_checked(directory.len())?;
    let folds_alike = || {
        head.eq_ignore_ascii_case(directory) || (!head.is_ascii() && head.to_lowercase() == directory.to_lowercase())
    };
    let rest = if rest.is_empty() { rest } else { rest.strip_prefix('/')? };
    (head == directory || (ignores_case && folds_alike())).then_some(rest)
}

pub fn parent(path: &str) -> &str {
    &path[..path.rfind('/').unwrap_or(0).max(1).min(path.len())]
}

/// The directory that a glob starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Anchor {
    Workspace,
    /// `**...`: the workspace for a path inside it, and `/` for any other.
    Anywhere,
    Root,
    Home,
    /// `../...`, this many times.
    Above(u8),
}

/// One absolute, normalised path, as globs see it.
pub struct Place<'a> {
    pub absolute: &'a str,
    /// `None` outside the workspace.
    pub relative: Option<&'a str>,
    workspace: &'a Root,
    home: &'a Root,
}

impl<'a> Place<'a> {
    pub fn new(absolute: &'a str, workspace: &'a Root, home: &'a Root) -> Self {
        Self { absolute, relative: workspace.relative(absolute), workspace, home }
    }

    pub(crate) fn under(&self, anchor: Anchor) -> Option<&'a str> {
        match anchor {
            Anchor::Workspace => self.relative,
            Anchor::Anywhere => self.relative.or(self.absolute.get(1..)),
            Anchor::Root => self.absolute.get(1..),
            Anchor::Home => self.home.relative(self.absolute),
            Anchor::Above(levels) => self.workspace.above(levels, self.absolute),
        }
    }
}

impl Anchor {
    /// The absolute text, ending in a slash, that stands before a glob with this anchor.
    pub fn prefix(self, workspace: &Root, home: &Root) -> String {
        let directory = match self {
            Self::Workspace => &workspace.real,
            Self::Anywhere | Self::Root => "",
            Self::Home => &home.real,
            Self::Above(levels) => (0..levels).fold(&*workspace.real, |path, _| parent(path)),
        };
        format!("{}/", directory.trim_end_matches('/'))
    }
}

/// `name` in `directory`, which may be the root.
pub fn join(directory: &str, name: &str) -> String {
    [directory.trim_end_matches('/'), "/", name].concat()
}

/// `path`, taken from `directory` unless it is absolute, and normalised.
pub fn normalise_from(directory: &str, path: &str) -> String {
    if path.starts_with('/') { normalise(path) } else { normalise(&join(directory, path)) }
}

/// An absolute path with `.`, `..` and repeated slashes folded away, by text alone.
pub fn normalise(absolute: &str) -> String {
    let mut path = String::with_capacity(absolute.len());
    for name in absolute.split('/') {
        match name {
            "" | "." => {}
            ".." => path.truncate(path.rfind('/').unwrap_or(0)),
            name => path.extend(["/", name]),
        }
    }
    if path.is_empty() { "/".into() } else { path }
}
