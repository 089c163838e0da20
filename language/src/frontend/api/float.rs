//! The bound that makes a kernel generic over floats.

use super::{Floats, Scalar};
use crate::frontend::twin::InScope;
use std::ops::Neg;

/// Calls `$each` with the methods that `f16` has by way of `f32`.
macro_rules! float_functions {
    ($each:ident) => {
        $each! {
            abs() -> Self;
            signum() -> Self;
            copysign(sign: Self) -> Self;
            floor() -> Self;
            ceil() -> Self;
            trunc() -> Self;
            round() -> Self;
            round_ties_even() -> Self;
            fract() -> Self;
            recip() -> Self;
            sqrt() -> Self;
            rem_euclid(other: Self) -> Self;
            div_euclid(other: Self) -> Self;
            to_degrees() -> Self;
            to_radians() -> Self;
            powi(exponent: i32) -> Self;
            powf(exponent: Self) -> Self;
            cbrt() -> Self;
            hypot(other: Self) -> Self;
            exp() -> Self;
            exp2() -> Self;
            exp_m1() -> Self;
            ln() -> Self;
            ln_1p() -> Self;
            log(base: Self) -> Self;
            log2() -> Self;
            log10() -> Self;
            sin() -> Self;
            cos() -> Self;
            tan() -> Self;
            asin() -> Self;
            acos() -> Self;
            atan() -> Self;
            atan2(other: Self) -> Self;
            sinh() -> Self;
            cosh() -> Self;
            tanh() -> Self;
            asinh() -> Self;
            acosh() -> Self;
            atanh() -> Self;
            is_nan() -> bool;
            is_finite() -> bool;
            is_infinite() -> bool;
            is_sign_positive() -> bool;
            is_sign_negative() -> bool;
        }
    };
}
pub(crate) use float_functions;

macro_rules! declare {
    ($($name:ident($($parameter:ident: $type:tt),*) -> $result:tt;)*) => {$(
        #[doc = concat!("As [`f32::", stringify!($name), "`].")]
        fn $name(self, $($parameter: $type),*) -> $result;
    )*};
}

/// `f16`, `bf16`, `f32` or `f64`. It is sealed. The first two compute in `f32` and round the result.
pub trait Float: Scalar<Family = Floats> + Neg<Output = Self> {
    /// Positive infinity.
    const INFINITY: Self;
    /// Negative infinity.
    const NEG_INFINITY: Self;
    /// Not a number.
    const NAN: Self;
    /// The distance from one to the next value above it.
    const EPSILON: Self;

    /// The nearest value of this type.
    #[inline(always)]
    fn from_f32(value: f32) -> Self {
        value.cast()
    }

    /// The nearest `f32`.
    #[inline(always)]
    fn to_f32(self) -> f32 {
        self.cast()
    }

    /// The sine and the cosine.
    #[inline(always)]
    fn sin_cos(self) -> (Self, Self) {
        (self.sin(), self.cos())
    }

    /// `self * factor + addend`, rounded once.
    fn mul_add(self, factor: Self, addend: Self) -> Self;

    float_functions!(declare);

    #[doc(hidden)]
    #[allow(clippy::wrong_self_convention, reason = "it must come first in the lookup")]
    fn is_float_in_scope(self) -> InScope<true> {
        InScope
    }
}

macro_rules! constants {
    ($float:ty) => {
        const INFINITY: Self = <$float>::INFINITY;
        const NEG_INFINITY: Self = <$float>::NEG_INFINITY;
        const NAN: Self = <$float>::NAN;
        const EPSILON: Self = <$float>::EPSILON;
    };
}

pub(crate) use constants;

macro_rules! native {
    ($($name:ident($($parameter:ident: $type:tt),*) -> $result:tt;)*) => {$(
        #[inline(always)]
        fn $name(self, $($parameter: $type),*) -> $result {
            native!(@call $name self $($parameter)*)
        }
    )*};
    // The standard library's formulas for these three overflow early, and lose digits near the edge of their domain.
    (@call asinh $this:tt) => { libm::Libm::<Self>::asinh($this) };
    (@call acosh $this:tt) => { if $this < 1.0 { Self::NAN } else { libm::Libm::<Self>::acosh($this) } };
    (@call atanh $this:tt) => { libm::Libm::<Self>::atanh($this) };
    (@call $name:ident $this:tt $($parameter:ident)*) => { $this.$name($($parameter),*) };
}

impl Float for f32 {
    constants!(f32);
    native!(mul_add(factor: Self, addend: Self) -> Self;);
    float_functions!(native);
}

impl Float for f64 {
    constants!(f64);
    native!(mul_add(factor: Self, addend: Self) -> Self;);
    float_functions!(native);
}
