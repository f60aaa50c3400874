//! Reads a simple command: its assignments, words and redirections.

use std::rc::Rc;

use super::redirect::Redirections;
use super::{Script, Walker};
use crate::Effect;
use crate::command::Invocation;
use crate::syntax::tree::Redirect;
use crate::syntax::{AMBIGUOUS, Cursor, INVALID, Reading, is_keyword, is_name, is_name_byte};
use crate::words::{Value, Word, is_hole};

/// What a command's standard input is.
#[derive(Clone, Debug)]
pub enum Input {
    Inherited,
    File,
    /// With what is known of its lines.
    Pipe(Option<Rc<Value>>),
    /// A heredoc or here-string. May hold holes.
    Text(Rc<str>),
}

fn declares(word: &Word) -> bool {
    matches!(word.raw, "export" | "declare" | "typeset" | "local" | "readonly")
}

/// Whether bash may take for a keyword or an assignment what was read as the name of a command.
fn may_be_grammar(name: &Word) -> bool {
    let is_split = name.raw.contains("\\\n") && (name.text.contains('=') || name.text == "time");
    is_split || is_keyword(&name.text) && !name.raw.contains(['"', '\''])
}

impl Walker<'_> {
    /// Follows the simple command at `start`. `parsed` are its redirections, which say where its heredocs are.
    pub(super) fn simple(&mut self, start: usize, parsed: &[Redirect], script: &mut Script) -> Reading {
        let mut cursor = script.source.moved_to(start);
        cursor.skip_blanks();
        let (start, before) = (cursor.at, self.state.clone());
        let mut redirections = Redirections::of(parsed);
        let mut words = Vec::with_capacity(8);
        let (mut assignments, mut named, mut end) = (0, false, start);
        // The bytes from the first word to the last, and whether a redirection stands among them.
        let (mut written, mut interrupted) = (start..start, false);
        loop {
            let at = cursor.at;
            if !self.read_redirection(&mut cursor, &mut redirections)? {
                if cursor.at_word_end() || cursor.peek() == Some(b'#') {
                    break;
                }
                interrupted |= !written.is_empty() && end > written.end;
                let may_assign = !named || words.get(assignments).is_some_and(declares);
                if may_assign && let Some((word, name, value)) = self.read_assignment(&mut cursor, named)? {
                    if !named {
                        self.state.set(name, value);
                        assignments += 1;
                    }
                    words.push(word);
                } else {
                    if !std::mem::replace(&mut named, true) && assignments > 0 {
                        self.merge(&before);
                    }
                    self.read_word(&mut cursor, &mut words)?;
                }
                written = if written.is_empty() { at } else { written.start }..cursor.at;
            }
            end = cursor.at;
            cursor.skip_blanks();
        }
        script.was_read(start..end);
        redirections.expect_heredocs(script);
        self.spend(end - start)?;
        // Which value of the variable a redirection sees differs between shells.
        let races = !named && assignments > 0 && redirections.files.iter().any(|(_, name)| name.raw.contains('$'));
        // The parser takes the `{fd}>` of a compound command for a command of its own.
        let is_stray = words.is_empty() && cursor.since(start).starts_with('{');
        if cursor.peek() == Some(b'(')
            || end == start
            || is_stray
            || races
            || words.get(assignments).is_some_and(may_be_grammar)
        {
            return Err(AMBIGUOUS);
        }

        let first_step = self.steps.len();
        self.open(&redirections);
        let opened = self.steps.split_off(first_step);
        let outer = redirections.input.take().map(|input| std::mem::replace(&mut self.place.input, input));
        let span = cursor.moved_to(written.end).span_from(written.start);
        let written = cursor.text.get(written).filter(|_| !interrupted);
        let reading = self.command(Invocation { words: &words, assignments, written, span, in_shell: true });
        self.steps.extend(opened);
        if let Some(outer) = outer {
            self.place.input = outer;
        }
        if redirections.mixes_streams || self.output.is_some() && cursor.since(start).contains(">(") {
            self.output = None;
        }
        if self.setting.compounds && !redirections.files.is_empty() {
            let mut text = self.last_command.clone();
            redirections.files.iter().for_each(|(operator, name)| text.extend([" ", operator, " ", &name.text]));
            let text = text.replace(is_hole, "\0").trim_start().to_owned();
            self.push(cursor.moved_to(end).span_from(start), Effect::Compound(text));
        }
        // A command whose redirection fails does not run.
        if redirections.count > 0 && self.state != before {
            let mut failure = self.split();
            failure.merge(&before, self.setting.cwd);
            self.failure = Some(failure);
        }
        reading
    }

    /// Reads `NAME=value` in any of its forms, if that is what stands at the cursor.
    fn read_assignment<'t>(
        &mut self,
        cursor: &mut Cursor<'t>,
        is_argument: bool,
    ) -> Reading<Option<(Word<'t>, &'t str, Value)>> {
        let (start, mut after) = (cursor.at, *cursor);
        let name = after.take_while(is_name_byte);
        if !matches!(after.peek(), Some(b'=' | b'+' | b'[')) || !is_name(name) {
            return Ok(None);
        }
        let element = after.eat("[");
        if element {
            self.read_arithmetic(&mut after, start, "]")?;
        }
        let appends = after.eat("+=");
        if !appends && !after.eat("=") {
            return if element { Err(AMBIGUOUS) } else { Ok(None) };
        }
        *cursor = after;
        let is_array = cursor.eat("(");
        let (mut value, has_braces) =
            if is_array { (self.read_array(cursor)?, false) } else { self.read_braced(cursor)? };
        // Given to `declare` or its like, a word with braces is expanded and split as any other.
        let splits = has_braces && is_argument;
        if splits {
            value = value.obscured();
        }
        self.has_arrays |= is_array || element;
        if appends || element {
            let old = self.variable(name);
            let is_text = !element && !is_array && old.glob.is_none() && value.glob.is_none();
            value =
                if is_text { Value { text: old.text + &value.text, ..old } } else { old.or_part_of(&value).blurred() };
        }
        let text = [name, "=", &value.text].concat();
        let glob = value.glob.as_ref().map(|glob| [name, "=", glob].concat());
        let (raw, span) = (cursor.since(start), cursor.span_from(start));
        let word = Word { glob, splits, hints: value.hints.clone(), raw, ..Word::made(text, &span) };
        Ok(Some((word, name, value)))
    }

    /// Gives what is known of any one element.
    fn read_array(&mut self, cursor: &mut Cursor) -> Reading<Value> {
        let mut elements = Vec::new();
        loop {
            cursor.skip_lines();
            if cursor.eat(")") {
                return cursor.at_word_end().then(|| Value::any_of(elements.iter().map(Word::value))).ok_or(AMBIGUOUS);
            }
            if cursor.eat("[") {
                self.read_arithmetic(cursor, cursor.at - 1, "]")?;
                elements.push(Word::made("\0", &cursor.span_from(cursor.at)));
            } else if cursor.at_word_end() {
                return Err(INVALID);
            }
            if !cursor.at_word_end() {
                self.read_word(cursor, &mut elements)?;
            }
        }
    }
}
