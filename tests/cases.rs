//! Every scenario in `cases/` holds, through the daemon and without it. `cases/README.md` gives the format.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::scratch::{CONTRACT, PROJECT, Scratch};

#[derive(Deserialize)]
struct File {
    scenario: Vec<Scenario>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Scenario {
    name: String,
    rules: Option<String>,
    contract: Option<String>,
    settings: Option<Value>,
    files: BTreeMap<String, String>,
    links: BTreeMap<String, String>,
    trust: Option<bool>,
    /// The arguments of `assent` commands to run first.
    setup: Vec<Vec<String>>,
    calls: Vec<Map<String, Value>>,
    filters: Vec<Filter>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Filter {
    #[serde(default)]
    flags: Vec<String>,
    r#in: Vec<String>,
    out: Vec<String>,
}

impl Scenario {
    fn set_up(&self) -> Scratch {
        let scratch = Scratch::new();
        self.rules.iter().for_each(|rules| scratch.set_rules(rules));
        self.contract.iter().for_each(|contract| scratch.write(CONTRACT, contract));
        if let Some(settings) = &self.settings {
            scratch.write(".deepcode/settings.json", &format!("{:#}", json!({ "permissions": settings })));
        }
        self.files.iter().for_each(|(name, text)| scratch.write(name, text));
        self.links.iter().for_each(|(name, target)| scratch.link(name, target));
        for args in &self.setup {
            scratch.run(&args.iter().map(String::as_str).collect::<Vec<_>>()).ok();
        }
        if self.trust != Some(false) {
            scratch.run(&["trust", "{ws}"]).ok();
        }
        scratch
    }

    fn faults(&self, route: &[&str]) -> Vec<String> {
        let scratch = self.set_up();
        let input: String = self.calls.iter().map(|case| format!("{}\n", request(case))).collect();
        let replies = scratch.pipe(&[&["eval"], route].concat(), &input).ok().json_lines();
        assert_eq!(replies.len(), self.calls.len());
        let wrong = self.calls.iter().zip(&replies).filter(|(case, reply)| !is_expected(case, reply));
        let mut faults: Vec<_> = wrong
            .map(|(case, reply)| {
                format!("{} got {} {} {}", json!(case), reply["decision"], reply["reason"], reply["error"])
            })
            .collect();
        for case in &self.filters {
            let args: Vec<_> = ["filter"]
                .into_iter()
                .chain(route.iter().copied())
                .chain(case.flags.iter().map(String::as_str))
                .collect();
            let ran = scratch.pipe(&args, &(case.r#in.join("\n") + "\n"));
            if !ran.out.lines().eq(case.out.iter().map(|line| scratch.fill(line))) {
                faults.push(format!("{case:?} got {ran:?}"));
            }
        }
        faults.iter().map(|fault| format!("{}: {fault}", self.name)).collect()
    }
}

fn request(case: &Map<String, Value>) -> Value {
    let mut call = json!({ "workspace": "{ws}" });
    for (key, value) in case {
        let (tool, field, value) = match key.as_str() {
            "is" | "says" => continue,
            "sh" => ("shell.run".into(), "command", value.clone()),
            "url" => ("web.fetch".into(), "url", value.clone()),
            "read" | "write" | "edit" => {
                (format!("filesystem.{key}"), "paths", if value.is_array() { value.clone() } else { json!([value]) })
            }
            "cwd" => (String::new(), "cwd", format!("{{ws}}/{}", value.as_str().unwrap()).into()),
            field => (String::new(), field, value.clone()),
        };
        call[field] = value;
        if !tool.is_empty() && !case.contains_key("tool") {
            call["tool"] = tool.into();
        }
    }
    call
}

fn is_expected(case: &Map<String, Value>, reply: &Value) -> bool {
    let explanation = json!([reply["reason"], reply["rule"], reply["notes"]]).to_string();
    reply["error"].is_null()
        && case["is"].as_str().unwrap().split('|').any(|decision| reply["decision"] == decision)
        && case.get("says").is_none_or(|words| explanation.contains(words.as_str().unwrap()))
}

fn assert_all_hold(route: &[&str]) {
    let folder = std::fs::read_dir(format!("{PROJECT}/tests/cases")).unwrap();
    let files = folder.map(|entry| entry.unwrap().path()).filter(|path| path.extension() == Some("toml".as_ref()));
    let scenarios: Vec<_> = files
        .flat_map(|path| toml::from_str::<File>(&std::fs::read_to_string(path).unwrap()).unwrap().scenario)
        .collect();
    let faults: Vec<_> = scenarios.iter().flat_map(|scenario| scenario.faults(route)).collect();
    assert!(!scenarios.is_empty() && faults.is_empty(), "{} cases failed:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn through_the_daemon() {
    assert_all_hold(&[]);
}

#[test]
fn without_the_daemon() {
    assert_all_hold(&["--no-daemon"]);
}
