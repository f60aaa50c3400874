//! The processes that are known to be agents, which may not answer their own asks.

use std::time::{Duration, Instant};

use foldhash::HashMap;
use parking_lot::Mutex;

use crate::process::{self, Process};

/// How long a pid is taken to name the same process, so that most calls read nothing from `/proc`.
const TRUSTED_FOR: Duration = Duration::from_secs(1);

/// By pid, with when it was last seen alive.
#[derive(Default)]
pub struct Agents(Mutex<HashMap<u32, (Process, Instant)>>);

impl Agents {
    /// False unless `agent` is the caller or its ancestor, so that no call can lock a person's own terminal out.
    pub fn register(&self, agent: u32, caller: u32) -> bool {
        let mut agents = self.0.lock();
        if agents.get(&agent).is_some_and(|(_, seen)| seen.elapsed() < TRUSTED_FOR) {
            return true;
        }
        // Every process descends from the first.
        let Some(found) = process::lineage(caller).find(|process| agent > 1 && process.goes_by(agent)) else {
            return false;
        };
        if agents.insert(found.pid, (found, Instant::now())).is_none() && agents.len().is_power_of_two() {
            agents.retain(|_, (process, _)| process::is_alive(*process));
        }
        true
    }

    /// The pid of the agent that `caller` is or descends from.
    pub fn above(&self, caller: u32) -> Option<u32> {
        let agents = self.0.lock();
        let is_agent = |process: &Process| agents.get(&process.pid).is_some_and(|(agent, _)| agent == process);
        (!agents.is_empty()).then(|| process::lineage(caller).find(is_agent))?.map(|agent| agent.pid)
    }
}
