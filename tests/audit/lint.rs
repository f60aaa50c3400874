//! `assent lint`

use super::assert_shows;
use crate::scratch::{CONTRACT, STATE_FILE, Scratch};

/// Each warning as its check, its rule and its example, which `assent eval` must bear out.
fn warnings(scratch: &Scratch) -> Vec<String> {
    scratch.run(&["trust"]).ok();
    let lint = scratch.run(&["lint", "--json"]).ok().json();
    let brief = lint["warnings"].as_array().unwrap().iter().map(|warning| {
        let example = &warning["example"];
        let verdict = scratch.pipe(&["eval", "--no-daemon"], &format!("{example}\n")).json();
        assert_eq!(verdict["decision"], warning["decision"], "{warning}");
        let texts = [
            &warning["check"],
            &warning["rule"]["pattern"],
            &example["command"],
            &example["url"],
            &example["paths"][0],
        ];
        texts.iter().filter_map(|text| text.as_str().filter(|text| !text.is_empty())).collect::<Vec<_>>().join(" | ")
    });
    brief.collect()
}

#[test]
fn each_mistake_in_agent_rules_comes_with_an_example() {
    for (rules, expected) in [
        (r#"read = { "config/**" = "allow", "**/.env*" = "deny" }"#, "outranked_deny | **/.env* | config/.env"),
        (
            r#"command = { "git push *" = "allow", "*--force*" = "deny" }"#,
            "outranked_deny | *--force* | git push --force",
        ),
        (
            r#"command = { "kubectl get *" = "allow", "*secret*" = "deny" }"#,
            "outranked_deny | *secret* | kubectl get secret",
        ),
        (r#"read = { "src/**" = "allow", "src/**/*" = "deny" }"#, "never_wins | src/** | src/x"),
        (r#"read = { "src/**" = "allow", "src/*/*" = "deny" }"#, "glob_misses | src/*/* | src/x/x/x"),
        (r#"command = { "make && make test" = "allow" }"#, "never_wins | make && make test | make && make test"),
        (r#"read = { ".env" = "deny" }"#, "glob_misses | .env | sub/.env"),
        (r#"write = { "*.pem" = "deny" }"#, "glob_misses | *.pem | sub/x.pem"),
        (r#"read = { "keys" = "deny" }"#, "glob_misses | keys | keys/x"),
        (r#"read = { "keys/*" = "deny" }"#, "glob_misses | keys/* | keys/x/x"),
        (r#"read = { "/keys/**" = "deny" }"#, "glob_misses | /keys/** | keys/x"),
        (r#"edit = { "src/" = "allow" }"#, "glob_misses | src/ | src/x"),
        (r#"command = { "rm -rf" = "deny" }"#, "glob_misses | rm -rf | rm -rf x"),
        (r#"command = { "python *" = "allow" }"#, "runs_anything | python * | python anything else"),
        (
            r#"command = { "python -" = "allow", "node a.js" = "allow" }"#,
            "runs_anything | python - | python - <<< anything",
        ),
        (r#"command = { "sudo *" = "allow" }"#, "runs_anything | sudo * | sudo anything else"),
        (r#"command = { "*" = "allow", "rm *" = "deny" }"#, "runs_anything | * | anything else"),
        (r#"read = { "keys/**" = "deny", "keys/*.pub" = "allow", "**" = "allow" }"#, ""),
        (r#"read = { ".env" = "deny", "**/.env" = "deny" }"#, ""),
        (r#"write = { "Cargo.lock" = "deny", "src/**" = "allow" }"#, ""),
        (r#"command = { "python -m pytest *" = "allow", "timeout *" = "allow", "grep 'a|b' *" = "allow" }"#, ""),
    ] {
        let scratch = Scratch::with_rules(rules);
        scratch.write("keys/a", "");
        assert_eq!(warnings(&scratch).join("\n"), expected, "{rules}");
    }
}

#[test]
fn tool_rules_and_contracts_are_checked_too() {
    let scratch = Scratch::with_rules(r#"command = { "git push origin *" = "allow" }"#);
    let allow = r#""Bash(git push --dry-run)", "Bash(git:*)", "WebFetch(domain:a.example.com)""#;
    let deny = r#""Bash(git push:*)", "Bash(git -c:*)", "WebFetch(domain:*.example.com)""#;
    scratch
        .write(".deepcode/settings.json", &format!(r#"{{"permissions": {{"allow": [{allow}], "deny": [{deny}]}}}}"#));
    let clauses = "- { glob: '**/.env', read: deny }\n- { glob: 'config/app/**', read: allow }\n- { glob: '~/.ssh/**', read: deny }";
    scratch.write(CONTRACT, &format!("rules:\n{clauses}"));
    let expected = [
        "never_wins | git push origin * | git push origin x",
        "outranked_deny | **/.env | config/app/x/.env",
        "never_wins | ~/.ssh/** | ~/.ssh/x",
        "never_wins | Bash(git push --dry-run) | git push --dry-run",
        "runs_anything | Bash(git:*) | git anything else",
        "never_wins | WebFetch(domain:a.example.com) | https://a.example.com/x",
    ];
    assert_eq!(warnings(&scratch), expected);
}

#[test]
fn a_remembered_rule_that_beats_or_replaces_a_deny_is_named() {
    let scratch = Scratch::with_rules(r#"command = { "git push *" = "deny", "make *" = "deny" }"#);
    let remembered = r#"command = { "git push origin *" = "allow", "make *" = "ask", "ls *" = "allow" }"#;
    scratch.write(STATE_FILE, &format!("[agent.build.permission]\n{remembered}"));
    let expected =
        ["remembered_over_deny | git push origin * | git push origin x", "remembered_over_deny | make * | make x"];
    assert_eq!(warnings(&scratch), expected);
}

#[test]
fn only_an_error_fails_unless_it_is_strict() {
    let scratch = Scratch::new();
    scratch.write("new.toml", "\u{feff}[agent.plan.permission]\r\nread = { \".env\" = \"deny\" }\r\n");
    let shown = scratch.run(&["lint", "new.toml"]).ok().out;
    assert_shows(
        &shown,
        &["new.toml:2", "write `**/.env`", "assent check --agent plan --read sub/.env", "0 errors, 1 warning"],
    );
    assert_eq!(scratch.run(&["lint", "--strict", "new.toml"]).code, 1);

    scratch.write(CONTRACT, "rules:\n- { glob: a, read: never }");
    for args in [&["lint"][..], &["lint", CONTRACT]] {
        let ran = scratch.run(args);
        assert!(ran.code == 1 && ran.out.contains("file-contract.yaml:2"), "{ran:?}");
    }
    scratch.run(&["lint", "missing.toml"]).fails_with("no such file");
    scratch.write("rules.txt", "");
    scratch.run(&["lint", "rules.txt"]).fails_with(".toml for agent rules");
}

#[test]
fn it_is_silent_on_the_recommended_files() {
    let scratch = Scratch::new();
    scratch.run(&["init"]).ok();
    scratch.run(&["contract", "init"]).ok();
    assert_eq!(scratch.run(&["lint", "--strict"]).ok().out, "Checked 2 files, and found nothing wrong.\n");
    scratch.run(&["lint", "--strict", CONTRACT, "{home}/.config/bcode/bcode.toml"]).ok();
}
