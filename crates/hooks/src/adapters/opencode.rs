//! OpenCode, through the plugin in `plugin/assent.ts`, which defines this format.

use anyhow::{Result, bail};
use assent_policy::{Call, Mode};
use serde_json::{Value, json};

use super::{Adapter, mcp_name, split_server};
use crate::event::{Answer, Event, Stage};
use crate::payload::Fields;
use crate::process::Process;
use crate::screening::Form;
use crate::tool::Tool;

pub(crate) struct OpenCode;

impl Adapter for OpenCode {
    fn read(&self, mut payload: Value, _: &Process) -> Result<Option<Event>> {
        let stage = match payload.required("event")? {
            "before" => Stage::Before,
            "prompt" => Stage::Prompt,
            "after" => Stage::After,
            other => bail!("`{other}` is not an event of Assent's plugin; run `assent install opencode` again"),
        };
        let (input, output) = (payload.take_field("args"), payload.take_field("result"));
        let name = payload.required("tool")?;
        let tool = match name {
            "bash" => Tool::Shell(Some("workdir")),
            "read" | "lsp" => Tool::Read(&["filePath"]),
            "write" => Tool::Write(&["filePath"]),
            "edit" | "multiedit" => Tool::Edit(&["filePath"]),
            "apply_patch" | "patch" => Tool::Patch(&["patchText"]),
            "list" => Tool::List(&["path"]),
            "grep" => Tool::Grep(&["path"], Form::Sections { before: "", after: ":" }),
            "glob" => Tool::Glob(&["path"]),
            "webfetch" => Tool::Fetch(&[]),
            "websearch" => Tool::WebSearch,
            "question" | "plan_enter" | "plan_exit" => Tool::Dialogue,
            _ => Tool::Other,
        };
        let split = split_server(name, '_', &payload.strings(&["servers"])?);
        let (directory, agent) = (payload.text("directory"), payload.text("agent"));
        let mode = if agent == "plan" { Mode::Plan } else { Mode::Default };
        let mut event = Event {
            stage,
            name: split.map_or_else(|| name.into(), |(server, tool)| mcp_name(server, tool)),
            tool,
            input,
            output,
            project: directory.into(),
            context: Call { cwd: directory.into(), session: payload.text("session").into(), mode, ..Call::default() },
            prompts: false,
            grants: true,
        };
        if !matches!(agent, "build" | "plan") {
            event.delegate_to(agent);
        }
        Ok(Some(event))
    }

    fn answer(&self, _: Stage, answer: &Answer) -> Option<Value> {
        let (decision, reason) = answer.spoken()?;
        Some(json!({"decision": decision, "reason": reason}))
    }

    fn shown(&self) -> &'static [&'static str] {
        &["/output"]
    }

    fn replace(&self, mut output: Value) -> Option<Value> {
        Some(json!({"output": output.take_field("output")}))
    }

    fn overflow<'a>(&self, output: &'a Value) -> Option<&'a str> {
        output["outputPath"].as_str()
    }

    fn sample(&self, directory: &str, path: &str) -> Value {
        json!({"event": "before", "directory": directory, "tool": "write", "args": {"filePath": path}})
    }
}
