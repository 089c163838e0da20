//! What the IR's operations compute, from bits to bits.

use crate::base::syntax::Binary;
use crate::base::{SUBGROUP_SIZE, ScalarKind, from_bits, to_bits, with_rust_type};
use crate::frontend::api::{Float, Number, Scalar, reduce_lanes, scan_lanes};
use crate::ir::{AtomicOp, Expr, FloatIntrinsic, IntegerIntrinsic, Intrinsic, Node, Reduction, SubgroupOp};

/// Operands that an operation does not have are zero.
pub(super) type Computation = Box<dyn Fn([u64; 3]) -> u64 + Send + Sync>;
/// From the value before and the operands, what an atomic operation writes, if it does.
pub(super) type Update = Box<dyn Fn(u64, u64, u64) -> Option<u64> + Send + Sync>;
pub(super) type Exchange = Box<dyn Fn([[u64; SUBGROUP_SIZE]; 2]) -> [u64; SUBGROUP_SIZE] + Send + Sync>;

pub(super) fn function(expr: &Expr) -> Computation {
    let (kind, result) = (expr.operands[0].kind(), expr.kind());
    match expr.node {
        Node::Binary(operator) => binary(operator, kind),
        Node::Apply(intrinsic) => apply(intrinsic, kind),
        Node::Negate => Box::new(move |[value, ..]| value ^ 1 << (kind.bits() - 1)),
        Node::Not if kind == ScalarKind::Bool => Box::new(|[value, ..]| value ^ 1),
        Node::Not => Box::new(move |[value, ..]| value ^ kind.mask()),
        Node::Cast => {
            with_rust_type!(kind, T, bool => cast::<u8>(result), integer => cast::<T>(result), float => cast::<T>(result))
        }
        _ => unreachable!("the other nodes compute nothing"),
    }
}

fn cast<T: Scalar>(to: ScalarKind) -> Computation {
    with_rust_type!(to, U,
        bool => unreachable!("nothing is cast to `bool`"),
        integer => Box::new(|[value, ..]| to_bits(from_bits::<T>(value).cast::<U>())),
        float => Box::new(|[value, ..]| to_bits(from_bits::<T>(value).cast::<U>())),
    )
}

fn binary(operator: Binary, kind: ScalarKind) -> Computation {
    let of_integers = || integer_binary(operator, kind);
    with_rust_type!(kind, T, bool => of_integers(), integer => of_integers(), float => float_binary::<T>(operator))
}

fn apply(intrinsic: Intrinsic, kind: ScalarKind) -> Computation {
    match intrinsic {
        Intrinsic::Integer(intrinsic) => integer_intrinsic(intrinsic, kind),
        Intrinsic::Float(intrinsic) => with_rust_type!(kind, T,
            bool => unreachable!("it is a float's"), integer => unreachable!("it is a float's"),
            float => float_intrinsic::<T>(intrinsic),
        ),
    }
}

fn reduction(reduction: Reduction, kind: ScalarKind) -> Computation {
    match (reduction, kind.is_float()) {
        (Reduction::Sum, _) => binary(Binary::Add, kind),
        (Reduction::Min, true) => apply(FloatIntrinsic::Min.into(), kind),
        (Reduction::Max, true) => apply(FloatIntrinsic::Max.into(), kind),
        (Reduction::Min, false) => integer_intrinsic(IntegerIntrinsic::Min, kind),
        (Reduction::Max, false) => integer_intrinsic(IntegerIntrinsic::Max, kind),
    }
}

pub(super) fn atomic(op: AtomicOp, kind: ScalarKind) -> Update {
    let combine = match op {
        AtomicOp::Load => return Box::new(|_, _, _| None),
        AtomicOp::Store | AtomicOp::Swap => return Box::new(|_, value, _| Some(value)),
        AtomicOp::CompareExchange => return Box::new(|before, current, new| (before == current).then_some(new)),
        AtomicOp::FetchAdd => binary(Binary::Add, kind),
        AtomicOp::FetchAnd => binary(Binary::BitAnd, kind),
        AtomicOp::FetchOr => binary(Binary::BitOr, kind),
        AtomicOp::FetchXor => binary(Binary::BitXor, kind),
        AtomicOp::FetchMin => reduction(Reduction::Min, kind),
        AtomicOp::FetchMax => reduction(Reduction::Max, kind),
    };
    Box::new(move |before, value, _| Some(combine([before, value, 0])))
}

pub(super) fn subgroup(op: SubgroupOp, kind: ScalarKind) -> Exchange {
    match op {
        SubgroupOp::Shuffle => Box::new(|[values, sources]| sources.map(|lane| values[lane as usize % SUBGROUP_SIZE])),
        SubgroupOp::Ballot => Box::new(|[votes, _]| [votes.iter().rfold(0, |all, vote| all << 1 | vote); _]),
        SubgroupOp::Match => Box::new(|[bytes, _]| {
            bytes.map(|own| bytes.iter().rfold(0, |all, &other| all << 1 | u64::from(other == own)))
        }),
        SubgroupOp::Reduce(how) => {
            let combine = reduction(how, kind);
            Box::new(move |[lanes, _]| [reduce_lanes(lanes, |a, b| combine([a, b, 0])); _])
        }
        SubgroupOp::InclusiveSum => {
            let add = binary(Binary::Add, kind);
            Box::new(move |[lanes, _]| scan_lanes(lanes, |a, b| add([a, b, 0])))
        }
    }
}

fn compare<T: PartialOrd>(operator: Binary, a: T, b: T) -> bool {
    match operator {
        Binary::Eq => a == b,
        Binary::Ne => a != b,
        Binary::Lt => a < b,
        Binary::Le => a <= b,
        Binary::Gt => a > b,
        _ => a >= b,
    }
}

fn float_binary<T: Float>(operator: Binary) -> Computation {
    Box::new(move |[a, b, _]| {
        let (a, b) = (from_bits::<T>(a), from_bits::<T>(b));
        match operator {
            Binary::Add => to_bits(a + b),
            Binary::Sub => to_bits(a - b),
            Binary::Mul => to_bits(a * b),
            Binary::Div => to_bits(a / b),
            Binary::Rem => to_bits(a % b),
            _ => compare(operator, a, b).into(),
        }
    })
}

fn integer_binary(operator: Binary, kind: ScalarKind) -> Computation {
    let (mask, shifts) = (kind.mask(), u64::from(kind.bits()) - 1);
    Box::new(move |[a, b, _]| {
        mask & match operator {
            Binary::Add => a.wrapping_add(b),
            Binary::Sub => a.wrapping_sub(b),
            Binary::Mul => a.wrapping_mul(b),
            Binary::Div => (kind.integer(a) / kind.integer(b)) as u64,
            Binary::Rem => (kind.integer(a) % kind.integer(b)) as u64,
            Binary::BitAnd => a & b,
            Binary::BitOr => a | b,
            Binary::BitXor => a ^ b,
            Binary::Shl => a << (b & shifts),
            Binary::Shr => (kind.integer(a) >> (b & shifts)) as u64,
            _ if kind.is_signed() => compare(operator, kind.integer(a), kind.integer(b)).into(),
            _ => compare(operator, a, b).into(),
        }
    })
}

fn float_intrinsic<T: Float>(intrinsic: FloatIntrinsic) -> Computation {
    use FloatIntrinsic::*;
    let test = |test: fn(T) -> bool| -> Computation { Box::new(move |[a, ..]| test(from_bits(a)).into()) };
    let one = |f: fn(T) -> T| -> Computation { Box::new(move |[a, ..]| to_bits(f(from_bits(a)))) };
    let two = |f: fn(T, T) -> T| -> Computation { Box::new(move |[a, b, _]| to_bits(f(from_bits(a), from_bits(b)))) };
    match intrinsic {
        IsFinite => test(T::is_finite),
        IsInfinite => test(T::is_infinite),
        IsSignNegative => test(T::is_sign_negative),
        MulAdd => Box::new(|[a, b, c]| to_bits(T::mul_add(from_bits(a), from_bits(b), from_bits(c)))),
        Powi => Box::new(|[a, exponent, _]| to_bits(T::powi(from_bits(a), exponent as i32))),
        Min => two(Number::min),
        Max => two(Number::max),
        Copysign => two(T::copysign),
        Hypot => two(T::hypot),
        Powf => two(T::powf),
        Atan2 => two(T::atan2),
        Abs => one(T::abs),
        Floor => one(T::floor),
        Ceil => one(T::ceil),
        Trunc => one(T::trunc),
        Round => one(T::round),
        RoundTiesEven => one(T::round_ties_even),
        Sqrt => one(T::sqrt),
        Cbrt => one(T::cbrt),
        Exp => one(T::exp),
        Exp2 => one(T::exp2),
        ExpM1 => one(T::exp_m1),
        Ln => one(T::ln),
        Ln1p => one(T::ln_1p),
        Log2 => one(T::log2),
        Log10 => one(T::log10),
        Sin => one(T::sin),
        Cos => one(T::cos),
        Tan => one(T::tan),
        Asin => one(T::asin),
        Acos => one(T::acos),
        Atan => one(T::atan),
        Sinh => one(T::sinh),
        Cosh => one(T::cosh),
        Tanh => one(T::tanh),
        Asinh => one(T::asinh),
        Acosh => one(T::acosh),
        Atanh => one(T::atanh),
    }
}

fn integer_intrinsic(intrinsic: IntegerIntrinsic, kind: ScalarKind) -> Computation {
    use IntegerIntrinsic::*;
    let (mask, unused_bits) = (Intrinsic::from(intrinsic).result(kind).mask(), 64 - kind.bits());
    let saturated = move |exact: i128| exact.clamp(kind.range().0, kind.range().1);
    let overflows = move |exact: i128| i128::from(saturated(exact) != exact);
    Box::new(move |[bits, second, _]| {
        // An exponent or a rotation is a `u32`, whatever the first operand is.
        let (a, b, count) = (kind.integer(bits), kind.integer(second), second as u32);
        let value = match intrinsic {
            AddOverflows => overflows(a + b),
            SubOverflows => overflows(a - b),
            MulOverflows => overflows(a.saturating_mul(b)),
            PowOverflows => overflows(a.saturating_pow(count)),
            SaturatingAdd => saturated(a + b),
            SaturatingSub => saturated(a - b),
            SaturatingMul => saturated(a.saturating_mul(b)),
            Pow => a.wrapping_pow(count),
            Min => a.min(b),
            Max => a.max(b),
            Isqrt => a.isqrt(),
            CountOnes => bits.count_ones().into(),
            LeadingZeros => (bits.leading_zeros() - unused_bits).into(),
            RotateLeft => {
                let shifted = u128::from(bits) << (count % kind.bits());
                (shifted | shifted >> kind.bits()) as i128
            }
            SwapBytes => (bits.swap_bytes() >> unused_bits).into(),
            ReverseBits => (bits.reverse_bits() >> unused_bits).into(),
        };
        value as u64 & mask
    })
}
