//! The integers' methods: their checks, and the simple ones in terms of operators. The emitter has the others.

use super::Lowerer;
use super::operator::overflows;
use crate::fault::Cause;
use crate::ir::{Expr, Role};
use crate::shape::{Kind, Shape};
use crate::syntax::Binary;

impl Lowerer {
    /// The arguments are shared.
    pub(super) fn integer_method(&mut self, name: &'static str, arguments: &[Expr], result: &Shape) -> Option<Expr> {
        let this = arguments[0].clone();
        let kind = this.kind();
        let other = || arguments[1].clone();
        let apply = |name, result| Expr::apply(name, result, arguments.iter().cloned());
        match name.split_once('_') {
            Some((mode @ ("wrapping" | "checked" | "overflowing"), operation)) => {
                return self.with_overflow(mode, operation, arguments);
            }
            Some(("saturating", "neg")) => return Some(Expr::apply("saturating_sub", kind, [this.like(0), this])),
            _ => {}
        }
        match name {
            "clamp" => self.check(other().binary(Binary::Le, arguments[2].clone()), Cause::ClampBounds, &[]),
            "div_euclid" | "div_ceil" => self.check_division(Binary::Div, &this, &other()),
            "rem_euclid" => self.check_division(Binary::Rem, &this, &other()),
            "ilog2" => self.check(this.clone().binary(Binary::Gt, this.like(0)), Cause::Logarithm, &[]),
            "pow" if self.checks_overflow() => {
                self.check(apply("pow_overflows", Kind::Bool).not(), Cause::PowerOverflow, &[]);
            }
            "next_power_of_two" if self.checks_overflow() => {
                let fits = this.clone().binary(Binary::Le, this.like(1 << (kind.bits() - 1)));
                self.check(fits, Cause::Overflow(Binary::Add), &[]);
            }
            "abs" => drop(self.negatable(this.clone())),
            _ => {}
        }
        Some(match (name, result) {
            ("unsigned_abs", _) => apply("abs", kind).cast(kind.unsigned()),
            ("cast_unsigned", _) => this.cast(kind.unsigned()),
            ("is_positive", _) => this.like(0).binary(Binary::Lt, this),
            ("is_negative", _) => this.like(0).binary(Binary::Gt, this),
            ("count_zeros", _) => Expr::apply("count_ones", Kind::U32, [this.not()]),
            ("leading_ones", _) => Expr::apply("leading_zeros", Kind::U32, [this.not()]),
            ("trailing_ones", _) => Expr::apply("trailing_zeros", Kind::U32, [this.not()]),
            ("next_multiple_of", _) => {
                self.check_divisor(Binary::Rem, &other());
                let short = other().binary(Binary::Sub, this.clone().binary(Binary::Rem, other()));
                self.arithmetic(Binary::Add, this, short.binary(Binary::Rem, other())).ok()?
            }
            (_, Shape::Scalar(result)) => apply(name, *result),
            _ => return None,
        })
    }

    /// A `wrapping_`, `checked_` or `overflowing_` method.
    fn with_overflow(&mut self, mode: &str, operation: &str, arguments: &[Expr]) -> Option<Expr> {
        let this = arguments[0].clone();
        let kind = this.kind();
        let plain = |operator, left: &Expr, right: &Expr| {
            (left.clone().binary(operator, right.clone()), overflows(operator, left, right))
        };
        let (wrapped, overflowed) = match (operation, &arguments[1..]) {
            ("add", [other]) => plain(Binary::Add, &this, other),
            ("sub", [other]) => plain(Binary::Sub, &this, other),
            ("mul", [other]) => plain(Binary::Mul, &this, other),
            ("shl", [other]) => plain(Binary::Shl, &this, other),
            ("shr", [other]) => plain(Binary::Shr, &this, other),
            ("neg", []) => plain(Binary::Sub, &this.like(0), &this),
            ("abs", []) => (Expr::apply("abs", kind, [this.clone()]), this.equals(kind.range().0)),
            ("pow", _) => (
                Expr::apply("pow", kind, arguments.to_vec()),
                Expr::apply("pow_overflows", Kind::Bool, arguments.to_vec()),
            ),
            ("div" | "rem", [other]) => {
                let operator = if operation == "div" { Binary::Div } else { Binary::Rem };
                if mode != "checked" {
                    self.check_divisor(operator, other);
                }
                // Dividing the minimum by one gives just what dividing it by minus one wraps to.
                let impossible = self.share(other.clone().equals(0).or(overflows(operator, &this, other)));
                (this.binary(operator, impossible.clone().select(other.like(1), other.clone())), impossible)
            }
            _ => return None,
        };
        Some(match mode {
            "wrapping" => wrapped,
            "checked" => Expr::record(Role::Option, [overflowed.not(), wrapped]),
            _ => Expr::record(Role::Tuple, [wrapped, overflowed]),
        })
    }
}
