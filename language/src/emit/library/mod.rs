//! The C functions that emitted code calls, each defined when it is first needed.
//!
//! Each method gives a function's name. In the text, `t` is the operands' type, `u` the unsigned type of its width, and
//! `w` is `u32` or `u64`, in which arithmetic wraps. Whatever would fault has been checked before the call.

mod atomics;
mod conversions;
mod emulation;
mod floats;
mod groups;
mod integers;
mod soft_float;
mod subnormal_math;

use super::Emitter;
use super::types::scalar;
use crate::base::{Dialect, Features, ScalarKind};
use crate::ir::Intrinsic;

/// The types `t`, `u` and `w`.
fn types(kind: ScalarKind) -> [&'static str; 3] {
    [scalar(kind), kind.unsigned().name(), if kind.size() == 8 { "u64" } else { "u32" }]
}

impl Emitter<'_> {
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, kind: ScalarKind) -> String {
        match intrinsic {
            Intrinsic::Integer(intrinsic) => self.integer_intrinsic(intrinsic, kind),
            Intrinsic::Float(intrinsic) => self.float_intrinsic(intrinsic, kind),
        }
    }

    /// Defines `result name_kind(parameters) { body }`, unless that has been done. Its callees are then defined already.
    pub(super) fn define(
        &mut self,
        result: &str,
        name: &str,
        kind: ScalarKind,
        parameters: &str,
        body: &str,
    ) -> String {
        self.define_as((self.c.function)(self.target.features), result, name, kind, parameters, body)
    }

    fn define_as(
        &mut self,
        storage: &str,
        result: &str,
        name: &str,
        kind: ScalarKind,
        parameters: &str,
        body: &str,
    ) -> String {
        let name = format!("{name}_{}", kind.name());
        if self.functions.insert(name.clone()) {
            let body = if body.contains('\n') {
                format!("\n    {}\n", body.replace('\n', "\n    "))
            } else {
                format!(" {body} ")
            };
            self.declarations += &format!("{storage} {result} {name}({parameters}) {{{body}}}\n");
        }
        name
    }

    /// Adds to a number's bits a zero that an OpenCL compiler cannot know. PoCL 7 knows that a launch has one to three axes,
    /// so a simpler function of their number would not do.
    pub(super) fn hidden(&mut self, kind: ScalarKind) -> String {
        let [t, _, w] = types(kind);
        let (from_bits, to_bits) = match kind.is_float() {
            true => (self.from_bits(kind), self.to_bits(kind)),
            false => (format!("({t})"), format!("({w})")),
        };
        let body = format!(
            "{w} axes = get_work_dim();\nreturn {from_bits}({to_bits}(a) + (axes - 1) * (axes - 2) * (axes - 3));"
        );
        self.define(t, "hidden", kind, &format!("{t} a"), &body)
    }

    pub(super) fn is_cuda(&self) -> bool {
        self.target.dialect == Dialect::Cuda
    }

    pub(super) fn has_ptx(&self) -> bool {
        self.target.has(Features::INLINE_PTX)
    }
}
