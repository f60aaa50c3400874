//! Registers the hook with an agent, and finds out whether a registration works.

mod document;
mod format;
mod inspection;

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use assent_config::{Places, atomic};
use serde::Serialize;

use crate::Agent;
use document::Document;
pub use inspection::Fault;

/// The file in which one agent finds Assent's hook, for the user or for one project.
#[derive(Clone, Debug)]
pub struct Registration {
    pub agent: Agent,
    pub file: PathBuf,
    pub is_project: bool,
}

/// What a registration runs.
#[derive(Clone, Debug)]
pub struct Launch {
    /// Absolute.
    program: PathBuf,
    /// Pinned, since an agent may start its hooks without the variables that locate the sockets.
    runtime_directory: PathBuf,
    /// The policy's agent, if not the default.
    agent: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Change {
    pub changed: bool,
    /// The file's new text; `None` if there is to be no file.
    pub content: Option<String>,
}

impl Launch {
    /// Runs this executable, under its name on the `PATH` if it has one: that name outlives an upgrade.
    pub fn new(agent: Option<String>, places: &Places) -> Result<Self> {
        let own = std::env::current_exe().context("cannot find this executable")?;
        let named = which::which_global("assent").ok().filter(|found| is_this_executable(found));
        Ok(Self { program: named.unwrap_or(own), runtime_directory: places.runtime.clone(), agent })
    }

    fn words(&self, agent: Agent) -> Result<Vec<String>> {
        let text =
            |path: &Path| path.to_str().map(String::from).with_context(|| format!("{} is not UTF-8", path.display()));
        let mut words = vec![text(&self.program)?, "hook".into(), agent.to_string()];
        words.extend(["--runtime-dir".into(), text(&self.runtime_directory)?]);
        words.extend(["--deadline".into(), format::DEADLINE.to_string()]);
        words.extend(self.agent.iter().flat_map(|name| ["--agent".into(), name.clone()]));
        Ok(words)
    }
}

impl Registration {
    pub fn new(agent: Agent, project: Option<&Path>, places: &Places) -> Self {
        let of_project = project.map(|project| format::project_folder(agent, project));
        let folder = of_project.as_deref().unwrap_or(format::user_folder(agent, places));
        Self { agent, file: folder.join(format::file_name(agent)), is_project: project.is_some() }
    }

    /// Registers `launch`, or with `None` takes the registration out.
    pub fn set(&self, launch: Option<&Launch>, is_dry_run: bool) -> Result<Change> {
        let words = launch.map(|launch| launch.words(self.agent)).transpose()?;
        let plan = |old: Option<&str>| {
            let content = self
                .edited(old, words.as_deref())
                .with_context(|| format!("{} was left as it is", self.file.display()))?;
            anyhow::Ok(Change { changed: content.as_deref() != old, content })
        };
        let change = plan(self.read()?.as_deref())?;
        if is_dry_run || !change.changed {
            return Ok(change);
        }
        let written = match &change.content {
            Some(text) if self.file.symlink_metadata().is_ok() => atomic::write(&self.file, text),
            Some(text) => atomic::create(&self.file, text),
            None => fs::remove_file(&self.file),
        };
        written.with_context(|| format!("cannot write {}", self.file.display()))?;
        Ok(change)
    }

    /// What the user must still do, now that the hook is registered.
    pub fn remaining_steps(&self) -> Vec<String> {
        let private = "The file now names paths on this machine, so keep the change out of version control.";
        let start = format::starting_step(self.agent, self.is_project);
        [start].into_iter().chain(self.is_project.then(|| private.into())).collect()
    }

    fn read(&self) -> Result<Option<String>> {
        match fs::read_to_string(&self.file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            read => read.map(Some).with_context(|| format!("cannot read {}", self.file.display())),
        }
    }

    fn edited(&self, old: Option<&str>, words: Option<&[String]>) -> Result<Option<String>> {
        let Some(dialect) = format::dialect(self.agent) else {
            let is_ours = |text: &str| {
                text.trim().is_empty() || format::own_file_words(text).is_some_and(|words| self.is_hook(&words))
            };
            ensure!(old.is_none_or(is_ours), "Assent did not write it; move it away first");
            return Ok(words.map(|words| format::own_file(self.agent, words)));
        };
        let document = Document::parse(old.unwrap_or_default(), dialect)?;
        let before = document.to_string();
        let wanted = words.map(|words| format::entries(self.agent, words, self.is_project)).transpose()?;
        document.set(&wanted.unwrap_or_default(), |handler| self.is_handler(handler))?;
        let after = document.to_string();
        Ok(if words.is_none() && after == before { old.map(Into::into) } else { Some(after) })
    }

    fn is_handler(&self, handler: &serde_json::Value) -> bool {
        format::handler_words(handler).is_some_and(|words| self.is_hook(&words))
    }

    /// Also true of a registration that was written by hand, or for an executable that has since moved.
    fn is_hook(&self, words: &[String]) -> bool {
        let [program, verb, rest @ ..] = words else { return false };
        let name = Path::new(program).file_name().unwrap_or_default();
        let is_assent = name.as_encoded_bytes().starts_with(b"assent")
            || std::env::current_exe().is_ok_and(|own| own.ends_with(name));
        is_assent && verb == "hook" && rest.iter().any(|word| word == self.agent.name())
    }
}

fn is_this_executable(program: &Path) -> bool {
    let own = std::env::current_exe().and_then(fs::canonicalize);
    program.is_absolute() && fs::canonicalize(program).is_ok_and(|real| own.is_ok_and(|own| own == real))
}
