//! What each agent sends to its hook, and what it makes of the reply.

use std::process::Command;

use serde_json::{Value, json};

use crate::scratch::{Ran, Scratch, feed};

pub const AGENTS: [&str; 6] = ["claude", "codex", "gemini", "copilot", "opencode", "deepcode"];

#[derive(Clone, Debug)]
pub struct Event {
    agent: &'static str,
    payload: Value,
}

impl Event {
    /// A tool that is about to run in the workspace.
    pub fn before(agent: &'static str, tool: &str, input: Value) -> Self {
        let common = |event| json!({ "hook_event_name": event, "session_id": "s1", "cwd": "{ws}", "tool_name": tool, "tool_input": input });
        let payload = match agent {
            "claude" | "codex" => common("PreToolUse"),
            "gemini" => common("BeforeTool"),
            "copilot" => json!({ "sessionId": "s1", "cwd": "{ws}", "toolName": tool, "toolArgs": input }),
            "opencode" => {
                json!({ "event": "before", "session": "s1", "directory": "{ws}", "tool": tool, "args": input })
            }
            _ => json!({ "event": "PreToolUse", "payload": { "tool": tool, "input": input } }),
        };
        Self { agent, payload }
    }

    pub fn shell(agent: &'static str, command: &str) -> Self {
        let tool = match agent {
            "gemini" => "run_shell_command",
            "copilot" | "opencode" => "bash",
            _ => "Bash",
        };
        Self::before(agent, tool, json!({ "command": command }))
    }

    /// The same tool, once it has run.
    pub fn after(self, output: Value) -> Self {
        match self.agent {
            "gemini" => self.with("hook_event_name", "AfterTool").with("tool_response", output),
            "copilot" => self.with("toolResult", output),
            "opencode" => self.with("event", "after").with("result", output),
            _ => self.with("hook_event_name", "PostToolUse").with("tool_response", output),
        }
    }

    /// The same tool, when the agent is about to prompt for it.
    pub fn prompting(self) -> Self {
        match self.agent {
            "opencode" => self.with("event", "prompt"),
            _ => self.with("hook_event_name", "PermissionRequest"),
        }
    }

    pub fn with(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.payload[field] = value.into();
        self
    }

    /// Null if the hook says nothing.
    #[track_caller]
    pub fn send(&self, scratch: &Scratch) -> Value {
        self.send_to(&mut scratch.command(&["hook", self.agent]), scratch)
    }

    #[track_caller]
    pub fn send_to(&self, hook: &mut Command, scratch: &Scratch) -> Value {
        let ran = Ran::from(feed(hook, scratch.fill(&self.payload.to_string()).as_bytes())).ok();
        if ran.out.is_empty() { Value::Null } else { ran.json() }
    }

    /// The decision of the reply.
    #[track_caller]
    pub fn decide(&self, scratch: &Scratch) -> String {
        read_reply(self.agent, &self.send(scratch)).0
    }
}

/// The decision, or `silent`, and its reason, from the fields in which the agent looks for them.
#[track_caller]
pub fn read_reply(agent: &str, reply: &Value) -> (String, String) {
    let own = &reply["hookSpecificOutput"];
    let (decision, reason) = match agent {
        _ if reply.is_null() => return ("silent".into(), String::new()),
        "claude" | "codex" if own["hookEventName"] == "PermissionRequest" => {
            (&own["decision"]["behavior"], &own["decision"]["message"])
        }
        "claude" | "codex" => (&own["permissionDecision"], &own["permissionDecisionReason"]),
        "copilot" => (&reply["permissionDecision"], &reply["permissionDecisionReason"]),
        "gemini" if reply["decision"] == "deny" => (&reply["decision"], &reply["reason"]),
        "opencode" => (&reply["decision"], &reply["reason"]),
        _ => (&reply["decision"], &reply["systemMessage"]),
    };
    let decision = decision.as_str().unwrap_or_else(|| panic!("{agent} finds no decision in {reply}"));
    (decision.into(), reason.as_str().unwrap_or_default().into())
}

/// A workspace with a rule of each kind, and a contract that keeps `secrets/` from agents.
pub fn governed() -> Scratch {
    let scratch = Scratch::with_rules(
        r#"command = { "make *" = "allow", "grep *" = "allow", "git push *" = "ask", "rm *" = "deny" }
           write = { "src/**" = "allow" }
           web = { "https://evil.example/*" = "deny" }
           tool = { "mcp__my-db__drop_table" = "deny", "mcp__files__*" = "allow" }"#,
    );
    let rule = "{ glob: 'secrets/**', read: deny, write: deny, reason: Keys stay with people. }";
    scratch.write(crate::scratch::CONTRACT, &format!("version: 1\nrules:\n  - {rule}\n"));
    scratch.write("notes.txt", "token public\n");
    scratch.write("secrets/key.txt", "above the key\ntoken hunter2\n");
    scratch
}
