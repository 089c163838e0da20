//! A detour around a defect of NVIDIA's assembler, as of CUDA 13.0.
//!
//! Where an integer that is 0 or 1 is converted to `f32`, and that float's bits are widened to 64, it may drop the
//! conversion. An instruction that moves the bits as they are prevents that.

use super::Emitter;
use crate::base::{Features, ScalarKind, Target};
use crate::ir::{self, Expr, Node, Program, Stmt};
use std::collections::HashSet;

/// Whether the kernel may take the bits of such a float.
pub(super) fn must_guard_bits(program: &Program, target: &Target) -> bool {
    let is_arithmetic = |value: &Expr| matches!(value.node, Node::Binary(_));
    let (mut computed, mut converts, mut takes_bits) = (HashSet::new(), false, false);
    ir::visit(&program.body, &mut |statement| {
        if let Stmt::Let(variable, Some(value)) = statement
            && !program.variables[*variable].mutable
            && is_arithmetic(value)
        {
            computed.insert(*variable);
        }
        let is_computed = |value: &Expr| is_arithmetic(value) || value.root().is_some_and(|it| computed.contains(&it));
        for expr in statement.expressions() {
            expr.visit(&mut |expr| match (expr.node, &*expr.operands) {
                (Node::Cast, [from]) => converts |= expr.kind() == ScalarKind::F32 && !from.kind().is_float(),
                (Node::Bitcast, [from]) => takes_bits |= from.kind() == ScalarKind::F32 && !is_computed(from),
                _ => {}
            });
        }
    });
    converts && takes_bits && target.has(Features::INLINE_PTX)
}

impl Emitter<'_> {
    pub(super) fn guarded_to_bits(&mut self) -> String {
        let to_bits = self.to_bits(ScalarKind::F32);
        let body = format!(r#"u32 r; asm("prmt.b32 %0, %1, 0, 0x3210;" : "=r"(r) : "r"({to_bits}(a))); return r;"#);
        self.define("u32", "guarded_bits", ScalarKind::F32, "f32 a", &body)
    }
}
