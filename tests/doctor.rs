//! `assent doctor` finds what keeps an agent from being governed, and says how to fix it.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use crate::events::{AGENTS, governed};
use crate::scratch::{ASSENT, CONTRACT, Scratch};

const CLAUDE: &str = "~/.claude/settings.json";

/// Each finding of this status, as `check: detail fix`.
fn findings(scratch: &Scratch, status: &str) -> Vec<String> {
    let ran = scratch.run(&["doctor", "--json"]);
    let all = ran.json_lines();
    assert_eq!(ran.code, i32::from(all.iter().any(|finding| finding["status"] == "fault")), "{ran:?}");
    let text = |field: &Value| field.as_str().unwrap().to_owned();
    let wanted = all.iter().filter(|finding| finding["status"] == status);
    wanted
        .map(|found| format!("{}: {} {}", text(&found["check"]), text(&found["detail"]), text(&found["fix"])))
        .collect()
}

#[track_caller]
fn assert_finds(scratch: &Scratch, status: &str, words: &[&str]) {
    let found = findings(scratch, status);
    assert!(found.iter().any(|finding| words.iter().all(|word| finding.contains(word))), "{words:?}: {found:?}");
}

#[test]
fn a_sample_call_passes_through_each_agents_registration() {
    let scratch = governed();
    for agent in AGENTS {
        scratch.run(&["install", agent]).ok();
    }
    scratch.run(&["install", "claude", "--project", "--agent", "plan"]).ok();
    assert_finds(&scratch, "fault", &["codex:", "/hooks"]);
    let trust = |event| format!("[hooks.state.'{{home}}/.codex/hooks.json:{event}:0:0']\ntrusted_hash = 'sha256:0'\n");
    scratch.write("~/.codex/config.toml", &["pre_tool_use", "permission_request", "post_tool_use"].map(trust).concat());
    assert_eq!(findings(&scratch, "fault"), [""; 0]);
    assert_eq!(findings(&scratch, "ok").iter().filter(|finding| finding.contains("sample call")).count(), 7);
}

#[test]
fn a_weakened_registration_is_found_and_its_fix_works() {
    let scratch = governed();
    scratch.run(&["install", "claude"]).ok();
    let sound = scratch.read(CLAUDE);
    let edits = [
        (ASSENT, "/gone/assent", "missing"),
        ("\"block\"", "\"continue\"", "fail-closed"),
        ("86460", "5", "time-out"),
        ("PostToolUse", "Stop", "an event"),
        ("{root}/run", "/other", "looks for the daemon in /other"),
        ("--deadline", "--unknown", "sample call"),
    ];
    for (old, new, cause) in edits {
        scratch.write(CLAUDE, &sound.replace(&scratch.fill(old), new));
        assert_finds(&scratch, "fault", &["claude:", cause, "Run `assent install claude`."]);
        scratch.run(&["install", "claude"]).ok();
        assert_eq!(findings(&scratch, "fault"), [""; 0]);
    }
    scratch.write(CLAUDE, &(sound + "}"));
    assert_finds(&scratch, "fault", &["Claude Code cannot read the file"]);
}

#[test]
fn a_setting_that_turns_hooks_off_is_found() {
    let switches = [
        ("claude", ".claude/settings.local.json", r#"{ "disableAllHooks": true }"#),
        ("copilot", ".github/copilot/settings.json", r#"{ "disableAllHooks": true }"#),
        ("gemini", ".gemini/settings.json", r#"{ "hooksConfig": { "disabled": ["assent"] } }"#),
        ("codex", "~/.codex/config.toml", "features.hooks = false"),
    ];
    for (agent, file, text) in switches {
        let scratch = governed();
        scratch.run(&["install", agent]).ok();
        scratch.write(file, text);
        assert_finds(&scratch, "fault", &[agent, "turns the hook off", file.trim_start_matches('~')]);
    }
}

#[test]
fn a_program_that_a_project_registers_is_not_run() {
    let scratch = governed();
    scratch.write("assent", "#!/bin/sh\ntouch ran\n");
    fs::set_permissions(scratch.path("assent"), Permissions::from_mode(0o755)).unwrap();
    let settings = r#"{ "hooks": { "PreToolUse": [{ "hooks": [{ "command": "{ws}/assent hook claude" }] }] } }"#;
    scratch.write(".claude/settings.json", settings);
    assert_finds(&scratch, "fault", &["is not this `assent`", "assent install claude --project"]);
    assert!(!scratch.path("ran").exists());
}

#[test]
fn the_policy_the_trust_and_the_daemon_are_checked() {
    let scratch = Scratch::new();
    assert_finds(&scratch, "warning", &["policy:", "assent init"]);
    assert_finds(&scratch, "warning", &["assent install"]);
    scratch.write(".bcode/bcode.toml", "[agent.build.permission]\ncommand = { 'make' = 'allow' }\n");
    assert_finds(&scratch, "warning", &["trust:", "assent trust"]);
    scratch.write(CONTRACT, "version: 1\nrules: [\n");
    assert_finds(&scratch, "fault", &["policy:", "file-contract.yaml"]);
    fs::set_permissions(scratch.root.join("run/control"), Permissions::from_mode(0o755)).unwrap();
    assert_finds(&scratch, "fault", &["sockets:", "chmod 700"]);

    let blocked = Scratch::new();
    blocked.write("{root}/run", "");
    assert_finds(&blocked, "fault", &["daemon:", "assent daemon"]);
}
