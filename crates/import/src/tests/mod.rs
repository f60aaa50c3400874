//! Each test imports a file, loads the result as Assent would, and judges calls by it.

mod claude;
mod opencode;
mod properties;
mod writing;

use std::path::Path;
use std::sync::Arc;

use assent_config::formats::Format;
use assent_config::formats::agents::AgentsFile;
use assent_config::formats::tool_rules::ToolRulesFile;
use assent_config::{Places, Source};
use assent_policy::{Agent, Call, Context, Decision, NoFiles, Policy, Root, Rulebook, evaluate};

use crate::Import;

const WORKSPACE: &str = "/h/w";

fn places(home: &Path) -> Places {
    Places::from_variables(|name| (name == "HOME").then(|| home.into())).unwrap()
}

fn try_import(file: &str, text: &str) -> Result<Import, String> {
    Import::of(&Source::new(Path::new(file), text), None, &places(Path::new("/h"))).map_err(|fault| fault.to_string())
}

struct Imported {
    import: Import,
    policy: Policy,
}

impl Imported {
    fn new(file: &str, text: impl ToString) -> Self {
        let import = try_import(file, &text.to_string()).unwrap();
        let (source, mut book) = (Source::new(Path::new("printed"), &import.text()), Rulebook::default());
        if import.origin() == "OpenCode" {
            let sections = AgentsFile::parse(&source).unwrap().sections.into_iter();
            book.agents = sections.map(|(name, section)| (name, Arc::new(Agent::new(section)))).collect();
        } else {
            book.tool_rules.push(ToolRulesFile::parse(&source).unwrap().rules);
        }
        Self { import, policy: Policy::new(Root::plain(WORKSPACE), Root::plain("/h"), book) }
    }

    fn decide(&self, call: &Call) -> Decision {
        evaluate(Context::new(&self.policy, &NoFiles), call).unwrap().decision
    }

    /// Each line is a decision, an optional `@agent`, a tool and its argument.
    #[track_caller]
    fn assert(&self, cases: &str) -> &Self {
        for case in cases.lines().map(str::trim).filter(|case| !case.is_empty()) {
            let (decision, rest) = case.split_once(' ').unwrap();
            let (agent, rest) = rest.strip_prefix('@').map_or(("", rest), |rest| rest.split_once(' ').unwrap());
            let (tool, argument) = rest.split_once(' ').unwrap_or((rest, ""));
            let call = Call { agent: agent.into(), ..call(tool, argument) };
            assert_eq!(self.decide(&call).to_string(), decision, "{case}, under\n{}", self.import.text());
        }
        self
    }

    /// There are exactly these notes, each given by a part of its text.
    #[track_caller]
    fn assert_notes(&self, parts: &[&str]) {
        let notes: Vec<_> = self.import.notes.iter().map(ToString::to_string).collect();
        let agree = notes.len() == parts.len() && notes.iter().zip(parts).all(|(note, part)| note.contains(part));
        assert!(agree, "{notes:#?}");
    }
}

fn call(tool: &str, argument: &str) -> Call {
    match tool {
        "Bash" => Call::shell(argument),
        "WebFetch" => Call::fetch(argument),
        _ if argument.is_empty() => Call { tool: tool.into(), ..Call::default() },
        _ => Call::on_path(tool, argument),
    }
}

#[test]
fn a_file_that_cannot_be_imported_says_why() {
    for (text, cause) in [
        ("", "holds no rules"),
        ("[1]", "holds no rules"),
        (r#"{"model": "x", "agent": "y"}"#, "holds no rules"),
        ("{\n\"permissions\": {", "mend the JSON"),
        (r#"{"permissions": []}"#, "must be an object"),
        (r#"{"permissions": {"deny": "Bash"}}"#, "`deny` must be a list"),
        (r#"{"permissions": {}, "permission": "deny"}"#, "holds both"),
        ("{\"permission\": {\n\"bash\": \"never\"}}", "/f.json:2, at"),
        (r#"{"tools": {"bash": "no"}}"#, "`true` or `false`"),
    ] {
        let error = try_import("/f.json", text).err().unwrap();
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn a_byte_order_mark_comments_and_crlf_change_nothing() {
    for (key, rules) in
        [("permissions", r#"{"deny": ["Bash(rm:*)",]}"#), ("permission", r#"{"bash": {"rm *": "deny",}}"#)]
    {
        Imported::new("/f.json", format!("\u{feff}// mine\r\n{{\r\n\"{key}\": {rules}\r\n}}\r\n"))
            .assert("deny Bash rm x");
    }
}
