//! Blocks, branches and loops.

use super::place::Operand;
use super::{BreakTarget, Lowered, Lowerer, Stop};
use crate::base::Site;
use crate::base::syntax::{self, Action, LabelId, Pattern, Statement, Unroll};
use crate::ir::{self, Expr, Label, Loop, Node, Role, Stmt, Type, VariableId};

fn breaks_to(body: &[Stmt], label: Label) -> bool {
    ir::any(body, &|statement| matches!(statement, Stmt::Break(target) if *target == label))
}

fn only_marks_lines(body: &[Stmt]) -> bool {
    body.iter().all(|statement| matches!(statement, Stmt::Line(_)))
}

/// The number that a branch gives, if it does nothing else. Analyses see more in a choice of values than in a branch.
fn plain_value(body: &[Stmt], result: VariableId) -> Option<&Expr> {
    let [lines @ .., Stmt::Assign(place, value)] = body else { return None };
    (only_marks_lines(lines) && place.node == Node::Variable(result) && value.ty.kind().is_some()).then_some(value)
}

impl Lowerer {
    pub(super) fn block(
        &mut self,
        id: Option<LabelId>,
        name: &'static str,
        ty: Option<Type>,
        statements: &[Statement],
    ) -> Lowered {
        let Some(id) = id else { return self.statements(statements) };
        let label = self.ir.label(name);
        let result = self.ir.variable(None, ty, true);
        self.frame().targets.insert(id, BreakTarget { label, next_round: label, result });
        let mut value = None;
        let (mut body, _) = self.body(|this| this.statements(statements).map(|last| value = Some(last)))?;
        if !breaks_to(&body, label) {
            self.out.append(&mut body);
            return value.ok_or(Stop::Diverged);
        }
        body.extend(self.body(|this| value.map_or(Ok(()), |value| this.assign_variable(result, value)))?.0);
        self.push(Stmt::Let(result, None));
        self.push(Stmt::Block(label, body));
        self.result(result, true)
    }

    fn statements(&mut self, statements: &[Statement]) -> Lowered {
        let mut value = Expr::unit();
        for Statement { line, action } in statements {
            self.at_line(*line);
            self.check_statements()?;
            let known = self.ir.variables.len();
            match action {
                Action::Let(pattern, None, _) => self.declare_bindings(pattern),
                Action::Let(pattern, Some(value), otherwise) => self.let_binding(pattern, value, otherwise.as_ref())?,
                Action::Run(expr) => drop(self.operand(expr)?),
                Action::Yield(expr) => value = self.value(expr)?,
            }
            self.check_variables(known, *line)?;
        }
        Ok(value)
    }

    fn let_binding(
        &mut self,
        pattern: &Pattern,
        value: &syntax::Expr,
        otherwise: Option<&syntax::Expr>,
    ) -> Lowered<()> {
        let value = self.scrutinee(value, [pattern])?;
        if let Some(otherwise) = otherwise {
            let (fails, site) = (self.test(pattern, value.clone())?.not(), self.site);
            let (body, _) = self.body(|this| this.value(otherwise).map(drop))?;
            self.branch(fails, site, body, Vec::new());
        }
        self.bind(pattern, value)
    }

    pub(super) fn result(&self, variable: VariableId, reached: bool) -> Lowered {
        match self.ir.read(variable) {
            _ if !reached => Err(Stop::Diverged),
            Expr { ty: Type::Unit, .. } => Ok(Expr::unit()),
            value => Ok(value),
        }
    }

    fn evaluate_into(&mut self, result: VariableId, expr: Option<&syntax::Expr>) -> Lowered<()> {
        let value = expr.map_or(Ok(Expr::unit()), |expr| self.value(expr))?;
        self.assign_variable(result, value)
    }

    pub(super) fn conditional(
        &mut self,
        condition: &syntax::Expr,
        then: &syntax::Expr,
        otherwise: Option<&syntax::Expr>,
    ) -> Lowered {
        if has_bindings(condition) {
            let (result, done) = (self.declare(None, None), self.ir.label("end_if"));
            let (body, _) = self.body(|this| {
                this.attempt(result, done, then, |this, failed| this.require(condition, failed))?;
                this.evaluate_into(result, otherwise)?;
                this.push(Stmt::Break(done));
                Ok(())
            })?;
            return self.alternatives(result, done, body);
        }
        let (condition, site) = (self.value(condition)?, self.site);
        self.choose(condition, site, &mut |this, holds| match if holds { Some(then) } else { otherwise } {
            Some(branch) => this.value(branch),
            None => Ok(Expr::unit()),
        })
    }

    /// The value that `branch` gives for the condition's.
    pub(super) fn choose(
        &mut self,
        condition: Expr,
        site: Site,
        branch: &mut dyn FnMut(&mut Self, bool) -> Lowered,
    ) -> Lowered {
        let result = self.declare(None, None);
        // A branch on a constant, such as a const generic, is left out: it may well be nonsense for this instance.
        if let Some(taken) = condition.as_bool() {
            self.budget.pruned += 1;
            let value = branch(self, taken)?;
            if value.ty.contains(&|ty| matches!(ty.role(), Some(Role::Closure(_)))) {
                return Ok(value);
            }
            if value.ty.kind().is_some() {
                return Ok(self.share(value));
            }
            self.assign_variable(result, value)?;
            return self.result(result, true);
        }
        let mut side =
            |holds| self.body(|this| branch(this, holds).and_then(|value| this.assign_variable(result, value)));
        let ((then, then_ends), (mut otherwise, otherwise_ends)) = (side(true)?, side(false)?);
        // An assertion is a check like any other, which analyses can then drop or make once for several threads.
        if then_ends
            && only_marks_lines(&then)
            && let [lines @ .., Stmt::Check(check)] = &mut *otherwise
            && only_marks_lines(lines)
            && check.holds.as_bool() == Some(false)
        {
            check.holds = condition;
            self.out.extend(otherwise.pop());
            return self.result(result, true);
        }
        if let Some((then, otherwise)) = plain_value(&then, result).zip(plain_value(&otherwise, result)) {
            return Ok(self.share(condition.select(then.clone(), otherwise.clone())));
        }
        self.branch(condition, site, then, otherwise);
        self.result(result, then_ends || otherwise_ends)
    }

    /// Lowers `then` under a condition.
    pub(super) fn only_if(&mut self, condition: Expr, then: impl FnOnce(&mut Self) -> Lowered<()>) -> Lowered<()> {
        let site = self.site;
        let (body, _) = self.body(then)?;
        self.branch(condition, site, body, Vec::new());
        Ok(())
    }

    /// Lowers a block that `body` can leave early by its label.
    pub(super) fn leavable(
        &mut self,
        name: &'static str,
        body: impl FnOnce(&mut Self, Label) -> Lowered<()>,
    ) -> Lowered<()> {
        let label = self.ir.label(name);
        let (body, _) = self.body(|this| body(this, label))?;
        self.push(Stmt::Block(label, body));
        Ok(())
    }

    /// Breaks to `failed` unless a condition holds, and makes its bindings.
    pub(super) fn require(&mut self, condition: &syntax::Expr, failed: Label) -> Lowered<()> {
        match condition {
            syntax::Expr::And(left, right) if has_bindings(condition) => {
                self.require(left, failed)?;
                self.require(right, failed)
            }
            syntax::Expr::Matches(pattern, value) => {
                let value = self.scrutinee(value, [*pattern])?;
                self.require_match(pattern, value, failed)
            }
            _ => self.value(condition).and_then(|holds| self.go_on_if(holds, failed)),
        }
    }

    pub(super) fn require_match(&mut self, pattern: &Pattern, value: Operand, failed: Label) -> Lowered<()> {
        let matches = self.test(pattern, value.clone())?;
        self.go_on_if(matches, failed)?;
        self.bind(pattern, value)
    }

    /// An arm that a constant rules out is left out, as a branch is.
    fn go_on_if(&mut self, holds: Expr, failed: Label) -> Lowered<()> {
        self.budget.pruned += usize::from(holds.as_bool().is_some());
        if holds.as_bool() == Some(false) {
            self.push(Stmt::Break(failed));
            return Err(Stop::Diverged);
        }
        self.break_unless(holds, failed);
        Ok(())
    }

    /// One of several alternatives: if its test passes, it gives the result and breaks to `done`.
    pub(super) fn attempt(
        &mut self,
        result: VariableId,
        done: Label,
        body: &syntax::Expr,
        test: impl FnOnce(&mut Self, Label) -> Lowered<()>,
    ) -> Lowered<()> {
        let failed = self.ir.label("no_match");
        let (body, _) = self.body(|this| {
            test(this, failed)?;
            this.evaluate_into(result, Some(body))?;
            this.push(Stmt::Break(done));
            Ok(())
        })?;
        let can_fail = breaks_to(&body, failed);
        self.push(Stmt::Block(failed, body));
        if can_fail { Ok(()) } else { Err(Stop::Diverged) }
    }

    pub(super) fn alternatives(&mut self, result: VariableId, done: Label, body: Vec<Stmt>) -> Lowered {
        let reached = breaks_to(&body, done);
        self.push(Stmt::Block(done, body));
        self.result(result, reached)
    }

    pub(super) fn plain_loop(&mut self, id: LabelId, unroll: Unroll, body: &syntax::Expr) -> Lowered {
        let target = self.loop_target(id);
        let ends = self.repeat_until_break(target.label, unroll, false, |this| this.round(target, body))?;
        self.result(target.result, ends)
    }

    pub(super) fn loop_target(&mut self, id: LabelId) -> BreakTarget {
        let result = self.declare(None, None);
        let target = BreakTarget { label: self.ir.label("end_loop"), next_round: self.ir.label("next_round"), result };
        self.frame().targets.insert(id, target);
        target
    }

    /// A loop's body, which `continue` breaks out of.
    pub(super) fn round(&mut self, target: BreakTarget, body: &syntax::Expr) -> Lowered<()> {
        let (mut body, _) = self.body(|this| this.value(body).map(drop))?;
        if breaks_to(&body, target.next_round) {
            body = vec![Stmt::Block(target.next_round, body)];
        }
        self.out.append(&mut body);
        Ok(())
    }

    /// Returns whether anything breaks out of the loop.
    pub(super) fn repeat_until_break(
        &mut self,
        label: Label,
        unroll: Unroll,
        counted: bool,
        round: impl FnOnce(&mut Self) -> Lowered<()>,
    ) -> Lowered<bool> {
        self.open_loops.push(self.closures.now());
        let (body, _) = self.body(round)?;
        self.open_loops.pop();
        let ends = breaks_to(&body, label);
        self.push(Stmt::Loop(Loop { label, unroll, counted, most_rounds: None, is_a_wait: false, body }));
        Ok(ends)
    }

    pub(super) fn break_out(&mut self, id: LabelId, value: Option<&syntax::Expr>) -> Lowered {
        let target = self.frame().targets[&id];
        self.evaluate_into(target.result, value)?;
        self.push(Stmt::Break(target.label));
        Err(Stop::Diverged)
    }

    pub(super) fn next_round(&mut self, id: LabelId) -> Lowered {
        let target = self.frame().targets[&id];
        self.push(Stmt::Break(target.next_round));
        Err(Stop::Diverged)
    }
}

pub(super) fn has_bindings(condition: &syntax::Expr) -> bool {
    match condition {
        syntax::Expr::And(left, right) => has_bindings(left) || has_bindings(right),
        _ => matches!(condition, syntax::Expr::Matches(..)),
    }
}
