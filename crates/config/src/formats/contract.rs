//! DeepCode's file contract. This is the only module that uses serde_yaml.

use std::fmt;
use std::sync::Arc;

use assent_policy::pattern::Dialect;
use assent_policy::{Axis, Contract, Decision, Entry, Owner, Rule};
use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::{Compiler, Format, MAX_RULES, nesting};
use crate::fault::excerpt;
use crate::source::MAX_FILE_BYTES;
use crate::{Fault, Source};

/// What `assent contract init` writes.
pub const RECOMMENDED_CONTRACT: &str = include_str!("file-contract.yaml");

#[derive(Debug)]
pub struct ContractFile {
    pub contract: Arc<Contract>,
    pub defaults: Defaults,
    /// In the order of the file.
    pub rules: Vec<Clause>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "`version`, `defaults` and `rules`")]
struct Document {
    #[serde(deserialize_with = "given")]
    version: Option<u64>,
    defaults: Option<Defaults>,
    rules: Option<Clauses>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "`read`, `write` and `execute`, each on an indented line")]
pub struct Defaults {
    #[serde(deserialize_with = "given")]
    pub read: Option<Decision>,
    #[serde(deserialize_with = "given")]
    pub write: Option<Decision>,
    #[serde(deserialize_with = "given")]
    pub execute: Option<Decision>,
}

/// One item of `rules`.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a rule, such as `- { glob: 'secrets/**', read: deny }`")]
pub struct Clause {
    pub glob: String,
    #[serde(default, deserialize_with = "given")]
    pub read: Option<Decision>,
    #[serde(default, deserialize_with = "given")]
    pub write: Option<Decision>,
    #[serde(default, deserialize_with = "given")]
    pub execute: Option<Decision>,
    #[serde(default, deserialize_with = "given")]
    pub owner: Option<Owner>,
    #[serde(default)]
    pub reason: String,
    #[serde(skip_deserializing)]
    pub line: u32,
}

/// A key with no value is a mistake, not an omitted key.
fn given<'de, D: Deserializer<'de>, T: Deserialize<'de>>(value: D) -> Result<Option<T>, D::Error> {
    T::deserialize(value).map(Some)
}

/// Counted as they are read, since aliases can repeat one long rule without end.
#[derive(Default)]
struct Clauses(Vec<Clause>);

impl<'de> Deserialize<'de> for Clauses {
    fn deserialize<D: Deserializer<'de>>(list: D) -> Result<Self, D::Error> {
        list.deserialize_seq(Self::default())
    }
}

impl<'de> Visitor<'de> for Clauses {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a list, in which each rule starts with `- `")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        let mut bytes = 0;
        while let Some(clause) = list.next_element::<Clause>()? {
            bytes += clause.glob.len() + clause.reason.len();
            if bytes > MAX_FILE_BYTES || self.0.len() == MAX_RULES {
                let limit = MAX_FILE_BYTES >> 20;
                return Err(Error::custom(format!("they pass the limit of {MAX_RULES} rules or {limit} MiB of text")));
            }
            self.0.push(clause);
        }
        Ok(self)
    }
}

impl Format for ContractFile {
    fn parse(source: &Source) -> Result<Self, Fault> {
        nesting::check(source)?;
        let document: Option<Document> =
            serde_yaml::from_str(&source.text).map_err(|error| yaml_fault(source, &error))?;
        let document = document.unwrap_or_default();
        let key = |name| keys(source, name).next().unwrap_or_default();
        if let Some(version) = document.version.filter(|version| *version != 1) {
            return Err(source.fault(key("version"), format!("unknown version {version}; write `version: 1`")));
        }
        let mut compiler = Compiler::new(source);
        let (mut rules, mut entries) = (document.rules.unwrap_or_default().0, Vec::new());
        let globs: Vec<usize> = keys(source, "glob").collect();
        let mut unseen = globs.as_slice();
        for clause in &mut rules {
            // serde_yaml keeps no positions, and a reason may hold the text `glob:` too.
            let shows_glob = |at: &usize| {
                source.text[*at..].get(..clause.glob.len() + 16).is_none_or(|text| text.contains(&clause.glob))
            };
            let nth = unseen.iter().take(4).position(shows_glob).unwrap_or_default();
            let at = unseen.get(nth).copied().unwrap_or_default();
            unseen = unseen.get(nth + 1..).unwrap_or_default();
            clause.line = source.line(at);
            let known = entries.len();
            for (axis, decision) in axes(clause.read, clause.write, clause.execute) {
                let rule =
                    Rule { reason: clause.reason.trim_end().into(), ..compiler.rule(at, &clause.glob, decision) };
                let entry = compiler.entry(at, Arc::new(rule), Dialect::Contract, &clause.glob)?;
                entries.push((axis, Entry { owner: clause.owner, ..entry }));
            }
            if entries.len() == known {
                return Err(source.fault(at, "the rule decides nothing; add `read`, `write` or `execute`"));
            }
        }
        let defaults = document.defaults.unwrap_or_default();
        let catch_alls = axes(defaults.read, defaults.write, defaults.execute).map(|(axis, decision)| {
            let rule = compiler.rule(key("defaults"), &format!("defaults.{axis}"), decision);
            Ok((axis, compiler.entry(0, Arc::new(rule), Dialect::Contract, "**")?))
        });
        let catch_alls = catch_alls.collect::<Result<Vec<_>, Fault>>()?;
        Ok(Self { contract: Arc::new(Contract::new(&entries, &catch_alls)), defaults, rules })
    }
}

fn axes(
    read: Option<Decision>,
    write: Option<Decision>,
    execute: Option<Decision>,
) -> impl Iterator<Item = (Axis, Decision)> {
    let all = [(Axis::Read, read), (Axis::Write, write), (Axis::Execute, execute)];
    all.into_iter().filter_map(|(axis, decision)| Some((axis, decision?)))
}

/// The offsets at which `name` looks like a key.
fn keys<'a>(source: &'a Source, name: &'a str) -> impl Iterator<Item = usize> + 'a {
    source.text.match_indices(name).map(|(at, _)| at).filter(move |&at| {
        let (before, after) = source.around(at);
        after[name.len()..].trim_start_matches(['"', '\'', ' ']).starts_with(':')
            && !before.trim_start().starts_with('#')
    })
}

fn yaml_fault(source: &Source, error: &serde_yaml::Error) -> Fault {
    let message = error.to_string();
    let message = excerpt(message.split(" at line ").next().unwrap_or_default()).replace("variant", "value");
    let Some(at) = error.location().map(|location| location.index()) else {
        return Fault { text: String::new(), line: 0, ..source.fault(0, message) };
    };
    let (before, after) = source.around(at);
    let line = [before, after].concat();
    let value = |key: &str| Some(line.split_once(key)?.1.trim()).filter(|value| !value.starts_with(['\'', '"']));
    let problem = match (value("glob:"), value("reason:")) {
        (Some(glob), _) if glob.starts_with(['*', '{', '[', '!', '&', '?', '@', '%']) => {
            let glob = glob.split_once(", ").filter(|_| line.contains("{ glob")).map_or(glob, |(glob, _)| glob);
            format!("YAML gives this glob's first character a meaning; quote it: `glob: '{}'`", excerpt(glob))
        }
        (_, Some(reason)) if reason.contains(": ") => format!("{message}; quote the reason"),
        _ if line.trim_start_matches(' ').starts_with('\t') => {
            "YAML does not allow tabs here; indent with spaces".into()
        }
        _ if message.contains("missing field") => format!("{message}; add it to this rule"),
        _ if message.contains("duplicate") => format!("{message}; keep one, or start a new rule with `- `"),
        _ if message.contains("did not find") || message.contains("not allowed") => {
            format!("{message}; check the indentation and the quotes")
        }
        _ => message,
    };
    source.fault(at, problem)
}
