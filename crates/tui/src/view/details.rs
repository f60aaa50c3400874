//! Everything about the selected row.

use std::path::Path;

use assent_policy::ToolKind;
use assent_proto::v1::{Ask, Call, Decided, Decision, Part, Rule, SavedRule, Verdict, WorkspaceStatus};
use ratatui::style::{Modifier, Style};
use ratatui::text::Span;

use super::Look;
use super::table::verb;
use super::text::{ASKING, BAD, BOLD, DIM, GOOD, PLAIN, Page, clip, decision_style, label, plural};
use crate::model::{Row, needs_trust, project_name, word};

const HIGHLIGHT: Style = ASKING.add_modifier(Modifier::UNDERLINED);
/// The most parts that are explained before a long command; the rest follow it.
const PARTS_FIRST: usize = 2;

/// Fills a page that shows `height` lines at a time, and returns its title.
pub fn row(page: &mut Page, row: &Row, height: usize, look: &Look) -> String {
    match row {
        Row::Ask(it) => ask(page, it, height, look),
        Row::Decided(it) => decided(page, it, look),
        Row::Rule(it) => saved_rule(page, it, look),
        Row::Project(it) => project(page, it, look),
    }
}

pub fn ask(page: &mut Page, ask: &Ask, height: usize, look: &Look) -> String {
    let (Some(call), Some(verdict)) = (&ask.call, &ask.verdict) else { return String::new() };
    let asking: Vec<_> = verdict.parts.iter().filter(|part| part.decision() != Decision::Allow).collect();
    let mut action = Page::new(page.width);
    arguments(&mut action, call, &asking, look);

    // A long command must not push the cause of the ask off the screen.
    let is_long = action.lines.len() > height.saturating_sub(4).max(3);
    let (before, after) = asking.split_at(if is_long { asking.len().min(PARTS_FIRST) } else { 0 });
    causes(page, before, call, look);
    page.gap();
    page.lines.append(&mut action.lines);
    page.mark_essential();
    if !call.cwd.is_empty() && call.cwd != call.workspace {
        page.wrap(Span::styled("  in ", DIM), "     ", [(&*look.path(&call.cwd), DIM)]);
    }
    page.gap();
    causes(page, after, call, look);
    if asking.is_empty() {
        why(page, &verdict.reason, verdict.rule.as_ref(), look);
    }
    page.gap();
    preview(page, &call.preview);
    page.gap();
    context(page, ask, call, verdict, look);
    format!("{} in {} wants to {}", clip(&call.agent, 20), clip(project_name(&call.workspace), 24), verb(&call.tool))
}

/// Every argument that the call has, whatever its tool.
fn arguments(page: &mut Page, call: &Call, asking: &[&Part], look: &Look) {
    let kind = ToolKind::of(&call.tool);
    let mut item = |text: &str, style| page.wrap(Span::raw("  "), " ↪", [(text, style)]);
    if kind == ToolKind::Other || (call.command.is_empty() && call.url.is_empty() && call.paths.is_empty()) {
        item(&call.tool, ASKING);
    }
    if !call.url.is_empty() {
        item(&call.url, ASKING);
    }
    call.paths.iter().for_each(|path| item(&look.path(path), ASKING));
    if !call.command.is_empty() {
        command(page, &call.command, asking);
    }
}

/// `$` starts the command, `>` marks a line break in it and `↪` one that the window made.
fn command(page: &mut Page, text: &str, asking: &[&Part]) {
    let mut asks = vec![false; text.len()];
    for part in asking {
        if let Some(bytes) = asks.get_mut(part.start as usize..(part.end as usize).min(text.len())) {
            bytes.fill(true);
        }
    }
    let mut offset = 0;
    for line in text.strip_suffix('\n').unwrap_or(text).split('\n') {
        let mut pieces = Vec::new();
        let mut start = 0;
        for end in line.char_indices().map(|(index, character)| index + character.len_utf8()) {
            if end == line.len() || asks[offset + end] != asks[offset + start] {
                pieces.push((&line[start..end], if asks[offset + start] { HIGHLIGHT } else { PLAIN }));
                start = end;
            }
        }
        page.wrap(Span::styled(if offset == 0 { "$ " } else { "> " }, DIM), " ↪", pieces);
        offset += line.len() + 1;
    }
}

/// Parts that ask for one reason share it.
fn causes(page: &mut Page, parts: &[&Part], call: &Call, look: &Look) {
    for alike in parts.chunk_by(|a, b| (&a.reason, &a.rule) == (&b.reason, &b.rule)) {
        for (index, part) in alike.iter().filter(|part| !is_whole(call, &part.subject)).enumerate() {
            // A command is on the page in full. A path may not be, since it has been resolved.
            let subject = match &*part.action {
                "run" | "unknown" => clip(&part.subject, page.width.saturating_sub(10 + part.action.len())),
                _ => look.path(&part.subject),
            };
            let pieces = [(&*part.action, PLAIN), (" ", PLAIN), (&*subject, BOLD)];
            page.labelled(label(if index == 0 { "Asks to" } else { "" }), pieces);
        }
        why(page, &alike[0].reason, alike[0].rule.as_ref(), look);
    }
}

/// Whether a part's subject would only repeat the call.
fn is_whole(call: &Call, subject: &str) -> bool {
    [&*call.command, &call.url, &call.tool].contains(&subject)
        || matches!(&call.paths[..], [path] if Path::new(&call.cwd).join(path) == Path::new(&call.workspace).join(subject))
}

fn why(page: &mut Page, reason: &str, rule: Option<&Rule>, look: &Look) {
    page.field("Why", reason);
    let Some(rule) = rule else { return };
    if !reason.contains(&rule.reason) {
        page.field("", &rule.reason);
    }
    let line = if rule.line == 0 { String::new() } else { format!(":{}", rule.line) };
    let place = format!("  {}{line}", look.path(&rule.file));
    page.labelled(label("Rule"), [(&*rule.pattern, PLAIN), (&*place, DIM)]);
}

fn preview(page: &mut Page, text: &str) {
    let is_diff = text.lines().any(|line| line.starts_with("@@"))
        || text.lines().all(|line| line.is_empty() || line.starts_with(['+', '-', ' ']));
    page.quote(text, |line| match line.as_bytes() {
        _ if !is_diff => PLAIN,
        [b'@', b'@', ..] => DIM,
        [b'+', ..] => GOOD,
        [b'-', ..] => BAD,
        _ => PLAIN,
    });
}

fn context(page: &mut Page, ask: &Ask, call: &Call, verdict: &Verdict, look: &Look) {
    page.field("Project", &look.path(&call.workspace));
    page.field("Session", &call.session);
    page.field("Mode", &call.mode);
    for parent in &call.parents {
        page.field("Parent", format!("{} {}", parent.agent, look.path(&parent.workspace)).trim());
    }
    if ask.callers > 1 {
        page.field("Callers", &format!("{} get this answer", plural(ask.callers as usize, "identical call")));
    }
    verdict.notes.iter().for_each(|note| page.field("Note", note));
}

fn decided(page: &mut Page, decided: &Decided, look: &Look) -> String {
    for line in decided.subject.split('\n') {
        page.wrap(Span::raw("  "), " ↪", [(line, BOLD)]);
    }
    page.gap();
    page.labelled(
        label(word(decided.decision())).style(decision_style(decided.decision())),
        [(&*decided.reason, PLAIN)],
    );
    page.field("Tool", &decided.tool);
    page.field("Agent", &decided.agent);
    page.field("Project", &look.path(&decided.workspace));
    page.field("Session", &decided.session);
    look.time(decided.at)
}

pub fn rule_pieces(rule: &SavedRule) -> [(&str, Style); 4] {
    [(word(rule.decision()), decision_style(rule.decision())), (" ", PLAIN), (&rule.category, DIM), (" ", PLAIN)]
}

/// Whom a rule covers, and for how long.
pub fn reach(rule: &SavedRule, look: &Look) -> String {
    let (agent, project) = (&rule.agent, look.path(&rule.workspace));
    match &*rule.scope {
        "session" => format!("For {agent} in session {} of {project}, until the daemon stops.", rule.session),
        "project" => format!("For {agent} in {project}, from now on."),
        _ => format!("For {agent} in every project, from now on."),
    }
}

fn saved_rule(page: &mut Page, rule: &SavedRule, look: &Look) -> String {
    page.wrap(Span::raw("  "), " ↪", rule_pieces(rule).into_iter().chain([(&*rule.pattern, BOLD)]));
    page.gap();
    page.say(&reach(rule, look), PLAIN);
    page.field("File", &look.path(&rule.file));
    "Remembered rule".into()
}

fn project(page: &mut Page, project: &WorkspaceStatus, look: &Look) -> String {
    for problem in &project.problems {
        problem.lines().for_each(|line| page.say(line, BAD));
        page.gap();
    }
    if needs_trust(project) {
        page.say("Not trusted: its own files can make the policy stricter, but allow nothing.", ASKING);
        page.gap();
    }
    project.warnings.iter().for_each(|warning| page.field("Warning", warning));
    for (index, file) in project.files.iter().enumerate() {
        page.field(if index == 0 { "In force" } else { "" }, &look.path(file));
    }
    if project.files.is_empty() {
        page.field("In force", "the built-in rules");
    }
    page.field("Policy", &project.policy);
    look.path(&project.path)
}
