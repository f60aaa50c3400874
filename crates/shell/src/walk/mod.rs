//! Follows a script in the order that bash would run it, and collects its steps.

mod compound;
mod conditional;
mod files;
mod lists;
mod redirect;
mod simple;
mod state;
mod variables;

use std::ops::Range;

pub use simple::Input;
pub use state::State;
pub use variables::is_harmless;

use crate::syntax::{self, Audit, Cursor, Reading, Refusal};
use crate::words::Value;
use crate::{Effect, Setting, Standing, Step, Unknown, limits};

pub const DATA_AS_CODE: &str = "bash would evaluate data as code";
pub const UNKNOWN_PROGRAM: &str = "the program is known only at run time";
pub const UNKNOWN_SCRIPT: &str = "the script is known only at run time";

pub struct Walker<'s> {
    pub setting: Setting<'s>,
    pub steps: Vec<Step>,
    pub state: State,
    pub place: Place,
    /// What is known of the output of the last command.
    pub output: Option<Value>,
    /// The state after the last command if it failed, where that differs from `state`.
    pub failure: Option<State>,
    /// The states in which a loop or function may have been left early.
    pub escaped: Option<State>,
    /// The last command, normalised, if compounds are wanted.
    pub last_command: String,
    /// Some variable is an array, so `declare` may evaluate a value that is given to it.
    pub has_arrays: bool,
    /// Every directory that the shell has left, to which `cd -` or `popd` may return.
    visited: Vec<String>,
    streams: redirect::Streams,
    depth: usize,
    /// How many times the innermost loop body is walked.
    copies: usize,
    budget: usize,
}

/// What the commands being walked are part of.
#[derive(Clone)]
pub struct Place {
    pub standing: Standing,
    /// On another machine or in a container, so that no path names a local file.
    pub remote: bool,
    /// In a script for `sh`, which may not be bash.
    pub posix: bool,
    pub in_function: bool,
    pub input: Input,
}

/// One text being walked.
struct Script<'t> {
    source: Cursor<'t>,
    audit: Audit<'t>,
    /// This part has been walked before.
    again: bool,
}

impl Script<'_> {
    fn was_read(&mut self, range: Range<usize>) {
        self.audit.read(range, self.again);
    }
}

impl<'s> Walker<'s> {
    pub fn new(text: &str, setting: Setting<'s>) -> Self {
        Self {
            setting,
            steps: Vec::with_capacity(5),
            state: State::default(),
            place: Place {
                standing: Standing::Own,
                remote: false,
                posix: false,
                in_function: false,
                input: Input::Inherited,
            },
            output: None,
            failure: None,
            escaped: None,
            last_command: String::new(),
            has_arrays: false,
            streams: redirect::Streams::default(),
            visited: Vec::new(),
            depth: 0,
            copies: 1,
            budget: limits::budget(text),
        }
    }

    pub fn analyse(mut self, text: &str) -> Vec<Step> {
        match limits::check(text) {
            Ok(()) => self.script(Cursor::new(text), false),
            Err(refusal) => self.refuse(0..text.len(), refusal),
        }
        if self.budget == 0 {
            self.refuse(0..text.len(), limits::TOO_COMPLEX);
        }
        self.check_streams();
        self.steps
    }

    /// Walks a text in the current shell. `enclosed` says that a `)` must end it.
    pub fn script(&mut self, source: Cursor, enclosed: bool) {
        let walked = self.nested(|walker| {
            walker.spend(64 + source.text.len())?;
            let (skeleton, skimmed) = syntax::skeleton(source.text);
            let mut script = Script { source, audit: Audit::of(source.text, &skeleton), again: false };
            let walked = if syntax::is_one_command(&skeleton) {
                walker.simple(0, &[], &mut script)
            } else {
                // Even an invalid text is walked, since bash runs the lines before the error.
                let (statements, validity) = syntax::parse(&skeleton, limits::DEPTH + 1 - walker.depth);
                validity.and(walker.list(&statements, &mut script))
            };
            skimmed.and(walked).and(script.audit.finish(enclosed))
        });
        if let Err(refusal) = walked {
            self.refuse(source.whole_span(), refusal);
        }
    }

    /// Walks a text in a subshell, and gives what is known of its output.
    pub fn substitution(&mut self, source: Cursor, enclosed: bool) -> Value {
        self.subshell(|walker| walker.script(source, enclosed));
        let output = self.output.take().unwrap_or_else(Value::unknown);
        if self.state.blind { output.obscured() } else { output }
    }

    pub fn subshell<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.state.clone(), self.escaped.take());
        let result = walk(self);
        (self.state, self.escaped) = outer;
        self.failure = None;
        result
    }

    pub fn within<T>(&mut self, place: Place, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.place, place);
        let result = walk(self);
        self.place = outer;
        result
    }

    pub fn nested<T>(&mut self, walk: impl FnOnce(&mut Self) -> Reading<T>) -> Reading<T> {
        if self.depth >= limits::DEPTH {
            return Err(limits::TOO_DEEP);
        }
        self.depth += 1;
        let result = walk(self);
        self.depth -= 1;
        result
    }

    pub fn spend(&mut self, bytes: usize) -> Reading {
        self.budget = if self.steps.len() > limits::STEPS { 0 } else { self.budget.saturating_sub(bytes) };
        if self.budget == 0 { Err(limits::TOO_COMPLEX) } else { Ok(()) }
    }

    pub fn merge(&mut self, other: &State) {
        self.state.merge(other, self.setting.cwd);
    }

    pub fn push(&mut self, span: Range<usize>, effect: Effect) {
        self.steps.push(Step { span, standing: self.place.standing.clone(), effect });
    }

    pub fn unknown(&mut self, span: Range<usize>, why: &str) {
        self.push(span, Effect::Unknown(Unknown { why: why.to_owned(), firm: false }));
    }

    /// Notes syntax that means something else to a plain `sh`.
    pub fn require_bash(&mut self, span: Range<usize>) {
        if self.place.posix {
            self.unknown(span, "a script for sh uses syntax that only some shells have");
        }
    }

    pub fn refuse(&mut self, span: Range<usize>, Refusal(why): Refusal) {
        let effect = Effect::Unknown(Unknown { why: why.to_owned(), firm: true });
        if self.steps.last().is_none_or(|last| last.effect != effect) {
            self.steps.push(Step { span, standing: Standing::Own, effect });
        }
    }
}
