//! One `Tool` or `Tool(specifier)`.
//!
//! Claude Code ignores some rules that look right. Such an allow is left out, and such a deny or ask is carried over as
//! its author meant it.

use assent_policy::pattern::Wildcard;
use assent_policy::{Decision, ToolKind};

use super::path::{Anchor, globs};

/// The tools whose arguments Assent judges.
const TOOLS: [&str; 9] = ["Bash", "Read", "Grep", "Glob", "Write", "Edit", "MultiEdit", "NotebookEdit", "WebFetch"];
/// The arguments that a specifier stands for, and so may not name.
const MAIN_ARGUMENTS: [&str; 5] = ["command", "file_path", "notebook_path", "path", "url"];

pub(super) struct Rule<'a> {
    pub tool: &'a str,
    /// `None` for every use of the tool.
    specifier: Option<String>,
    decision: Decision,
    /// Why Claude Code ignores it.
    flaw: Option<&'static str>,
}

pub(super) struct Carried {
    pub rules: Vec<String>,
    pub change: Option<String>,
}

impl<'a> Rule<'a> {
    pub fn read(text: &'a str, decision: Decision) -> Self {
        let (tool, rest) = text.trim().split_once('(').map_or((text.trim(), None), |(tool, rest)| (tool, Some(rest)));
        let known = TOOLS.into_iter().find(|known| known.eq_ignore_ascii_case(tool.trim_end()));
        let mut rule = Self {
            tool: if tool == "Task" { "Agent" } else { known.unwrap_or(tool) },
            specifier: None,
            decision,
            flaw: known.filter(|known| *known != tool).map(|_| "the tool's name is misspelt"),
        };
        if let Some(rest) = rest {
            let specifier = rule.close(rest).replace("\\(", "(").replace("\\)", ")").replace("\\\\", "\\");
            rule.specifier =
                Some(rule.without_argument_name(specifier.trim())).filter(|it| !it.is_empty() && it != "*");
        }
        rule
    }

    fn tightens(&self) -> bool {
        self.decision != Decision::Allow
    }

    /// The specifier, from what follows its opening bracket.
    fn close(&mut self, rest: &str) -> String {
        if let Some(specifier) = rest.strip_suffix(')') {
            self.flaw = self.flaw.or(specifier.trim().is_empty().then_some("its brackets are empty"));
            return specifier.into();
        }
        self.flaw = Some("it does not end in `)`");
        match rest.strip_suffix(")*").or_else(|| rest.strip_suffix("):*")) {
            Some(specifier) => format!("{}*", specifier.trim_end_matches('*')),
            None => rest.rsplit_once(')').map_or(rest, |(specifier, _)| specifier).into(),
        }
    }

    fn without_argument_name(&mut self, specifier: &str) -> String {
        match specifier.split_once([':', '=']) {
            // `command:*` is a prefix.
            Some((name, value)) if MAIN_ARGUMENTS.contains(&name) && value != "*" && TOOLS.contains(&self.tool) => {
                self.flaw = Some("it names the tool's argument");
                value.trim_start().into()
            }
            _ => specifier.into(),
        }
    }

    /// It is about how a call is made, which Assent is not told, or it is an exception to another rule.
    pub fn is_about_no_call(&self) -> bool {
        let Some(specifier) = &self.specifier else { return false };
        let option = specifier.split_once(':').map(|(name, value)| (name.trim(), value.trim()));
        match (ToolKind::of(self.tool), option) {
            (ToolKind::Command, Some(("run_in_background" | "dangerouslyDisableSandbox", _))) => true,
            (ToolKind::Command, Some(("timeout", value))) => value.parse::<u64>().is_ok(),
            (ToolKind::Read | ToolKind::Write | ToolKind::Edit, _) => specifier.starts_with('!'),
            _ => false,
        }
    }

    /// The rule in the words of Assent's `settings.json`, or why it cannot be said there.
    pub fn carry(&self, anchor: &Anchor) -> Result<Carried, String> {
        if self.is_about_no_call() {
            let is_option = self.tool == "Bash";
            return Err(if is_option { "Assent is not told that option" } else { "Assent has no negated rules" }.into());
        }
        let mut flaw = self.flaw;
        let rules = match (ToolKind::of(self.tool), &self.specifier) {
            (_, None) => self.whole_tool(&mut flaw)?,
            (ToolKind::Command, Some(command)) => vec![format!("Bash({})", self.command(command, &mut flaw))],
            (ToolKind::Web, Some(site)) => vec![format!("WebFetch({})", self.site(site, &mut flaw)?)],
            (ToolKind::Other, Some(_)) => return Err(format!("Assent does not see the arguments of `{}`", self.tool)),
            (kind, Some(pattern)) => {
                flaw = flaw.or((!matches!(self.tool, "Read" | "Edit")).then_some("only `Read` and `Edit` take a path"));
                let globs = globs(pattern, self.tightens(), anchor, &mut flaw);
                let tools: &[&str] = match (kind, self.decision) {
                    // What may not be read may not be changed either.
                    (ToolKind::Read, Decision::Deny) => &["Read", "Edit"],
                    (ToolKind::Read, _) => &["Read"],
                    (_, Decision::Allow) => &["Edit", "Write"],
                    _ => &["Edit"],
                };
                tools.iter().flat_map(|tool| globs.iter().map(move |glob| format!("{tool}({glob})"))).collect()
            }
        };
        match flaw {
            Some(flaw) if !self.tightens() => Err(format!("it allows nothing in Claude Code, as {flaw}")),
            _ => Ok(Carried { change: flaw.map(|flaw| format!("{flaw}; it is now `{}`", rules.join("`, `"))), rules }),
        }
    }

    fn whole_tool(&self, flaw: &mut Option<&'static str>) -> Result<Vec<String>, String> {
        let mut names = vec![self.tool];
        match self.tool {
            tool if self.tightens() && tool.contains('*') && tool != "*" => {
                names.extend(TOOLS.into_iter().filter(|known| Wildcard::parse(tool).matches(known)));
            }
            "Read" if self.decision == Decision::Deny => names.push("Edit"),
            _ if self.tightens() => {}
            "Edit" => names.push("Write"),
            "Grep" | "Glob" => return Err("it would allow every read; searching needs no rule".into()),
            "MultiEdit" | "NotebookEdit" => return Err("it would allow every edit".into()),
            tool => {
                let fixed = tool.split_once('*').map(|(fixed, _)| fixed);
                if fixed.is_some_and(|fixed| !fixed.strip_prefix("mcp__").is_some_and(|rest| rest.contains("__"))) {
                    *flaw = Some("a `*` in an allowed name must follow `mcp__SERVER__`");
                }
            }
        }
        Ok(names.into_iter().map(String::from).collect())
    }

    /// A closing `**` is a plain wildcard, where ` *` and `:*` would also match no arguments.
    fn command(&self, command: &str, flaw: &mut Option<&'static str>) -> String {
        match command.strip_suffix(":*") {
            Some(prefix) if prefix.is_empty() || prefix.ends_with(' ') => {
                *flaw = Some("its closing `:*` is read as the mark of a prefix");
                format!("{command}*")
            }
            Some(prefix) if prefix.ends_with('=') && self.tightens() => {
                *flaw = Some("a prefix matches only whole words");
                format!("{prefix}*")
            }
            Some(prefix) if self.tightens() => format!("{prefix} *"),
            Some(prefix) => format!("{} *", prefix.replace('*', "\\*")),
            None if !self.tightens() && command.ends_with(" *") && Wildcard::parse(command).pieces().count() > 2 => {
                format!("{command}*")
            }
            None => command.into(),
        }
    }

    fn site(&self, site: &str, flaw: &mut Option<&'static str>) -> Result<String, String> {
        let Some(host) = site.strip_prefix("domain:").map(str::trim) else {
            *flaw = Some("it does not start with `domain:`");
            return Ok(site.into());
        };
        if host.contains('/') || (host.contains(':') && !host.ends_with(']')) {
            *flaw = Some("a domain has no scheme, port or path");
            return Ok(host.into());
        }
        if !self.tightens() && host != "*" && host.strip_prefix("*.").unwrap_or(host).contains('*') {
            return Err("in Assent that `*` would match across dots, and so allow more hosts".into());
        }
        Ok(format!("domain:{host}"))
    }
}
