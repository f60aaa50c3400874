//! The command behaves as it would outside.

use std::io::Read;
use std::net::TcpListener;
use std::os::unix::process::ExitStatusExt;

use rustix::process::{Pid, Signal, kill_process};

use super::as_each_user;
use crate::scratch::{Ran, Running, eventually, feed};

#[test]
#[ignore = "needs bubblewrap"]
fn streams_and_the_exit_status_pass_through() {
    as_each_user(|project| {
        let ran = Ran::from(feed(&mut project.sandboxed("cat; pwd; echo err >&2; exit 7"), b"in\n"));
        assert_eq!((ran.code, ran.out, &*ran.err), (7, project.scratch.fill("in\n{ws}\n"), "err\n"));
        assert_eq!(project.sandboxed("kill -TERM $$").status().unwrap().signal(), Some(15));
        assert_eq!(project.outside("assent run -- no-such-program").code, 127);
        assert_eq!(project.inside("id -u; ls /proc/self/fd").out, project.outside("id -u; ls /proc/self/fd").out);
    });
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_signal_reaches_the_command() {
    as_each_user(|project| {
        let script = "trap 'exit 42' TERM; touch started; while :; do sleep 1 & wait; done";
        let mut run = Running(project.sandboxed(script).spawn().unwrap());
        eventually("it has started", || project.scratch.path("started").exists().then_some(()));
        kill_process(Pid::from_child(&run.0), Signal::TERM).unwrap();
        assert_eq!(run.0.wait().unwrap().code(), Some(42));
    });
}

#[test]
#[ignore = "needs bubblewrap"]
fn the_terminal_works_but_takes_no_keystrokes() {
    as_each_user(|project| {
        project.scratch.write("type.pl", r#"my $key = "x"; ioctl(STDIN, 0x5412, $key) or print "refused ", 0 + $!;"#);
        let script = "script -qec \"assent run -- sh -c 'test -t 0 && echo hello > /dev/tty; perl type.pl'\" /dev/null";
        let shown = project.outside(script).ok().out;
        assert!(shown.contains("hello") && shown.ends_with("refused 1"), "{shown}");
    });
}

#[test]
#[ignore = "needs bubblewrap"]
fn git_and_the_network_work() {
    as_each_user(|project| {
        let git = "git init -q . && git add notes.md && git -c user.name=a -c user.email=a@example.com commit -qm one";
        let status = project.inside(&format!("{git} && git status --short")).ok().out;
        assert_eq!(status, project.outside("git status --short").ok().out);

        let server = TcpListener::bind("127.0.0.1:0").unwrap();
        project.inside(&format!("bash -c 'echo hi > /dev/tcp/127.0.0.1/{}'", server.local_addr().unwrap().port())).ok();
        let mut heard = String::new();
        server.accept().unwrap().0.read_to_string(&mut heard).unwrap();
        assert_eq!(heard, "hi\n");
    });
}
