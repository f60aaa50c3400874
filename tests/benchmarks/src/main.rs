//! Measures Assent beside its peers and the physical floors, in one run. `run` builds and starts it.

mod floor;
mod peers;
mod report;
mod sections;
mod site;
mod timing;
mod workload;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, ValueEnum};

use crate::sections::Section;
use crate::workload::Workload;

#[derive(Parser)]
struct Args {
    /// The executable to measure
    assent: PathBuf,
    /// JSON Lines, each with a "command"
    corpus: PathBuf,
    /// All of them by default
    sections: Vec<Section>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    if let Some(socket) = std::env::var_os(floor::SOCKET_VARIABLE) {
        return floor::serve(socket.as_ref()).await;
    }
    let Args { assent, corpus, sections } = Args::parse();
    let workload = Workload::new(assent.canonicalize()?, &corpus)?;
    report::heading();
    for section in if sections.is_empty() { Section::value_variants() } else { &sections } {
        section.run(&workload).await?;
    }
    Ok(())
}
