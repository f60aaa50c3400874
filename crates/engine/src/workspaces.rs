//! One immutable policy for each workspace in use, and the routine that keeps it current.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed, Ordering::SeqCst};
use std::time::{Duration, Instant};

use arc_swap::ArcSwap;
use assent_config::{GRACE, Loaded, Pass, project};
use assent_policy::normalise;
use foldhash::HashMap;
use parking_lot::Mutex;

use crate::Engine;

/// Past this, the workspace that has been idle longest makes room.
const MAX_WORKSPACES: usize = 1024;
const MAX_IDLE: Duration = Duration::from_secs(30 * 60);
/// Nothing watches the directories between a `cwd` and its workspace, so what was found there soon expires.
const FOUND_FOR: Duration = Duration::from_millis(40);

struct Workspace {
    loaded: ArcSwap<Loaded>,
    /// By [`Workspaces::clock`].
    used: AtomicU64,
}

pub struct Workspaces {
    all: ArcSwap<HashMap<Arc<str>, Arc<Workspace>>>,
    started: Instant,
    /// Milliseconds from `started` to the last reload, which spares a decision from reading the time.
    clock: AtomicU64,
    reloads: AtomicU64,
    /// Held by a reload, and by no decision.
    reloading: Mutex<()>,
    /// Since when, and the workspace of each directory.
    found: Mutex<(Instant, HashMap<String, Arc<str>>)>,
}

impl Default for Workspaces {
    fn default() -> Self {
        let (started, (all, clock, reloads, reloading)) = (Instant::now(), Default::default());
        Self { all, started, clock, reloads, reloading, found: Mutex::new((started, HashMap::default())) }
    }
}

impl Workspaces {
    pub fn get(&self, path: &str) -> Option<Arc<Loaded>> {
        let all = self.all.load();
        let workspace = all.get(path).or_else(|| all.get(&*normalise(path)))?;
        workspace.used.store(self.clock.load(Relaxed), Relaxed);
        Some(workspace.loaded.load_full())
    }

    pub fn holding(&self, cwd: &str, home: &Path) -> Arc<str> {
        {
            let (since, known) = &mut *self.found.lock();
            if since.elapsed() > FOUND_FOR {
                *since = Instant::now();
                known.clear();
            }
            if let Some(workspace) = known.get(cwd) {
                return workspace.clone();
            }
        }
        let workspace: Arc<str> = project::find(cwd, home).into();
        self.found.lock().1.insert(cwd.into(), workspace.clone());
        workspace
    }

    /// Of two that were loaded at once, the first stays.
    fn insert(&self, loaded: &Arc<Loaded>) {
        let new = Arc::new(Workspace { loaded: ArcSwap::new(loaded.clone()), used: self.clock.load(Relaxed).into() });
        self.all.rcu(|all| {
            let mut all = HashMap::clone(all);
            if all.len() >= MAX_WORKSPACES {
                let idlest = all.iter().min_by_key(|(_, workspace)| workspace.used.load(Relaxed));
                let idlest = idlest.map(|(path, _)| path.clone()).unwrap_or_default();
                all.remove(&idlest);
            }
            all.entry(loaded.policy.workspace.given.clone()).or_insert_with(|| new.clone());
            all
        });
    }
}

impl Engine {
    /// Ordered by path.
    pub fn loaded(&self) -> Vec<Arc<Loaded>> {
        let mut all: Vec<_> =
            self.workspaces.all.load().values().map(|workspace| workspace.loaded.load_full()).collect();
        all.sort_by(|a, b| a.policy.workspace.given.cmp(&b.policy.workspace.given));
        all
    }

    pub(crate) fn load(&self, path: &str) -> Arc<Loaded> {
        let workspaces = &self.workspaces;
        if let Some(loaded) = workspaces.get(path) {
            return loaded;
        }
        let reloads = workspaces.reloads.load(SeqCst);
        let loaded = Arc::new(self.loader.pass().load(path));
        workspaces.insert(&loaded);
        log_policy(&loaded, true);
        self.changes.send_replace(());
        // A reload that began meanwhile may have missed this workspace, yet promised that a rule is in force.
        if workspaces.reloads.load(SeqCst) != reloads {
            self.refresh();
        }
        workspaces.get(path).unwrap_or(loaded)
    }

    /// Reads every file again, and swaps each policy whose content has changed. Returns false if a file was in the
    /// middle of a save, and so was left as it had been.
    pub fn refresh(&self) -> bool {
        let workspaces = &self.workspaces;
        let _reloading = workspaces.reloading.lock();
        workspaces.reloads.fetch_add(1, SeqCst);
        // A first policy file can make a directory a workspace of its own.
        workspaces.found.lock().1.clear();
        let now = workspaces.started.elapsed().as_millis() as u64;
        workspaces.clock.store(now, Relaxed);
        let is_idle =
            |workspace: &Workspace| now.saturating_sub(workspace.used.load(Relaxed)) > MAX_IDLE.as_millis() as u64;
        let mut is_changed = workspaces.all.load().values().any(|workspace| is_idle(workspace));
        if is_changed {
            workspaces.all.rcu(|all| {
                let mut all = HashMap::clone(all);
                all.retain(|_, workspace| !is_idle(workspace));
                all
            });
        }
        let pass = self.loader.pass();
        self.settings.store(Arc::new(pass.settings()));
        for (path, workspace) in workspaces.all.load_full().iter() {
            is_changed |= swap_if_changed(&pass, path, workspace);
        }
        if is_changed {
            self.changes.send_replace(());
        }
        let is_settled = !pass.is_unsettled();
        pass.sweep();
        is_settled
    }

    /// As [`Engine::refresh`], but waits out a file that has just been removed or emptied.
    pub fn reload(&self) {
        if !self.refresh() {
            std::thread::sleep(GRACE);
            self.refresh();
        }
    }
}

fn swap_if_changed(pass: &Pass, path: &str, workspace: &Workspace) -> bool {
    let (old, new) = (workspace.loaded.load_full(), pass.load(path));
    let is_changed = (&old.policy.hash, &old.inputs, &old.notes) != (&new.policy.hash, &new.inputs, &new.notes);
    if is_changed {
        let new = Arc::new(new);
        workspace.loaded.store(new.clone());
        log_policy(&new, false);
    }
    is_changed
}

fn log_policy(Loaded { policy, report, .. }: &Loaded, is_first: bool) {
    tracing::info!(
        event = "reload",
        first = is_first,
        workspace = &*policy.workspace.given,
        policy = &*policy.hash,
        trusted = policy.is_trusted,
        files = ?report.files,
        problems = ?report.problems,
        warnings = ?report.warnings,
    );
}
