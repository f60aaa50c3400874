//! What `deploy/` holds works with the tools that it is for.

use std::os::unix::net::UnixDatagram;

use crate::scratch::{ASSENT, PROJECT, Ran, Scratch, eventually};

#[test]
#[ignore = "needs systemd"]
fn a_call_on_a_passed_socket_starts_the_daemon_which_says_that_it_is_ready() {
    let scratch = Scratch::with_rules("command = { 'ls *' = 'allow' }");
    let (places, readiness) = (scratch.places(), scratch.root.join("notify"));
    let notices = UnixDatagram::bind(&readiness).unwrap();
    notices.set_nonblocking(true).unwrap();
    let mut manager = scratch.program("systemd-socket-activate");
    manager.arg("-l").arg(places.control_socket()).arg("-l").arg(places.agent_socket());
    manager.args(["-E", "HOME", "-E", "ASSENT_RUNTIME_DIR", "-E", &format!("NOTIFY_SOCKET={}", readiness.display())]);
    let daemon = scratch.serve(manager.args([ASSENT, "daemon"]));

    assert_eq!(scratch.decide(&["ls"]), "allow");
    assert_eq!(scratch.status()["pid"], daemon.0.id());
    let mut notice = [0; 64];
    eventually("it is ready", || notices.recv(&mut notice).ok());
    assert!(notice.starts_with(b"READY=1"));
    scratch.run(&["stop"]).ok();
    assert!(places.agent_socket().exists(), "the service manager's socket was removed");
}

#[test]
#[ignore = "needs systemd"]
fn systemd_finds_no_fault_in_the_units() {
    let scratch = Scratch::new();
    let units = std::fs::read_dir(format!("{PROJECT}/deploy/systemd")).unwrap().map(|unit| unit.unwrap().path());
    let mut verify = scratch.program("systemd-analyze");
    verify.env("XDG_RUNTIME_DIR", &scratch.root).args(["--user", "--man=no", "verify"]).args(units);
    let ran = Ran::from(verify.output().unwrap()).ok();
    assert!(!ran.err.contains("assent"), "{ran:?}");
}

#[test]
#[ignore = "needs dpkg-dev"]
fn the_debian_package_holds_a_working_executable_its_manual_and_its_completions() {
    let scratch = Scratch::new();
    let run = |program: &str, args: &[&str]| Ran::from(scratch.program(program).args(args).output().unwrap());
    run(&format!("{PROJECT}/deploy/build-deb"), &[ASSENT, "."]).ok();
    run("sh", &["-c", "dpkg-deb --extract assent_*.deb ."]).ok();

    assert_eq!(run(&scratch.fill("{ws}/usr/bin/assent"), &["check", "make"]).code, 3);
    assert!(run("zcat", &["usr/share/man/man1/assent-check.1.gz"]).ok().out.contains("no\\-daemon"));
    assert!(scratch.read("usr/share/bash-completion/completions/assent").contains("inbox"));
    assert!(scratch.path("usr/lib/systemd/user/assent-agent.socket").exists());
}
