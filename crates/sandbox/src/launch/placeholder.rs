//! Only what exists can be mounted on, so a missing governing file gets an empty stand-in while a sandbox runs.
//!
//! Each sandbox holds a shared lock on those that it uses, and the last to leave removes them.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use assent_config::placeholder::{IGNORE_FILE, STICKY, content, is_placeholder};
use assent_config::{Places, atomic, to_path};

use crate::Plan;

const DIRECTORY_MODE: u32 = STICKY | 0o755;
/// Another sandbox that is just ending may remove a stand-in between its creation and its lock.
const ATTEMPTS: usize = 8;

pub(super) struct Placeholders {
    /// Shown in place of each stand-in folder. It ignores itself, so that `git clean` and `git stash` pass it by.
    pub template: PathBuf,
    held: Vec<(PathBuf, File)>,
}

impl Placeholders {
    pub fn create(plan: &Plan, places: &Places) -> Result<Self> {
        let mut placeholders = Self { template: places.state.join("placeholder"), held: Vec::new() };
        match placeholders.fill(plan) {
            Ok(()) => Ok(placeholders),
            Err(error) => {
                placeholders.remove();
                Err(error)
            }
        }
    }

    fn fill(&mut self, plan: &Plan) -> Result<()> {
        let ignore = self.template.join(IGNORE_FILE);
        if !ignore.exists() {
            let made = DirBuilder::new().recursive(true).mode(DIRECTORY_MODE).create(&self.template);
            made.and_then(|()| atomic::write(&ignore, "*\n"))
                .with_context(|| format!("cannot create {}", ignore.display()))?;
        }
        for mount in plan.mounts.iter().filter(|mount| mount.is_placeholder) {
            let path = to_path(&mount.path).into_owned();
            let attempt = || hold(&path, mount.is_directory);
            let held = (1..ATTEMPTS).find_map(|_| attempt().ok()).map_or_else(attempt, Ok);
            let lock = held.with_context(|| format!("cannot keep {} from being created", path.display()))?;
            self.held.push((path, lock));
        }
        Ok(())
    }

    /// Removing a stand-in ends its mount everywhere, so no process of this sandbox may be left.
    pub fn remove(self) {
        for (path, lock) in self.held {
            if lock.unlock().is_err() || lock.try_lock().is_err() {
                continue;
            }
            if is_placeholder(&path) {
                let _ = fs::remove_dir(&path).or_else(|_| fs::remove_file(&path));
            } else if let Ok(facts) = lock.metadata() {
                // A person has filled it.
                let _ = lock.set_permissions(Permissions::from_mode(facts.mode() & !STICKY));
            }
            let made_for_it = path.ancestors().skip(1).take_while(|folder| is_placeholder(folder));
            made_for_it.for_each(|folder| drop(fs::remove_dir(folder)));
        }
    }
}

fn hold(path: &Path, is_directory: bool) -> io::Result<File> {
    let folder = if is_directory { path } else { path.parent().unwrap_or(path) };
    DirBuilder::new().recursive(true).mode(DIRECTORY_MODE).create(folder)?;
    if !is_directory {
        match File::options().write(true).create_new(true).mode(STICKY | 0o600).open(path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            created => created?.write_all(content(path).as_bytes())?,
        }
    }
    let lock = File::open(path)?;
    lock.lock_shared()?;
    if lock.metadata()?.ino() == path.symlink_metadata()?.ino() {
        Ok(lock)
    } else {
        Err(io::Error::other("it keeps changing"))
    }
}
