//! The disk for a batch of many paths, in which a directory's entry costs a third of a look-up.

use std::cell::RefCell;

use assent_policy::{FileSystem, Node};
use foldhash::HashMap;
use rustix::fs::{Dir, FileType, Mode, OFlags, open};

use crate::{Disk, to_path};

/// So that a few results in a huge directory do not pay for all of it.
const MAX_LISTED: usize = 4096;

/// Each name is as it was when it was first seen. A directory is listed when a name in it is asked for after a file.
#[derive(Default)]
pub struct Listings(RefCell<HashMap<Box<str>, Known>>);

type Known = HashMap<Box<str>, Node>;

impl FileSystem for Listings {
    fn node(&self, path: &str) -> Node {
        let (directory, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        let mut all = self.0.borrow_mut();
        if let Some(node) = all.get(directory).and_then(|known| known.get(name)) {
            return node.clone();
        }
        let known = all.entry(directory.into()).or_default();
        // A parent may hold thousands of directories, of which a batch needs few.
        if known.len() == 1 && known.values().all(|node| *node == Node::File) {
            known.extend(list(directory));
        }
        // What is not listed may still be there: a link, or a name in another case.
        known.entry(name.into()).or_insert_with(|| Disk.node(path)).clone()
    }

    fn names(&self, directory: &str, limit: usize) -> Vec<String> {
        Disk.names(directory, limit)
    }
}

/// The plain files and directories.
fn list(directory: &str) -> Vec<(Box<str>, Node)> {
    let opened = open(&*to_path(directory), OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty()).and_then(Dir::new);
    let plain = opened.into_iter().flatten().map_while(Result::ok).take(MAX_LISTED).filter_map(|entry| {
        let node = match entry.file_type() {
            FileType::RegularFile => Node::File,
            FileType::Directory => Node::Directory,
            _ => return None,
        };
        Some((entry.file_name().to_str().ok()?.into(), node))
    });
    plain.collect()
}
