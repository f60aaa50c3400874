//! Claude Code.

use anyhow::Result;
use assent_policy::Call;
use serde_json::{Value, json};

use super::{Adapter, variable};
use crate::event::{Answer, Event, Stage, mode};
use crate::payload::Fields;
use crate::process::Process;
use crate::screening::{Form, Search};
use crate::tool::Tool;

pub(crate) struct Claude;

/// Claude Code lets no hook filter the output of a command that fails, so a search is given one of these endings.
/// Neither makes it prompt. The first keeps the failure in sight, and the second fits any text.
const OR_SAY_SO: &str = " || echo '[non-zero exit status]'";
const THEN_SUCCEED: &str = "\n\ntrue";

impl Adapter for Claude {
    fn read(&self, payload: Value, _: &Process) -> Result<Option<Event>> {
        let Some(mut event) = read_common(payload)? else { return Ok(None) };
        // Copilot CLI also runs a project's Claude Code hooks, with these tool names and its own `path` and `paths`.
        event.tool = match event.name.as_str() {
            "Bash" => Tool::Shell(None),
            "Monitor" if !event.input.text("command").is_empty() => Tool::Shell(None),
            // This is how it shows the output of a command in the background.
            "Read" if event.stage == Stage::After && event.input.text("file_path").ends_with(".output") => {
                Tool::ShellOutput
            }
            "Read" | "NotebookRead" => Tool::Read(&["file_path", "notebook_path", "path"]),
            "Write" => Tool::Write(&["file_path", "path"]),
            "Edit" if event.input.is_string() => Tool::Patch(&[]),
            "Edit" | "MultiEdit" | "NotebookEdit" => Tool::Edit(&["file_path", "notebook_path", "path"]),
            "Grep" => Tool::Grep(&["path", "paths"], Form::Lines),
            "Glob" => Tool::Glob(&["path", "paths"]),
            "LS" => Tool::List(&["path"]),
            "WebFetch" => Tool::Fetch(&[]),
            "WebSearch" => Tool::WebSearch,
            "AskUserQuestion" | "EnterPlanMode" | "ExitPlanMode" => Tool::Dialogue,
            _ => Tool::Other,
        };
        event.project = variable("CLAUDE_PROJECT_DIR");
        event.prompts =
            variable("CLAUDE_CODE_ENTRYPOINT") != "sdk-cli" || variable("CLAUDE_CODE_SESSION_ATTENDED") == "1";
        // A prompt that follows our allow comes from Claude Code's own `ask` rules, which stand. Copilot would let
        // an allow override its denies, and has an adapter that knows when.
        event.grants = event.stage == Stage::Before && variable("COPILOT_HOOK_DIR").is_empty();
        // A rule allows the command, not its way out of Claude Code's sandbox.
        event.grants &= event.input["dangerouslyDisableSandbox"] != true && event.input["allowed_domains"].is_null();
        if let Some(command) =
            event.input.text("command").strip_suffix(OR_SAY_SO).filter(|_| event.stage != Stage::Before)
        {
            event.input["command"] = command.into();
        }
        Ok(Some(event))
    }

    fn answer(&self, stage: Stage, answer: &Answer) -> Option<Value> {
        let output = match (stage, answer) {
            (Stage::Prompt, Answer::Allow(_)) => {
                json!({"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}})
            }
            (Stage::Prompt, Answer::Deny(reason)) => {
                json!({"hookEventName": "PermissionRequest", "decision": {"behavior": "deny", "message": reason}})
            }
            (Stage::Prompt, _) => return None,
            _ => {
                let (decision, reason) = answer.spoken()?;
                json!({"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason})
            }
        };
        Some(json!({"hookSpecificOutput": output}))
    }

    fn amend(&self, event: &Event, mut reply: Option<Value>) -> Option<Value> {
        let command = event.input.text("command");
        // After a backslash, any ending would change the last word.
        if event.name != "Bash" || variable("CLAUDECODE").is_empty() || command.ends_with('\\') || !Search::greps(event)
        {
            return reply;
        }
        let last_line = command.rsplit('\n').next().unwrap_or_default().trim_end();
        let is_open_ended = last_line.is_empty()
            || last_line.ends_with([';', '&'])
            || last_line.contains('#')
            || command.contains("<<");
        let mut input = event.input.clone();
        input["command"] = [command, if is_open_ended { THEN_SUCCEED } else { OR_SAY_SO }].concat().into();
        let output = &mut reply.get_or_insert_default()["hookSpecificOutput"];
        (output["hookEventName"], output["updatedInput"]) = ("PreToolUse".into(), input);
        reply
    }

    fn shown(&self) -> &'static [&'static str] {
        &["/stdout", "/stderr", "/content", "/filenames", "/file/content"]
    }

    fn replace(&self, output: Value) -> Option<Value> {
        Some(json!({"hookSpecificOutput": {"hookEventName": "PostToolUse", "updatedToolOutput": output}}))
    }

    fn overflow<'a>(&self, output: &'a Value) -> Option<&'a str> {
        output["persistedOutputPath"].as_str()
    }

    fn sample(&self, directory: &str, path: &str) -> Value {
        json!({"hook_event_name": "PreToolUse", "cwd": directory, "tool_name": "Write", "tool_input": {"file_path": path}})
    }
}

/// The fields that Codex shares.
pub(super) fn read_common(mut payload: Value) -> Result<Option<Event>> {
    let stage = match payload.required("hook_event_name")? {
        "PreToolUse" => Stage::Before,
        "PermissionRequest" => Stage::Prompt,
        "PostToolUse" => Stage::After,
        _ => return Ok(None),
    };
    let mut event = Event {
        stage,
        name: payload.required("tool_name")?.into(),
        input: payload.take_field("tool_input"),
        output: payload.take_field("tool_response"),
        context: Call {
            cwd: payload.text("cwd").into(),
            session: payload.text("session_id").into(),
            mode: mode(payload.text("permission_mode")),
            ..Call::default()
        },
        ..Event::default()
    };
    event.delegate_to(payload.text("agent_type"));
    Ok(Some(event))
}
