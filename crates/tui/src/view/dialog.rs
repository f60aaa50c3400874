//! The help, the review of a project, and the forms of an answer.

use ratatui::style::Modifier;
use ratatui::text::Span;

use super::Look;
use super::details::{reach, rule_pieces};
use super::text::{BAD, BOLD, CHOSEN, DIM, PLAIN, Page, label, with_cursor};
use crate::model::{Answer, BREADTHS, Form, Progress, Remember, ReviewedFile, SCOPES, word};

const KEYS: &[(&str, &[(&str, &str)])] = &[
    (
        "Answer",
        &[
            ("a  d", "allow or deny, this once"),
            ("m", "deny with a message for the agent"),
            ("A  D", "allow or deny, and remember it (r is A too)"),
        ],
    ),
    (
        "Remember",
        &[
            ("tab  s p a", "the scope: session, project or always"),
            ("← →", "narrower or wider rules"),
            ("↑ ↓  e  x", "pick a rule; edit its pattern; drop it"),
        ],
    ),
    (
        "Policy",
        &[
            ("t", "review an untrusted project's files, then trust it"),
            ("x", "revoke the selected rule, or a project's trust"),
            ("u", "undo the last change of rules or trust"),
        ],
    ),
    (
        "Move",
        &[
            ("↑ ↓  j k", "select a row; g and G for the first and last"),
            ("space  b", "scroll the details by a page; J and K by a line"),
            ("tab  1-4", "change tab"),
            ("/", "filter the list; esc shows all again"),
            ("q  ctrl-c", "quit; the asks go on waiting"),
        ],
    ),
];

pub fn help(page: &mut Page) -> String {
    for (group, keys) in KEYS {
        for (index, (key, meaning)) in keys.iter().enumerate() {
            let lead = Span::styled(format!("{:<10}", if index == 0 { group } else { "" }), DIM);
            page.wrap(lead, &" ".repeat(22), [(&*format!("{key:<12}"), BOLD), (*meaning, PLAIN)]);
        }
        page.gap();
    }
    page.lines.pop();
    "Keys".into()
}

pub fn review(page: &mut Page, directory: &str, files: &[ReviewedFile], look: &Look) -> String {
    page.say("Once trusted, this project's own policy files can allow calls, and so can later edits of them.", PLAIN);
    for (path, text) in files {
        page.gap();
        page.say(&look.path(path), BOLD);
        match text {
            Ok(text) => page.quote(text, |_| PLAIN),
            Err(why) => page.say(&format!("Cannot be shown: {why}"), BAD),
        }
    }
    page.mark_essential();
    format!("Trust {}?", look.path(directory))
}

/// Returns the form's title, and the line to keep in view.
pub fn answer(page: &mut Page, answer: &Answer, look: &Look) -> (String, usize) {
    let (title, focus) = match &answer.form {
        Form::Message(input) => {
            page.labelled(Span::styled("> ", DIM), with_cursor(input));
            ("Deny, and tell the agent why".into(), page.lines.len())
        }
        Form::Remember(it) => (format!("Remember: {}", word(it.decision)), remember(page, it, look)),
    };
    let trouble = match &answer.progress {
        Progress::Open | Progress::Sent => return (title, focus),
        Progress::Refused(why) => format!("Nothing was saved, and the ask still waits: {why}"),
        Progress::Ended(why) => format!("This ask has ended. {why}"),
    };
    page.gap();
    page.say(&trouble, BAD.patch(BOLD));
    (title, page.lines.len())
}

fn remember(page: &mut Page, remember: &Remember, look: &Look) -> usize {
    let Some(proposals) = &remember.proposals else {
        page.say("Working out the rules…", DIM);
        return 0;
    };
    choices(page, "Scope", SCOPES, remember.scope, |scope| remember.is_offered(scope));
    choices(page, "Breadth", BREADTHS, remember.breadth, |_| true);
    page.gap();
    let proposal = &proposals[remember.scope][remember.breadth];
    let mut focus = 0;
    for (index, rule) in proposal.rules.iter().enumerate() {
        let is_selected = index == remember.selected;
        let pattern = match &remember.editing {
            Some(input) if is_selected => with_cursor(input).to_vec(),
            _ => vec![(&*rule.pattern, BOLD)],
        };
        page.wrap(Span::raw(if is_selected { "▸ " } else { "  " }), " ↪", rule_pieces(rule).into_iter().chain(pattern));
        if is_selected {
            focus = page.lines.len();
        }
    }
    page.mark_essential();
    if let Some(rule) = proposal.rules.first() {
        page.gap();
        page.say(&reach(rule, look), PLAIN);
    }
    // Scopes that are refused for one reason share its line.
    let refusals = proposals.each_ref().map(|scope| &*scope[remember.breadth].refusal);
    for (index, why) in refusals.iter().enumerate().filter(|(_, why)| !why.is_empty()) {
        if !refusals[..index].contains(why) {
            let scopes: Vec<_> = SCOPES.iter().zip(refusals).filter(|(_, it)| it == why).map(|(it, _)| *it).collect();
            let style = if *why == proposal.refusal { BAD } else { DIM };
            page.say(&format!("Not offered ({}): {why}", scopes.join(", ")), style);
        }
    }
    focus
}

fn choices(page: &mut Page, heading: &str, names: [&str; 3], chosen: usize, is_offered: impl Fn(usize) -> bool) {
    let pieces: Vec<_> = (names.iter().enumerate())
        .map(|(index, name)| match index {
            _ if index == chosen => (format!("[{name}]"), CHOSEN),
            _ if is_offered(index) => (format!(" {name} "), PLAIN),
            _ => (format!(" {name} "), DIM.add_modifier(Modifier::CROSSED_OUT)),
        })
        .flat_map(|(text, style)| {
            let padding = " ".repeat(10 - text.len());
            [(text, style), (padding, PLAIN)]
        })
        .collect();
    page.labelled(label(heading), pieces.iter().map(|(text, style)| (&**text, *style)));
}
