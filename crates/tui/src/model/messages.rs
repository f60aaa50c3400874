//! What passes between the model and the connection.

use assent_proto::v1::{Decision, Proposal, ResolveReply, ResolveRequest, SavedRule, WorkspaceStatus, event};

/// From the briefest to the most lasting.
pub const SCOPES: [&str; 3] = ["session", "project", "always"];
/// From the narrowest to the widest.
pub const BREADTHS: [&str; 3] = ["exact", "usual", "wide"];

/// By scope, then by breadth. All are fetched at once, so the rules on screen always belong to the choices on screen.
pub type Proposals = [[Proposal; BREADTHS.len()]; SCOPES.len()];

/// A file's path, with its text or why it cannot be shown.
pub type ReviewedFile = (String, Result<String, String>);

#[derive(Debug, PartialEq)]
pub enum Request {
    /// An answer, and the subject of its ask.
    Resolve(ResolveRequest, String),
    Propose(String, Decision),
    ListRules,
    Change {
        change: Change,
        undoing: bool,
    },
    Review(WorkspaceStatus),
}

#[derive(Debug)]
pub enum Update {
    Event(event::Kind),
    Offline(String),
    Resolved {
        id: String,
        subject: String,
        decision: Decision,
        outcome: Result<Box<ResolveReply>, String>,
    },
    Proposed {
        id: String,
        decision: Decision,
        proposals: Box<Proposals>,
    },
    Rules(Vec<SavedRule>),
    /// What the daemon really changed.
    Changed {
        change: Change,
        undoing: bool,
    },
    Review {
        directory: String,
        files: Vec<ReviewedFile>,
    },
    /// A failed undo comes back, so that it can be tried again.
    Failed {
        why: String,
        undoing: Option<Change>,
    },
}

/// A change of policy that can be undone.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Add(Vec<SavedRule>),
    Remove(Vec<SavedRule>),
    Trust(String, bool),
}

impl Change {
    /// `None` if nothing changed.
    pub fn inverse(self) -> Option<Self> {
        match self {
            Self::Add(rules) | Self::Remove(rules) if rules.is_empty() => None,
            Self::Add(rules) => Some(Self::Remove(rules)),
            Self::Remove(rules) => Some(Self::Add(rules)),
            Self::Trust(directory, trusted) => Some(Self::Trust(directory, !trusted)),
        }
    }

    pub fn describe(&self) -> String {
        let name = |rules: &[SavedRule]| match rules {
            [rule] => format!("the rule `{}`", rule.pattern),
            rules => format!("{} rules", rules.len()),
        };
        match self {
            Self::Add(rules) => format!("Saved {}.", name(rules)),
            Self::Remove(rules) => format!("Removed {}.", name(rules)),
            Self::Trust(directory, true) => format!("Now trusting {directory}."),
            Self::Trust(directory, false) => format!("No longer trusting {directory}."),
        }
    }
}
