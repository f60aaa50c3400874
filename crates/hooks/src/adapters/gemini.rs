//! Gemini CLI. It passes on the model's arguments as they are, and tidies their paths only afterwards.

use std::path::Path;

use anyhow::{Result, ensure};
use assent_policy::Call;
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::{Adapter, mcp_name};
use crate::event::{Answer, Event, Stage};
use crate::payload::Fields;
use crate::process::Process;
use crate::screening::Form;
use crate::tool::Tool;

pub(crate) struct Gemini;

const FILE: &[&str] = &["file_path", "absolute_path"];
const DIRECTORY: &[&str] = &["dir_path"];

impl Adapter for Gemini {
    fn read(&self, mut payload: Value, process: &Process) -> Result<Option<Event>> {
        let stage = match payload.required("hook_event_name")? {
            "BeforeTool" => Stage::Before,
            "AfterTool" => Stage::After,
            _ => return Ok(None),
        };
        let name = match &payload["mcp_context"] {
            Value::Null => payload.required("tool_name")?.into(),
            server => mcp_name(server.required("server_name")?, server.required("tool_name")?),
        };
        let tool = match name.as_str() {
            "run_shell_command" => Tool::Shell(Some("dir_path")),
            "read_background_output" => Tool::ShellOutput,
            "read_file" => Tool::Read(FILE),
            "read_many_files" => Tool::ReadMany(&["include", "paths"]),
            "write_file" => Tool::Write(FILE),
            "replace" => Tool::Edit(FILE),
            "list_directory" => Tool::List(DIRECTORY),
            "grep_search" | "search_file_content" => match payload["tool_input"]["names_only"] {
                Value::Bool(true) => Tool::Grep(DIRECTORY, Form::Paths),
                _ => Tool::Grep(DIRECTORY, Form::Sections { before: "File: ", after: "" }),
            },
            "glob" => Tool::Glob(DIRECTORY),
            "web_fetch" => Tool::Fetch(&["prompt"]),
            "google_web_search" => Tool::WebSearch,
            "ask_user" | "enter_plan_mode" | "exit_plan_mode" => Tool::Dialogue,
            _ => Tool::Other,
        };
        let cwd = payload.text("cwd").to_owned();
        let mut event = Event {
            stage,
            name,
            tool,
            input: payload.take_field("tool_input"),
            output: payload.take_field("tool_response"),
            project: cwd.clone(),
            context: Call { cwd, session: payload.text("session_id").into(), ..Call::default() },
            prompts: process.is_interactive(),
            grants: false,
        };
        if stage == Stage::Before {
            refuse_guessed_file(&event)?;
        }
        if let Tool::Read(keys) | Tool::Write(keys) | Tool::Edit(keys) | Tool::Grep(keys, _) | Tool::Glob(keys) = tool {
            add_spellings(&mut event.input, keys);
        }
        if let (Tool::Shell(_), Some(Value::String(text))) = (tool, event.output.get_mut("llmContent")) {
            *text = text.replacen("Output: ", "Output:\n", 1);
        }
        Ok(Some(event))
    }

    fn answer(&self, _: Stage, answer: &Answer) -> Option<Value> {
        match answer {
            Answer::Deny(reason) => Some(json!({"decision": "deny", "reason": reason})),
            Answer::Ask(reason) => Some(json!({"decision": "ask", "systemMessage": reason})),
            Answer::Allow(_) | Answer::Silent => None,
        }
    }

    fn shown(&self) -> &'static [&'static str] {
        &["/llmContent"]
    }

    fn replace(&self, mut output: Value) -> Option<Value> {
        let reason = match output.take_field("llmContent") {
            Value::Array(parts) => parts.iter().filter_map(Value::as_str).collect::<Vec<_>>().join("\n").into(),
            text => text,
        };
        Some(json!({"decision": "deny", "reason": reason}))
    }

    fn sample(&self, directory: &str, path: &str) -> Value {
        json!({"hook_event_name": "BeforeTool", "cwd": directory, "tool_name": "write_file", "tool_input": {"file_path": path}})
    }
}

/// Each file that Gemini CLI may take `path` to mean: it drops NULs and a leading `@`, and decodes `%62`.
fn spellings(path: &str) -> Vec<String> {
    let mut spellings = vec![path.replace('\0', "")];
    spellings.extend(spellings[0].strip_prefix('@').map(|rest| rest.trim_start_matches(['/', '\\']).to_owned()));
    // It decodes again each time that it resolves the path.
    let mut next = 0;
    while let Some(spelling) = spellings.get(next).filter(|_| next < 16) {
        let decoded = percent_decode_str(spelling).decode_utf8().ok().filter(|decoded| decoded != spelling);
        spellings.extend(decoded.map(String::from));
        next += 1;
    }
    spellings
}

fn add_spellings(input: &mut Value, keys: &[&str]) {
    for key in keys {
        if let Some(field) = input.get_mut(key)
            && let Some(path) = field.as_str()
        {
            *field = spellings(path).into();
        }
    }
}

/// Given a relative path that does not exist, `replace` edits any one file whose path ends that way.
fn refuse_guessed_file(event: &Event) -> Result<()> {
    let path = event.input.text("file_path");
    let is_guessed = matches!(event.tool, Tool::Edit(_))
        && !event.input.text("old_string").is_empty()
        && Path::new(path).is_relative()
        && !spellings(path).iter().any(|spelling| Path::new(&event.context.cwd).join(spelling).exists());
    ensure!(!is_guessed, "there is no file `{path}`; give its whole path");
    Ok(())
}
