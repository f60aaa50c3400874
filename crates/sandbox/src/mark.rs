//! What a survey of the disk finds.

use std::cell::RefCell;
use std::fmt;
use std::os::unix::fs::MetadataExt;
use std::sync::Arc;

use assent_config::{Disk, to_path};
use assent_policy::{FileSystem, Node, Rule, beneath, parent, real_path};
use rustix::fs::{Access, access};
use serde::Serialize;

/// What cannot be done with a path, or with anything beneath it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Limits {
    /// Implies the other two.
    pub hidden: bool,
    pub read_only: bool,
    pub no_execute: bool,
}

impl Limits {
    pub const NONE: Self = Self { hidden: false, read_only: false, no_execute: false };
    pub const READ_ONLY: Self = Self { read_only: true, ..Self::NONE };
    pub const HIDDEN: Self = Self { hidden: true, read_only: true, no_execute: true };

    pub(crate) fn and(self, other: Self) -> Self {
        Self {
            hidden: self.hidden || other.hidden,
            read_only: self.read_only || other.read_only,
            no_execute: self.no_execute || other.no_execute,
        }
    }

    pub(crate) fn includes(self, other: Self) -> bool {
        self.and(other) == self
    }
}

impl fmt::Display for Limits {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(match (self.hidden, self.read_only, self.no_execute) {
            (true, ..) => "hidden",
            (_, true, true) => "read-only, no-exec",
            (_, true, false) => "read-only",
            (_, false, true) => "no-exec",
            (_, false, false) => "open",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Rule(Arc<Rule>),
    Reason(&'static str),
}

pub(crate) const EXCEPTION: Cause = Cause::Reason("nothing denies it");

/// A mark replaces what its own layer says of the folders above it. A path has the limits of all layers together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Layer {
    /// The rules, applied to each file under its own name.
    Rules,
    /// The rules under the name of this link, or the guard on this path.
    Of(Arc<str>),
    /// Replaces every layer.
    Overriding,
}

#[derive(Clone, Debug)]
pub(crate) struct Mark {
    /// Holds no link.
    pub path: String,
    pub is_directory: bool,
    pub limits: Limits,
    pub cause: Cause,
    pub layer: Layer,
    pub state: State,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum State {
    Present,
    /// It must not be created.
    Missing,
    /// Another file system starts here, which does not inherit `no_execute`.
    MountPoint,
}

#[derive(Debug, Default)]
pub(crate) struct Found {
    pub marks: Vec<Mark>,
    /// Symbolic links that must not be removed or replaced.
    pub links: Vec<String>,
    /// The files and folders in the workspace that govern agents, by their names.
    pub governing: Vec<String>,
}

impl Found {
    pub fn append(&mut self, mut other: Self) {
        self.marks.append(&mut other.marks);
        self.links.append(&mut other.links);
        self.governing.append(&mut other.governing);
    }

    /// Holds each link on the way from `path` to its file, so that the name keeps its meaning.
    pub fn hold(&mut self, path: &str) -> Option<String> {
        struct Noting(RefCell<Vec<String>>);
        impl FileSystem for Noting {
            fn node(&self, path: &str) -> Node {
                let node = Disk.node(path);
                self.0.borrow_mut().extend(matches!(node, Node::Link(_)).then(|| path.into()));
                node
            }

            fn names(&self, directory: &str, limit: usize) -> Vec<String> {
                Disk.names(directory, limit)
            }
        }
        let noting = Noting(RefCell::default());
        let real = real_path(&noting, path);
        self.links.extend(noting.0.into_inner().into_iter().filter(|link| may(parent(link), Access::WRITE_OK)));
        real
    }
}

/// Whether the user has this access to a path, or could grant it with `chmod`.
pub(crate) fn may(path: &str, wanted: Access) -> bool {
    let path = to_path(path);
    match access(&*path, wanted) {
        Ok(()) => true,
        Err(rustix::io::Errno::ROFS) => false,
        Err(_) => path.metadata().is_ok_and(|facts| facts.uid() == rustix::process::getuid().as_raw()),
    }
}

/// The path and each folder above it, the nearest first.
pub(crate) fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| (*path != "/").then(|| parent(path)))
}

/// Whether `path` is `directory` or lies beneath it.
pub(crate) fn holds(directory: &str, path: &str) -> bool {
    beneath(directory, path, false).is_some()
}
