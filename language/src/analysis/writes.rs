//! Tells which variables keep the one value that they are given.

use crate::ir::{self, Expr, Node, Program, Stmt, VariableId};

/// More writes than any variable that an analysis follows has.
const MANY: usize = 3;

/// Whether any pointer to the variable, or to a part of it, is made.
pub fn is_lent(program: &Program, variable: VariableId) -> bool {
    let lends = |expr: &Expr| expr.node == Node::AddressOf && expr.operands[0].root() == Some(variable);
    ir::any(&program.body, &|statement| statement.expressions().into_iter().any(|expr| expr.any(&lends)))
}

/// How many statements write each variable. Writing a part of one, or lending it out, counts as many.
pub(super) fn count_writes(program: &Program) -> Vec<usize> {
    let mut writes = vec![0; program.variables.len()];
    ir::visit(&program.body, &mut |statement| {
        match statement {
            Stmt::Let(variable, Some(_)) | Stmt::Assign(Expr { node: Node::Variable(variable), .. }, _) => {
                writes[*variable] += 1;
            }
            Stmt::Assign(part, _) => part.root().into_iter().for_each(|variable| writes[variable] += MANY),
            _ => {}
        }
        for expr in statement.expressions() {
            expr.visit(&mut |expr| {
                let lent = (expr.node == Node::AddressOf).then(|| expr.operands[0].root()).flatten();
                lent.into_iter().for_each(|variable| writes[variable] += MANY);
            });
        }
    });
    writes
}
