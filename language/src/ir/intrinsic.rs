//! The operations that a device, or its C library, does better than the IR's operators could.
//!
//! The emitter and the checker match each of these enums in full, so a variant that one of them lacks does not compile.
//! An operation that is as fast in plain Rust belongs in `frontend::library` instead.

use crate::base::ScalarKind;

/// A function with no effects, for the kind of its first operand. Each means what Rust's method of its name does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    Integer(IntegerIntrinsic),
    /// Never on a narrow float.
    Float(FloatIntrinsic),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum IntegerIntrinsic {
    AddOverflows,
    SubOverflows,
    MulOverflows,
    PowOverflows,
    SaturatingAdd,
    SaturatingSub,
    SaturatingMul,
    /// It wraps.
    Pow,
    Min,
    Max,
    Isqrt,
    CountOnes,
    LeadingZeros,
    RotateLeft,
    SwapBytes,
    ReverseBits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum FloatIntrinsic {
    IsFinite,
    IsInfinite,
    IsSignNegative,
    Min,
    Max,
    Abs,
    Copysign,
    Floor,
    Ceil,
    Trunc,
    Round,
    RoundTiesEven,
    MulAdd,
    Sqrt,
    Cbrt,
    Hypot,
    Powi,
    Powf,
    Exp,
    Exp2,
    ExpM1,
    Ln,
    Ln1p,
    Log2,
    Log10,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Atan2,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
}

impl From<IntegerIntrinsic> for Intrinsic {
    fn from(intrinsic: IntegerIntrinsic) -> Self {
        Self::Integer(intrinsic)
    }
}

impl From<FloatIntrinsic> for Intrinsic {
    fn from(intrinsic: FloatIntrinsic) -> Self {
        Self::Float(intrinsic)
    }
}

impl Intrinsic {
    pub fn tests_overflow(self) -> bool {
        use IntegerIntrinsic::*;
        matches!(self, Self::Integer(AddOverflows | SubOverflows | MulOverflows | PowOverflows))
    }

    pub fn result(self, operand: ScalarKind) -> ScalarKind {
        use FloatIntrinsic::*;
        use IntegerIntrinsic::*;
        match self {
            _ if self.tests_overflow() => ScalarKind::Bool,
            Self::Float(IsFinite | IsInfinite | IsSignNegative) => ScalarKind::Bool,
            Self::Integer(CountOnes | LeadingZeros) => ScalarKind::U32,
            _ => operand,
        }
    }
}

/// Relaxed. The first operand is a pointer, and the result is the value before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum AtomicOp {
    Load,
    Store,
    Swap,
    CompareExchange,
    FetchAdd,
    FetchMin,
    FetchMax,
    FetchAnd,
    FetchOr,
    FetchXor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SubgroupOp {
    /// The operands are a value and a lane.
    Shuffle,
    Ballot,
    Match,
    Reduce(Reduction),
    InclusiveSum,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Reduction {
    Sum,
    Min,
    Max,
}
