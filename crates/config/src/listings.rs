//! The disk for a batch of many paths, in which a directory's entry costs a third of a look-up.

use std::cell::RefCell;

use assent_policy::{FileSystem, Node};
use foldhash::HashMap;
use rustix::fs::{Dir, FileType, Mode, OFlags, open};
use rustix::io::Errno;

use crate::{Disk, to_path, to_text};

/// So that a few results in a huge directory do not pay for all of it.
const MAX_LISTED: usize = 4096;

/// Each name is as it was when it was first seen.
#[derive(Default)]
pub struct Listings(RefCell<HashMap<Box<str>, Directory>>);

#[derive(Default)]
struct Directory {
    /// `None` for a name that is there, but must be looked up.
    names: HashMap<Box<str>, Option<Node>>,
    /// Once it has been listed, whether `names` holds all that it does.
    is_whole: Option<bool>,
}

impl Listings {
    /// Whether something other than a directory has exactly this name. Most texts that are tried name nothing, and a
    /// listing says so without a look-up.
    pub fn holds_file(&self, path: &str) -> bool {
        let (directory, name) = split(path);
        let may_exist = self.with(directory, |known| !known.list(directory) || known.names.contains_key(name));
        may_exist && matches!(self.node(path), Node::File | Node::Link(_))
    }

    fn with<T>(&self, directory: &str, work: impl FnOnce(&mut Directory) -> T) -> T {
        let mut all = self.0.borrow_mut();
        match all.get_mut(directory) {
            Some(known) => work(known),
            None => work(all.entry(directory.into()).or_default()),
        }
    }
}

impl FileSystem for Listings {
    fn node(&self, path: &str) -> Node {
        let (directory, name) = split(path);
        self.with(directory, |known| {
            // One file is cheaper to look up, and a parent may hold thousands of directories of which few are needed.
            if known.names.len() == 1
                && known.names.iter().all(|(own, node)| **own != *name && *node == Some(Node::File))
            {
                known.list(directory);
            }
            match known.names.get(name) {
                Some(Some(node)) => node.clone(),
                // What is not listed may still be there, under a name in another case.
                _ => known.names.entry(name.into()).or_default().insert(Disk.node(path)).clone(),
            }
        })
    }

    fn names(&self, directory: &str, limit: usize) -> Vec<String> {
        Disk.names(directory, limit)
    }
}

impl Directory {
    /// Lists it, unless that has been done, and says whether the listing is whole.
    fn list(&mut self, path: &str) -> bool {
        *self.is_whole.get_or_insert_with(|| {
            let opened = open(&*to_path(path), OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty()).and_then(Dir::new);
            let entries = match opened.and_then(|entries| entries.take(MAX_LISTED).collect::<Result<Vec<_>, _>>()) {
                Ok(entries) => entries,
                Err(error) => return matches!(error, Errno::NOENT | Errno::NOTDIR),
            };
            self.names.extend(entries.iter().map(|entry| {
                let node = match entry.file_type() {
                    FileType::RegularFile => Some(Node::File),
                    FileType::Directory => Some(Node::Directory),
                    _ => None,
                };
                (to_text(entry.file_name().to_bytes()).into(), node)
            }));
            entries.len() < MAX_LISTED
        })
    }
}

fn split(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}
