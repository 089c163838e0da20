//! The exponential and its kin. A multiple of `ln 2` is taken off the argument, and becomes the result's exponent.

use super::double_word::DoubleWord;
use super::real::{Real, polynomial, scaled, within};
use crate::prelude::*;

/// `exp(r) - 1`, for `r` within about half of `ln 2`.
#[device]
#[inline(always)]
fn near_zero<T: Real>(r: DoubleWord<T>) -> T {
    r.high + (r.high * r.high).mul_add(polynomial(T::EXP, r.high), r.low)
}

/// Gives `q` and `k`, such that `exp(x)` is `(1 + q) * 2^k`. The argument is within `EXP_LIMIT`, or not far past it.
#[device]
#[inline(always)]
pub fn exp_parts<T: Real>(x: DoubleWord<T>) -> (T, i32) {
    let k = (x.high * T::LOG2_E.high).round_ties_even();
    // The first is exact. Where the second is the larger, both are far below the result's last place.
    let r = DoubleWord::ordered_sum((-k).mul_add(T::LN_2.high, x.high), (-k).mul_add(T::LN_2.low, x.low));
    (near_zero(r), k.cast())
}

#[device]
#[inline(always)]
pub fn exp<T: Real>(x: T) -> T {
    let (q, k) = exp_parts(DoubleWord::of(within(x, T::EXP_LIMIT)));
    scaled(T::ONE + q, k)
}

#[device]
#[inline(always)]
pub fn exp2<T: Real>(x: T) -> T {
    let x = within(x, T::EXP_LIMIT * T::LOG2_E.high);
    let k = x.round_ties_even();
    scaled(T::ONE + near_zero(DoubleWord::of(x - k).times(T::LN_2)), k.cast())
}

#[device]
#[inline(always)]
pub fn exp_m1<T: Real>(x: T) -> T {
    let (q, k) = exp_parts(DoubleWord::of(within(x, T::EXP_LIMIT)));
    if k == 0 {
        q.copysign(x)
    } else if k.abs() > 2 * T::PRECISION {
        scaled(T::ONE + q, k) - T::ONE
    } else {
        T::power_of_two(k).mul_add(q, T::power_of_two(k) - T::ONE)
    }
}

#[device]
#[inline(always)]
pub fn tanh<T: Real>(x: T) -> T {
    let (a, square) = (x.abs(), x * x);
    let magnitude = if a < T::from_f32(0.625) {
        (a * square).mul_add(polynomial(T::TANH, square), a)
    } else {
        T::ONE - T::TWO / (exp(a + a) + T::ONE)
    };
    magnitude.copysign(x)
}
