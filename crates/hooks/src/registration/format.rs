//! Where each agent looks for hooks, and what it must find there.

use std::path::{Path, PathBuf};

use anyhow::Result;
use assent_config::Places;
use serde_json::{Value, json};

use super::document::{Dialect, Entry};
use crate::Agent;

/// How long the hook may take, in seconds: longer than anyone leaves an ask waiting.
pub(super) const DEADLINE: u64 = 86_400;
/// The agent's own time-out, which lets the call through in most agents and so must never be reached.
const TIMEOUT: u64 = DEADLINE + 60;
/// Gemini CLI and DeepCode have no switch for it, and run the tool when a hook dies by a signal.
const OR_BLOCK: &str = " || { echo 'The Assent hook failed.' >&2; exit 2; }";

const PLUGIN: &str = include_str!("../../plugin/assent.ts");
const PLUGIN_COMMAND: &str = "const COMMAND: readonly [string, ...string[]] = ";

/// The agent's folder of user settings.
pub(super) fn user_folder(agent: Agent, places: &Places) -> &Path {
    let folders = &places.clients;
    match agent {
        Agent::Claude => &folders.claude,
        Agent::Codex => &folders.codex,
        Agent::Gemini => &folders.gemini,
        Agent::Copilot => &folders.copilot,
        Agent::OpenCode => &folders.opencode,
        Agent::DeepCode => &folders.deepcode,
    }
}

pub(super) fn project_folder(agent: Agent, project: &Path) -> PathBuf {
    project.join(if agent == Agent::Copilot { ".github".into() } else { format!(".{agent}") })
}

pub(super) fn file_name(agent: Agent) -> &'static str {
    match agent {
        Agent::Claude | Agent::Gemini | Agent::DeepCode => "settings.json",
        Agent::Codex => "hooks.json",
        Agent::Copilot => "hooks/assent.json",
        Agent::OpenCode => "plugins/assent.ts",
    }
}

/// `None` where the file is Assent's alone.
pub(super) fn dialect(agent: Agent) -> Option<Dialect> {
    match agent {
        Agent::Claude | Agent::Codex | Agent::DeepCode => Some(Dialect::Strict),
        Agent::Gemini => Some(Dialect::Comments),
        Agent::Copilot | Agent::OpenCode => None,
    }
}

/// The handlers for a file that is shared with the agent's other settings. The first judges calls.
pub(super) fn entries(agent: Agent, words: &[String], is_project: bool) -> Result<Vec<Entry>> {
    let line = shlex::try_join(words.iter().map(String::as_str))?;
    let entry = |event: &str, matcher: Option<&str>, handler: &Value| Entry {
        event: event.into(),
        matcher: matcher.map(Into::into),
        handler: handler.clone(),
    };
    Ok(match agent {
        Agent::Claude | Agent::Codex => {
            let mut handler = json!({"type": "command", "command": line, "timeout": TIMEOUT});
            // `args` saves a shell, but Copilot CLI reads a project's file too and drops them.
            if agent == Agent::Claude && !is_project {
                (handler["command"], handler["args"]) = (json!(words[0]), json!(words[1..]));
            }
            let mut blocking = handler.clone();
            blocking["onFailure"] = "block".into();
            let searches = if agent == Agent::Claude { "Bash|Grep|Glob|Read" } else { "Bash" };
            vec![
                entry("PreToolUse", None, &blocking),
                entry("PermissionRequest", None, &handler),
                entry("PostToolUse", Some(searches), &handler),
            ]
        }
        Agent::Gemini => {
            let handler =
                json!({"type": "command", "name": "assent", "command": line + OR_BLOCK, "timeout": TIMEOUT * 1000});
            let searches =
                "^(run_shell_command|read_background_output|grep_search|search_file_content|glob|read_many_files)$";
            vec![entry("BeforeTool", None, &handler), entry("AfterTool", Some(searches), &handler)]
        }
        Agent::DeepCode => {
            vec![entry("PreToolUse", None, &json!({"type": "command", "command": line + OR_BLOCK, "timeout": TIMEOUT}))]
        }
        Agent::Copilot | Agent::OpenCode => Vec::new(),
    })
}

/// The whole of a file that is Assent's alone.
pub(super) fn own_file(agent: Agent, words: &[String]) -> String {
    if agent == Agent::OpenCode {
        let command = format!("{PLUGIN_COMMAND}{};", json!(words));
        let lines = PLUGIN.lines().map(|line| if line.starts_with(PLUGIN_COMMAND) { &command } else { line });
        return lines.flat_map(|line| [line, "\n"]).collect();
    }
    let handler = json!({"type": "command", "exec": words[0], "args": words[1..], "timeoutSec": TIMEOUT});
    let mut after = handler.clone();
    after["matcher"] = "bash|read_bash|grep|rg|glob".into();
    format!("{:#}\n", json!({"version": 1, "hooks": {"preToolUse": [handler], "postToolUse": [after]}}))
}

/// The command in a file that [`own_file`] wrote.
pub(super) fn own_file_words(text: &str) -> Option<Vec<String>> {
    match text.lines().find_map(|line| line.strip_prefix(PLUGIN_COMMAND)) {
        Some(list) => serde_json::from_str(list.trim_end().trim_end_matches(';')).ok(),
        None => handler_words(&crate::payload::parse(text).ok()?["hooks"]["preToolUse"][0]),
    }
}

/// The program and arguments that a handler runs.
pub(super) fn handler_words(handler: &Value) -> Option<Vec<String>> {
    let command = handler["exec"].as_str().or(handler["command"].as_str())?;
    match handler["args"].as_array() {
        Some(arguments) => [Some(command)]
            .into_iter()
            .chain(arguments.iter().map(Value::as_str))
            .map(|word| word.map(Into::into))
            .collect(),
        None => shlex::split(command.trim_end_matches(OR_BLOCK)),
    }
}

/// What the user must still do before the agent runs a new registration.
pub(super) fn starting_step(agent: Agent, is_project: bool) -> String {
    let title = agent.title();
    match agent {
        Agent::Codex => {
            "Start Codex, run /hooks and trust Assent's three hooks. Until then Codex skips them without a word.".into()
        }
        _ if is_project => format!("Restart {title} and trust this project there, or it may skip the project's hooks."),
        _ => format!("Restart any running {title} session."),
    }
}
