//! `assent replay`

use serde_json::{Value, json};

use super::{LOG, assert_shows};
use crate::scratch::{Scratch, USER_RULES};

const OLD: &str = r#"command = { "ls *" = "allow", "cat *" = "allow", "rm *" = "deny" }"#;
const NEW: &str = r#"command = { "ls *" = "allow", "make *" = "allow", "rm *" = "allow" }"#;

fn changes(report: &Value) -> Vec<String> {
    let brief = report["changes"].as_array().unwrap().iter().map(|change| {
        let fields = [
            &change["count"],
            &change["from"],
            &change["to"],
            &change["rule"]["pattern"],
            &change["examples"][0]["subject"],
        ];
        fields.map(Value::to_string).join(" ").replace('"', "")
    });
    brief.collect()
}

#[test]
fn it_shows_what_would_change_with_the_loosened_first() {
    let scratch = Scratch::with_rules(OLD);
    scratch.judge_commands(&[("ls", 4), ("cat a", 5), ("ls && make all", 2), ("make", 1), ("rm a", 1)]);
    assert_eq!(scratch.run(&["replay"]).ok().out, "Replayed 13 calls: 0 loosened, 0 tightened.\n");

    let before = (scratch.read(USER_RULES), scratch.read(LOG));
    scratch.write("new.toml", &format!("[agent.build.permission]\n{NEW}"));
    let report = scratch.run(&["replay", "--json", "--with", "new.toml"]).ok().json();
    assert_eq!(changes(&report), ["1 deny allow rm * rm a", "3 ask allow make * make", "5 allow ask null cat a"]);
    assert_eq!((scratch.read(USER_RULES), scratch.read(LOG)), before);

    scratch.set_rules(NEW);
    let shown = scratch.run(&["replay"]).ok().out;
    assert_shows(&shown, &["Loosened", "rm a", "ls && make all", "Tightened", "cat a", "4 loosened, 5 tightened"]);
    assert_eq!(scratch.run(&["replay", "--json", "--decision", "deny"]).json()["replayed"], 1);
}

#[test]
fn a_call_keeps_its_directory_mode_and_parents() {
    let scratch = Scratch::new();
    scratch.judge([
        json!({ "tool": "Read", "paths": ["key"], "workspace": "{ws}", "cwd": "{ws}/sub" }),
        json!({ "tool": "Edit", "paths": ["a", "b"], "mode": "acceptEdits" }),
        json!({ "tool": "Write", "paths": ["a"], "parents": [{ "agent": "plan" }] }),
        json!({ "tool": "mcp__db__query", "read_only": true }),
    ]);
    scratch.write("new.yaml", "rules: [{ glob: sub/key, read: deny }]");
    let ran = scratch.run(&["replay", "--json", "--with", "new.yaml", "--as", ".deepcode/file-contract.yaml"]).ok();
    assert_eq!(changes(&ran.json()), ["1 allow deny sub/key key"]);
}

#[test]
fn it_counts_what_it_cannot_replay() {
    let scratch = Scratch::new();
    scratch.judge_commands(&[("deploy --token canary123", 2), ("cat <<EOF\nbody\nEOF", 1)]);
    let in_session = json!({ "tool": "Bash", "command": "make", "session": "s1" });
    scratch.answer(in_session.clone(), &["allow", "--remember", "session"]);
    scratch.judge([in_session]);
    let shown = scratch.run(&["replay"]).ok().out;
    assert_shows(
        &shown,
        &["Replayed 1 call: 0 loosened, 0 tightened", "2 masked, 1 cut, 1 decided by a session's rule"],
    );
}

#[test]
fn a_candidate_that_would_not_apply_is_refused_or_explained() {
    let scratch = Scratch::new();
    scratch.judge_commands(&[("make", 1)]);
    scratch.write("new.toml", "[agent.build.permission.command]\nmake = 'alow'");
    scratch.run(&["replay", "--with", "new.toml"]).fails_with("new.toml:2");
    scratch.write("new.toml", "[agent.build.permission.command]\nmake = 'allow'");
    scratch.run(&["replay", "--with", "new.toml", "--as", "bcode.toml"]).fails_with(".bcode/bcode.toml");
    let shown = scratch.run(&["replay", "--with", "new.toml", "--as", ".bcode/bcode.toml"]).ok().out;
    assert_shows(&shown, &["0 loosened", "not trusted"]);
}
