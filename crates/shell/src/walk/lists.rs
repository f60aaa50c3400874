//! Lists, `&&`, `||` and pipelines.

use super::{Input, Script, State, Walker};
use crate::syntax::tree::{BinaryOp, Command, Stmt, StmtTerminator};
use crate::syntax::{AMBIGUOUS, Reading};
use crate::words::Value;
use crate::{Effect, limits};

/// The operands of a chain of the `wanted` operators, each with the operator before it. The tree leans left and may
/// be a thousand deep, so this does not recurse.
fn chain(mut statement: &Stmt, wanted: impl Fn(BinaryOp) -> bool) -> Vec<(Option<BinaryOp>, &Stmt)> {
    let mut operands = Vec::with_capacity(4);
    while let Command::Binary(binary) = &statement.command
        && wanted(binary.op)
        && (operands.is_empty() || !statement.negated && statement.redirects.is_empty())
    {
        operands.push((Some(binary.op), &*binary.right));
        statement = &binary.left;
    }
    operands.push((None, statement));
    operands.reverse();
    operands
}

fn is_pipe(operator: BinaryOp) -> bool {
    match operator {
        BinaryOp::Pipe | BinaryOp::PipeAll => true,
        BinaryOp::And | BinaryOp::Or => false,
    }
}

/// What is printed once the command at `index` has printed `next`, or been skipped.
fn printed(index: usize, so_far: Option<Value>, next: Option<Value>) -> Option<Value> {
    if index == 0 { next } else { Some(so_far?.or_part_of(&next?)) }
}

impl Walker<'_> {
    /// Goes on after a statement that cannot be read, since a later one may be denied.
    pub(super) fn list(&mut self, statements: &[Stmt], script: &mut Script) -> Reading {
        let (mut reading, mut output) = (Ok(()), None);
        for (index, statement) in statements.iter().enumerate() {
            self.settle();
            reading = reading.and(match statement.terminator {
                Some(StmtTerminator::Background(_)) => self.subshell(|walker| walker.statement(statement, script)),
                Some(StmtTerminator::Semicolon) | None => self.statement(statement, script),
            });
            output = printed(index, output, self.output.take());
        }
        self.output = output;
        reading
    }

    /// Goes on whether the last command failed or not.
    pub fn settle(&mut self) {
        if let Some(failure) = self.failure.take() {
            self.merge(&failure);
        }
    }

    /// The state if the last command failed. The current state becomes the one in which it succeeded.
    pub(super) fn split(&mut self) -> State {
        self.failure.take().unwrap_or_else(|| self.state.clone())
    }

    pub(super) fn statement(&mut self, statement: &Stmt, script: &mut Script) -> Reading {
        self.spend(16 + self.state.weight())?;
        match &statement.command {
            Command::Simple(_) | Command::Builtin(_) | Command::Decl(_) => {
                let first = statement.redirects.first().map_or(usize::MAX, |redirect| redirect.span.start.offset());
                let mut cursor = script.source.moved_to(statement.span.start.offset().min(first));
                if statement.negated {
                    cursor.eat("! ");
                }
                self.simple(cursor.at, &statement.redirects, script)?;
            }
            Command::Binary(_) if !statement.redirects.is_empty() => return Err(AMBIGUOUS),
            Command::Binary(binary) if is_pipe(binary.op) => self.pipeline(statement, script)?,
            Command::Binary(_) => self.and_or(statement, script)?,
            Command::Compound(compound) => self.nested(|walker| walker.redirected(compound, statement, script))?,
            Command::Function(function) => self.nested(|walker| walker.define(function, statement, script))?,
            Command::AnonymousFunction(_) => return Err(AMBIGUOUS),
        }
        if statement.negated {
            self.settle();
        }
        Ok(())
    }

    fn and_or(&mut self, statement: &Stmt, script: &mut Script) -> Reading {
        let (mut reading, mut output) = (Ok(()), None);
        for (index, (operator, operand)) in chain(statement, |operator| !is_pipe(operator)).into_iter().enumerate() {
            let mut skipped = self.split();
            if operator == Some(BinaryOp::Or) {
                std::mem::swap(&mut self.state, &mut skipped);
            }
            reading = reading.and(self.statement(operand, script));
            let mut failure = self.split();
            match operator {
                Some(BinaryOp::Or) => self.merge(&skipped),
                Some(_) => failure.merge(&skipped, self.setting.cwd),
                None => {}
            }
            self.failure = Some(failure);
            output = printed(index, output, self.output.take());
        }
        self.output = output;
        reading
    }

    fn pipeline(&mut self, statement: &Stmt, script: &mut Script) -> Reading {
        let mut reading = Ok(());
        let mut texts = Vec::new();
        let outer = (self.state.clone(), self.place.input.clone());
        for (operator, stage) in chain(statement, is_pipe) {
            if let Some(operator) = operator {
                self.place.input = Input::Pipe(
                    self.output
                        .take()
                        .filter(|lines| operator == BinaryOp::Pipe && lines.text.len() <= limits::HINT)
                        .map(Into::into),
                );
            }
            self.state.clone_from(&outer.0);
            reading = reading.and(self.statement(stage, script));
            self.settle();
            if self.setting.compounds {
                texts.push(std::mem::take(&mut self.last_command));
            }
        }
        // Some shells run the last stage themselves.
        self.merge(&outer.0);
        self.place.input = outer.1;
        // The parser has not seen the last arguments.
        let end = statement.span.end.offset().max(if script.again { 0 } else { script.audit.end() });
        let span = script.source.moved_to(end).span_from(statement.span.start.offset());
        let pairs = texts.windows(2).filter(|_| texts.len() > 2);
        for stages in (!texts.is_empty()).then_some(&texts[..]).into_iter().chain(pairs) {
            self.push(span.clone(), Effect::Compound(stages.join(" | ")));
        }
        reading
    }
}
