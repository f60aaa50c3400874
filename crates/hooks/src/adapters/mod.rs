//! One translator for each agent's hook format. An adapter decides nothing.

pub(crate) mod claude;
pub(crate) mod codex;
pub(crate) mod copilot;
pub(crate) mod deepcode;
pub(crate) mod gemini;
pub(crate) mod opencode;

use anyhow::Result;
use serde_json::Value;

use crate::event::{Answer, Event, Stage};
use crate::process::Process;

pub(crate) trait Adapter {
    /// `None` for an event that has nothing to do with Assent.
    fn read(&self, payload: Value, process: &Process) -> Result<Option<Event>>;

    /// `None` says nothing.
    fn answer(&self, stage: Stage, answer: &Answer) -> Option<Value>;

    /// Changes a call that may go ahead, so that its output can be filtered afterwards.
    fn amend(&self, _event: &Event, reply: Option<Value>) -> Option<Value> {
        reply
    }

    /// JSON pointers to the parts of a tool's output that the model is shown.
    fn shown(&self) -> &'static [&'static str];

    /// The reply that shows the model `output` in place of the tool's own.
    fn replace(&self, output: Value) -> Option<Value>;

    /// The file in which the agent saved an output that was too long to show.
    fn overflow<'a>(&self, _output: &'a Value) -> Option<&'a str> {
        None
    }

    /// What the agent would send before it writes `path` in `directory`.
    fn sample(&self, directory: &str, path: &str) -> Value;
}

fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_default()
}

pub(crate) fn working_directory() -> String {
    std::env::current_dir().map(|directory| directory.to_string_lossy().into_owned()).unwrap_or_default()
}

/// The one spelling of an MCP tool that rules use, whatever the agent calls it.
fn mcp_name(server: &str, tool: &str) -> String {
    format!("mcp__{server}__{tool}").replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-', "_")
}

/// Splits `name` after the longest of `servers` that `separator` follows.
fn split_server<'a>(name: &'a str, separator: char, servers: &[&str]) -> Option<(&'a str, &'a str)> {
    let splits = name.rmatch_indices(separator).map(|(at, _)| (&name[..at], &name[at + 1..]));
    splits.into_iter().find(|(server, _)| servers.contains(server))
}
