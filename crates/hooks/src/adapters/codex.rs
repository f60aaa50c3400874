//! Codex. Its format is Claude Code's, but before a call it takes only a deny: `allow` and `ask` are errors.

use std::fs;

use anyhow::Result;
use assent_policy::Parent;
use serde_json::{Value, json};

use super::claude::{Claude, read_common};
use super::{Adapter, working_directory};
use crate::event::{Answer, Event, Stage};
use crate::payload::Fields;
use crate::process::Process;
use crate::tool::Tool;

pub(crate) struct Codex;

impl Adapter for Codex {
    fn read(&self, payload: Value, process: &Process) -> Result<Option<Event>> {
        let project = payload.text("workspace_cwd").to_owned();
        let transcript = payload.text("transcript_path").to_owned();
        let Some(mut event) = read_common(payload)? else { return Ok(None) };
        event.tool = match event.name.as_str() {
            "Bash" => Tool::Shell(None),
            "apply_patch" => Tool::Patch(&["command"]),
            "view_image" => Tool::Read(&["path"]),
            "web_search" => Tool::WebSearch,
            "request_user_input" | "request_permissions" => Tool::Dialogue,
            _ => Tool::Other,
        };
        // The model chooses `cwd` for each call, while hooks run where the session started. That directory's
        // denies hold even where the caller cannot be recognised as Codex.
        if !project.is_empty() {
            event.project = project;
        } else if process.id != 0 {
            event.project = working_directory();
        } else {
            event.context.parents.push(Parent { workspace: working_directory(), agent: String::new() });
        }
        event.grants = event.stage == Stage::Prompt && !is_read_only(&transcript);
        Ok(Some(event))
    }

    fn answer(&self, stage: Stage, answer: &Answer) -> Option<Value> {
        match (stage, answer) {
            (Stage::Before, Answer::Allow(_)) => None,
            _ => Claude.answer(stage, answer),
        }
    }

    fn shown(&self) -> &'static [&'static str] {
        &[""]
    }

    fn replace(&self, output: Value) -> Option<Value> {
        Some(json!({"decision": "block", "reason": output}))
    }

    fn sample(&self, directory: &str, path: &str) -> Value {
        let patch = format!("*** Begin Patch\n*** Delete File: {path}\n*** End Patch\n");
        json!({"hook_event_name": "PreToolUse", "cwd": directory, "tool_name": "apply_patch", "tool_input": {"command": patch}})
    }
}

/// Codex tells its hooks nothing about its sandbox, but records it in the transcript at the start of each turn.
fn is_read_only(transcript: &str) -> bool {
    let records = fs::read_to_string(transcript).unwrap_or_default();
    let turn = records.lines().rfind(|record| record.contains(r#""type":"turn_context""#));
    turn.is_some_and(|turn| turn.contains(r#""sandbox_policy":{"type":"read-only""#))
}
