//! A detour around a defect of LLVM's backend for AVX-512 (its issue 157929), which OpenCL's drivers for CPUs are built on.
//!
//! In vector code, `c ? (x & MASK) | (y & ~MASK) : y` can become one masked `vpternlog` with the wrong table. The optimizer
//! makes that of many other spellings, such as a choice between `y.abs()` and its negative. So whatever can change just some
//! of a number's bits is followed by an addition that it cannot see through. Two of those never cancel where the parts are
//! joined, as exclusive ors would.

use super::Emitter;
use crate::base::syntax::{Binary, Unroll};
use crate::base::{Features, ScalarKind, Target};
use crate::ir::{self, Expr, FloatIntrinsic, Intrinsic, Loop, Node, Program, Stmt, VariableId};
use std::collections::HashSet;

pub(super) struct Masks {
    /// The variables that are constants once loops are unrolled. An index of those must stay one, or its array leaves the registers.
    constants: HashSet<VariableId>,
}

impl Masks {
    /// `None` if the target needs no detour.
    pub fn of(program: &Program, target: &Target) -> Option<Self> {
        if !target.has(Features::AVX_512) {
            return None;
        }
        let (mut masks, mut begun_constant) = (Self { constants: HashSet::new() }, HashSet::new());
        ir::visit(&program.body, &mut |statement| match statement {
            Stmt::Let(variable, Some(value)) if masks.is_constant(value) => {
                let set = if program.variables[*variable].mutable { &mut begun_constant } else { &mut masks.constants };
                set.insert(*variable);
            }
            Stmt::Loop(inner @ Loop { unroll: Unroll::Fully, most_rounds: Some(_), .. }) => {
                let counter = inner.counting().and_then(|counting| counting.counter.root());
                masks.constants.extend(counter.filter(|counter| begun_constant.contains(counter)));
            }
            _ => {}
        });
        Some(masks)
    }

    fn is_constant(&self, expr: &Expr) -> bool {
        !expr.any(&|part| match part.node {
            Node::Position(..) => true,
            Node::Variable(variable) => !self.constants.contains(&variable),
            _ => false,
        })
    }

    fn may_be_the_top_bit(&self, integer: &Expr) -> bool {
        match integer.node {
            Node::Constant(bits) => bits == 1 << (integer.kind().bits() - 1),
            _ => self.is_constant(integer),
        }
    }

    pub fn must_hide(&self, expr: &Expr) -> bool {
        use Binary::{Add, BitAnd, BitOr, BitXor, Div, Rem, Shr, Sub};
        let Some(kind) = expr.ty.kind().filter(|kind| kind.bits() >= 32) else { return false };
        let can_mask = match expr.node {
            Node::Binary(BitAnd | BitOr | BitXor | Shr | Div | Rem) => kind.is_integer(),
            // To add the top bit is to flip it.
            Node::Binary(Add | Sub) => {
                kind.is_integer() && expr.operands.iter().any(|term| self.may_be_the_top_bit(term))
            }
            Node::Negate | Node::Apply(Intrinsic::Float(FloatIntrinsic::Abs)) => kind.is_float(),
            _ => false,
        };
        can_mask && !self.is_constant(expr)
    }
}

impl Emitter<'_> {
    /// It too joins two numbers under a mask.
    pub(super) fn copysign_hiding_its_mask(&mut self, kind: ScalarKind) -> Option<String> {
        self.masks.as_ref()?;
        let (t, word) = (kind.name(), kind.unsigned());
        let (from_bits, to_bits, hidden) = (self.from_bits(kind), self.to_bits(kind), self.hidden(word));
        let sign = self.constant(word, 1 << (kind.bits() - 1));
        let body = format!("return {from_bits}({hidden}({to_bits}(a) & ~{sign}) | ({to_bits}(b) & {sign}));");
        Some(self.define(t, "copysign", kind, &format!("{t} a, {t} b"), &body))
    }
}
