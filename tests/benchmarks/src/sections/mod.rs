//! One module for each interface or quality that is measured.

mod calls;
mod commands;
mod filter;
mod footprint;
mod hook;
mod in_process;
mod reload;

use anyhow::Result;

use crate::workload::Workload;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Section {
    InProcess,
    Evaluate,
    Stream,
    Hook,
    Filter,
    Reload,
    Memory,
    Idle,
    Commands,
}

impl Section {
    pub async fn run(self, workload: &Workload) -> Result<()> {
        match self {
            Self::InProcess => in_process::run(workload),
            Self::Evaluate => calls::round_trips(workload).await,
            Self::Stream => calls::throughput(workload).await,
            Self::Hook => hook::run(workload).await,
            Self::Filter => filter::run(workload).await,
            Self::Reload => reload::run(workload).await,
            Self::Memory => footprint::memory(workload).await,
            Self::Idle => footprint::idle(workload).await,
            Self::Commands => commands::run(workload).await,
        }
    }
}
