//! What can settle an ask without a person: a rule remembered for the session, then the mode.

use assent_shell::Standing;

use crate::action::{Action, Deed};
use crate::files::Node;
use crate::finding::{Finding, Strictest};
use crate::panel::Panel;
use crate::path::Place;
use crate::pattern::Subject;
use crate::{Category, Decision, Entry, Mode, Rules, Source, ToolKind};

impl<'a> Panel<'a> {
    pub fn settle(&self, actions: &[Action], findings: &mut [Strictest<'a>]) {
        for (action, found) in actions.iter().zip(findings) {
            if let Some(rules) = self.context.session {
                self.by_session(rules, action, actions, found);
            }
            if let Some(finding) = found.0.as_mut().filter(|finding| finding.decision == Decision::Ask) {
                let decision = match self.call.mode {
                    Mode::DontAsk => Decision::Deny,
                    _ if finding.firm => continue,
                    Mode::BypassPermissions => Decision::Allow,
                    Mode::AcceptEdits if self.edits_workspace(&action.deed) => Decision::Allow,
                    Mode::AcceptEdits | Mode::Default | Mode::Plan => continue,
                };
                (finding.decision, finding.mode) = (decision, Some(self.call.mode));
            }
        }
    }

    fn edits_workspace(&self, deed: &Deed) -> bool {
        let Deed::Touch(touch) = deed else { return false };
        let is_inside = |path| self.locator.workspace.relative(path).is_some();
        matches!(self.own.kind, ToolKind::Write | ToolKind::Edit)
            && touch.spots.iter().all(|spot| spot.path.node != Node::Unreadable && spot.path.readings().all(is_inside))
    }

    fn by_session(&self, rules: &'a Rules, action: &Action, actions: &[Action], found: &mut Strictest<'a>) {
        let Some(entry) = self.session_rule(rules, action).or_else(|| match action.standing {
            Standing::Option { step, .. } => {
                self.session_rule(rules, &actions[step]).filter(|entry| entry.pattern.is_exact)
            }
            _ => None,
        }) else {
            return;
        };
        let settles = found.0.is_some_and(|finding| {
            // `git *` was not meant for whatever `git "$VERB"` turns out to be.
            let is_seen = finding.source != Source::Unknown || entry.pattern.is_exact;
            finding.decision == Decision::Ask && !finding.firm && is_seen
        });
        match entry.decision() {
            Decision::Allow if settles => found.0 = Some(Finding::by_rule(Source::Session, &entry.rule)),
            Decision::Allow => {}
            Decision::Ask | Decision::Deny => found.add(Finding::by_rule(Source::Session, &entry.rule)),
        }
    }

    /// A deny counts if it matches any reading of the action, and an allow if it matches every reading of a path.
    pub fn session_rule(&self, rules: &'a Rules, action: &Action) -> Option<&'a Entry> {
        let strictest = |entries: &mut dyn Iterator<Item = &'a Entry>| {
            entries.max_by_key(|entry| (entry.decision(), entry.pattern.is_exact))
        };
        let commands = &rules[Category::Command];
        match &action.deed {
            Deed::Tool => rules[Category::Tool].winner(Subject::Text(&crate::tool_key(&self.call.tool))),
            Deed::Fetch(Some(address)) => rules[Category::Web].winner(Subject::Url(address)),
            Deed::Run(command) => {
                let certain = [&command.written].into_iter().chain(&command.spellings).filter_map(|spelling| {
                    let entry = commands.winner(Subject::Text(&spelling.text))?;
                    (entry.decision() != Decision::Allow || entry.pattern.head().len() >= spelling.wrapped)
                        .then_some(entry)
                });
                let disguised = command.bare.iter().filter_map(|text| commands.winner(Subject::Text(text)));
                strictest(&mut certain.chain(disguised.filter(|entry| entry.tightens_by_name())))
            }
            Deed::Touch(touch) if let Some(category) = touch.usage.category() => {
                let readings =
                    touch.spots.iter().flat_map(|spot| spot.path.readings().map(|path| (path, spot.by_name_only)));
                let winners: Vec<_> = readings
                    .map(|(path, by_name_only)| {
                        let place = Place::new(path, self.locator.workspace, self.locator.home);
                        (rules[category].winner(Subject::Path(&place)), by_name_only)
                    })
                    .collect();
                let is_whole = winners.iter().all(|(entry, by_name_only)| entry.is_some() || *by_name_only);
                let entry = strictest(&mut winners.into_iter().filter_map(|(entry, _)| entry));
                entry.filter(|entry| is_whole || entry.decision() != Decision::Allow)
            }
            // What has no category of its own is remembered by its exact text.
            _ => commands
                .winner(Subject::Text(&action.subject(self.call, &self.locator)))
                .filter(|entry| entry.pattern.is_exact),
        }
    }
}
