//! The `[agent.*]` sections of a `bcode.toml` or of a file of remembered rules.

use std::collections::BTreeMap;
use std::sync::Arc;

use assent_policy::pattern::Dialect;
use assent_policy::{Category, Decision, Section, ToolKind, tool_key};
use strum::VariantNames;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Compiler, Format, toml_fault};
use crate::fault::{near_miss, unknown};
use crate::{Fault, Source};

const TOOL_IDS: &[&str] = &[
    "shell.run",
    "filesystem.read",
    "filesystem.list",
    "filesystem.find",
    "filesystem.grep",
    "filesystem.stat",
    "filesystem.exists",
    "filesystem.write",
    "filesystem.edit",
    "web.fetch",
];

#[derive(Debug, Default)]
pub struct AgentsFile {
    pub sections: BTreeMap<String, Section>,
}

/// A key with its offset, and its value.
type Item<'a> = (usize, &'a str, &'a DeValue<'a>);

fn items<'a>(table: &'a DeTable<'a>) -> impl Iterator<Item = Item<'a>> {
    table.iter().map(|(key, value)| (key.span().start, &**key.get_ref(), Spanned::get_ref(value)))
}

impl Format for AgentsFile {
    fn parse(source: &Source) -> Result<Self, Fault> {
        let document = DeTable::parse(&source.text).map_err(|error| toml_fault(source, &error))?;
        let mut compiler = Compiler::new(source);
        let mut sections = BTreeMap::new();
        for item @ (at, key, value) in items(document.get_ref()) {
            if key == "agent" {
                for agent in compiler.table(item)? {
                    sections.insert(agent.1.into(), compiler.section(agent)?);
                }
            } else if near_miss(key, &["agent"]).is_some() || holds_rules(key, value, 2) {
                let problem = format!("rules under `{key}` would be ignored; put them under `[agent.NAME.permission]`");
                return Err(source.fault(at, problem));
            }
        }
        Ok(Self { sections })
    }
}

/// Whether a table that is not ours looks like rules in the wrong place.
fn holds_rules(key: &str, value: &DeValue, depth: u8) -> bool {
    let Some(table) = value.as_table() else { return key == "external_directory" };
    let decides = |(_, _, value): Item| value.as_str().is_some_and(|word| word.parse::<Decision>().is_ok());
    (key.parse::<Category>().is_ok() && items(table).any(decides))
        || (depth > 0 && items(table).any(|(_, key, value)| holds_rules(key, value, depth - 1)))
}

impl Compiler<'_> {
    fn table<'a>(&self, (at, key, value): Item<'a>) -> Result<impl Iterator<Item = Item<'a>> + use<'a>, Fault> {
        let example = match key.parse::<Category>() {
            Ok(category) if Dialect::of(category) == Dialect::Path => {
                format!(", such as `{key} = {{ \"**\" = \"ask\" }}`")
            }
            Ok(_) => format!(", such as `{key} = {{ \"*\" = \"ask\" }}`"),
            Err(_) => String::new(),
        };
        value.as_table().map(items).ok_or_else(|| self.source.fault(at, format!("`{key}` must be a table{example}")))
    }

    fn section(&mut self, agent: Item) -> Result<Section, Fault> {
        let mut section = Section::default();
        for item @ (at, key, _) in self.table(agent)? {
            match key {
                "accent" => {}
                "tools" => self.table(item)?.try_for_each(|tool| self.tool(tool, &mut section))?,
                "permission" => self.table(item)?.try_for_each(|category| self.category(category, &mut section))?,
                _ => return Err(self.source.fault(at, unknown("key", key, &["tools", "permission", "accent"]))),
            }
        }
        Ok(section)
    }

    fn tool(&self, (at, id, value): Item, section: &mut Section) -> Result<(), Fault> {
        let fault = |problem: String| Err(self.source.fault(at, problem));
        let Some(is_enabled) = value.as_bool() else {
            return match value.as_table().and_then(|table| items(table).next()) {
                Some((_, rest, _)) => fault(format!("a tool id with a dot needs quotes; write `\"{id}.{rest}\"`")),
                None => fault(format!("`{id}` must be `true` or `false`, without quotes")),
            };
        };
        if id.contains('*') {
            return fault(format!("`{id}` is not an exact tool id; name each tool, or use the category `tool`"));
        }
        if let Some(exact) = meant_tool(id) {
            return fault(format!("`{id}` is not an exact tool id; write `\"{exact}\"`"));
        }
        let rule = Arc::new(self.rule(at, id, if is_enabled { Decision::Allow } else { Decision::Deny }));
        // Two spellings of one tool may disagree.
        let known = section.tools.entry(tool_key(id).into()).or_insert(rule.clone());
        if !is_enabled {
            *known = rule;
        }
        Ok(())
    }

    fn category(&mut self, item @ (at, name, _): Item, section: &mut Section) -> Result<(), Fault> {
        if name == "external_directory" {
            section.external_directory = Some(Arc::new(self.rule(at, name, self.decision(item)?)));
            return Ok(());
        }
        let Ok(category) = name.parse::<Category>() else {
            let known = [Category::VARIANTS, &["external_directory"]].concat();
            return Err(self.source.fault(at, unknown("category", name, &known)));
        };
        for rule @ (at, pattern, _) in self.table(item)? {
            let rule = Arc::new(self.rule(at, pattern, self.decision(rule)?));
            section.entries.push((category, self.entry(at, rule, Dialect::of(category), pattern)?));
        }
        Ok(())
    }

    fn decision(&self, (at, key, value): Item) -> Result<Decision, Fault> {
        let problem = match (value.as_str(), value.as_table().and_then(|table| items(table).next())) {
            (Some(word), _) if let Ok(decision) = word.parse() => return Ok(decision),
            (Some(word), _) => unknown("decision", word, Decision::VARIANTS),
            (_, Some((_, rest, _))) if key != "external_directory" => {
                format!("a pattern with a dot needs quotes; write `\"{key}.{rest}\"`")
            }
            _ => format!("`{key}` must be `\"allow\"`, `\"ask\"` or `\"deny\"`"),
        };
        Err(self.source.fault(at, problem))
    }
}

/// The exact id for a removed shorthand or a misspelling, which would otherwise leave the tool enabled.
fn meant_tool(id: &str) -> Option<&'static str> {
    if ToolKind::of(id) != ToolKind::Other {
        return None;
    }
    let lowercase = id.to_lowercase();
    let shorthand = match &*lowercase {
        "bash" | "command" | "shell" => Some("shell.run"),
        "glob" => Some("filesystem.find"),
        "webfetch" => Some("web.fetch"),
        name => TOOL_IDS.iter().copied().find(|exact| exact.strip_prefix("filesystem.") == Some(name)),
    };
    shorthand.or_else(|| near_miss(id, TOOL_IDS).filter(|near| strsim::damerau_levenshtein(&lowercase, near) <= 1))
}
