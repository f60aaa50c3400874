//! The `permissions` of a `settings.json`: printed alone, or added to a file.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::path::Path;

use assent_config::formats::Format;
use assent_config::formats::tool_rules::ToolRulesFile;
use assent_config::{Fault, Source, atomic};
use assent_policy::Decision;
use jsonc_parser::cst::{CstInputValue, CstRootNode};

#[derive(Default)]
pub(crate) struct ToolRules(BTreeMap<Decision, Vec<String>>);

impl ToolRules {
    pub fn push(&mut self, decision: Decision, rule: String) {
        self.0.entry(decision).or_default().push(rule);
    }

    pub fn with(&self, decision: Decision) -> &[String] {
        self.0.get(&decision).map_or(&[], Vec::as_slice)
    }

    /// Why Assent would refuse a file that holds `rule`.
    pub fn check(decision: Decision, rule: &str) -> Result<(), String> {
        let text = Self([(decision, vec![rule.into()])].into()).to_string();
        ToolRulesFile::parse(&Source::new(Path::new(""), &text)).map(drop).map_err(|fault| fault.problem)
    }

    /// Keeps everything that the file holds, comments included.
    pub fn add_to(&self, file: &Path) -> Result<usize, Fault> {
        let mut count = 0;
        atomic::update(file, |old| {
            ToolRulesFile::parse(old)?;
            let (text, added) = self.added_to(&old.text).ok_or_else(|| Fault::of_file(file, "it cannot be edited"))?;
            ToolRulesFile::parse(&Source::new(file, &text))?;
            count = added;
            Ok((added > 0).then_some(text))
        })?;
        Ok(count)
    }

    fn added_to(&self, text: &str) -> Option<(String, usize)> {
        let root = CstRootNode::parse(if text.trim().is_empty() { "{}\n" } else { text }, &Default::default()).ok()?;
        let permissions = root.object_value_or_create()?.object_value_or_create("permissions")?;
        let mut added = 0;
        for (decision, rules) in &self.0 {
            let list = permissions.array_value_or_create(decision.into())?;
            let held = list.elements().into_iter().filter_map(|rule| rule.as_string_lit()?.decoded_value().ok());
            let mut held: HashSet<_> = held.collect();
            list.ensure_multiline();
            for rule in rules.iter().filter(|rule| held.insert(rule.to_string())) {
                list.append(CstInputValue::String(rule.clone()));
                added += 1;
            }
        }
        Some((root.to_string(), added))
    }
}

impl fmt::Display for ToolRules {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.added_to("").ok_or(fmt::Error)?.0)
    }
}
