//! The empty files and folders that `assent run` puts where a governing file must not be created.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

/// The mode bit that tells a placeholder from a person's own file.
pub const STICKY: u32 = 0o1000;
/// All that a placeholder folder shows inside a sandbox.
pub const IGNORE_FILE: &str = ".gitignore";

/// The text that says nothing in the file's format.
pub fn content(path: &Path) -> &'static str {
    if path.extension().is_some_and(|extension| extension == "json") { "{}\n" } else { "" }
}

/// One that a person has filled is a placeholder no longer.
pub fn is_placeholder(path: &Path) -> bool {
    // A shared folder such as `/tmp` is sticky too, but others may write to it.
    let Some(facts) = path.symlink_metadata().ok().filter(|facts| facts.mode() & (STICKY | 0o022) == STICKY) else {
        return false;
    };
    let is_filler = |entry: fs::DirEntry| entry.file_name() == IGNORE_FILE || is_placeholder(&entry.path());
    match fs::read_dir(path) {
        Ok(mut entries) => entries.all(|entry| entry.is_ok_and(is_filler)),
        Err(_) => facts.is_file() && facts.len() == content(path).len() as u64,
    }
}
