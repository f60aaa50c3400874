//! A disk that stops answering once a call has used more of it than a quick decision may.

use std::cell::Cell;

use assent_config::Disk;
use assent_policy::{FileSystem, Node};

/// Look-ups and directory entries.
const RATION: usize = 256;

/// A verdict that was reached after the ration ran out is wrong, and must be thrown away.
#[derive(Default)]
pub struct Rationed {
    used: Cell<usize>,
}

impl Rationed {
    pub fn ran_out(&self) -> bool {
        self.used.get() >= RATION
    }
}

impl FileSystem for Rationed {
    fn node(&self, path: &str) -> Node {
        self.used.update(|used| used + 1);
        if self.ran_out() { Node::Unreadable } else { Disk.node(path) }
    }

    fn names(&self, directory: &str, limit: usize) -> Vec<String> {
        let names = if self.ran_out() { Vec::new() } else { Disk.names(directory, limit.min(RATION)) };
        self.used.update(|used| used + 1 + names.len());
        names
    }
}
