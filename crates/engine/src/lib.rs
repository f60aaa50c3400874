//! The live policy of each workspace, and the decisions made with it. The daemon and every in-process command use
//! this one engine.

mod rationed;
mod rules;
mod scene;
mod sessions;
mod workspaces;

use std::sync::Arc;
use std::time::Instant;

use arc_swap::ArcSwap;
use assent_config::{Disk, Listings, Loaded, Loader, Places, Settings};
use assent_log::Log;
use assent_policy::{Call, Filtered, InvalidCall, Verdict};
use tokio::sync::watch;

use crate::rationed::Rationed;
pub use crate::rules::Unsaved;
pub use crate::scene::Scene;
use crate::sessions::Sessions;
use crate::workspaces::Workspaces;

/// A longer command is not judged by [`Engine::evaluate_if_quick`].
const MAX_QUICK_COMMAND: usize = 8 << 10;

pub struct Engine {
    loader: Loader,
    settings: ArcSwap<Settings>,
    workspaces: Workspaces,
    sessions: Sessions,
    changes: watch::Sender<()>,
}

impl Engine {
    pub fn new(places: Places) -> Self {
        Self::with_loader(Loader::new(places))
    }

    /// For a loader with candidate files.
    pub fn with_loader(loader: Loader) -> Self {
        let settings = ArcSwap::from_pointee(loader.pass().settings());
        Self {
            loader,
            settings,
            workspaces: Workspaces::default(),
            sessions: Sessions::default(),
            changes: watch::Sender::new(()),
        }
    }

    pub fn loader(&self) -> &Loader {
        &self.loader
    }

    pub fn places(&self) -> &Places {
        &self.loader.places
    }

    pub fn settings(&self) -> Settings {
        **self.settings.load()
    }

    /// Marked changed whenever a workspace is loaded or dropped, or a policy or a session's rules change.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    pub fn open_log(&self, stderr: bool) -> Log {
        let max_bytes = u64::from(self.settings().log.max_megabytes.get()) << 20;
        Log::open(&self.places().state, assent_log::Options { stderr, max_bytes })
    }

    /// The policy of the workspace that holds an absolute directory.
    pub fn policy_at(&self, cwd: &str) -> Result<Arc<Loaded>, InvalidCall> {
        Ok(self.scene(&Call { cwd: cwd.into(), ..Call::default() })?.own)
    }

    /// Judges a call whose `workspace` or `cwd` is absolute. It may block to load the workspace.
    pub fn evaluate(&self, call: &Call) -> Result<Verdict, InvalidCall> {
        self.scene(call)?.evaluate(call, &Disk)
    }

    /// As [`Engine::evaluate`], but `None` as soon as it proves to be more than a moment's work.
    pub fn evaluate_if_quick(&self, call: &Call) -> Option<Result<Verdict, InvalidCall>> {
        let scene =
            self.scene_if_loaded(call).filter(|_| call.command.len() <= MAX_QUICK_COMMAND && call.paths.len() <= 64)?;
        let files = Rationed::default();
        Some(scene.evaluate(call, &files)).filter(|_| !files.ran_out())
    }

    /// Judges a call and logs the outcome.
    pub fn decide(&self, call: Call, log: &Log) -> Result<Verdict, InvalidCall> {
        let started = Instant::now();
        let outcome = self.evaluate(&call);
        record(log, call, outcome, started)
    }

    /// Of `asker`, only the agent, the session, the directories and the parents count.
    pub fn filter<S: AsRef<str>>(&self, asker: &Call, paths: &[S]) -> Result<Filtered, InvalidCall> {
        let scene = self.scene(asker)?;
        let filtered = scene.with_context(&Listings::default(), |context| assent_policy::filter(context, asker, paths));
        tracing::info!(
            event = "filter",
            agent = asker.agent(),
            session = asker.session,
            workspace = &*scene.own.policy.workspace.given,
            results = paths.len(),
            withheld = filtered.withheld.len(),
        );
        Ok(filtered)
    }
}

/// Logs the outcome of a call, and gives a verdict the id of its record.
pub fn record(
    log: &Log,
    call: Call,
    mut outcome: Result<Verdict, InvalidCall>,
    started: Instant,
) -> Result<Verdict, InvalidCall> {
    match &mut outcome {
        Ok(verdict) => {
            verdict.id = assent_log::new_id();
            log.decision(call, verdict, started.elapsed());
        }
        Err(invalid) => log.invalid(&invalid.0),
    }
    outcome
}
