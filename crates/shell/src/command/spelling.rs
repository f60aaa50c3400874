//! Collects the texts that rules are matched against, while a command's layers are peeled.

use std::ops::Range;

use super::find::OR_BELOW;
use crate::programs::{self, Program, Role};
use crate::words::{Word, has_hole, is_hole};
use crate::{Command, Spelling};

pub struct Draft {
    pub command: Command,
    /// The index of the command's step.
    pub step: usize,
    pub span: Range<usize>,
    /// All that has been peeled so far is harmless, or is in `kept`.
    pub certain: bool,
    /// The `IFS` that is given to `read`.
    pub separators: Option<String>,
    /// The assignments that an allow must spell, each with a blank after it.
    kept: String,
}

/// How far peeling had come when a layer was reached.
#[derive(Clone, Copy)]
pub struct Context {
    pub certain: bool,
    kept: usize,
}

/// `head` and `words` after `prefix`, with one blank between words and one kind of hole.
pub fn join(prefix: &str, head: &str, words: &[Word]) -> String {
    let mut text = String::with_capacity(prefix.len() + head.len() + length(words));
    text.extend([prefix, head]);
    words.iter().for_each(|word| text.extend([" ", &*word.text]));
    if has_hole(&text) { text.replace(OR_BELOW, "\0").replace(is_hole, "\0") } else { text }
}

/// `--help` or `--version`, if that is all that a known program, or a known subcommand of it, is asked for.
pub fn question_to(program: &Program, path: &str, words: &[Word]) -> Option<&'static str> {
    let (last, subcommands) = words.split_last()?;
    let is_question = last.text == "--help" || last.text == "--version" && subcommands.is_empty();
    let switch = is_question.then(|| program.option(&last.text))?.filter(|switch| switch.roles.has(Role::Stops))?;
    let is_known = !subcommands.iter().any(|word| word.text.contains(' '))
        && programs::find(&join("", path, subcommands)).is_some();
    is_known.then_some(switch.name)
}

fn length(words: &[Word]) -> usize {
    words.iter().map(|word| 1 + word.text.len()).sum()
}

impl Draft {
    pub fn new(step: usize, span: Range<usize>) -> Self {
        Self { command: Command::default(), step, span, certain: true, separators: None, kept: String::new() }
    }

    pub fn keep(&mut self, assignment: &Word) {
        // A blank in the value must not let it pass for an assignment and a program.
        let quote = if assignment.text.contains(' ') { "'" } else { "" };
        self.kept.extend([quote, &assignment.text, quote, " "]);
    }

    pub fn context(&self) -> Context {
        Context { certain: self.certain, kept: self.kept.len() }
    }

    /// Where the spelling of the layer that is being entered belongs, since those inside it are added first.
    pub fn mark(&self) -> usize {
        self.command.spellings.len()
    }

    pub fn needs_no_rule(&mut self) {
        self.command.plumbing = self.certain && self.kept.is_empty();
    }

    pub fn stem_of(&self, name: &str) -> Option<String> {
        let is_usable = (self.certain || name.contains('/')) && !has_hole(name) && !has_hole(&self.kept);
        is_usable.then(|| [&self.kept, name].concat())
    }

    pub fn spell(&mut self, words: &[Word], program: usize) {
        if let Some((first, rest)) = words.split_first() {
            self.spell_at(self.mark(), self.context(), &first.text, rest, program);
        }
    }

    /// `program` counts the words up to the program that a plain wrapper runs.
    pub fn spell_at(&mut self, mark: usize, context: Context, head: &str, words: &[Word], program: usize) {
        let kept = &self.kept[..context.kept];
        if !context.certain || !kept.is_empty() {
            self.command.bare.push(join("", head, words));
        }
        // `'ls /../x'` is not `ls`, and `'A=b' c` is not an assignment.
        let is_one_name = head.split(' ').next().is_some_and(|name| !name.contains('=')) && !head.is_empty();
        if context.certain && is_one_name {
            let wrapped = if program == 0 { 0 } else { kept.len() + head.len() + length(&words[..program]) };
            self.command.spellings.insert(mark, Spelling { text: join(kept, head, words), wrapped });
        }
    }

    /// Adds `--help` or `--version` as a spelling of its own, so that one rule can allow it for every known program.
    pub fn spell_question(&mut self, mark: usize, option: &str) {
        if self.certain && self.kept.is_empty() {
            self.command.spellings.insert(mark, Spelling { text: option.into(), wrapped: 0 });
        }
    }

    /// Adds the command as it would be if a glob such as `appl?` matched a file that is named after a keyword.
    pub fn spell_globs(&mut self, name: &str, words: &[Word]) {
        let may_be_keyword = |word: &Word| {
            word.glob.is_some() && !word.text.contains(['.', '/']) && word.text.contains(char::is_alphabetic)
        };
        if words.iter().any(may_be_keyword) {
            let filled: Vec<_> = words.iter().map(|word| Word::made(word.with_globs_as_holes(), &word.span)).collect();
            self.command.bare.push(join("", name, &filled));
        }
    }

    /// `program` is the index, after the assignments, of the program that the plain wrappers run.
    pub fn finish(self, words: &[Word], assignments: usize, written: Option<&str>, program: usize) -> Command {
        let mut command = self.command;
        let raws = |words: &[Word]| {
            words.iter().map(|word| word.raw).filter(|raw| !raw.is_empty()).collect::<Vec<_>>().join(" ")
        };
        let text = written.map_or_else(|| raws(words), str::to_owned);
        let through = &words[..=assignments + program];
        let wrapped = if program == 0 { 0 } else { end_of(&text, through) };
        let has_blank = |word: &Word| word.text.contains(' ');
        if has_blank(&words[assignments]) || has_blank(&words[assignments + program]) {
            command.bare.extend(command.spellings.drain(..).map(|spelling| spelling.text));
            (command.stem, command.plumbing) = (None, false);
        } else if assignments > 0 && !command.spellings.is_empty() && !words[..assignments].iter().any(has_blank) {
            let wrapped = if program == 0 { 0 } else { length(through) - 1 };
            command.spellings.insert(0, Spelling { text: join("", &words[0].text, &words[1..]), wrapped });
        }
        command.spellings.dedup_by(|later, first| later.text == first.text);
        if let [_, .., plainest] = &command.spellings[..] {
            command.bare.push(plainest.text.clone());
        }
        if command.spellings.first().is_some_and(|first| first.text == text) {
            command.spellings.remove(0);
        }
        command.written = Spelling { text, wrapped };
        command
    }
}

/// Where the last of `words` ends in `text`, which they were read from.
fn end_of(text: &str, words: &[Word]) -> usize {
    words.iter().fold(0, |at, word| text[at..].find(word.raw).map_or(text.len(), |found| at + found + word.raw.len()))
}
