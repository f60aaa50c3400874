use assent_policy::printable;
use assent_proto::v1::event::Kind;
use assent_proto::v1::{Call, Decided, WorkspaceStatus};
use ratatui::style::{Color, Modifier};
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::text::{PLAIN, Page, clip};
use crate::fixture::{Inbox, ask, project, saved};
use crate::model::Update;

const AWKWARD: [&str; 14] =
    ["a", "word ", " ", "\n", "\r", "\t", "\x1b[2J", "\u{9b}", "\u{202e}", "漢", "e\u{301}", "👩‍💻", "&& ", "\u{7}"];

fn awkward(random: &mut fastrand::Rng) -> String {
    (0..random.usize(1..60)).map(|_| AWKWARD[random.usize(..AWKWARD.len())]).collect()
}

#[test]
fn an_ask_shows_who_asks_and_why() {
    let mut inbox = Inbox::with([ask("1", "cargo test && git push")]);
    inbox.assert_shows(&["9:59 build   shop       s1", "$ cargo test && git push", "git *  ~/bcode.toml:7"]);
}

#[test]
fn the_part_that_asked_stands_out_with_and_without_colour() {
    for colour in [true, false] {
        let mut inbox = Inbox::with([ask("1", "echo é && git push")]);
        inbox.look.colour = colour;
        let cells = inbox.draw().content;
        let marked = cells.iter().filter(|cell| cell.modifier.contains(Modifier::UNDERLINED));
        assert_eq!(marked.map(|cell| cell.symbol()).collect::<String>(), "git push");
        assert_eq!(cells.iter().any(|cell| cell.fg != Color::Reset), colour);
    }
}

#[test]
fn an_edit_shows_its_path_and_diff() {
    let mut edit = ask("1", "");
    let (paths, preview) = (vec!["/home/me/shop/a.rs".into()], "@@ -1 +1 @@\n-old\n+\tnew\n".into());
    edit.call = Some(Call { tool: "Edit".into(), paths, preview, ..edit.call.unwrap() });
    Inbox::with([edit]).assert_shows(&["edit  a.rs", "~/shop/a.rs", "│ -old", "│ +    new"]);
}

#[test]
fn a_line_break_differs_from_a_wrapped_line() {
    let command = format!("echo {} rm x\nrm y", "a".repeat(68));
    Inbox::with([ask("1", &command)]).assert_shows(&[" ↪rm x", "> rm y"]);
}

#[test]
fn a_broken_file_has_a_banner_and_its_whole_message() {
    let mut inbox = Inbox::with([]);
    let problems = vec!["/home/me/bcode.toml:3: unknown value\nwrite `allow`".to_string()];
    inbox.projects(["/a", "/b"].map(|path| WorkspaceStatus { problems: problems.clone(), ..project(path) }).into());
    inbox.assert_shows(&["! Broken file: ~/bcode.toml:3: unknown value"]);
    inbox.keys("4");
    inbox.assert_shows(&["write `allow`"]);
}

#[test]
fn the_help_fits_a_small_window() {
    let mut inbox = Inbox::with([]);
    inbox.keys("?");
    inbox.assert_shows(&["allow or deny, this once", "quit; the asks go on waiting"]);
}

#[test]
fn wrapping_keeps_every_character_and_clipping_leaves_a_sign() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let (text, width) = (awkward(&mut random), random.usize(4..50));
        let mut page = Page::new(width);
        page.wrap(Span::raw(""), "", [(&*text, PLAIN)]);
        assert_eq!(page.lines.iter().map(ToString::to_string).collect::<String>(), printable(&text));
        assert!(page.lines.iter().all(|line| line.width() <= width), "{text:?} in {width}");
        let clipped = clip(&text, width);
        assert!(clipped.width() <= width && (clipped == printable(&text) || clipped.ends_with('…')), "{text:?}");
    }
}

#[test]
fn no_text_reaches_any_screen_unescaped_at_any_size() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..60 {
        let text = awkward(&mut random);
        let it = || text.clone();
        let mut hostile = ask("1", &text);
        let call = hostile.call.as_mut().unwrap();
        (call.agent, call.session, call.workspace, call.cwd, call.preview) = (it(), it(), it(), it() + "x", it());
        hostile.verdict.as_mut().unwrap().parts[0].start = random.u32(..200);
        let mut inbox = Inbox::with([hostile]);
        inbox.size = (random.u16(1..140), random.u16(1..40));
        inbox.event(Kind::Decided(Decided { subject: it(), reason: it(), agent: it(), ..Decided::default() }));
        inbox.projects(vec![WorkspaceStatus { problems: vec![it()], ..project(&text) }]);
        inbox.update(Update::Rules(vec![saved("always", &text)]));
        inbox.update(Update::Review { directory: it(), files: vec![(it(), Ok(it()))] });
        for keys in ["", "\x1b", "m", "\x1b2", "3", "4", "?"] {
            inbox.keys(keys);
            inbox.update(Update::Failed { why: it(), undoing: None });
            assert!(inbox.draw().content.iter().all(|cell| printable(cell.symbol()) == cell.symbol()), "{text:?}");
        }
    }
}
