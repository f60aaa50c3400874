//! `assent install` registers a hook that works and fails closed, and changes nothing else.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::events::{AGENTS, Event, governed, read_reply};
use crate::scratch::{ASSENT, Ran, Scratch};

const CLAUDE: &str = "~/.claude/settings.json";
const USER_FILES: [&str; 6] = [
    CLAUDE,
    "~/.codex/hooks.json",
    "~/.gemini/settings.json",
    "~/.copilot/hooks/assent.json",
    "~/.config/opencode/plugins/assent.ts",
    "~/.deepcode/settings.json",
];
const PROJECT_FILES: [&str; 6] = [
    ".claude/settings.json",
    ".codex/hooks.json",
    ".gemini/settings.json",
    ".github/hooks/assent.json",
    ".opencode/plugins/assent.ts",
    ".deepcode/settings.json",
];

fn handler(scratch: &Scratch, file: &str, event: &str) -> Value {
    serde_json::from_str::<Value>(&scratch.read(file)).unwrap()["hooks"][event][0]["hooks"][0].clone()
}

#[test]
fn each_registration_is_made_once_protected_and_taken_out_again() {
    let scratch = Scratch::new();
    scratch.write(".git/HEAD", "");
    for (scope, files) in [(None, USER_FILES), (Some("--project"), PROJECT_FILES)] {
        for (agent, file) in AGENTS.into_iter().zip(files) {
            let changes = |verb| {
                let words: Vec<_> = [verb, agent, "--json"].into_iter().chain(scope).collect();
                scratch.run(&words).ok().json()["changed"].clone()
            };
            assert_eq!(["uninstall", "install", "install"].map(changes), [false, true, false], "{file}");
            assert!(scratch.read(file).contains(&scratch.fill("{root}/run")), "{file} pins the sockets");
            assert_eq!(scratch.check(&["--no-daemon", "--write", file])["firm"], true, "{file}");
            assert_eq!(["uninstall", "uninstall"].map(changes), [true, false], "{file}");
            assert!(!fs::read_to_string(scratch.path(file)).unwrap_or_default().contains("hook"), "{file}");
        }
    }
}

#[test]
fn the_agent_waits_longer_than_the_hook_and_blocks_if_it_fails() {
    let scratch = Scratch::new();
    scratch.run(&["install", "claude", "--agent", "plan"]).ok();
    let runtime = scratch.root.join("run");
    let args = json!(["hook", "claude", "--runtime-dir", runtime, "--deadline", "86400", "--agent", "plan"]);
    assert_eq!(
        handler(&scratch, CLAUDE, "PreToolUse"),
        json!({ "type": "command", "command": ASSENT, "args": args, "timeout": 86460, "onFailure": "block" })
    );
    assert!(scratch.run(&["install", "codex"]).ok().out.contains("/hooks"));
    assert_eq!(handler(&scratch, USER_FILES[1], "PreToolUse")["onFailure"], "block");
}

#[test]
fn a_command_line_survives_odd_paths_and_blocks_once_the_program_is_gone() {
    let scratch = governed();
    let program = scratch.path_in_folder("~/Zoë's $tools/assent");
    scratch.program("cp").arg(ASSENT).arg(&program).status().unwrap();
    let lines = [("gemini", USER_FILES[2], "BeforeTool"), ("deepcode", USER_FILES[5], "PreToolUse")];
    let shells = lines.map(|(agent, file, event)| {
        Ran::from(scratch.program(&program).args(["install", agent]).output().unwrap()).ok();
        let mut shell = scratch.program("sh");
        shell.args(["-c", handler(&scratch, file, event)["command"].as_str().unwrap()]);
        assert_eq!(read_reply(agent, &Event::shell(agent, "rm x").send_to(&mut shell, &scratch)).0, "deny");
        shell
    });
    fs::remove_file(program).unwrap();
    for mut shell in shells {
        Ran::from(shell.output().unwrap()).fails_with("hook failed");
    }
}

#[test]
fn everything_else_in_the_file_stays_as_it_was() {
    let theirs = r#"{
    "zeta": "caf\u00e9 é", "big": 12345678901234567890123, "ratio": 1.50,
    "hooks": {
        "PreToolUse": [
            { "matcher": "Bash", "hooks": [{ "type": "command", "command": "my-hook claude" }] }
        ]
    }
}
"#;
    let commented = "// mine\n{\n\t/* too */ \"a\": 1\n}\n";
    let files = [
        ("claude", CLAUDE, theirs.into()),
        ("claude", CLAUDE, theirs.replace('\n', "\r\n")),
        ("gemini", USER_FILES[2], commented.to_owned()),
    ];
    for (agent, file, text) in files {
        let scratch = Scratch::new();
        scratch.write("~/dotfiles/settings.json", &text);
        scratch.link(file, "{home}/dotfiles/settings.json");
        fs::set_permissions(scratch.path(file), Permissions::from_mode(0o640)).unwrap();
        scratch.run(&["install", agent]).ok();
        assert!(scratch.read("~/dotfiles/settings.json").contains(ASSENT));
        scratch.run(&["uninstall", agent]).ok();
        assert_eq!(scratch.read(file), text);
        assert!(scratch.path(file).is_symlink());
        assert_eq!(scratch.path(file).metadata().unwrap().permissions().mode() & 0o777, 0o640);
    }
}

#[test]
fn an_empty_file_a_byte_order_mark_and_an_old_registration_are_no_obstacle() {
    let old = r#"{"hooks":{"PreToolUse":[{"matcher":"Bash","hooks":[{"command":"/old/assent hook claude"}]}]}}"#;
    let installed = |text| {
        let scratch = Scratch::new();
        scratch.write(CLAUDE, text);
        scratch.run(&["install", "claude"]).ok();
        serde_json::from_str::<Value>(&scratch.read(CLAUDE).replace(scratch.root.to_str().unwrap(), "")).unwrap()
    };
    for text in ["", " \n", "\u{feff}{}", old] {
        assert_eq!(installed(text), installed("{}"), "{text:?}");
    }
}

#[test]
fn a_file_that_cannot_be_understood_is_left_alone() {
    let scratch = Scratch::new();
    let refused = [
        ("claude", CLAUDE, "{\"a\": 1,\n}", "line 1"),
        ("claude", CLAUDE, "// note\n{}", "omments"),
        ("claude", CLAUDE, "[]", "JSON object"),
        ("claude", CLAUDE, r#"{"hooks": []}"#, "`hooks` is not an object"),
        ("claude", CLAUDE, r#"{"hooks": {"PreToolUse": {}}}"#, "`hooks.PreToolUse` is not a list"),
        ("claude", CLAUDE, r#"{"hooks": {}, "hooks": {}}"#, "twice"),
        ("opencode", USER_FILES[4], "export const Mine = 1", "did not write it"),
    ];
    for (agent, file, text, cause) in refused {
        scratch.write(file, text);
        scratch.run(&["install", agent]).fails_with(cause);
        assert_eq!(scratch.read(file), text);
    }
}

#[test]
fn a_dry_run_shows_the_file_and_writes_nothing() {
    let scratch = Scratch::new();
    let planned = scratch.run(&["install", "claude", "--dry-run"]).ok().out;
    assert_eq!(fs::read_dir(&scratch.home).unwrap().count(), 0);
    scratch.run(&["install", "claude"]).ok();
    let installed = scratch.read(CLAUDE);
    assert_eq!(planned, format!("Would write {CLAUDE}:\n{installed}"));
    scratch.run(&["uninstall", "claude", "--dry-run"]).ok();
    assert_eq!(scratch.read(CLAUDE), installed);
}

#[test]
fn settings_that_the_environment_moves_are_found_and_protected() {
    let scratch = Scratch::new();
    let run = |words: &[&str]| {
        Ran::from(scratch.command(words).env("CLAUDE_CONFIG_DIR", scratch.path("~/work")).output().unwrap())
    };
    run(&["install", "claude"]).ok();
    assert!(scratch.read("~/work/settings.json").contains(ASSENT));
    for file in ["~/work/settings.json", "/etc/claude-code/managed-settings.json", ".github/copilot/settings.json"] {
        assert_eq!(run(&["check", "--json", "--no-daemon", "--write", file]).json()["firm"], true, "{file}");
    }
}
