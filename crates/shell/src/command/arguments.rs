//! Turns the roles of a program's arguments into steps.

use super::builtins::{CHANGES_READING, is_mild_mode};
use super::options::Argument;
use super::{Call, Draft};
use crate::programs::variables::{self, Class};
use crate::programs::{Role, Roles};
use crate::scripts::{self, Finding};
use crate::syntax::Reading;
use crate::walk::{Place, UNKNOWN_SCRIPT, Walker, is_harmless};
use crate::words::{HOLE, NAME, Value, Word, has_hole};
use crate::{Access, Effect, Standing, Step};

pub const HIDDEN_OPTION: &str = "an argument that the text computes could be an option that writes or starts something";

/// Whether a format for `printf` may hold `%n`, which sets the variable that an argument names.
fn may_assign(format: &Word) -> bool {
    let is_modifier = |c: char| c.is_ascii_digit() || "#'-+ .*hjlLtz".contains(c);
    let conversions = format.text.replace("%%", "");
    format.text.contains(HOLE)
        || conversions.split('%').skip(1).any(|rest| rest.trim_start_matches(is_modifier).starts_with('n'))
}

/// After a kind of object, such as `pod`, a hole is taken for a name.
fn may_be_secret(resource: &Word, is_first: bool) -> bool {
    let is_secret = |kind: &str| ["secret", "secrets"].iter().any(|secret| kind.eq_ignore_ascii_case(secret));
    is_first && resource.literal().is_none() || resource.text.split([',', '/', '.']).any(is_secret)
}

impl<'a> Call<'a, '_> {
    pub(super) fn value(&self, argument: &Argument) -> Option<Word<'a>> {
        let word = self.words.get(argument.word)?;
        argument.value.map(|from| if from == 0 { word.borrowed() } else { word.tail(from) })
    }

    pub(super) fn values(&self, role: Role) -> impl Iterator<Item = Word<'a>> {
        self.parsed.arguments.iter().filter(move |one| one.roles.has(role)).filter_map(|one| self.value(one))
    }

    pub(super) fn operands(&self) -> impl Iterator<Item = &Argument> + Clone {
        self.parsed.arguments.iter().filter(|one| one.is_operand)
    }

    fn is_reader(&self) -> bool {
        !self.is(Role::Writes) && !self.is(Role::Runs)
    }
}

impl Walker<'_> {
    /// Says whether every setting among them is harmless.
    pub(super) fn arguments(&mut self, call: &Call, draft: &mut Draft) -> Reading<bool> {
        for directory in call.values(Role::Directory) {
            self.file(
                if call.is(Role::Writes) { Access::Write } else { Access::Read },
                &directory,
                false,
                &Standing::Covered,
            );
            self.enter(&directory, true);
        }
        let mut is_harmless = true;
        let mut scanned = false;
        for argument in &call.parsed.arguments {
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
        let mut words = super::wrappers::replace(given, "{", &Value::known("\x02{"));
        words.push(Word::made(NAME.to_string(), &draft.span));
        // The program may also be attached to the option.
        if call.words[option.word].text.rsplit(option.option.trim_start_matches('-')).next() != Some("") {
            self.unknown(draft.span.clone(), UNKNOWN_SCRIPT);
        }
        self.caused(option.option, draft, |walker| walker.start(&words))
    }

    fn doubts(&mut self, call: &Call, draft: &Draft) {
        let possible = call.program.possible;
        match (call.parsed.hidden, call.parsed.unlisted.filter(|_| call.is(Role::Closed))) {
            (Some(at), _) if possible.meets(Roles::HARMFUL) => self.unknown(call.words[at].span.clone(), HIDDEN_OPTION),
            (Some(_), _) if possible.meets(Roles::BEYOND_READING) => self.change(call, "", false, draft),
            // In a dry run, it may be the option that undoes the dry run.
            (_, Some(at)) => {
                let option = call.words[at].text.split('=').next().unwrap_or_default();
                self.change(call, option, call.program.traits.has(Role::Writes), draft);
            }
            _ => {}
        }
    }

    fn value(&mut self, call: &Call, argument: &Argument, role: Role, value: &Word, draft: &mut Draft) -> Reading {
        let whole = call.is(Role::Whole) && argument.is_operand || argument.roles.has(Role::Whole);
        let writing =
            |walker: &Self| if call.is_reader() { walker.caused_by(argument.option, draft) } else { Standing::Covered };
        match role {
            _ if value.text == "-" && argument.roles.meets(Roles::FILES | Role::Execute) && !call.is(Role::Writes) => {}
            Role::Read => self.file(Access::Read, value, whole, &Standing::Covered),
            Role::Write | Role::Remove if call.is(Role::Reads) && argument.is_operand => {
                self.file(Access::Read, value, whole, &Standing::Covered);
            }
            Role::Write => self.file(Access::Write, value, whole, &writing(self)),
            Role::Remove => self.file(Access::Remove, value, whole, &writing(self)),
            Role::Execute => self.file(Access::Execute, value, false, &Standing::Covered),
            Role::Destination => {
                let sources = call.operands().filter(|one| !one.roles.has(role));
                self.destination(value, sources.filter_map(|one| call.words.get(one.word)), whole);
            }
            Role::Revision => {
                let from = value.text.rfind(':').map_or(0, |colon| colon + 1);
                self.file(
                    Access::Read,
                    &if from == 0 { value.borrowed() } else { value.tail(from) },
                    whole,
                    &Standing::Covered,
                );
            }
            Role::Archive if value.text != "-" => {
                let packs = call.is(Role::Writes)
                    && call.values(Role::Write).next().is_none()
                    && !call.parsed.arguments.iter().any(|one| matches!(one.option, "-x" | "--extract" | "--get"));
                self.file(if packs { Access::Write } else { Access::Read }, value, false, &Standing::Covered);
            }
            Role::Resource
                if may_be_secret(value, call.operands().next().is_some_and(|first| first.word == argument.word)) =>
            {
                self.change(call, &value.text, false, draft);
            }
            Role::Upload => {
                let at = value.text.find(['@', '<']).filter(|&at| at == 0 || value.text[..at].ends_with('='));
                if let Some(file) = at.map(|at| value.tail(at + 1)).filter(|file| file.text != "-") {
                    self.file(
                        Access::Read,
                        &Word::made(file.text.split(';').next().unwrap_or_default(), &file.span),
                        false,
                        &Standing::Covered,
                    );
                }
            }
            Role::Suffix if value.text.contains(['/', HOLE]) => {
                self.file(Access::Write, &Word::made("\0", &value.span), false, &self.caused_by("", draft));
            }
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
            Role::Variable => self.set_by_name(value, self.field(call, argument, draft)),
            Role::Format if call.words.len() > argument.word + 1 && may_assign(value) => {
                self.unknown(value.span.clone(), "its format could set a variable");
            }
            Role::Mode if !is_mild_mode(&value.text) => self.unknown(value.span.clone(), CHANGES_READING),
            Role::Arithmetic => self.evaluate(&value.with_globs_as_holes(), &value.span),
            Role::Environment => self.give_environment(value, draft),
            Role::Jq if scripts::jq_reads_more(&value.text) => self.change(call, "", false, draft),
            _ => {}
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

    fn change(&mut self, call: &Call, option: &str, writes: bool, draft: &Draft) {
        let effect = Effect::Change { reader: call.path.to_owned(), writes };
        let step = Step { span: draft.span.clone(), standing: self.caused_by(option, draft), effect };
        if self.steps.last() != Some(&step) {
            self.steps.push(step);
        }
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

    fn scan(&mut self, call: &Call, language: Role, draft: &Draft) {
        let mut parts = call.values(language);
        let Some(mut script) = parts.next() else { return };
        script.text = if script.glob.is_some() { "\0".into() } else { script.text };
        parts.for_each(|part| script.text.to_mut().extend(["\n", &part.with_globs_as_holes()]));
        let findings = if language == Role::Sed { scripts::sed(&script.text) } else { scripts::awk(&script.text) };
        let Some(findings) = findings else {
            return match has_hole(&script.text) {
                true => self.unknown(script.span, UNKNOWN_SCRIPT),
                false => self.change(call, "", false, draft),
            };
        };
        for finding in findings {
            let word = |text| Word::made(text, &script.span);
            match finding {
                Finding::Read(path) => self.file(Access::Read, &word(path), false, &Standing::Covered),
                Finding::Write(path) => self.file(Access::Write, &word(path), false, &self.caused_by("", draft)),
                Finding::Run(text) => self.caused("", draft, |walker| walker.shell_script(&word(text))),
                Finding::Exceeds => self.change(call, "", false, draft),
            }
        }
    }

    /// A request reads if its method is GET, which fields turn into POST, or if it is a GraphQL query.
    fn request(&mut self, call: &Call, draft: &Draft) {
        let is_get = |method: Word| ["GET", "HEAD"].iter().any(|safe| method.text.eq_ignore_ascii_case(safe));
        let mut operands = call.operands().filter_map(|one| call.value(one));
        let endpoint = operands.next().unwrap_or_default().text;
        if endpoint.contains("://") && !endpoint.starts_with("https://api.github.com/") {
            self.change(call, "", false, draft);
        }
        let is_graphql = endpoint == "graphql";
        let may_mutate = |field: Word| match field.text.split_once('=') {
            Some(("query", query)) => {
                query.starts_with('@') || query.contains([HOLE, NAME]) || query.contains("mutation")
            }
            Some((key, _)) => has_hole(key),
            None => true,
        };
        let with = |role| call.parsed.arguments.iter().find(|one| one.roles.has(role));
        let cause = match (with(Role::Method), with(Role::Field)) {
            (_, Some(field)) if is_graphql => call.values(Role::Field).any(may_mutate).then_some(field),
            (Some(method), _) => (!call.values(Role::Method).all(is_get)).then_some(method),
            (None, field) => field,
        };
        if let Some(cause) = cause {
            self.change(call, cause.option, true, draft);
        }
    }
}
