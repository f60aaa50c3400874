//! Under a fault, nothing is wrongly allowed, no acknowledged rule is lost, and the message names the cause.

use std::collections::HashMap;
use std::fs;
use std::os::unix::net::UnixStream;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use assent_client::{Call, Client, Control, Decision, Error};
use assent_policy::Category;
use assent_policy::remember::{SavedRule, Scope};
use assent_proto::v1::policy_service_client::PolicyServiceClient;
use assent_proto::v1::{self, Empty, SavedRules};
use rustix::process::Signal;
use serde_json::json;

use crate::scratch::{CONTRACT, Running, STATE_FILE, Scratch, USER_RULES, block_on, eventually};

fn deny_reading(pattern: &str) -> SavedRule {
    let (agent, workspace, session, file) = Default::default();
    SavedRule {
        scope: Scope::Always,
        category: Category::Read,
        pattern: pattern.into(),
        decision: Decision::Deny,
        agent,
        workspace,
        session,
        file,
    }
}

#[test]
fn every_acknowledged_rule_survives_200_kills_among_other_writers() {
    let (scratch, is_over) = (Scratch::new(), AtomicBool::new(false));
    // With a runtime directory of their own, these write the same file without the daemon.
    let add_directly = |pattern: &str| {
        let mut command =
            scratch.command(&["permission", "add", "--category", "read", "--action", "deny", "--pattern", pattern]);
        Running(command.env("ASSENT_RUNTIME_DIR", scratch.root.join("none")).stdout(Stdio::null()).spawn().unwrap())
    };
    let acknowledged = std::thread::scope(|scope| {
        let other = scope.spawn(|| {
            let mut random = fastrand::Rng::with_seed(1);
            let patterns = (0..).map(|nth| format!("other{nth}")).take_while(|_| !is_over.load(Relaxed)).take(300);
            let is_acknowledged = |pattern: &String| {
                let mut writer = add_directly(pattern);
                std::thread::sleep(Duration::from_micros(random.u64(..60_000)));
                writer.0.kill().unwrap();
                writer.0.wait().unwrap().success()
            };
            patterns.filter(is_acknowledged).collect::<Vec<_>>()
        });
        let (mut random, mut acknowledged) = (fastrand::Rng::with_seed(2), Vec::new());
        for round in 0..200 {
            let daemon = scratch.daemon();
            block_on(async {
                let mut control = Control::connect(&scratch.places()).await.unwrap();
                let writing = async {
                    for pattern in (0..).map(|nth| format!("r{round}-{nth}")) {
                        control.add_rules(SavedRules::from(vec![deny_reading(&pattern)])).await.unwrap();
                        acknowledged.push(pattern);
                    }
                };
                let _ = tokio::time::timeout(Duration::from_micros(random.u64(..25_000)), writing).await;
                drop(daemon);
            });
            let text = fs::read_to_string(scratch.path(STATE_FILE)).unwrap_or_default();
            assert!(text.parse::<toml::Table>().is_ok(), "{text}");
        }
        is_over.store(true, Relaxed);
        [acknowledged, other.join().unwrap()].concat()
    });
    let held = scratch.run(&["permission", "list", "--json"]).ok().json_lines();
    assert!(!acknowledged.is_empty());
    for pattern in acknowledged {
        assert!(held.iter().any(|rule| rule["pattern"] == pattern), "{pattern} was lost");
    }
}

#[test]
fn sigterm_answers_every_caller_and_flushes_the_log_despite_open_streams() {
    let scratch = Scratch::new();
    let mut daemon = scratch.daemon();
    let agents: Vec<_> =
        (0..10).map(|nth| scratch.ask(json!({ "tool": "Write", "paths": [nth.to_string()] }))).collect();
    scratch.await_asks(10);
    block_on(async {
        let mut control = Control::connect(&scratch.places()).await.unwrap();
        let _inboxes = [control.watch(Empty {}).await.unwrap(), control.watch(Empty {}).await.unwrap()];
        daemon.signal(Signal::TERM);
        assert!(daemon.0.wait().unwrap().success());
    });
    for mut agent in agents {
        let verdict = agent.reply();
        assert!(
            verdict["decision"] == "deny" && verdict["reason"].as_str().unwrap().contains("shut down"),
            "{verdict}"
        );
    }
    assert_eq!((scratch.records("decision").len(), &scratch.records("stop")[0]["cause"]), (10, &json!("SIGTERM")));
    assert_eq!(scratch.read(scratch.status()["log_file"].as_str().unwrap()).matches("\"shutdown\"").count(), 10);
}

#[test]
fn under_1000_reloads_each_of_200_clients_sees_whole_versions() {
    let scratch = Scratch::new();
    let save = |version: usize| {
        let rules = if version.is_multiple_of(2) { "a = 'deny', b = 'allow'" } else { "a = 'allow', b = 'deny'" };
        let text = format!("{}[agent.build.permission]\nread = {{ {rules} }}\n", "\n".repeat(version));
        fs::write(scratch.path("~/next"), text).unwrap();
        fs::rename(scratch.path("~/next"), scratch.path_in_folder(USER_RULES)).unwrap();
    };
    save(0);
    let _daemon = scratch.daemon();
    let call =
        Call { paths: vec!["a".into(), "b".into()], workspace: scratch.fill("{ws}"), ..Call::on_path("Read", "") };
    let versions = block_on(async {
        let (mut control, (saves, _)) =
            (Control::connect(&scratch.places()).await.unwrap(), tokio::sync::watch::channel(0));
        let mut clients = tokio::task::JoinSet::new();
        for nth in 0..200 {
            let (mut client, call, mut saves) =
                (Client::connect(&scratch.places()).await.unwrap(), call.clone(), saves.subscribe());
            clients.spawn(async move {
                let mut verdicts = vec![client.evaluate(call.clone()).await.unwrap()];
                // A few of the clients race each reload.
                while saves.wait_for(|version| version % 40 == nth % 40).await.is_ok() {
                    verdicts.push(client.evaluate(call.clone()).await.unwrap());
                    drop(saves.changed().await);
                    if saves.has_changed().is_err() {
                        break;
                    }
                }
                verdicts
            });
        }
        for version in 1..=1000 {
            save(version);
            saves.send_replace(version);
            control.reload(Empty {}).await.unwrap();
        }
        drop(saves);
        let mut versions = HashMap::new();
        for verdict in clients.join_all().await.concat() {
            // The rules' line gives the version away.
            let [a, b] = [0, 1].map(|part| verdict.parts[part].rule.clone().unwrap());
            assert_eq!(
                (verdict.decision, a.line, a.decision == Decision::Deny),
                (Decision::Deny, b.line, a.line % 2 == 0)
            );
            assert_eq!(*versions.entry(verdict.policy).or_insert(a.line), a.line);
        }
        versions
    });
    assert!(versions.len() > 10);
}

#[test]
fn with_no_room_to_write_decisions_go_on_and_no_rule_is_claimed() {
    let scratch = Scratch::with_rules("read = { a = 'deny' }");
    scratch.write(STATE_FILE, "# mine\n");
    let _daemon = scratch.daemon_after("ulimit -f 0");
    assert_eq!(scratch.decide(&["--read", "a"]), "deny");
    scratch
        .run(&["permission", "add", "--category", "read", "--pattern", "b", "--action", "deny"])
        .fails_with("nothing was saved");
    assert!(scratch.status()["lost_log_records"].as_u64() > Some(0));
    assert_eq!((scratch.read(STATE_FILE), scratch.decide(&["--read", "b"])), ("# mine\n".into(), "allow".into()));
}

#[test]
fn running_out_of_descriptors_drops_no_deny_and_passes() {
    let scratch = Scratch::with_rules("read = { a = 'deny' }");
    scratch.write("{root}/new/.deepcode/file-contract.yaml", "rules: [{ glob: b, read: deny }]");
    let daemon = scratch.daemon_after("ulimit -n 40");
    let mut agent = scratch.agent();
    let mut read = |path, workspace| {
        agent.evaluate(&json!({ "tool": "Read", "paths": [path], "workspace": scratch.fill(workspace) }))
    };
    assert_eq!(read("a", "{ws}")["decision"], "deny");
    let crowd: Vec<_> = (0..60).map(|_| UnixStream::connect(scratch.places().agent_socket()).unwrap()).collect();
    let starved = eventually("descriptors run out", || {
        daemon.signal(Signal::HUP);
        Some(read("a", "{ws}")).filter(|verdict| verdict["notes"].to_string().contains("Too many open files"))
    });
    assert_eq!(starved["decision"], "deny");
    assert_ne!(read("b", "{root}/new")["decision"], "allow");
    drop(crowd);
    scratch.await_decision(&["--cwd", "{root}/new", "--read", "b"], "deny");
    scratch.await_decision(&["--read", "c"], "allow");
}

#[test]
fn a_deleted_socket_is_made_again_by_the_same_daemon() {
    let scratch = Scratch::new();
    let mut agent = scratch.ask(json!({ "tool": "Write", "paths": ["a"] }));
    let id = scratch.await_asks(1)[0]["id"].as_str().unwrap().to_owned();
    let places = scratch.places();
    [places.agent_socket(), places.control_socket()].iter().for_each(|socket| fs::remove_file(socket).unwrap());
    assert_eq!(scratch.decide(&["--read", "a"]), "allow");
    scratch.await_asks(1);
    scratch.run(&["resolve", &id, "allow"]).ok();
    assert_eq!(agent.reply()["decision"], "allow");
}

#[test]
fn a_daemon_whose_directory_is_deleted_exits_and_says_why() {
    let scratch = Scratch::new();
    let mut daemon = scratch.daemon();
    fs::remove_dir_all(scratch.root.join("run")).unwrap();
    assert_eq!(scratch.decide(&["--read", "a"]), "allow");
    assert!(daemon.0.wait().unwrap().success());
    assert_eq!(
        (&scratch.records("stop")[0]["cause"], &scratch.status()["running"]),
        (&json!("its runtime directory was removed"), &json!(true))
    );
}

#[test]
fn a_deleted_workspace_keeps_the_users_rules_and_can_come_back() {
    let scratch = Scratch::with_rules("read = { a = 'deny' }");
    let contract =
        |glob| scratch.write(&format!("{{root}}/w/{CONTRACT}"), &format!("rules: [{{ glob: {glob}, read: deny }}]"));
    let read = |path| ["--workspace", "{root}/w", "--read", path];
    contract("b");
    assert_eq!(scratch.decide(&read("b")), "deny");
    fs::remove_dir_all(scratch.root.join("w")).unwrap();
    let verdict = eventually("it is noted", || {
        Some(scratch.check(&read("a"))).filter(|verdict| verdict["notes"].to_string().contains("not a directory"))
    });
    assert_eq!(verdict["decision"], "deny");
    contract("c");
    scratch.await_decision(&read("c"), "deny");
}

#[test]
fn a_socket_path_that_is_too_long_is_named() {
    let scratch = Scratch::new();
    for args in [&["check", "ls"][..], &["daemon"]] {
        let output = scratch.command(args).env("ASSENT_RUNTIME_DIR", scratch.root.join("x".repeat(120))).output();
        crate::scratch::Ran::from(output.unwrap()).fails_with("too long; set ASSENT_RUNTIME_DIR");
    }
}

#[test]
fn clients_of_a_hung_daemon_give_up_with_a_deny() {
    let scratch = Scratch::new();
    let daemon = scratch.daemon();
    let mut waiting = scratch.ask(json!({ "tool": "Write", "paths": ["a"] }));
    scratch.await_asks(1);
    daemon.signal(Signal::STOP);
    std::thread::scope(|scope| {
        for args in [&["check", "ls"][..], &["status"], &["stop"]] {
            scope.spawn(|| scratch.run(args).fails_with("does not answer"));
        }
        let reply = waiting.reply();
        assert!(reply["decision"] == "deny" && reply["error"].as_str().unwrap().contains("does not answer"), "{reply}");
    });
}

#[test]
fn a_client_that_is_newer_than_the_daemon_is_refused() {
    let scratch = Scratch::new();
    let _daemon = scratch.daemon();
    let error = block_on(async {
        let mut client = PolicyServiceClient::connect(format!("unix://{}", scratch.places().agent_socket().display()))
            .await
            .unwrap();
        let mut request = tonic::Request::new(v1::Call::from(Call::on_path("Read", "a")));
        request.metadata_mut().insert(assent_proto::REVISION_HEADER, (assent_proto::REVISION + 1).into());
        Error::from(client.evaluate(request).await.unwrap_err())
    });
    assert!(error.to_string().contains("older than this client; run `assent stop`"), "{error}");
}

#[test]
fn a_monstrous_policy_file_asks_in_its_workspace_and_stalls_no_other() {
    let scratch = Scratch::new();
    let file = |project: &str| scratch.path_in_folder(&format!("{{root}}/{project}/{CONTRACT}"));
    assert!(scratch.program("mkfifo").arg(file("FIFO")).status().unwrap().success());
    fs::create_dir(file("directory")).unwrap();
    fs::File::create(file("larger")).unwrap().set_len(1 << 40).unwrap();
    std::os::unix::fs::symlink("/dev/zero", file("device")).unwrap();
    std::os::unix::fs::symlink("gone", file("nothing")).unwrap();
    fs::write(file("UTF-8"), b"\xff\xfer\0u\0").unwrap();
    let levels = (1..30).map(|level| format!("  - &a{level} [{}]\n", format!("*a{}, ", level - 1).repeat(9)));
    fs::write(file("expected"), format!("rules:\n  - &a0 {{ glob: a, read: deny }}\n{}", levels.collect::<String>()))
        .unwrap();
    fs::write(
        file("braces"),
        format!("rules:\n{}", format!("  - {{ glob: '{}', read: deny }}\n", "{a,b}".repeat(10)).repeat(20_000)),
    )
    .unwrap();
    for cause in ["FIFO", "directory", "larger", "device", "nothing", "UTF-8", "expected", "braces"] {
        let verdict =
            scratch.check(&["--cwd", &format!("{{root}}/{cause}"), "--mode", "bypassPermissions", "--read", "b"]);
        let (_, problem) = verdict["reason"].as_str().unwrap().split_once("file-contract.yaml").unwrap();
        assert!(verdict["decision"] == "ask" && problem.contains(cause), "{verdict}");
        assert_eq!(scratch.decide(&["--read", "b"]), "allow");
    }
}
