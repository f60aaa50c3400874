//! What each key does.

use std::time::Instant;

use assent_proto::v1::{Ask, Decision, ResolveRequest};
use crossterm::event::{Event, KeyCode, KeyModifiers};
use tui_input::Input;

use super::answer::type_into;
use super::sight::CHOSEN;
use super::{Answer, Change, Dialog, Form, Model, Progress, Remember, Request, Row, Tab, needs_trust, subject};

impl Model {
    pub fn on_input(&mut self, event: &Event, now: Instant) -> Option<Request> {
        let key = match event {
            Event::Key(key) if key.modifiers == KeyModifiers::CONTROL && key.code == KeyCode::Char('c') => {
                self.quit = true;
                return None;
            }
            // Ctrl-A is not `a`. Such keys still reach a text field, through the event.
            Event::Key(key) if key.modifiers.difference(KeyModifiers::SHIFT).is_empty() => key.code,
            Event::Key(_) | Event::Paste(_) => KeyCode::Null,
            Event::Resize(..) => {
                self.sight.restart(CHOSEN);
                return None;
            }
            Event::FocusGained | Event::FocusLost | Event::Mouse(_) => return None,
        };
        self.notice = None;
        let before = self.target();
        let request = match self.dialog.take() {
            None => self.on_list_key(key, now),
            Some(dialog) => self.on_dialog_key(dialog, key, event, now),
        };
        if let Some(Request::Resolve(answer, _)) = &request {
            self.sent.insert(answer.id.clone());
        }
        self.retarget(&before, CHOSEN);
        request
    }

    fn on_list_key(&mut self, key: KeyCode, now: Instant) -> Option<Request> {
        let (tab, tabs) = (self.tab, Tab::ALL.len());
        match key {
            KeyCode::Char('q') => self.quit = true,
            KeyCode::Char('?') => self.dialog = Some(Dialog::Help),
            KeyCode::Char('/') => self.dialog = Some(Dialog::Filter(self.list(tab).filter().into())),
            KeyCode::Esc if self.list(tab).filter().is_empty() => self.tab = Tab::Asks,
            KeyCode::Esc => self.list_mut(tab).set_filter(""),
            KeyCode::Char(digit @ '1'..='4') => return self.open(digit as usize - '1' as usize),
            KeyCode::Tab | KeyCode::Right | KeyCode::Char('l') => return self.open((tab as usize + 1) % tabs),
            KeyCode::BackTab | KeyCode::Left | KeyCode::Char('h') => {
                return self.open((tab as usize + tabs - 1) % tabs);
            }
            KeyCode::Down | KeyCode::Char('j') => self.list_mut(tab).step(1),
            KeyCode::Up | KeyCode::Char('k') => self.list_mut(tab).step(-1),
            KeyCode::Home | KeyCode::Char('g') => self.list_mut(tab).step(isize::MIN),
            KeyCode::End | KeyCode::Char('G') => self.list_mut(tab).step(isize::MAX),
            KeyCode::Char('a') => return self.answer(Decision::Allow, now),
            KeyCode::Char('d') => return self.answer(Decision::Deny, now),
            KeyCode::Char('m') => return self.begin(Form::Message(Input::default())),
            KeyCode::Char('A' | 'r') => return self.begin(Form::Remember(Remember::new(Decision::Allow))),
            KeyCode::Char('D') => return self.begin(Form::Remember(Remember::new(Decision::Deny))),
            KeyCode::Char('x') | KeyCode::Delete => return self.revoke(now),
            KeyCode::Char('t') => return self.review(),
            KeyCode::Char('u') => return self.undo_last(),
            key => self.scroll(key),
        }
        None
    }

    /// The dialog closes unless it is put back.
    fn on_dialog_key(&mut self, dialog: Dialog, key: KeyCode, event: &Event, now: Instant) -> Option<Request> {
        match (dialog, key) {
            (Dialog::Answer(answer), _) => return self.on_answer_key(answer, key, event, now),
            (Dialog::Filter(_), KeyCode::Enter) => {}
            (Dialog::Filter(_), KeyCode::Esc) => self.list_mut(self.tab).set_filter(""),
            (Dialog::Filter(mut input), _) => {
                type_into(&mut input, event);
                self.list_mut(self.tab).set_filter(input.value());
                self.dialog = Some(Dialog::Filter(input));
            }
            (Dialog::Help | Dialog::Review { .. }, KeyCode::Esc | KeyCode::Char('q' | 'n' | '?')) => {}
            (Dialog::Review { directory, .. }, KeyCode::Char('y')) if self.may_act(now) && self.has_read("y") => {
                return Some(Request::Change { change: Change::Trust(directory, true), undoing: false });
            }
            (dialog @ (Dialog::Help | Dialog::Review { .. }), key) => {
                self.scroll(key);
                self.dialog = Some(dialog);
            }
        }
        None
    }

    fn on_answer_key(&mut self, mut answer: Box<Answer>, key: KeyCode, event: &Event, now: Instant) -> Option<Request> {
        let mut request = None;
        match (&answer.progress, &mut answer.form, key) {
            (Progress::Ended(_), _, KeyCode::Esc | KeyCode::Enter) | (Progress::Sent, _, KeyCode::Esc) => return None,
            (Progress::Ended(_) | Progress::Sent, ..) => {}
            (_, Form::Remember(remember @ Remember { editing: Some(_), .. }), KeyCode::Enter) => {
                remember.finish_editing();
            }
            (_, Form::Remember(Remember { editing: editing @ Some(_), .. }), KeyCode::Esc) => *editing = None,
            (_, _, KeyCode::Esc) => return None,
            (_, _, KeyCode::Enter) => {
                request = answer.request().filter(|it| self.may_answer(it.decision(), "enter", now));
                if request.is_some() {
                    answer.progress = Progress::Sent;
                }
            }
            (_, _, KeyCode::PageUp | KeyCode::PageDown) => self.scroll(key),
            (_, Form::Message(input) | Form::Remember(Remember { editing: Some(input), .. }), _) => {
                type_into(input, event);
            }
            (_, Form::Remember(_), KeyCode::Char('q')) => return None,
            (_, Form::Remember(_), KeyCode::Char(' ' | 'b' | 'J' | 'K')) => self.scroll(key),
            (_, Form::Remember(remember), key) => {
                remember.on_key(key);
                answer.progress = Progress::Open;
            }
        }
        let request = request.map(|request| resolve(&answer.ask, request));
        self.dialog = Some(Dialog::Answer(answer));
        request
    }

    fn scroll(&mut self, key: KeyCode) {
        self.pane.scroll(match key {
            KeyCode::PageDown | KeyCode::Char(' ') => self.pane.page(),
            KeyCode::PageUp | KeyCode::Char('b') => -self.pane.page(),
            KeyCode::Down | KeyCode::Char('j' | 'J') => 1,
            KeyCode::Up | KeyCode::Char('k' | 'K') => -1,
            KeyCode::End | KeyCode::Char('G') => isize::MAX,
            KeyCode::Home | KeyCode::Char('g') => isize::MIN,
            _ => 0,
        });
    }

    fn open(&mut self, tab: usize) -> Option<Request> {
        self.tab = Tab::ALL[tab];
        self.refresh()
    }

    fn selected_ask(&self) -> Option<Ask> {
        let Row::Ask(ask) = self.selected()? else { return None };
        (!self.sent.contains(&ask.id)).then(|| Ask::clone(ask))
    }

    fn answer(&mut self, decision: Decision, now: Instant) -> Option<Request> {
        let ask = self.selected_ask().filter(|_| self.may_answer(decision, "a", now))?;
        Some(resolve(&ask, ResolveRequest { id: ask.id.clone(), decision: decision.into(), ..Default::default() }))
    }

    fn begin(&mut self, form: Form) -> Option<Request> {
        let ask = self.selected_ask()?;
        let request = match &form {
            Form::Message(_) => None,
            Form::Remember(remember) => Some(Request::Propose(ask.id.clone(), remember.decision)),
        };
        self.dialog = Some(Dialog::Answer(Box::new(Answer { ask, form, progress: Progress::Open })));
        request
    }

    fn revoke(&mut self, now: Instant) -> Option<Request> {
        let change = match self.selected()? {
            Row::Rule(rule) => Change::Remove(vec![rule.clone()]),
            Row::Project(project) if project.trusted => Change::Trust(project.path.clone(), false),
            Row::Project(_) | Row::Ask(_) | Row::Decided(_) => return None,
        };
        self.may_act(now).then_some(Request::Change { change, undoing: false })
    }

    fn review(&mut self) -> Option<Request> {
        let project = match self.selected() {
            Some(Row::Project(project)) => Some(project).filter(|project| needs_trust(project)),
            _ => self.untrusted(),
        };
        project.cloned().map(Request::Review)
    }

    fn undo_last(&mut self) -> Option<Request> {
        let change = self.undo.pop();
        if change.is_none() {
            self.tell("Nothing to undo. An answer cannot be taken back, only the rules that it saved.");
        }
        change.map(|change| Request::Change { change, undoing: true })
    }

    fn may_answer(&mut self, decision: Decision, key: &str, now: Instant) -> bool {
        self.may_act(now) && (decision == Decision::Deny || self.has_read(key))
    }

    fn may_act(&mut self, now: Instant) -> bool {
        let admitted = self.sight.admits(now) && !self.cramped;
        if !admitted {
            self.warn("Nothing done: this had only just appeared. Read it, then press again.");
        }
        admitted
    }

    fn has_read(&mut self, key: &str) -> bool {
        let has_read = !self.pane.cut || std::mem::replace(&mut self.pane.warned, true);
        if !has_read {
            self.warn(format!("There is more below. Read on with space, or press {key} again to go ahead."));
        }
        has_read
    }
}

fn resolve(ask: &Ask, request: ResolveRequest) -> Request {
    Request::Resolve(request, ask.call.as_ref().map(subject).unwrap_or_default().into())
}
