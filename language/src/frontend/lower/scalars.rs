//! Conversions, and the methods that integers and floats both have.

use super::{Lowered, Lowerer};
use crate::base::syntax::Binary;
use crate::base::{Cause, Class, ScalarKind, Shape};
use crate::frontend::builtin::ScalarMethod::{self, *};
use crate::frontend::library::instance;
use crate::ir::{Expr, FloatIntrinsic, IntegerIntrinsic, Role};

impl ScalarMethod {
    /// Whether Rust finds it with no trait of ours in scope.
    pub(super) fn is_inherent(self, receiver: ScalarKind, result: &Shape) -> bool {
        match self {
            Min | Max | Clamp | From | Into | ToF64 | FromBits | ToBits => true,
            Cast => false,
            WrappingAdd | WrappingSub | WrappingMul => receiver.is_integer(),
            MulAdd | SinCos => receiver.class() == Class::Float,
            ToF32 => receiver.class() == Class::NarrowFloat,
            FromF32 => matches!(result, Shape::Scalar(kind) if kind.class() == Class::NarrowFloat),
        }
    }
}

/// A narrow float goes by way of `f32`, as it does on the host.
pub(super) fn widened(arguments: &[Expr]) -> Vec<Expr> {
    arguments.iter().map(|argument| argument.clone().cast(argument.kind().computed_as())).collect()
}

impl Lowerer {
    /// The arguments are shared.
    pub(super) fn scalar_method(&mut self, method: ScalarMethod, arguments: &[Expr], result: &Shape) -> Lowered {
        let (this, kind, argument) = (arguments[0].clone(), arguments[0].kind(), |at: usize| arguments[at].clone());
        let of_floats = |intrinsic: FloatIntrinsic| Expr::apply(intrinsic, &widened(arguments)).cast(kind);
        let result = Expr::zero(self.type_of(result));
        Ok(match method {
            Cast | From | Into | FromF32 | ToF32 | ToF64 => this.cast(result.kind()),
            FromBits | ToBits => this.bitcast(result.kind()),
            WrappingAdd => this.binary(Binary::Add, argument(1)),
            WrappingSub => this.binary(Binary::Sub, argument(1)),
            WrappingMul => this.binary(Binary::Mul, argument(1)),
            Min if kind.is_float() => of_floats(FloatIntrinsic::Min),
            Max if kind.is_float() => of_floats(FloatIntrinsic::Max),
            Min => Expr::apply(IntegerIntrinsic::Min, arguments),
            Max => Expr::apply(IntegerIntrinsic::Max, arguments),
            Clamp => {
                self.check(argument(1).binary(Binary::Le, argument(2)), Cause::ClampBounds, &[]);
                let clamp = match kind.is_float() {
                    true => instance!(float integers::clamp(_, _, _), kind),
                    false => instance!(integer integers::clamp(_, _, _), kind),
                };
                self.library(clamp, arguments)?
            }
            MulAdd if kind.class() == Class::NarrowFloat => {
                self.library(instance!(float narrow::mul_add(_, _, _), kind), arguments)?
            }
            MulAdd => of_floats(FloatIntrinsic::MulAdd),
            SinCos => Expr::record(Role::Tuple, [FloatIntrinsic::Sin, FloatIntrinsic::Cos].map(of_floats)),
        })
    }
}
