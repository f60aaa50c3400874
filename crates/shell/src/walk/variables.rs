//! Variables: which are harmless to set, and which change what a later command does.

use std::ops::Range;

use super::{DATA_AS_CODE, Place, Walker};
use crate::programs::variables::{self, Class};
use crate::words::{HOLE, NAME, NUMBER, Value, Word, has_hole, is_hole, is_number};
use crate::{Command, Effect, Spelling, Standing};

/// Whether putting `NAME=value` in a program's environment cannot change what it runs, reads or writes.
pub fn is_harmless(assignment: &str) -> bool {
    let (name, value) = assignment.split_once('=').unwrap_or((assignment, "\0"));
    match variables::class(name) {
        // A path in a locale or time zone names a file to load.
        Some(Class::Harmless) => !value.starts_with(['/', '.', ':']) && !value.contains("..") && !value.contains(HOLE),
        Some(Class::Command) => matches!(value, "" | "cat" | "true" | ":"),
        _ => false,
    }
}

impl Walker<'_> {
    pub fn variable(&self, name: &str) -> Value {
        match (name, self.state.get(name)) {
            ("#" | "?" | "$" | "!", _) => Value::hole(NUMBER),
            ("RANDOM" | "SECONDS" | "LINENO" | "PPID" | "UID" | "EUID" | "EPOCHSECONDS", None) => Value::hole(NUMBER),
            ("HOME", None) if self.state.blind => Value::known(self.setting.home).obscured(),
            ("HOME", None) if !self.place.remote => Value::known(self.setting.home),
            ("PWD", None) => self.directory(),
            // The shell sets these itself.
            ("_" | "REPLY" | "OPTARG" | "OLDPWD" | "MAPFILE" | "PWD" | "FUNCNAME" | "DIRSTACK", _) => Value::unknown(),
            _ if name.starts_with("BASH") || name == "-" => Value::unknown(),
            (_, value) if self.state.blind => value.map_or_else(Value::unknown, Value::obscured),
            (_, Some(value)) => value.clone(),
            _ if name == "*" || is_number(name) => self.variable("@"),
            _ => Value::hole(NAME),
        }
    }

    pub fn directory(&self) -> Value {
        let mut directories = self.state.directories(self.setting.cwd);
        match (directories.next(), directories.next()) {
            (Some(only), None) if !(self.state.lost || self.state.blind || self.place.remote) => Value::known(only),
            _ => {
                let hints = self.state.directories(self.setting.cwd).map(|one| one.trim_start_matches('/').into());
                Value { hints: hints.collect(), ..Value::known(format!("/{NAME}")) }
            }
        }
    }

    /// Sets a variable other than by `NAME=value`, as `read` and `for` do.
    pub fn assign(&mut self, name: &str, value: Value, span: Range<usize>) {
        if variables::class(name).is_some() {
            self.report_assignment(&Word::made([name, "=", &value.text].concat(), &span));
        }
        self.state.set(name, value);
    }

    /// Reports `NAME=value` as a command, if the shell or a known program reads the variable.
    pub fn report_assignment(&mut self, word: &Word) {
        let name = word.text.split('=').next().unwrap_or_default();
        if variables::class(name).is_none() {
            return;
        }
        let text = word.text.replace(is_hole, "\0");
        let written = if word.raw.is_empty() { text.replace(HOLE, "...") } else { word.raw.to_owned() };
        let spellings = (text != written).then_some(Spelling { text, wrapped: 0 }).into_iter().collect();
        let written = Spelling { text: written, wrapped: 0 };
        let command = Command { written, spellings, plumbing: is_harmless(&word.text), ..Command::default() };
        self.push(word.span.clone(), Effect::Run(command));
        self.follow_assignment(word, true);
    }

    /// Follows a value that the shell or a program will run. `lasting` says that it outlives the command.
    pub fn follow_assignment(&mut self, word: &Word, lasting: bool) {
        let Some((name, value)) = word.text.split_once('=') else { return };
        match variables::class(name) {
            Some(Class::Evaluated) if !is_number(value) => self.unknown(word.span.clone(), DATA_AS_CODE),
            Some(Class::Prompt) if has_hole(value) || value.contains(['$', '`', '\\']) => {
                self.unknown(word.span.clone(), DATA_AS_CODE);
            }
            Some(Class::Command) if !is_harmless(&word.text) => {
                let place = Place { standing: Standing::Covered, ..self.place.clone() };
                self.within(place, |walker| walker.shell_script(&word.tail(name.len() + 1)));
            }
            Some(Class::Alias) => self.unknown(word.span.clone(), super::UNKNOWN_PROGRAM),
            Some(Class::Expansion) if lasting => self.state.blind = true,
            _ => {}
        }
    }
}
