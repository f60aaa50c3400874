//! What the daemon says about itself.

use std::sync::atomic::Ordering;

use assent_config::Loaded;
use assent_engine::Engine;
use assent_log::Log;
use assent_proto::v1::{Status, WorkspaceStatus};

use crate::Daemon;

impl Daemon {
    pub(crate) fn status(&self) -> Status {
        Status {
            pid: std::process::id(),
            uptime_seconds: self.started.elapsed().as_secs(),
            decisions: self.decisions.load(Ordering::Relaxed),
            pending_asks: self.queue.len() as u32,
            inboxes: self.queue.inboxes() as u32,
            ..status_at_rest(&self.engine, &self.log)
        }
    }
}

/// The part of the status that needs no running daemon.
pub fn status_at_rest(engine: &Engine, log: &Log) -> Status {
    Status {
        version: env!("CARGO_PKG_VERSION").into(),
        agent_socket: engine.places().agent_socket().display().to_string(),
        control_socket: engine.places().control_socket().display().to_string(),
        log_file: log.file().display().to_string(),
        lost_log_records: log.lost(),
        workspaces: engine.loaded().iter().map(|loaded| workspace_status(loaded)).collect(),
        ..Status::default()
    }
}

fn workspace_status(Loaded { policy, report, .. }: &Loaded) -> WorkspaceStatus {
    WorkspaceStatus {
        path: policy.workspace.given.to_string(),
        policy: policy.hash.to_string(),
        trusted: policy.is_trusted,
        project_files: report.project_files.clone(),
        files: report.files.clone(),
        problems: report.problems.clone(),
        warnings: report.warnings.clone(),
    }
}
