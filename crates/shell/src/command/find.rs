//! `find`: paths, then an expression whose primaries the table lists.

use super::Draft;
use super::readers::HIDDEN_OPTION;
use super::wrappers::replace;
use crate::programs::{Program, Role, Takes};
use crate::syntax::Reading;
use crate::walk::Walker;
use crate::words::{HOLE, NAME, Value, Word, has_hole, passes_for_name};
use crate::{Access, Effect, Step};

/// After a path, stands for that path or any below it.
pub const OR_BELOW: &str = "/\x02\x02";

/// Each is judged under every path, so their number is bounded.
const MAX_NAMES: usize = 16;

impl Walker<'_> {
    pub(super) fn find(&mut self, program: &Program, words: &[Word], draft: &Draft) -> Reading {
        let is_primary = |word: &Word| word.text.starts_with('-') || matches!(&*word.text, "(" | ")" | "!" | ",");
        let is_leading =
            |word: &&Word| program.option(&word.text).is_some_and(|switch| switch.roles.has(Role::Neutral));
        let words = &words[words.iter().take_while(is_leading).count()..];
        let (paths, mut rest) = words.split_at(words.iter().position(is_primary).unwrap_or(words.len()));
        let here = [Word::made(".", &draft.span)];
        let paths = if paths.is_empty() { &here[..] } else { paths };
        paths.iter().for_each(|path| self.operand(Access::Read, path, true));
        let mut hidden = paths
            .iter()
            .find(|path| path.may_hide_option())
            // After a path, an unquoted variable is as likely to be the expression.
            .or_else(|| paths.iter().skip(1).find(|path| path.splits && path.text.len() == 1))
            .or_else(|| rest.iter().find(|word| word.may_be_anything()));
        let mut prints_names = paths.iter().all(|path| passes_for_name(&path.text));
        let expression = rest;
        while let Some((word, after)) = rest.split_first() {
            rest = after;
            let is_newer = word.text.len() == 8 && word.text.starts_with("-newer");
            let Some(switch) = program.option(if is_newer { "-newermt" } else { &word.text }) else {
                if has_hole(&word.text) {
                    hidden = hidden.or(Some(word));
                } else if word.text.starts_with('-') {
                    let effect = Effect::Change { reader: "find".into(), writes: false };
                    self.steps.push(Step {
                        span: word.span.clone(),
                        standing: self.caused_by(&word.text, draft),
                        effect,
                    });
                }
                continue;
            };
            prints_names &= !switch.roles.has(Role::Formats);
            let taken = match switch.takes {
                _ if switch.roles.has(Role::Command) => command_length(rest),
                Takes::Nothing | Takes::Attached => 0,
                Takes::One => 1,
                Takes::Two => 2,
            };
            let values;
            (values, rest) = rest.split_at(taken.min(rest.len()));
            if switch.roles.has(Role::Command) {
                // A computed word could end the command, and start the expression again.
                hidden = hidden.or(values.iter().skip(1).rev().skip(1).find(|word| word.text.starts_with(HOLE)));
                rest = rest.get(1..).unwrap_or_default();
                self.execute(values, paths, switch.name, switch.roles.has(Role::Directory), draft)?;
            } else if switch.roles.has(Role::Remove) {
                let standing = self.caused_by(switch.name, draft);
                for path in paths {
                    // The slash marks it as a directory, even if an earlier command has yet to make it.
                    let directory = path.literal().map(|name| Word::made([name, "/"].concat(), &path.span));
                    self.file(Access::Remove, directory.as_ref().unwrap_or(path), true, &standing);
                }
            } else if let Some(file) = values.first().filter(|_| switch.roles.has(Role::Write)) {
                self.file(Access::Write, file, false, &self.caused_by(switch.name, draft));
            } else if let Some(file) = values.first().filter(|_| switch.roles.has(Role::Read)) {
                self.operand(Access::Read, file, false);
            }
        }
        self.named_files(paths, expression);
        if let Some(word) = hidden {
            self.unknown(word.span.clone(), HIDDEN_OPTION);
        }
        self.output = prints_names.then(|| Value::hole(NAME));
        Ok(())
    }

    /// `find . -name .env -exec cat {} +` says which files it acts on, if not where they are.
    fn named_files(&mut self, paths: &[Word], expression: &[Word]) {
        let has = |primaries: &[&str]| expression.iter().any(|word| primaries.contains(&&*word.text));
        let access = match () {
            () if has(&["-prune"]) => return,
            () if has(&["-delete"]) => Access::Remove,
            () if has(&["-exec", "-execdir", "-ok", "-okdir"]) => Access::Read,
            () => return,
        };
        let wanted = expression.split(|word| matches!(&*word.text, "!" | "-not")).next().unwrap_or_default();
        for name in wanted
            .windows(2)
            .filter(|pair| matches!(&*pair[0].text, "-name" | "-iname"))
            .map(|pair| &pair[1])
            .take(MAX_NAMES)
        {
            for (path, text) in paths.iter().filter_map(|path| path.literal().zip(name.literal())) {
                self.operand(access, &Word::made([path, "/", text].concat(), &name.span), false);
            }
        }
        for pair in wanted.windows(2).filter(|pair| matches!(&*pair[0].text, "-path" | "-ipath" | "-wholename")) {
            pair[1]
                .literal()
                .into_iter()
                .for_each(|path| self.operand(access, &Word::made(path, &pair[1].span), false));
        }
    }

    fn execute(&mut self, command: &[Word], paths: &[Word], primary: &str, moves: bool, draft: &Draft) -> Reading {
        let found = match paths {
            [only] if only.glob.is_none() => [only.text.trim_end_matches('/'), OR_BELOW].concat(),
            _ => format!("{NAME}"),
        };
        let mut words = replace(command, "{}", &Value::known(found));
        let is_batch = command.last().is_some_and(|last| last.text == "{}");
        words.iter_mut().last().into_iter().for_each(|last| last.splits |= is_batch);
        self.subshell(|walker| {
            walker.state.lost |= moves;
            walker.caused(primary, draft, |walker| walker.start(&words))
        })
    }
}

/// A command ends at `;`, or at a `+` that follows `{}`.
fn command_length(words: &[Word]) -> usize {
    let ends =
        |at: &usize| words[*at].text == ";" || words[*at].text == "+" && *at > 0 && words[at - 1].text.contains("{}");
    (0..words.len()).find(ends).unwrap_or(words.len())
}
