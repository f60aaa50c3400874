//! The builtins that change what is known of the shell. The others are in the table.

use super::Draft;
use crate::programs::variables;
use crate::syntax::{Reading, is_name};
use crate::walk::{DATA_AS_CODE, State, Walker, is_harmless};
use crate::words::{NAME, Value, Word, has_hole};

pub const CHANGES_READING: &str = "it changes how bash reads the commands after it";

/// The leading options, and the words after them.
fn split_options<'a, 't>(words: &'a [Word<'t>]) -> (&'a [Word<'t>], &'a [Word<'t>]) {
    let is_option = |word: &Word| word.text.len() > 1 && word.text.starts_with(['-', '+']);
    let ended = words.iter().position(|word| word.text == "--").map_or(words.len(), |at| at + 1);
    words.split_at(words.iter().take_while(|word| is_option(word)).count().min(ended))
}

fn has_flag(options: &[Word], letters: &[char]) -> bool {
    options.iter().any(|option| option.text.contains(letters) || has_hole(&option.text))
}

/// Whether `set -o MODE` leaves alone what later commands mean.
pub fn is_mild_mode(mode: &str) -> bool {
    matches!(mode, "pipefail" | "errexit" | "nounset" | "xtrace" | "verbose" | "errtrace" | "noclobber")
}

impl Walker<'_> {
    /// Says whether `name` is one of them.
    pub(super) fn builtin(&mut self, name: &str, words: &[Word], draft: &mut Draft) -> Reading<bool> {
        let is_plumbing = match name {
            "cd" | "pushd" | "popd" => self.change_directory(name, words),
            "declare" | "typeset" | "local" | "export" | "readonly" => self.declare(name, words),
            "unset" => self.unset(words),
            "set" => self.set(words),
            "shopt" => self.shopt(words),
            "alias" => self.alias(words),
            "test" | "[" => {
                self.test(words);
                true
            }
            "shift" => {
                self.state.forget_parameters();
                true
            }
            "break" | "continue" | "return" => {
                let state = self.state.clone();
                self.escaped.get_or_insert_with(|| state.clone()).merge(&state, self.setting.cwd);
                true
            }
            "exit" => {
                // With more arguments, or a failed redirection, the shell stays.
                self.state.ended |=
                    words.len() <= 1 && !words.iter().any(|word| word.may_shift() || word.text.starts_with("--"));
                true
            }
            "pwd" if words.is_empty() => {
                self.output = Some(self.directory());
                false
            }
            _ => return Ok(false),
        };
        if is_plumbing {
            draft.needs_no_rule();
        }
        draft.command.stem = draft.stem_of(name).filter(|_| name == "pwd");
        Ok(true)
    }

    fn change_directory(&mut self, name: &str, words: &[Word]) -> bool {
        let before = self.state.clone();
        let (options, operands) = split_options(words);
        match operands {
            _ if name == "pushd" && !options.is_empty() => self.state.lost = true,
            [] if name == "cd" => {
                let home = self.variable("HOME").text;
                self.enter(&Word::made(home, &(0..0)), false);
            }
            [target] if name != "popd" && target.text != "-" => self.enter(target, has_flag(options, &['P'])),
            _ => self.go_back(),
        }
        self.state.forget(|name| name == "PWD");
        self.failure = Some(before);
        self.output = Some(Value::hole(NAME));
        true
    }

    fn declare(&mut self, name: &str, words: &[Word]) -> bool {
        let (options, operands) = split_options(words);
        let exports = name == "export" || has_flag(options, &['x']);
        if name != "export" && has_flag(options, &['i', 'n']) {
            operands.iter().take(1).for_each(|word| self.unknown(word.span.clone(), DATA_AS_CODE));
        }
        self.has_arrays |= has_flag(options, &['a', 'A']);
        let is_followed = (name != "local" || self.place.in_function) && !has_flag(options, &['p', 'f', 'F', 'g']);
        let mut is_plumbing = !operands.is_empty() && !has_flag(options, &['p', 'f', 'F']);
        for word in operands {
            let (variable, value) =
                word.text.split_once('=').map_or((&*word.text, None), |(name, value)| (name, Some(value)));
            // A quoted `(...)` that is given to an array is expanded again.
            let is_list = word.raw.split_once('=').is_some_and(|(_, raw)| raw.starts_with('('));
            let may_be_list =
                self.has_arrays && !is_list && value.is_some_and(|value| value.starts_with('(') || has_hole(value));
            if !is_name(variable) || may_be_list || word.may_be_anything() {
                self.unknown(word.span.clone(), DATA_AS_CODE);
                self.state.blind = true;
            }
            let glob = word.glob.as_ref().and_then(|glob| Some(glob.split_once('=')?.1.to_owned()));
            match value {
                Some(text) if is_followed => {
                    self.state.set(variable, Value { text: text.to_owned(), glob, hints: word.hints.clone() })
                }
                None if exports => {}
                _ => self.state.set(variable, Value::unknown()),
            }
            let is_read = exports || variables::class(variable).is_some();
            if is_read && !is_harmless(&word.text) {
                is_plumbing = false;
                self.follow_assignment(word, true);
            }
        }
        if name == "readonly" || has_flag(options, &['r', 'i', 'n', 'l', 'u', 'c']) && name != "export" {
            self.state.blind = true;
        }
        is_plumbing
    }

    fn unset(&mut self, words: &[Word]) -> bool {
        let (_, names) = split_options(words);
        self.state.functions.iter_mut().for_each(|function| function.certain = false);
        for name in names {
            if name.literal().is_none_or(|name| name.contains('[')) {
                self.unknown(name.span.clone(), DATA_AS_CODE);
            }
            self.state.set(&name.text, Value::hole(NAME));
        }
        names.iter().all(|name| variables::class(&name.text).is_none_or(|class| class == variables::Class::Harmless))
    }

    fn set(&mut self, words: &[Word]) -> bool {
        let mut is_plumbing = !words.is_empty();
        let mut rest = words;
        while let [word, after @ ..] = rest
            && (word.text.starts_with(['-', '+']) || word.may_hide_option())
        {
            rest = after;
            if matches!(&*word.text, "--" | "-") {
                break;
            }
            for letter in word.text.chars().skip(usize::from(!word.may_hide_option())) {
                let named = if letter == 'o' { rest.split_off_first().map(|name| &*name.text) } else { None };
                match (letter, named) {
                    ('e' | 'u' | 'x' | 'v' | 'E' | 'C', _) => {}
                    (_, Some(mode)) if is_mild_mode(mode) => {}
                    ('a' | 'm' | 'b' | 'h' | 'n' | 'T', _)
                    | ('o', None | Some("allexport" | "monitor" | "vi" | "emacs")) => is_plumbing = false,
                    _ => self.unknown(word.span.clone(), CHANGES_READING),
                }
            }
        }
        if !rest.is_empty() || words.last().is_some_and(|last| last.text == "--") {
            self.set_parameters(&words[(words.len() - rest.len()).saturating_sub(1)..]);
            if rest.len() == words.len() {
                self.state.forget_parameters();
            }
        }
        is_plumbing
    }

    fn shopt(&mut self, words: &[Word]) -> bool {
        let (options, names) = split_options(words);
        let is_mild = |name: &&Word| {
            matches!(
                &*name.text,
                "nullglob"
                    | "failglob"
                    | "globstar"
                    | "extglob"
                    | "expand_aliases"
                    | "inherit_errexit"
                    | "nocasematch"
                    | "lastpipe"
                    | "pipefail"
            )
        };
        if let Some(name) = names.iter().find(|name| !is_mild(name)).filter(|_| {
            has_flag(options, &['s', 'u']) || options.is_empty() && names.iter().any(|name| has_hole(&name.text))
        }) {
            self.unknown(name.span.clone(), CHANGES_READING);
        }
        false
    }

    fn alias(&mut self, words: &[Word]) -> bool {
        for word in words {
            match word.text.split_once('=') {
                // The body of a heredoc would be read from where the alias is used.
                Some((_, value)) if value.contains("<<") => self.unknown(word.span.clone(), CHANGES_READING),
                Some((name, _)) => self.defer(&word.tail(name.len() + 1), " $_", true),
                None if has_hole(&word.text) => self.inline_script(word),
                None => {}
            }
        }
        false
    }

    /// Follows text that the shell may run at any later time, with `arguments` after it. `interleaves` says that it
    /// runs among the commands that follow.
    pub(super) fn defer(&mut self, script: &Word, arguments: &str, interleaves: bool) {
        if matches!(&*script.text, "" | "-") {
            return;
        }
        let script = Word::made([&script.with_globs_as_holes(), arguments].concat(), &script.span);
        let changed = self.subshell(|walker| {
            walker.state.forget_variables();
            walker.state.lost = true;
            let before = walker.state.clone();
            walker.inline_script(&script);
            walker.settle();
            State { ended: false, ..walker.state.clone() } != before
        });
        self.state.blind |= changed || interleaves;
        self.state.lost |= changed || interleaves;
    }

    /// Sets the variable that `name` names, as `read` does. Bash evaluates a subscript in it.
    pub(super) fn set_by_name(&mut self, name: &Word, value: Value) {
        match name.literal().filter(|name| is_name(name)) {
            Some(variable) => self.assign(variable, value, name.span.clone()),
            None => {
                self.unknown(name.span.clone(), DATA_AS_CODE);
                self.state.blind = true;
            }
        }
    }
}
