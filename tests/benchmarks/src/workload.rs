//! The rules, files and commands that every contender is given.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use assent_policy::{Call, Decision};
use fastrand::Rng;
use serde_json::Value;
use tempfile::TempDir;

const FILES: usize = 100_000;
const ALLOWED: &[&str] = &[
    "cat",
    "echo",
    "find",
    "git diff",
    "git log",
    "git show",
    "git status",
    "go test",
    "grep",
    "head",
    "ls",
    "npm run",
    "rg",
    "sed",
    "tail",
    "wc",
];
const DENIED: &[&str] = &["git push", "git reset", "npm publish", "terraform apply"];

pub struct Workload {
    pub assent: PathBuf,
    pub commands: Vec<String>,
    /// Relative to the workspace, where each exists, in the order of a search.
    pub files: Vec<String>,
    pub workspace: TempDir,
}

/// The shapes of the path rules.
pub enum Glob {
    Beneath(String),
    Literal(String),
    Extension(String),
    Directory(String),
    TypeScriptBeneath(String),
}

impl Glob {
    fn nth(nth: usize) -> Self {
        match nth % 10 {
            0..4 => Self::Beneath(format!("src/mod{nth}")),
            4..7 => Self::Literal(format!("config/app{nth}/settings.toml")),
            7 => Self::Extension(format!("ext{nth}")),
            8 => Self::Directory(format!("gen{nth}")),
            _ => Self::TypeScriptBeneath(format!("pkg{nth}")),
        }
    }

    pub fn text(&self) -> String {
        match self {
            Self::Beneath(directory) => format!("{directory}/**"),
            Self::Literal(path) => path.clone(),
            Self::Extension(extension) => format!("**/*.{extension}"),
            Self::Directory(name) => format!("**/{name}/**"),
            Self::TypeScriptBeneath(directory) => format!("{directory}/**/*.{{ts,tsx}}"),
        }
    }

    /// The files of one directory, which no other rule matches, so that precedence cannot tell engines apart.
    fn files(&self, random: &mut Rng) -> Vec<String> {
        let part = format!("part{}", random.u32(..1_000_000));
        let (directory, extension) = match self {
            Self::Literal(path) => return vec![path.clone()],
            Self::Beneath(directory) => (format!("{directory}/{part}"), "rs"),
            Self::Extension(extension) => (format!("assets/{part}"), &**extension),
            Self::Directory(name) => (format!("lib/{name}/{part}"), "go"),
            Self::TypeScriptBeneath(directory) => (format!("{directory}/{part}"), "tsx"),
        };
        (0..random.usize(1..40)).map(|nth| format!("{directory}/file_{nth}.{extension}")).collect()
    }
}

fn decision(nth: usize) -> Decision {
    if nth.is_multiple_of(7) { Decision::Deny } else { Decision::Allow }
}

pub fn path_rules(count: usize) -> impl Iterator<Item = (Glob, Decision)> {
    (0..count).map(|nth| (Glob::nth(nth), decision(nth)))
}

/// Each is a command's first one or two words.
pub fn command_rules(count: usize) -> impl Iterator<Item = (String, Decision)> {
    let real = |all: &'static [&str], decision| all.iter().map(move |prefix| (prefix.to_string(), decision));
    let made_up = (0..).map(|nth| (format!("tool{nth} run"), decision(nth)));
    real(ALLOWED, Decision::Allow).chain(real(DENIED, Decision::Deny)).chain(made_up).take(count)
}

/// A `bcode.toml` with `count` rules for paths and as many for commands.
pub fn rules_file(count: usize) -> String {
    let paths: String =
        path_rules(count).map(|(glob, decision)| format!("'{}' = '{decision}'\n", glob.text())).collect();
    let commands: String =
        command_rules(count).map(|(prefix, decision)| format!("'{prefix} *' = '{decision}'\n")).collect();
    format!("[agent.build.permission.command]\n{commands}[agent.build.permission.read]\n{paths}")
}

impl Workload {
    pub fn new(assent: PathBuf, corpus: &Path) -> Result<Self> {
        let command = |line| Ok(serde_json::from_str::<Value>(line)?["command"].as_str().context("no command")?.into());
        let text = fs::read_to_string(corpus).with_context(|| format!("cannot read {}", corpus.display()))?;
        let mut commands: Vec<String> = text.lines().map(command).collect::<Result<_>>()?;
        let mut random = Rng::with_seed(1);
        random.shuffle(&mut commands);

        let (workspace, mut files) = (TempDir::new()?, std::collections::BTreeSet::new());
        while files.len() < FILES {
            let rules = [100, 1000, 10_000][random.usize(..3)];
            files.extend(Glob::nth(random.usize(..rules)).files(&mut random));
        }
        let files: Vec<_> = files.into_iter().take(FILES).collect();
        for file in files.iter().map(|file| workspace.path().join(file)) {
            fs::create_dir_all(file.parent().context("no parent")?)?;
            fs::write(file, "")?;
        }
        Ok(Self { assent, commands, files, workspace })
    }

    pub fn workspace(&self) -> String {
        self.workspace.path().to_string_lossy().into()
    }

    /// Reads of different files, in random order.
    pub fn reads(&self, count: usize) -> Vec<Call> {
        let mut random = Rng::with_seed(2);
        let read = |_| Call::on_path("Read", &self.files[random.usize(..self.files.len())]);
        (0..count).map(read).map(|call| Call { workspace: self.workspace(), ..call }).collect()
    }

    pub fn runs(&self, count: usize) -> Vec<Call> {
        let run = |command| Call { workspace: self.workspace(), ..Call::shell(command) };
        self.commands.iter().cycle().take(count).map(run).collect()
    }

    /// One command for each rule, simple enough for a peer that does not parse the shell.
    pub fn plain_runs(&self, rules: usize) -> Vec<Call> {
        let run = |(prefix, _)| Call { workspace: self.workspace(), ..Call::shell(format!("{prefix} 1p")) };
        command_rules(rules).map(run).collect()
    }
}
