//! A detour around a defect of LLVM before 16, which PoCL 3 and older drivers for GPUs are built on.
//!
//! It takes `x < 0.0f ? -0.0f : x` for a maximum and rewrites its test as `x <= 0.0f`, which gives the other zero. It cannot
//! once either side of the comparison is hidden.

use super::Emitter;
use crate::base::syntax::Binary;
use crate::base::{Features, ScalarKind};
use crate::ir::{Expr, Node};
use indoc::formatdoc;

pub(super) fn is_a_nonzero_constant(number: &Expr) -> bool {
    matches!(number.node, Node::Constant(bits) if bits & number.kind().mask() >> 1 != 0)
}

impl Emitter<'_> {
    /// The right operand of an operator, where either may turn out to be a constant zero.
    pub(super) fn comparand(&mut self, operator: Binary, right: &str, kind: ScalarKind) -> String {
        let orders_floats = kind.is_float() && matches!(operator, Binary::Lt | Binary::Le | Binary::Gt | Binary::Ge);
        if !orders_floats
            || self.is_cuda()
            || self.target.has(Features::NVIDIA_COMPILER)
            || self.program.needs.fast_math
        {
            return right.to_owned();
        }
        let body = formatdoc!(
            "
            #if __clang_major__ < 16
            a = {}(a);
            #endif
            return a;",
            self.hidden(kind)
        );
        format!("{}({right})", self.define(kind.name(), "comparand", kind, &format!("{} a", kind.name()), &body))
    }
}
