//! What can be said of an unsigned number without running the kernel.

use crate::base::ScalarKind;
use crate::base::syntax::Binary;
use crate::ir::IntegerIntrinsic::{
    AddOverflows, Max, Min, MulOverflows, SaturatingAdd, SaturatingMul, SaturatingSub, SubOverflows,
};
use crate::ir::Intrinsic::Integer;
use crate::ir::Node;

/// An unsigned number from `min` to `max`, whose lowest `zeros` bits are clear.
#[derive(Clone, Copy)]
pub struct Interval {
    pub min: u128,
    pub max: u128,
    pub zeros: u32,
}

impl Interval {
    pub fn any(kind: ScalarKind) -> Self {
        Self { min: 0, max: kind.mask().into(), zeros: 0 }
    }

    pub fn exactly(value: u128) -> Self {
        Self { min: value, max: value, zeros: value.trailing_zeros() }
    }

    pub fn constant(self) -> Option<u128> {
        (self.min == self.max).then_some(self.min)
    }

    fn plus(self, other: Self) -> Self {
        Self { min: self.min + other.min, max: self.max + other.max, zeros: self.zeros.min(other.zeros) }
    }

    pub fn times(self, other: Self) -> Self {
        Self { min: self.min * other.min, max: self.max * other.max, zeros: (self.zeros + other.zeros).min(64) }
    }

    /// Wrapping keeps the low bits, and nothing else.
    pub fn wrapped(self, kind: ScalarKind) -> Self {
        if self.max <= kind.mask().into() { self } else { Self { zeros: self.zeros, ..Self::any(kind) } }
    }

    pub fn between(min: u128, max: u128) -> Self {
        if min == max { Self::exactly(min) } else { Self { min, max, zeros: 0 } }
    }
}

/// The exact result, before it wraps.
pub fn combine(node: Node, kind: ScalarKind, a: Interval, b: Interval) -> Option<Interval> {
    let (top, both_zeros) = (u128::from(kind.mask()), a.zeros.min(b.zeros));
    let saturated = |exact: Interval| Interval::between(exact.min.min(top), exact.max.min(top));
    let power = || b.constant().map(|shift| Interval::exactly(1 << (shift % u128::from(kind.bits()))));
    let quotient = |by: Interval| (by.min > 0).then(|| Interval::between(a.min / by.max, a.max / by.min));
    Some(match node {
        Node::Binary(Binary::Add) => a.plus(b),
        Node::Binary(Binary::Mul) => a.times(b),
        Node::Binary(Binary::Shl) => a.times(power()?),
        Node::Binary(Binary::Sub) if a.min >= b.max => {
            Interval { min: a.min - b.max, max: a.max - b.min, zeros: both_zeros }
        }
        Node::Binary(Binary::Div) => quotient(b)?,
        Node::Binary(Binary::Shr) => quotient(power()?)?,
        Node::Binary(Binary::Rem) if a.max < b.min => a,
        Node::Binary(Binary::Rem) if let (Some(a), Some(b @ 1..)) = (a.constant(), b.constant()) => {
            Interval::exactly(a % b)
        }
        Node::Binary(Binary::Rem) if b.min > 0 => Interval { min: 0, max: b.max - 1, zeros: both_zeros },
        Node::Binary(Binary::BitAnd) => Interval { min: 0, max: a.max.min(b.max), zeros: a.zeros.max(b.zeros) },
        Node::Binary(Binary::BitOr | Binary::BitXor) => {
            let low_bits = (a.max.min(b.max) + 1).next_power_of_two() - 1;
            Interval {
                min: 0,
                max: (a.max.max(b.max) | low_bits) >> both_zeros.min(64) << both_zeros.min(64),
                zeros: both_zeros,
            }
        }
        Node::Apply(Integer(Max)) => Interval { min: a.min.max(b.min), max: a.max.max(b.max), zeros: both_zeros },
        Node::Apply(Integer(Min)) => Interval { min: a.min.min(b.min), max: a.max.min(b.max), zeros: both_zeros },
        Node::Apply(Integer(SaturatingAdd)) => saturated(a.plus(b)),
        Node::Apply(Integer(SaturatingMul)) => saturated(a.times(b)),
        Node::Apply(Integer(SaturatingSub)) => {
            Interval::between(a.min.saturating_sub(b.max), a.max.saturating_sub(b.min))
        }
        _ => return None,
    })
}

/// The outcome of a comparison or a test for overflow, if it is certain.
pub fn compare(node: Node, kind: ScalarKind, a: Interval, b: Interval) -> Option<bool> {
    let top = u128::from(kind.mask());
    let (surely, surely_not) = match node {
        Node::Binary(Binary::Eq) => {
            (a.constant().is_some() && a.constant() == b.constant(), a.max < b.min || b.max < a.min)
        }
        Node::Binary(Binary::Lt) => (a.max < b.min, a.min >= b.max),
        Node::Binary(Binary::Le) => (a.max <= b.min, a.min > b.max),
        Node::Binary(Binary::Ge) => (a.min >= b.max, a.max < b.min),
        Node::Apply(Integer(AddOverflows)) => (false, a.max + b.max <= top),
        Node::Apply(Integer(MulOverflows)) => (false, a.max * b.max <= top),
        Node::Apply(Integer(SubOverflows)) => (false, a.min >= b.max),
        _ => return None,
    };
    (surely || surely_not).then_some(surely)
}
