//! Claude Code's `permissions`.

mod path;
mod rule;

use assent_config::Fault;
use assent_policy::pattern::Wildcard;
use assent_policy::{Decision, ToolKind};
use jsonc_parser::ast::{Object, ObjectProp};
use jsonc_parser::common::Ranged;

use crate::note::{Notes, Outcome, Written};
use crate::tool_rules::ToolRules;
pub(crate) use path::Anchor;
use rule::{Carried, Rule};

pub(crate) fn is_source(root: &Object) -> bool {
    root.get("permissions").is_some()
}

pub(crate) fn translate(root: &Object, anchor: &Anchor, notes: &mut Notes) -> Result<ToolRules, Fault> {
    let mut listed = Vec::new();
    for permissions in root.properties.iter().filter(|member| member.name.as_str() == "permissions") {
        let object = permissions.value.as_object();
        let object =
            object.ok_or_else(|| notes.source.fault(permissions.start(), "`permissions` must be an object"))?;
        object.properties.iter().try_for_each(|member| list(member, &mut listed, notes))?;
    }
    // The allows come first, so that a stricter rule can see what it has to hold back.
    listed.sort_by_key(|(decision, _)| *decision);
    let mut rules = ToolRules::default();
    for (decision, written) in listed {
        let rule = Rule::read(&written.text, decision);
        let carried = rule.carry(anchor).and_then(|carried| {
            carried.rules.iter().try_for_each(|rule| ToolRules::check(decision, rule)).map(|()| carried)
        });
        match carried {
            Ok(Carried { rules: all, change }) => {
                change.into_iter().for_each(|why| notes.add(&written, Outcome::Changed, why));
                all.into_iter().for_each(|rule| rules.push(decision, rule));
            }
            Err(why) if decision != Decision::Allow && would_be_allowed(&rule, &rules) => {
                notes.add(&written, Outcome::Changed, format!("{why}, so every use of `{}` asks", rule.tool));
                rules.push(Decision::Ask, rule.tool.into());
            }
            Err(why) => notes.add(&written, Outcome::LeftOut, why),
        }
    }
    Ok(rules)
}

fn list(member: &ObjectProp, listed: &mut Vec<(Decision, Written)>, notes: &mut Notes) -> Result<(), Fault> {
    let (name, source) = (member.name.as_str(), notes.source);
    if let (Some(tool), Some(lists)) = (path_tool(name), member.value.as_object()) {
        let first = listed.len();
        lists.properties.iter().try_for_each(|member| list(member, listed, notes))?;
        for (decision, path) in listed.split_off(first) {
            let rule = Written { text: format!("{tool}({})", path.text), ..path };
            let outcome = if decision == Decision::Allow { Outcome::LeftOut } else { Outcome::Changed };
            notes.add(&rule, outcome, format!("Claude Code ignores the lists under `{name}`"));
            listed.extend((decision != Decision::Allow).then_some((decision, rule)));
        }
        return Ok(());
    }
    let Ok(decision) = name.parse() else {
        let why = match name {
            "defaultMode" | "disableBypassPermissionsMode" | "disableAutoMode" => {
                "Claude Code keeps its modes, and tells Assent the mode of each call"
            }
            "additionalDirectories" => "it is not a rule; in Assent, `external_directory` governs outside paths",
            _ => "it is not one of the lists `allow`, `ask` and `deny`",
        };
        notes.add(&Written { at: Some(member.start()), text: name.into() }, Outcome::LeftOut, why);
        return Ok(());
    };
    let rules =
        member.value.as_array().ok_or_else(|| source.fault(member.start(), format!("`{name}` must be a list")))?;
    for rule in &rules.elements {
        let written = |text: &str| Written { at: Some(rule.start()), text: text.into() };
        match rule.as_string_lit() {
            Some(text) => listed.push((decision, written(&text.value))),
            None => notes.add(&written(rule.text(&source.text)), Outcome::LeftOut, "a rule must be a string"),
        }
    }
    Ok(())
}

/// The tool that is meant by a key such as `"read": {"deny": [PATH]}`.
fn path_tool(key: &str) -> Option<&'static str> {
    match key {
        "read" => Some("Read"),
        "write" | "edit" => Some("Edit"),
        _ => None,
    }
}

/// Whether leaving a deny or an ask out would let its calls through.
fn would_be_allowed(rule: &Rule, rules: &ToolRules) -> bool {
    if rule.is_about_no_call() || ToolRules::check(Decision::Ask, rule.tool).is_err() {
        return false;
    }
    let allows = |name: &String| {
        Wildcard::parse(name).matches(rule.tool) || rule.tool.strip_prefix(name).is_some_and(|it| it.starts_with("__"))
    };
    ToolKind::of(rule.tool) != ToolKind::Other || rules.with(Decision::Allow).iter().any(allows)
}
