//! The hook of cc-safety-net, which can only deny: a rulebook with the workload's denied commands.

use std::process::Command;

use anyhow::Result;
use assent_policy::Decision;
use serde_json::json;

use crate::site::Site;
use crate::workload::command_rules;

pub fn hook(site: &Site, rules: usize) -> Result<Command> {
    let denied: Vec<_> = command_rules(rules).filter(|(_, decision)| *decision == Decision::Deny).collect();
    let denied: Vec<_> = denied.iter().filter_map(|(prefix, _)| prefix.split_once(' ')).collect();
    let programs: std::collections::BTreeSet<_> = denied.iter().map(|(program, _)| program).collect();
    let rule = |(program, verb): &(&str, &str)| json!({ "name": format!("{program}-{verb}"), "command": program, "match": { "command_path": [verb] }, "reason": "Denied." });
    let rules: Vec<_> = denied.iter().map(rule).collect();
    let book = json!({ "rulebook_version": 2, "name": "denied", "version": "1", "allowed_commands": programs, "rules": rules });
    site.write(".cc-safety-net/rules/denied/rulebook.json", &book.to_string())?;
    site.write(".cc-safety-net/rules/rule.json", &json!({ "version": 1, "rules": ["denied"] }).to_string())?;
    let mut command = site.command("cc-safety-net");
    command.args(["hook", "--claude-code"]);
    Ok(command)
}
