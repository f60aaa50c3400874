//! The ways in which a program that usually reads does more, other than by a plain option.

use super::options::Argument;
use super::{Call, Draft};
use crate::programs::{Role, Roles};
use crate::scripts::{self, Finding};
use crate::walk::{UNKNOWN_SCRIPT, Walker};
use crate::words::{HOLE, NAME, Word, has_hole};
use crate::{Access, Effect, Step};

pub const HIDDEN_OPTION: &str = "an argument that the text computes could be an option that writes or starts something";

/// Whether a Kubernetes object may be a secret. After a kind of object, such as `pod`, a hole is taken for a name.
pub(super) fn may_be_secret(call: &Call, argument: &Argument, resource: &Word) -> bool {
    let is_secret = |kind: &str| ["secret", "secrets"].iter().any(|secret| kind.eq_ignore_ascii_case(secret));
    let is_first = call.operands().next().is_some_and(|first| first.word == argument.word);
    is_first && resource.literal().is_none() || resource.text.split([',', '/', '.']).any(is_secret)
}

impl Walker<'_> {
    pub(super) fn change(&mut self, call: &Call, option: &str, writes: bool, draft: &Draft) {
        let effect = Effect::Change { reader: call.path.to_owned(), writes };
        let step = Step { span: draft.span.clone(), standing: self.caused_by(option, draft), effect };
        if self.steps.last() != Some(&step) {
            self.steps.push(step);
        }
    }

    /// Notes an option that is hidden in a hole, or that a closed entry does not list.
    pub(super) fn doubts(&mut self, call: &Call, draft: &Draft) {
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

    /// Follows the script of `sed` or `awk`.
    pub(super) fn scan(&mut self, call: &Call, language: Role, draft: &Draft) {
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
                Finding::Read(path) => self.operand(Access::Read, &word(path), false),
                Finding::Write(path) => self.file(Access::Write, &word(path), false, &self.caused_by("", draft)),
                Finding::Run(text) => self.caused("", draft, |walker| walker.shell_script(&word(text))),
                Finding::Exceeds => self.change(call, "", false, draft),
            }
        }
    }

    /// A request reads if its method is GET, which fields turn into POST, or if it is a GraphQL query.
    pub(super) fn request(&mut self, call: &Call, draft: &Draft) {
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
        let cause = match (call.with(Role::Method), call.with(Role::Field)) {
            (_, Some(field)) if is_graphql => call.values(Role::Field).any(may_mutate).then_some(field),
            (Some(method), _) => (!call.values(Role::Method).all(is_get)).then_some(method),
            (None, field) => field,
        };
        if let Some(cause) = cause {
            self.change(call, cause.option, true, draft);
        }
    }
}
