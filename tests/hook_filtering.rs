//! After a search, the model is shown no line of a denied file, and everything else in the tool's own shape.

use serde_json::{Value, json};

use crate::events::{Event, governed};
use crate::scratch::{CONTRACT, Ran, Scratch};

const FOUND: &str = "secrets/key.txt:2:token hunter2\nnotes.txt:1:token public\n";
const COUNT: &str = "[1 result withheld by the file contract]";
const SHOWN: &str = "notes.txt:1:token public\n[1 result withheld by the file contract]";

/// What Codex shows of a command's output.
fn shown(scratch: &Scratch, command: &str, output: &str) -> String {
    let reply = Event::shell("codex", command).after(output.into()).send(scratch);
    reply["reason"].as_str().unwrap_or(output).into()
}

fn run(scratch: &Scratch, command: &str) -> Ran {
    scratch.program("sh").args(["-c", &scratch.fill(command)]).output().unwrap().into()
}

fn for_claude(output: Value) -> Value {
    json!({ "hookSpecificOutput": { "hookEventName": "PostToolUse", "updatedToolOutput": output } })
}

#[test]
fn a_commands_output_keeps_each_agents_shape() {
    let scratch = governed();
    let try_all = || {
        let reply = |agent, output| Event::shell(agent, "grep -rn token .").after(output).send(&scratch);
        let claude = |text| json!({ "stdout": text, "stderr": "", "interrupted": false });
        assert_eq!(reply("claude", claude(FOUND)), for_claude(claude(SHOWN)));
        assert_eq!(reply("codex", FOUND.into()), json!({ "decision": "block", "reason": SHOWN }));
        assert_eq!(
            reply("gemini", json!({ "llmContent": format!("Output: {FOUND}") })),
            json!({ "decision": "deny", "reason": format!("Output:\n{SHOWN}") })
        );
        let copilot = |text| json!({ "resultType": "success", "textResultForLlm": text });
        assert_eq!(reply("copilot", copilot(FOUND)), json!({ "modifiedResult": copilot(SHOWN) }));
        assert_eq!(reply("opencode", json!({ "output": FOUND })), json!({ "output": SHOWN }));
        assert_eq!(reply("claude", claude("notes.txt:1:see secrets/key.txt\n")), Value::Null);
    };
    try_all();
    let _daemon = scratch.daemon();
    try_all();
}

#[test]
fn the_search_tools_of_claude_code_are_filtered() {
    let scratch = governed();
    let reply = |tool, input, output| Event::before("claude", tool, input).after(output).send(&scratch);
    let content = |text| json!({ "mode": "content", "filenames": [], "content": text });
    assert_eq!(reply("Grep", json!({}), content(FOUND)), for_claude(content(SHOWN)));
    assert_eq!(
        reply("Glob", json!({}), json!({ "filenames": ["{ws}/secrets/key.txt", "notes.txt"] })),
        for_claude(json!({ "filenames": ["notes.txt", COUNT] }))
    );
    let file = |text| json!({ "type": "text", "file": { "content": text } });
    assert_eq!(reply("Read", json!({ "file_path": "/tasks/b1.output" }), file(FOUND)), for_claude(file(SHOWN)));
    assert_eq!(reply("Read", json!({ "file_path": "list.txt" }), file(FOUND)), Value::Null);
}

#[test]
fn a_section_goes_with_its_heading() {
    let scratch = governed();
    let gemini = |tool, input, text: Value| {
        Event::before("gemini", tool, input).after(json!({ "llmContent": text })).send(&scratch)["reason"].clone()
    };
    let found =
        "Found\n---\nFile: ws/secrets/key.txt\nL1- above\nL2: File: ws/notes.txt\n---\nFile: ws/notes.txt\nL1: a\n---";
    assert_eq!(
        gemini("grep_search", json!({ "dir_path": ".." }), found.into()),
        format!("Found\n---\nFile: ws/notes.txt\nL1: a\n---\n{COUNT}")
    );
    let files = json!(["--- {ws}/secrets/key.txt ---\n\nhunter2\n", "--- notes.txt ---\n\npublic\n"]);
    assert_eq!(
        gemini("read_many_files", json!({ "include": ["**"] }), files),
        format!("--- notes.txt ---\n\npublic\n\n{COUNT}")
    );

    let found = "{ws}/secrets/key.txt:\n  Line 2: notes.txt:\n\nnotes.txt:\n  Line 1: a\n";
    let reply = Event::before("opencode", "grep", json!({})).after(json!({ "output": found })).send(&scratch);
    assert_eq!(reply["output"], format!("notes.txt:\n  Line 1: a\n{COUNT}"));
}

#[test]
fn no_way_of_searching_shows_a_denied_line() {
    let scratch = governed();
    scratch.write("secrets/a:1:b-2-c d.txt", "token hunter2\n");
    scratch.write("src/main.rs", "");
    scratch.link("link.txt", "secrets/key.txt");
    let commands = [
        "grep -r token",
        "grep -Rn -C1 token {ws}",
        "grep -rn --color=always token . | sort | head",
        "cd src && grep -rn token ..",
        "find . -type f -exec grep -H token {} +",
        "grep -rh token .",
        "grep -rhn -B1 token .",
        "grep -roh 'token .*' {ws}/../w?",
        "grep -rn token . | cut -d: -f3- | sort | uniq -c",
        "grep -rn token . | sed 's/^/found /'",
        "find . -name '*.txt' -exec grep token {} ';'",
        "find . -name '*.txt' -print0 | xargs -0 cat",
        "for file in $(find . -name '[kn]*.txt'); do cat $file; done",
    ];
    for command in commands {
        let output = run(&scratch, command).out;
        let kept = shown(&scratch, command, &output);
        assert!(
            output.contains("hunter2") && kept.contains("public") && kept.contains("withheld"),
            "{command}: {kept}"
        );
        assert!(!kept.contains("hunter2") && !kept.contains("above"), "{command}: {kept}");
    }
}

#[test]
fn the_forms_of_ripgrep_and_git_are_understood() {
    let scratch = governed();
    let message = |kind, path| format!("{}\n", json!({ "type": kind, "data": { "path": { "text": path } } }));
    let public = message("match", "notes.txt");
    let messages = message("begin", "secrets/key.txt") + &message("match", "secrets/key.txt") + &public;
    assert_eq!(shown(&scratch, "rg --json token", &messages), public + COUNT);
    let outputs = [
        ("rg -n --heading token", "secrets/key.txt\n2:token hunter2\n\nnotes.txt\n1:token public\n"),
        ("rg --heading token", "secrets/key.txt\ntoken hunter2\n\nnotes.txt\ntoken public\n"),
        ("rg -I token", "token hunter2\ntoken public\n"),
        ("rg token", "notes.txt:token public\nsrc/a…9 tokens truncated…ken hunter2\n"),
        ("git grep token", FOUND),
        ("git grep token HEAD", "HEAD:secrets/key.txt:token hunter2\nHEAD:notes.txt:token public\n"),
    ];
    for (command, output) in outputs {
        let kept = shown(&scratch, command, output);
        assert!(kept.contains("public") && !kept.contains("hunter2") && !kept.contains("key.txt"), "{command}: {kept}");
    }
}

#[test]
fn only_what_a_search_took_from_a_denied_file_is_withheld() {
    let scratch = governed();
    scratch.write("secrets/shared.txt", "token public\n");
    let untouched = [
        ("grep -rh public .", "token public\ntoken public\n"),
        ("grep -rn public notes.txt; make", "1:token public\nerror: nothing to do\n"),
        ("cat list.txt", "secrets/key.txt\n"),
    ];
    for (command, output) in untouched {
        assert_eq!(shown(&scratch, command, output), output);
    }
}

#[test]
fn the_file_that_holds_a_long_output_is_filtered_too() {
    let scratch = governed();
    for (file, expected) in [("~/tool-results/1.txt", SHOWN), ("~/other.txt", FOUND)] {
        scratch.write(file, FOUND);
        let output = json!({ "stdout": FOUND, "persistedOutputPath": scratch.path(file) });
        Event::shell("claude", "grep -rn token .").after(output).send(&scratch);
        assert_eq!(scratch.read(file), expected);
    }
}

#[test]
fn a_search_that_cannot_be_filtered_is_withheld_whole() {
    let scratch = governed();
    let output = json!({ "stdout": FOUND, "persistedOutputPath": "{home}/tool-results/missing" });
    let reply = Event::shell("claude", "grep -rn token .").after(output).send(&scratch);
    let kept = reply["hookSpecificOutput"]["updatedToolOutput"]["stdout"].as_str().unwrap();
    assert!(kept.contains("cannot filter") && !kept.contains("token"), "{kept}");

    scratch.write(CONTRACT, "rules: [");
    let kept = shown(&scratch, "grep -rn token .", FOUND);
    assert!(kept.contains("file-contract.yaml") && !kept.contains("token"), "{kept}");
}

#[test]
fn a_search_in_claude_code_does_the_same_but_cannot_fail() {
    let scratch = governed();
    let amended = |command: &str| {
        let mut hook = scratch.command(&["hook", "claude"]);
        let reply = Event::shell("claude", command).send_to(hook.env("CLAUDECODE", "1"), &scratch);
        reply["hookSpecificOutput"]["updatedInput"]["command"].as_str().map(String::from)
    };
    let endings = ["", ";", "\n", " # note", " - <<END\ntoken\nEND", " \\\n", "; echo a\\ ", "; echo a\u{a0}"];
    for command in endings.map(|ending| format!("grep -r token . missing{ending}")) {
        let (plain, ran) = (run(&scratch, &command), run(&scratch, &amended(&command).unwrap()).ok());
        assert_eq!(ran.out.trim_end_matches("[non-zero exit status]\n"), plain.out);
    }
    for command in ["grep token notes.txt", "make | grep error", "grep -r token . ; rm x", "grep -r token . ; echo a\\"]
    {
        assert_eq!(amended(command), None, "{command}");
    }
}
