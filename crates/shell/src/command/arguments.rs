//! Turns the roles of a program's arguments into steps.

use super::builtins::{CHANGES_READING, is_mild_mode};
use super::options::Argument;
use super::readers::may_be_secret;
use super::wrappers::replace;
use super::{Call, Draft};
use crate::Standing;
use crate::programs::Role;
use crate::programs::variables::{self, Class};
use crate::scripts::jq_reads_more;
use crate::syntax::Reading;
use crate::walk::{Place, UNKNOWN_SCRIPT, Walker, is_harmless};
use crate::words::{HOLE, NAME, Value, Word, has_hole};

/// Whether a format for `printf` may hold `%n`, which sets the variable that an argument names.
fn may_assign(format: &Word) -> bool {
    let is_modifier = |c: char| c.is_ascii_digit() || "#'-+ .*hjlLtz".contains(c);
    let conversions = format.text.replace("%%", "");
    format.text.contains([HOLE, NAME])
        || conversions.split('%').skip(1).any(|rest| rest.trim_start_matches(is_modifier).starts_with('n'))
}

impl Walker<'_> {
    /// Says whether every setting among them is harmless.
    pub(super) fn arguments(&mut self, call: &Call, draft: &mut Draft) -> Reading<bool> {
        self.enter_directories(call);
        let mut is_harmless = true;
        let mut scanned = false;
        for argument in &call.parsed.arguments {
            self.spend(1)?;
            let here = || (argument.word == usize::MAX).then(|| Word::made(".", &draft.span));
            let value = call.value(argument).or_else(here);
            for role in argument.roles.iter() {
                match (role, &value) {
                    (Role::Changes | Role::Exceeds, _) if !call.is(Role::Plain) => {
                        self.change(call, argument.option, role == Role::Changes, draft);
                    }
                    (Role::Sed | Role::Awk, _) if !std::mem::replace(&mut scanned, true) => {
                        self.scan(call, role, draft)
                    }
                    (Role::Command, _) if !argument.is_operand => self.each_result(call, argument, draft)?,
                    (Role::Setting, Some(value)) => is_harmless &= self.setting(value),
                    (_, Some(value)) => self.value(call, argument, role, value, draft)?,
                    (_, None) => {}
                }
            }
        }
        if call.is(Role::Unseen) {
            self.unknown(draft.span.clone(), "it makes the shell run commands that the text does not show");
        }
        if call.program.possible.has(Role::Field) {
            self.request(call, draft);
        }
        if call.is_reader() && !call.program.wraps() && !call.program.has_subcommands() {
            self.doubts(call, draft);
        }
        Ok(is_harmless)
    }

    /// Follows `-x COMMAND... ;`, which runs for each file that is found.
    fn each_result(&mut self, call: &Call, option: &Argument, draft: &Draft) -> Reading {
        let given = call.words[option.word + 1..].split(|word| word.text == ";").next().unwrap_or_default();
        let mut words = replace(given, "{", &Value::known("\x02{"));
        words.push(Word::made(NAME.to_string(), &draft.span));
        // The program may also be attached to the option.
        if call.words[option.word].text.rsplit(option.option.trim_start_matches('-')).next() != Some("") {
            self.unknown(draft.span.clone(), UNKNOWN_SCRIPT);
        }
        self.caused(option.option, draft, |walker| walker.start(&words))
    }

    fn value(&mut self, call: &Call, argument: &Argument, role: Role, value: &Word, draft: &mut Draft) -> Reading {
        match role {
            Role::Program if !value.text.is_empty() => {
                let words = [value.borrowed(), Word::made(NAME.to_string(), &value.span)];
                self.caused(argument.option, draft, |walker| walker.start(&words))?;
            }
            Role::Script if argument.is_operand || call.program.wraps() || call.is(Role::Shell) => {
                let parameters = call.parsed.tail.map_or(&[][..], |(at, _)| &call.words[at..]);
                self.script_of(call, value, parameters, draft);
            }
            Role::Script => self.caused(argument.option, draft, |walker| walker.shell_script(value)),
            Role::Deferred => {
                let ends = |signal: &Word| matches!(&*signal.text, "EXIT" | "0" | "INT" | "TERM" | "HUP");
                self.defer(value, "", !call.words[argument.word + 1..].iter().all(ends));
            }
            Role::Variable => {
                self.spend(call.parsed.arguments.len() + self.state.weight())?;
                self.set_by_name(value, self.field(call, argument, draft));
            }
            Role::Format if call.words.len() > argument.word + 1 && may_assign(value) => {
                self.unknown(value.span.clone(), "its format could set a variable");
            }
            Role::Mode if !is_mild_mode(&value.text) => self.unknown(value.span.clone(), CHANGES_READING),
            Role::Arithmetic => self.evaluate(&value.with_globs_as_holes(), &value.span),
            Role::Environment => self.give_environment(value, draft),
            Role::Jq if jq_reads_more(&value.text) => self.change(call, "", false, draft),
            Role::Resource if may_be_secret(call, argument, value) => self.change(call, &value.text, false, draft),
            _ => self.path(call, argument, role, value, draft),
        }
        Ok(())
    }

    /// The standing of what `option` causes. With no option, only an exact rule covers it.
    pub(super) fn caused_by(&self, option: &str, draft: &Draft) -> Standing {
        match self.place.standing {
            Standing::Covered => Standing::Covered,
            _ => Standing::Option { step: draft.step, option: option.to_owned() },
        }
    }

    pub(super) fn caused<T>(&mut self, option: &str, draft: &Draft, walk: impl FnOnce(&mut Self) -> T) -> T {
        let place = Place { standing: self.caused_by(option, draft), ..self.place.clone() };
        self.within(place, walk)
    }

    /// Follows `key=value`, and says whether it is harmless.
    fn setting(&mut self, setting: &Word) -> bool {
        let (key, value) = setting.text.split_once('=').unwrap_or((&setting.text, ""));
        let key = key.to_ascii_lowercase();
        if has_hole(&key) {
            self.unknown(setting.span.clone(), UNKNOWN_SCRIPT);
        }
        let assignment = [&key, "=", value.trim_start_matches('!')].concat();
        self.follow_assignment(&Word::made(&*assignment, &setting.span), false);
        key.contains('.') && is_harmless(&assignment) && variables::class(&key) != Some(Class::Alias)
    }
}
