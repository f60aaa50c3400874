//! What an agent tells its hook and what it is told, in no agent's words.

use std::path::Path;

use assent_config::project;
use assent_policy::{Call, Mode, Parent};
use serde_json::Value;

use crate::tool::Tool;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Stage {
    /// The tool is about to run.
    #[default]
    Before,
    /// The agent is about to show its own prompt.
    Prompt,
    /// The tool ran, and the model has not seen its output yet.
    After,
}

#[derive(Debug, Default)]
pub(crate) struct Event {
    pub stage: Stage,
    /// The name that rules for other tools match.
    pub name: String,
    pub tool: Tool,
    pub input: Value,
    pub output: Value,
    /// The directory that the agent was started in. Its policy follows the agent out of it.
    pub project: String,
    /// The fields that all calls of this event share.
    pub context: Call,
    /// The agent can put an ask to a person itself.
    pub prompts: bool,
    /// The agent takes a rule's allow in place of its own prompt.
    pub grants: bool,
}

/// Ordered so that the answer for several calls is the greatest of theirs.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Answer {
    Allow(String),
    /// The agent's own permission flow goes on.
    Silent,
    Ask(String),
    Deny(String),
}

impl Event {
    /// Lets an `[agent.NAME]` section tighten a sub-agent. It keeps its parent's rules, since most kinds of
    /// sub-agent have no section and would otherwise lose every allow and ask.
    pub fn delegate_to(&mut self, kind: &str) {
        if !kind.is_empty() {
            self.context.parents.push(Parent { workspace: String::new(), agent: kind.into() });
        }
    }

    /// Keeps the agent under its project's policy wherever the call runs. A project nested in it, such as a
    /// worktree, is judged as itself, and the outer one's contract and denies still hold there.
    pub fn anchor(&mut self, home: &Path) {
        let directory = self.directory();
        if self.project.is_empty() {
            self.project.clone_from(&self.context.cwd);
        }
        if self.project == directory {
            return;
        }
        let (outer, inner) = (project::find(&self.project, home), project::find(&directory, home));
        let is_project = || [".git", ".bcode", ".deepcode"].iter().any(|mark| Path::new(&inner).join(mark).exists());
        if inner != outer && Path::new(&inner).starts_with(&outer) && is_project() {
            self.context.parents.push(Parent { workspace: outer, agent: self.context.agent.clone() });
            self.context.workspace = inner;
        } else {
            self.context.workspace = outer;
        }
    }
}

impl Answer {
    /// The decision's usual name, and its reason.
    pub fn spoken(&self) -> Option<(&'static str, &str)> {
        match self {
            Self::Allow(reason) => Some(("allow", reason)),
            Self::Silent => None,
            Self::Ask(reason) => Some(("ask", reason)),
            Self::Deny(reason) => Some(("deny", reason)),
        }
    }
}

/// A mode that Assent does not know, such as `auto`, settles no ask.
pub(crate) fn mode(name: &str) -> Mode {
    name.parse().unwrap_or_default()
}
