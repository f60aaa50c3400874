//! Keeps each file's parsed form, so that it is parsed once for every workspace and outlives a bad save.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashMap;
use parking_lot::Mutex;
use xxhash_rust::xxh3::xxh3_64;

use crate::formats::Format;
use crate::{Fault, Source};

/// Editors remove or empty a file just before they write it, so that is believed only once it has lasted this long.
pub const GRACE: Duration = Duration::from_millis(50);

/// A file as it was last seen.
pub(crate) struct Version<T> {
    pub path: PathBuf,
    /// The content that is in force, with its hash.
    pub good: Option<(Arc<T>, u64)>,
    /// Why the content on disk is not.
    pub fault: Option<Fault>,
    /// The hash of what is on disk; zero if nothing is.
    pub seen: u64,
}

impl<T> Version<T> {
    pub fn exists(&self) -> bool {
        self.seen != 0
    }

    pub fn content(&self) -> Option<&T> {
        self.good.as_ref().map(|(content, _)| &**content)
    }
}

struct Slot<T> {
    version: Option<Arc<Version<T>>>,
    /// The pass that last read the file.
    pass: u64,
    blank_since: Option<Instant>,
}

/// Each file has a lock of its own, so a slow one holds up only the workspaces that use it.
pub(crate) struct Shelf<T>(Mutex<HashMap<PathBuf, Arc<Mutex<Slot<T>>>>>);

impl<T> Default for Shelf<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Format> Shelf<T> {
    /// The file as of this pass, and whether it seems to be in the middle of a save and must be read again.
    pub fn get(
        &self,
        path: &Path,
        pass: u64,
        read: impl FnOnce() -> Result<Option<Source>, Fault>,
        is_being_written: impl FnOnce() -> bool,
    ) -> (Arc<Version<T>>, bool) {
        let new_slot = || Arc::new(Mutex::new(Slot { version: None, pass, blank_since: None }));
        let slot = self.0.lock().entry(path.into()).or_insert_with(new_slot).clone();
        let slot = &mut *slot.lock();
        let old = slot.version.clone();
        if let Some(old) = old.clone().filter(|_| slot.pass == pass) {
            return (old, false);
        }
        slot.pass = pass;
        let source = read();
        let (seen, is_blank) = match &source {
            Ok(Some(source)) => (xxh3_64(source.text.as_bytes()).max(1), source.text.is_empty()),
            Ok(None) => (0, true),
            Err(fault) => (xxh3_64(fault.problem.as_bytes()).max(1), false),
        };
        let blank_since = slot.blank_since.take().unwrap_or_else(Instant::now);
        if let Some(old) = &old {
            if old.seen == seen {
                return (old.clone(), false);
            }
            let is_in_grace = is_blank && old.exists() && blank_since.elapsed() < GRACE;
            if is_in_grace || is_being_written() {
                slot.blank_since = is_blank.then_some(blank_since);
                return (old.clone(), true);
            }
        }
        let (good, fault) = match source.and_then(|source| source.as_ref().map(T::parse).transpose()) {
            Ok(content) => (content.map(|content| (Arc::new(content), seen)), None),
            Err(fault) => (old.and_then(|old| old.good.clone()), Some(fault)),
        };
        (slot.version.insert(Arc::new(Version { path: path.into(), good, fault, seen })).clone(), false)
    }

    /// Forgets the files that no pass has read since `pass`. A last good version is in no file, so it stays.
    pub fn sweep(&self, pass: u64) {
        let is_needed = |slot: &Slot<T>| {
            slot.pass >= pass
                || slot.version.as_ref().is_some_and(|version| version.fault.is_some() && version.good.is_some())
        };
        self.0.lock().retain(|_, slot| slot.try_lock().is_none_or(|slot| is_needed(&slot)));
    }
}
