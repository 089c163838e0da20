//! Conversions, and the methods that integers and floats both have.

use super::{Lowered, Lowerer};
use crate::base::syntax::Binary;
use crate::base::{Cause, Class, ScalarKind, Shape};
use crate::frontend::builtin::ScalarMethod::{self, *};
use crate::frontend::library::instance;
use crate::ir::{Expr, FloatIntrinsic, IntegerIntrinsic, Node, Role};

impl ScalarMethod {
    /// Whether Rust finds it with no trait of ours in scope.
    pub(super) fn is_inherent(self, receiver: ScalarKind, result: &Shape) -> bool {
        match self {
            Min | Max | Clamp | From | Into | TryFrom | TryInto | ToF64 | FromBits | ToBits | Cmp | PartialCmp
            | TotalCmp => true,
            ToLeBytes | ToNeBytes | ToBeBytes | FromLeBytes | FromNeBytes | FromBeBytes => true,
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
        let (this, argument) = (arguments[0].clone(), |at: usize| arguments[at].clone());
        let result = Expr::zero(self.type_of(result));
        let kind = this.ty.kind().unwrap_or_else(|| result.kind());
        let of_floats = |intrinsic: FloatIntrinsic| Expr::apply(intrinsic, &widened(arguments)).cast(kind);
        let shift = |at: usize| {
            Expr::usize(8 * if matches!(method, ToBeBytes | FromBeBytes) { kind.size() - 1 - at } else { at })
        };
        let as_bits = |number: Expr| if kind.is_float() { number.bitcast(kind.unsigned()) } else { number };
        Ok(match method {
            TryFrom | TryInto => {
                let target = result.field(1).kind();
                let ((low, high), (least, most)) = (kind.range(), target.range());
                let within = |bound: i128, is_tighter: bool, operator| match is_tighter
                    && kind.is_integer()
                    && target.is_integer()
                {
                    true => this.clone().binary(operator, this.like(bound)),
                    false => Expr::bool(true),
                };
                let fits = within(least, least > low, Binary::Ge).and(within(most, most < high, Binary::Le));
                Expr::record(Role::Result, [fits, this.cast(target), Expr::unit()])
            }
            Cmp => self.partial_order(this, argument(1))?.field(1),
            PartialCmp => self.partial_order(this, argument(1))?,
            TotalCmp => {
                // With the sign bit flipped, and all the others too if it was set, the bits count up in that order.
                let other = self.pointee(argument(1))?;
                let [left, right] = [this, other].map(|number| {
                    let bits = self.share(as_bits(number));
                    let sign = bits.like(1 << (kind.bits() - 1));
                    bits.clone()
                        .binary(Binary::Lt, sign.clone())
                        .select(bits.clone().binary(Binary::BitOr, sign), bits.not())
                });
                self.partial_order(left, right)?.field(1)
            }
            ToLeBytes | ToNeBytes | ToBeBytes => {
                let bits = self.share(as_bits(this));
                let bytes = (0..kind.size()).map(|at| bits.clone().binary(Binary::Shr, shift(at)).cast(ScalarKind::U8));
                Expr::new(result.ty, Node::Build, bytes)
            }
            FromLeBytes | FromNeBytes | FromBeBytes => {
                let byte = |at| this.element(Expr::usize(at)).cast(kind.unsigned()).binary(Binary::Shl, shift(at));
                let bits = (1..kind.size()).fold(byte(0), |bits, at| bits.binary(Binary::BitOr, byte(at)));
                if kind.is_float() { bits.bitcast(kind) } else { bits.cast(kind) }
            }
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
            MulAdd if kind == ScalarKind::BF16 => {
                self.library(instance!(float narrow::scaled_mul_add(_, _, _), kind), arguments)?
            }
            MulAdd if kind.class() == Class::NarrowFloat => {
                self.library(instance!(float narrow::mul_add(_, _, _), kind), arguments)?
            }
            MulAdd => of_floats(FloatIntrinsic::MulAdd),
            SinCos => Expr::record(Role::Tuple, [FloatIntrinsic::Sin, FloatIntrinsic::Cos].map(of_floats)),
        })
    }
}
