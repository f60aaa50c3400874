//! Random rules and calls, from so few words that they often meet.

use std::sync::Arc;

use assent_policy::pattern::Dialect;
use assent_policy::*;
use fastrand::Rng;

const NAMES: &[&str] = &["a", "b", "ab", "aab", "é", "éb", ".env", "x.rs", "[ab]", "日本"];
const WILD: &[&str] = &[
    "*", "**", "**", "?", "?b", "a*", "*b", "a**", "**b", "*.rs", ".e*", "{a,b}", "{,a}b", "{a/b,é}", "[!a]", "[aé]b",
];
const PROGRAMS: &[&str] = &["git", "cargo", "rm", "echo", "cat", "make", "sudo rm", "timeout 5 git", "CI=1 cargo"];
const ARGUMENTS: &[&str] = &["push", "show", "test", "-f", "a", ".env", "a/b", "-C b", "*.o", "'a b'", "\"$X\""];

pub struct World(Rng);

/// A file system in which a name decides what stands there.
pub struct Tree;

impl FileSystem for Tree {
    fn node(&self, path: &str) -> Node {
        match path.rsplit('/').next().unwrap() {
            "x.rs" | ".env" => Node::File,
            "aab" | ANY_FILE => Node::Missing,
            "éb" => Node::Link("../b".into()),
            "日本" => Node::Link("/home/.env".into()),
            _ => Node::Directory,
        }
    }

    fn names(&self, _: &str, _: usize) -> Vec<String> {
        NAMES.iter().map(|name| name.to_string()).collect()
    }
}

/// Runs `check` in many worlds, each named by its seed.
pub fn each(rounds: u64, check: impl Fn(&mut World, u64)) {
    (0..rounds).for_each(|seed| check(&mut World(Rng::with_seed(seed)), seed));
}

pub fn entry(dialect: Dialect, pattern: &str, decision: Decision) -> Entry {
    let rule = Rule { pattern: pattern.into(), decision, file: "rules".into(), line: 1, reason: String::new() };
    Entry::new(Arc::new(rule), dialect, pattern).unwrap()
}

pub fn policy(book: Rulebook) -> Policy {
    Policy::new(Root::plain("/w"), Root::plain("/home"), book)
}

pub fn judge(policy: &Policy, call: &Call) -> Verdict {
    evaluate(Context::new(policy, &Tree), call).unwrap()
}

impl World {
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.usize(..choices.len())]
    }

    pub fn some<T>(&mut self, counts: std::ops::Range<usize>, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.0.usize(counts)).map(|_| make(self)).collect()
    }

    pub fn decision(&mut self) -> Decision {
        self.pick(&[Decision::Allow, Decision::Ask, Decision::Deny])
    }

    pub fn path(&mut self) -> String {
        self.some(1..5, |world| world.pick(NAMES)).join("/")
    }

    pub fn command(&mut self) -> String {
        [vec![self.pick(PROGRAMS)], self.some(0..3, |world| world.pick(ARGUMENTS))].concat().join(" ")
    }

    pub fn pattern(&mut self, dialect: Dialect) -> String {
        match dialect {
            Dialect::Command => match self.0.u8(..8) {
                0 => "*".into(),
                1 => format!("{} * {}", self.pick(PROGRAMS), self.pick(ARGUMENTS)),
                2 => format!("* {} *", self.pick(ARGUMENTS)),
                _ => self.command() + self.pick(&["", " *", " *", "*"]),
            },
            Dialect::Web => self.pick(&["*", "https://a.example/*", "*.example", "https://b.example/x"]).into(),
            Dialect::ToolName => self.pick(&["*", "mcp__a__*", "mcp__a__get"]).into(),
            _ => self
                .some(1..4, |world| {
                    let kind = world.pick(&[NAMES, WILD]);
                    world.pick(kind)
                })
                .join("/"),
        }
    }

    pub fn entries(&mut self) -> Vec<(Category, Entry)> {
        use Category::*;
        let mut entries = self.some(0..24, |world| {
            let category = world.pick(&[Command, Command, Command, Read, Write, Edit, Web, Tool]);
            let dialect = Dialect::of(category);
            (category, entry(dialect, &world.pattern(dialect), world.decision()))
        });
        // A table holds each pattern once.
        entries.sort_by_key(|(category, entry)| (*category, entry.rule.pattern.clone()));
        entries.dedup_by_key(|(category, entry)| (*category, entry.rule.pattern.clone()));
        entries
    }

    pub fn contract(&mut self) -> Arc<Contract> {
        let clause = |world: &mut Self, glob: &str| {
            let axis = world.pick(&[Axis::Read, Axis::Write, Axis::Execute]);
            (axis, entry(Dialect::Contract, glob, world.decision()))
        };
        let rules = self.some(0..12, |world| {
            let glob = world.pattern(Dialect::Contract);
            clause(world, &glob)
        });
        Arc::new(Contract::new(&rules, &self.some(0..2, |world| clause(world, "**"))))
    }

    pub fn book(&mut self) -> Rulebook {
        let outside = self.some(0..2, |world| entry(Dialect::ToolName, "external_directory", world.decision()).rule);
        let section =
            Section { entries: self.entries(), external_directory: outside.into_iter().next(), ..Section::default() };
        Rulebook {
            agents: [("build".into(), Arc::new(Agent::new(section)))].into(),
            tool_rules: self.some(0..2, |world| Arc::new(Rules::new(&world.entries(), Precedence::Strictest))),
            contract: self.some(0..2, Self::contract).pop(),
            broken: Vec::new(),
        }
    }

    /// In the default mode.
    pub fn call(&mut self) -> Call {
        let path = self.pick(&["", "", "", "/w/", "../", "~/", "b/../"]).to_string() + &self.path();
        match self.0.u8(..10) {
            0..3 => Call::shell(self.command()),
            3 => Call::shell([&*self.command(), self.pick(&[" && ", " | ", "; "]), &self.command()].concat()),
            4 => Call::shell(format!("{} {} {path}", self.command(), self.pick(&[">", "<", ">>"]))),
            5 => Call::fetch(self.pick(&["https://a.example/x", "https://b.example/x", "http://c.test/?q=*"])),
            6 => Call { tool: self.pick(&["mcp__a__get", "mcp__a__put", "Task"]).into(), ..Call::default() },
            _ => Call::on_path(self.pick(&["Read", "Grep", "Write", "Edit"]), path),
        }
    }

    pub fn call_in_any_mode(&mut self) -> Call {
        use Mode::*;
        Call { mode: self.pick(&[Default, Default, AcceptEdits, BypassPermissions, DontAsk, Plan]), ..self.call() }
    }
}
