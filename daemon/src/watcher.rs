//! Triggers a reload when a policy file may have changed. Events are only hints; the reload compares contents.

use std::cell::RefCell;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use assent_config::{Disk, GRACE, atomic, to_path};
use assent_policy::{FileSystem, Node, real_path};
use foldhash::{HashMap, HashSet};
use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use parking_lot::RwLock;

use crate::Daemon;

/// The poll is for changes that give no event. It waits this many times as long as it takes, within these bounds.
const POLL_RATIO: u32 = 3000;
const POLL_BOUNDS: (Duration, Duration) = (Duration::from_secs(2), Duration::from_secs(60));
/// The same while some directory cannot be watched, so that only the poll sees its files.
const BLIND_POLL_RATIO: u32 = 50;
const BLIND_POLL_BOUNDS: (Duration, Duration) = (Duration::from_millis(250), Duration::from_secs(2));
/// Lets the events of one save arrive together.
const DEBOUNCE: Duration = Duration::from_millis(2);

#[derive(PartialEq)]
enum Hint {
    Reload,
    /// The set of files in use may be different.
    FollowInputs,
}

pub struct Watcher(Sender<Hint>);

impl Watcher {
    pub fn reload(&self) {
        drop(self.0.send(Hint::Reload));
    }

    pub fn follow_inputs(&self) {
        drop(self.0.send(Hint::FollowInputs));
    }
}

pub fn start(daemon: Arc<Daemon>) -> std::io::Result<Watcher> {
    let places = daemon.engine.places();
    // Without these, the log's directory would be watched for them, and each write to the log would be an event.
    for directory in [places.projects(), places.trust_file().with_file_name("")] {
        drop(atomic::create_private_directory(&directory));
    }
    let (sender, hints) = mpsc::channel();
    let mut watches = Watches::new(&daemon, sender.clone());
    std::thread::Builder::new().name("reload".into()).spawn(move || {
        let (mut next_poll, mut took) = (Instant::now(), Duration::ZERO);
        loop {
            let first = match hints.recv_timeout(next_poll.saturating_duration_since(Instant::now())) {
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => Hint::Reload,
                Ok(hint) => {
                    std::thread::sleep(DEBOUNCE);
                    hint
                }
            };
            let is_due = hints.try_iter().fold(first == Hint::Reload, |is_due, hint| is_due || hint == Hint::Reload);
            let started = Instant::now();
            // A file may have changed before its watch was set, so a new watch is always followed by a reload.
            if !watches.follow(&daemon) && !is_due {
                continue;
            }
            let is_settled = daemon.engine.refresh();
            // The shorter of two rounds, since one that compiled a policy says nothing about the next.
            let usual = std::mem::replace(&mut took, started.elapsed()).min(took);
            let (ratio, (least, most)) =
                if watches.is_blind { (BLIND_POLL_RATIO, BLIND_POLL_BOUNDS) } else { (POLL_RATIO, POLL_BOUNDS) };
            next_poll = Instant::now() + if is_settled { (usual * ratio).clamp(least, most) } else { GRACE / 2 };
        }
    })?;
    Ok(Watcher(sender))
}

/// The directories that hold an input, or that hold the link or the missing name on the way to one.
struct Watches {
    notify: Option<RecommendedWatcher>,
    /// With the inode that was watched, since a watch does not follow a name to a new directory.
    directories: HashMap<PathBuf, u64>,
    /// The paths whose events matter.
    interests: Arc<RwLock<HashSet<PathBuf>>>,
    is_blind: bool,
}

impl Watches {
    fn new(daemon: &Arc<Daemon>, hints: Sender<Hint>) -> Self {
        let interests = Arc::<RwLock<HashSet<PathBuf>>>::default();
        let (daemon, known) = (daemon.clone(), interests.clone());
        let on_event = move |event: notify::Result<Event>| {
            let event = event.unwrap_or_default();
            let known = known.read();
            let paths: Vec<_> = event.paths.iter().filter(|path| known.contains(*path)).collect();
            // Only inotify tells when a writer closes its file.
            let is_writing = cfg!(target_os = "linux") && matches!(event.kind, EventKind::Modify(ModifyKind::Data(_)));
            if is_writing
                || matches!(
                    event.kind,
                    EventKind::Access(AccessKind::Close(AccessMode::Write)) | EventKind::Modify(ModifyKind::Name(_))
                )
            {
                paths.iter().for_each(|path| daemon.engine.loader().set_being_written(path, is_writing));
            }
            // An overflow or an error has no paths.
            if !paths.is_empty() || event.paths.is_empty() {
                drop(hints.send(Hint::Reload));
            }
        };
        let config = Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let notify = RecommendedWatcher::new(on_event, config).inspect_err(warn_blind).ok();
        Self { is_blind: notify.is_none(), notify, directories: HashMap::default(), interests }
    }

    /// Returns whether anything is watched that was not before.
    fn follow(&mut self, daemon: &Daemon) -> bool {
        let Some(notify) = &mut self.notify else { return false };
        let loaded = daemon.engine.loaded();
        let settings = daemon.engine.places().settings();
        let inputs: HashSet<&PathBuf> = loaded.iter().flat_map(|loaded| &loaded.inputs).chain([&settings]).collect();
        let mut interests: HashSet<PathBuf> = inputs.into_iter().flat_map(|input| turning_points(input)).collect();
        let holders: HashSet<PathBuf> = interests.iter().filter_map(|path| Some(path.parent()?.into())).collect();
        let wanted: HashMap<PathBuf, u64> =
            holders.iter().filter_map(|path| Some((path.clone(), path.metadata().ok()?.ino()))).collect();
        interests.extend(holders);
        let mut is_wider = !interests.is_subset(&self.interests.read());
        *self.interests.write() = interests;

        // A directory that is removed and made again may get its old inode, but notify has dropped its watch.
        let alive: HashSet<PathBuf> =
            notify.watched_paths().into_iter().flatten().map(|watched| watched.path).collect();
        let stale = self.directories.extract_if(|path, inode| wanted.get(path) != Some(inode) || !alive.contains(path));
        stale.for_each(|(path, _)| drop(notify.unwatch(&path)));
        let was_blind = std::mem::take(&mut self.is_blind);
        for (path, inode) in wanted {
            if self.directories.contains_key(&path) {
                continue;
            }
            match notify.watch(&path, RecursiveMode::NonRecursive) {
                Ok(()) => is_wider |= self.directories.insert(path, inode).is_none(),
                // Other people's directories, such as /home on some systems, are left to the slow poll.
                Err(error) if matches!(error.kind, notify::ErrorKind::MaxFilesWatch) => {
                    if !std::mem::replace(&mut self.is_blind, true) && !was_blind {
                        warn_blind(&error);
                    }
                }
                Err(_) => {}
            }
        }
        is_wider
    }
}

fn warn_blind(error: &notify::Error) {
    tracing::warn!(event = "watch", error = format!("policy files cannot be watched, so they are polled: {error}"));
}

/// Each link on the way to `path`, and the file at its end or the first name that is missing.
fn turning_points(path: &Path) -> Vec<PathBuf> {
    #[derive(Default)]
    struct Trail(RefCell<(Vec<PathBuf>, bool)>);

    impl FileSystem for Trail {
        fn node(&self, path: &str) -> Node {
            let node = Disk.node(path);
            let (points, is_last_a_directory) = &mut *self.0.borrow_mut();
            if std::mem::replace(is_last_a_directory, node == Node::Directory) {
                points.pop();
            }
            points.push(to_path(path).into_owned());
            node
        }

        fn names(&self, _: &str, _: usize) -> Vec<String> {
            Vec::new()
        }
    }

    let trail = Trail::default();
    real_path(&trail, &path.to_string_lossy());
    trail.0.into_inner().0
}
