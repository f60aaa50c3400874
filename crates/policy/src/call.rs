//! A tool call, as an agent describes it.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantNames};

/// The most paths that one call may name.
const MAX_PATHS: usize = 10_000;
/// The longest chain of parents that one call may name.
const MAX_PARENTS: usize = 32;
/// The most text in one call, which leaves room in a gRPC message of 4 MiB.
const MAX_CALL_BYTES: usize = 3 << 20;
const MAX_PREVIEW_BYTES: usize = 16 << 10;

/// One tool call. An empty string means that the field was not given.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Call {
    pub tool: String,
    pub command: String,
    pub paths: Vec<String>,
    pub url: String,
    /// Picks the fallback of a tool that Assent does not know.
    pub read_only: bool,
    pub workspace: String,
    pub cwd: String,
    pub agent: String,
    pub mode: Mode,
    pub session: String,
    pub parents: Vec<Parent>,
    /// Whether an ask waits for a person.
    pub wait: bool,
    pub agent_pid: u32,
    /// An excerpt or diff for the inbox. Never logged.
    pub preview: String,
    /// With `wait`: an ask waits only if an inbox is attached, and is otherwise returned at once.
    pub only_if_attended: bool,
    /// With `wait`: an ask waits only if it [is by policy](crate::Verdict::is_by_policy).
    pub only_if_by_policy: bool,
}

/// An agent that delegated to the caller.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Parent {
    pub workspace: String,
    pub agent: String,
}

/// How asks are settled without a person.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantNames,
)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "camelCase")]
pub enum Mode {
    #[default]
    #[serde(alias = "")]
    Default,
    AcceptEdits,
    BypassPermissions,
    DontAsk,
    Plan,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToolKind {
    Command,
    Read,
    Write,
    Edit,
    Web,
    Other,
}

/// Why a call cannot be judged.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidCall(pub String);

impl ToolKind {
    pub fn of(tool: &str) -> Self {
        match canonical_tool(tool) {
            "shell.run" => Self::Command,
            "filesystem.read" | "filesystem.list" | "filesystem.find" | "filesystem.grep" | "filesystem.stat"
            | "filesystem.exists" => Self::Read,
            "filesystem.write" => Self::Write,
            "filesystem.edit" => Self::Edit,
            "web.fetch" => Self::Web,
            _ => Self::Other,
        }
    }
}

/// Bcode's id for a tool that DeepCode names differently.
pub fn canonical_tool(tool: &str) -> &str {
    match tool {
        "Bash" => "shell.run",
        "Read" => "filesystem.read",
        "Grep" => "filesystem.grep",
        "Glob" => "filesystem.find",
        "Write" => "filesystem.write",
        "Edit" | "MultiEdit" | "NotebookEdit" => "filesystem.edit",
        "WebFetch" => "web.fetch",
        other => other,
    }
}

/// The form in which a tool's name meets rules. Codex reports the MCP tool `a-b` as `a_b`, so the two are one.
pub fn tool_key(tool: &str) -> Cow<'_, str> {
    if tool.contains('-') { tool.replace('-', "_").into() } else { canonical_tool(tool).into() }
}

impl Parent {
    pub fn agent(&self) -> &str {
        agent_or_default(&self.agent)
    }
}

fn agent_or_default(agent: &str) -> &str {
    if agent.is_empty() { "build" } else { agent }
}

impl Call {
    pub fn shell(command: impl Into<String>) -> Self {
        Self { tool: "shell.run".into(), command: command.into(), ..Self::default() }
    }

    pub fn on_path(tool: &str, path: impl Into<String>) -> Self {
        Self { tool: tool.into(), paths: vec![path.into()], ..Self::default() }
    }

    pub fn fetch(url: impl Into<String>) -> Self {
        Self { tool: "web.fetch".into(), url: url.into(), ..Self::default() }
    }

    pub fn kind(&self) -> ToolKind {
        ToolKind::of(&self.tool)
    }

    pub fn agent(&self) -> &str {
        agent_or_default(&self.agent)
    }

    /// What the call is about, in one text: its command, paths, URL or tool.
    pub fn subject(&self) -> Cow<'_, str> {
        match (self.kind(), self.paths.as_slice()) {
            (ToolKind::Command, _) => self.command.as_str().into(),
            (ToolKind::Web, _) => self.url.as_str().into(),
            (ToolKind::Other, _) | (_, []) => self.tool.as_str().into(),
            (_, [path]) => path.as_str().into(),
            (_, paths) => paths.join(", ").into(),
        }
    }

    /// Ends a long preview with `…`.
    pub fn cut_preview(&mut self) {
        if self.preview.len() > MAX_PREVIEW_BYTES {
            self.preview.truncate(self.preview.floor_char_boundary(MAX_PREVIEW_BYTES - '…'.len_utf8()));
            self.preview.push('…');
        }
    }

    /// The bytes of text that it holds.
    pub fn size(&self) -> usize {
        let Self { tool, command, paths, url, workspace, cwd, agent, session, parents, preview, .. } = self;
        let parents = parents.iter().flat_map(|parent| [&parent.workspace, &parent.agent]);
        [tool, command, url, workspace, cwd, agent, session, preview]
            .into_iter()
            .chain(paths)
            .chain(parents)
            .map(String::len)
            .sum()
    }

    pub fn check_size(&self) -> Result<(), InvalidCall> {
        Err(InvalidCall(match () {
            () if self.paths.len() > MAX_PATHS => format!("the call names more than {MAX_PATHS} paths"),
            () if self.parents.len() > MAX_PARENTS => format!("the call names more than {MAX_PARENTS} parents"),
            () if self.size() > MAX_CALL_BYTES => {
                format!("the call is larger than the limit of {} MiB", MAX_CALL_BYTES >> 20)
            }
            () => return Ok(()),
        }))
    }

    pub(crate) fn validate(&self) -> Result<(), InvalidCall> {
        let tool = &self.tool;
        let searches = matches!(canonical_tool(tool), "filesystem.grep" | "filesystem.find" | "filesystem.list");
        let fault = match self.kind() {
            _ if tool.is_empty() => "the call has no `tool`".into(),
            ToolKind::Command if self.command.is_empty() => format!("a {tool} call needs a `command`"),
            ToolKind::Web if self.url.is_empty() => format!("a {tool} call needs a `url`"),
            ToolKind::Read | ToolKind::Write | ToolKind::Edit if self.paths.is_empty() && !searches => {
                format!("a {tool} call needs `paths`")
            }
            kind if kind != ToolKind::Command && !self.command.is_empty() => {
                format!("{tool} takes no `command`; use the tool shell.run or Bash to have one judged")
            }
            _ if self.paths.iter().any(String::is_empty) => "one of `paths` is empty".into(),
            _ if self
                .paths
                .iter()
                .chain([&self.command, &self.cwd, &self.workspace])
                .any(|text| text.contains('\0')) =>
            {
                "a command or path holds a NUL character".into()
            }
            _ => return self.check_size(),
        };
        Err(InvalidCall(fault))
    }
}
