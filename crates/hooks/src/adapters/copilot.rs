//! GitHub Copilot CLI.

use std::fs;
use std::path::Path;

use anyhow::Result;
use assent_config::Places;
use assent_policy::Call;
use serde_json::{Value, json};

use super::{Adapter, mcp_name, split_server, variable};
use crate::event::{Answer, Event, Stage};
use crate::payload::{Fields, parse};
use crate::process::Process;
use crate::screening::Form;
use crate::tool::Tool;

pub(crate) struct Copilot;

const ROOTS: &[&str] = &["paths", "path"];

impl Adapter for Copilot {
    fn read(&self, mut payload: Value, process: &Process) -> Result<Option<Event>> {
        // Its `permissionRequest` fires whether or not it would prompt, so it is of no use.
        if payload.text("hookName") == "permissionRequest" {
            return Ok(None);
        }
        let input = match payload.take_field("toolArgs") {
            Value::String(text) => parse(&text).unwrap_or(Value::String(text)),
            arguments => arguments,
        };
        let output = payload.take_field("toolResult");
        let name = payload.required("toolName")?;
        let action = if name == "str_replace_editor" { input.text("command") } else { name };
        let tool = match action {
            "bash" => Tool::Shell(None),
            "read_bash" => Tool::ShellOutput,
            "view" => Tool::Read(&["path"]),
            "create" => Tool::Write(&["path"]),
            "edit" | "str_replace" | "insert" => Tool::Edit(&["path"]),
            "apply_patch" => Tool::Patch(&["input", "patch"]),
            "grep" | "rg" => Tool::Grep(ROOTS, Form::Lines),
            "glob" => Tool::Glob(ROOTS),
            "web_fetch" => Tool::Fetch(&[]),
            "web_search" => Tool::WebSearch,
            "ask_user" | "exit_plan_mode" => Tool::Dialogue,
            _ => Tool::Other,
        };
        let cwd = payload.text("cwd");
        let session = payload["parentAgentId"].as_str().unwrap_or(payload.text("sessionId"));
        let mut event = Event {
            stage: if output.is_null() { Stage::Before } else { Stage::After },
            name: if name.contains('-') { mcp_tool(name, cwd) } else { name.into() },
            tool,
            input,
            output,
            project: variable("COPILOT_PROJECT_DIR"),
            context: Call { cwd: cwd.into(), session: session.into(), ..Call::default() },
            prompts: process.is_interactive(),
            // A hook's allow would override the denies that the user started it with.
            grants: !process.has(&["--deny-tool", "--deny-url"]),
        };
        event.delegate_to(payload.text("agentType"));
        Ok(Some(event))
    }

    fn answer(&self, _: Stage, answer: &Answer) -> Option<Value> {
        let (decision, reason) = answer.spoken()?;
        Some(json!({"permissionDecision": decision, "permissionDecisionReason": reason}))
    }

    fn shown(&self) -> &'static [&'static str] {
        &["/textResultForLlm"]
    }

    fn replace(&self, output: Value) -> Option<Value> {
        Some(json!({"modifiedResult": output}))
    }

    fn overflow<'a>(&self, output: &'a Value) -> Option<&'a str> {
        let notice = output.text("textResultForLlm").strip_prefix("Output too large")?.lines().next()?;
        Some(notice.split_once("Saved to: ")?.1)
    }

    fn sample(&self, directory: &str, path: &str) -> Value {
        json!({"cwd": directory, "toolName": "create", "toolArgs": {"path": path}})
    }
}

/// It writes `SERVER-TOOL`, and both may hold dashes, so the servers' names come from its configuration.
fn mcp_tool(name: &str, cwd: &str) -> String {
    let project =
        Path::new(cwd).ancestors().flat_map(|folder| [".mcp.json", ".github/mcp.json"].map(|file| folder.join(file)));
    let user = Places::from_env().map(|places| places.clients.copilot.join("mcp-config.json"));
    let files: Vec<_> = project.chain(user).filter_map(|file| parse(&fs::read_to_string(file).ok()?).ok()).collect();
    let declared = files.iter().filter_map(|file| file.get("mcpServers").unwrap_or(file).as_object());
    let servers: Vec<_> =
        declared.flat_map(|servers| servers.keys().map(String::as_str)).chain(["github-mcp-server"]).collect();
    let split = split_server(name, '-', &servers).or_else(|| name.rsplit_once('-'));
    split.map_or_else(|| name.into(), |(server, tool)| mcp_name(server, tool))
}
