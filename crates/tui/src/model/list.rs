//! The rows of one tab, with a filter and a selection that stays on its row while others come and go.

use std::collections::VecDeque;

use assent_policy::ToolKind;
use assent_proto::v1::{Ask, Call, Decided, Decision, SavedRule, WorkspaceStatus};

pub enum Row {
    Ask(Box<Ask>),
    Decided(Decided),
    Rule(SavedRule),
    Project(WorkspaceStatus),
}

impl Row {
    /// Tells the row from the others in its list, through changes of its state.
    pub fn key(&self) -> String {
        match self {
            Self::Ask(ask) => ask.id.clone(),
            Self::Decided(decided) => format!("{} {}", decided.at, decided.subject),
            Self::Rule(rule) => format!("{rule:?}"),
            Self::Project(project) => project.path.clone(),
        }
    }

    /// Whether each word of a lower-case filter occurs in the row.
    fn matches(&self, filter: &str) -> bool {
        if filter.is_empty() {
            return true;
        }
        let text = match self {
            Self::Ask(ask) => ask.call.as_ref().map_or_else(String::new, |call| {
                [&*call.agent, &call.workspace, &call.session, &call.tool, &subject(call)].join(" ")
            }),
            Self::Decided(it) => {
                [word(it.decision()), &it.agent, &it.workspace, &it.session, &it.tool, &it.subject].join(" ")
            }
            Self::Rule(it) => {
                [word(it.decision()), &it.scope, &it.agent, &it.workspace, &it.category, &it.pattern].join(" ")
            }
            Self::Project(project) => project.path.clone(),
        };
        let text = text.to_lowercase();
        filter.split_whitespace().all(|word| text.contains(word))
    }
}

pub fn word(decision: Decision) -> &'static str {
    match decision {
        Decision::Allow => "allow",
        Decision::Ask => "ask",
        Decision::Deny => "deny",
        Decision::Unspecified => "",
    }
}

/// A call's command, paths, URL or tool.
pub fn subject(call: &Call) -> std::borrow::Cow<'_, str> {
    match ToolKind::of(&call.tool) {
        ToolKind::Command => call.command.as_str().into(),
        ToolKind::Web => call.url.as_str().into(),
        ToolKind::Read | ToolKind::Write | ToolKind::Edit if !call.paths.is_empty() => call.paths.join(", ").into(),
        ToolKind::Read | ToolKind::Write | ToolKind::Edit | ToolKind::Other => call.tool.as_str().into(),
    }
}

/// The last component of a workspace's path.
pub fn project_name(workspace: &str) -> &str {
    workspace.rsplit('/').find(|name| !name.is_empty()).unwrap_or(workspace)
}

#[derive(Default)]
pub struct List {
    rows: VecDeque<Row>,
    /// A row that passes the filter, if any does.
    selected: Option<usize>,
    filter: String,
    /// The first row on screen, counted among those that pass the filter.
    pub top: usize,
}

impl List {
    pub fn rows(&self) -> &VecDeque<Row> {
        &self.rows
    }

    pub fn selected(&self) -> Option<&Row> {
        self.rows.get(self.selected?)
    }

    pub fn filter(&self) -> &str {
        &self.filter
    }

    /// The indexes of the rows that pass the filter, and which of those is selected.
    pub fn shown(&self) -> (Vec<usize>, usize) {
        let shown: Vec<_> = (0..self.rows.len()).filter(|&index| self.passes(index)).collect();
        let position = shown.partition_point(|&index| Some(index) < self.selected);
        (shown, position)
    }

    pub fn set_filter(&mut self, filter: &str) {
        self.filter = filter.to_lowercase();
        self.select_near(self.selected.unwrap_or(0));
    }

    pub fn step(&mut self, rows: isize) {
        let (shown, position) = self.shown();
        self.selected = shown.get(position.saturating_add_signed(rows)).or(shown.last()).copied();
    }

    pub fn replace(&mut self, rows: impl IntoIterator<Item = Row>) {
        let key = self.selected().map(Row::key);
        self.rows = rows.into_iter().collect();
        let same = key.and_then(|key| self.rows.iter().position(|row| row.key() == key));
        self.select_near(same.or(self.selected).unwrap_or(0));
    }

    /// Adds an ask at the end, or updates it in place. Says whether it is new.
    pub fn put_ask(&mut self, ask: Box<Ask>) -> bool {
        let known = self.find_ask(&ask.id);
        match known {
            Some(index) => self.rows[index] = Row::Ask(ask),
            None => self.rows.push_back(Row::Ask(ask)),
        }
        self.select_near(self.selected.unwrap_or(self.rows.len()));
        known.is_none()
    }

    pub fn remove_ask(&mut self, id: &str) -> Option<Box<Ask>> {
        let index = self.find_ask(id)?;
        let removed = self.rows.remove(index);
        self.select_near(self.selected.map_or(0, |selected| selected - usize::from(index < selected)));
        if let Row::Ask(ask) = removed? { Some(ask) } else { None }
    }

    pub fn find_ask(&self, id: &str) -> Option<usize> {
        self.rows.iter().position(|row| matches!(row, Row::Ask(ask) if ask.id == id))
    }

    /// Adds a row at the top and forgets those past `limit`. A selection at the top stays at the top.
    pub fn push_front(&mut self, row: Row, limit: usize) {
        let following = self.selected.is_none_or(|selected| !(0..selected).any(|index| self.passes(index)));
        let follows = following && row.matches(&self.filter);
        self.rows.push_front(row);
        self.rows.truncate(limit);
        match self.selected {
            _ if follows => self.selected = Some(0),
            Some(selected) => self.select_near(selected + 1),
            None => {}
        }
    }

    fn passes(&self, index: usize) -> bool {
        self.rows[index].matches(&self.filter)
    }

    fn select_near(&mut self, index: usize) {
        let index = index.min(self.rows.len());
        self.selected = (index..self.rows.len()).chain((0..index).rev()).find(|&index| self.passes(index));
    }
}
