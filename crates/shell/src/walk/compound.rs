//! Branches, loops, groups and functions.

use std::ops::Range;

use super::redirect::Redirections;
use super::state::Function;
use super::{Input, Place, Script, State, Walker};
use crate::limits;
use crate::syntax::tree::{self, CompoundCommand, Span, Stmt, StmtSeq};
use crate::syntax::{AMBIGUOUS, Cursor, Reading, is_name};
use crate::words::{Value, Word};

impl<'t> Script<'t> {
    /// Reads the part that starts where the parser says that `span` does.
    fn read<T>(&mut self, span: Span, read: impl FnOnce(&mut Cursor<'t>) -> Reading<T>) -> Reading<T> {
        let mut cursor = self.source.moved_to(span.start.offset());
        let result = read(&mut cursor);
        self.was_read(span.start.offset()..cursor.at);
        result
    }

    fn read_name(&mut self, span: Span) -> Reading<(&'t str, Range<usize>)> {
        self.read(span, |cursor| {
            let name = cursor.take_while(|byte| byte.is_ascii_alphanumeric() || b"_-.:".contains(&byte));
            let span = cursor.span_from(span.start.offset());
            if name.is_empty() || !cursor.at_word_end() { Err(AMBIGUOUS) } else { Ok((name, span)) }
        })
    }
}

impl Walker<'_> {
    /// Bash opens the redirections first, though they are written last.
    pub(super) fn redirected(&mut self, compound: &CompoundCommand, statement: &Stmt, script: &mut Script) -> Reading {
        let Some(first) = statement.redirects.first() else {
            return self.compound(compound, script);
        };
        let before = self.state.clone();
        let start = first.span.start.offset();
        let mut cursor = script.source.moved_to(start);
        let mut redirections = Redirections::of(&statement.redirects);
        let mut end = start;
        while self.read_redirection(&mut cursor, &mut redirections)? {
            end = cursor.at;
            cursor.skip_blanks();
        }
        self.open(&redirections);
        let input = if redirections.input.is_some() { Input::File } else { self.place.input.clone() };
        let place = Place { input, ..self.place.clone() };
        let reading = self.within(place, |walker| walker.compound(compound, script));
        script.was_read(start..end);
        redirections.expect_heredocs(script);
        self.settle();
        self.merge(&before);
        reading
    }

    fn compound(&mut self, compound: &CompoundCommand, script: &mut Script) -> Reading {
        match compound {
            CompoundCommand::BraceGroup(body) => self.list(&body.stmts, script),
            CompoundCommand::Subshell(body) => self.subshell(|walker| walker.list(&body.stmts, script)),
            CompoundCommand::Coproc(coproc) if coproc.name_span.is_none() => {
                self.subshell(|walker| walker.statement(&coproc.body, script))
            }
            CompoundCommand::Time(time) => time.command.as_ref().map_or(Ok(()), |timed| self.statement(timed, script)),
            CompoundCommand::If(branches) => self.branches(branches, script),
            CompoundCommand::Case(case) => self.case(case, script),
            CompoundCommand::While(repeat) => self.repeat(Some(&repeat.condition), &repeat.body, script, |_| {}),
            CompoundCommand::Until(repeat) => self.repeat(Some(&repeat.condition), &repeat.body, script, |_| {}),
            CompoundCommand::For(each) => self.for_each(each, script),
            CompoundCommand::Select(select) => {
                let (name, span) = script.read_name(select.variable_span)?;
                self.read_words(&select.words, script)?;
                self.state.set("REPLY", Value::unknown());
                self.repeat(None, &select.body, script, |walker| walker.assign(name, Value::unknown(), span.clone()))
            }
            CompoundCommand::ArithmeticFor(count) => self.count(count, script),
            CompoundCommand::Arithmetic(sum) => {
                script.read(sum.left_paren_span, |cursor| self.double_parentheses(cursor))
            }
            CompoundCommand::Conditional(test) => {
                script.read(test.left_bracket_span, |cursor| self.conditional(cursor))
            }
            CompoundCommand::Coproc(_)
            | CompoundCommand::Repeat(_)
            | CompoundCommand::Foreach(_)
            | CompoundCommand::Always(_) => Err(AMBIGUOUS),
        }?;
        self.output = None;
        Ok(())
    }

    fn double_parentheses(&mut self, cursor: &mut Cursor) -> Reading {
        let start = cursor.at;
        cursor.eat("((").then_some(()).ok_or(AMBIGUOUS)?;
        self.require_bash(cursor.span_from(start));
        self.read_arithmetic(cursor, start, "))")
    }

    fn count(&mut self, count: &tree::ArithmeticForCommand, script: &mut Script) -> Reading {
        script.read(count.left_paren_span, |cursor| self.double_parentheses(cursor))?;
        self.repeat(None, &count.body, script, |_| {})?;
        // The body may have put something other than a number in a variable that the header reads.
        let mut header = script.source.moved_to(count.first_semicolon_span.end.offset());
        self.read_arithmetic(&mut header, count.left_paren_span.start.offset(), "))")
    }

    fn branches(&mut self, branches: &tree::IfCommand, script: &mut Script) -> Reading {
        let mut after = State { ended: true, ..self.state.clone() };
        let others = branches.elif_branches.iter().map(|(condition, body)| (condition, body));
        for (condition, body) in [(&branches.condition, &branches.then_branch)].into_iter().chain(others) {
            self.list(&condition.stmts, script)?;
            let otherwise = self.split();
            self.list(&body.stmts, script)?;
            self.settle();
            after.merge(&std::mem::replace(&mut self.state, otherwise), self.setting.cwd);
        }
        if let Some(body) = &branches.else_branch {
            self.list(&body.stmts, script)?;
            self.settle();
        }
        self.merge(&after);
        Ok(())
    }

    /// Each arm starts from what any earlier arm may have left, which also covers `;&`.
    fn case(&mut self, case: &tree::CaseCommand, script: &mut Script) -> Reading {
        script.read(case.word.span, |cursor| self.read_value(cursor))?;
        for arm in &case.cases {
            for pattern in &arm.patterns {
                script.read(pattern.span, |cursor| self.read_pattern(cursor, false))?;
            }
            let before = self.state.clone();
            self.list(&arm.body.stmts, script)?;
            self.settle();
            self.merge(&before);
        }
        Ok(())
    }

    fn read_words<'t>(&mut self, listed: &[tree::Word], script: &mut Script<'t>) -> Reading<Vec<Word<'t>>> {
        let mut words = Vec::new();
        for word in listed {
            script.read(word.span, |cursor| self.read_word(cursor, &mut words))?;
        }
        Ok(words)
    }

    fn for_each(&mut self, each: &tree::ForCommand, script: &mut Script) -> Reading {
        let [target] = &each.targets[..] else { return Err(AMBIGUOUS) };
        let (name, span) = script.read_name(target.span)?;
        is_name(name).then_some(()).ok_or(AMBIGUOUS)?;
        let words = self.read_words(each.words.as_deref().unwrap_or_default(), script)?;
        let mut values: Vec<_> = words.iter().map(Word::value).collect();
        if values.is_empty() || values.len() * self.copies > limits::COPIES {
            values = vec![values.into_iter().reduce(|all, next| all.either(&next)).unwrap_or_else(Value::unknown)];
        }
        let (copies, again) = (self.copies, script.again);
        let exact = values.len() == words.len() && words.iter().all(|word| word.glob.is_none() && !word.splits);
        self.copies *= values.len();
        let mut walk_with = |walker: &mut Self, value: Value| {
            let enter = |walker: &mut Self| walker.assign(name, value.clone(), span.clone());
            if exact {
                enter(walker);
                walker.leavable(|walker| walker.list(&each.body.stmts, script))?;
            } else {
                walker.repeat(None, &each.body, script, enter)?;
            }
            script.again = true;
            Ok(())
        };
        let reading = self.leavable(|walker| values.into_iter().try_for_each(|value| walk_with(walker, value)));
        (self.copies, script.again) = (copies, again);
        reading
    }

    /// Walks a body that runs any number of times, until what is known at its start no longer changes.
    fn repeat(
        &mut self,
        condition: Option<&StmtSeq>,
        body: &StmtSeq,
        script: &mut Script,
        enter: impl Fn(&mut Self),
    ) -> Reading {
        let again = script.again;
        loop {
            let before = self.state.clone();
            enter(self);
            let mut left = self.state.clone();
            self.leavable(|walker| {
                walker.list(condition.map_or(&[], |condition| &condition.stmts), script)?;
                walker.settle();
                left.clone_from(&walker.state);
                walker.list(&body.stmts, script)
            })?;
            let after = std::mem::replace(&mut self.state, before.clone());
            self.merge(&after);
            if self.state == before {
                self.merge(&left);
                script.again = again;
                return Ok(());
            }
            script.again = true;
        }
    }

    /// Walks a body that `break`, `continue` or `return` may leave early, and may leave the bodies around it too.
    fn leavable(&mut self, walk: impl FnOnce(&mut Self) -> Reading) -> Reading {
        let outer = self.escaped.take();
        let reading = walk(self);
        self.settle();
        if let Some(escaped) = self.escaped.clone() {
            self.merge(&escaped);
        }
        if let Some(outer) = outer {
            self.escaped.get_or_insert_with(|| outer.clone()).merge(&outer, self.setting.cwd);
        }
        reading
    }

    /// The body is walked here, in case a later text calls it, and again at each call.
    pub(super) fn define(&mut self, function: &tree::FunctionDef, statement: &Stmt, script: &mut Script) -> Reading {
        let ([entry], []) = (&function.header.entries[..], &*statement.redirects) else { return Err(AMBIGUOUS) };
        let (name, _) = script.read_name(entry.word.span)?;
        self.subshell(|walker| {
            walker.state.blur();
            walker.set_parameters(&[]);
            walker.state.functions.retain(|known| known.name != name);
            let place = Place { in_function: true, input: Input::Inherited, ..walker.place.clone() };
            walker.within(place, |walker| walker.statement(&function.body, script))
        })?;
        let end =
            function.body.redirects.iter().map(|redirect| redirect.span).fold(function.body.span, Span::merge).end;
        let body = script.source.text.get(function.body.span.start.offset()..end.offset()).ok_or(AMBIGUOUS)?;
        self.state.functions.retain(|known| known.name != name);
        if self.state.functions.len() >= limits::NAMES {
            return Err(limits::TOO_COMPLEX);
        }
        self.state.functions.push(Function { name: name.to_owned(), body: body.into(), certain: true });
        self.output = None;
        Ok(())
    }

    /// Walks each function that `words` may call. If there is one, says whether it surely calls one.
    pub fn call(&mut self, words: &[Word], span: &Range<usize>) -> Reading<Option<bool>> {
        let named = |function: &&Function| words.first().is_some_and(|name| name.text == function.name);
        let functions: Vec<_> = self.state.functions.iter().filter(named).cloned().collect();
        for function in &functions {
            let before = self.state.clone();
            self.set_parameters(words);
            self.leavable(|walker| {
                let place = Place { in_function: true, ..walker.place.clone() };
                walker.within(place, |walker| walker.script(Cursor::made_from(&function.body, span), false));
                Ok(())
            })?;
            self.merge(&before);
        }
        Ok(functions.iter().map(|function| function.certain).max())
    }

    /// Sets `$1` and the rest from `words`, whose first is `$0`.
    pub fn set_parameters(&mut self, words: &[Word]) {
        self.state.forget_parameters();
        self.state.set("@", Value::any_of(words.iter().skip(1).map(Word::value)));
        let single = |word: &&Word| !word.splits && word.glob.is_none();
        for (position, word) in words.iter().take_while(single).enumerate().take(10).skip(1) {
            self.state.set(&position.to_string(), word.value());
        }
    }
}
