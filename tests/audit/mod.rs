//! Operators can see what happened, and change policy with confidence.

mod expectations;
mod lint;
mod log;
mod records;
mod replay;
mod suggest;

use serde_json::{Value, json};

use crate::scratch::Scratch;

const LOG: &str = "~/.local/state/assent/log.jsonl";

fn bash(command: &str) -> Value {
    json!({ "tool": "Bash", "command": command })
}

impl Scratch {
    /// Has the daemon judge the calls, and returns its verdicts.
    fn judge(&self, calls: impl IntoIterator<Item = Value>) -> Vec<Value> {
        self.pipe(&["eval"], &calls.into_iter().map(|call| format!("{call}\n")).collect::<String>()).json_lines()
    }

    /// Each command so many times.
    fn judge_commands(&self, commands: &[(&str, usize)]) {
        self.judge(commands.iter().flat_map(|(command, times)| vec![bash(command); *times]));
    }

    /// Has a person answer a call that waits.
    fn answer(&self, call: Value, answer: &[&str]) -> Value {
        let mut agent = self.ask(call);
        let asks = self.await_asks(1);
        self.run(&[&["resolve", asks[0]["id"].as_str().unwrap()], answer].concat()).ok();
        agent.reply()
    }

    /// The records that `assent log` shows.
    fn logged(&self, args: &[&str]) -> Vec<Value> {
        self.run(&[&["log", "--json"], args].concat()).ok().json_lines()
    }
}

/// One field of each object, as text.
fn column<'a>(objects: impl IntoIterator<Item = &'a Value>, field: &str) -> Vec<&'a str> {
    objects.into_iter().map(|object| object[field].as_str().unwrap_or_default()).collect()
}

#[track_caller]
fn assert_shows(text: &str, pieces: &[&str]) {
    let mut rest = text;
    for piece in pieces {
        rest = rest.split_once(piece).unwrap_or_else(|| panic!("no {piece:?} in its turn in:\n{text}")).1;
    }
}
