//! The list at the top of each tab.

use assent_policy::ToolKind;
use assent_proto::v1::{Ask, WorkspaceStatus};
use jiff::Timestamp;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;
use unicode_width::UnicodeWidthStr;

use super::text::{ASKING, BAD, BOLD, CHOSEN, DIM, GOOD, PLAIN, clip, decision_style};
use super::{Look, boxed};
use crate::model::{List, Row, Tab, needs_trust, project_name, subject, word};

/// Under this many seconds, an ask's countdown stands out.
const URGENT: i64 = 60;

/// Each column's heading and its width in an 80-column window. The last takes what is left.
fn columns(tab: Tab) -> &'static [(&'static str, usize)] {
    match tab {
        Tab::Asks => &[("Left", 5), ("Agent", 7), ("Project", 10), ("Session", 8), ("Wants", 5), ("", 0)],
        Tab::Decisions => &[("Time", 8), ("", 5), ("Agent", 7), ("Project", 10), ("Call", 5), ("", 0)],
        Tab::Rules => &[("Scope", 7), ("Agent", 7), ("Project", 10), ("Rule", 5), ("", 7), ("", 0)],
        Tab::Projects => &[("State", 11), ("Project", 0)],
    }
}

pub fn draw(frame: &mut Frame, area: Rect, tab: Tab, list: &mut List, look: &Look, now: Timestamp) {
    let (shown, position) = list.shown();
    let mut block = boxed("");
    if !list.filter().is_empty() {
        let filter = format!(" /{} hides {} ", clip(list.filter(), 30), list.rows().len() - shown.len());
        block = block.title(Span::styled(filter, ASKING));
    }
    if !shown.is_empty() {
        block = block.title_bottom(Line::from(format!(" {} of {} ", position + 1, shown.len())).right_aligned());
    }
    let inner = block.inner(area);
    let height = usize::from(inner.height).saturating_sub(1).max(1);
    list.top = list.top.min(shown.len().saturating_sub(height)).clamp((position + 1).saturating_sub(height), position);

    let width = usize::from(inner.width);
    let headings = columns(tab).iter().map(|(heading, _)| (heading.to_string(), DIM)).collect();
    let mut lines = vec![line(tab, headings, width, false)];
    for (place, &index) in shown.iter().enumerate().skip(list.top).take(height) {
        lines.push(line(tab, cells(&list.rows()[index], look, now), width, place == position));
    }
    frame.render_widget(Paragraph::new(lines).block(block), area);
}

fn line(tab: Tab, cells: Vec<(String, Style)>, width: usize, is_selected: bool) -> Line<'static> {
    let mut line = Line::from(if is_selected { "▸" } else { " " });
    for ((text, style), &(heading, narrow)) in cells.into_iter().zip(columns(tab)) {
        let left = width.saturating_sub(line.width() + 1);
        let column = match heading {
            _ if narrow == 0 => left,
            "Agent" | "Project" | "Session" => (narrow * width / 76).clamp(4, 2 * narrow),
            _ => narrow,
        };
        let text = clip(&text, column);
        let padding = " ".repeat(column.saturating_sub(text.width()));
        line.push_span(Span::styled(format!(" {text}{padding}"), if is_selected { PLAIN } else { style }));
    }
    line.style(if is_selected { CHOSEN } else { PLAIN })
}

fn cells(row: &Row, look: &Look, now: Timestamp) -> Vec<(String, Style)> {
    match row {
        Row::Ask(ask) => {
            let Some(call) = &ask.call else { return Vec::new() };
            vec![
                time_left(ask, now),
                (call.agent.clone(), PLAIN),
                (project_name(&call.workspace).into(), BOLD),
                (call.session.clone(), DIM),
                (verb(&call.tool).into(), DIM),
                (brief(&call.tool, &subject(call), &call.workspace, look), PLAIN),
            ]
        }
        Row::Decided(decided) => vec![
            (look.time(decided.at), DIM),
            (word(decided.decision()).into(), decision_style(decided.decision())),
            (decided.agent.clone(), PLAIN),
            (project_name(&decided.workspace).into(), BOLD),
            (if decided.tool.is_empty() { "" } else { verb(&decided.tool) }.into(), DIM),
            (brief(&decided.tool, &decided.subject, &decided.workspace, look), PLAIN),
        ],
        Row::Rule(rule) => vec![
            (rule.scope.clone(), PLAIN),
            (rule.agent.clone(), PLAIN),
            (if rule.workspace.is_empty() { "(all)" } else { project_name(&rule.workspace) }.into(), BOLD),
            (word(rule.decision()).into(), decision_style(rule.decision())),
            (rule.category.clone(), DIM),
            (rule.pattern.clone(), PLAIN),
        ],
        Row::Project(project) => vec![state(project), (look.path(&project.path), PLAIN)],
    }
}

/// A path in the project is shown from the project's root, where a narrow column still reaches its name.
fn brief(tool: &str, subject: &str, workspace: &str, look: &Look) -> String {
    match ToolKind::of(tool) {
        ToolKind::Read | ToolKind::Write | ToolKind::Edit => subject
            .strip_prefix(workspace)
            .and_then(|rest| rest.strip_prefix('/'))
            .map_or_else(|| look.path(subject), Into::into),
        ToolKind::Command | ToolKind::Web | ToolKind::Other => subject.into(),
    }
}

pub fn verb(tool: &str) -> &'static str {
    match ToolKind::of(tool) {
        ToolKind::Command => "run",
        ToolKind::Read => "read",
        ToolKind::Write => "write",
        ToolKind::Edit => "edit",
        ToolKind::Web => "fetch",
        ToolKind::Other => "use",
    }
}

fn time_left(ask: &Ask, now: Timestamp) -> (String, Style) {
    let seconds = ask.expires_at.saturating_sub(now.as_millisecond()).max(0) / 1000;
    let text = match seconds {
        ..3600 => format!("{:>2}:{:02}", seconds / 60, seconds % 60),
        3600..360_000 => format!("{:>2}h{:02}", seconds / 3600, seconds / 60 % 60),
        360_000.. => format!("{}d", seconds / 86_400),
    };
    (text, if seconds < URGENT { BAD.patch(BOLD) } else { PLAIN })
}

fn state(project: &WorkspaceStatus) -> (String, Style) {
    let (state, style) = match project {
        _ if !project.problems.is_empty() => ("broken file", BAD),
        _ if needs_trust(project) => ("untrusted", ASKING),
        _ if project.trusted => ("trusted", GOOD),
        _ => ("no files", DIM),
    };
    (state.into(), style)
}
