//! Logarithms. The argument is `(1 + f) * 2^e`, and `ln(1 + f)` is `f` and a polynomial, with no division.

use super::real::{Real, polynomial, scaled};
use crate::prelude::*;

/// `ln(1 + f) - f + extra`, for a small `extra`.
#[device]
#[inline(always)]
fn beyond_linear<T: Real>(f: T, extra: T) -> T {
    (f * f).mul_add(polynomial(T::LN, f), extra)
}

/// `ln((1 + f) * 2^e) + extra`.
#[device]
#[inline(always)]
fn of_parts<T: Real>(f: T, e: i32, extra: T) -> T {
    let e = e.cast::<T>();
    e.mul_add(T::LN_2.high, f + beyond_linear(f, e.mul_add(T::LN_2.low, extra)))
}

/// Gives `value` if `x` is positive and finite, and otherwise what any logarithm of `x` is.
#[device]
#[inline(always)]
fn unless_special<T: Real>(x: T, value: T) -> T {
    let special = if x == T::ZERO {
        T::NEG_INFINITY
    } else if x > T::ZERO {
        x
    } else {
        T::NAN
    };
    if x > T::ZERO && x < T::INFINITY { value } else { special }
}

#[device]
#[inline(always)]
pub fn ln_of_positive<T: Real>(x: T) -> T {
    let (factor, e) = T::decompose(x);
    of_parts(factor - T::ONE, e, T::ZERO)
}

#[device]
#[inline(always)]
pub fn ln<T: Real>(x: T) -> T {
    unless_special(x, ln_of_positive(x))
}

#[device]
#[inline(always)]
pub fn log2<T: Real>(x: T) -> T {
    let (factor, e) = T::decompose(x);
    let f = factor - T::ONE;
    let rest = beyond_linear(f, T::ZERO).mul_add(T::LOG2_E.high, f * T::LOG2_E.low);
    unless_special(x, e.cast::<T>() + f.mul_add(T::LOG2_E.high, rest))
}

#[device]
#[inline(always)]
pub fn ln_1p<T: Real>(x: T) -> T {
    let sum = T::ONE + x;
    let (factor, e) = T::decompose(sum);
    let value = if e == 0 {
        of_parts(x, 0, T::ZERO).copysign(x)
    } else {
        // What the sum has lost counts as divided by the sum, and `1 - f` is near enough to `1 / (1 + f)` for that.
        let (f, lost) = (factor - T::ONE, x.min(T::ONE) - (sum - x.max(T::ONE)));
        of_parts(f, e, scaled(lost * (T::ONE - f), -e))
    };
    unless_special(sum, value)
}
