//! Fills tables with roots of unity.
//!
//! The quarter turns come off in integers, and the rest of the angle has twice the precision. So each part is within about
//! half a unit in its last place, and `f32` needs no `f64`.

use super::complex::Complex;
use super::precision::Precision;
use crate::math::{DoubleWord, turned};
use crate::prelude::*;

/// Powers of `exp(-2πi / order)`, as a part of a table.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Roots {
    pub start: usize,
    pub len: usize,
    order: usize,
    /// Zero for a chirp.
    width: usize,
    step: usize,
    period: usize,
}

impl Roots {
    /// A matrix whose exponents are `row * column * step`.
    pub fn products(order: usize, [rows, width]: [usize; 2], step: usize) -> Self {
        Self { start: 0, len: rows * width, order, width, step, period: 0 }
    }

    /// The exponents `0..len`.
    pub fn powers(order: usize, len: usize) -> Self {
        Self::products(order, [len, 1], 1)
    }

    /// Bluestein's `exp(-πi k² / n)` for each `k` from `1 - n` to `n - 1`, at `k` modulo `period`, with zeros between.
    pub fn chirp(n: usize, period: usize, len: usize) -> Self {
        Self { start: 0, len, order: 2 * n, width: 0, step: 0, period }
    }

    pub fn fill<T: Precision>(self, stream: &Stream, table: &mut Slice<T>) -> Result<()> {
        stream.launch(self.len, fft_roots(self, table))
    }
}

/// Exact below 2^48.
#[device]
pub fn whole<T: Precision>(number: i64) -> DoubleWord<T> {
    let high = number.cast::<T>();
    DoubleWord { high, low: (number - high.cast::<i64>()).cast() }
}

#[device]
fn root<T: Precision>(exponent: usize, order: usize) -> Complex<T> {
    let quarters = 4 * (exponent % order);
    let quarter_turns = (quarters + order / 2) / order;
    let rest = whole::<T>(quarters as i64 - (quarter_turns * order) as i64).over(whole(order as i64));
    let angle = rest.times(T::HALF_PI);
    let (sin, cos) = turned(quarter_turns as u32, DoubleWord::ordered_sum(angle.high, angle.low));
    // Adding zero leaves no negative one.
    Complex { re: cos + T::ZERO, im: T::ZERO - sin }
}

#[kernel]
fn fft_roots<T: Precision>(thread: Thread, roots: Roots, table: &mut [T]) {
    let at = thread.index();
    let (exponent, is_zero) = match roots.width {
        0 => {
            let k = at.min(roots.period - at);
            (k * k, 2 * k >= roots.order)
        }
        1 => (at, false),
        width => (at / width * (at % width) * roots.step, false),
    };
    let value = root::<T>(exponent, roots.order);
    table.store_wide(2 * (roots.start + at), if is_zero { [T::ZERO; 2] } else { [value.re, value.im] });
}
