//! The options that try a policy file before it is saved.

use std::path::PathBuf;

use anyhow::Result;
use assent_audit::{Candidate, Trial};
use assent_config::Places;
use assent_policy::normalise;

use crate::asker::absolute;
use crate::output::{shown, tell};

#[derive(clap::Args)]
pub struct Substitute {
    /// Judge with this bcode.toml, settings.json or contract in place of the saved one
    #[arg(long, value_name = "FILE")]
    with: Option<String>,
    /// The file that it stands for [default: the project's file of its kind if there is one, else the user's]
    #[arg(long = "as", value_name = "FILE", requires = "with")]
    target: Option<String>,
}

impl Substitute {
    pub fn apply(self, trial: &mut Trial, places: &Places) -> Result<()> {
        if let Some(file) = self.with {
            let (file, target) = (path(&file)?, self.target.as_deref().map(path).transpose()?);
            let target = trial.substitute(Candidate::read(&file)?, target)?;
            tell(format_args!("{} stands for {}.", shown(file, places), shown(target, places)));
        }
        Ok(())
    }
}

/// A file as a person named it, made absolute.
pub fn path(file: &str) -> Result<PathBuf> {
    Ok(normalise(&absolute(file)?).into())
}
