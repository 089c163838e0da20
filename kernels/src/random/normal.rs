//! The Box-Muller transform.

use crate::math::{DoubleWord, Real, ln_of_positive, turned};
use crate::prelude::*;

/// Makes two normal draws of two unsigned words: the coordinates of a point at a random radius and angle.
#[device]
#[inline(always)]
pub fn box_muller<T: Real, W: Integer>(radius: W, angle: W) -> (T, T) {
    let unit = T::power_of_two(const { -8 * size_of::<W>() as i32 });
    let radius = (-T::TWO * ln_of_positive(radius.cast::<T>().mul_add(unit, T::HALF * unit))).sqrt();
    // The lowest two bits choose the quadrant, so the rest needs no reduction.
    let within_a_quadrant = angle.cast::<T>().mul_add(unit, -T::HALF) * T::HALF_PI.high;
    let (sine, cosine) = turned(angle.cast::<u32>(), DoubleWord::of(within_a_quadrant));
    (radius * cosine, radius * sine)
}
