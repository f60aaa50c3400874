//! Programs that run a command or a script.

use super::options::Argument;
use super::spelling::join;
use super::{Call, Draft, Invocation};
use crate::programs::Role;
use crate::syntax::{Cursor, Reading};
use crate::walk::{Input, Place, UNKNOWN_PROGRAM, UNKNOWN_SCRIPT, Walker};
use crate::words::{NAME, Value, Word, has_hole, is_hole};
use crate::{Effect, Standing};

impl Walker<'_> {
    /// Follows the command that starts at `at`, and gives the index of the program as `layer` does.
    pub(super) fn wrap(&mut self, name: &str, call: &Call, at: usize, draft: &mut Draft) -> Reading<usize> {
        let parsed = &call.parsed;
        let is_doubtful = parsed.hidden.is_some() || call.is(Role::Closed) && parsed.unlisted.is_some();
        if is_doubtful || parsed.shifts {
            self.unknown(draft.span.clone(), UNKNOWN_PROGRAM);
        }
        let fed = call.is(Role::Appends).then(|| self.feed(call, at));
        let inner = fed.as_deref().unwrap_or(&call.words[at..]);
        self.spend(inner.iter().map(|word| word.text.len()).sum())?;
        let is_plain = call.is(Role::Plain) && !call.is(Role::Exceeds);
        let is_inline = call.in_shell && call.is(Role::Inline);
        draft.command.writes |= call.is(Role::Writes);
        if call.is(Role::Joins) {
            let script = Word::made(
                inner.iter().map(|word| word.with_globs_as_holes()).collect::<Vec<_>>().join(" "),
                &draft.span,
            );
            if is_plain {
                draft.needs_no_rule();
            }
            self.script_of(call, &script, &[], draft);
            return Ok(0);
        }
        if is_plain {
            let mut run = |walker: &mut Self| walker.nested(|walker| walker.layer(inner, is_inline, draft));
            let program = if is_inline { run(self) } else { self.subshell(run) }?;
            return Ok((1 + at + program).min(call.words.len()));
        }
        let stem = call.is(Role::Stems).then(|| draft.stem_of(&join("", name, &call.words[..at]))).flatten();
        let inner_stem = self.covered(call, draft, |walker| {
            let (first, reading) = (walker.steps.len(), walker.start(inner));
            let stem = match walker.steps.get(first).map(|step| &step.effect) {
                Some(Effect::Run(command)) => command.stem.clone(),
                _ => None,
            };
            reading.map(|()| stem.filter(|stem| stem.starts_with(&*inner[0].text)))
        })?;
        draft.command.stem = stem.zip(inner_stem).map(|(outer, inner)| [outer, inner].join(" "));
        // An option that is not listed may have taken the first word as its value.
        if parsed.unlisted.is_some() && inner.len() > 1 {
            draft.command.bare.push(join("", &inner[1].text, &inner[2..]));
        }
        Ok(0)
    }

    /// The command of `xargs`, with holes for its input.
    fn feed<'a>(&self, call: &'a Call, at: usize) -> Vec<Word<'a>> {
        let line = if call.is(Role::Formats) { self.line().obscured() } else { self.line() };
        let given = call.parsed.arguments.iter().rfind(|argument| argument.roles.has(Role::Placeholder));
        let placeholder = given.map(|given| given.value.map_or("{}", |from| &call.words[given.word].text[from..]));
        let command = &call.words[at..];
        let mut words =
            placeholder.map_or_else(|| command.to_vec(), |placeholder| replace(command, placeholder, &line));
        if placeholder.is_some_and(has_hole) {
            words.iter_mut().for_each(|word| word.text = "\0".into());
        }
        // A later option such as `-n` can cancel the placeholder.
        let is_last = given.is_some_and(|given| {
            call.words[given.word + 1..at]
                .iter()
                .all(|word| !word.text.starts_with(['-']) || word.text.starts_with("-P"))
        });
        if !is_last {
            words.push(Word { splits: true, hints: line.hints, ..Word::made(line.text, &call.words[at].span) });
        }
        words
    }

    /// Follows a command that a program starts, as a step of its own.
    pub(super) fn start(&mut self, words: &[Word]) -> Reading {
        let (Some(first), Some(last)) = (words.first(), words.last()) else { return Ok(()) };
        let span = first.span.start..last.span.end.max(first.span.end);
        let invocation = Invocation { words, assignments: 0, written: None, span, in_shell: false };
        self.subshell(|walker| walker.nested(|walker| walker.command(invocation)))
    }

    /// Walks what a wrapper's own allow covers. The commands in it become bare texts of the wrapper.
    fn covered<T>(&mut self, call: &Call, draft: &mut Draft, walk: impl FnOnce(&mut Self) -> T) -> T {
        let remote = self.place.remote || call.is(Role::Remote);
        let first = self.steps.len();
        let result = self.within(Place { standing: Standing::Covered, remote, ..self.place.clone() }, walk);
        for step in self.steps.split_off(first) {
            let Effect::Run(inner) = step.effect else {
                self.steps.push(step);
                continue;
            };
            let outer = &mut draft.command;
            let written = inner.spellings.is_empty().then_some(inner.written);
            outer
                .bare
                .extend(written.into_iter().chain(inner.spellings).map(|spelling| spelling.text).chain(inner.bare));
            outer.writes |= inner.writes;
            outer.governs |= inner.governs;
        }
        result
    }

    /// Follows the script that is the whole job of a wrapper.
    pub(super) fn script_of(&mut self, call: &Call, script: &Word, parameters: &[Word], draft: &mut Draft) {
        let posix = if call.is(Role::Inline) { self.place.posix } else { !call.is(Role::Bash) };
        let walk = |walker: &mut Self| match call.in_shell && call.is(Role::Inline) {
            true => walker.inline_script(script),
            false => walker.child_shell(script, parameters, posix),
        };
        if call.is(Role::Plain) { walk(self) } else { self.covered(call, draft, walk) }
    }

    /// Follows a script that some program gives to `sh`.
    pub fn shell_script(&mut self, script: &Word) {
        self.child_shell(script, &[], true);
    }

    fn child_shell(&mut self, script: &Word, parameters: &[Word], posix: bool) {
        self.within(Place { posix, in_function: false, ..self.place.clone() }, |walker| {
            walker.subshell(|walker| {
                // Which variables and functions are exported is not followed.
                walker.state.blur();
                walker.state.functions.iter_mut().for_each(|function| function.certain = false);
                walker.set_parameters(parameters);
                walker.state.set("0", parameters.first().map_or_else(|| Value::hole(NAME), Word::value));
                walker.inline_script(script);
            });
        });
    }

    pub(super) fn inline_script(&mut self, script: &Word) {
        if let Some(text) = script.literal() {
            return self.script(Cursor::made_from(text, &script.span), false);
        }
        // What is known of it may be denied. It cannot be refused, since the rest might make it valid.
        let guess = script.with_globs_as_holes().replace(is_hole, "${_}");
        let first = self.steps.len();
        if guess != "${_}" {
            let place = Place { standing: Standing::Covered, ..self.place.clone() };
            self.within(place, |walker| walker.script(Cursor::made_from(&guess, &script.span), false));
            let guessed = self.steps.split_off(first);
            self.steps.extend(guessed.into_iter().filter(|step| !matches!(step.effect, Effect::Unknown(_))));
        }
        self.unknown(script.span.clone(), UNKNOWN_SCRIPT);
        self.state.forget_variables();
    }

    /// Follows a shell or an interpreter that has no script, and so runs its input.
    pub(super) fn run_input(&mut self, call: &Call, draft: &mut Draft) {
        if !call.is(Role::Shell) && !call.is(Role::Interprets) || call.is(Role::Stops) || call.is(Role::First) {
            return;
        }
        let is_script = |one: &&Argument| one.roles.has(Role::Script) || one.roles.has(Role::Execute);
        let given =
            call.parsed.arguments.iter().filter(|one| one.is_operand || one.roles.has(Role::Script)).find(is_script);
        let is_stream = |word: &Word| word.text == "-" || word.text.contains("/stdin");
        match given.and_then(|given| Some((given.roles.has(Role::Script), call.words.get(given.word)?))) {
            Some((true, _)) => return,
            Some((_, file)) if file.text.contains("/fd/") || call.is(Role::Shell) && has_hole(&file.text) => {
                return self.unknown(file.span.clone(), UNKNOWN_SCRIPT);
            }
            Some((_, file)) if !is_stream(file) => return,
            _ => {}
        }
        match self.place.input.clone() {
            // A command in it may read part of the script, and so change what the rest means.
            Input::Text(text) if call.is(Role::Shell) => {
                let place = Place { input: Input::Inherited, ..self.place.clone() };
                let script = Word::made(&*text, &draft.span);
                self.within(place, |walker| walker.script_of(call, &script, &[], draft));
            }
            Input::Pipe(_) => {}
            _ if call.is(Role::Shell) && !call.is(Role::Remote) => {}
            _ => return,
        }
        self.unknown(draft.span.clone(), UNKNOWN_SCRIPT);
    }
}

/// `words` with `value` for each `placeholder`.
pub fn replace<'a>(words: &'a [Word], placeholder: &str, value: &Value) -> Vec<Word<'a>> {
    let replace = |word: &'a Word| match word.text.contains(placeholder) {
        true => {
            let text = word.with_globs_as_holes().replace(placeholder, &value.text).into();
            Word { text, glob: None, hints: value.hints.clone(), ..word.borrowed() }
        }
        false => word.borrowed(),
    };
    words.iter().map(replace).collect()
}
