//! Appends statements, and keeps each value as it was when Rust would have read it.
//!
//! An IR expression is evaluated where it is used. So one that reads something mutable is put in a temporary if a
//! statement that may write comes between.

use super::{Lowered, Lowerer, Stop};
use crate::base::syntax::{self, SlotId};
use crate::base::{Cause, Site};
use crate::frontend::twin::Fact;
use crate::ir::{Branch, Check, Expr, Label, Node, Role, Stmt, Type, VariableId, shown};

/// A value that was computed at some point of the current body.
pub(super) struct Pending {
    value: Expr,
    position: usize,
    effects: usize,
}

impl Lowerer {
    pub(super) fn push(&mut self, statement: Stmt) {
        self.budget.statements += 1;
        if matches!(statement, Stmt::Assign(..) | Stmt::Atomic(_) | Stmt::Fence) || statement.is_group_operation() {
            self.effects += 1;
        }
        self.out.push(statement);
    }

    /// Lowers a body of its own, and tells whether control reaches its end.
    pub(super) fn body(&mut self, lower: impl FnOnce(&mut Self) -> Lowered<()>) -> Lowered<(Vec<Stmt>, bool)> {
        let outer = std::mem::take(&mut self.out);
        let outcome = lower(self);
        let body = std::mem::replace(&mut self.out, outer);
        match outcome {
            Ok(()) => Ok((body, true)),
            Err(Stop::Diverged) => Ok((body, false)),
            Err(refusal) => Err(refusal),
        }
    }

    /// A slot's fact. Whatever is lowered next is taken to be on the slot's line.
    pub(super) fn fact(&mut self, slot: SlotId) -> Lowered<Fact> {
        self.at_slot(slot);
        let fact = self.frame().facts.slots[slot];
        let fact = if let Fact::Deferred(find_out) = fact { find_out() } else { fact };
        if let Fact::Refused(reason) = fact { self.refuse(reason) } else { Ok(fact) }
    }

    pub(super) fn at_slot(&mut self, slot: SlotId) {
        if !self.is_in_library {
            let line = self.frame().facts.function.slot_lines[slot];
            self.site = self.site_at(line);
        }
    }

    fn site_at(&mut self, line: u32) -> Site {
        let frame = self.frame();
        Site {
            line,
            calls: frame.caller.map_or(0, |(_, site)| site.calls_within()),
            ..Site::entry(frame.facts.function)
        }
    }

    pub(super) fn at_line(&mut self, line: u32) {
        if !self.is_in_library {
            self.site = self.site_at(line);
            self.out.push(Stmt::Line(self.site));
        }
    }

    pub(super) fn define(&mut self, name: Option<&str>, value: Expr, mutable: bool) -> VariableId {
        let variable = self.ir.variable(name.map(Into::into), Some(value.ty.clone()), mutable);
        if !mutable && value.ty.has_pointer() && value.node == Node::Build && self.is_shared(&value) {
            self.built_of.insert(variable, value.clone());
        }
        self.push(Stmt::Let(variable, Some(value)));
        variable
    }

    /// A variable for a value that comes later, from one of several places.
    pub(super) fn declare(&mut self, name: Option<&str>, ty: Option<Type>) -> VariableId {
        let variable = self.ir.variable(name.map(Into::into), ty, true);
        self.push(Stmt::Let(variable, None));
        variable
    }

    pub(super) fn temporary(&mut self, value: Expr, mutable: bool) -> Expr {
        let variable = self.define(None, value, mutable);
        self.ir.read(variable)
    }

    /// The value as it is now, in a form that can be used many times and later.
    pub(super) fn share(&mut self, value: Expr) -> Expr {
        match (value.node, &value.ty) {
            _ if self.is_atom(&value) => value,
            (_, Type::Unit) => Expr::unit(),
            (Node::Build, ty) if !matches!(ty.role(), Some(Role::Struct(_) | Role::Enum(_))) || ty.has_pointer() => {
                let parts: Vec<_> = value.operands.iter().map(|part| self.share(part.clone())).collect();
                Expr::new(value.ty, Node::Build, parts)
            }
            _ => self.temporary(value, false),
        }
    }

    /// Whether it is made of atoms.
    pub(super) fn is_shared(&self, value: &Expr) -> bool {
        self.is_atom(value) || value.node == Node::Build && value.operands.iter().all(|part| self.is_shared(part))
    }

    /// Whether the value never changes and costs nothing to repeat.
    pub(super) fn is_atom(&self, value: &Expr) -> bool {
        match value.node {
            Node::Constant(_) | Node::Zero | Node::Position(..) | Node::Table(_) => true,
            Node::Variable(variable) => !self.ir.variables[variable].mutable,
            Node::AddressOf => self.has_fixed_address(&value.operands[0]),
            Node::Field(_) | Node::Offset => value.operands.iter().all(|operand| self.is_atom(operand)),
            _ => false,
        }
    }

    fn has_fixed_address(&self, place: &Expr) -> bool {
        match place.node {
            Node::Field(_) => self.has_fixed_address(&place.operands[0]),
            Node::Element => self.has_fixed_address(&place.operands[0]) && self.is_unchanging(&place.operands[1]),
            Node::Deref => self.is_unchanging(&place.operands[0]),
            _ => true,
        }
    }

    fn is_unchanging(&self, value: &Expr) -> bool {
        match value.node {
            Node::Variable(_) | Node::AddressOf => self.is_atom(value),
            Node::Deref => false,
            _ => value.operands.iter().all(|operand| self.is_unchanging(operand)),
        }
    }

    pub(super) fn pending(&self, value: Expr) -> Pending {
        Pending { value, position: self.out.len(), effects: self.effects }
    }

    /// Values that were computed one after another, each as it was then.
    pub(super) fn settle(&mut self, pending: Vec<Pending>) -> Vec<Expr> {
        let mut values = Vec::new();
        for Pending { value, position, effects } in pending.into_iter().rev() {
            if effects == self.effects || self.is_unchanging(&value) {
                values.push(value);
            } else {
                let later = self.out.split_off(position);
                values.push(self.share(value));
                self.out.extend(later);
            }
        }
        values.reverse();
        values
    }

    /// Evaluates from left to right, after whatever is in `pending`.
    pub(super) fn values<'a>(
        &mut self,
        mut pending: Vec<Pending>,
        exprs: impl IntoIterator<Item = &'a syntax::Expr>,
    ) -> Lowered<Vec<Expr>> {
        for expr in exprs {
            let value = self.value(expr)?;
            pending.push(self.pending(value));
        }
        Ok(self.settle(pending))
    }

    pub(super) fn check(&mut self, holds: Expr, cause: Cause, values: &[&Expr]) {
        if holds.as_bool() == Some(true) {
            return;
        }
        let site = self.ir.fault_site(self.site, cause, values.iter().map(|value| value.ty.clone()).collect());
        self.push(Stmt::Check(Check { holds, site, values: shown::numbers(values) }));
    }

    pub(super) fn checks_overflow(&self) -> bool {
        self.site.function.checks_overflow
    }

    pub(super) fn break_unless(&mut self, condition: Expr, label: Label) {
        match condition.as_bool() {
            Some(true) => {}
            _ => self.branch(condition.not(), self.site, vec![Stmt::Break(label)], Vec::new()),
        }
    }

    pub(super) fn branch(&mut self, condition: Expr, site: Site, then: Vec<Stmt>, otherwise: Vec<Stmt>) {
        self.push(Stmt::If(Branch { condition, site, then, otherwise }));
    }
}
