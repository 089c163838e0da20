//! A short kernel's second entry point, for a grid too small to fill a GPU.
//!
//! Such a launch takes as long as one thread does, so each branch before the first load counts, and each read of the
//! hardware's y and z. There is no coarsening, positions have 32 bits, and one branch stands for all the checks that can
//! be made at the start. A thread that fails it runs a second copy of the body, which has them in their places.
//! Only checks that every thread reaches are among them, or a stencil's edge would make its warp run both copies.

use super::Emitter;
use crate::analysis::affine_checks;
use crate::base::abi::SmallGrid;
use crate::ir::{Expr, Node, SiteId, Stmt};
use std::collections::HashSet;

impl Emitter<'_> {
    /// A kernel that asks for nothing along y or z is nearly always launched on a row.
    pub(super) fn likely_small_grid(&self) -> SmallGrid {
        let is_across = |expr: &Expr| matches!(expr.node, Node::Position(_, Some(1..)));
        if self.has(|statement| statement.expressions().into_iter().any(|expr| expr.any(&is_across))) {
            SmallGrid::AnyShape
        } else {
            SmallGrid::Row
        }
    }

    pub(super) fn thread_that_passes_its_checks(&mut self) {
        let (mut checks, mut unavoidable) = (affine_checks(self.program), HashSet::new());
        find_unavoidable_checks(&self.program.body, &mut unavoidable);
        checks.retain(|check| unavoidable.contains(&check.site));
        if checks.is_empty() {
            return;
        }
        let mut conditions = self.inside_the_grid("");
        for check in checks {
            self.made_already.insert(check.site);
            conditions.push(format!("({} < {})", self.operand(&check.index), self.operand(&check.len)));
        }
        self.body.open(&format!("if ({}) ", conditions.join(" & ")));
        self.statements(&self.program.body, None);
        self.body.unmarked("return;");
        self.body.close("");
        self.made_already.clear();
    }
}

/// Gives whether no thread can jump out of `body`.
fn find_unavoidable_checks(body: &[Stmt], sites: &mut HashSet<SiteId>) -> bool {
    body.iter().all(|statement| match statement {
        Stmt::Check(check) => {
            sites.insert(check.site);
            true
        }
        Stmt::Block(_, body) => find_unavoidable_checks(body, sites),
        _ => !statement.any(&|part| matches!(part, Stmt::Break(_))),
    })
}
