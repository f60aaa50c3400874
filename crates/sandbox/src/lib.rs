//! Turns a policy's file denies into mounts, and runs a command under them with bubblewrap.
//!
//! A walk of the disk and a list of the governing files each give marks, and the plan is a pure function of those.

mod governing;
#[cfg(target_os = "linux")]
mod launch;
mod mark;
mod plan;
#[cfg(not(target_os = "linux"))]
mod unsupported;
mod walk;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use assent_config::{Loaded, Places, to_path};

#[cfg(target_os = "linux")]
pub use launch::{Bubblewrap, init};
pub use mark::{Cause, Limits};
pub use plan::{Mount, Plan};
#[cfg(not(target_os = "linux"))]
pub use unsupported::{Bubblewrap, init};

/// What a sandbox is made from.
pub struct Request<'a> {
    pub loaded: &'a Loaded,
    pub places: &'a Places,
    pub agent: &'a str,
    /// Assent's executable, which the hooks run.
    pub executable: PathBuf,
}

impl Request<'_> {
    /// Reads the disk, and changes nothing on it.
    pub fn plan(&self) -> Result<Plan> {
        let problems = &self.loaded.report.problems;
        ensure!(problems.is_empty(), "a policy file is broken: {}", problems.join("; "));
        let (policy, agent) = (&self.loaded.policy, self.agent);
        // A misspelt name would run the command with none of that agent's denies.
        ensure!(
            agent == "build" || policy.book.agents.contains_key(agent),
            "no [agent.{agent}] section declares this agent"
        );
        ensure!(
            to_path(&policy.workspace.real).is_dir(),
            "the workspace {} is not a directory",
            policy.workspace.given
        );
        let mut found = walk::survey(policy, agent)?;
        governing::guard(self, &mut found)?;
        Plan::new(found)
    }
}
