//! A known program with its arguments.

use super::options::{Argument, Parsed};
use crate::programs::{Program, Role};
use crate::words::Word;

pub struct Call<'a, 't> {
    pub program: &'static Program,
    /// The table's name for it, such as `git log`.
    pub path: &'a str,
    /// Those after the name.
    pub words: &'a [Word<'t>],
    pub parsed: Parsed,
    pub in_shell: bool,
}

impl<'a> Call<'a, '_> {
    pub fn is(&self, role: Role) -> bool {
        self.parsed.traits.has(role)
    }

    /// The first argument with `role`.
    pub fn with(&self, role: Role) -> Option<&Argument> {
        self.parsed.arguments.iter().find(|one| one.roles.has(role))
    }

    pub fn value(&self, argument: &Argument) -> Option<Word<'a>> {
        let word = self.words.get(argument.word)?;
        argument.value.map(|from| if from == 0 { word.borrowed() } else { word.tail(from) })
    }

    pub fn values(&self, role: Role) -> impl Iterator<Item = Word<'a>> {
        self.parsed.arguments.iter().filter(move |one| one.roles.has(role)).filter_map(|one| self.value(one))
    }

    pub fn operands(&self) -> impl Iterator<Item = &Argument> + Clone {
        self.parsed.arguments.iter().filter(|one| one.is_operand)
    }

    pub fn is_reader(&self) -> bool {
        !self.is(Role::Writes) && !self.is(Role::Runs)
    }
}
