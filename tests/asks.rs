//! A waiting call ends with a person's answer, which can be remembered; an agent cannot give it.

use serde_json::{Value, json};

use crate::scratch::{ASSENT, CONTRACT, Ran, STATE_FILE, Scratch, USER_RULES};

fn shell(command: &str) -> Value {
    json!({ "tool": "Bash", "command": command, "session": "s1" })
}

fn resolve(scratch: &Scratch, waiting: usize, args: &[&str]) -> Ran {
    scratch.run(&[&["resolve", scratch.await_asks(waiting)[0]["id"].as_str().unwrap()], args].concat())
}

#[test]
fn a_denial_carries_its_message_and_is_logged_with_who_answered() {
    let scratch = Scratch::new();
    let mut agent = scratch.ask(shell("make deploy"));
    let id = scratch.await_asks(1)[0]["id"].as_str().unwrap().to_owned();
    resolve(&scratch, 1, &["deny", "--message", "use staging"]).ok();
    let verdict = agent.reply();
    assert!(verdict["decision"] == "deny" && verdict["reason"].as_str().unwrap().contains("use staging"), "{verdict}");
    scratch.run(&["resolve", &id, "allow"]).fails_with("ended already");
    let log = std::fs::read_to_string(scratch.status()["log_file"].as_str().unwrap()).unwrap();
    assert_eq!(
        log.lines().filter(|line| line.contains(&id) && line.contains("assent resolve (pid")).count(),
        1,
        "{log}"
    );
}

#[test]
fn each_scope_reaches_as_far_as_it_says() {
    // The same session, another session, another project, and the same project after a restart.
    let reaches = [
        ("session", ["allow", "ask", "ask", "ask"]),
        ("project", ["allow", "allow", "ask", "allow"]),
        ("always", ["allow"; 4]),
    ];
    for (scope, expected) in reaches {
        let scratch = Scratch::with_rules("command = { '*' = 'ask' }");
        let config = scratch.read(USER_RULES);
        let mut first = scratch.ask(shell("git show HEAD"));
        scratch.await_asks(1);
        let mut second = scratch.ask(shell("git show main"));
        resolve(&scratch, 2, &["allow", "--remember", scope]).ok();
        assert_eq!([&first.reply()["decision"], &second.reply()["decision"]], ["allow"; 2]);
        let listed = scratch.run(&["permission", "list", "--json", "--scope", scope]).ok().json_lines();
        assert!(listed.len() == 2 && listed.iter().any(|rule| rule["pattern"] == "git show *"), "{listed:?}");
        let decide =
            |session, workspace| scratch.decide(&["--session", session, "--workspace", workspace, "git show v1"]);
        let before = [decide("s1", "{ws}"), decide("s2", "{ws}"), decide("s1", "{root}")];
        scratch.run(&["permission", "remove", "--pattern", "git show HEAD"]).ok();
        scratch.run(&["stop"]).ok();
        assert_eq!([&before[..], &[decide("s1", "{ws}")]].concat(), expected, "{scope}");
        assert_eq!((scratch.read(USER_RULES), scratch.path(STATE_FILE).exists()), (config, scope == "always"));
    }
}

#[test]
fn a_deny_can_be_remembered_too() {
    for scope in ["session", "project", "always"] {
        let scratch = Scratch::new();
        let mut agent = scratch.ask(json!({ "tool": "Write", "paths": ["app/[id]/page.tsx"], "session": "s1" }));
        resolve(&scratch, 1, &["deny", "--remember", scope]).ok();
        assert_eq!(agent.reply()["decision"], "deny");
        assert_eq!(
            ["app/[id]/page.tsx", "app/i/page.tsx"].map(|path| scratch.decide(&["--session", "s1", "--write", path])),
            ["deny", "ask"]
        );
    }
}

#[test]
fn an_answer_that_cannot_be_remembered_is_refused_and_the_ask_goes_on_waiting() {
    let scratch = Scratch::new();
    scratch.write(CONTRACT, "rules: [{ glob: a, write: ask }]");
    let mut agent = scratch.ask(json!({ "tool": "Write", "paths": ["a"] }));
    resolve(&scratch, 1, &["allow", "--remember", "always"]).fails_with("file contract");
    resolve(&scratch, 1, &["allow", "--remember", "session"]).fails_with("no session id");
    resolve(&scratch, 1, &["allow"]).ok();
    assert_eq!(agent.reply()["decision"], "allow");

    let _agent = scratch.ask(shell("make"));
    scratch.await_asks(1);
    scratch.write("~/.local/state/bcode", "a file in the folder's place");
    resolve(&scratch, 1, &["allow", "--remember", "always"]).fails_with("nothing was saved");
    assert_eq!((scratch.await_asks(1).len(), scratch.decide(&["make"])), (1, "ask".into()));
}

#[test]
fn a_reload_settles_the_asks_that_it_decides() {
    let scratch = Scratch::new();
    let [mut denied, mut allowed, open] = ["make a", "make b", "make c"].map(|command| scratch.ask(shell(command)));
    scratch.await_asks(3);
    scratch.set_rules("command = { 'make a' = 'deny', 'make b' = 'allow' }");
    assert_eq!([&denied.reply()["decision"], &allowed.reply()["decision"]], ["deny", "allow"]);
    assert_eq!(scratch.await_asks(1)[0]["command"], "make c");
    drop(open);
    scratch.await_asks(0);
}

#[test]
fn the_time_out_and_the_length_of_the_queue_are_settings() {
    let scratch = Scratch::new();
    scratch.write("~/.config/assent/config.toml", "[asks]\nmax_pending = 1\n");
    let _waiting = scratch.ask(shell("make a"));
    scratch.await_asks(1);
    let refused = scratch.ask(shell("make b")).reply();
    assert!(refused["decision"] == "deny" && refused["reason"].as_str().unwrap().contains("full"), "{refused}");
    scratch.write("~/.config/assent/config.toml", "[asks]\nunattended_timeout_seconds = 0\n");
    scratch.run(&["reload"]).ok();
    let unanswered = scratch.ask(shell("make c")).reply();
    assert!(
        unanswered["decision"] == "deny" && unanswered["reason"].as_str().unwrap().contains("Nobody answered"),
        "{unanswered}"
    );
}

/// The mock agent is a shell that names itself in a call, and then has a child answer the waiting ask.
fn answer_as_an_agent(scratch: &Scratch) -> Ran {
    let script = r#"echo "{\"tool\":\"Read\",\"paths\":[\"a\"],\"agent_pid\":$$}" | "$0" eval >/dev/null; sh -c '"$0" resolve "$1" allow; exit $?' "$0" "$1"; exit $?"#;
    let id = scratch.await_asks(1)[0]["id"].as_str().unwrap().to_owned();
    scratch.program("sh").args(["-c", script, ASSENT, &id]).output().unwrap().into()
}

#[cfg(target_os = "linux")]
#[test]
fn an_agents_child_is_refused_and_its_sibling_is_not() {
    let scratch = Scratch::new();
    let mut agent = scratch.ask(shell("make"));
    answer_as_an_agent(&scratch).fails_with("runs under an agent");
    assert_eq!(scratch.records("refused").len(), 1);
    resolve(&scratch, 1, &["deny"]).ok();
    assert_eq!(agent.reply()["decision"], "deny");

    scratch.write("~/.config/assent/config.toml", "[asks]\nagents_may_answer = true\n");
    scratch.run(&["reload"]).ok();
    let mut agent = scratch.ask(shell("make"));
    answer_as_an_agent(&scratch).ok();
    assert_eq!(agent.reply()["decision"], "allow");
}

#[test]
fn a_call_cannot_name_a_stranger_as_its_agent() {
    let scratch = Scratch::new();
    let daemon = scratch.daemon();
    for pid in [1, daemon.0.id()] {
        let verdict = scratch.agent().evaluate(&json!({ "tool": "Read", "paths": ["a"], "agent_pid": pid }));
        assert!(verdict["notes"][0].as_str().unwrap().contains("`agent_pid` was ignored"), "{verdict}");
    }
    assert_eq!(scratch.status()["running"], true);
}

#[test]
fn an_interpreter_that_reads_a_heredoc_is_not_allowed_for_good() {
    let scratch = Scratch::new();
    let _agent = scratch.ask(json!({ "tool": "Bash", "command": "python3 - <<EOF\nprint(1)\nEOF" }));
    let asks = scratch.await_asks(1);
    scratch
        .run(&["resolve", asks[0]["id"].as_str().unwrap(), "allow", "--remember", "always"])
        .fails_with("any script");
    assert_eq!(scratch.decide(&["python3 - <<EOF\nprint(2)\nEOF"]), "ask");
}

#[test]
fn always_lifts_no_deny_of_a_project_that_is_not_loaded() {
    let scratch = Scratch::new();
    scratch.write("{root}/other/.bcode/bcode.toml", "[agent.build.permission]\ncommand = { 'cargo *' = 'deny' }\n");
    scratch.run(&["trust", "{root}/other"]).ok();
    let _agent = scratch.ask(shell("cargo publish"));
    resolve(&scratch, 1, &["allow", "--remember", "always"]).fails_with("would lift the deny `cargo *`");
    resolve(&scratch, 1, &["allow", "--remember", "project"]).ok();
    assert_eq!(scratch.decide(&["--cwd", "{root}/other", "cargo publish"]), "deny");
}

#[test]
fn a_sub_agent_inherits_the_denies_of_its_parents_session_but_not_the_allows() {
    let scratch = Scratch::new();
    let mut child = scratch.agent();
    for (command, answer, inherited) in [("make deploy", "deny", "deny"), ("rm a", "allow", "ask")] {
        let _parent = scratch.ask(shell(command));
        resolve(&scratch, 1, &[answer, "--remember", "session"]).ok();
        let call = json!({ "tool": "Bash", "command": command, "session": "s1", "agent": "child", "parents": [{}] });
        assert_eq!(child.evaluate(&call)["decision"], inherited);
    }
}
