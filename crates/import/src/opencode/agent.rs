//! Sorts one agent's permissions into Assent's categories.

use std::collections::BTreeMap;

use assent_policy::{Category, Decision};

use super::Permission;
use super::ranking::{Ranking, Rule};
use super::shape::Shape;
use crate::agent_rules::Section;
use crate::note::{Notes, Outcome};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Target {
    Rules(Category),
    /// A search tool, by Assent's id. It can only be switched off, since the read rules judge it.
    Search(&'static str),
    Outside,
}

impl Target {
    fn is_path(self) -> bool {
        matches!(self, Self::Rules(Category::Read | Category::Edit))
    }
}

/// Such a rule can match inside the project too, where as an ask it could outrank a deny.
const EVERY_OUTSIDE_PATH: &str = "it is about paths outside the project, so every outside path asks";

const KEYS: [(&str, Target); 8] = [
    ("bash", Target::Rules(Category::Command)),
    ("read", Target::Rules(Category::Read)),
    ("edit", Target::Rules(Category::Edit)),
    ("webfetch", Target::Rules(Category::Web)),
    ("grep", Target::Search("filesystem.grep")),
    ("glob", Target::Search("filesystem.find")),
    ("list", Target::Search("filesystem.list")),
    ("external_directory", Target::Outside),
];

pub(super) struct Agent<'a> {
    /// The MCP servers that the file declares.
    servers: &'a [&'a str],
    targets: BTreeMap<Target, Ranking>,
    /// An ask for some outside paths has become one for all of them.
    asks_outside: bool,
}

impl<'a> Agent<'a> {
    pub fn new(servers: &'a [&'a str]) -> Self {
        Self { servers, targets: BTreeMap::new(), asks_outside: false }
    }

    pub fn add(&mut self, permission: &Permission, notes: &mut Notes) {
        let Permission { key, pattern, decision, written } = permission;
        let mut note = |outcome, why: &str| notes.add(written, outcome, why);
        if key == "doom_loop" {
            return note(Outcome::LeftOut, "Assent does not count repeated calls");
        }
        let rule = |text: &str, is_faithful| Rule {
            shape: Shape::new(text),
            decision: *decision,
            written: written.clone(),
            is_general: written.at.is_none() || key.contains('*'),
            is_faithful,
        };
        let keys = Shape::new(&key.replace('?', "*"));
        let mut rules = Vec::new();
        for (_, target) in KEYS.into_iter().filter(|(key, _)| keys.covers(&Shape::new(key))) {
            let (text, flaw) = reading(pattern, target);
            match flaw.or(key.contains('?').then_some("Assent has no `?` for names")) {
                Some(flaw) if *decision == Decision::Allow => note(Outcome::LeftOut, flaw),
                Some(_) if *decision == Decision::Ask && target.is_path() && leaves_project(&text) => {
                    note(Outcome::Changed, EVERY_OUTSIDE_PATH);
                    self.asks_outside = true;
                }
                Some(flaw) => {
                    note(Outcome::Changed, &format!("{flaw}; it is read as `{text}`"));
                    rules.push((target, rule(&text, false)));
                }
                None => rules.push((target, rule(&text, true))),
            }
        }
        if !KEYS.iter().any(|(known, _)| known == key) {
            let is_faithful = Shape::new(pattern).is_catch_all() && !key.contains('?');
            let why = "Assent sees only the name of such a tool";
            let decision = match (is_faithful, *decision) {
                (true, decision) => Some(decision),
                (false, Decision::Allow) => None,
                (false, _) => Some(Decision::Ask),
            };
            match decision {
                None => note(Outcome::LeftOut, why),
                Some(_) if !is_faithful => note(Outcome::Changed, &format!("{why}, so every use of it asks")),
                Some(_) => {}
            }
            for (decision, name) in
                decision.iter().flat_map(|it| self.names(&keys.text).into_iter().map(|name| (*it, name)))
            {
                rules.push((Target::Rules(Category::Tool), Rule { decision, ..rule(&name, is_faithful) }));
            }
        }
        rules.into_iter().for_each(|(target, rule)| self.targets.entry(target).or_default().push(rule, notes));
    }

    /// Assent's names for a tool. OpenCode's `SERVER_TOOL` is `mcp__SERVER__TOOL`.
    fn names(&self, key: &str) -> Vec<String> {
        let splits: Vec<_> = key.match_indices('_').map(|(at, _)| (&key[..at], &key[at + 1..])).collect();
        let name = |(server, tool): &(&str, &str)| format!("mcp__{server}__{tool}");
        match (key, splits.iter().rfind(|(server, _)| self.servers.contains(server))) {
            ("*", _) => vec![key.into()],
            ("websearch", _) => vec!["WebSearch".into()],
            (_, Some(declared)) if !key.contains('*') => vec![name(declared)],
            _ => {
                let is_pattern = key.contains('*');
                let wide = is_pattern.then(|| format!("mcp__{key}"));
                let search =
                    (is_pattern && Shape::new(key).covers(&Shape::new("websearch"))).then(|| "WebSearch".into());
                splits.iter().map(name).chain(wide).chain(search).chain([key.into()]).collect()
            }
        }
    }

    pub fn section(mut self, notes: &mut Notes) -> Section {
        let mut section = Section { external_directory: self.outside(notes), ..Section::default() };
        let reads = self.targets.get(&Target::Rules(Category::Read)).and_then(Ranking::catch_all);
        for (target, ranking) in &self.targets {
            match *target {
                Target::Rules(category) => {
                    let entries = ranking.entries(category, notes);
                    // Reading is allowed anyway, and saying so would answer OpenCode's own prompts for searches.
                    let is_needed = |it: &&assent_policy::Entry| {
                        category != Category::Read || !it.pattern.is_catch_all || it.decision() != Decision::Allow
                    };
                    for category in
                        [category].into_iter().chain((category == Category::Edit).then_some(Category::Write))
                    {
                        section.rules.extend(entries.iter().filter(is_needed).map(|entry| (category, entry.clone())));
                    }
                }
                Target::Search(tool) => {
                    for rule in ranking.rules().iter().filter(|rule| rule.decision != Decision::Allow) {
                        if rule.decision == Decision::Deny && rule.shape.is_catch_all() {
                            section.disabled_tools.insert(tool);
                        } else if !rule.shape.is_catch_all() || reads < Some(Decision::Ask) {
                            let why = "Assent judges a search by the read rules alone; OpenCode goes on checking it";
                            notes.add(&rule.written, Outcome::LeftOut, why);
                        }
                    }
                }
                Target::Outside => {}
            }
        }
        section
    }

    /// Assent has one decision for all outside paths. A deny for some of them becomes path rules.
    fn outside(&mut self, notes: &mut Notes) -> Option<Decision> {
        let outside = self.targets.remove(&Target::Outside).unwrap_or_default();
        let mut decision = outside.catch_all().unwrap_or(Decision::Ask);
        let paths = [Category::Read, Category::Edit].map(Target::Rules);
        let by_path = paths.iter().filter_map(|target| self.targets.get(target)).flat_map(Ranking::rules);
        let climbing = by_path.filter(|rule| rule.decision != Decision::Allow && may_climb(&rule.shape.text));
        let asking = outside.rules().iter().filter(|rule| rule.decision == Decision::Ask);
        if decision == Decision::Allow {
            for rule in climbing.chain(asking) {
                notes.add(&rule.written, Outcome::Changed, EVERY_OUTSIDE_PATH);
                self.asks_outside = true;
            }
            decision = if self.asks_outside { Decision::Ask } else { decision };
        }
        for rule in outside.rules() {
            if rule.decision < decision && !rule.shape.is_catch_all() {
                notes.add(&rule.written, Outcome::LeftOut, "Assent's `external_directory` makes no exceptions");
            }
            for target in paths.into_iter().filter(|_| rule.decision > decision) {
                self.targets.entry(target).or_default().push(Rule { is_faithful: false, ..rule.clone() }, notes);
            }
        }
        Some(decision).filter(|decision| *decision != Decision::Allow)
    }
}

/// The shape's text for a pattern, and the flaw if that matches more than the pattern does.
fn reading(pattern: &str, target: Target) -> (String, Option<&'static str>) {
    let is_path = target.is_path();
    let (mut text, mut flaw) = (pattern.to_owned(), None);
    let mut widen = |new: String, why| {
        if new != text {
            (text, flaw) = (new, Some(why));
        }
        text.clone()
    };
    let known = widen(without_substitutions(pattern), "Assent does not fill in `{env:}` and `{file:}`");
    let known = widen(known.replace('?', "*"), "Assent has no wildcard for any one character");
    widen(known.replace('\\', "*"), "OpenCode reads `\\` as `/`");
    if is_path || target == Target::Outside {
        text = text.strip_prefix("$HOME").map_or(text.clone(), |rest| format!("~{rest}"));
    }
    if is_path && (text.starts_with(['/', '~']) || text.starts_with("./") || text.ends_with('/') || text.contains("//"))
    {
        text = text.trim_start_matches("./").into();
        text.extend(text.ends_with('/').then_some('*'));
        flaw = Some("OpenCode compares it with a plain path from the project's root, which it never matches");
    }
    if is_path && leaves_project(&text) {
        flaw = flaw.or(Some("in Assent such a path can lead back into the project"));
    }
    if target == Target::Rules(Category::Web) && !Shape::new(&text).is_catch_all() {
        (text, flaw) = ("*".into(), Some("OpenCode takes no patterns for `webfetch`"));
    }
    (text, flaw)
}

fn without_substitutions(pattern: &str) -> String {
    let start = ["{env:", "{file:"].iter().filter_map(|opening| pattern.find(opening)).min();
    match start.zip(pattern.rfind('}')) {
        Some((start, end)) if start < end => format!("{}*{}", &pattern[..start], &pattern[end + 1..]),
        _ => pattern.into(),
    }
}

fn leaves_project(text: &str) -> bool {
    text.starts_with(['/', '~']) || text.split('/').any(|segment| segment == "..")
}

/// OpenCode sees an outside path as `../...`, and Assent sees it as absolute.
fn may_climb(text: &str) -> bool {
    text.split('*').any(|piece| piece.contains("./") || matches!(piece.trim_start_matches('/'), "." | ".."))
}
