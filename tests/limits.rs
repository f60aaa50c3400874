//! Past a limit the refusal is clear, under a cap on memory, and the daemon lives.

use serde_json::{Value, json};

use crate::scratch::{CONTRACT, Scratch};

#[test]
fn a_call_past_a_limit_is_never_allowed() {
    let scratch = Scratch::with_rules("command = { '*' = 'allow' }");
    let daemon = scratch.daemon_after("ulimit -d 1000000");
    let shell = |command: String| json!({ "tool": "Bash", "command": command, "mode": "bypassPermissions" });
    let calls: [(Value, &str); 7] = [
        (shell("ls;".repeat(500_000)), "ask"),
        (shell(format!("echo {}", "a".repeat(4 << 20))), "3 MiB"),
        (shell(format!("echo {}", "a".repeat(17 << 20))), "16 MiB"),
        (shell(format!("echo {}", "$(".repeat(100_000))), "ask"),
        (json!({ "tool": "Read", "paths": vec!["a"; 10_001] }), "10000 paths"),
        (json!({ "tool": "Read", "paths": ["a/".repeat(100_000)] }), "cannot be resolved"),
        (json!({ "tool": "Read", "paths": ["a"], "parents": vec![json!({}); 33] }), "32 parents"),
    ];
    let mut agent = scratch.agent();
    for (call, words) in calls {
        let reply = agent.evaluate(&call);
        let told = format!("{} {} {}", reply["decision"], reply["reason"], reply["error"]);
        assert!(reply["decision"] != "allow" && told.contains(words), "expected {words}: {told}");
    }
    assert_eq!(agent.evaluate(&json!({ "tool": "Read", "paths": vec!["a"; 10_000] }))["decision"], "allow");
    assert_eq!(scratch.status()["pid"], daemon.0.id());
}

#[test]
fn results_larger_than_one_message_are_filtered_all_the_same() {
    let scratch = Scratch::new();
    scratch.write(CONTRACT, "rules: [{ glob: '**/*7.key', read: deny }]");
    let paths: Vec<_> = (0..25_000).map(|nth| format!("{}/{nth}.key\0", "d".repeat(200))).collect();
    let ran = scratch.pipe(&["filter", "-0"], &paths.concat()).ok();
    assert!(ran.out.split_inclusive('\0').eq(paths.iter().filter(|path| !path.ends_with("7.key\0"))));
    assert_eq!(ran.err, "[2500 results withheld by the file contract]\n");
}

#[test]
fn past_the_limit_of_workspaces_an_idle_one_makes_room_and_loses_nothing() {
    let scratch = Scratch::new();
    scratch.write(CONTRACT, "rules: [{ glob: a, read: deny }]");
    let read = |workspace: String| format!("{}\n", json!({ "tool": "Read", "paths": ["a"], "workspace": workspace }));
    let calls: String =
        (0..1100).map(|nth| read(if nth % 1099 == 0 { "{ws}".into() } else { format!("{{home}}/{nth}") })).collect();
    let replies = scratch.pipe(&["eval"], &calls).ok().json_lines();
    assert_eq!([&replies[0]["decision"], &replies[1099]["decision"]], ["deny"; 2]);
    assert_eq!(scratch.status()["workspaces"].as_array().unwrap().len(), 1024);
}
