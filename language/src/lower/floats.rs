//! The floats' methods. Those of `f16` go by way of `f32`, as they do on the host.

use super::Lowerer;
use crate::fault::Cause;
use crate::ir::{Expr, Node, Role, Type};
use crate::shape::{Kind, Shape};
use crate::syntax::Binary;

impl Lowerer {
    /// The arguments are shared.
    pub(super) fn float_method(&mut self, name: &'static str, arguments: &[Expr], result: &Shape) -> Expr {
        let this = arguments[0].clone();
        let kind = this.kind();
        match (name, &arguments[1..]) {
            ("wrapping_add", [other]) => return this.binary(Binary::Add, other.clone()),
            ("wrapping_sub", [other]) => return this.binary(Binary::Sub, other.clone()),
            ("wrapping_mul", [other]) => return this.binary(Binary::Mul, other.clone()),
            ("mul_add", _) => return Expr::apply(name, kind, arguments.to_vec()),
            ("sin_cos", _) => {
                let half = |name| self.float_method(name, arguments, &Shape::Scalar(kind));
                return Expr::record(Role::Tuple, ["sin", "cos"].map(half));
            }
            ("clamp", [min, max]) => self.check(min.clone().binary(Binary::Le, max.clone()), Cause::ClampBounds, &[]),
            _ => {}
        }
        let wide = if kind == Kind::F64 { kind } else { Kind::F32 };
        let widen = |value: &Expr| if value.kind() == kind { value.clone().cast(wide) } else { value.clone() };
        let scaled = |single: f32, double: f64| {
            let bits = if wide == Kind::F64 { double.to_bits() } else { single.to_bits().into() };
            widen(&this).binary(Binary::Mul, Expr::new(Type::Scalar(wide), Node::Constant(bits), [])).cast(kind)
        };
        match (name, result) {
            ("to_degrees", _) => scaled(1_f32.to_degrees(), 1_f64.to_degrees()),
            ("to_radians", _) => scaled(1_f32.to_radians(), 1_f64.to_radians()),
            (_, Shape::Scalar(Kind::Bool)) => Expr::apply(name, Kind::Bool, arguments.iter().map(widen)),
            _ => Expr::apply(name, wide, arguments.iter().map(widen)).cast(kind),
        }
    }
}
