//! Forward transforms of up to 16 elements, in registers. Both tile kernels use these, and so give the same bits.

use super::complex::Complex;
use super::precision::{Precision, upper_roots};
use crate::prelude::*;

/// `exp(-2πik / ORDER)`.
#[device]
#[inline(always)]
fn root<T: Precision, const ORDER: usize>(k: usize) -> Complex<T> {
    let (roots, k) = (const { upper_roots::<T, ORDER>() }, k % ORDER);
    let [cos, sin] = roots[k.min(ORDER - k)];
    Complex { re: cos, im: if k <= ORDER / 2 { -sin } else { sin } }
}

#[device]
#[inline(always)]
pub fn radix_2<T: Precision>([a, b]: [Complex<T>; 2]) -> [Complex<T>; 2] {
    [a + b, a - b]
}

#[device]
#[inline(always)]
pub fn radix_4<T: Precision>([a, b, c, d]: [Complex<T>; 4]) -> [Complex<T>; 4] {
    let (even, odd) = ([a + c, a - c], [b + d, (b - d).times_minus_i()]);
    [even[0] + odd[0], even[1] + odd[1], even[0] - odd[0], even[1] - odd[1]]
}

#[device]
#[inline(always)]
pub fn radix_8<T: Precision>(x: [Complex<T>; 8]) -> [Complex<T>; 8] {
    cooley_tukey::<T, 4, 2, 8, 16>(x, |column| radix_4(column), |row| radix_2(row))
}

#[device]
#[inline(always)]
pub fn radix_9<T: Precision>(x: [Complex<T>; 9]) -> [Complex<T>; 9] {
    cooley_tukey::<T, 3, 3, 9, 9>(x, |column| odd_radix(column), |row| odd_radix(row))
}

#[device]
#[inline(always)]
pub fn radix_16<T: Precision>(x: [Complex<T>; 16]) -> [Complex<T>; 16] {
    cooley_tukey::<T, 4, 4, 16, 16>(x, |column| radix_4(column), |row| radix_4(row))
}

/// The sums that make outputs `k` and `radix - k` of an odd radix, from the pairs of inputs `r` and `radix - r`.
#[device]
pub struct MirroredOutputs<T> {
    cosines: Complex<T>,
    sines: Complex<T>,
}

#[device]
impl<T: Precision> MirroredOutputs<T> {
    #[inline(always)]
    pub fn new(first: Complex<T>) -> Self {
        Self { cosines: first, sines: Complex::<T>::ZERO }
    }

    #[inline(always)]
    pub fn add(&mut self, sum: Complex<T>, difference: Complex<T>, root: Complex<T>) {
        let (c, s) = (self.cosines, self.sines);
        self.cosines = Complex { re: sum.re.mul_add(root.re, c.re), im: sum.im.mul_add(root.re, c.im) };
        self.sines = Complex { re: difference.re.mul_add(root.im, s.re), im: difference.im.mul_add(root.im, s.im) };
    }

    #[inline(always)]
    pub fn finish(self) -> [Complex<T>; 2] {
        [self.cosines - self.sines.times_minus_i(), self.cosines + self.sines.times_minus_i()]
    }
}

#[device]
#[inline(always)]
pub fn odd_radix<T: Precision, const R: usize>(x: [Complex<T>; R]) -> [Complex<T>; R] {
    let (mut pairs, mut y) = (x, x);
    #[unroll]
    for r in 1..R / 2 + 1 {
        [pairs[r], pairs[R - r]] = radix_2([x[r], x[R - r]]);
        y[0] = y[0] + pairs[r];
    }
    #[unroll]
    for k in 1..R / 2 + 1 {
        let mut outputs = MirroredOutputs::new(x[0]);
        #[unroll]
        for r in 1..R / 2 + 1 {
            outputs.add(pairs[r], pairs[R - r], root::<T, R>(r * k));
        }
        [y[k], y[R - k]] = outputs.finish();
    }
    y
}

/// Takes `x` for a matrix of `ROWS` by `COLUMNS`. `ORDER` is a multiple of `R` that has roots.
#[device]
#[inline(always)]
fn cooley_tukey<T: Precision, const ROWS: usize, const COLUMNS: usize, const R: usize, const ORDER: usize>(
    x: [Complex<T>; R],
    of_column: impl Fn([Complex<T>; ROWS]) -> [Complex<T>; ROWS],
    of_row: impl Fn([Complex<T>; COLUMNS]) -> [Complex<T>; COLUMNS],
) -> [Complex<T>; R] {
    let (mut rows, mut y) = ([[x[0]; COLUMNS]; ROWS], interleaved(x, of_column));
    #[unroll]
    for at in 0..R {
        let (row, column) = (at / COLUMNS, at % COLUMNS);
        rows[row][column] = if row * column == 0 {
            y[at]
        } else if 4 * row * column == R {
            y[at].times_minus_i()
        } else {
            y[at].times(root::<T, ORDER>(row * column * (ORDER / R)))
        };
    }
    #[unroll]
    for row in 0..ROWS {
        let transformed = of_row(rows[row]);
        #[unroll]
        for k in 0..COLUMNS {
            y[row + k * ROWS] = transformed[k];
        }
    }
    y
}

/// Transforms each of the `N / R` sequences that take turns in `x`.
#[device]
#[inline(always)]
pub fn interleaved<T: Precision, const R: usize, const N: usize>(
    mut x: [Complex<T>; N],
    butterfly: impl Fn([Complex<T>; R]) -> [Complex<T>; R],
) -> [Complex<T>; N] {
    #[unroll]
    for first in 0..N / R {
        let mut legs = [x[0]; R];
        #[unroll]
        for r in 0..R {
            legs[r] = x[first + r * (N / R)];
        }
        legs = butterfly(legs);
        #[unroll]
        for r in 0..R {
            x[first + r * (N / R)] = legs[r];
        }
    }
    x
}
