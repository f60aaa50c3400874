//! `assent inbox`

use std::env;
use std::process::ExitCode;

use anyhow::Result;
use assent_config::Places;

pub async fn run(places: &Places) -> Result<ExitCode> {
    assent_tui::run(places, &env::current_exe()?).await?;
    Ok(ExitCode::SUCCESS)
}
