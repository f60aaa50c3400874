//! There is one daemon, it starts on first use, and it serves every workspace.

use std::collections::HashSet;
use std::os::unix::fs::PermissionsExt;

use rustix::process::Signal;
use serde_json::json;
use tonic::transport::Endpoint;
use tonic_health::pb::health_client::HealthClient;
use tonic_health::pb::{HealthCheckRequest, health_check_response::ServingStatus};

use crate::scratch::{Scratch, block_on};

#[test]
fn many_starters_yield_one_daemon_behind_private_directories() {
    let scratch = Scratch::new();
    assert_eq!(scratch.status()["running"], false);
    std::thread::scope(|scope| {
        (0..8).for_each(|_| drop(scope.spawn(|| assert_eq!(scratch.decide(&["--read", "a"]), "allow"))))
    });
    assert_eq!((scratch.records("start").len(), &scratch.status()["decisions"]), (1, &json!(8)));
    scratch.run(&["daemon"]).fails_with("already running");
    for folder in ["agent", "control"] {
        assert_eq!(scratch.root.join("run").join(folder).metadata().unwrap().permissions().mode() & 0o777, 0o700);
    }
    scratch.run(&["stop"]).ok();
    assert!(scratch.status()["running"] == false && !scratch.places().agent_socket().exists());
}

#[test]
fn a_stale_socket_is_cleared_but_another_file_is_not() {
    let scratch = Scratch::new();
    drop(scratch.daemon());
    assert!(scratch.places().agent_socket().exists());
    assert_eq!(scratch.decide(&["--read", "a"]), "allow");
    scratch.run(&["stop"]).ok();
    scratch.write("{root}/run/agent/assent.sock", "precious");
    scratch.run(&["check", "ls"]).fails_with("is not a socket");
    assert_eq!(scratch.read("{root}/run/agent/assent.sock"), "precious");
}

#[test]
fn each_workspace_has_its_own_policy() {
    let scratch = Scratch::new();
    let mut agent = scratch.agent();
    let hashes: HashSet<_> = (0..20).map(|nth| {
        scratch.write(&format!("{{root}}/{nth}/.deepcode/file-contract.yaml"), &format!("rules: [{{ glob: f{nth}, read: deny }}]"));
        let mut read = |file| agent.evaluate(&json!({ "tool": "Read", "paths": [format!("f{file}")], "cwd": scratch.root.join(nth.to_string()) }));
        assert_eq!([&read(nth)["decision"], &read(nth + 1)["decision"]], ["deny", "allow"]);
        read(nth)["policy"].to_string()
    }).collect();
    assert_eq!(hashes.len(), 20);
}

#[test]
fn a_hang_up_does_not_stop_it() {
    let scratch = Scratch::new();
    let daemon = scratch.daemon();
    daemon.signal(Signal::HUP);
    assert_eq!(scratch.decide(&["--read", "a"]), "allow");
    assert_eq!(scratch.status()["pid"], daemon.0.id());
}

#[test]
fn each_socket_serves_health_and_only_its_own_service() {
    let scratch = Scratch::new();
    let _daemon = scratch.daemon();
    let places = scratch.places();
    block_on(async {
        let connect = async |socket: std::path::PathBuf| {
            Endpoint::new(format!("unix://{}", socket.display())).unwrap().connect().await.unwrap()
        };
        for (socket, service) in [(places.agent_socket(), "PolicyService"), (places.control_socket(), "ControlService")]
        {
            let reply = HealthClient::new(connect(socket).await)
                .check(HealthCheckRequest { service: format!("assent.v1.{service}") })
                .await;
            assert_eq!(reply.unwrap().into_inner().status(), ServingStatus::Serving);
        }
        let mut control =
            assent_proto::v1::control_service_client::ControlServiceClient::new(connect(places.agent_socket()).await);
        assert_eq!(control.list_asks(assent_proto::v1::Empty {}).await.unwrap_err().code(), tonic::Code::Unimplemented);
    });
}
