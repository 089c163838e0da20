//! The error function and its complement.

use super::double_word::DoubleWord;
use super::exponential::{exp, exp_parts};
use super::real::{Real, polynomial, scaled, within};
use crate::prelude::*;

#[device]
#[inline(always)]
pub fn erf<T: Real>(x: T) -> T {
    if x.abs() < T::ONE {
        x.mul_add(polynomial(T::ERF, x * x), x)
    } else {
        (T::ONE - exp(polynomial(T::LN_ERFC, within(x, T::ERF_LIMIT).abs() - T::ONE))).copysign(x)
    }
}

/// From a half on, it is `exp(-x^2) * (1 + p) / (1 + 2x)`. That leaves a small `p` that changes slowly, which damps the
/// errors in its argument.
#[device]
#[inline(always)]
pub fn erfc<T: Real>(x: T) -> T {
    if x < T::HALF {
        return T::ONE - erf(x);
    }
    let (x, three) = (within(x, T::ERFC_LIMIT), T::from_f32(3.0));
    let (p, (q, k)) = (polynomial(T::ERFC, (x - three) / (x + three)), exp_parts(DoubleWord::exact_product(-x, x)));
    let above = DoubleWord::ordered_sum(T::ONE, p).times(DoubleWord::ordered_sum(T::ONE, q));
    scaled(above.over(DoubleWord::ordered_sum(x + x, T::ONE)).rounded(), k)
}
