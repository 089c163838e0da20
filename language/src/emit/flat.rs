//! Control flow that is nested too deeply for C compilers, of which clang takes 256 brackets.
//!
//! It is printed with `goto` and no braces. Its variables are declared at the top, so that no jump passes one.

use super::Emitter;
use crate::ir::{self, Operation, Stmt, VariableId};
use std::collections::HashSet;

/// An expression and a native instruction need brackets of their own.
pub(super) const MOST_NESTING: usize = 64;

pub(super) fn hoist_deep_variables(body: &[Stmt], nesting: usize, hoisted: &mut HashSet<VariableId>) {
    if nesting <= MOST_NESTING {
        let bodies = body.iter().flat_map(Stmt::bodies);
        return bodies.for_each(|inner| hoist_deep_variables(inner, nesting + 1, hoisted));
    }
    hoist_all_variables(body, hoisted);
}

pub(super) fn hoist_all_variables(body: &[Stmt], hoisted: &mut HashSet<VariableId>) {
    ir::visit(body, &mut |statement| match statement {
        Stmt::Let(variable, _)
        | Stmt::Atomic(Operation { result: variable, .. })
        | Stmt::Subgroup(Operation { result: variable, .. }) => _ = hoisted.insert(*variable),
        _ => {}
    });
}

impl Emitter<'_> {
    /// Writes a branch, a block or a loop.
    pub(super) fn flat(&mut self, statement: &Stmt) {
        self.labels_printed += 1;
        let own = format!("flat{}", self.labels_printed);
        match statement {
            Stmt::If(branch) => {
                self.body.site = Some(branch.site);
                let fails = self.bare(&branch.condition.clone().not());
                self.body.line(&format!("if ({fails}) goto {own}else;"));
                self.statements(&branch.then, None);
                self.body.unmarked(&format!("goto {own}; {own}else:;"));
                self.has_all_lanes = false;
                self.statements(&branch.otherwise, None);
                self.body.unmarked(&format!("{own}:;"));
            }
            Stmt::Block(label, body) => {
                self.number_label(*label);
                self.statements(body, None);
                self.body.unmarked(&format!("{}:;", self.label(*label)));
            }
            Stmt::Loop(inner) => {
                self.number_label(inner.label);
                self.begin_wait(inner);
                self.has_all_lanes = false;
                self.body.unmarked(&format!("{own}:;"));
                self.statements(&inner.body, None);
                self.body.unmarked(&format!("goto {own}; {}:;", self.label(inner.label)));
            }
            _ => unreachable!("no other statement is nested"),
        }
    }
}
