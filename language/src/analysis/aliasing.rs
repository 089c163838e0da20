//! Decides whether the slices that a kernel only reads can be called `restrict`.
//!
//! They always are, but NVIDIA's compilers merge a load from such a slice with one from a written slice, take the
//! result for read-only, and move it above a store. They err in the same way over a written `restrict` slice. So only
//! read slices are marked, and only in a kernel that never reads a written one.

use crate::base::Passing;
use crate::ir::{self, Expr, Node, Program, Space, Stmt};

pub fn reads_written_memory(program: &Program) -> bool {
    ir::any(&program.body, &|statement| match statement {
        Stmt::Assign(place, value) => finding_reads(program, place) || reads(program, value),
        _ => statement.expressions().into_iter().any(|expr| reads(program, expr)),
    })
}

fn reads(program: &Program, expr: &Expr) -> bool {
    match expr.node {
        Node::AddressOf => finding_reads(program, &expr.operands[0]),
        Node::Deref
            if program.spaces.resolve(expr.space()) == Space::Global && !is_read_only(program, &expr.operands[0]) =>
        {
            true
        }
        _ => expr.operands.iter().any(|operand| reads(program, operand)),
    }
}

/// Whether working out where a place is reads written memory.
fn finding_reads(program: &Program, place: &Expr) -> bool {
    match (place.node, &*place.operands) {
        (Node::Field(_), [base]) => finding_reads(program, base),
        (Node::Element, [base, index]) => finding_reads(program, base) || reads(program, index),
        (_, operands) => operands.iter().any(|operand| reads(program, operand)),
    }
}

fn is_read_only(program: &Program, pointer: &Expr) -> bool {
    match pointer.node {
        Node::Offset => is_read_only(program, &pointer.operands[0]),
        node => program
            .parameters
            .iter()
            .any(|slice| slice.passing == Passing::Read && node == Node::Variable(slice.variable)),
    }
}
