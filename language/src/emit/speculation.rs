//! Lets the fast copy of a short kernel run without branching on its checks.
//!
//! A load cannot move above the branch that guards it, so checks would keep a lane's threads from overlapping. Here a
//! check only clears `passed`; loads are clamped into their slices, and stores happen only while `passed` holds. The
//! thread that cleared it has written nothing, so the careful copy runs it again and reports its fault.

use super::Emitter;
use crate::ir::{self, Check, Expr, Node, Stmt, VariableId};
use crate::syntax::Binary;

impl Emitter<'_> {
    /// Whether there are checks to gain from, and the body is harmless on values that have failed them.
    pub(super) fn can_speculate(&self) -> bool {
        let (mut gains, mut is_safe, mut has_written) = (false, true, false);
        ir::visit(&self.program.body, &mut |statement| {
            match statement {
                Stmt::Check(Check { index_within: None, holds, .. }) => {
                    gains = true;
                    is_safe &= !has_written && holds.as_bool().is_none();
                }
                Stmt::Assign(place, _) => has_written |= place.root().is_none(),
                Stmt::Atomic(_) | Stmt::Fence | Stmt::Print(..) => is_safe = false,
                _ => {}
            }
            is_safe &= !statement.expressions().into_iter().any(|expr| expr.any(&|expr| self.needs_its_check(expr)));
        });
        gains && is_safe
    }

    fn needs_its_check(&self, expr: &Expr) -> bool {
        match (expr.node, &*expr.operands) {
            (Node::Deref, [pointer]) if pointer.node == Node::Offset => self.len_of(&pointer.operands[0]).is_none(),
            (Node::Deref, [pointer]) => self.len_of(pointer).is_none(),
            (Node::Element, [array, index]) => {
                !index.as_integer().is_some_and(|index| Some(index) < array.len().as_integer())
            }
            (Node::Binary(Binary::Div | Binary::Rem), [_, divisor]) => {
                divisor.kind().is_integer() && divisor.as_integer().is_none_or(|divisor| divisor <= 0)
            }
            (Node::Apply(name), [first, ..]) => {
                first.kind().is_integer() && (name.contains("div") || name.contains("rem"))
            }
            _ => false,
        }
    }

    /// The length of the slice parameter that starts here.
    fn len_of(&self, start: &Expr) -> Option<VariableId> {
        self.program.parameters.iter().find(|parameter| start.node == Node::Variable(parameter.variable))?.len
    }

    /// What the fast copy asks of the launch, so that every index can be clamped in 32 bits.
    pub(super) fn clampable(&self) -> String {
        let lens = self.program.parameters.iter().filter_map(|parameter| parameter.len);
        lens.map(|len| format!(" && {} - 1 < 0xffffffffu", self.variables[len])).collect()
    }

    /// The index at which to read a slice parameter.
    pub(super) fn clamped(&mut self, start: &Expr, index: &Expr) -> String {
        match self.len_of(start).filter(|_| self.speculating) {
            Some(len) => format!("min((u32){}, (u32){} - 1)", self.operand(index), self.variables[len]),
            None => self.bare(index),
        }
    }
}
