//! What is known of a command's output, so that `$(wc -l)` is a number and `$(git rev-parse HEAD)` is no option.

use super::Call;
use crate::programs::{Role, Roles};
use crate::walk::{Input, Value, Walker};
use crate::words::{HOLE, NAME, NUMBER, Word};

/// Whether a program that prints part of this word could print something that starts with a dash.
pub fn may_echo_option(word: &Word) -> bool {
    word.text.contains(HOLE)
        || word.text.split(['/', ' ', '\t', '\n', NAME, NUMBER]).any(|part| part.starts_with('-'))
        || word.text.contains(['$', '`', '\\', '\'', '"'])
}

impl Walker<'_> {
    pub(super) fn describe_output(&mut self, call: &Call) {
        self.prints(None);
        if call.path == "cat"
            && call.words.is_empty()
            && let Input::Text(text) = &self.place.input
        {
            return self.output = Value::known(text.trim_end_matches('\n'));
        }
        let is_plain = call.parsed.unlisted.is_none() && call.parsed.hidden.is_none() && !call.is(Role::Formats);
        let mut layouts = call.values(Role::Layout).peekable();
        if is_plain && layouts.peek().is_some() {
            let is_name = |layout: Word| {
                matches!(
                    layout.text.trim_start_matches("format:"),
                    "%H" | "%h" | "%T" | "%P" | "%(refname)" | "%(refname:short)" | "%(objectname)"
                )
            };
            let shows_more =
                call.words.iter().any(|word| matches!(&*word.text, "-p" | "-u" | "--stat")) || call.path == "git show";
            return self.output.text.extend((layouts.all(is_name) && !shows_more).then_some(NAME));
        }
        if !is_plain || !call.parsed.traits.meets(Roles::of(&[Role::Counts, Role::Names, Role::Filters])) {
            return;
        }
        let operands = || call.parsed.arguments.iter().filter(|one| one.is_operand);
        let files = operands().filter(|one| one.roles.meets(Roles::FILES)).map(|one| call.words.get(one.word));
        // Each file of several, and each file of `wc`, is named beside its count.
        let unnamed = usize::from(!call.program.traits.has(Role::Counts) || call.program.traits.has(Role::Names));
        let weight = files.map(|file| if file.is_none_or(Word::may_shift) { 2 } else { 1 }).sum::<usize>();
        let echoes = || operands().filter_map(|one| call.words.get(one.word)).any(may_echo_option);
        let mark = match self.place.input {
            _ if call.is(Role::Counts) => (weight <= unnamed
                && !call.is(Role::Whole)
                && call.is(Role::Names) == call.program.traits.has(Role::Names))
            .then_some(NUMBER),
            _ if call.is(Role::Names) => (!echoes()).then_some(NAME),
            Input::Pipe(mark) if weight == 0 => mark,
            _ => None,
        };
        self.output.text.extend(mark);
    }

    /// What is known of a value that a builtin such as `read` takes from its input.
    pub(super) fn line_mark(&self, call: &Call) -> char {
        match self.place.input {
            Input::Pipe(Some(NAME | NUMBER)) if call.is(Role::Filters) && !call.is(Role::Formats) => NAME,
            _ => HOLE,
        }
    }
}
