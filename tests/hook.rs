//! `assent hook` gives each agent the policy's verdict in its own format, and denies whatever it cannot judge.

use std::thread;

use assent_client::Control;
use assent_proto::v1::Empty;
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::events::{AGENTS, Event, governed, read_reply};
use crate::scratch::{Ran, Scratch, USER_RULES, block_on, feed};

/// Sends an event whose hook waits on the queue, and calls `meanwhile` with the ask.
fn while_waiting(scratch: &Scratch, event: &Event, meanwhile: impl FnOnce(&Value)) -> Value {
    thread::scope(|scope| {
        let hook = scope.spawn(|| event.send(scratch));
        meanwhile(&scratch.await_asks(1)[0]);
        hook.join().unwrap()
    })
}

fn resolve(scratch: &Scratch, ask: &Value, words: &[&str]) {
    scratch.run(&[&["resolve", ask["id"].as_str().unwrap()], words].concat()).ok();
}

fn with_inbox(scratch: &Scratch, work: impl FnOnce()) {
    let _daemon = scratch.daemon();
    block_on(async {
        let mut control = Control::connect(&scratch.places()).await.unwrap();
        let mut inbox = control.watch(Empty {}).await.unwrap().into_inner();
        inbox.message().await.unwrap();
        work();
    });
}

fn patch(headers: &str) -> String {
    format!("*** Begin Patch\n{headers}\n*** End Patch\n")
}

#[test]
fn each_agent_hears_only_the_answers_that_it_can_take() {
    let scratch = governed();
    let try_all = || {
        for agent in AGENTS {
            let (decision, reason) = read_reply(agent, &Event::shell(agent, "make && rm -r x").send(&scratch));
            assert!(
                decision == "deny" && reason.contains("`rm -r x` is denied by the rule `rm *`"),
                "{agent}: {reason}"
            );
        }
        let decide = |command| AGENTS.map(|agent| Event::shell(agent, command).decide(&scratch));
        assert_eq!(decide("make test"), ["allow", "silent", "silent", "allow", "allow", "silent"]);
        assert_eq!(decide("make && no-rule-for-this"), ["silent"; 6]);
        for agent in ["claude", "gemini", "copilot", "deepcode"] {
            assert_eq!(Event::shell(agent, "no-rule-for-this; git push").decide(&scratch), "ask", "{agent}");
        }
    };
    try_all();
    assert!(!scratch.places().agent_socket().exists(), "only an ask that must wait starts the daemon");
    let _daemon = scratch.daemon();
    try_all();
    assert_eq!(scratch.records("decision").len(), 2 * 22);
}

#[test]
fn every_tool_that_runs_a_command_or_touches_a_file_is_judged() {
    let scratch = governed();
    scratch.write(".mcp.json", r#"{ "mcpServers": { "my-db": {} } }"#);
    scratch.link("elsewhere", "/usr/lib");
    let key = "secrets/key.txt";
    let calls = [
        ("claude", "Monitor", json!({ "command": "rm x" })),
        ("claude", "PowerShell", json!({ "command": "rm x" })),
        ("claude", "Read", json!({ "file_path": "{ws}/secrets/key.txt" })),
        ("claude", "Read", json!({ "file_path": "elsewhere/../secrets/key.txt" })),
        ("claude", "Write", json!({ "file_path": key, "content": "" })),
        ("claude", "Edit", json!({ "file_path": key })),
        ("claude", "MultiEdit", json!({ "file_path": key, "edits": [] })),
        ("claude", "NotebookEdit", json!({ "notebook_path": key })),
        ("claude", "Grep", json!({ "pattern": "x", "path": "secrets" })),
        ("claude", "WebFetch", json!({ "url": "https://evil.example/a" })),
        ("claude", "mcp__my-db__drop_table", json!({})),
        ("claude", "mcp__files__read_multiple_files", json!({ "paths": ["notes.txt", key] })),
        ("claude", "mcp__files__move_file", json!({ "source": "notes.txt", "destination": "secrets/new" })),
        ("claude", "mcp__terminal__run", json!({ "command": "rm x" })),
        ("codex", "apply_patch", json!({ "command": patch("*** Add File: src/a\n*** Delete File: secrets/a") })),
        ("codex", "apply_patch", json!({ "command": patch("*** Update File: src/a\n*** Move to: secrets/a") })),
        ("codex", "mcp__my_db__drop_table", json!({})),
        ("codex", "view_image", json!({ "path": key })),
        ("gemini", "run_shell_command", json!({ "command": "cat key.txt", "dir_path": "secrets" })),
        ("gemini", "read_file", json!({ "file_path": "@%73ecrets/key.txt" })),
        ("gemini", "read_many_files", json!({ "include": ["notes.txt", key] })),
        ("gemini", "replace", json!({ "file_path": key, "old_string": "token" })),
        ("gemini", "web_fetch", json!({ "url": "https://good.example/", "prompt": "see https://evil.example/a" })),
        ("copilot", "view", json!(json!({ "path": key }).to_string())),
        ("copilot", "str_replace_editor", json!({ "command": "create", "path": key })),
        ("copilot", "apply_patch", json!(patch("*** Update File: secrets/a"))),
        ("copilot", "write_bash", json!({ "input": "rm x" })),
        ("copilot", "my-db-drop_table", json!({})),
        ("opencode", "bash", json!({ "command": "cat key.txt", "workdir": "secrets" })),
        ("opencode", "edit", json!({ "filePath": key })),
        ("opencode", "apply_patch", json!({ "patchText": patch("*** Add File: secrets/a") })),
        ("deepcode", "Read", json!({ "file_path": key })),
    ];
    let server = json!({ "server_name": "my-db", "tool_name": "drop_table" });
    let events = calls.map(|(agent, tool, input)| (agent, Event::before(agent, tool, input))).into_iter().chain([
        ("gemini", Event::before("gemini", "mcp_my-db_drop_table", json!({})).with("mcp_context", server)),
        ("opencode", Event::before("opencode", "my-db_drop_table", json!({})).with("servers", ["my-db"])),
    ]);
    for (agent, event) in events {
        let (decision, reason) = read_reply(agent, &event.send(&scratch));
        assert!(decision == "deny" && reason.contains("is denied by"), "{event:?}: {decision} {reason}");
    }
}

#[test]
fn nothing_is_granted_beyond_what_a_rule_allows() {
    let scratch = governed();
    let claude = |tool, input| Event::before("claude", tool, input);
    let make = || Event::shell("claude", "make");
    assert_eq!(claude("Write", json!({ "file_path": "src/a" })).decide(&scratch), "allow");
    assert_eq!(claude("mcp__files__read_file", json!({ "path": "notes.txt" })).decide(&scratch), "allow");
    let left_to_the_agent = [
        claude("Read", json!({ "file_path": "/etc/hosts" })),
        claude("Write", json!({ "file_path": "a" })).with("permission_mode", "acceptEdits"),
        claude("mcp__other__write_file", json!({ "path": "src/a" })),
        claude("Bash", json!({ "command": "make", "dangerouslyDisableSandbox": true })),
        claude("Write", json!({ "file_path": "~/.claude/plans/a.md" })).with("permission_mode", "plan"),
        claude("TodoWrite", json!({})).with("permission_mode", "dontAsk"),
        make().with("permission_mode", "plan"),
        make().prompting(),
        make().with("hook_event_name", "SessionStart"),
        Event::before("copilot", "apply_patch", json!(patch("*** Add File: src/a\n*** Add File: b"))),
    ];
    for event in left_to_the_agent {
        assert_eq!(event.decide(&scratch), "silent", "{event:?}");
    }
}

#[test]
fn a_rule_answers_the_prompt_of_codex_unless_its_sandbox_is_read_only() {
    let scratch = governed();
    let turn = |sandbox| format!(r#"{{"type":"turn_context","payload":{{"sandbox_policy":{{"type":"{sandbox}"}}}}}}"#);
    let prompt = Event::shell("codex", "make").prompting().with("transcript_path", "{home}/transcript");
    for (turns, expected) in [(["read-only", "workspace-write"], "allow"), (["workspace-write", "read-only"], "silent")]
    {
        scratch.write("~/transcript", &turns.map(turn).join("\n"));
        assert_eq!(prompt.decide(&scratch), expected);
    }
}

#[test]
fn a_mode_settles_asks_and_lifts_no_deny() {
    let scratch = governed();
    let decide = |mode: &str| {
        let commands = ["git push", "rm x", "touch .claude/settings.json", "touch src/a"];
        commands.map(|command| Event::shell("claude", command).with("permission_mode", mode).decide(&scratch))
    };
    assert_eq!(decide("bypassPermissions"), ["silent", "deny", "ask", "silent"]);
    assert_eq!(decide("dontAsk"), ["deny", "deny", "deny", "silent"]);
    assert_eq!(decide("plan"), ["deny"; 4]);
    assert_eq!(decide("a mode of tomorrow"), ["ask", "deny", "ask", "silent"]);
}

#[test]
fn the_agent_the_sub_agent_and_the_project_choose_the_rules() {
    let scratch = governed();
    let rules = scratch.read(USER_RULES) + "[agent.reviewer.permission]\ncommand = { 'make *' = 'deny' }\n";
    scratch.write(USER_RULES, &rules);
    let make = || Event::shell("claude", "make");
    let as_reviewer = make().send_to(&mut scratch.command(&["hook", "claude", "--agent", "reviewer"]), &scratch);
    assert_eq!(read_reply("claude", &as_reviewer).0, "deny");
    assert_eq!(["reviewer", "Explore"].map(|kind| make().with("agent_type", kind).decide(&scratch)), ["deny", "allow"]);

    for agent in ["claude", "codex"] {
        let from_outside = Event::shell(agent, "cat ws/secrets/key.txt").with("cwd", "{root}");
        let reply =
            from_outside.send_to(scratch.command(&["hook", agent]).env("CLAUDE_PROJECT_DIR", &scratch.ws), &scratch);
        assert_eq!(read_reply(agent, &reply).0, "deny", "{agent}");
    }
}

#[test]
fn an_agent_that_cannot_prompt_waits_for_an_answer() {
    let scratch = governed();
    for (agent, allowed) in [("codex", "silent"), ("opencode", "allow")] {
        let push = Event::shell(agent, "git push");
        let reply = while_waiting(&scratch, &push, |ask| resolve(&scratch, ask, &["allow"]));
        assert_eq!(read_reply(agent, &reply).0, allowed);
        let reply = while_waiting(&scratch, &push, |ask| resolve(&scratch, ask, &["deny", "--message", "not today"]));
        let (decision, reason) = read_reply(agent, &reply);
        assert!(decision == "deny" && reason.contains("not today"), "{reply}");
    }
}

#[test]
fn an_open_inbox_takes_the_asks_of_rules_and_the_agents_own_prompts() {
    let scratch = governed();
    let edit =
        Event::before("claude", "Edit", json!({ "file_path": "notes.txt", "old_string": "a", "new_string": "b" }));
    assert_eq!(edit.clone().prompting().decide(&scratch), "silent");
    with_inbox(&scratch, || {
        let reply =
            while_waiting(&scratch, &Event::shell("claude", "git push"), |ask| resolve(&scratch, ask, &["allow"]));
        assert_eq!(read_reply("claude", &reply).0, "allow");
        assert_eq!(edit.decide(&scratch), "silent");
        assert_eq!(Event::before("claude", "AskUserQuestion", json!({})).prompting().decide(&scratch), "silent");
        let reply = while_waiting(&scratch, &edit.prompting(), |ask| {
            assert!(ask.to_string().contains(r#""-a\n+b\n""#) && ask.to_string().contains(r#""s1""#), "{ask}");
            resolve(&scratch, ask, &["allow"]);
        });
        let granted = json!({ "hookEventName": "PermissionRequest", "decision": { "behavior": "allow" } });
        assert_eq!(reply, json!({ "hookSpecificOutput": granted }));
    });
}

#[test]
fn an_ask_that_nobody_answers_is_denied() {
    let scratch = governed();
    let push = Event::shell("codex", "git push");
    let daemon = scratch.daemon();
    let late = push.send_to(&mut scratch.command(&["hook", "codex", "--deadline", "1"]), &scratch);
    assert_eq!(read_reply("codex", &late).1, "Assent could not judge this call: no answer came within 1 s.");
    scratch.await_asks(0);
    let orphaned = while_waiting(&scratch, &push, |_| daemon.signal(Signal::KILL));
    let (decision, reason) = read_reply("codex", &orphaned);
    assert!(decision == "deny" && reason.ends_with("Nobody could be asked."), "{orphaned}");
}

#[test]
fn a_hung_daemon_changes_no_verdict() {
    let scratch = governed();
    let daemon = scratch.daemon();
    daemon.signal(Signal::STOP);
    assert_eq!(Event::shell("claude", "make").decide(&scratch), "allow");
}

#[test]
fn bad_input_is_denied_in_each_agents_format() {
    let scratch = governed();
    let nested = "[".repeat(100_000);
    for agent in AGENTS {
        for input in [&b""[..], b"make", b"[]", b"{}", b"{\"tool_name\":", b"\xff\xfe", nested.as_bytes()] {
            let reply = Ran::from(feed(&mut scratch.command(&["hook", agent]), input)).ok().json();
            let (decision, reason) = read_reply(agent, &reply);
            assert!(decision == "deny" && reason.contains("could not judge"), "{agent}: {reply}");
        }
        for command in ["", "make \0", &"make ".repeat(1 << 20)] {
            assert_eq!(Event::shell(agent, command).decide(&scratch), "deny", "{agent}");
        }
    }
    let malformed = [
        Event::before("claude", "Bash", json!({ "command": ["make"] })),
        Event::before("claude", "Write", json!("src/a")),
        Event::before("claude", "Grep", json!({ "path": 7 })),
        Event::before("codex", "apply_patch", json!({ "command": "no header" })),
        Event::before("gemini", "replace", json!({ "file_path": "key.txt", "old_string": "token" })),
    ];
    for event in malformed {
        assert_eq!(event.decide(&scratch), "deny", "{event:?}");
    }
}

#[test]
fn a_broken_policy_grants_nothing() {
    let scratch = governed();
    scratch.write(USER_RULES, "[agent.build");
    let reply = Event::shell("claude", "make").with("permission_mode", "bypassPermissions").send(&scratch);
    let (decision, reason) = read_reply("claude", &reply);
    assert!(decision == "ask" && reason.contains("bcode.toml"), "{reply}");
}
