//! `x^y` as `exp(y * ln x)`. The exponential magnifies the product's error by its size, so that is a double word.

use super::double_word::DoubleWord;
use super::exponential::exp_parts;
use super::real::{Real, polynomial, scaled};
use crate::prelude::*;

/// For a positive, finite number, by the series of `2 * atanh(s)`.
#[device]
#[inline(always)]
fn precise_ln<T: Real>(x: T) -> DoubleWord<T> {
    let (factor, e) = T::decompose(x);
    let s = DoubleWord::of(factor - T::ONE).over(DoubleWord::exact_sum(factor, T::ONE));
    let square = s.times(s);
    let series = T::TWO_THIRDS.plus(DoubleWord::of(square.high * polynomial(T::ATANH, square.high)));
    let of_factor = s.times(DoubleWord::of(T::TWO).plus(square.times(series)));
    T::LN_2.times(DoubleWord::of(e.cast::<T>())).plus(of_factor)
}

#[device]
#[inline(always)]
fn of_magnitude<T: Real>(a: T, y: T) -> T {
    let product = precise_ln(a).times(DoubleWord::of(y));
    if y == T::ZERO || a == T::ONE {
        T::ONE
    } else if a.is_nan() || y.is_nan() {
        T::NAN
    } else if a == T::ZERO || a == T::INFINITY || product.high.abs() > T::EXP_LIMIT {
        if (a > T::ONE) == (y > T::ZERO) { T::INFINITY } else { T::ZERO }
    } else {
        let (q, k) = exp_parts(product);
        scaled(T::ONE + q, k)
    }
}

#[device]
#[inline(always)]
pub fn powf<T: Real>(x: T, y: T) -> T {
    let (magnitude, is_whole) = (of_magnitude(x.abs(), y), y.trunc() == y);
    if x < T::ZERO && x > T::NEG_INFINITY && !is_whole {
        T::NAN
    } else if is_whole && (y * T::HALF).trunc() != y * T::HALF {
        magnitude.copysign(x)
    } else {
        magnitude
    }
}
