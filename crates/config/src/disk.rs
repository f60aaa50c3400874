//! The real file system, as the evaluator sees it.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ffi::{OsStr, OsString};
use std::fs::{self, FileType};
use std::io::ErrorKind;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use assent_policy::{FileSystem, Node};
use foldhash::HashMap;

/// Bytes as text, without loss: a byte that is not UTF-8 becomes NUL and the character with that number.
pub fn to_text(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map(Cow::from).unwrap_or_else(|_| {
        let mut text = String::new();
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            text.extend(chunk.invalid().iter().flat_map(|byte| ['\0', char::from(*byte)]));
        }
        text.into()
    })
}

/// The inverse of [`to_text`].
pub fn to_bytes(text: &str) -> Cow<'_, [u8]> {
    if !text.contains('\0') {
        return text.as_bytes().into();
    }
    let (mut bytes, mut rest) = (Vec::with_capacity(text.len()), text);
    while let Some((valid, marked)) = rest.split_once('\0') {
        let mut marked = marked.chars();
        bytes.extend(valid.bytes().chain(marked.next().map(|byte| byte as u8)));
        rest = marked.as_str();
    }
    bytes.extend(rest.bytes());
    bytes.into()
}

pub fn to_path(text: &str) -> Cow<'_, Path> {
    match to_bytes(text) {
        Cow::Borrowed(bytes) => Path::new(OsStr::from_bytes(bytes)).into(),
        Cow::Owned(bytes) => PathBuf::from(OsString::from_vec(bytes)).into(),
    }
}

pub fn path_text(path: &Path) -> Cow<'_, str> {
    to_text(path.as_os_str().as_bytes())
}

pub struct Disk;

impl FileSystem for Disk {
    fn node(&self, path: &str) -> Node {
        match fs::symlink_metadata(to_path(path)) {
            Ok(facts) => node_of(path, facts.file_type()),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Node::Missing,
            // No file has so long a name. A path that is too long as a whole may still be reached through links.
            Err(_) if path.rsplit('/').next().is_some_and(|name| name.len() > 1024) => Node::Missing,
            Err(error) if error.kind() == ErrorKind::InvalidFilename && path.len() < 1024 => Node::Missing,
            Err(_) => Node::Unreadable,
        }
    }

    fn names(&self, directory: &str, limit: usize) -> Vec<String> {
        let entries = fs::read_dir(to_path(directory)).into_iter().flatten().flatten();
        entries.take(limit).map(|entry| to_text(entry.file_name().as_bytes()).into_owned()).collect()
    }
}

fn node_of(path: &str, kind: FileType) -> Node {
    if kind.is_symlink() {
        return fs::read_link(to_path(path)).map_or(Node::Unreadable, |target| Node::Link(path_text(&target).into()));
    }
    if kind.is_dir() { Node::Directory } else { Node::File }
}

/// A directory is listed once this many of its names have been looked up, since an entry costs less than a look-up.
const LOOK_UPS_BEFORE_LISTING: usize = 4;
/// So that a few results in a huge directory do not pay for all of it.
const MAX_LISTED: usize = 4096;

/// The disk as it was when each name was first asked for. It serves one batch of many paths.
#[derive(Default)]
pub struct Listings(RefCell<HashMap<String, HashMap<String, Node>>>);

impl FileSystem for Listings {
    fn node(&self, path: &str) -> Node {
        let (directory, name) = path.rsplit_once('/').unwrap_or_default();
        let mut all = self.0.borrow_mut();
        if let Some(node) = all.get(directory).and_then(|known| known.get(name)) {
            return node.clone();
        }
        let known = all.entry(directory.into()).or_default();
        if known.len() == LOOK_UPS_BEFORE_LISTING {
            for entry in
                fs::read_dir(to_path(&path[..=directory.len()])).into_iter().flatten().flatten().take(MAX_LISTED)
            {
                if let (Ok(name), Ok(kind)) = (entry.file_name().into_string(), entry.file_type())
                    && !kind.is_symlink()
                {
                    known.insert(name, node_of("", kind));
                }
            }
        }
        known.entry(name.into()).or_insert_with(|| Disk.node(path)).clone()
    }

    fn names(&self, directory: &str, limit: usize) -> Vec<String> {
        Disk.names(directory, limit)
    }
}
