//! The schema: each line of the log is one of these records.

use std::borrow::Cow;

use assent_policy::{Act, Call, Decision, Mode, Parent, Source, ToolKind};
use jiff::Timestamp;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value};

/// Rises when a field is removed or changes its meaning, but not when one is added.
pub const VERSION: u32 = 1;

/// One line of the log.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[expect(clippy::large_enum_variant, reason = "nearly every record is a decision, and none is kept for long")]
pub enum Record<'a> {
    Decided(Decided<'a>),
    Ended(Ended<'a>),
    Event(Event),
}

impl<'a> Record<'a> {
    /// None for a damaged line, or one of a later version.
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        let line = str::from_utf8(line).ok()?;
        // Trying the commonest kind first spares a pass to find the kind.
        let (version, record) = match serde_json::from_str::<Decided>(line) {
            Ok(decided) if decided.event == "decision" => (decided.v, Self::Decided(decided)),
            _ => match serde_json::from_str::<Event>(line).ok()? {
                event if event.event == "decision" => return None,
                event if event.event == "ending" => (event.v, Self::Ended(serde_json::from_str(line).ok()?)),
                event => (event.v, Self::Event(event)),
            },
        };
        (version == VERSION).then_some(record)
    }
}

/// A call and its verdict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decided<'a> {
    pub v: u32,
    pub event: &'a str,
    #[serde(serialize_with = "in_milliseconds")]
    pub time: Timestamp,
    #[serde(borrow)]
    pub id: Cow<'a, str>,
    #[serde(borrow)]
    pub agent: Cow<'a, str>,
    #[serde(borrow)]
    pub session: Cow<'a, str>,
    #[serde(borrow)]
    pub workspace: Cow<'a, str>,
    #[serde(borrow)]
    pub tool: Cow<'a, str>,
    /// The command, path or URL, or else the tool's name.
    #[serde(borrow)]
    pub subject: Cow<'a, str>,
    pub decision: Decision,
    pub source: Source,
    #[serde(borrow)]
    pub rule: Option<LoggedRule<'a>>,
    #[serde(borrow)]
    pub reason: Cow<'a, str>,
    #[serde(borrow)]
    pub policy: Cow<'a, str>,
    pub duration_us: u64,
    /// Left out where it is the workspace.
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub cwd: Cow<'a, str>,
    /// Left out where the subject is the only path.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub paths: Option<Vec<Cow<'a, str>>>,
    /// Left out where it is the subject.
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub url: Cow<'a, str>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub mode: Mode,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parents: Vec<Parent>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub read_only: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub firm: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub by_mode: bool,
    /// A secret was taken out of the call.
    #[serde(default, skip_serializing_if = "is_default")]
    pub masked: bool,
    /// A heredoc's body, or the end of a very long text, was taken out of the call.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cut: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Cow<'a, str>>,
    /// Left out where the call is its own only part.
    #[serde(borrow, default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<LoggedPart<'a>>,
    /// How many further parts a very long call had.
    #[serde(default, skip_serializing_if = "is_default")]
    pub more_parts: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LoggedRule<'a> {
    #[serde(borrow)]
    pub pattern: Cow<'a, str>,
    #[serde(borrow)]
    pub file: Cow<'a, str>,
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LoggedPart<'a> {
    pub action: Act,
    #[serde(borrow)]
    pub subject: Cow<'a, str>,
    pub decision: Decision,
    pub source: Source,
    #[serde(borrow, default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<LoggedRule<'a>>,
    /// Left out where the source and the rule say it all.
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub reason: Cow<'a, str>,
}

/// The end of a call that waited.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ended<'a> {
    pub v: u32,
    pub event: &'a str,
    #[serde(serialize_with = "in_milliseconds")]
    pub time: Timestamp,
    /// The id of the decision that asked.
    #[serde(borrow)]
    pub ask: Cow<'a, str>,
    /// Not named `decision`, so that counting that field counts each call once.
    pub outcome: Decision,
    pub how: How,
    #[serde(borrow)]
    pub by: Cow<'a, str>,
    pub waited_ms: u64,
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub message: Cow<'a, str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum How {
    Answered,
    /// A change of policy decided it.
    Settled,
    TimedOut,
    /// Its caller left.
    Withdrawn,
    Shutdown,
    QueueFull,
}

/// Anything else that happened, such as a reload.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub v: u32,
    pub event: String,
    #[serde(serialize_with = "in_milliseconds")]
    pub time: Timestamp,
    #[serde(flatten)]
    pub fields: Map<String, Value>,
}

impl Event {
    pub(crate) fn now(event: &str, fields: Map<String, Value>) -> Self {
        Self { v: VERSION, event: event.into(), time: Timestamp::now(), fields }
    }
}

impl Decided<'_> {
    /// The call as it was judged, but with a mark for whatever was `masked` or `cut`.
    pub fn call(&self) -> Call {
        let mut call = Call {
            tool: self.tool.to_string(),
            paths: self.paths.iter().flatten().map(Cow::to_string).collect(),
            url: self.url.to_string(),
            read_only: self.read_only,
            workspace: self.workspace.to_string(),
            cwd: self.cwd().into(),
            agent: self.agent.to_string(),
            mode: self.mode,
            session: self.session.to_string(),
            parents: self.parents.clone(),
            ..Call::default()
        };
        match call.kind() {
            ToolKind::Command => call.command = self.subject.to_string(),
            ToolKind::Web => call.url = self.subject.to_string(),
            ToolKind::Read | ToolKind::Write | ToolKind::Edit if self.paths.is_none() => {
                call.paths.push(self.subject.to_string());
            }
            _ => {}
        }
        call
    }

    pub fn cwd(&self) -> &str {
        if self.cwd.is_empty() { &self.workspace } else { &self.cwd }
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A fixed width lets times be compared as text.
fn in_milliseconds<S: Serializer>(time: &Timestamp, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&format_args!("{time:.3}"))
}
