//! `assent import`

use serde_json::json;

use crate::scratch::{Scratch, USER_RULES};

const CLAUDE: &str = r#"{"permissions": {
    "allow": ["Bash(make:*)", "Skill(review)"],
    "deny": ["Bash(make deploy:*)", "Read(/secrets/**)"]
}}"#;
const OPENCODE: &str = r#"{"permission": {"bash": {"git push origin *": "allow", "* --force*": "deny"}}}"#;

#[test]
fn it_prints_a_working_file_and_writes_nothing() {
    for (name, text, file, denied) in [
        ("~/.claude/settings.json", CLAUDE, "~/.deepcode/settings.json", "make deploy"),
        ("~/.config/opencode/opencode.json", OPENCODE, USER_RULES, "git push origin main --force"),
    ] {
        let scratch = Scratch::new();
        scratch.write(name, text);
        let printed = scratch.run(&["import", scratch.path(name).to_str().unwrap()]).ok();
        assert!(printed.err.contains("Nothing was written"), "{printed:?}");
        assert_eq!(scratch.decide(&["--no-daemon", denied]), "ask");
        scratch.write(file, &printed.out);
        assert_eq!(scratch.decide(&["--no-daemon", denied]), "deny");
    }
}

#[test]
fn what_is_left_out_is_listed_with_its_line_and_cause() {
    let scratch = Scratch::new();
    scratch.write(".claude/settings.json", CLAUDE);
    let why = "Assent does not see the arguments of `Skill`";
    let listed = scratch.run(&["import", ".claude/settings.json"]).ok().err;
    assert!(listed.starts_with(&format!("line 2: left out `Skill(review)`: {why}\n")), "{listed}");
    let notes = &scratch.run(&["import", "--json", ".claude/settings.json"]).ok().json()["notes"];
    assert_eq!(*notes, json!([{"line": 2, "rule": "Skill(review)", "outcome": "left_out", "why": why}]));
}

#[test]
fn a_projects_denies_hold_at_once_and_its_allows_once_it_is_trusted() {
    let scratch = Scratch::new();
    scratch.write(".claude/settings.json", CLAUDE);
    // Until the import, the workspace is the checkout around the project.
    scratch.write("../.git/HEAD", "");
    assert_eq!(scratch.decide(&["make deploy"]), "ask");
    assert!(scratch.run(&["import", "--write", ".claude/settings.json"]).ok().err.contains("assent trust"));
    assert_eq!([scratch.decide(&["make deploy"]), scratch.decide(&["make"])], ["deny", "ask"]);
    scratch.run(&["trust"]).ok();
    assert_eq!([scratch.decide(&["--read", "secrets/a"]), scratch.decide(&["make"])], ["deny", "allow"]);
    let again = scratch.run(&["import", "--write", ".claude/settings.json"]).ok();
    assert!(again.out.starts_with("Nothing to add") && !again.err.contains("trust"), "{again:?}");
}

#[test]
fn an_option_says_where_the_rules_apply() {
    let scratch = Scratch::new();
    scratch.write("~/copy.json", CLAUDE);
    scratch.write("opencode.json", OPENCODE);
    scratch.run(&["import", "--write", "--project", ".", "{home}/copy.json"]).ok();
    scratch.run(&["import", "--write", "--user", "opencode.json"]).ok();
    assert_eq!(scratch.decide(&["--read", "secrets/a"]), "deny");
    let elsewhere = |command| scratch.decide(&["--workspace", "{root}/other", command]);
    assert_eq!(
        ["make deploy", "git push origin a", "git push origin a --force"].map(elsewhere),
        ["ask", "allow", "deny"]
    );
}

#[test]
fn bad_input_is_named() {
    let scratch = Scratch::new();
    scratch.write("cut.json", "{\n\"permissions\": {");
    scratch.run(&["import", "missing.json"]).fails_with("missing.json: there is no such file");
    scratch.run(&["import", "."]).fails_with("a directory");
    scratch.run(&["import", "--write", "cut.json"]).fails_with("cut.json:2");
    scratch.run(&["import", "--project", "nowhere", "cut.json"]).fails_with("nowhere is not a directory");
}
