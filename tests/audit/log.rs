//! `assent log`

use std::fs::File;

use serde_json::json;

use super::{LOG, assert_shows, bash, column};
use crate::scratch::{Running, Scratch, eventually};

const RULES: &str = r#"command = { "ls *" = "allow", "rm *" = "deny" }"#;

#[test]
fn it_shows_the_recent_decisions_or_all() {
    let scratch = Scratch::with_rules(RULES);
    assert_shows(&scratch.run(&["log"]).ok().err, &["No decision"]);
    scratch.judge((0..40).map(|nth| bash(&format!("ls {nth}"))));
    let recent = scratch.run(&["log"]).ok();
    assert_shows(&recent.out, &["allow build@ws  ls 10  (ls *)", "ls 39"]);
    assert_shows(&recent.err, &["--all"]);
    assert_eq!([recent.out.lines().count(), scratch.logged(&["--all"]).len()], [30, 40]);
    assert_eq!(column(&scratch.logged(&["-n", "2"]), "subject"), ["ls 38", "ls 39"]);
    assert_eq!(column(&scratch.logged(&["--all", "--events"])[..3], "event"), ["start", "reload", "decision"]);
}

#[test]
fn each_filter_narrows_the_list() {
    let scratch = Scratch::with_rules(RULES);
    scratch.judge([
        bash("ls"),
        bash("rm a"),
        json!({ "tool": "Bash", "command": "make", "agent": "review", "session": "s1" }),
        json!({ "tool": "Read", "paths": ["b"], "workspace": "{root}/ws2" }),
    ]);
    for (filter, subjects) in [
        ("--decision deny,ask", &["rm a", "make"][..]),
        ("--agent review", &["make"]),
        ("--session s1", &["make"]),
        ("--workspace . --decision allow", &["ls"]),
        ("--workspace {root}/ws2", &["b"]),
        ("--since 1h --agent review", &["make"]),
        ("--until 1h", &[]),
        ("--since 2999-01-01", &[]),
    ] {
        assert_eq!(column(&scratch.logged(&filter.split(' ').collect::<Vec<_>>()), "subject"), subjects, "{filter}");
    }
    scratch.run(&["log", "--since", "soon"]).fails_with("such as 30m");
}

#[test]
fn an_id_explains_its_decision_and_how_it_ended() {
    let scratch = Scratch::with_rules(RULES);
    let verdict = scratch.answer(bash("ls && make"), &["deny", "--message", "not now"]);
    let id = verdict["id"].as_str().unwrap();
    let shown = scratch.run(&["log", &id[..6]]).ok().out;
    assert_shows(
        &shown,
        &["ask   ls && make", id, "`ls *`", "bcode.toml:2", "make", "no rule", "deny  answered", "not now"],
    );
    assert_eq!(column(&scratch.logged(&[id]), "event"), ["decision", "ending"]);
    scratch.run(&["log", "unknown"]).fails_with("no decision with the id unknown");
}

#[test]
fn the_summary_counts_what_happened_and_passes_over_damage() {
    let scratch = Scratch::with_rules(RULES);
    scratch.judge_commands(&[("ls", 5), ("rm a", 3), ("make", 1)]);
    scratch.answer(bash("make"), &["allow"]);
    scratch.run(&["stop"]).ok();
    scratch.write(LOG, &(scratch.read(LOG) + "{\"v\":1,\"eve\n"));
    let summary = &scratch.logged(&["--summary"])[0];
    let counts = ["decisions", "allow", "ask", "deny", "unreadable"].map(|name| summary[name].as_u64().unwrap());
    assert_eq!((counts, summary["prompt_rate"].as_f64()), ([10, 5, 2, 3, 1], Some(0.2)));
    assert_eq!(column(summary["rules"].as_array().unwrap(), "pattern"), ["ls *", "rm *"]);
    assert_eq!(summary["waiting"]["total_ms"], scratch.logged(&[]).last().unwrap()["waited_ms"]);
    let shown = scratch.run(&["log", "--summary"]).ok().out;
    assert_shows(&shown, &["1 line", "10 decisions", "20.0%", "1 ask waited", "1 answered", "ls *", "rm *"]);
}

#[test]
fn following_misses_nothing_across_rotation_and_a_restart() {
    let scratch = Scratch::new();
    scratch.write("~/.config/assent/config.toml", "[log]\nmax_megabytes = 2");
    let shown = File::create(scratch.path("shown")).unwrap();
    let _follower = Running(scratch.command(&["log", "-f", "--all", "--json"]).stdout(shown).spawn().unwrap());
    let mut ids = Vec::new();
    for _ in 0..3 {
        let verdicts = scratch.judge(vec![bash(&format!("make {}", "x".repeat(4000))); 100]);
        ids.extend(verdicts.into_iter().map(|verdict| verdict["id"].to_string()));
        scratch.run(&["stop"]).ok();
        eventually("it has caught up", || (scratch.read("shown").matches('\n').count() == ids.len()).then_some(()));
    }
    assert!(scratch.read("shown").lines().zip(&ids).all(|(line, id)| line.contains(id)));
    assert!(scratch.path("~/.local/state/assent/log.000003.jsonl").exists());
}
