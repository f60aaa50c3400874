//! The real inbox, in a pseudo-terminal.

use std::io::{Read, Write};
use std::sync::{Arc, Mutex};

use assent_client::{Call, Client, Decision};
use pty_process::blocking::{Command, Pty};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use tokio::task::JoinSet;

use crate::scratch::{ASSENT, Running, STATE_FILE, Scratch, USER_RULES, eventually};

struct Inbox {
    process: Running,
    keyboard: Arc<Pty>,
    output: Arc<Mutex<Vec<u8>>>,
}

impl Inbox {
    fn open(scratch: &Scratch) -> Self {
        let (pty, terminal) = pty_process::blocking::open().unwrap();
        pty.resize(pty_process::Size::new(24, 80)).unwrap();
        let command = Command::new(ASSENT).arg("inbox").env_clear().envs(scratch.places().variables());
        let process = Running(command.spawn(terminal).unwrap());
        let inbox = Self { process, keyboard: pty.into(), output: Arc::default() };
        let (pty, output) = (inbox.keyboard.clone(), inbox.output.clone());
        std::thread::spawn(move || {
            let mut chunk = [0; 4096];
            while let Ok(length @ 1..) = (&*pty).read(&mut chunk) {
                output.lock().unwrap().extend(&chunk[..length]);
            }
        });
        inbox.await_text("1 Asks");
        inbox
    }

    fn screen(&self) -> vt100::Screen {
        let mut terminal = vt100::Parser::new(24.try_into().unwrap(), 80.try_into().unwrap(), 0);
        terminal.process(&self.output.lock().unwrap());
        terminal.screen().clone()
    }

    fn has_written(&self, text: &str) -> bool {
        String::from_utf8_lossy(&self.output.lock().unwrap()).contains(text)
    }

    #[track_caller]
    fn await_text(&self, text: &str) {
        eventually(&format!("the inbox shows {text:?}"), || self.screen().contents().contains(text).then_some(()));
    }

    fn press(&self, keys: &str) {
        (&*self.keyboard).write_all(keys.as_bytes()).unwrap();
    }

    /// The inbox ignores a key that comes too soon, so this presses it again until it has its effect.
    #[track_caller]
    fn press_until(&self, key: &str, text: &str) {
        eventually(&format!("{key:?} leads to {text:?}"), || {
            self.press(key);
            std::thread::sleep(std::time::Duration::from_millis(300));
            self.screen().contents().contains(text).then_some(())
        });
    }
}

impl Drop for Inbox {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.screen().contents());
        }
    }
}

fn shell(command: &str) -> Value {
    json!({"tool": "shell.run", "command": command, "session": "s1"})
}

#[test]
fn always_is_chosen_once_and_outlasts_the_daemon() {
    let scratch = Scratch::new();
    let inbox = Inbox::open(&scratch);
    let mut agent = scratch.ask(shell("cargo build --locked"));
    inbox.await_text("$ cargo build --locked");
    inbox.press("A");
    inbox.await_text("allow command cargo build *");
    inbox.press("a");
    inbox.await_text("in every project");
    inbox.press_until("\r", "Allowed. Saved");
    assert_eq!(agent.reply()["decision"], "allow");

    scratch.run(&["stop"]).ok();
    inbox.await_text("Reconnecting");
    let verdict = scratch.ask(shell("cargo build --locked")).reply();
    assert_eq!((&verdict["decision"], &verdict["rule"]["file"]), (&json!("allow"), &json!(scratch.path(STATE_FILE))));

    let _other = scratch.ask(shell("make install"));
    inbox.await_text("$ make install");
    inbox.press("u");
    inbox.await_text("Undone");
    assert_eq!(scratch.decide(&["cargo build --locked"]), "ask");
}

#[test]
fn a_deny_carries_its_message_and_leaves_the_other_inbox() {
    let scratch = Scratch::new();
    let (inbox, other) = (Inbox::open(&scratch), Inbox::open(&scratch));
    let mut agent = scratch.ask(shell("git push"));
    [&inbox, &other].iter().for_each(|inbox| inbox.await_text("$ git push"));
    inbox.press("mopen a pull request");
    inbox.press_until("\r", "Denied");
    let verdict = agent.reply();
    assert_eq!(verdict["decision"], "deny");
    assert!(verdict["reason"].as_str().unwrap().ends_with("open a pull request"), "{verdict}");
    other.await_text("Nothing is waiting");
}

#[test]
fn a_new_ask_is_announced_and_its_text_cannot_act_on_the_terminal() {
    let scratch = Scratch::new();
    let inbox = Inbox::open(&scratch);
    let _agent = scratch.ask(shell("make '\x1b]0;owned\x07\u{202e}'"));
    inbox.await_text(r"$ make '\u{1b}]0;owned\u{7}\u{202e}'");
    eventually("it rings", || {
        inbox.has_written("\x1b]9;Assent: build in ws is waiting for you\x1b\\\x07").then_some(())
    });
    assert!(inbox.has_written("\x1b]0;(1) Assent") && !inbox.has_written("\x1b]0;owned"));
}

#[test]
fn a_project_is_trusted_after_a_review_and_a_broken_file_has_a_banner() {
    let scratch = Scratch::new();
    scratch.write(".bcode/bcode.toml", "[agent.build.permission.command]\n'make *' = 'allow'\n");
    let inbox = Inbox::open(&scratch);
    let mut agent = scratch.ask(shell("make test"));
    inbox.await_text("Not trusted yet");
    inbox.press("t");
    inbox.await_text("'make *' = 'allow'");
    inbox.press_until("y", "Nothing is waiting");
    assert_eq!(agent.reply()["decision"], "allow");

    scratch.write(USER_RULES, "[agent.build");
    inbox.await_text("Broken file: ~/.config/bcode/bcode.toml:1");
}

#[tokio::test]
async fn among_a_thousand_asks_the_chosen_one_is_answered() {
    let scratch = Scratch::new();
    let inbox = Inbox::open(&scratch);
    let (client, mut calls) = (Client::connect(&scratch.places()).await.unwrap(), JoinSet::new());
    for number in 0..1000 {
        let call = Call { wait: true, workspace: scratch.fill("{ws}"), ..Call::shell(format!("make t{number:03}")) };
        let mut client = client.clone();
        calls.spawn(async move { (number, client.evaluate(call).await.unwrap().decision) });
    }
    let person = tokio::task::spawn_blocking(move || {
        inbox.await_text("Asks (1000)");
        inbox.press("/t617\r");
        inbox.press_until("a", "Asks (999)");
    });
    person.await.unwrap();
    assert_eq!(calls.join_next().await.unwrap().unwrap(), (617, Decision::Allow));
}

#[test]
fn the_terminal_is_restored_on_any_exit() {
    let scratch = Scratch::new();
    for exit in [Ok("q"), Ok("\x03"), Err(Signal::TERM), Err(Signal::INT), Err(Signal::HUP)] {
        let mut inbox = Inbox::open(&scratch);
        assert!(inbox.screen().alternate_screen());
        match exit {
            Ok(key) => inbox.press(key),
            Err(signal) => kill_process(Pid::from_child(&inbox.process.0), signal).unwrap(),
        }
        assert!(inbox.process.0.wait().unwrap().success(), "{exit:?}");
        let screen = eventually("it leaves its screen", || Some(inbox.screen()).filter(|it| !it.alternate_screen()));
        assert!(!screen.hide_cursor() && !screen.bracketed_paste(), "{exit:?}");
    }
}

#[test]
fn without_a_terminal_it_names_the_commands_for_scripts() {
    Scratch::new().run(&["inbox"]).fails_with("assent pending");
}
