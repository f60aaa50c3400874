//! The rules that remembering an answer saves, and the promises that they must keep:
//! the call does not ask again, no deny is lifted, and a literal matches only itself.

use std::sync::Arc;

use assent_shell::{Command, Effect, Setting, Standing, analyse};
use serde::Serialize;
use strum::{Display, EnumString, VariantNames};

use crate::action::{Action, Deed, Touch};
use crate::panel::{Context, Panel};
use crate::path::{Place, parent};
use crate::pattern::{Address, Dialect, Subject, literal};
use crate::protection::ANY_FILE;
use crate::{
    Agent, Call, Category, Decision, Entry, Policy, Precedence, Rule, Rulebook, Rules, Section, Source, evaluate,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, VariantNames, Serialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Scope {
    Session,
    Project,
    Always,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Breadth {
    /// The literal alone.
    Exact,
    /// For a command, also its stem with any arguments, where that is safe.
    #[default]
    Usual,
    /// The program with any arguments, the file's directory, or the URL's site.
    Wide,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Proposed {
    pub category: Category,
    pub pattern: String,
}

impl Proposed {
    pub fn compile(&self, decision: Decision, file: &str) -> Result<(Category, Entry), String> {
        let rule = Rule { pattern: self.pattern.clone(), decision, file: file.into(), line: 0, reason: String::new() };
        let entry = Entry::new(Arc::new(rule), Dialect::of(self.category), &self.pattern)
            .map_err(|fault| format!("`{}` is not a valid pattern: {fault}", self.pattern))?;
        Ok((self.category, Entry { is_remembered: true, ..entry }))
    }
}

/// A remembered rule, with where it applies.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SavedRule {
    pub scope: Scope,
    pub agent: String,
    pub category: Category,
    pub pattern: String,
    pub decision: Decision,
    /// Empty for [`Scope::Always`].
    pub workspace: String,
    /// Only for [`Scope::Session`].
    pub session: String,
    /// Where it is stored; empty for [`Scope::Session`].
    pub file: String,
}

/// An answer to a call, to be remembered.
pub struct Answer<'a> {
    pub context: Context<'a>,
    pub call: &'a Call,
    pub decision: Decision,
    pub scope: Scope,
    /// The other policies that the rules will reach, whose denies must hold too.
    pub others: &'a [&'a Policy],
}

impl Answer<'_> {
    /// The rules to save, or why there are none.
    pub fn propose(&self, breadth: Breadth) -> Result<Vec<Proposed>, String> {
        let mut rules = Vec::new();
        for (literals, broader) in self.choices(breadth) {
            let is_safe =
                |rule: &Proposed| breadth != Breadth::Exact && self.lifted_deny(rule).is_ok_and(|deny| deny.is_none());
            for rule in literals.into_iter().chain(broader.filter(is_safe)) {
                if !rules.contains(&rule) {
                    rules.push(rule);
                }
            }
        }
        let lasts = self.decision == Decision::Allow && self.scope != Scope::Session;
        if let Some(rule) =
            rules.iter().find(|rule| lasts && rule.category == Category::Command && runs_its_input(&rule.pattern))
        {
            return Err(format!(
                "a rule for `{}` would allow any script, since a rule does not see a heredoc",
                rule.pattern
            ));
        }
        self.vet(&rules).map(|()| rules)
    }

    /// For each part that asks, its literal rules and a broader one. They have not been vetted.
    pub fn choices(&self, breadth: Breadth) -> Vec<(Vec<Proposed>, Option<Proposed>)> {
        let panel = Panel::new(self.context, self.call);
        let actions = panel.lower();
        let (findings, _) = panel.hear(&actions);
        let asking = actions.iter().zip(&findings).filter(|(_, found)| found.decision() == Some(Decision::Ask));
        asking.map(|(action, _)| self.patterns(&panel, action, &actions, breadth)).collect()
    }

    /// Checks that `rules` keep the promises.
    pub fn vet(&self, rules: &[Proposed]) -> Result<(), String> {
        for rule in rules {
            if let Some(deny) = self.lifted_deny(rule)? {
                return Err(format!("`{}` would lift the deny `{}` in {}", rule.pattern, deny.pattern, deny.file));
            }
        }
        let entries = rules.iter().map(|rule| rule.compile(self.decision, "")).collect::<Result<Vec<_>, _>>()?;
        let verdict = if self.scope == Scope::Session {
            let known = self
                .context
                .session
                .into_iter()
                .flat_map(Rules::entries)
                .map(|(category, entry)| (category, entry.clone()));
            let session = Rules::new(&known.chain(entries).collect::<Vec<_>>(), Precedence::Strictest);
            evaluate(Context { session: Some(&session), ..self.context }, self.call)
        } else {
            let policy = with_rules(self.context.policy, self.call.agent(), &Section { entries, ..Section::default() });
            evaluate(Context { policy: &policy, session: None, ..self.context }, self.call)
        };
        let verdict = verdict.map_err(|invalid| invalid.0)?;
        if verdict.decision == self.decision {
            return Ok(());
        }
        let obstacle = match verdict.source {
            _ if verdict.firm => "this ask is firm, so no rule can settle it",
            _ if self.scope == Scope::Session => "these rules would not settle this call",
            Source::Contract => "no saved rule can settle an ask of the file contract",
            Source::ToolRule => "no saved rule can settle an ask of a settings.json",
            Source::ExternalDirectory => "no saved rule can settle an ask of external_directory",
            Source::Unknown => "no saved rule can settle text that is known only at run time",
            _ => "these rules would not settle this call",
        };
        Err(format!("{obstacle}. {}", verdict.reason))
    }

    /// The literal rules for an action that asked, and a broader one.
    fn patterns(
        &self,
        panel: &Panel,
        action: &Action,
        all: &[Action],
        breadth: Breadth,
    ) -> (Vec<Proposed>, Option<Proposed>) {
        let rule = |category, pattern| Proposed { category, pattern };
        let exact = |category, text: &str| vec![rule(category, literal(category, text))];
        let is_wide = breadth == Breadth::Wide;
        match (&action.deed, &action.standing) {
            // The literal of the command spells the option, and so covers what the option does.
            (
                Deed::Run(_) | Deed::Change { .. } | Deed::Touch(_) | Deed::TouchUnknown(_),
                Standing::Option { step, .. },
            ) if let Deed::Run(command) = &all[*step].deed => {
                let (mut own, _) = match &action.deed {
                    Deed::Run(_) | Deed::Touch(_) if self.is_asked_by_name(panel, action) => {
                        self.own_patterns(panel, action, false)
                    }
                    _ => Default::default(),
                };
                own.extend(exact(Category::Command, &command.written.text));
                (own, None)
            }
            (Deed::Tool, _) => (exact(Category::Tool, crate::canonical_tool(&self.call.tool)), None),
            (Deed::Fetch(Some(address)), _) => {
                let site = is_wide.then(|| rule(Category::Web, format!("{}/*", address.origin())));
                (exact(Category::Web, &address.to_string()), site)
            }
            (Deed::Run(command), _) => {
                (exact(Category::Command, &command.written.text), broader_command(command, is_wide))
            }
            _ => self.own_patterns(panel, action, is_wide),
        }
    }

    /// Whether the action would still ask once the command that causes it is allowed.
    fn is_asked_by_name(&self, panel: &Panel, action: &Action) -> bool {
        panel
            .judges()
            .filter_map(|judge| judge.judge(&action.deed, false, |_| {}))
            .any(|finding| finding.decision == Decision::Ask)
    }

    fn own_patterns(&self, panel: &Panel, action: &Action, is_wide: bool) -> (Vec<Proposed>, Option<Proposed>) {
        match &action.deed {
            Deed::Touch(touch) if let Some(category) = touch.usage.category() => {
                path_patterns(panel, touch, category, is_wide)
            }
            _ => {
                let pattern = literal(Category::Command, &action.subject(self.call, &panel.locator));
                (vec![Proposed { category: Category::Command, pattern }], None)
            }
        }
    }

    /// A deny that `rule` would outrank for some call that the deny decides today.
    pub fn lifted_deny(&self, rule: &Proposed) -> Result<Option<Arc<Rule>>, String> {
        let (category, new) = rule.compile(self.decision, "")?;
        if self.decision == Decision::Deny || self.scope == Scope::Session {
            return Ok(None);
        }
        let lifted = [self.context.policy].into_iter().chain(self.others.iter().copied()).find_map(|policy| {
            let books = [&policy.book].into_iter().chain(&policy.without_project);
            let mut sets = books.filter_map(|book| Some(&book.agents.get(self.call.agent())?.rules[category]));
            sets.find_map(|set| {
                // A rule that already wins everywhere that the new one matches shields the denies below it.
                let mut contested = set
                    .entries()
                    .iter()
                    .take_while(|old| old.decision() == Decision::Deny || !includes(policy, old, &new));
                let is_lifted = |old: &&Entry| {
                    old.decision() == Decision::Deny
                        && Precedence::Specific.compare(&new, old).is_le()
                        && if new.pattern.is_exact {
                            includes(policy, old, &new)
                        } else {
                            new.pattern.overlaps(&old.pattern, |anchor| anchor.prefix(&policy.workspace, &policy.home))
                        }
                };
                contested.find(is_lifted).map(|old| old.rule.clone())
            })
        });
        Ok(lifted)
    }
}

/// Whether a command takes its program from standard input, as `python -` does, so that its literal covers any code.
pub fn runs_its_input(command: &str) -> bool {
    let is_unknown = |text: &str| {
        let steps = analyse(text, Setting { cwd: "/", home: "/", compounds: false });
        steps.iter().any(|step| matches!(step.effect, Effect::Unknown(_)))
    };
    !command.ends_with(" *") && is_unknown(&format!("cat file | {command}")) && !is_unknown(command)
}

fn broader_command(command: &Command, is_wide: bool) -> Option<Proposed> {
    if command.written.text.ends_with('*') {
        return None;
    }
    let plainest = command.spellings.last().unwrap_or(&command.written);
    let program = plainest.text.split(' ').next().filter(|program| is_wide && !program.contains(['\0', '=']));
    let stem = program.or(command.stem.as_deref())?;
    Some(Proposed { category: Category::Command, pattern: literal(Category::Command, stem) + " *" })
}

fn path_patterns(panel: &Panel, touch: &Touch, category: Category, is_wide: bool) -> (Vec<Proposed>, Option<Proposed>) {
    let spell = |path: &str| match panel.locator.workspace.relative(path) {
        Some("") => ".".into(),
        relative => literal(category, relative.unwrap_or(path)),
    };
    let beneath =
        |directory: &str| Proposed { category, pattern: format!("{}/**", spell(directory).trim_end_matches('/')) };
    let readings = touch.spots.iter().filter(|spot| !spot.by_name_only).flat_map(|spot| spot.path.readings());
    let literals = readings.map(|path| {
        if path.ends_with(ANY_FILE) { beneath(parent(path)) } else { Proposed { category, pattern: spell(path) } }
    });
    (literals.collect(), is_wide.then(|| beneath(parent(&touch.spots[0].path.text))))
}

/// Whether `old` matches all that `new` does. Its wildcards are filled with text that only a wildcard can match.
fn includes(policy: &Policy, old: &Entry, new: &Entry) -> bool {
    let gap = match new.pattern.dialect {
        Dialect::Path => "\x02/\x02/\x02/\x02/\x02",
        Dialect::Web => "0zq9.0zq9",
        _ => "\0",
    };
    new.pattern.samples(gap).all(|(anchor, sample)| match new.pattern.dialect {
        Dialect::Path => {
            let path = crate::normalise(&(anchor.prefix(&policy.workspace, &policy.home) + &sample));
            old.pattern.matches(Subject::Path(&Place::new(&path, &policy.workspace, &policy.home)))
        }
        Dialect::Web => Address::parse(&sample).is_some_and(|address| old.pattern.matches(Subject::Url(&address))),
        _ => old.pattern.matches(Subject::Text(&sample)),
    })
}

/// `policy` as it would be with `section` remembered for `agent`.
pub fn with_rules(policy: &Policy, agent: &str, section: &Section) -> Policy {
    let add = |book: &mut Rulebook| {
        let mut merged = book.agents.get(agent).map(|agent| agent.to_section()).unwrap_or_default();
        merged.merge(section);
        book.agents.insert(agent.into(), Arc::new(Agent::new(merged)));
    };
    let mut policy = policy.clone();
    add(&mut policy.book);
    policy.without_project.iter_mut().for_each(add);
    policy
}
