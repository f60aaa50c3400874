//! The answers that take more than one key: a deny with a message, and an answer to remember.

use assent_proto::v1::{Ask, Decision, Proposal, ResolveRequest};
use crossterm::event::{Event, KeyCode};
use tui_input::backend::crossterm::EventHandler;
use tui_input::{Input, InputRequest};

use super::{BREADTHS, Proposals, SCOPES};

const SESSION: usize = 0;
const PROJECT: usize = 1;
const ALWAYS: usize = 2;
const USUAL: usize = 1;

/// It holds its own copy of the ask and stays open when that ends, so what is typed next cannot answer another.
pub struct Answer {
    pub ask: Ask,
    pub form: Form,
    pub progress: Progress,
}

pub enum Form {
    Message(Input),
    Remember(Remember),
}

#[derive(Debug, PartialEq)]
pub enum Progress {
    Open,
    Sent,
    /// The daemon refused the answer, and the ask goes on waiting.
    Refused(String),
    Ended(String),
}

pub struct Remember {
    pub decision: Decision,
    /// `None` until the daemon replies.
    pub proposals: Option<Box<Proposals>>,
    pub scope: usize,
    pub breadth: usize,
    pub selected: usize,
    /// The selected rule's pattern, while it is being edited.
    pub editing: Option<Input>,
}

impl Answer {
    /// `None` while there are no rules to save.
    pub fn request(&self) -> Option<ResolveRequest> {
        let request = ResolveRequest { id: self.ask.id.clone(), ..ResolveRequest::default() };
        Some(match &self.form {
            Form::Message(input) => {
                ResolveRequest { decision: Decision::Deny.into(), message: input.value().trim().into(), ..request }
            }
            Form::Remember(remember) => ResolveRequest {
                decision: remember.decision.into(),
                remember: SCOPES[remember.scope].into(),
                rules: remember.proposal().filter(|proposal| !proposal.rules.is_empty())?.rules.clone(),
                ..request
            },
        })
    }
}

impl Remember {
    pub fn new(decision: Decision) -> Self {
        Self { decision, proposals: None, scope: PROJECT, breadth: USUAL, selected: 0, editing: None }
    }

    /// Starts on the project, or on the session if only that can hold the answer. Never starts on `always`.
    pub fn offer(&mut self, proposals: Box<Proposals>) {
        self.proposals = Some(proposals);
        if !self.is_offered(PROJECT) && self.is_offered(SESSION) {
            self.scope = SESSION;
        }
    }

    pub fn is_offered(&self, scope: usize) -> bool {
        self.proposals.as_ref().is_some_and(|proposals| !proposals[scope][self.breadth].rules.is_empty())
    }

    pub fn proposal(&self) -> Option<&Proposal> {
        self.proposals.as_ref().map(|proposals| &proposals[self.scope][self.breadth])
    }

    pub fn on_key(&mut self, key: KeyCode) {
        let Some(rules) = self.proposal().map(|proposal| &proposal.rules) else { return };
        let (count, pattern) = (rules.len(), rules.get(self.selected).map(|rule| rule.pattern.clone()));
        match key {
            KeyCode::Tab => self.scope = (self.scope + 1) % SCOPES.len(),
            KeyCode::BackTab => self.scope = (self.scope + SCOPES.len() - 1) % SCOPES.len(),
            KeyCode::Char('s') => self.scope = SESSION,
            KeyCode::Char('p') => self.scope = PROJECT,
            KeyCode::Char('a') => self.scope = ALWAYS,
            KeyCode::Left | KeyCode::Char('h') => self.breadth = self.breadth.saturating_sub(1),
            KeyCode::Right | KeyCode::Char('l') => self.breadth = (self.breadth + 1).min(BREADTHS.len() - 1),
            KeyCode::Up | KeyCode::Char('k') => self.selected = self.selected.saturating_sub(1),
            KeyCode::Down | KeyCode::Char('j') => self.selected += 1,
            KeyCode::Char('e') => self.editing = pattern.map(Input::new),
            KeyCode::Char('x') if count > 1 => self.rewrite(None),
            _ => {}
        }
        self.selected = self.selected.min(self.proposal().map_or(0, |it| it.rules.len().saturating_sub(1)));
    }

    pub fn finish_editing(&mut self) {
        if let Some(input) = self.editing.take().filter(|input| !input.value().trim().is_empty()) {
            self.rewrite(Some(input.value()));
        }
    }

    /// Changes or drops the selected rule in every scope, so that a change of scope does not bring it back.
    fn rewrite(&mut self, pattern: Option<&str>) {
        let Some(old) = self.proposal().and_then(|it| it.rules.get(self.selected)).cloned() else { return };
        for scope in self.proposals.iter_mut().flat_map(|proposals| proposals.iter_mut()) {
            scope[self.breadth].rules.retain_mut(|rule| {
                let same = rule.category == old.category && rule.pattern == old.pattern;
                if let Some(pattern) = pattern.filter(|_| same) {
                    rule.pattern = pattern.into();
                }
                !same || pattern.is_some()
            });
        }
    }
}

pub fn type_into(input: &mut Input, event: &Event) {
    if let Event::Paste(text) = event {
        for character in text.trim_end_matches(['\r', '\n']).chars() {
            input.handle(InputRequest::InsertChar(if character.is_control() { ' ' } else { character }));
        }
    } else {
        input.handle_event(event);
    }
}
