//! What the log's files promise.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;

use rustix::process::Signal;
use serde_json::{Value, json};

use super::{LOG, bash, column};
use crate::scratch::Scratch;

#[test]
fn every_decision_is_logged_once_whoever_writes_and_however_often_the_files_rotate() {
    let scratch = Scratch::new();
    scratch.write("~/.config/assent/config.toml", "[log]\nmax_megabytes = 8");
    let calls: String = (0..1500).map(|nth| format!("{}\n", bash(&format!("make {nth}")))).collect();
    let routes: [&[&str]; 3] = [&["eval"], &["eval"], &["eval", "--no-daemon"]];
    let verdicts: Vec<_> = std::thread::scope(|scope| {
        let agents = [routes, routes]
            .concat()
            .into_iter()
            .map(|route| scope.spawn(|| scratch.pipe(route, &calls).ok().json_lines()));
        agents.collect::<Vec<_>>().into_iter().flat_map(|agent| agent.join().unwrap()).collect()
    });
    let records = scratch.logged(&["--all"]);
    let (mut replied, mut logged) = (column(&verdicts, "id"), column(&records, "id"));
    replied.sort_unstable();
    replied.dedup();
    logged.sort_unstable();
    assert!(replied.len() == 9000 && replied == logged);
    assert!(scratch.path("~/.local/state/assent/log.000002.jsonl").exists());
}

#[test]
fn the_files_are_private_and_bounded() {
    let scratch = Scratch::new();
    scratch.write("~/.config/assent/config.toml", "[log]\nmax_megabytes = 1");
    scratch.judge_commands(&[(&format!("make {}", "x".repeat(4000)), 600), ("make last", 1)]);
    assert_eq!(column(&scratch.logged(&["-n", "1"]), "subject"), ["make last"]);
    let files: Vec<_> =
        fs::read_dir(scratch.places().state).unwrap().map(|file| file.unwrap().metadata().unwrap()).collect();
    assert!(files.iter().all(|file| file.permissions().mode() & 0o077 == 0));
    assert!((700_000..=1 << 20).contains(&files.iter().map(fs::Metadata::len).sum::<u64>()));
}

#[test]
#[cfg(target_os = "linux")]
fn on_a_full_disk_decisions_go_on_and_the_losses_are_counted() {
    let scratch = Scratch::with_rules(r#"command = { "make *" = "allow" }"#);
    scratch.judge_commands(&[("make", 1)]);
    assert_eq!(scratch.status()["lost_log_records"], 0);
    fs::remove_file(scratch.path(LOG)).unwrap();
    scratch.link(LOG, "/dev/full");
    assert_eq!(column(&scratch.judge(vec![bash("make"); 50]), "decision"), ["allow"; 50]);
    assert_eq!(scratch.status()["lost_log_records"], 50);

    fs::remove_file(scratch.path(LOG)).unwrap();
    scratch.judge_commands(&[("make again", 1)]);
    let ran = scratch.run(&["log"]).ok();
    assert!(ran.out.contains("make again") && ran.err.contains("could not write 50 records"), "{ran:?}");
}

#[test]
fn secrets_heredocs_and_previews_are_never_stored() {
    let scratch = Scratch::with_rules(r#"command = { "curl *" = "deny" }"#);
    let commands = [
        "API_TOKEN=canary123 make deploy",
        "export DB_PASSWORD='canary 123' && psql",
        "T=canary123; curl -H \"Authorization: Bearer $T\" example.com",
        "curl -u me:canary123 example.com | tee out",
        "mysql -pcanary123 && deploy --api-key=canary123",
        "git clone https://me:canary123@example.com/r.git",
        "echo ghp_canary123canary123canary123canary123 > key",
        "sh -c 'login --password canary123'",
        "cat > notes <<EOF\ncanary $(make canary)\nEOF",
        "broken ' --token canary123",
    ];
    let others = [
        json!({ "tool": "WebFetch", "url": "https://example.com/?access_token=canary123" }),
        json!({ "tool": "Write", "paths": ["a"], "preview": "canary" }),
        json!({ "tool": "Read", "command": "TOKEN=canary123 make" }),
    ];
    scratch.judge(commands.map(bash).into_iter().chain(others));
    scratch.answer(bash("deploy --token canary123"), &["allow", "--remember", "always"]);
    scratch.judge_commands(&[("deploy --token canary123", 1)]);
    assert_eq!(scratch.records("decision").len(), 14);
    let text = scratch.read(LOG);
    let leaks: Vec<_> = text.lines().filter(|line| line.contains("canary")).collect();
    assert!(leaks.is_empty() && text.contains("API_TOKEN=[masked] make deploy"), "{leaks:#?}");
}

#[test]
fn an_agents_text_forges_no_record_and_reaches_no_terminal() {
    let scratch = Scratch::new();
    let text = "x\"}\n{\"v\":1,\"event\":\"decision\"}\r\u{1b}[2J\u{9b}1m\u{202e}\u{7f}";
    let quoted = format!("make '{text}'");
    let calls = [
        json!({ "tool": "Bash", "command": format!("{quoted}; {quoted}"), "agent": text, "session": text }),
        json!({ "tool": text, "workspace": format!("/{text}"), "parents": [{ "agent": text }] }),
        json!({ "tool": "Write", "paths": [text, text], "cwd": format!("/{text}") }),
    ];
    let verdicts = scratch.judge([calls.clone(), calls].concat());
    let records = scratch.records("decision");
    assert_eq!((records.len(), records[0]["agent"].as_str()), (6, Some(text)));

    let by_id: Vec<_> = column(&verdicts, "id").into_iter().map(|id| vec!["log", id]).collect();
    let views =
        [vec!["log", "--events"], vec!["log", "--json"], vec!["log", "--summary"], vec!["suggest"], vec!["replay"]];
    scratch.set_rules(r#"write = { "**" = "deny" }"#);
    // Without colour, escapes would be stripped on the way out.
    let show = |args: &Vec<&str>| {
        String::from_utf8(scratch.command(args).env("CLICOLOR_FORCE", "1").output().unwrap().stdout).unwrap()
    };
    for shown in views.iter().chain(&by_id).map(show).chain([scratch.read(LOG)]) {
        assert!(
            !shown.is_empty()
                && !shown.contains(['\r', '\u{9b}', '\u{202e}', '\u{7f}'])
                && !shown.contains("\u{1b}[2J"),
            "{shown}"
        );
    }
    assert_eq!(scratch.run(&["log"]).out.lines().count(), 6);
}

#[test]
fn under_systemd_standard_error_carries_the_same_lines() {
    let scratch = Scratch::new();
    let journal = File::create(scratch.path("journal")).unwrap();
    let mut daemon = scratch.serve(scratch.command(&["daemon"]).env("JOURNAL_STREAM", "8:1").stderr(journal));
    scratch.judge_commands(&[("make", 1)]);
    daemon.signal(Signal::TERM);
    daemon.0.wait().unwrap();
    let lines: Vec<Value> = scratch.read("journal").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(column(&lines, "event"), ["start", "reload", "decision", "stop"]);
    assert_eq!(scratch.read("journal"), scratch.read(LOG));
}
