//! The inbox's state, and how the daemon's updates change it. No I/O, and the time is passed in.

mod answer;
mod keys;
mod list;
mod messages;
mod sight;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use assent_proto::v1::event::Kind;
use assent_proto::v1::{Ask, Call, Decided, Decision, Ended, ResolveReply, WorkspaceStatus};
use jiff::Timestamp;
use tui_input::Input;

pub use answer::{Answer, Form, Progress, Remember};
pub use list::{List, Row, project_name, subject, word};
pub use messages::{BREADTHS, Change, Proposals, Request, ReviewedFile, SCOPES, Update};
pub use sight::Pane;
use sight::{CHOSEN, IMPOSED, Sight};

/// How many decisions the feed keeps.
const FEED_LENGTH: usize = 1000;
/// How much of an ended ask it keeps.
const FEED_SUBJECT_BYTES: usize = 1024;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tab {
    #[default]
    Asks,
    Decisions,
    Rules,
    Projects,
}

impl Tab {
    pub const ALL: [Self; 4] = [Self::Asks, Self::Decisions, Self::Rules, Self::Projects];
}

pub enum Dialog {
    Help,
    Filter(Input),
    Answer(Box<Answer>),
    Review { directory: String, files: Vec<ReviewedFile> },
}

/// A line about what just happened. The next key clears it.
pub struct Notice {
    pub text: String,
    pub is_warning: bool,
}

#[derive(Default)]
pub struct Model {
    pub tab: Tab,
    pub lists: [List; Tab::ALL.len()],
    pub dialog: Option<Dialog>,
    pub notice: Option<Notice>,
    /// Why the daemon cannot be reached.
    pub offline: Option<String>,
    /// Describes a new ask that has not been announced yet.
    pub arrival: Option<String>,
    pub pane: Pane,
    pub sight: Sight,
    /// The window is too small to show what a key would act on.
    pub cramped: bool,
    pub quit: bool,
    undo: Vec<Change>,
    /// The asks that were answered here. Each stays listed until the daemon tells of its end, before or after its reply.
    sent: HashSet<String>,
}

impl Model {
    pub fn list(&self, tab: Tab) -> &List {
        &self.lists[tab as usize]
    }

    pub fn list_mut(&mut self, tab: Tab) -> &mut List {
        &mut self.lists[tab as usize]
    }

    pub fn selected(&self) -> Option<&Row> {
        self.list(self.tab).selected()
    }

    pub fn waiting(&self) -> usize {
        self.list(Tab::Asks).rows().len()
    }

    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub fn projects(&self) -> impl Iterator<Item = &WorkspaceStatus> {
        self.list(Tab::Projects)
            .rows()
            .iter()
            .filter_map(|row| if let Row::Project(it) = row { Some(it) } else { None })
    }

    /// The untrusted project to review: the selected ask's, or else the first.
    pub fn untrusted(&self) -> Option<&WorkspaceStatus> {
        let asking = match self.selected() {
            Some(Row::Ask(ask)) => ask.call.as_ref().map(|call| &call.workspace),
            _ => None,
        };
        self.projects().filter(|project| needs_trust(project)).min_by_key(|project| Some(&project.path) != asking)
    }

    /// Whether an update is worth a new frame. A busy feed is not, while another tab is open.
    pub fn shows(&self, update: &Update) -> bool {
        self.tab == Tab::Decisions || !matches!(update, Update::Event(Kind::Decided(_)))
    }

    /// The daemon sends no event for remembered rules, so their tab asks for them while it is open.
    pub fn refresh(&self) -> Option<Request> {
        (self.tab == Tab::Rules && self.offline.is_none()).then_some(Request::ListRules)
    }

    pub fn on_update(&mut self, update: Update, now: Timestamp) -> Option<Request> {
        let changes_rules = matches!(update, Update::Changed { .. });
        let before = self.target();
        self.apply(update, now);
        // Only the person opens a dialog, and what it acts on never changes by itself.
        self.retarget(&before, if self.dialog.is_some() { CHOSEN } else { IMPOSED });
        self.refresh().filter(|_| changes_rules)
    }

    /// Names what a key would act on.
    fn target(&self) -> String {
        match &self.dialog {
            None | Some(Dialog::Filter(_)) => format!("{:?} {:?}", self.tab, self.selected().map(Row::key)),
            Some(Dialog::Help) => "help".into(),
            Some(Dialog::Review { directory, .. }) => format!("review {directory}"),
            Some(Dialog::Answer(answer)) => match answer.form {
                Form::Message(_) => format!("message {}", answer.ask.id),
                Form::Remember(_) => format!("remember {:?}", answer.request()),
            },
        }
    }

    fn retarget(&mut self, before: &str, delay: std::time::Duration) {
        if self.target() != before {
            self.sight.restart(delay);
            self.pane = Pane::default();
        }
    }

    fn apply(&mut self, update: Update, now: Timestamp) {
        match update {
            Update::Event(Kind::Snapshot(snapshot)) => self.take_snapshot(snapshot.asks),
            Update::Event(Kind::Asked(ask)) => {
                let arrival = describe_arrival(&ask);
                if self.list_mut(Tab::Asks).put_ask(ask) {
                    self.arrival = arrival;
                }
            }
            Update::Event(Kind::Ended(ended)) => self.end(ended, now),
            Update::Event(Kind::Decided(decided)) => self.record(decided),
            Update::Event(Kind::Status(status)) => self.take_projects(status.workspaces, now),
            Update::Offline(why) => {
                self.take_snapshot(Vec::new());
                self.offline = Some(why);
            }
            Update::Resolved { id, subject, decision, outcome } => self.resolved(&id, &subject, decision, outcome),
            Update::Proposed { id, decision, proposals } => {
                if let Some(Answer { form: Form::Remember(remember), .. }) = self.answer_to(&id)
                    && remember.decision == decision
                    && remember.proposals.is_none()
                {
                    remember.offer(proposals);
                }
            }
            Update::Rules(rules) => self.list_mut(Tab::Rules).replace(rules.into_iter().map(Row::Rule)),
            Update::Changed { change, undoing: true } => self.tell(format!("Undone. {}", change.describe())),
            Update::Changed { change, undoing: false } => {
                self.tell(change.describe());
                self.undo.extend(change.inverse());
            }
            Update::Review { directory, files } => {
                self.dialog.get_or_insert(Dialog::Review { directory, files });
            }
            Update::Failed { why, undoing } => {
                self.warn(format!("That failed: {why}"));
                self.undo.extend(undoing);
            }
        }
    }

    fn take_snapshot(&mut self, asks: Vec<Ask>) {
        self.offline = None;
        self.sent.retain(|id| asks.iter().any(|ask| ask.id == *id));
        let known: HashSet<_> = self.list(Tab::Asks).rows().iter().map(Row::key).collect();
        if let Some(new) = asks.iter().rfind(|ask| !known.contains(&ask.id)) {
            self.arrival = describe_arrival(new);
        }
        if let Some(Dialog::Answer(answer)) = &mut self.dialog
            && !matches!(answer.progress, Progress::Ended(_))
            && !asks.iter().any(|ask| ask.id == answer.ask.id)
        {
            answer.progress = Progress::Ended("The daemon no longer holds it.".into());
        }
        self.list_mut(Tab::Asks).replace(asks.into_iter().map(|ask| Row::Ask(ask.into())));
    }

    fn take_projects(&mut self, mut projects: Vec<WorkspaceStatus>, now: Timestamp) {
        for project in &projects {
            if self.projects().any(|known| known.path == project.path && known.policy != project.policy) {
                self.record(Decided {
                    at: now.as_millisecond(),
                    workspace: project.path.clone(),
                    subject: "The policy changed".into(),
                    reason: format!("In force now: {}", project.files.join(", ")),
                    ..Decided::default()
                });
            }
        }
        projects.sort_by(|a, b| a.path.cmp(&b.path));
        self.list_mut(Tab::Projects).replace(projects.into_iter().map(Row::Project));
    }

    fn record(&mut self, decided: Decided) {
        self.list_mut(Tab::Decisions).push_front(Row::Decided(decided), FEED_LENGTH);
    }

    fn end(&mut self, Ended { id, decision, reason }: Ended, now: Timestamp) {
        let was_selected = matches!(self.selected(), Some(Row::Ask(ask)) if ask.id == id);
        let was_answered_here = self.sent.remove(&id);
        match self.answer_to(&id) {
            _ if was_answered_here => {}
            Some(answer) => answer.progress = Progress::Ended(reason.clone()),
            None if was_selected => self.tell(format!("That ask has ended. {reason}")),
            None => {}
        }
        if let Some(call) = self.list_mut(Tab::Asks).remove_ask(&id).and_then(|ask| ask.call) {
            let whole = subject(&call);
            let start = &whole[..whole.floor_char_boundary(FEED_SUBJECT_BYTES)];
            let (at, subject) = (now.as_millisecond(), [start, if start == whole { "" } else { "…" }].concat());
            let Call { agent, session, workspace, tool, .. } = call;
            self.record(Decided { at, agent, session, workspace, tool, subject, decision, reason });
        }
    }

    fn resolved(&mut self, id: &str, subject: &str, sent: Decision, outcome: Result<Box<ResolveReply>, String>) {
        if outcome.is_err() {
            self.sent.remove(id);
        }
        let is_waiting = self.list(Tab::Asks).find_ask(id).is_some();
        let ResolveReply { verdict, saved } = match (outcome, self.answer_to(id)) {
            (Ok(reply), _) => *reply,
            (Err(why), Some(answer)) if is_waiting => return answer.progress = Progress::Refused(why),
            (Err(why), Some(answer)) => return answer.progress = Progress::Ended(format!("Not answered: {why}")),
            (Err(why), None) => return self.warn(format!("Not answered: {why}")),
        };
        if self.answer_to(id).is_some() {
            self.dialog = None;
        }
        let verdict = verdict.unwrap_or_default();
        let done = if verdict.decision() == Decision::Allow { "Allowed" } else { "Denied" };
        let change = Change::Add(saved);
        let undo = change.clone().inverse();
        match undo {
            _ if verdict.decision() != sent => self.warn(format!("{done}, as the policy changed: {}", verdict.reason)),
            Some(_) => self.tell(format!("{done}. {}", change.describe())),
            None => self.tell(format!("{done}: {subject}")),
        }
        self.undo.extend(undo);
    }

    fn answer_to(&mut self, id: &str) -> Option<&mut Answer> {
        match &mut self.dialog {
            Some(Dialog::Answer(answer)) if answer.ask.id == id => Some(answer),
            _ => None,
        }
    }

    fn tell(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice { text: text.into(), is_warning: false });
    }

    fn warn(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice { text: text.into(), is_warning: true });
    }
}

/// A project with no policy files of its own gains nothing from trust.
pub fn needs_trust(project: &WorkspaceStatus) -> bool {
    !project.trusted && !project.project_files.is_empty()
}

/// Leaves out the call itself, which may hold a secret: notifications are kept, and shown on locked screens.
fn describe_arrival(ask: &Ask) -> Option<String> {
    ask.call.as_ref().map(|call| format!("{} in {} is waiting for you", call.agent, project_name(&call.workspace)))
}
