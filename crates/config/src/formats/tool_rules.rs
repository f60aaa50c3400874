//! The `permissions` of a DeepCode `settings.json`.

use std::sync::Arc;

use assent_policy::pattern::Dialect;
use assent_policy::{Category, Decision, Precedence, Rules, ToolKind, canonical_tool};
use jsonc_parser::ast::{ObjectProp, Value};
use jsonc_parser::common::Ranged;
use jsonc_parser::parse_to_ast;
use strum::VariantNames;

use super::{Compiler, Format};
use crate::fault::{excerpt, near_miss, unknown};
use crate::{Fault, Source};

const TOOLS: &[&str] = &["Bash", "Read", "Grep", "Glob", "Write", "Edit", "MultiEdit", "NotebookEdit", "WebFetch"];

#[derive(Debug)]
pub struct ToolRulesFile {
    pub rules: Arc<Rules>,
    warnings: Vec<String>,
}

impl Format for ToolRulesFile {
    fn parse(source: &Source) -> Result<Self, Fault> {
        let parsed = parse_to_ast(&source.text, &Default::default(), &Default::default());
        let parsed =
            parsed.map_err(|error| source.fault(error.range().start, format!("{}; mend the JSON", error.kind())))?;
        let mut compiler = Compiler::new(source);
        let (mut entries, mut warnings) = (Vec::new(), Vec::new());
        for (decision, rule) in parsed.value.as_ref().map(|root| listed(source, root)).transpose()?.unwrap_or_default()
        {
            let at = rule.start();
            let text = &rule.as_string_lit().ok_or_else(|| source.fault(at, "a rule must be a string"))?.value;
            let meaning = Meaning::of(text.trim(), decision).map_err(|problem| source.fault(at, problem))?;
            warnings.extend(meaning.warning.map(|warning| source.fault(at, warning).to_string()));
            let rule = Arc::new(compiler.rule(at, text, meaning.decision));
            for (category, pattern) in meaning.patterns {
                entries.push((category, compiler.entry(at, rule.clone(), Dialect::of(category), &pattern)?));
            }
        }
        Ok(Self { rules: Arc::new(Rules::new(&entries, Precedence::Strictest)), warnings })
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

/// Every item of the three lists. A key that is given twice counts both times.
fn listed<'a>(source: &Source, root: &'a Value<'a>) -> Result<Vec<(Decision, &'a Value<'a>)>, Fault> {
    let members = |value: &'a Value<'a>, name: &str, known: &[&str]| {
        let object =
            value.as_object().ok_or_else(|| source.fault(value.start(), format!("{name} must be an object")))?;
        let is_known = |member: &&ObjectProp| known.contains(&member.name.as_str());
        let (ours, others): (Vec<_>, Vec<_>) = object.properties.iter().partition(is_known);
        match others.into_iter().find(|member| near_miss(member.name.as_str(), known).is_some()) {
            Some(member) => Err(source.fault(member.start(), unknown("key", member.name.as_str(), known))),
            None => Ok(ours),
        }
    };
    let mut outer = root.as_object().into_iter().flat_map(|root| &root.properties);
    let is_stray =
        |member: &&ObjectProp| matches!(member.name.as_str(), "ask" | "deny") && member.value.as_array().is_some();
    if let Some(stray) = outer.find(is_stray) {
        return Err(source.fault(stray.start(), "these rules would be ignored; put the list inside `permissions`"));
    }
    let mut rules = Vec::new();
    for permissions in members(root, "the file", &["permissions"])? {
        for list in members(&permissions.value, "`permissions`", Decision::VARIANTS)? {
            let name = list.name.as_str();
            let (Some(array), Ok(decision)) = (list.value.as_array(), name.parse()) else {
                return Err(source.fault(list.start(), format!("`{name}` must be a list, such as `[\"Bash(ls:*)\"]`")));
            };
            rules.extend(array.elements.iter().map(|rule| (decision, rule)));
        }
    }
    Ok(rules)
}

/// One rule, in the patterns of an agent's categories.
struct Meaning {
    decision: Decision,
    patterns: Vec<(Category, String)>,
    warning: Option<String>,
}

impl Meaning {
    fn of(rule: &str, decision: Decision) -> Result<Self, String> {
        let (tool, argument) = match rule.split_once('(') {
            Some((tool, rest)) => {
                (tool.trim_end(), Some(rest.strip_suffix(')').ok_or("the rule must end in `)`")?.trim()))
            }
            None => (rule, None),
        };
        let (kind, tightens) = (ToolKind::of(tool), decision != Decision::Allow);
        if tool.is_empty() || tool.contains(|character: char| character.is_whitespace() || character == ')') {
            return Err(format!("`{}` is not a tool's name; write `Tool` or `Tool(pattern)`", excerpt(tool)));
        }
        if kind == ToolKind::Other && TOOLS.iter().any(|known| known.eq_ignore_ascii_case(tool)) {
            return Err(unknown("tool", tool, TOOLS));
        }
        let by_name = || {
            let is_server = tool.strip_prefix("mcp__").is_some_and(|rest| !rest.contains("__"));
            let names = [canonical_tool(tool).into()].into_iter().chain(is_server.then(|| format!("{tool}__*")));
            names.map(|name| (Category::Tool, name)).collect()
        };
        let meaning = |patterns| Ok(Self { decision, patterns, warning: None });
        let categories: &[Category] = match kind {
            ToolKind::Command => &[Category::Command],
            ToolKind::Web => &[Category::Web],
            ToolKind::Read => &[Category::Read],
            ToolKind::Write | ToolKind::Edit if tightens => &[Category::Write, Category::Edit],
            ToolKind::Write => &[Category::Write],
            ToolKind::Edit => &[Category::Edit],
            ToolKind::Other if matches!(argument, None | Some("*")) => return meaning(by_name()),
            ToolKind::Other => {
                let outcome = if tightens { "every use of the tool asks" } else { "the rule allows nothing" };
                let warning = Some(format!("Assent cannot see the arguments of `{tool}`, so {outcome}"));
                return Ok(Self {
                    decision: Decision::Ask,
                    patterns: if tightens { by_name() } else { Vec::new() },
                    warning,
                });
            }
        };
        let pattern = match (kind, argument) {
            (_, Some("")) => return Err(format!("the brackets are empty; write `{tool}` to match every use")),
            // Denying `Grep` stops one tool, not all reading.
            (ToolKind::Read, None) if tightens && canonical_tool(tool) != "filesystem.read" => {
                return meaning(by_name());
            }
            (ToolKind::Command | ToolKind::Web, None) => "*".into(),
            (_, None | Some("**")) if kind != ToolKind::Command && kind != ToolKind::Web => "**".into(),
            (ToolKind::Command, Some(command)) => {
                command.strip_suffix(":*").map_or(command.into(), |prefix| format!("{} *", prefix.trim_end()))
            }
            (ToolKind::Web, Some(site)) => site.strip_prefix("domain:").map_or(site.into(), |host| domain(host.trim())),
            (_, glob) => path_glob(glob.unwrap_or_default(), tightens),
        };
        // An ask or a deny also covers its other reading: a script named `deploy:prod`, or what a directory holds.
        let wider = argument.filter(|_| tightens).and_then(|argument| match kind {
            ToolKind::Command => argument.ends_with(":*").then(|| argument.into()),
            ToolKind::Web => None,
            _ => argument.rsplit('/').next().is_some_and(is_name).then(|| format!("{pattern}/**")),
        });
        let all = |category| [&pattern].into_iter().chain(&wider).map(move |pattern| (category, pattern.clone()));
        let mut patterns: Vec<_> = categories.iter().copied().flat_map(all).collect();
        // Plumbing needs no command rule, so the tool itself is stopped too.
        if kind == ToolKind::Command && tightens && argument.is_none() {
            patterns.extend(by_name());
        }
        meaning(patterns)
    }
}

fn is_name(segment: &str) -> bool {
    !segment.is_empty() && !segment.contains(['*', '?'])
}

fn domain(host: &str) -> String {
    let has_port = host.rsplit_once(':').is_some_and(|(_, port)| !port.contains(']'));
    format!("*://{host}{}/*", if has_port { "" } else { ":*" })
}

/// A glob with no slash matches at any depth; as an allow, only inside the workspace.
fn path_glob(glob: &str, tightens: bool) -> String {
    match (glob.trim_end_matches('/').contains('/') || matches!(glob, "~" | "~/" | "." | "./" | "/"), tightens) {
        (true, _) => glob.into(),
        (false, true) => format!("**/{glob}"),
        (false, false) => format!("./**/{glob}"),
    }
}
