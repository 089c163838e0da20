//! The integers' methods: each is an intrinsic, a function of the library, or a few operators. All arguments are shared.

use super::operator::overflows;
use super::{Lowered, Lowerer};
use crate::base::Cause;
use crate::base::syntax::Binary::{self, *};
use crate::frontend::library::instance;
use crate::frontend::methods::{IntegerMethod, SignedMethod, UnsignedMethod};
use crate::ir::{Expr, IntegerIntrinsic as Op, Role};

/// A result that has wrapped, and whether it had to.
struct Overflowing(Expr, Expr);

impl Overflowing {
    fn of(operator: Binary, left: &Expr, right: &Expr) -> Self {
        Self(left.clone().binary(operator, right.clone()), overflows(operator, left, right))
    }

    fn checked(self) -> Expr {
        Expr::record(Role::Option, [self.1.not(), self.0])
    }

    fn tuple(self) -> Expr {
        Expr::record(Role::Tuple, [self.0, self.1])
    }
}

fn trailing_zeros(x: Expr) -> Expr {
    Expr::apply(Op::CountOnes, &[x.clone().not().binary(BitAnd, x.clone().binary(Sub, x.like(1)))])
}

impl Lowerer {
    pub(super) fn integer_method(&mut self, method: IntegerMethod, arguments: &[Expr]) -> Lowered {
        use IntegerMethod::*;
        let (this, kind, other) = (arguments[0].clone(), arguments[0].kind(), || arguments[1].clone());
        let (apply, with) =
            (|op: Op| Expr::apply(op, arguments), |operator| Overflowing::of(operator, &arguments[0], &other()));
        Ok(match method {
            CountOnes => apply(Op::CountOnes),
            CountZeros => Expr::apply(Op::CountOnes, &[this.not()]),
            LeadingZeros => apply(Op::LeadingZeros),
            LeadingOnes => Expr::apply(Op::LeadingZeros, &[this.not()]),
            TrailingZeros => trailing_zeros(this),
            TrailingOnes => trailing_zeros(this.not()),
            RotateLeft => apply(Op::RotateLeft),
            RotateRight => Expr::apply(Op::RotateLeft, &[this, other().negate()]),
            SwapBytes => apply(Op::SwapBytes),
            ReverseBits => apply(Op::ReverseBits),
            AbsDiff => {
                self.library(instance!(integer integers::abs_diff(_, _), kind), arguments)?.cast(kind.unsigned())
            }
            DivEuclid if kind.is_signed() => {
                self.library(instance!(integer integers::div_euclid(_, _), kind), arguments)?
            }
            RemEuclid if kind.is_signed() => {
                self.library(instance!(integer integers::rem_euclid(_, _), kind), arguments)?
            }
            DivEuclid => self.arithmetic(Div, this, other())?,
            RemEuclid => self.arithmetic(Rem, this, other())?,
            Ilog2 => {
                self.check(this.clone().binary(Gt, this.like(0)), Cause::Logarithm, &[]);
                let zeros = apply(Op::LeadingZeros);
                zeros.like((kind.bits() - 1).into()).binary(Sub, zeros)
            }
            Pow if self.checks_overflow() => {
                self.check(apply(Op::PowOverflows).not(), Cause::PowerOverflow, &[]);
                apply(Op::Pow)
            }
            Pow | WrappingPow => apply(Op::Pow),
            WrappingNeg => this.negate(),
            WrappingShl => with(Shl).0,
            WrappingShr => with(Shr).0,
            WrappingDiv | WrappingRem => {
                let operator = if method == WrappingDiv { Div } else { Rem };
                self.check_divisor(operator, &other());
                self.division(operator, this, other()).0
            }
            SaturatingAdd => apply(Op::SaturatingAdd),
            SaturatingSub => apply(Op::SaturatingSub),
            SaturatingMul => apply(Op::SaturatingMul),
            SaturatingPow => {
                let (min, max) = kind.range();
                let is_positive =
                    this.like(0).binary(Le, this.clone()).or(other().binary(BitAnd, other().like(1)).equals(0));
                apply(Op::PowOverflows).select(is_positive.select(this.like(max), this.like(min)), apply(Op::Pow))
            }
            CheckedAdd => with(Add).checked(),
            CheckedSub => with(Sub).checked(),
            CheckedMul => with(Mul).checked(),
            CheckedShl => with(Shl).checked(),
            CheckedShr => with(Shr).checked(),
            CheckedDiv => self.division(Div, this, other()).checked(),
            CheckedRem => self.division(Rem, this, other()).checked(),
            CheckedNeg => Overflowing::of(Sub, &this.like(0), &this).checked(),
            CheckedPow => Overflowing(apply(Op::Pow), apply(Op::PowOverflows)).checked(),
            OverflowingAdd => with(Add).tuple(),
            OverflowingSub => with(Sub).tuple(),
            OverflowingMul => with(Mul).tuple(),
        })
    }

    pub(super) fn signed_method(&mut self, method: SignedMethod, arguments: &[Expr]) -> Lowered {
        use SignedMethod::*;
        let (this, kind) = (arguments[0].clone(), arguments[0].kind());
        let abs = |lowerer: &mut Self| lowerer.library(instance!(integer integers::wrapping_abs(_), kind), arguments);
        Ok(match method {
            Abs => {
                self.negatable(this);
                abs(self)?
            }
            WrappingAbs => abs(self)?,
            UnsignedAbs => abs(self)?.cast(kind.unsigned()),
            CheckedAbs => Overflowing(abs(self)?, this.equals(kind.range().0)).checked(),
            SaturatingAbs => self.library(instance!(integer integers::saturating_abs(_), kind), arguments)?,
            SaturatingNeg => Expr::apply(Op::SaturatingSub, &[this.like(0), this]),
            CastUnsigned => this.cast(kind.unsigned()),
            Signum => self.library(instance!(integer integers::signum(_), kind), arguments)?,
            IsPositive => this.like(0).binary(Lt, this),
            IsNegative => this.like(0).binary(Gt, this),
        })
    }

    pub(super) fn unsigned_method(&mut self, method: UnsignedMethod, arguments: &[Expr]) -> Lowered {
        use UnsignedMethod::*;
        let (this, kind, other) = (arguments[0].clone(), arguments[0].kind(), || arguments[1].clone());
        Ok(match method {
            IsPowerOfTwo => Expr::apply(Op::CountOnes, arguments).equals(1),
            IsMultipleOf => self.library(instance!(integer integers::is_multiple_of(_, _), kind), arguments)?,
            Isqrt => Expr::apply(Op::Isqrt, arguments),
            CastSigned => this.cast(kind.signed()),
            WrappingAddSigned | CheckedAddSigned | SaturatingAddSigned => {
                let (sum, is_down) =
                    (self.share(this.clone().binary(Add, other().cast(kind))), other().binary(Lt, other().like(0)));
                let has_wrapped = sum.clone().binary(Lt, this.clone()).binary(Ne, is_down.clone());
                match method {
                    WrappingAddSigned => sum,
                    CheckedAddSigned => Overflowing(sum, has_wrapped).checked(),
                    _ => has_wrapped.select(is_down.select(this.like(0), this.like(-1)), sum),
                }
            }
            Midpoint => self.library(instance!(integer integers::midpoint(_, _), kind), arguments)?,
            DivCeil => self.library(instance!(integer integers::div_ceil(_, _), kind), arguments)?,
            NextPowerOfTwo => {
                let zeros = Expr::apply(Op::LeadingZeros, &[this.clone().binary(Sub, this.like(1))]);
                let less_one =
                    this.clone().binary(Le, this.like(1)).select(this.like(0), this.like(-1).binary(Shr, zeros));
                self.arithmetic(Add, less_one, this.like(1))?
            }
            NextMultipleOf => {
                self.check_divisor(Rem, &other());
                let short = other().binary(Sub, this.clone().binary(Rem, other()));
                self.arithmetic(Add, this, short.binary(Rem, other()))?
            }
        })
    }

    /// It counts a divisor of zero as overflow. Dividing the minimum by one gives just what dividing it by minus one wraps to.
    fn division(&mut self, operator: Binary, left: Expr, right: Expr) -> Overflowing {
        let impossible = self.share(right.clone().equals(0).or(overflows(operator, &left, &right)));
        Overflowing(left.binary(operator, impossible.clone().select(right.like(1), right)), impossible)
    }
}
