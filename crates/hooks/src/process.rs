//! Finds the agent among the hook's ancestors. Only Linux shows them; elsewhere none is found.

use std::fs;
use std::os::unix::process::parent_id;
use std::path::{Path, PathBuf};

use crate::Agent;

const SHELLS: [&str; 6] = ["sh", "bash", "dash", "zsh", "ksh", "fish"];

#[derive(Debug, Default)]
pub(crate) struct Process {
    /// Zero if the agent was not recognised.
    pub id: u32,
    arguments: Vec<String>,
}

impl Process {
    /// The hook's parent, or the parent of the shell that started the hook, if that is `agent`.
    pub fn of(agent: Agent) -> Self {
        let caller = Self::read(parent_id())
            .and_then(|parent| if SHELLS.contains(&parent.program()) { parent.parent() } else { Some(parent) });
        caller.filter(|caller| caller.is(agent)).unwrap_or_default()
    }

    /// Whether it was started with one of `options`.
    pub fn has(&self, options: &[&str]) -> bool {
        self.arguments.iter().filter_map(|argument| argument.split('=').next()).any(|name| options.contains(&name))
    }

    /// Whether Gemini CLI or Copilot CLI has someone to prompt: a terminal, or an editor that drives it.
    pub fn is_interactive(&self) -> bool {
        let is_terminal = |input: PathBuf| {
            input.to_str().is_some_and(|name| name.starts_with("/dev/pts/") || name.starts_with("/dev/tty"))
        };
        let has_terminal = fs::read_link(format!("/proc/{}/fd/0", self.id)).map_or(true, is_terminal);
        self.has(&["--acp", "--experimental-acp"]) || has_terminal && !self.has(&["-p", "--prompt"])
    }

    fn read(id: u32) -> Option<Self> {
        let line = fs::read(format!("/proc/{id}/cmdline")).ok()?;
        Some(Self { id, arguments: String::from_utf8_lossy(&line).split('\0').map(Into::into).collect() })
    }

    fn parent(&self) -> Option<Self> {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.id)).ok()?;
        Self::read(stat.rsplit_once(") ")?.1.split(' ').nth(1)?.parse().ok()?)
    }

    fn is(&self, agent: Agent) -> bool {
        // Claude Code's own installer names its program after the version.
        self.program() == agent.name()
            || agent == Agent::Claude && std::env::var("CLAUDE_PID").is_ok_and(|id| id.parse() == Ok(self.id))
    }

    /// The name of the program, or of the script that an interpreter runs.
    fn program(&self) -> &str {
        let names = self.arguments.iter().filter(|argument| !argument.starts_with('-'));
        let mut names = names.filter_map(|argument| Path::new(argument).file_stem()?.to_str());
        names.find(|name| !matches!(*name, "node" | "bun")).unwrap_or_default().trim_start_matches('.')
    }
}
