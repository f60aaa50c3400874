//! DeepCode. It sends no directory, session or mode, and lets no hook replace a tool's output.

use anyhow::Result;
use serde_json::{Value, json};

use super::Adapter;
use crate::event::{Answer, Event, Stage};
use crate::payload::Fields;
use crate::process::Process;
use crate::screening::Form;
use crate::tool::Tool;

pub(crate) struct DeepCode;

impl Adapter for DeepCode {
    fn read(&self, mut payload: Value, _: &Process) -> Result<Option<Event>> {
        if payload.required("event")? != "PreToolUse" {
            return Ok(None);
        }
        let mut call = payload.take_field("payload");
        let input = call.take_field("input");
        let name = call.required("tool")?;
        let tool = match name {
            "Bash" | "ShellRun" => Tool::Shell(None),
            "Read" => Tool::Read(&["file_path"]),
            "Write" => Tool::Write(&["file_path"]),
            "Edit" | "MultiEdit" | "NotebookEdit" => Tool::Edit(&["file_path", "notebook_path"]),
            "Grep" => Tool::Grep(&["path"], Form::Lines),
            "Glob" => Tool::Glob(&["path"]),
            "WebFetch" => Tool::Fetch(&[]),
            "WebSearch" => Tool::WebSearch,
            "AskUserQuestion" | "EnterPlanMode" | "ExitPlanMode" => Tool::Dialogue,
            _ => Tool::Other,
        };
        Ok(Some(Event { name: name.into(), tool, input, prompts: true, ..Event::default() }))
    }

    fn answer(&self, _: Stage, answer: &Answer) -> Option<Value> {
        // Only the last hook's JSON counts, so an allow could hide another hook's deny.
        let (decision, reason) = answer.spoken().filter(|_| !matches!(answer, Answer::Allow(_)))?;
        Some(json!({"decision": decision, "systemMessage": reason}))
    }

    fn shown(&self) -> &'static [&'static str] {
        &[]
    }

    fn replace(&self, _: Value) -> Option<Value> {
        None
    }

    fn sample(&self, _: &str, path: &str) -> Value {
        json!({"event": "PreToolUse", "payload": {"tool": "Write", "input": {"file_path": path}}})
    }
}
