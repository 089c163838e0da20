//! The sine, the cosine and the tangent.

use super::argument_reduction::in_quarter_turns;
use super::double_word::DoubleWord;
use super::real::{Real, polynomial};
use crate::prelude::*;

/// The sine and the cosine of an angle within 0.8. Each low word is a small part of its sum, but not yet rounded into it.
#[device]
#[inline(always)]
fn near_zero<T: Real>(r: DoubleWord<T>) -> (DoubleWord<T>, DoubleWord<T>) {
    let square = DoubleWord::exact_product(r.high, r.high);
    let (z, head) = (square.high, DoubleWord::ordered_sum(T::ONE, -T::HALF * square.high));
    let sine = (r.high * z).mul_add(polynomial(T::SIN, z), r.low * head.high);
    let lost = (-r.high).mul_add(r.low, (-T::HALF).mul_add(square.low, head.low));
    let cosine = (z * z).mul_add(polynomial(T::COS, z), lost);
    (DoubleWord { high: r.high, low: sine }, DoubleWord { high: head.high, low: cosine })
}

/// The sine and the cosine of so many quarter turns and an angle within 0.8.
#[device]
#[inline(always)]
pub fn turned<T: Real>(quarter_turns: u32, r: DoubleWord<T>) -> (T, T) {
    let (sine, cosine) = near_zero(r);
    let (sine, cosine) = (sine.rounded(), cosine.rounded());
    let (sine, cosine) = if quarter_turns & 1 == 0 { (sine, cosine) } else { (cosine, -sine) };
    if quarter_turns & 2 == 0 { (sine, cosine) } else { (-sine, -cosine) }
}

#[device]
#[inline(always)]
pub fn sin_cos<T: Real>(x: T) -> (T, T) {
    let (quarter_turns, r) = in_quarter_turns(x);
    let (sine, cosine) = turned(quarter_turns, r);
    (if x == T::ZERO { x } else { sine }, cosine)
}

#[device]
#[inline(always)]
pub fn tan<T: Real>(x: T) -> T {
    let (quarter_turns, r) = in_quarter_turns(x);
    let (sine, cosine) = near_zero(r);
    let (sine, cosine) =
        (DoubleWord::ordered_sum(sine.high, sine.low), DoubleWord::ordered_sum(cosine.high, cosine.low));
    let (above, below) = if quarter_turns & 1 == 0 { (sine, cosine) } else { (cosine.negated(), sine) };
    if x == T::ZERO { x } else { above.over(below).rounded() }
}
