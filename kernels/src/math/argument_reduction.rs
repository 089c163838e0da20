//! Takes the whole quarter turns off an angle. What is left can be 2^-61 of one, so `π` is needed to many places.

use super::constants::TWO_OVER_PI_WORDS;
use super::double_word::DoubleWord;
use super::real::Real;
use crate::prelude::*;

/// The quarter turns, of which only the lowest two bits count, and a remainder within 0.8. That is NaN unless `x` is finite.
#[device]
#[inline(always)]
pub fn in_quarter_turns<T: Real>(x: T) -> (u32, DoubleWord<T>) {
    if x.abs() > T::CODY_WAITE_LIMIT && x.is_finite() {
        let (turns, rest) = payne_hanek(x.abs());
        if x < T::ZERO { (turns.wrapping_neg(), rest.negated()) } else { (turns, rest) }
    } else {
        cody_waite(x)
    }
}

#[device]
#[inline(always)]
fn cody_waite<T: Real>(x: T) -> (u32, DoubleWord<T>) {
    let k = (x * T::TWO_OVER_PI).round_ties_even();
    let second = DoubleWord::exact_product(-k, T::HALF_PI.low);
    let sum = DoubleWord::exact_sum((-k).mul_add(T::HALF_PI.high, x), second.high);
    let rest = DoubleWord::ordered_sum(sum.high, (-k).mul_add(T::HALF_PI_REST, sum.low + second.low));
    (k.cast::<i32>() as u32, rest)
}

#[device]
fn high_product(a: u64, b: u64) -> u64 {
    let ([a_low, a_high], [b_low, b_high]) = ([a & 0xffff_ffff, a >> 32], [b & 0xffff_ffff, b >> 32]);
    let first = a_high * b_low + ((a_low * b_low) >> 32);
    let second = a_low * b_high + (first & 0xffff_ffff);
    a_high * b_high + (first >> 32) + (second >> 32)
}

/// Multiplies the significand by 192 bits of `2 / π`. Those before them would add only whole turns.
#[device]
fn payne_hanek<T: Real>(a: T) -> (u32, DoubleWord<T>) {
    let (factor, e) = T::decompose(a);
    let significand = (factor * T::power_of_two(T::PRECISION)).cast::<u64>();
    // The table starts with a word of zeros, and the window with the bit that is worth two quarter turns.
    let first_bit = (e - T::PRECISION + 62) as usize;
    let word = |at: usize| {
        let (at, shift) = (first_bit / 64 + at, first_bit % 64);
        TWO_OVER_PI_WORDS[at] << shift | TWO_OVER_PI_WORDS[at + 1] >> 1 >> (63 - shift)
    };
    let (low, carry) = significand.wrapping_mul(word(1)).overflowing_add(high_product(significand, word(2)));
    let high = significand.wrapping_mul(word(0)).wrapping_add(high_product(significand, word(1)) + u64::from(carry));

    // From half a quarter turn on, the fraction is a negative one of the next.
    let (turns, high, low) = ((high.wrapping_add(1 << 61) >> 62) as u32, high << 2 | low >> 62, low << 2);
    let is_negative = high >> 63 == 1;
    let (high, low) = if is_negative { (!high, !low) } else { (high, low) };
    let zeros = (high | 1).leading_zeros();
    let bits = high << zeros | low >> 1 >> (63 - zeros);
    let (tail, unit) = (bits & u64::MAX >> T::PRECISION, T::power_of_two(-64 - zeros as i32));
    let fraction = DoubleWord::ordered_sum((bits - tail).cast::<T>() * unit, tail.cast::<T>() * unit);
    let rest = fraction.times(T::HALF_PI);
    (turns, if is_negative { rest.negated() } else { rest })
}
