//! Lists, `&&`, `||` and pipelines.

use super::{Input, Script, State, Value, Walker};
use crate::Effect;
use crate::syntax::tree::{BinaryOp, Command, Stmt, StmtTerminator};
use crate::syntax::{AMBIGUOUS, Reading};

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

impl Walker<'_> {
    /// Goes on after a statement that cannot be read, since a later one may be denied.
    pub(super) fn list(&mut self, statements: &[Stmt], script: &mut Script) -> Reading {
        let mut reading = Ok(());
        for statement in statements {
            self.settle();
            reading = reading.and(match statement.terminator {
                Some(StmtTerminator::Background(_)) => self.subshell(|walker| walker.statement(statement, script)),
                Some(StmtTerminator::Semicolon) | None => self.statement(statement, script),
            });
        }
        if statements.len() != 1 {
            self.output.text.clear();
        }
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
            Command::Simple(_) | Command::Builtin(_) | Command::Decl(_) => self.simple(statement, script)?,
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
        let mut reading = Ok(());
        for (operator, operand) in chain(statement, |operator| !is_pipe(operator)) {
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
        }
        self.output.text.clear();
        reading
    }

    fn pipeline(&mut self, statement: &Stmt, script: &mut Script) -> Reading {
        let mut reading = Ok(());
        let mut texts = Vec::new();
        let outer = (self.state.clone(), self.place.input.clone());
        for (operator, stage) in chain(statement, is_pipe) {
            if let Some(operator) = operator {
                let clean = operator == BinaryOp::Pipe && matches!(&*self.output.text, "\x01" | "\x02");
                self.place.input = Input::Pipe(self.output.text.chars().next().filter(|_| clean));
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
        let span = script.source.moved_to(statement.span.end.offset()).span_from(statement.span.start.offset());
        let pairs = texts.windows(2).filter(|_| texts.len() > 2);
        for stages in (!texts.is_empty()).then_some(&texts[..]).into_iter().chain(pairs) {
            self.push(span.clone(), Effect::Compound(stages.join(" | ")));
        }
        reading
    }

    pub fn prints(&mut self, value: Option<Value>) {
        match value {
            Some(value) => self.output = value,
            None => {
                self.output.text.clear();
                self.output.glob = None;
            }
        }
    }
}
