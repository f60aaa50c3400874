//! The options that say who makes a call, and where.

use anyhow::Result;
use assent_config::{Places, project};
use assent_policy::Call;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::VariantNames;

#[derive(clap::Args)]
pub struct Asker {
    /// The [agent.NAME] whose rules apply
    #[arg(long, value_name = "NAME", default_value = "build")]
    agent: String,
    /// The project [default: the one that holds the directory]
    #[arg(long, value_name = "DIR")]
    workspace: Option<String>,
    /// Where the tool runs [default: the workspace if one is given, else this directory]
    #[arg(long, value_name = "DIR")]
    cwd: Option<String>,
    /// The session whose remembered rules apply
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

impl Asker {
    /// `call` as this asker would make it.
    pub fn make(self, call: Call) -> Result<Call> {
        let cwd = self.cwd.map(|cwd| absolute(&cwd)).transpose()?.unwrap_or_default();
        let (workspace, session) = (self.workspace.unwrap_or_default(), self.session.unwrap_or_default());
        let mut call = Call { agent: self.agent, workspace, cwd, session, ..call };
        assent_client::anchor(&mut call)?;
        Ok(call)
    }
}

/// A directory as a person named it, made absolute.
pub fn absolute(directory: &str) -> Result<String> {
    let mut call = Call { cwd: directory.into(), ..Call::default() };
    assent_client::anchor(&mut call)?;
    Ok(call.cwd)
}

/// The directory that a person named, or else the workspace around this one.
pub fn workspace(named: Option<&str>, places: &Places) -> Result<String> {
    named.map_or_else(|| Ok(project::find(&absolute(".")?, &places.home)), absolute)
}

/// Parses one of an enum's names, and lists them in the help and the completions.
pub fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + std::str::FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse())
}
