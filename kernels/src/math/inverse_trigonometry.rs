//! The arcsine, the arccosine and the arctangent. Each finds a small angle, and reflects it into place as a double word.

use super::double_word::DoubleWord;
use super::real::{Real, polynomial};
use crate::prelude::*;

/// `asin(a)` up to a half, and past that `acos(a)`, which is twice the arcsine of `sqrt((1 - a) / 2)`.
#[device]
#[inline(always)]
fn smaller_angle<T: Real>(a: T) -> DoubleWord<T> {
    let square = if a > T::HALF { (T::ONE - a) * T::HALF } else { a * a };
    let high = if a > T::HALF { T::TWO * square.sqrt() } else { a };
    DoubleWord { high, low: high * square * polynomial(T::ASIN, square) }
}

/// `π` less the angle.
#[device]
#[inline(always)]
fn supplement<T: Real>(angle: DoubleWord<T>) -> DoubleWord<T> {
    DoubleWord { high: T::TWO * T::HALF_PI.high, low: T::TWO * T::HALF_PI.low }.minus(angle)
}

#[device]
#[inline(always)]
pub fn asin<T: Real>(x: T) -> T {
    let angle = smaller_angle(x.abs());
    (if x.abs() > T::HALF { T::HALF_PI.minus(angle) } else { angle }).rounded().copysign(x)
}

#[device]
#[inline(always)]
pub fn acos<T: Real>(x: T) -> T {
    let angle = smaller_angle(x.abs());
    let angle = if x.abs() > T::HALF { angle } else { T::HALF_PI.minus(angle) };
    (if x < T::ZERO { supplement(angle) } else { angle }).rounded()
}

#[device]
#[inline(always)]
pub fn atan2<T: Real>(y: T, x: T) -> T {
    let is_steep = y.abs() > x.abs();
    let (lesser, greater) = if is_steep { (x.abs(), y.abs()) } else { (y.abs(), x.abs()) };
    // Two zeros or two infinities have no quotient.
    let ratio = if lesser != greater {
        lesser / greater
    } else if greater == T::ZERO {
        T::ZERO
    } else {
        T::ONE
    };
    let square = ratio * ratio;
    let angle = DoubleWord { high: ratio, low: ratio * square * polynomial(T::ATAN, square) };
    let angle = if is_steep { T::HALF_PI.minus(angle) } else { angle };
    (if x.is_sign_negative() { supplement(angle) } else { angle }).rounded().copysign(y)
}
