#![allow(clippy::unwrap_used, reason = "a test's own set-up may fail loudly")]

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::Duration;

use assent_log::{Decided, Log, Options};
use assent_policy::{Act, Call, Decision, Mode, Part, Source, Verdict};
use serde_json::{Value, json};
use tracing_subscriber::layer::SubscriberExt;

fn verdict(parts: Vec<Part>) -> Verdict {
    Verdict {
        decision: Decision::Ask,
        reason: "no rule matches".into(),
        rule: None,
        notes: Vec::new(),
        source: Source::Fallback,
        firm: false,
        by_mode: false,
        parts,
        workspace: "/w".into(),
        policy: "hash".into(),
        id: String::new(),
    }
}

fn record(log: &Log, call: Call) {
    log.decision(call, &verdict(Vec::new()), Duration::ZERO);
}

fn everything(dir: &Path) -> String {
    fs::read_dir(dir).unwrap().map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap()).collect()
}

#[test]
fn writers_that_share_a_directory_write_each_decision_once() {
    let dir = tempfile::tempdir().unwrap();
    let open = || Log::open(dir.path(), Options { max_bytes: 8 << 20, ..Options::default() });
    let shared = open();
    std::thread::scope(|scope| {
        for log in [shared.clone(), shared.clone(), open(), open()] {
            scope.spawn(move || (0..5000).for_each(|_| record(&log, Call::shell("ls"))));
        }
    });
    shared.flush();
    let text = everything(dir.path());
    let ids: HashSet<_> = text.lines().map(|line| serde_json::from_str::<Decided>(line).unwrap().id).collect();
    assert_eq!((text.lines().count(), ids.len(), shared.lost()), (20_000, 20_000, 0));
    assert!(fs::read_dir(dir.path()).unwrap().count() > 2);
}

#[test]
fn the_files_are_private_and_bounded() {
    let home = tempfile::tempdir().unwrap();
    let dir = home.path().join("state");
    let log = Log::open(&dir, Options { max_bytes: 40_000, ..Options::default() });
    (0..2000).for_each(|number| record(&log, Call::shell(format!("echo {number}"))));
    log.flush();
    assert!((30_000..=40_000).contains(&everything(&dir).len()));
    assert!(fs::read_to_string(log.file()).unwrap().contains("echo 1999"));
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(&dir), mode(log.file())), (0o700, 0o600));
}

#[test]
fn records_that_cannot_be_written_are_counted_and_writing_resumes() {
    let dir = tempfile::tempdir().unwrap();
    let log = Log::open(dir.path(), Options::default());
    fs::create_dir(log.file()).unwrap();
    (0..3).for_each(|_| record(&log, Call::shell("ls")));
    log.flush();
    fs::remove_dir(log.file()).unwrap();
    fs::write(log.file(), "{\"torn").unwrap();
    record(&log, Call::shell("pwd"));
    log.flush();
    assert_eq!(log.lost(), 3);
    assert_eq!(serde_json::from_str::<Decided>(everything(dir.path()).lines().nth(1).unwrap()).unwrap().subject, "pwd");
}

#[test]
fn a_call_comes_back_as_it_went_in_and_cannot_forge_a_line() {
    let calls = [
        Call::shell("echo \"}\n{\"v\":1}\u{1b}[2J\u{9b}\u{7f}\u{202e}\u{e0041}é"),
        Call { mode: Mode::Plan, session: "s\n".into(), ..Call::on_path("Read", "a, b") },
        Call { paths: vec!["a".into(), "b".into()], ..Call::on_path("Edit", "") },
        Call { tool: "Grep".into(), ..Call::default() },
        Call { read_only: true, url: "https://x.test".into(), ..Call::on_path("mcp__a__b", "a") },
        Call::fetch("https://x.test/a"),
    ];
    for call in calls {
        let call = Call { workspace: "/w".into(), cwd: "/w/sub".into(), agent: "build".into(), ..call };
        let dir = tempfile::tempdir().unwrap();
        record(&Log::open(dir.path(), Options::default()), call.clone());
        let text = everything(dir.path());
        assert!(!text.trim_end().contains(assent_policy::is_hidden), "{text}");
        assert_eq!(serde_json::from_str::<Decided>(&text).unwrap().call(), call);
    }
}

#[test]
fn no_field_repeats_a_secret_a_heredoc_or_a_preview() {
    let command = "TOKEN=canary1; cat > $TOKEN <<EOF\ncanary2\nEOF";
    let part = |action, subject: &str, span| Part {
        action,
        subject: subject.into(),
        span: Some(span),
        decision: Decision::Ask,
        source: Source::Fallback,
        rule: None,
        reason: format!("about {subject}"),
    };
    let parts = vec![part(Act::Write, "/w/canary1", 19..27), part(Act::Run, "cat canary2", 15..command.len())];
    let dir = tempfile::tempdir().unwrap();
    let call = Call { preview: "canary3".into(), ..Call::shell(command) };
    Log::open(dir.path(), Options::default()).decision(call, &verdict(parts), Duration::ZERO);
    let text = everything(dir.path());
    let decided: Decided = serde_json::from_str(&text).unwrap();
    assert!(!text.contains("canary") && decided.masked && decided.cut, "{text}");
}

#[test]
fn tracing_events_become_records() {
    let dir = tempfile::tempdir().unwrap();
    let log = Log::open(dir.path(), Options::default());
    tracing::subscriber::with_default(tracing_subscriber::registry().with(log.layer()), || {
        tracing::info!(target: "assent_daemon", event = "reload", problems = 0, changed = ?["a"], rule = "TOKEN=abc");
        tracing::debug!(target: "assent_daemon", event = "detail");
        tracing::warn!(target: "h2", event = "foreign");
    });
    log.flush();
    let mut line: Value = serde_json::from_str(&everything(dir.path())).unwrap();
    assert!(line["time"].take().is_string());
    let expected =
        json!({"v": 1, "event": "reload", "time": null, "problems": 0, "changed": ["a"], "rule": "TOKEN=[masked]"});
    assert_eq!(line, expected);
}
