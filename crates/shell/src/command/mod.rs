//! What one simple command does: its spellings, what it wraps, and what its arguments name.

mod arguments;
mod builtins;
mod call;
mod find;
mod options;
mod output;
mod paths;
mod reach;
mod readers;
mod spelling;
mod wrappers;

use std::ops::Range;

use call::Call;
pub use reach::runs_anything;
use spelling::{Draft, join, question_to};

use crate::programs::{self, Program, Role, Roles};
use crate::syntax::Reading;
use crate::walk::{Input, UNKNOWN_PROGRAM, Walker, is_harmless};
use crate::words::Word;
use crate::{Access, Command, Effect};

const SYSTEM_DIRECTORIES: [&str; 7] =
    ["/bin", "/usr/bin", "/sbin", "/usr/sbin", "/usr/local/bin", "/opt/homebrew/bin", "/run/current-system/sw/bin"];

const WAIVED: Roles = Roles::of(&[Role::Plain, Role::Plumbing]);

pub struct Invocation<'a, 't> {
    pub words: &'a [Word<'t>],
    /// How many of the words are assignments before the name.
    pub assignments: usize,
    /// None if the words do not stand together in the text.
    pub written: Option<&'t str>,
    pub span: Range<usize>,
    /// The shell runs it, so its name may be a function or a builtin.
    pub in_shell: bool,
}

impl Walker<'_> {
    pub fn command(&mut self, invocation: Invocation) -> Reading {
        let Invocation { words, assignments, written, span, in_shell } = invocation;
        let (prefix, named) = words.split_at(assignments);
        self.output = None;
        self.last_command.clear();
        if named.is_empty() {
            prefix.iter().for_each(|word| self.report_assignment(word));
            return Ok(());
        }
        let mut draft = Draft::new(self.steps.len(), span.clone());
        self.push(span, Effect::Run(Command::default()));
        let is_read = named[0].text == "read" && self.state.functions.is_empty();
        for word in prefix {
            match word.text.strip_prefix("IFS=").filter(|_| is_read) {
                Some(separators) => draft.separators = Some(separators.into()),
                None => self.give_environment(word, &mut draft),
            }
        }
        let program = self.function_or_program(named, in_shell, &mut draft);
        let step = draft.step;
        let command = draft.finish(words, assignments, written, program.as_ref().map_or(0, |&at| at));
        if self.setting.compounds {
            self.last_command = command.spellings.last().unwrap_or(&command.written).text.clone();
        }
        self.steps[step].effect = Effect::Run(command);
        program.map(|_| ())
    }

    fn give_environment(&mut self, assignment: &Word, draft: &mut Draft) {
        if !is_harmless(&assignment.text) {
            draft.keep(assignment);
            self.follow_assignment(assignment, false);
        }
    }

    fn function_or_program(&mut self, words: &[Word], in_shell: bool, draft: &mut Draft) -> Reading<usize> {
        let surely_calls =
            if in_shell && !self.state.functions.is_empty() { self.call(words, &draft.span)? } else { None };
        let Some(surely_calls) = surely_calls else { return self.layer(words, in_shell, draft) };
        let mut program = 0;
        if surely_calls {
            draft.spell(words, 0);
            draft.needs_no_rule();
        } else {
            let called = self.state.clone();
            program = self.layer(words, in_shell, draft)?;
            self.merge(&called);
        }
        self.output = None;
        Ok(program)
    }

    /// Follows a command, and gives the index of the first program in it that is not a plain wrapper.
    fn layer(&mut self, words: &[Word], in_shell: bool, draft: &mut Draft) -> Reading<usize> {
        let Some((first, arguments)) = words.split_first() else { return Ok(0) };
        let (directory, name) = first.text.rsplit_once('/').map_or((None, &*first.text), |(d, name)| (Some(d), name));
        if first.literal().is_none() {
            self.unknown(first.span.clone(), UNKNOWN_PROGRAM);
        }
        let (mark, outer) = (draft.mark(), draft.context());
        let lowercase = name.bytes().any(|byte| byte.is_ascii_uppercase()).then(|| name.to_ascii_lowercase());
        // Some file systems ignore case.
        let lowercase = lowercase.filter(|lower| programs::find(name).is_none() && programs::find(lower).is_some());
        if let Some(directory) = directory {
            self.operand(Access::Execute, first, false);
            draft.certain &= SYSTEM_DIRECTORIES.contains(&directory);
        }
        draft.certain &= lowercase.is_none();
        let (name, inner) = (lowercase.as_deref().unwrap_or(name), draft.context());
        let in_shell = in_shell && directory.is_none();
        let mut question = None;
        let program = match programs::identify(name).filter(|_| !name.contains(' ')) {
            _ if in_shell && self.builtin(name, arguments, draft)? => 0,
            Some((path, program)) => {
                // `python3` is `python`, but nothing is waived for an `env2`.
                draft.certain &= path == name || !(program.traits | program.possible).meets(WAIVED);
                question = question_to(program, path, arguments);
                self.known(name, path, program, arguments, in_shell, draft)?
            }
            None => {
                // `git-push` is `git push`.
                let spaced = name.contains('-').then(|| name.replacen('-', " ", 1));
                let spaced = spaced.filter(|spaced| programs::find(spaced).is_some());
                draft.command.bare.extend(spaced.map(|spaced| join("", &spaced, arguments)));
                draft.command.stem = draft.stem_of(&first.text);
                0
            }
        };
        if name.len() < first.text.len() || lowercase.is_some() {
            draft.spell_at(mark, inner, name, arguments, program);
        }
        draft.spell_at(mark, outer, &first.text, arguments, program);
        question.into_iter().for_each(|option| draft.spell_question(mark, option));
        draft.spell_globs(name, arguments);
        if directory.is_some() && !inner.certain {
            draft.command.stem = draft.command.stem.take().filter(|stem| stem.starts_with(&*first.text));
        }
        Ok(program)
    }

    /// Follows a program of the table through its subcommands.
    fn known(
        &mut self,
        name: &str,
        path: &str,
        program: &'static Program,
        words: &[Word],
        in_shell: bool,
        draft: &mut Draft,
    ) -> Reading<usize> {
        if program.traits.has(Role::Find) {
            draft.command.stem = draft.stem_of(name);
            return self.find(program, words, draft).map(|()| 0);
        }
        let call = Call { program, path, words, parsed: options::parse(program, path, words), in_shell };
        if call.with(Role::Directory).is_some() {
            self.subshell(|walker| walker.dispatch(name, &call, draft))
        } else {
            self.dispatch(name, &call, draft)
        }
    }

    fn dispatch(&mut self, name: &str, call: &Call, draft: &mut Draft) -> Reading<usize> {
        let is_neutral = self.arguments(call, draft)? && call.parsed.neutral && call.parsed.hidden.is_none();
        match call.parsed.tail {
            Some((at, roles)) if roles.has(Role::Subcommand) => self.subcommand(name, call, at, is_neutral, draft),
            Some((at, roles)) if roles.has(Role::Command) && !call.is(Role::Stops) => self.wrap(name, call, at, draft),
            _ => {
                self.conclude(name, call, draft);
                self.run_input(call, draft);
                self.output = self.output_of(call);
                self.spend(self.output.as_ref().map_or(0, |output| output.text.len()))?;
                Ok(0)
            }
        }
    }

    fn subcommand(
        &mut self,
        name: &str,
        call: &Call,
        at: usize,
        is_neutral: bool,
        draft: &mut Draft,
    ) -> Reading<usize> {
        let (word, rest) = (&call.words[at], &call.words[at + 1..]);
        let path = [call.path, " ", &word.text].concat();
        let renamed = (name != call.path).then(|| [name, " ", &word.text].concat());
        let named = renamed.as_deref().unwrap_or(&path);
        draft.certain &= is_neutral;
        if call.parsed.shifts || word.glob.is_some() {
            draft.command.bare.push([name, " \0"].concat());
        }
        // An option that is not listed may have taken this word, or the next few, as its value.
        let others = (at + 1..call.words.len()).filter(|_| call.parsed.unlisted.is_some());
        for other in others.filter(|&other| !call.words[other].text.starts_with('-')).take(2) {
            draft.command.bare.push(join("", name, &call.words[other..]));
        }
        let (mark, context) = (draft.mark(), draft.context());
        match programs::find(&path).filter(|_| !word.text.contains(' ')) {
            Some(program) => _ = self.nested(|walker| walker.known(named, &path, program, rest, false, draft))?,
            None if word.literal().is_some() => self.conclude(named, call, draft),
            // Whatever the word turns out to be, the parent's worst holds.
            None if call.is(Role::Governs) => draft.command.governs = true,
            None => draft.command.writes |= call.is(Role::Writes),
        }
        if at > 0 {
            draft.spell_at(mark, context, name, &call.words[at..], 0);
        }
        Ok(0)
    }

    /// Notes what the program itself is.
    fn conclude(&mut self, name: &str, call: &Call, draft: &mut Draft) {
        let is_bare_parent = call.program.has_subcommands() && name.split(' ').count() == call.path.split(' ').count();
        let is_narrow = is_bare_parent || call.parsed.traits.meets(Roles::of(&[Role::Careful, Role::Runs]));
        draft.command.stem = if is_narrow { None } else { draft.stem_of(name) };
        draft.command.writes |= call.is(Role::Writes);
        draft.command.governs |= call.is(Role::Governs) && !call.is(Role::Stops);
        let is_heredoc = call.path == "cat" && call.words.is_empty() && matches!(self.place.input, Input::Text(_));
        let is_script = call.is(Role::Plain) && call.with(Role::Script).is_some();
        let is_understood = call.parsed.unlisted.is_none() || !call.is(Role::Closed);
        if (call.is(Role::Plumbing) || is_heredoc || is_script) && is_understood && !call.is(Role::Exceeds) {
            draft.needs_no_rule();
        }
    }
}
