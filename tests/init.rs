//! `assent init` writes the recommended files and overwrites none. `cases/recommended.toml` shows what they decide.

use serde_json::json;

use crate::scratch::{Scratch, USER_RULES};

const USER_CONTRACT: &str = "~/.deepcode/file-contract.yaml";

#[test]
fn it_writes_what_it_prints_and_offers_the_contract() {
    let scratch = Scratch::new();
    let printed = scratch.run(&["init", "--print"]).ok().out;
    assert!(!scratch.path(USER_RULES).exists());

    let said = scratch.run(&["init"]).ok().out;
    assert!(said.contains("Wrote ~/.config/bcode/bcode.toml") && said.contains("assent init --contract"), "{said}");
    assert_eq!(scratch.read(USER_RULES), printed);
    assert!(!scratch.path(USER_CONTRACT).exists());
}

#[test]
fn lint_finds_nothing_wrong_with_what_it_writes() {
    let scratch = Scratch::new();
    scratch.run(&["init", "--contract"]).ok();
    assert!(scratch.run(&["lint"]).ok().out.contains("found nothing wrong"));
}

#[test]
fn a_running_daemon_uses_the_new_files_at_once() {
    let scratch = Scratch::new();
    assert_eq!(scratch.decide(&["git log | head"]), "ask");
    scratch.run(&["init", "--contract"]).ok();
    assert_eq!(scratch.decide(&["git log | head"]), "allow");
    assert_eq!(scratch.decide(&["cat .env"]), "deny");
}

#[test]
fn it_overwrites_nothing() {
    let scratch = Scratch::new();
    let contract = "~/.deepcode/file-contract.yml";
    scratch.write(USER_RULES, "# mine\n");
    scratch.write(contract, "version: 1\nrules: []\n");
    let outcome = scratch.run(&["init", "--contract", "--json"]).ok().json();
    let kept = |name| json!({ "file": scratch.path(name), "written": false });
    assert_eq!(outcome, json!({ "agents": kept(USER_RULES), "contract": kept(contract) }));
    assert_eq!(scratch.read(USER_RULES), "# mine\n");
    assert!(!scratch.path(USER_CONTRACT).exists());
}

#[test]
fn it_does_not_write_through_a_dangling_link() {
    let scratch = Scratch::new();
    scratch.link(USER_RULES, "{home}/elsewhere.toml");
    assert!(scratch.run(&["init"]).ok().out.contains("Kept"));
    assert!(!scratch.path("~/elsewhere.toml").exists());
}

#[test]
fn a_file_that_cannot_be_written_is_named() {
    let scratch = Scratch::new();
    scratch.write("~/.config/bcode", "not a directory");
    scratch.run(&["init"]).fails_with("bcode/bcode.toml");
}
