//! The floats' methods: each is an intrinsic, a function of the library, or an operator.

use super::scalars::widened;
use super::{Lowered, Lowerer};
use crate::base::syntax::Binary;
use crate::base::{Class, ScalarKind};
use crate::frontend::library::instance;
use crate::frontend::methods::FloatMethod::{self, *};
use crate::ir::{Expr, FloatIntrinsic, Node, Type};

impl FloatMethod {
    /// Whether Rust finds it with no trait of ours in scope. The `half` crate has only a few.
    pub(super) fn is_inherent(self, receiver: ScalarKind) -> bool {
        receiver.class() != Class::NarrowFloat
            || matches!(self, Copysign | Signum | IsFinite | IsInfinite | IsNan | IsSignNegative | IsSignPositive)
    }
}

impl Lowerer {
    /// The arguments are shared.
    pub(super) fn float_method(&mut self, method: FloatMethod, arguments: &[Expr]) -> Lowered {
        let (kind, wide, arguments) = (arguments[0].kind(), arguments[0].kind().computed_as(), &widened(arguments));
        let apply = |intrinsic: FloatIntrinsic| Expr::apply(intrinsic, arguments);
        let scaled = |single: f32, double: f64| {
            let bits = if wide == ScalarKind::F64 { double.to_bits() } else { single.to_bits().into() };
            arguments[0].clone().binary(Binary::Mul, Expr::new(Type::Scalar(wide), Node::Constant(bits), []))
        };
        let value = match method {
            ToDegrees => scaled(1_f32.to_degrees(), 1_f64.to_degrees()),
            ToRadians => scaled(1_f32.to_radians(), 1_f64.to_radians()),
            IsNan => arguments[0].clone().binary(Binary::Ne, arguments[0].clone()),
            IsSignPositive => apply(FloatIntrinsic::IsSignNegative).not(),
            Signum => self.library(instance!(float floats::signum(_), wide), arguments)?,
            Fract => self.library(instance!(float floats::fract(_), wide), arguments)?,
            Recip => self.library(instance!(float floats::recip(_), wide), arguments)?,
            Log => self.library(instance!(float floats::log(_, _), wide), arguments)?,
            RemEuclid => self.library(instance!(float floats::rem_euclid(_, _), wide), arguments)?,
            DivEuclid => self.library(instance!(float floats::div_euclid(_, _), wide), arguments)?,
            Abs => apply(FloatIntrinsic::Abs),
            Copysign => apply(FloatIntrinsic::Copysign),
            Floor => apply(FloatIntrinsic::Floor),
            Ceil => apply(FloatIntrinsic::Ceil),
            Trunc => apply(FloatIntrinsic::Trunc),
            Round => apply(FloatIntrinsic::Round),
            RoundTiesEven => apply(FloatIntrinsic::RoundTiesEven),
            Sqrt => apply(FloatIntrinsic::Sqrt),
            Cbrt => apply(FloatIntrinsic::Cbrt),
            Hypot => apply(FloatIntrinsic::Hypot),
            Powi => apply(FloatIntrinsic::Powi),
            Powf => apply(FloatIntrinsic::Powf),
            Exp => apply(FloatIntrinsic::Exp),
            Exp2 => apply(FloatIntrinsic::Exp2),
            ExpM1 => apply(FloatIntrinsic::ExpM1),
            Ln => apply(FloatIntrinsic::Ln),
            Ln1p => apply(FloatIntrinsic::Ln1p),
            Log2 => apply(FloatIntrinsic::Log2),
            Log10 => apply(FloatIntrinsic::Log10),
            Sin => apply(FloatIntrinsic::Sin),
            Cos => apply(FloatIntrinsic::Cos),
            Tan => apply(FloatIntrinsic::Tan),
            Asin => apply(FloatIntrinsic::Asin),
            Acos => apply(FloatIntrinsic::Acos),
            Atan => apply(FloatIntrinsic::Atan),
            Atan2 => apply(FloatIntrinsic::Atan2),
            Sinh => apply(FloatIntrinsic::Sinh),
            Cosh => apply(FloatIntrinsic::Cosh),
            Tanh => apply(FloatIntrinsic::Tanh),
            Asinh => apply(FloatIntrinsic::Asinh),
            Acosh => apply(FloatIntrinsic::Acosh),
            Atanh => apply(FloatIntrinsic::Atanh),
            IsFinite => apply(FloatIntrinsic::IsFinite),
            IsInfinite => apply(FloatIntrinsic::IsInfinite),
            IsSignNegative => apply(FloatIntrinsic::IsSignNegative),
        };
        Ok(if value.kind() == wide { value.cast(kind) } else { value })
    }
}
