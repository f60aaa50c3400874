//! `assent suggest`

use serde_json::json;

use super::{assert_shows, bash};
use crate::scratch::{ASSENT, Ran, Scratch, USER_RULES};

fn suggested(scratch: &Scratch, options: &[&str]) -> Vec<String> {
    let report = scratch.run(&[&["suggest", "--json"], options].concat()).ok().json();
    let rules = report["rules"].as_array().unwrap().iter();
    rules.map(|rule| format!("{} {}", rule["prompts"], rule["pattern"].as_str().unwrap())).collect()
}

#[test]
fn rules_are_as_broad_as_always_allow_and_counted_by_what_they_save() {
    let scratch = Scratch::new();
    scratch.judge_commands(&[
        ("git show a", 4),
        ("git show b | head -3", 5),
        ("rm -rf *.o", 3),
        ("python run.py", 2),
        ("wc a", 1),
        ("python3 - <<EOF\nprint(1)\nEOF", 7),
        ("head a | $CMD", 9),
        ("deploy --token canary123 > /dev/null; rm --password canary123", 9),
    ]);
    assert_eq!(suggested(&scratch, &[]), ["9 git show *", "5 head *", "3 rm -rf \\*.o", "2 python run.py"]);
    assert_eq!(suggested(&scratch, &["-n", "1"]), ["4 git show *"]);
    assert_shows(&scratch.run(&["suggest"]).ok().out, &["Of 40 prompts", "4 rules would save 14"]);
}

#[test]
fn nothing_that_was_denied_or_that_a_rule_names_is_proposed() {
    let scratch = Scratch::with_rules(r#"command = { "cargo build --release" = "deny" }"#);
    scratch.judge_commands(&[("ls && cargo build --release", 1)]);
    scratch.answer(json!({ "tool": "Bash", "command": "timeout 5 git show secret", "agent": "other" }), &["deny"]);
    scratch.answer(json!({ "tool": "Write", "paths": ["b"] }), &["deny"]);
    scratch.set_rules(r#"command = { "git log *" = "ask", "*.pem" = "deny" }"#);
    let commands = [("cargo build", 9), ("git show secret", 8), ("git log", 7), ("head a", 6), ("ls", 5)];
    scratch.judge(commands.iter().flat_map(|(command, times)| vec![bash(command); *times]).map(|mut call| {
        call["session"] = "later".into();
        call
    }));
    scratch.judge(["a", "b", "a", "b"].map(|path| json!({ "tool": "Edit", "paths": [path], "session": "later" })));
    assert_eq!(suggested(&scratch, &["--session", "later"]), ["9 cargo build", "6 head a", "5 ls *", "2 a"]);
}

#[test]
fn either_form_can_be_pasted_and_saves_what_it_says() {
    for as_toml in [false, true] {
        let scratch = Scratch::new();
        scratch.judge_commands(&[("git show a", 3), (r#"rm "it's \$(touch ran)""#, 2)]);
        scratch.judge(vec![json!({ "tool": "Write", "paths": ["app/[id]/é.tsx"] }); 2]);
        if as_toml {
            scratch.write(USER_RULES, &scratch.run(&["suggest", "--toml"]).ok().out);
        } else {
            let script = format!("assent() {{ \"$0\" \"$@\"; }}\n{}", scratch.run(&["suggest"]).ok().out);
            Ran::from(scratch.program("sh").args(["-ec", &script, ASSENT]).output().unwrap()).ok();
        }
        assert_eq!(scratch.run(&["replay", "--json"]).json()["loosened"], 7);
        assert!(suggested(&scratch, &[]).is_empty() && !scratch.path("ran").exists());
    }
}
