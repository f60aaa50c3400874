//! Writes that leave either the old file or the new one, whenever the process dies.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use assent_policy::real_path;
use tempfile::NamedTempFile;

use crate::disk::path_text;
use crate::{Disk, Fault, Source, to_path};

/// Replaces a file, keeping its mode. A link is followed, not replaced.
pub fn write(path: &Path, text: &str) -> io::Result<()> {
    let target = followed(path)?;
    let mode = fs::metadata(&target).map_or(Permissions::from_mode(0o600), |facts| facts.permissions());
    let staged = stage(&target, text)?;
    staged.as_file().set_permissions(mode)?;
    staged.persist(&target)?;
    File::open(directory_of(&target))?.sync_all()
}

/// Writes a new file that others may read; fails with `AlreadyExists` if there is one.
pub fn create(path: &Path, text: &str) -> io::Result<()> {
    fs::create_dir_all(directory_of(path))?;
    let staged = stage(path, text)?;
    staged.as_file().set_permissions(Permissions::from_mode(0o644))?;
    staged.persist_noclobber(path)?;
    Ok(())
}

/// Reads a file and replaces it with what `edit` returns, if anything. Other updates wait meanwhile.
pub fn update(path: &Path, edit: impl FnOnce(&Source) -> Result<Option<String>, Fault>) -> Result<(), Fault> {
    let unwritable = |error| Fault::of_file(path, format!("it cannot be written: {error}"));
    // The file itself is replaced, so the lock is on its directory.
    let lock = followed(path).and_then(|target| File::open(directory_of(&target))).map_err(unwritable)?;
    lock.lock().map_err(unwritable)?;
    let old = Source::read(path)?.unwrap_or_else(|| Source::new(path, ""));
    edit(&old)?.map_or(Ok(()), |text| write(path, &text).map_err(unwritable))
}

pub fn create_private_directory(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// The file that `path` leads to, in a directory that exists.
fn followed(path: &Path) -> io::Result<PathBuf> {
    let target = real_path(&Disk, &path_text(&std::path::absolute(path)?));
    let target = to_path(&target.ok_or_else(|| io::Error::other("its path cannot be resolved"))?).into_owned();
    create_private_directory(directory_of(&target))?;
    Ok(target)
}

fn stage(target: &Path, text: &str) -> io::Result<NamedTempFile> {
    let mut staged = NamedTempFile::with_prefix_in(".assent-", directory_of(target))?;
    staged.write_all(text.as_bytes())?;
    staged.as_file().sync_all()?;
    Ok(staged)
}

fn directory_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
