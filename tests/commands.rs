//! The everyday commands print what they promise, and refuse bad input clearly.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use serde_json::json;

use crate::scratch::{CONTRACT, STATE_FILE, Scratch, feed};

const ROUTES: [&[&str]; 2] = [&[], &["--no-daemon"]];

#[test]
fn check_explains_each_part_and_exits_by_its_verdict() {
    let scratch = Scratch::with_rules("command = { 'git status *' = 'allow', 'rm *' = 'deny' }");
    let ran = scratch.run(&["check", "git status && rm -rf build"]);
    let expected = [
        "deny  `rm -rf build` is denied by the rule `rm *`.",
        "allow run     git status",
        "~/.config/bcode/bcode.toml:2",
    ];
    assert!(ran.code == 1 && expected.iter().all(|words| ran.out.contains(words)), "{ran:?}");
    assert_eq!([scratch.run(&["check", "git status"]).code, scratch.run(&["check", "make"]).code], [0, 3]);
    scratch.run(&["check", "--mode", "yolo", "ls"]).fails_with("bypassPermissions");
    assert!(!scratch.run(&["check", "echo \x1b[2J \u{202e}"]).out.contains(['\x1b', '\u{202e}']));
}

#[test]
fn eval_denies_a_malformed_line_and_goes_on() {
    let lines = [
        (r#"{"tool":"Read","paths":["a"]}"#, None),
        ("not json", Some("JSON object")),
        ("", Some("JSON object")),
        (r#"["Read"]"#, Some("JSON object")),
        (r#"{"tool":"Read","path":"a"}"#, Some("unknown field `path`")),
        (r#"{"tool":"Read","paths":["a"],"mode":"yolo"}"#, Some("yolo")),
        (r#"{"tool":"Read"}"#, Some("needs `paths`")),
        (r#"{"tool":"Read","paths":["a\u0000b"]}"#, Some("NUL")),
        (r#"{"tool":"Read","paths":["a"],"workspace":"~/w"}"#, Some("absolute")),
        (r#"{"tool":"run","command":"ls","read_only":true}"#, Some("takes no `command`")),
        (r#"{"command":"ls"}"#, Some("no `tool`")),
        ("\u{feff}{\"tool\":\"Read\",\"paths\":[\"a\"],\"wait\":true}\r", None),
    ];
    let scratch = Scratch::new();
    for route in ROUTES {
        let replies =
            scratch.pipe(&[&["eval"], route].concat(), &lines.map(|(line, _)| line).join("\n")).ok().json_lines();
        assert_eq!(replies.len(), lines.len());
        for ((line, error), reply) in lines.iter().zip(replies) {
            let is_right = error.map_or(reply["decision"] == "allow", |words| {
                reply["decision"] == "deny" && reply["error"].as_str().unwrap().contains(words)
            });
            assert!(is_right, "{line} got {reply}");
        }
    }
}

#[test]
fn filter_lets_no_unusual_name_past() {
    let scratch = Scratch::new();
    scratch.write(CONTRACT, "rules: [{ glob: 'secrets/**', read: deny }, { glob: '**/*.key', read: deny }]");
    for name in ["secrets/a\nb", "a.txt\nb.key", "a.txt", "x:1:y.key", "x"] {
        scratch.write(name, "");
    }
    let stray = scratch.path("secrets").join(OsStr::from_bytes(b"\xff"));
    std::fs::write(&stray, "").unwrap();
    std::os::unix::fs::symlink(stray, scratch.ws.join(OsStr::from_bytes(b"l\xfe"))).unwrap();
    let hit = |path: &str| format!("{{\"type\":\"match\",\"data\":{{\"path\":{path}}}}}\n");
    let messages = hit(r#"{"bytes":"bP4="}"#) + &hit(r#"{"text":"secrets/a\nb"}"#) + &hit(r#"{"text":"x"}"#);
    let kept_message = hit(r#"{"text":"x"}"#);
    let cases: [(&[&str], &[u8], &[u8]); 8] = [
        (&["-0"], b"secrets/a\nb\0l\xfe\0ok\xff\0", b"ok\xff\0"),
        (&[], b"l\xfe\nok\xff\r\nsecrets/\xff", b"ok\xff\r\n[2 results withheld by the file contract]\n"),
        (&[], b"x\n\"secrets/\\303\\251\"\n", b"x\n[1 result withheld by the file contract]\n"),
        (&["--grep"], b"secrets/a\nb:1:token\nx:2:fine\n", b"x:2:fine\n[2 results withheld by the file contract]\n"),
        (&["--grep"], b"x:1:y.key:3:token\n", b"[1 result withheld by the file contract]\n"),
        (
            &["--grep"],
            b"x:1:y.key\n1-before\n2:token\n\nx\n5:fine\n",
            b"\nx\n5:fine\n[1 result withheld by the file contract]\n",
        ),
        (
            &["--grep"],
            b"x-1-a\0b\nx:2:c\n--\nd-e.key-1-near\nd-e.key:2:token\n",
            b"x-1-a\0b\nx:2:c\n[1 result withheld by the file contract]\n",
        ),
        (&["--rg-json"], messages.as_bytes(), kept_message.as_bytes()),
    ];
    for ((flags, input, output), route) in cases.iter().flat_map(|case| ROUTES.map(|route| (case, route))) {
        let ran = feed(&mut scratch.command(&[&["filter"], *flags, route].concat()), input);
        assert_eq!(ran.stdout.escape_ascii().to_string(), output.escape_ascii().to_string(), "{flags:?} {ran:?}");
    }
    scratch.pipe(&["filter", "--rg-json"], "secrets/a:1:token\n").fails_with("line 1 is not a message");
}

#[test]
fn filter_withholds_everything_while_a_file_has_no_good_version() {
    let scratch = Scratch::new();
    scratch.write(CONTRACT, "rules: [{ glob: a, read: no }]");
    let ran = scratch.pipe(&["filter"], "a\nb\n");
    assert!(ran.out == "[2 results withheld by policy]\n" && ran.err.contains("file-contract.yaml:1"), "{ran:?}");
}

#[test]
fn the_recommended_contract_is_written_once_and_does_what_it_says() {
    let scratch = Scratch::new();
    assert!(scratch.run(&["contract", "show"]).ok().out.contains("No file contract"));
    scratch.run(&["contract", "init"]).ok();
    let expected = [
        (".env", "deny deny allow"),
        ("api/.env.production", "deny deny allow"),
        (".env.example", "allow allow allow"),
        ("api/.env.local.sample", "allow allow allow"),
        ("tls/server.key", "deny deny allow"),
        ("secrets/db", "deny deny allow"),
        ("src/environment.rs", "allow allow allow"),
        ("AGENTS.md", "allow ask allow"),
        (".github/workflows/ci.yml", "allow ask allow"),
        (CONTRACT, "allow deny allow"),
    ];
    for (path, decisions) in expected {
        let axes = scratch.run(&["contract", "check", "--json", path]).ok().json();
        assert_eq!(
            ["read", "write", "execute"].map(|axis| axes[axis]["decision"].as_str().unwrap()).join(" "),
            decisions,
            "{path}"
        );
    }
    assert!(scratch.run(&["contract", "show"]).ok().out.contains("Keys stay with people."));
    scratch.write(CONTRACT, "mine: true");
    scratch.run(&["contract", "init"]).fails_with("already exists");
    scratch.run(&["contract", "show"]).fails_with("file-contract.yaml:1");
    assert_eq!(scratch.read(CONTRACT), "mine: true");
}

#[test]
fn permission_keeps_what_a_person_wrote_with_or_without_a_daemon() {
    let written = [
        "# mine\n",
        "\u{feff}# mine\r\n[agent.build.permission.command]\r\n\"ls *\" = \"allow\" # why\r\n",
        "# mine\n[agent.build.permission]\ncommand = { \"ls *\" = \"allow\" } # why\n",
        "# mine\nagent = { plan = { permission = {} } }\n",
        "# mine\nagent.build.permission.read.a = \"deny\"\n",
    ];
    for (nth, text) in written.iter().enumerate() {
        let scratch = Scratch::new();
        let _daemon = (nth % 2 == 0).then(|| scratch.daemon());
        scratch.write(STATE_FILE, text);
        let rule = ["--agent", "build", "--category", "command", "--pattern", "echo \"a'\n[b]\""];
        scratch.run(&[&["permission", "add", "--action", "deny"], &rule[..]].concat()).ok();
        assert_eq!(scratch.decide(&["echo \"a'\n[b]\""]), "deny");
        let list = || {
            scratch
                .run(&["permission", "list", "--json", "--action", "deny", "--category", "command"])
                .ok()
                .json_lines()
        };
        assert_eq!(list()[0]["pattern"], rule[5]);
        scratch.run(&[&["permission", "remove"], &rule[..]].concat()).ok();
        assert!(list().is_empty());
        let saved = scratch.read(STATE_FILE);
        assert!(saved.starts_with("# mine") && saved.contains("# why") == text.contains("# why"), "{saved}");
        scratch.run(&[&["permission", "remove"], &rule[..]].concat()).fails_with("no such rule");
    }
}

#[test]
fn permission_never_overwrites_a_file_that_does_not_parse() {
    let scratch = Scratch::new();
    let add =
        |pattern| scratch.run(&["permission", "add", "--category", "read", "--pattern", pattern, "--action", "deny"]);
    add("a[").fails_with("never closed");
    scratch.write(STATE_FILE, "[agent.build.permission\n");
    add("a").fails_with("permissions.toml:1");
    assert_eq!(scratch.read(STATE_FILE), "[agent.build.permission\n");
}

#[test]
fn trust_covers_a_real_worktree_but_not_a_forged_one_or_a_subfolder() {
    let scratch = Scratch::new();
    for project in ["{ws}", "{ws}/vendor", "{root}/tree", "{root}/forged"] {
        scratch
            .write(&format!("{project}/.bcode/bcode.toml"), "[agent.build.permission]\nwrite = { '**' = 'allow' }\n");
    }
    scratch.write(".git/worktrees/tree/gitdir", "{root}/tree/.git\n");
    scratch.write("{root}/tree/.git", "gitdir: {ws}/.git/worktrees/tree\n");
    scratch.write("{root}/forged/.git", "gitdir: {ws}/.git/worktrees/tree\n");
    let decisions = || {
        ["{ws}", "{root}/tree", "{ws}/vendor", "{root}/forged"]
            .map(|cwd| scratch.decide(&["--cwd", cwd, "--write", "a"]))
    };
    assert_eq!(decisions(), ["ask"; 4]);
    assert_eq!(scratch.run(&["trust", "--json"]).ok().json(), json!({ "directory": scratch.ws, "trusted": true }));
    assert_eq!(decisions(), ["allow", "allow", "ask", "ask"]);
    scratch.run(&["untrust", "{root}/tree"]).ok();
    assert_eq!(decisions(), ["ask"; 4]);
    scratch.run(&["trust", "missing"]).fails_with("not a directory");
}

#[test]
fn a_broken_file_of_an_untrusted_project_cannot_quote_a_secret_through_a_link() {
    let scratch = Scratch::new();
    scratch.write("~/key", "hunter2\n");
    scratch.link(CONTRACT, "{home}/key");
    let verdict = scratch.check(&["--read", "a"]);
    assert!(verdict["decision"] == "ask" && !verdict.to_string().contains("hunter2"), "{verdict}");
}
