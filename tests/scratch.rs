//! A throwaway home, workspace and daemon.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Output, Stdio};
use std::time::{Duration, Instant};

use assent_config::Places;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::TempDir;

pub const ASSENT: &str = env!("CARGO_BIN_EXE_assent");
pub const PROJECT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
pub const USER_RULES: &str = "~/.config/bcode/bcode.toml";
pub const STATE_FILE: &str = "~/.local/state/bcode/permissions.toml";
pub const CONTRACT: &str = ".deepcode/file-contract.yaml";

pub struct Scratch {
    pub root: PathBuf,
    pub home: PathBuf,
    pub ws: PathBuf,
    _folder: TempDir,
}

/// A finished run.
#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code().unwrap_or(-1), out: text(&output.stdout), err: text(&output.stderr) }
    }
}

impl Ran {
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.code, 0, "{self:?}");
        self
    }

    /// Asserts an error whose message holds `words`.
    #[track_caller]
    pub fn fails_with(self, words: &str) {
        assert!(self.code == 2 && self.err.contains(words), "expected an error with {words:?}: {self:?}");
    }

    #[track_caller]
    pub fn json_lines(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap_or_else(|_| panic!("{self:?}"))).collect()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{self:?}"))
    }
}

impl Scratch {
    pub fn new() -> Self {
        // Not under TMPDIR, which may be too long for a socket's path.
        let folder = TempDir::with_prefix_in("as", "/tmp").unwrap();
        let root = folder.path().canonicalize().unwrap();
        let (home, ws) = (root.join("home"), root.join("ws"));
        [&home, &ws].iter().for_each(|folder| fs::create_dir(folder).unwrap());
        Self { root, home, ws, _folder: folder }
    }

    /// With `rules` as the body of the user's `[agent.build.permission]`.
    pub fn with_rules(rules: &str) -> Self {
        let scratch = Self::new();
        scratch.set_rules(rules);
        scratch
    }

    pub fn set_rules(&self, rules: &str) {
        self.write(USER_RULES, &format!("[agent.build.permission]\n{rules}\n"));
    }

    fn variables(&self) -> [(&str, PathBuf); 2] {
        [("HOME", self.home.clone()), ("ASSENT_RUNTIME_DIR", self.root.join("run"))]
    }

    pub fn places(&self) -> Places {
        Places::from_variables(|name| self.variables().into_iter().find(|(own, _)| *own == name).map(|(_, path)| path))
            .unwrap()
    }

    /// Replaces `{root}`, `{home}` and `{ws}`.
    pub fn fill(&self, text: &str) -> String {
        let places = [("{root}", &self.root), ("{home}", &self.home), ("{ws}", &self.ws)];
        places.iter().fold(text.into(), |text: String, (name, path)| text.replace(name, path.to_str().unwrap()))
    }

    /// `name` starts with `~/` or is relative to the workspace.
    pub fn path(&self, name: &str) -> PathBuf {
        name.strip_prefix("~/").map_or_else(|| self.ws.join(self.fill(name)), |rest| self.home.join(rest))
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path_in_folder(name), self.fill(text)).unwrap();
    }

    pub fn link(&self, name: &str, target: &str) {
        std::os::unix::fs::symlink(self.fill(target), self.path_in_folder(name)).unwrap();
    }

    /// As [`Scratch::path`], with its folder made.
    pub fn path_in_folder(&self, name: &str) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Any program, in the workspace and with only the scratch environment.
    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear().envs(self.variables()).env("PATH", std::env::var_os("PATH").unwrap()).current_dir(&self.ws);
        command.stdin(Stdio::null());
        command
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(ASSENT);
        command.args(args.iter().map(|arg| self.fill(arg)));
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        self.command(args).output().unwrap().into()
    }

    pub fn pipe(&self, args: &[&str], input: &str) -> Ran {
        feed(&mut self.command(args), self.fill(input).as_bytes()).into()
    }

    /// The verdict that `assent check` gives.
    #[track_caller]
    pub fn check(&self, args: &[&str]) -> Value {
        self.run(&[&["check", "--json"], args].concat()).json()
    }

    /// Its decision alone.
    #[track_caller]
    pub fn decide(&self, args: &[&str]) -> String {
        self.check(args)["decision"].as_str().unwrap().into()
    }

    /// Waits until `assent check` gives `decision`.
    #[track_caller]
    pub fn await_decision(&self, args: &[&str], decision: &str) {
        eventually(&format!("{args:?} is {decision}"), || (self.decide(args) == decision).then_some(()));
    }

    pub fn status(&self) -> Value {
        self.run(&["status", "--json"]).ok().json()
    }

    /// Waits until exactly `count` asks are waiting, and returns them.
    #[track_caller]
    pub fn await_asks(&self, count: usize) -> Vec<Value> {
        eventually(&format!("{count} asks wait"), || {
            Some(self.run(&["pending", "--json"]).ok().json_lines()).filter(|asks| asks.len() == count)
        })
    }

    /// The records of the log with this `event`, including all that the daemon has been given so far.
    pub fn records(&self, event: &str) -> Vec<Value> {
        let text = fs::read_to_string(self.status()["log_file"].as_str().unwrap()).unwrap_or_default();
        let records = text
            .split_inclusive('\n')
            .filter(|line| line.ends_with('\n'))
            .map(|line| serde_json::from_str::<Value>(line).unwrap());
        records.filter(|record| record["event"] == event).collect()
    }

    /// Runs the daemon as a child, which is killed when the test is over.
    pub fn daemon(&self) -> Running {
        self.serve(&mut self.command(&["daemon"]))
    }

    /// The same, after a line of shell.
    pub fn daemon_after(&self, line: &str) -> Running {
        self.serve(self.program("sh").args(["-c", &format!("{line} && exec \"$0\" daemon"), ASSENT]))
    }

    /// Runs a command that becomes the daemon, and waits until it listens.
    pub fn serve(&self, command: &mut Command) -> Running {
        let daemon = Running(command.spawn().unwrap());
        eventually("the daemon listens", || UnixStream::connect(self.places().agent_socket()).ok());
        daemon
    }

    /// An agent that talks to `assent eval`.
    pub fn agent(&self) -> Agent {
        let mut process =
            Running(self.command(&["eval"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
        Agent {
            calls: process.0.stdin.take().unwrap(),
            replies: BufReader::new(process.0.stdout.take().unwrap()),
            _process: process,
        }
    }

    /// An agent whose call waits for a person.
    pub fn ask(&self, mut call: Value) -> Agent {
        let mut agent = self.agent();
        call["wait"] = true.into();
        agent.send(&call);
        agent
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // One that cannot be stopped exits by itself once its directory is gone.
        if self.places().control_socket().exists() {
            drop(self.program(ASSENT).arg("stop").current_dir("/").output());
        }
    }
}

/// A process that is killed when the test is over.
pub struct Running(pub Child);

impl Running {
    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        drop((self.0.kill(), self.0.wait()));
    }
}

pub struct Agent {
    calls: ChildStdin,
    replies: BufReader<ChildStdout>,
    _process: Running,
}

impl Agent {
    pub fn send(&mut self, call: &Value) {
        self.calls.write_all(format!("{call}\n").as_bytes()).unwrap();
    }

    pub fn reply(&mut self) -> Value {
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    pub fn evaluate(&mut self, call: &Value) -> Value {
        self.send(call);
        self.reply()
    }
}

/// Runs a command to its end with `input` on its standard input.
pub fn feed(command: &mut Command, input: &[u8]) -> Output {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    })
}

pub fn block_on<T>(work: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(work)
}

/// Polls until there is a value. The deadline is only there to end a failing test.
#[track_caller]
pub fn eventually<T>(what: &str, mut poll: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(value) = poll() {
            return value;
        }
        assert!(started.elapsed() < Duration::from_secs(60), "it never happened that {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
