//! Judges actions by one rulebook, rooted at one directory.

mod command;
mod path;

use assent_shell::{Standing, Unknown};

use crate::action::{Action, Deed};
use crate::call::tool_key;
use crate::finding::{Finding, Strictest};
use crate::pattern::Subject;
use crate::{Agent, Call, Category, Decision, Entry, Governs, Mode, Root, Rule, RuleSet, Rulebook, Source, ToolKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// The caller's own book.
    Own,
    /// A parent's or an enclosing project's book, of which only the contract and the denies count.
    Bound {
        /// Names that book in a reason.
        via: &'static str,
        /// It is rooted at someone else's workspace, so its `external_directory` does not apply.
        is_rerooted: bool,
    },
}

#[derive(Clone, Copy)]
pub(crate) struct Judge<'a> {
    pub book: &'a Rulebook,
    pub agent: Option<&'a Agent>,
    pub root: &'a Root,
    pub home: &'a Root,
    pub role: Role,
    /// If set, it speaks only of the paths outside this workspace.
    pub beyond: Option<&'a Root>,
    pub call: &'a Call,
    pub kind: ToolKind,
    pub uses_contract: bool,
}

impl<'a> Judge<'a> {
    /// Adds this book's finding on each action to `findings`.
    pub fn judge_all(&self, actions: &'a [Action], findings: &mut [Strictest<'a>]) {
        let has_options = actions.iter().any(|action| matches!(action.standing, Standing::Option { .. }));
        // The rules that won on each command, which may spell one of its options.
        let mut winners: Vec<(usize, &Entry)> = Vec::new();
        for (index, action) in actions.iter().enumerate() {
            let is_own = match &action.standing {
                Standing::Own => true,
                Standing::Covered => false,
                Standing::Option { step, option } => {
                    let own = &winners[winners.partition_point(|(command, _)| command < step)..];
                    let mut own = own.iter().take_while(|(command, _)| command == step);
                    !own.any(|(_, winner)| command::covers(winner, option, &action.deed))
                }
            };
            findings[index]
                .add(self.judge(&action.deed, is_own, |winner| winners.extend(has_options.then_some((index, winner)))));
        }
    }

    /// `is_own` is false for a deed that can only tighten.
    pub fn judge(&self, deed: &'a Deed, is_own: bool, on_winner: impl FnMut(&'a Entry)) -> Option<Finding<'a>> {
        if self.beyond.is_some() {
            let Deed::Touch(touch) = deed else { return None };
            return self.bounded(self.touch(touch, false));
        }
        let mut found = match deed {
            Deed::Tool => self.tool(is_own),
            Deed::Run(command) => self.command(command, is_own, on_winner),
            Deed::Compound(text) => self.compound(text),
            Deed::Change { .. } if is_own => self.change(),
            Deed::Touch(touch) => self.touch(touch, is_own),
            Deed::TouchUnknown(usage) if is_own => self.touch_unknown(*usage),
            Deed::Change { .. } | Deed::TouchUnknown(_) => Strictest::default(),
            Deed::Fetch(Some(address)) => self.by_rules(Category::Web, Subject::Url(address), is_own, Decision::Ask),
            Deed::Fetch(None) => {
                self.unknown(Category::Web, "the URL does not parse, or clients differ on what it means", false)
            }
            Deed::Unknown(Unknown { why, firm }) => self.unknown(Category::Command, why, *firm),
        };
        let writes = match deed {
            Deed::Run(command) => command.writes,
            Deed::Change { writes, .. } => *writes,
            Deed::Touch(touch) => touch.usage.changes(),
            Deed::TouchUnknown(usage) => usage.changes(),
            Deed::Tool | Deed::Compound(_) | Deed::Fetch(_) | Deed::Unknown(_) => false,
        };
        if writes && self.kind == ToolKind::Command {
            found.add(self.write_guard());
        }
        self.bounded(found)
    }

    /// What counts of a finding in this judge's role.
    fn bounded(&self, found: Strictest<'a>) -> Option<Finding<'a>> {
        match self.role {
            Role::Own => found.0,
            Role::Bound { via, .. } => found
                .0
                .filter(|finding| {
                    finding.decision == Decision::Deny
                        || matches!(finding.source, Source::Contract | Source::BrokenFile)
                })
                .map(|finding| Finding { via, ..finding }),
        }
    }

    /// The agent's rules of a category, then those of each `settings.json`.
    pub fn sets(&self, category: Category) -> impl Iterator<Item = (Source, &'a RuleSet)> + use<'a> {
        let own = self.agent.map(|agent| (Source::AgentRule, &agent.rules[category]));
        let tools = self.book.tool_rules.iter().map(move |rules| (Source::ToolRule, &rules[category]));
        own.into_iter().chain(tools).filter(|(_, set)| !set.is_empty())
    }

    fn by_rules(&self, category: Category, subject: Subject, is_own: bool, fallback: Decision) -> Strictest<'a> {
        let winners = self.sets(category).filter_map(|(source, set)| Some((source, set.winner(subject)?)));
        let counted = winners.filter(|(_, entry)| is_own || meets_covered(entry));
        let mut found: Strictest = counted.map(|(source, entry)| Finding::by_rule(source, &entry.rule)).collect();
        if is_own && found.0.is_none() {
            found.add(Finding::new(fallback, Source::Fallback));
        }
        found
    }

    fn tool(&self, is_own: bool) -> Strictest<'a> {
        let tool = &*tool_key(&self.call.tool);
        let mut found = Strictest::default();
        if is_own {
            let fallback = if self.call.read_only { Decision::Allow } else { Decision::Ask };
            found = self.by_rules(Category::Tool, Subject::Text(tool), true, fallback);
        } else {
            // A bare name in a `settings.json` can stop a tool that has a category of its own.
            let winners =
                self.book.tool_rules.iter().filter_map(|rules| rules[Category::Tool].winner(Subject::Text(tool)));
            let stopping = winners.filter(|entry| entry.decision() != Decision::Allow);
            stopping.for_each(|entry| found.add(Finding::by_rule(Source::ToolRule, &entry.rule)));
        }
        found.add(
            self.disabled(tool).map(|rule| Finding { rule, ..Finding::new(Decision::Deny, Source::DisabledTool) }),
        );
        found.add(self.book.missing(Governs::EveryCall).map(|message| Finding::firm_ask(Source::BrokenFile, message)));
        found
    }

    /// `Some` if the tool is off, with the line that says so unless the mode does.
    fn disabled(&self, tool: &str) -> Option<Option<&'a std::sync::Arc<Rule>>> {
        let by_mode = self.call.mode == Mode::Plan && matches!(tool, "filesystem.write" | "filesystem.edit");
        self.agent.and_then(|agent| agent.disabled(tool)).map(Some).or(by_mode.then_some(None))
    }

    pub fn write_guard(&self) -> Option<Finding<'a>> {
        let rule = self.disabled("filesystem.edit").and(self.disabled("filesystem.write"))?;
        Some(Finding { rule, ..Finding::new(Decision::Deny, Source::WriteGuard) })
    }

    /// What cannot be seen is at best an ask, and is denied where the catch-all denies.
    fn unknown(&self, category: Category, why: &'a str, firm: bool) -> Strictest<'a> {
        let mut found = Strictest(Some(Finding { firm, ..Finding::new(Decision::Ask, Source::Unknown).because(why) }));
        for (_, set) in self.sets(category) {
            let catch_all = set.catch_all().filter(|entry| entry.decision() != Decision::Allow);
            found.add(catch_all.map(|entry| Finding {
                firm: firm && entry.decision() == Decision::Ask,
                ..Finding::by_rule(Source::Unknown, &entry.rule).because(why)
            }));
            found.add(set.tightening().next().map(|(_, entry)| Finding { firm, ..might_match(entry, why) }));
        }
        found
    }
}

/// A deed that can only tighten meets every deny, and every ask but the catch-all.
fn meets_covered(entry: &Entry) -> bool {
    entry.decision() == Decision::Deny || entry.tightens_by_name()
}

fn might_match<'a>(entry: &'a Entry, why: &'a str) -> Finding<'a> {
    Finding { decision: Decision::Ask, ..Finding::by_rule(Source::Unknown, &entry.rule).because(why) }
}
