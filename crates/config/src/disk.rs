//! The real file system, as the evaluator sees it.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::ErrorKind;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use assent_policy::{FileSystem, Node};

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
            Ok(facts) if facts.is_symlink() => {
                fs::read_link(to_path(path)).map_or(Node::Unreadable, |target| Node::Link(path_text(&target).into()))
            }
            Ok(facts) if facts.is_dir() => Node::Directory,
            Ok(_) => Node::File,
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
