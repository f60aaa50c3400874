//! Random rules, judged by a plain model of their own agent and by Assent.

use assent_policy::{Decision, normalise};
use fastrand::Rng;
use ignore::gitignore::GitignoreBuilder;
use regex::Regex;
use serde_json::json;

use super::{Imported, WORKSPACE, call};

const DECISIONS: [Decision; 3] = [Decision::Allow, Decision::Ask, Decision::Deny];
const TOOLS: [&str; 4] = ["Bash", "Read", "Edit", "Write"];
const WORDS: &[&str] = &["aa", "b", "ab", "-f"];
const NAMES: &[&str] = &["aa", "b", "a.env", ".b"];

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

fn several(random: &mut Rng, choices: &[&str], separator: &str) -> String {
    (0..random.usize(1..=3)).map(|_| pick(random, choices)).collect::<Vec<_>>().join(separator)
}

fn command_pattern(random: &mut Rng, extra: &str) -> String {
    several(random, &[WORDS, &["*", "*", "a*", "*b", extra]].concat(), " ")
}

fn path_pattern(random: &mut Rng, starts: &[&str]) -> String {
    let segments = several(random, &[NAMES, &["*", "**", "*.env", "a*", ".*", "?", "a?"]].concat(), "/");
    [pick(random, starts), &segments, pick(random, &["", "", "", "/"])].concat()
}

fn argument(random: &mut Rng, tool: &str) -> String {
    match tool {
        "Bash" => format!("{} {}", pick(random, &WORDS[..3]), several(random, &[WORDS, &[""]].concat(), " "))
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" "),
        _ => format!(
            "{}/{}",
            pick(random, &[WORKSPACE, WORKSPACE, WORKSPACE, "/h", "/h/o"]),
            several(random, NAMES, "/")
        ),
    }
}

fn wildcard(pattern: &str, may_end_early: bool) -> Regex {
    let mut text = regex::escape(pattern).replace("\\*", ".*").replace("\\?", ".");
    if let Some(head) = text.strip_suffix(" .*").filter(|_| may_end_early) {
        text = format!("{head}( .*)?");
    }
    Regex::new(&format!("^{text}$")).unwrap()
}

/// How often each decision was met, and how often Assent gave the same.
#[derive(Default)]
struct Tally([(usize, usize); 3]);

impl Tally {
    fn add(&mut self, theirs: Decision, ours: Decision) {
        let (met, same) = &mut self.0[theirs as usize];
        (*met, *same) = (*met + 1, *same + usize::from(ours == theirs));
    }

    /// Denying everything would be safe too, so most decisions must also stay as they were.
    fn assert_faithful(&self) {
        assert!(self.0.iter().all(|&(met, same)| met > 500 && same * 4 > met * 3), "{:?}", self.0);
    }
}

type Matcher = Box<dyn Fn(&str) -> bool>;

fn claude_matcher(tool: &str, pattern: &str, decision: Decision) -> Matcher {
    if tool == "Bash" {
        let regex = match pattern.strip_suffix(":*") {
            Some(prefix) => Regex::new(&format!("^{}( .*)?$", regex::escape(prefix))).unwrap(),
            None => wildcard(pattern, pattern.matches('*').count() == 1),
        };
        return Box::new(move |command| regex.is_match(command));
    }
    let is_one_directory = pattern.strip_suffix("/**").is_some_and(|name| !name.contains('/'));
    let (root, line) = match pattern {
        _ if pattern == "*" => ("/", "*".into()),
        _ if pattern.starts_with("//") => ("/", pattern[1..].into()),
        _ if pattern.starts_with("~/") => ("/h", pattern[1..].into()),
        _ if pattern.starts_with("./") => (WORKSPACE, pattern[1..].into()),
        _ if is_one_directory && decision != Decision::Allow => (WORKSPACE, format!("**/{pattern}")),
        _ => (WORKSPACE, pattern.to_owned()),
    };
    let ignore = GitignoreBuilder::new(root).add_line(None, &line).unwrap().build().unwrap();
    Box::new(move |path| {
        let inner =
            std::path::Path::new(path).strip_prefix(root).into_iter().flat_map(|path| path.ancestors().enumerate());
        inner.filter(|(_, path)| path.file_name().is_some()).any(|(up, path)| ignore.matched(path, up > 0).is_ignore())
    })
}

#[test]
fn nothing_that_claude_code_denies_or_asks_about_gets_looser() {
    let (mut random, mut tally) = (Rng::with_seed(1), Tally::default());
    for _ in 0..300 {
        let (mut lists, mut rules) = (json!({"allow": [], "ask": [], "deny": []}), Vec::new());
        for _ in 0..random.usize(1..10) {
            let (tool, decision) = (pick(&mut random, &TOOLS[..3]), DECISIONS[random.usize(..3)]);
            let pattern = match tool {
                "Bash" => command_pattern(&mut random, "aa") + pick(&mut random, &["", "", ":*"]),
                _ => path_pattern(&mut random, &["", "", "", "./", "/", "~/", "//h/"]),
            };
            lists[decision.to_string()].as_array_mut().unwrap().push(format!("{tool}({pattern})").into());
            rules.push((tool, decision, claude_matcher(tool, &pattern, decision)));
        }
        let imported = Imported::new("/h/w/.claude/settings.json", json!({"permissions": lists}));
        for _ in 0..100 {
            let tool = pick(&mut random, &TOOLS);
            let argument = argument(&mut random, tool);
            let governs = |by: &str, decision| match tool {
                "Edit" | "Write" => by == "Edit" || (by == "Read" && decision == Decision::Deny),
                _ => by == tool,
            };
            let matching = rules.iter().filter(|(by, decision, matches)| governs(by, *decision) && matches(&argument));
            let by_rule = matching.map(|(_, decision, _)| *decision).max();
            let theirs = by_rule.unwrap_or(if tool == "Read" { Decision::Allow } else { Decision::Ask });
            let ours = imported.decide(&call(tool, &argument));
            assert!(ours >= theirs, "{tool} {argument}: {theirs} by {lists}, {ours} by {}", imported.import.text());
            tally.add(theirs, ours);
        }
    }
    tally.assert_faithful();
}

#[test]
fn nothing_that_opencode_denies_or_asks_about_gets_looser() {
    let (mut random, mut tally) = (Rng::with_seed(2), Tally::default());
    for _ in 0..300 {
        let mut keys = ["*", "bash", "read", "edit", "external_directory"];
        random.shuffle(&mut keys);
        let mut rules = vec![("*", "*".to_owned(), Decision::Allow), ("external_directory", "*".into(), Decision::Ask)];
        rules.extend(["*.env", "*.env.*"].map(|pattern| ("read", pattern.into(), Decision::Ask)));
        // OpenCode allows these by default, which the import leaves to Assent's fallback.
        rules.extend(["bash", "edit"].map(|key| (key, "*".into(), Decision::Ask)));
        let mut members = Vec::new();
        for key in keys {
            let mut patterns: Vec<String> = random.bool().then(|| "*".into()).into_iter().collect();
            for _ in 0..if key == "*" { 0 } else { random.usize(..6) } {
                let pattern = match key {
                    "bash" => command_pattern(&mut random, "?b"),
                    "external_directory" => pick(&mut random, &["~/o/*", "/h/aa/**", "/h/o/b*"]).into(),
                    _ => path_pattern(&mut random, &["", "", "", "", "", "./", "../", "~/"]),
                };
                patterns.extend(Some(pattern).filter(|pattern| !patterns.contains(pattern)));
            }
            let first = rules.len();
            rules.extend(patterns.into_iter().map(|pattern| (key, pattern, DECISIONS[random.usize(..3)])));
            let own: Vec<_> = rules[first..].iter().map(|(_, pattern, it)| format!(r#""{pattern}": "{it}""#)).collect();
            members.push(format!(r#""{key}": {{{}}}"#, own.join(", ")));
        }
        let text = format!(r#"{{"permission": {{{}}}}}"#, members.join(", "));
        let imported = Imported::new("/h/w/opencode.json", &text);
        let rules: Vec<_> =
            rules.iter().map(|(key, it, decision)| (*key, wildcard(&it.replace('~', "/h"), true), *decision)).collect();
        let last = |key: &str, subject: &str| {
            rules.iter().rfind(|(own, regex, _)| (*own == key || *own == "*") && regex.is_match(subject)).unwrap().2
        };
        for _ in 0..100 {
            let tool = pick(&mut random, &TOOLS);
            let argument = argument(&mut random, tool);
            let key = if tool == "Read" { "read" } else { "edit" };
            let ours = imported.decide(&call(tool, &argument));
            let (theirs, floor) = match argument.strip_prefix("/h/w/") {
                _ if tool == "Bash" => (last("bash", &argument), Decision::Deny),
                Some(inside) => (last(key, inside), Decision::Deny),
                // The two see an outside path under different names, so a deny may come over as an ask.
                None => {
                    let outside = last("external_directory", &normalise(&format!("{argument}/../*")));
                    (outside.max(last(key, &argument.replacen("/h", "..", 1))), Decision::Ask)
                }
            };
            assert!(
                ours >= theirs.min(floor),
                "{tool} {argument}: {theirs} by {text}, {ours} by\n{}",
                imported.import.text()
            );
            if floor == Decision::Deny {
                tally.add(theirs, ours);
            }
        }
    }
    tally.assert_faithful();
}
