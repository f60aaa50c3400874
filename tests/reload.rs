//! A save is put in force however it is made, and a bad one loses no rule.

use std::fs::{self, File};
use std::io::Write;

use serde_json::json;

use crate::scratch::{CONTRACT, Scratch, USER_RULES, eventually};

const READ: &[&str] = &["--read", "a"];

fn contract(decision: &str) -> String {
    format!("version: 1\nrules:\n  - glob: a\n    read: {decision}\n")
}

/// With a running daemon that has loaded the workspace.
fn serving(decision: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write(CONTRACT, &contract(decision));
    assert_eq!(scratch.decide(READ), decision);
    scratch
}

#[test]
fn a_save_by_rename_is_followed_each_time() {
    let scratch = serving("ask");
    for decision in ["deny", "allow", "deny"] {
        scratch.write(".deepcode/new", &contract(decision));
        fs::rename(scratch.path(".deepcode/new"), scratch.path(CONTRACT)).unwrap();
        scratch.await_decision(READ, decision);
    }
    assert_eq!(scratch.records("reload").iter().filter(|record| record["first"] == false).count(), 3);
}

#[test]
fn a_save_by_truncation_never_shows_its_empty_or_half_written_state() {
    let scratch = serving("deny");
    let mut agent = scratch.agent();
    let mut decide = || agent.evaluate(&json!({ "tool": "Read", "paths": ["a"] }))["decision"].clone();
    for round in 0..10 {
        let mut file = File::create(scratch.path(CONTRACT)).unwrap();
        for piece in ["version: 1\n", &format!("# {round}\nrules:\n"), "  - { glob: a, read: deny }\n"] {
            (0..5).for_each(|_| assert_eq!(decide(), "deny"));
            file.write_all(piece.as_bytes()).unwrap();
        }
    }
    scratch.write(CONTRACT, &contract("ask"));
    scratch.await_decision(READ, "ask");
    scratch.write(CONTRACT, "");
    scratch.await_decision(READ, "allow");
}

#[test]
fn a_broken_file_keeps_its_last_good_version_until_it_is_mended() {
    let scratch = serving("deny");
    scratch.write(CONTRACT, "version: 1\nrules:\n  - glob: **/a\n    read: allow\n");
    let verdict = eventually("the fault is noted", || {
        Some(scratch.check(READ)).filter(|verdict| verdict["notes"][0].is_string())
    });
    assert_eq!(verdict["decision"], "deny");
    let reports = [
        &verdict["notes"][0],
        &scratch.status()["workspaces"][0]["problems"][0],
        &scratch.records("reload").pop().unwrap()["problems"][0],
    ]
    .map(ToString::to_string);
    assert!(
        reports.iter().all(|report| report.contains("file-contract.yaml:3") && report.contains("quote it")),
        "{reports:?}"
    );
    assert_eq!(scratch.run(&["reload"]).code, 1);
    scratch.write(CONTRACT, &contract("ask"));
    scratch.await_decision(READ, "ask");
    assert_eq!(scratch.check(READ)["notes"], json!([]));
}

#[test]
fn folders_may_come_and_go() {
    let scratch = Scratch::new();
    assert_eq!(scratch.decide(READ), "allow");
    for _ in 0..2 {
        scratch.set_rules("read = { a = 'ask' }");
        scratch.await_decision(READ, "ask");
        scratch.write(CONTRACT, &contract("deny"));
        scratch.await_decision(READ, "deny");
        fs::remove_dir_all(scratch.path(".deepcode")).unwrap();
        fs::remove_dir_all(scratch.path("~/.config")).unwrap();
        scratch.await_decision(READ, "allow");
    }
    scratch.write("{root}/.deepcode/file-contract.yaml", "rules: [{ glob: ws/a, read: deny }]");
    scratch.await_decision(&["--workspace", "{ws}", "--read", "a"], "deny");
}

#[test]
fn linked_config_follows_its_target_and_a_link_swapped_in_mid_chain() {
    let scratch = Scratch::new();
    let rules = |decision| format!("[agent.build.permission]\nread = {{ a = '{decision}' }}\n");
    scratch.write("{root}/store/1/rules", &rules("ask"));
    scratch.write("{root}/store/2/rules", &rules("deny"));
    scratch.link("{root}/store/current", "1");
    scratch.link(USER_RULES, "{root}/store/current/rules");
    assert_eq!(scratch.decide(READ), "ask");
    scratch.link("{root}/store/next", "2");
    fs::rename(scratch.path("{root}/store/next"), scratch.path("{root}/store/current")).unwrap();
    scratch.await_decision(READ, "deny");
    assert_eq!(scratch.check(&["--write", "{root}/store/2/rules"])["source"], "self_protection");
    scratch.write("{root}/store/2/rules", &rules("allow"));
    scratch.await_decision(READ, "allow");
}

#[test]
fn a_change_that_gives_no_event_is_found_by_the_poll() {
    let scratch = serving("ask");
    fs::hard_link(scratch.path(CONTRACT), scratch.path("~/other-name")).unwrap();
    scratch.run(&["reload"]).ok();
    scratch.write("~/other-name", &contract("deny"));
    scratch.await_decision(READ, "deny");
}

#[test]
fn the_policy_hash_follows_content_alone() {
    let scratch = serving("ask");
    let hashes = ["ask", "deny", "ask"].map(|decision| {
        scratch.write(CONTRACT, &contract(decision));
        scratch.run(&["reload"]).ok();
        scratch.await_decision(READ, decision);
        scratch.check(READ)["policy"].clone()
    });
    assert!(hashes[0] == hashes[2] && hashes[0] != hashes[1]);
}
