//! The faults that only root can stage. Run them with `cargo test --test black_box -- --ignored faults_as_root`.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;

use assent_proto::v1::control_service_client::ControlServiceClient;
use assent_proto::v1::policy_service_client::PolicyServiceClient;
use assent_proto::v1::{self, Empty};

use crate::scratch::{ASSENT, Ran, STATE_FILE, Scratch, block_on};

const NOBODY: u32 = 65534;
const ADD_RULE: &[&str] = &["permission", "add", "--category", "read", "--pattern", "b", "--action", "deny"];

/// Gives the scratch folder to another user, and returns the way to run Assent as that user.
fn hand_over(scratch: &Scratch) -> impl Fn(&[&str]) -> std::process::Command {
    let copy = scratch.root.join("assent");
    assert!(scratch.program("cp").arg(ASSENT).arg(&copy).status().unwrap().success());
    assert!(scratch.program("chown").args(["-R", &NOBODY.to_string()]).arg(&scratch.root).status().unwrap().success());
    move |args| {
        let mut command = scratch.program(&copy);
        command.args(args).uid(NOBODY).gid(NOBODY);
        command
    }
}

#[test]
#[ignore = "needs root"]
fn another_user_is_refused_on_both_sockets_and_does_not_trust_the_daemon() {
    let scratch = Scratch::new();
    let _daemon = scratch.serve(&mut hand_over(&scratch)(&["daemon"]));
    let address = |socket: std::path::PathBuf| format!("unix://{}", socket.display());
    let refusals = block_on(async {
        let mut policy = PolicyServiceClient::connect(address(scratch.places().agent_socket())).await.unwrap();
        let mut control = ControlServiceClient::connect(address(scratch.places().control_socket())).await.unwrap();
        [policy.evaluate(v1::Call::default()).await.unwrap_err(), control.stop(Empty {}).await.unwrap_err()]
    });
    assert!(
        refusals
            .iter()
            .all(|status| status.code() == tonic::Code::PermissionDenied && status.message().contains("another user"))
    );
    scratch.run(&["check", "ls"]).fails_with("another user (uid 65534) is listening");
}

#[test]
#[ignore = "needs root"]
fn a_runtime_directory_that_someone_else_owns_is_not_used() {
    for folder in ["run", "run/agent"] {
        let scratch = Scratch::new();
        fs::create_dir_all(scratch.root.join(folder)).unwrap();
        chown(scratch.root.join(folder), Some(NOBODY), None).unwrap();
        scratch.run(&["check", "ls"]).fails_with("belongs to another user (uid 65534)");
    }
}

#[test]
#[ignore = "needs root"]
fn a_read_only_state_directory_stops_only_the_writes() {
    let scratch = Scratch::with_rules("read = { a = 'deny' }");
    fs::create_dir_all(scratch.path("~/.local/state")).unwrap();
    fs::set_permissions(scratch.path("~/.local/state"), Permissions::from_mode(0o500)).unwrap();
    let assent = hand_over(&scratch);
    let _daemon = scratch.serve(&mut assent(&["daemon"]));
    let run = |args: &[&str]| Ran::from(assent(args).output().unwrap());
    assert_eq!([run(&["check", "--read", "a"]).code, run(&["check", "--read", "b"]).code], [1, 0]);
    run(ADD_RULE).fails_with("Permission denied");
    run(&["trust"]).fails_with("nothing was saved");
    assert!(run(&["status"]).ok().out.contains("could not be written"));
}

#[test]
#[ignore = "needs root"]
fn a_full_disk_loses_no_rule() {
    let scratch = Scratch::new();
    fs::create_dir_all(scratch.path("~/.local/state")).unwrap();
    let fill = r#"cd ~/.local/state && mount -t tmpfs -o size=64k none . && cd ../state && mkdir bcode &&
        echo 'agent.build.permission.read.a = "deny"' > bcode/permissions.toml && ! cat /dev/zero > full && exec "$0" daemon"#;
    let daemon = scratch.serve(scratch.program("unshare").args(["--mount", "sh", "-c", fill, ASSENT]));
    scratch.run(ADD_RULE).fails_with("No space left");
    assert_eq!([scratch.decide(&["--read", "a"]), scratch.decide(&["--read", "b"])], ["deny", "allow"]);
    assert!(scratch.status()["lost_log_records"].as_u64() > Some(0));
    let state_file = format!("/proc/{}/root{}", daemon.0.id(), scratch.path(STATE_FILE).display());
    assert_eq!(scratch.read(&state_file), "agent.build.permission.read.a = \"deny\"\n");
}

#[test]
#[ignore = "needs root"]
fn with_no_watches_left_saves_are_polled() {
    for limit in ["watches", "instances"] {
        let scratch = Scratch::with_rules("read = { a = 'ask' }");
        let script = format!("echo 0 > /proc/sys/user/max_inotify_{limit} && exec \"$0\" daemon");
        let _daemon =
            scratch.serve(scratch.program("unshare").args(["--user", "--map-root-user", "sh", "-c", &script, ASSENT]));
        assert_eq!(scratch.decide(&["--read", "a"]), "ask");
        scratch.set_rules("read = { a = 'deny' }");
        scratch.await_decision(&["--read", "a"], "deny");
        assert!(scratch.records("watch")[0]["error"].as_str().unwrap().contains("polled"));
    }
}
