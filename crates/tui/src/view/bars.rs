//! The lines around the panes: tabs and banners above, the notice and the keys below.

use std::collections::BTreeSet;

use ratatui::text::{Line, Span};

use super::Look;
use super::text::{ASKING, BAD, BOLD, CHOSEN, DIM, PLAIN, Page, clip, with_cursor};
use crate::model::{Answer, Dialog, Form, Model, Progress, Remember, Row, Tab, needs_trust};

/// The most lines that a warning takes.
const WARNING_LINES: usize = 2;

pub fn above(model: &Model, width: usize, look: &Look) -> Vec<Line<'static>> {
    let mut lines = vec![tabs(model)];
    let mut banner = |text: &str, advice: &str, style| {
        let text = clip(text, width.saturating_sub(advice.len() + 5));
        lines.push(Line::from(vec![Span::styled(format!(" ! {text}"), style), Span::raw(format!("  {advice}"))]));
    };
    if let Some(why) = &model.offline {
        banner(why, "Reconnecting", BAD.patch(BOLD));
        return lines;
    }
    let problems: BTreeSet<_> = model.projects().flat_map(|project| &project.problems).collect();
    if let Some(first) = problems.first().and_then(|problem| problem.lines().next()) {
        let count = if problems.len() == 1 { "Broken file".into() } else { format!("{} broken files", problems.len()) };
        banner(&format!("{count}: {}", look.path(first)), "4 shows it", BAD.patch(BOLD));
    }
    if let Some(project) = model.untrusted() {
        banner(&format!("Not trusted yet: {}", look.path(&project.path)), "t reviews it", ASKING);
    }
    lines
}

fn tabs(model: &Model) -> Line<'static> {
    let mut line = Line::from(" ");
    for tab in Tab::ALL {
        let count = if tab == Tab::Asks { model.waiting() } else { 0 };
        let name = if count == 0 { format!("{tab:?}") } else { format!("{tab:?} ({count})") };
        let style = match count {
            _ if tab == model.tab => CHOSEN,
            0 => PLAIN,
            _ => ASKING,
        };
        line.push_span(Span::styled(format!(" {} ", tab as usize + 1), if tab == model.tab { CHOSEN } else { DIM }));
        line.push_span(Span::styled(format!("{name} "), style));
    }
    line
}

pub fn below(model: &Model, width: usize) -> Vec<Line<'static>> {
    let mut page = Page::new(width);
    match (&model.dialog, &model.notice) {
        (Some(Dialog::Filter(input)), _) => page.labelled(Span::styled(" /", BOLD), with_cursor(input)),
        (_, Some(notice)) if notice.is_warning => {
            // Wrapping at spaces wastes some of each line.
            let text = clip(&notice.text, WARNING_LINES * width * 5 / 6);
            page.labelled(Span::raw(" "), [(&*text, BAD.patch(BOLD))]);
        }
        (_, Some(notice)) => page.say(&format!(" {}", clip(&notice.text, width - 1)), PLAIN),
        (_, None) => page.say("", PLAIN),
    }
    page.lines.push(hints(&keys(model), width));
    page.lines
}

/// The keys that work now. The last is the way out, or the way to the rest.
fn keys(model: &Model) -> Vec<(&'static str, &'static str)> {
    let mut keys = match (&model.dialog, model.selected()) {
        (Some(Dialog::Help), _) => return vec![("esc", "close")],
        (Some(Dialog::Filter(_)), _) => return vec![("enter", "keep the filter"), ("esc", "clear it")],
        (Some(Dialog::Review { .. }), _) => return vec![("y", "trust it"), ("space", "read on"), ("esc", "not now")],
        (Some(Dialog::Answer(answer)), _) => return answer_keys(answer),
        (None, Some(Row::Ask(_))) => {
            vec![("a", "allow"), ("d", "deny"), ("m", "deny with message"), ("A/D", "remember")]
        }
        (None, Some(Row::Rule(_))) => vec![("x", "revoke")],
        (None, Some(Row::Project(project))) if project.trusted => vec![("x", "stop trusting")],
        (None, Some(Row::Project(project))) if needs_trust(project) => vec![("t", "review and trust")],
        (None, Some(Row::Decided(_) | Row::Project(_)) | None) => Vec::new(),
    };
    keys.extend(model.can_undo().then_some(("u", "undo")));
    keys.extend([("/", "filter"), ("q", "quit"), ("?", "keys")]);
    keys
}

fn answer_keys(answer: &Answer) -> Vec<(&'static str, &'static str)> {
    let mut keys = match (&answer.progress, &answer.form) {
        (Progress::Ended(_) | Progress::Sent, _) => return vec![("esc", "close")],
        (_, Form::Message(_)) => vec![("enter", "deny")],
        (_, Form::Remember(Remember { editing: Some(_), .. })) => vec![("enter", "keep this pattern")],
        (_, Form::Remember(remember)) if !remember.is_offered(remember.scope) => vec![("tab", "scope")],
        (_, Form::Remember(remember)) => {
            let mut keys = vec![("enter", "save"), ("tab", "scope"), ("←→", "breadth"), ("e", "edit")];
            if remember.proposal().is_some_and(|proposal| proposal.rules.len() > 1) {
                keys.extend([("↑↓", "pick"), ("x", "drop")]);
            }
            keys
        }
    };
    keys.push(("esc", "cancel"));
    keys
}

/// As many keys as fit, and always the last.
fn hints(keys: &[(&'static str, &'static str)], width: usize) -> Line<'static> {
    let hint = |&(key, meaning): &(&'static str, &'static str)| {
        Line::from(vec![Span::raw(" "), Span::styled(key, BOLD), Span::styled(format!(" {meaning} "), DIM)])
    };
    let Some((last, others)) = keys.split_last() else { return Line::default() };
    let last = hint(last);
    let mut line = Line::default();
    for hint in others.iter().map(hint) {
        if line.width() + hint.width() + last.width() <= width {
            line.extend(hint);
        }
    }
    line.extend(last);
    line
}
