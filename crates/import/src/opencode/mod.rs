//! OpenCode's `permission`, for each of its agents.

mod agent;
mod ranking;
mod shape;

use assent_config::{Fault, Source};
use assent_policy::{Category, Decision};
use jsonc_parser::ast::{Object, ObjectProp, Value};
use jsonc_parser::common::Ranged;

use crate::agent_rules::AgentRules;
use crate::note::{Notes, Written};
use agent::Agent;

/// Each rule is compared with each other, so this bounds the time.
const MAX_RULES: usize = 5000;

/// What OpenCode holds back unless told otherwise. What it allows by default is left to Assent's fallbacks.
const DEFAULTS: [(&str, &str, Decision); 4] = [
    ("external_directory", "*", Decision::Ask),
    ("read", "*.env", Decision::Ask),
    ("read", "*.env.*", Decision::Ask),
    ("read", "*.env.example", Decision::Allow),
];
const READ_ONLY_AGENTS: [&str; 2] = ["plan", "explore"];

/// One pattern under one key.
#[derive(Clone)]
struct Permission {
    key: String,
    pattern: String,
    decision: Decision,
    written: Written,
}

impl Permission {
    fn new(key: &str, pattern: &str, decision: Decision, at: Option<usize>) -> Self {
        let text =
            if pattern == "*" { format!("{key} = {decision}") } else { format!("{key}: {pattern} = {decision}") };
        Self { key: key.into(), pattern: pattern.into(), decision, written: Written { at, text } }
    }
}

pub(crate) fn is_source(root: &Object) -> bool {
    has_rules(root) || agents(root).any(|(_, agent)| has_rules(agent))
}

pub(crate) fn translate(root: &Object, notes: &mut Notes) -> Result<AgentRules, Fault> {
    let shared = permissions(root, notes.source)?;
    let servers: Vec<_> = root.get_object("mcp").into_iter().flat_map(members).map(|it| it.name.as_str()).collect();
    let mut own = vec![("build", Vec::new()), ("plan", Vec::new())];
    for (name, agent) in agents(root).filter(|(_, agent)| has_rules(agent)) {
        let permissions = permissions(agent, notes.source)?;
        match own.iter_mut().find(|(known, _)| *known == name) {
            Some((_, earlier)) => earlier.extend(permissions),
            None => own.push((name, permissions)),
        }
    }
    if own.iter().map(|(_, own)| shared.len() + own.len()).sum::<usize>() > MAX_RULES {
        return Err(notes
            .source
            .fault(0, format!("its agents have more than the limit of {MAX_RULES} rules together")));
    }
    let mut rules = AgentRules::default();
    for (name, own) in own {
        let read_only = READ_ONLY_AGENTS.contains(&name).then_some(("edit", "*", Decision::Deny));
        let defaults = DEFAULTS.into_iter().chain(read_only);
        let defaults = defaults.map(|(key, pattern, decision)| Permission::new(key, pattern, decision, None));
        let is_built_in_plan = name == "plan" && own.is_empty();
        let mut agent = Agent::new(&servers);
        defaults.chain(shared.iter().cloned()).chain(own).for_each(|permission| agent.add(&permission, notes));
        let mut section = agent.section(notes);
        // Assent's own `plan` stays read-only: of the shared rules for commands and changes, it takes only the denies.
        let acts = |category| matches!(category, Category::Command | Category::Write | Category::Edit);
        section
            .rules
            .retain(|(category, it)| !(is_built_in_plan && acts(*category)) || it.decision() == Decision::Deny);
        rules.0.insert(name.into(), section);
    }
    Ok(rules)
}

fn has_rules(object: &Object) -> bool {
    object.get("permission").is_some() || object.get_object("tools").is_some()
}

/// `mode` is the older name of `agent`.
fn agents<'a>(root: &'a Object<'a>) -> impl Iterator<Item = (&'a str, &'a Object<'a>)> {
    let all = members(root).into_iter().filter(|member| matches!(member.name.as_str(), "agent" | "mode"));
    let all = all.filter_map(|member| member.value.as_object()).flat_map(members);
    all.filter_map(|agent| Some((agent.name.as_str(), agent.value.as_object()?)))
}

/// The older `tools` come first. As in any JavaScript object, a key that is set again keeps its first place.
fn permissions(object: &Object, source: &Source) -> Result<Vec<Permission>, Fault> {
    let member = |name| members(object).into_iter().find(|member| member.name.as_str() == name).map(|it| &it.value);
    let mut keys = Vec::new();
    for tool in member("tools").and_then(Value::as_object).into_iter().flat_map(members) {
        let is_enabled =
            tool.value.as_boolean_lit().ok_or_else(|| source.fault(tool.start(), "write `true` or `false`"));
        let key = if matches!(tool.name.as_str(), "write" | "patch") { "edit" } else { tool.name.as_str() };
        let decision = if is_enabled?.value { Decision::Allow } else { Decision::Deny };
        keys.push((key, vec![Permission::new(key, "*", decision, Some(tool.start()))]));
    }
    for (key, value) in member("permission").into_iter().flat_map(by_pattern) {
        let patterns = by_pattern(value).into_iter().map(|(pattern, value)| {
            let decision = value.as_string_lit().and_then(|word| word.value.parse().ok());
            let invalid = || source.fault(value.start(), "write `\"allow\"`, `\"ask\"` or `\"deny\"`");
            Ok(Permission::new(key, pattern, decision.ok_or_else(invalid)?, Some(value.start())))
        });
        keys.push((key, patterns.collect::<Result<_, _>>()?));
    }
    Ok(last_values(keys).into_iter().flatten().collect())
}

/// An object's members; any other value stands for all of them.
fn by_pattern<'a>(value: &'a Value<'a>) -> Vec<(&'a str, &'a Value<'a>)> {
    match value.as_object() {
        Some(object) => members(object).into_iter().map(|member| (member.name.as_str(), &member.value)).collect(),
        None => vec![("*", value)],
    }
}

fn members<'a>(object: &'a Object<'a>) -> Vec<&'a ObjectProp<'a>> {
    last_values(object.properties.iter().map(|member| (member.name.as_str(), member)))
}

/// Each key's last value, in the place of its first.
fn last_values<'a, T>(pairs: impl IntoIterator<Item = (&'a str, T)>) -> Vec<T> {
    let (mut values, mut places) = (Vec::new(), std::collections::HashMap::new());
    for (key, value) in pairs {
        let place = *places.entry(key).or_insert(values.len());
        match values.get_mut(place) {
            Some(old) => *old = value,
            None => values.push(value),
        }
    }
    values
}
