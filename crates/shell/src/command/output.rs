//! What is known of a command's output, so that `$(wc -l)` is a number and `$(git rev-parse HEAD)` is no option.

use super::options::Argument;
use super::{Call, Draft};
use crate::limits;
use crate::programs::{Role, Roles};
use crate::walk::{Input, Walker};
use crate::words::{HOLE, NAME, NUMBER, Value, Word, passes_for_name};

/// A line whose first word is a name, such as a commit's hash before its subject.
const LED_BY_NAME: &str = "\x02 \0";

/// What each line is under a format of `git log` or `git for-each-ref`.
fn laid_out(layout: &str) -> Option<Value> {
    let layout = layout.trim_start_matches("format:").trim_start_matches("tformat:");
    let (first, rest) = layout.split_once(' ').unwrap_or((layout, ""));
    let is_name = matches!(first, "%H" | "%h" | "%T" | "%P" | "%(refname)" | "%(refname:short)" | "%(objectname)");
    let keeps_to_one_line = |field: &str| field.starts_with(['s', 'a', 'c', 'd', 'D', 'h', 'H']);
    let is_one_line = !rest.contains([HOLE, NAME, '\n']) && rest.split('%').skip(1).all(keeps_to_one_line);
    (is_name && is_one_line).then(|| if rest.is_empty() { Value::hole(NAME) } else { Value::known(LED_BY_NAME) })
}

/// The words that `echo` or `printf` is given, about which only a plain `echo` keeps to what they say.
fn echoed(call: &Call) -> Value {
    let words = call
        .words
        .iter()
        .take(limits::HINTS)
        .map(Word::value)
        .fold(Value::hole(NUMBER), |all, word| all.or_part_of(&word));
    let is_plain = call.path == "echo" && !call.words.iter().any(|word| word.text.contains('-'));
    if is_plain && call.words.len() == 1 { words } else { words.obscured() }
}

impl Walker<'_> {
    pub(super) fn output_of(&self, call: &Call) -> Option<Value> {
        if call.is(Role::Echoes) {
            return Some(echoed(call));
        }
        if let (Input::Text(text), "cat", []) = (&self.place.input, call.path, call.words) {
            return Some(Value::known(text.trim_end_matches('\n')));
        }
        if call.parsed.unlisted.is_some() || call.parsed.hidden.is_some() || call.is(Role::Formats) {
            return None;
        }
        if let Some(layout) = call.parsed.arguments.iter().rfind(|one| one.roles.has(Role::Layout)) {
            return if layout.option == "--oneline" { laid_out("%h %s") } else { laid_out(&call.value(layout)?.text) };
        }
        let files = call.operands().filter(|one| one.roles.meets(Roles::FILES)).map(|one| call.words.get(one.word));
        let files = || files.clone().map(|file| if file.is_none_or(Word::may_shift) { 2 } else { 1 }).sum::<usize>();
        if call.is(Role::Counts) {
            // Each file of several, and each file of `wc`, is named beside its count.
            let own = call.program.traits;
            let unnamed = usize::from(!own.has(Role::Counts));
            let is_bare = files() <= unnamed && !call.is(Role::Whole) && call.is(Role::Names) == own.has(Role::Names);
            return is_bare.then(|| Value::hole(NUMBER));
        }
        if call.is(Role::Names) {
            let mut given = call.operands().filter_map(|one| call.words.get(one.word));
            return given.all(|word| passes_for_name(&word.text)).then(|| Value::hole(NAME));
        }
        let Input::Pipe(Some(lines)) = &self.place.input else { return None };
        let keeps = call.is(Role::Filters) || call.is(Role::Trims) && lines.text.starts_with(NUMBER);
        (keeps && files() == 0)
            .then(|| if lines.text == LED_BY_NAME { Value::clone(lines) } else { lines.or_part_of(lines) })
    }

    /// What is known of any one line, or word, of the input.
    pub(super) fn line(&self) -> Value {
        match &self.place.input {
            Input::Pipe(Some(lines)) if !self.state.blind => lines.blurred(),
            Input::Text(text) => {
                Value::any_of(text[..text.floor_char_boundary(limits::HINT)].lines().map(Value::known)).obscured()
            }
            _ => Value::unknown(),
        }
    }

    /// What a builtin such as `read` gives to `variable`.
    pub(super) fn field(&self, call: &Call, variable: &Argument, draft: &Draft) -> Value {
        // `read -d ''` still takes whole names.
        let cuts =
            |one: &Argument| one.roles.has(Role::Formats) && call.value(one).is_none_or(|at| !at.text.is_empty());
        let separators = draft.separators.as_deref();
        if !call.is(Role::Filters)
            || call.parsed.arguments.iter().any(cuts)
            || !matches!(separators, None | Some("" | "\n"))
        {
            return self.line().obscured();
        }
        let mut variables = call.parsed.arguments.iter().filter(|one| one.roles.has(Role::Variable));
        let is_first_word = variables.clone().all(|one| one.is_operand)
            && variables.next().is_some_and(|first| first.word == variable.word)
            && variables.next().is_some();
        match &self.place.input {
            Input::Pipe(Some(lines)) if lines.text == LED_BY_NAME && is_first_word && separators.is_none() => {
                Value::hole(NAME)
            }
            _ => self.line(),
        }
    }
}
