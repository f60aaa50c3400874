//! An inbox for tests: the model and the view, with a clock and a screen of its own.

use std::time::{Duration, Instant};

use assent_proto::v1::event::Kind;
use assent_proto::v1::*;
use crossterm::event::{Event, KeyCode};
use jiff::Timestamp;
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::Buffer;

use crate::model::{BREADTHS, Model, Proposals, Request, Row, SCOPES, Update};
use crate::view::{self, Look};

pub struct Inbox {
    pub model: Model,
    pub look: Look,
    pub size: (u16, u16),
    now: Instant,
}

impl Inbox {
    pub fn with(asks: impl IntoIterator<Item = Ask>) -> Self {
        let look = Look { home: Some("/home/me".into()), zone: jiff::tz::TimeZone::UTC, colour: true };
        let mut inbox = Self { model: Model::default(), look, size: (80, 24), now: Instant::now() };
        inbox.event(Kind::Snapshot(Asks { asks: asks.into_iter().collect() }));
        inbox
    }

    pub fn update(&mut self, update: Update) -> Option<Request> {
        self.model.on_update(update, Timestamp::UNIX_EPOCH)
    }

    pub fn event(&mut self, kind: Kind) {
        self.update(Update::Event(kind));
    }

    pub fn end(&mut self, id: &str) {
        self.event(Kind::Ended(Ended { id: id.into(), decision: Decision::Deny.into(), reason: "Timed out.".into() }));
    }

    pub fn projects(&mut self, workspaces: Vec<WorkspaceStatus>) {
        self.event(Kind::Status(Status { workspaces, ..Status::default() }));
    }

    pub fn draw(&mut self) -> Buffer {
        let mut terminal = Terminal::new(TestBackend::new(self.size.0, self.size.1)).unwrap();
        let frame = terminal.draw(|frame| view::draw(frame, &mut self.model, &self.look, Timestamp::UNIX_EPOCH));
        self.model.sight.drawn(self.now);
        frame.unwrap().buffer.clone()
    }

    pub fn screen(&mut self) -> String {
        let buffer = self.draw();
        let rows = buffer.content.chunks(buffer.area.width.into());
        rows.map(|row| row.iter().map(|cell| cell.symbol()).chain(["\n"]).collect::<String>()).collect()
    }

    #[track_caller]
    pub fn assert_shows(&mut self, texts: &[&str]) {
        let screen = self.screen();
        texts.iter().for_each(|text| assert!(screen.contains(text), "no `{text}` in\n{screen}"));
    }

    /// Draws, lets time pass, and sends the event.
    pub fn after(&mut self, milliseconds: u64, event: Event) -> Option<Request> {
        self.draw();
        self.now += Duration::from_millis(milliseconds);
        self.model.on_input(&event, self.now)
    }

    /// Presses a key after a good look.
    pub fn press(&mut self, code: KeyCode) -> Option<Request> {
        self.after(1000, Event::Key(code.into()))
    }

    /// Presses each key in turn, and returns the requests that they made.
    pub fn keys(&mut self, keys: &str) -> Vec<Request> {
        keys.chars().filter_map(|character| self.press(code(character))).collect()
    }

    pub fn selected(&self) -> String {
        self.model.selected().map(Row::key).unwrap_or_default()
    }

    /// Opens the form that remembers an allow. The rules' patterns name their breadth.
    pub fn remember(&mut self, refused: &[&str]) {
        let Some(Request::Propose(id, decision)) = self.press(KeyCode::Char('A')) else { panic!("no proposal") };
        let proposals: Proposals = SCOPES.map(|scope| {
            BREADTHS.map(|breadth| match refused.contains(&scope) {
                true => Proposal { rules: Vec::new(), refusal: "the contract asks every time".into() },
                false => Proposal { rules: vec![saved(scope, "literal"), saved(scope, breadth)], refusal: "".into() },
            })
        });
        self.update(Update::Proposed { id, decision, proposals: proposals.into() });
    }
}

fn code(character: char) -> KeyCode {
    match character {
        '\n' => KeyCode::Enter,
        '\t' => KeyCode::Tab,
        '\x1b' => KeyCode::Esc,
        character => KeyCode::Char(character),
    }
}

pub fn key(character: char) -> Event {
    Event::Key(code(character).into())
}

/// An ask whose last command, after any `&& `, is the one that asks.
pub fn ask(id: &str, command: &str) -> Ask {
    let start = command.rfind("&& ").map_or(0, |index| index + 3);
    let part = Part {
        action: "run".into(),
        subject: command[start..].into(),
        start: start as u32,
        end: command.len() as u32,
        decision: Decision::Ask.into(),
        reason: "a rule asks".into(),
        rule: Some(Rule { pattern: "git *".into(), file: "/home/me/bcode.toml".into(), line: 7, ..Rule::default() }),
        ..Part::default()
    };
    let call = Call {
        tool: "Bash".into(),
        command: command.into(),
        agent: "build".into(),
        workspace: "/home/me/shop".into(),
        session: "s1".into(),
        ..Call::default()
    };
    let verdict = Verdict { parts: vec![part], ..Verdict::default() };
    Ask { id: id.into(), call: Some(call), verdict: Some(verdict), asked_at: 0, expires_at: 599_000, callers: 1 }
}

pub fn saved(scope: &str, pattern: &str) -> SavedRule {
    SavedRule {
        scope: scope.into(),
        agent: "build".into(),
        category: "command".into(),
        pattern: pattern.into(),
        decision: Decision::Allow.into(),
        ..SavedRule::default()
    }
}

pub fn project(path: &str) -> WorkspaceStatus {
    WorkspaceStatus { path: path.into(), project_files: vec![format!("{path}/bcode.toml")], ..Default::default() }
}
