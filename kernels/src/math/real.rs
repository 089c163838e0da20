//! What the functions need of `f32` and `f64`, so that each is written once.

use super::constants::Constants;
use crate::prelude::*;

#[device]
pub trait Real: Float + Constants {
    const HALF: Self;
    const TWO: Self;
    /// The bits of the significand, with the leading one.
    const PRECISION: i32;

    /// For the exponent of a normal number.
    fn power_of_two(exponent: i32) -> Self;

    /// Takes a positive, finite number apart into a factor from `√½` to `√2`, and an exponent.
    fn decompose(x: Self) -> (Self, i32);
}

macro_rules! real {
    ($float:ident, $unsigned:ident, $signed:ident) => {
        #[device]
        impl Real for $float {
            const HALF: Self = 0.5;
            const TWO: Self = 2.0;
            const PRECISION: i32 = $float::MANTISSA_DIGITS as i32;

            #[inline(always)]
            fn power_of_two(exponent: i32) -> Self {
                $float::from_bits((exponent.wrapping_add($float::MAX_EXP - 1) as $unsigned) << (Self::PRECISION - 1))
            }

            #[inline(always)]
            fn decompose(x: Self) -> (Self, i32) {
                let lift = if x < $float::MIN_POSITIVE { Self::PRECISION } else { 0 };
                let bits = (x * Self::power_of_two(lift)).to_bits() as $signed;
                let least = const { std::$float::consts::FRAC_1_SQRT_2.to_bits() as $signed };
                let exponent = bits.wrapping_sub(least) >> (Self::PRECISION - 1);
                let factor = bits.wrapping_sub(exponent << (Self::PRECISION - 1));
                ($float::from_bits(factor as $unsigned), exponent as i32 - lift)
            }
        }
    };
}

real!(f32, u32, i32);
real!(f64, u64, i64);

/// The coefficients have the highest power first.
#[device]
#[inline(always)]
pub fn polynomial<T: Real>(coefficients: &[T], x: T) -> T {
    let mut sum = coefficients[0];
    #[unroll]
    for at in 1..coefficients.len() {
        sum = sum.mul_add(x, coefficients[at]);
    }
    sum
}

/// `x * 2^exponent` for an `x` near 1, rounded once. The power comes in two halves, as it need not be a normal number.
#[device]
#[inline(always)]
pub fn scaled<T: Real>(x: T, exponent: i32) -> T {
    x * T::power_of_two(exponent >> 1) * T::power_of_two(exponent - (exponent >> 1))
}

/// Unlike `min` and `max`, it keeps a NaN.
#[device]
#[inline(always)]
pub fn within<T: Real>(x: T, limit: T) -> T {
    if x.abs() > limit { limit.copysign(x) } else { x }
}
