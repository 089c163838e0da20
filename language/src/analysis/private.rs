//! Counts the memory that a thread may keep outside registers.
//!
//! A CPU's driver runs a group as a loop, with a copy of that memory for each of its threads on one stack, and does not
//! check that they fit.

use crate::ir::{self, Expr, Node, Program, Stmt};

/// A value that is larger than this may stay in memory.
const WIDEST_REGISTER: usize = 16;

/// Without optimization, every variable is in memory.
pub fn private_bytes(program: &Program, is_optimized: bool) -> usize {
    let mut is_kept = vec![!is_optimized; program.variables.len()];
    let mut temporaries = 0_usize;
    ir::visit(&program.body, &mut |statement| {
        let mut note = |expr: &Expr| match expr.node {
            Node::AddressOf => expr.operands[0].root().into_iter().for_each(|variable| is_kept[variable] = true),
            Node::Build | Node::Zero | Node::Select if expr.ty.size() > WIDEST_REGISTER => {
                temporaries += expr.ty.size()
            }
            _ => {}
        };
        match statement {
            // Zeros, and the parts of a new variable, are written straight to it.
            Stmt::Let(_, Some(Expr { node: Node::Build | Node::Zero, operands, .. })) if is_optimized => {
                operands.iter().for_each(|part| part.visit(&mut note));
            }
            _ => statement.expressions().into_iter().for_each(|expr| expr.visit(&mut note)),
        }
        // What is defined between two group operations may be needed after the second.
        for inner in if let Stmt::Segment(body) = statement { &body[..] } else { &[] } {
            if let Stmt::Let(variable, _) = inner {
                is_kept[*variable] = true;
            }
        }
    });
    let sizes = program.variables.iter().map(|variable| variable.ty.as_ref().map_or(0, ir::Type::size)).zip(is_kept);
    temporaries
        + sizes.filter(|&(size, is_kept)| is_kept || size > WIDEST_REGISTER).map(|(size, _)| size).sum::<usize>()
}
