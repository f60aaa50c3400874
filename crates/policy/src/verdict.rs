//! A decision with its cause. The reply, the log, the inbox and `check` all render this one value.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr};

use crate::{Decision, Rule};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[must_use]
pub struct Verdict {
    pub decision: Decision,
    /// One sentence for the agent or a person. It may quote the agent's text.
    pub reason: String,
    pub rule: Option<Arc<Rule>>,
    pub notes: Vec<String>,
    pub source: Source,
    /// No mode or session rule can waive this ask.
    pub firm: bool,
    /// The call's mode turned the ask that `source` gave into `decision`.
    pub by_mode: bool,
    /// Each thing that the call does, in the order of its text.
    pub parts: Vec<Part>,
    /// The workspace whose policy decided.
    pub workspace: Arc<str>,
    /// The content hash of that policy.
    pub policy: Arc<str>,
    /// Names the decision in the log; empty if it was not logged.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub id: String,
}

/// One action of a call, and its verdict.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    pub action: Act,
    /// The command, path, URL or tool name.
    pub subject: String,
    /// The bytes of the call's command that cause this action.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub span: Option<Range<usize>>,
    pub decision: Decision,
    pub source: Source,
    pub rule: Option<Arc<Rule>>,
    /// Why, without repeating the subject.
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Act {
    Run,
    Read,
    Write,
    Edit,
    Execute,
    Fetch,
    Tool,
    Unknown,
}

/// What decided.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display, EnumString, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Source {
    /// A rule of the agent: `bcode.toml`, a remembered rule or a built-in one.
    AgentRule,
    /// A rule in a `settings.json`.
    ToolRule,
    Contract,
    ExternalDirectory,
    DisabledTool,
    WriteGuard,
    SelfProtection,
    BrokenFile,
    /// Text or a path that cannot be judged. The verdict has a rule if one might match it.
    Unknown,
    /// Shell plumbing, which needs no rule.
    Plumbing,
    /// No rule spoke.
    Fallback,
    /// A rule remembered for the session.
    Session,
    /// A person answered the ask.
    Person,
    /// The ask ended with no answer: a time-out, a full queue, a caller that left or a shutdown.
    Queue,
}

impl Verdict {
    /// Whether the policy has something to say. If not, an agent's own permission flow may go on.
    pub fn is_by_policy(&self) -> bool {
        let spoke = match self.source {
            Source::Fallback | Source::Plumbing => false,
            Source::Unknown => self.firm || self.rule.is_some(),
            _ => true,
        };
        spoke && !(self.by_mode && self.decision == Decision::Allow)
    }
}

/// The search results that may not be shown.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Filtered {
    /// Indexes into the paths that were given, ascending.
    pub withheld: Vec<u32>,
    /// Something other than the contract withheld a result.
    pub by_other_rules: bool,
    /// Names a broken file, if that is why results were withheld.
    pub notes: Vec<String>,
}

impl Filtered {
    /// Adds the answer for a later batch, whose first path had the index `offset`.
    pub fn extend(&mut self, batch: Self, offset: u32) {
        self.withheld.extend(batch.withheld.iter().map(|index| index + offset));
        self.by_other_rules |= batch.by_other_rules;
        if self.notes.is_empty() {
            self.notes = batch.notes;
        }
    }

    /// The line that ends an output from which `count` results were removed.
    pub fn count_line(&self, count: usize) -> Option<String> {
        let plural = if count == 1 { "" } else { "s" };
        let cause = if self.by_other_rules { "policy" } else { "the file contract" };
        (count > 0).then(|| format!("[{count} result{plural} withheld by {cause}]"))
    }
}
