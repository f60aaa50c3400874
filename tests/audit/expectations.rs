//! `assent test`

use super::{LOG, assert_shows};
use crate::scratch::Scratch;

fn project() -> Scratch {
    let scratch = Scratch::new();
    let rules = r#"[agent.build.permission]
        command = { "cargo *" = "allow", "cargo publish *" = "deny" }
        read = { "café/my keys/**" = "deny" }
        [agent.plan.tools]
        "filesystem.write" = false"#;
    scratch.write(".bcode/bcode.toml", rules);
    scratch
}

#[test]
fn every_form_of_call_is_judged_as_if_the_project_were_trusted() {
    let scratch = project();
    let lines = r#"# Builds
        allow cargo test --workspace  # a comment to the shell too
        allow 'cargo build'
        deny  cargo test && cargo publish

        deny  --read café/my keys/a
        deny  --cwd "café/my keys" --read='a'
        deny  --agent plan --write src/main.rs
        allow --mode=acceptEdits --edit src/main.rs
        ask   --url https://example.com/?a=b
        ask   --tool mcp__db__query
        allow { cargo check; }
        deny  {"tool": "Write", "paths": ["a"], "parents": [{"agent": "plan"}]}"#;
    for text in [lines.into(), format!("\u{feff}{}", lines.replace('\n', "\r\n"))] {
        scratch.write("expected.txt", &text);
        assert_eq!(scratch.run(&["test", "expected.txt"]).ok().out, "11 passed, 0 failed.\n");
    }
    assert!(!scratch.path(LOG).exists());
}

#[test]
fn each_failure_is_explained() {
    let scratch = project();
    scratch.write("expected.txt", "allow cargo test\nallow cargo test; cargo publish\n");
    let ran = scratch.run(&["test", "expected.txt"]);
    assert_eq!(ran.code, 1);
    assert_shows(
        &ran.out,
        &["expected.txt:2: expected allow, got deny", "`cargo publish *`", "bcode.toml:2", "1 passed, 1 failed."],
    );
    let failure = &scratch.run(&["test", "--json", "expected.txt"]).json()["failures"][0];
    assert!(failure["line"] == 2 && failure["verdict"]["rule"]["pattern"] == "cargo publish *", "{failure}");
}

#[test]
fn the_users_files_can_be_left_out_and_a_candidate_put_in() {
    let scratch = project();
    scratch.write("~/.deepcode/settings.json", r#"{"permissions": {"allow": ["Bash(make)"]}}"#);
    scratch.write("new.toml", "[agent.build.permission.command]\nmake = 'allow'");
    scratch.write("expected.txt", "allow make");
    let code = |options: &[&str]| scratch.run(&[&["test", "expected.txt"], options].concat()).code;
    assert_eq!([code(&[]), code(&["--project-only"]), code(&["--project-only", "--with", "new.toml"])], [0, 1, 0]);
}

#[test]
fn nothing_passes_by_being_misread() {
    let scratch = project();
    for (text, words) in [
        ("# only a comment", "expects nothing"),
        ("ask make\nalow make", "expected.txt:2"),
        ("ask", "needs a `command`"),
        ("ask --reed a", "the options are"),
        ("ask --mode yolo make", "no mode `yolo`"),
        (r#"ask {"tool": "Read", "path": "a"}"#, "unknown field `path`"),
    ] {
        scratch.write("expected.txt", text);
        scratch.run(&["test", "expected.txt"]).fails_with(words);
    }
    scratch.write("expected.txt", "ask make");
    scratch.write(".bcode/bcode.toml", "[agent");
    scratch.run(&["test", "expected.txt"]).fails_with("bcode.toml:1");
}
