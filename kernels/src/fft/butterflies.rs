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
pub trait Butterfly {
    fn transformed(self) -> Self;
}

#[device]
impl<T: Precision> Butterfly for [Complex<T>; 2] {
    #[inline(always)]
    fn transformed(self) -> Self {
        [self[0] + self[1], self[0] - self[1]]
    }
}

#[device]
impl<T: Precision> Butterfly for [Complex<T>; 4] {
    #[inline(always)]
    fn transformed(self) -> Self {
        let [a, b, c, d] = self;
        let (even, odd) = ([a + c, a - c], [b + d, (b - d).times_minus_i()]);
        [even[0] + odd[0], even[1] + odd[1], even[0] - odd[0], even[1] - odd[1]]
    }
}

macro_rules! butterflies {
    ($($radix:literal: $function:ident<$($parameter:literal),*>,)*) => {$(
        #[device]
        impl<T: Precision> Butterfly for [Complex<T>; $radix] {
            #[inline(always)]
            fn transformed(self) -> Self {
                $function::<T, $radix, $($parameter),*>(self)
            }
        }
    )*};
}

butterflies! {
    3: odd_butterfly<>,
    5: odd_butterfly<>,
    7: odd_butterfly<>,
    11: odd_butterfly<>,
    13: odd_butterfly<>,
    8: cooley_tukey<4, 2, 16>,
    9: cooley_tukey<3, 3, 9>,
    16: cooley_tukey<4, 4, 16>,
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
fn odd_butterfly<T: Precision, const R: usize>(x: [Complex<T>; R]) -> [Complex<T>; R] {
    let (mut pairs, mut y) = (x, x);
    #[unroll]
    for r in 1..R / 2 + 1 {
        (pairs[r], pairs[R - r]) = (x[r] + x[R - r], x[r] - x[R - r]);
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
fn cooley_tukey<T: Precision, const R: usize, const ROWS: usize, const COLUMNS: usize, const ORDER: usize>(
    x: [Complex<T>; R],
) -> [Complex<T>; R]
where
    [Complex<T>; ROWS]: Butterfly,
    [Complex<T>; COLUMNS]: Butterfly,
{
    let (mut rows, mut y) = ([[x[0]; COLUMNS]; ROWS], x);
    #[unroll]
    for column in 0..COLUMNS {
        let transformed = every::<T, ROWS, R>(&x, column).transformed();
        #[unroll]
        for row in 0..ROWS {
            rows[row][column] = if row * column == 0 {
                transformed[row]
            } else if 4 * row * column == R {
                transformed[row].times_minus_i()
            } else {
                transformed[row].times(root::<T, ORDER>(row * column * (ORDER / R)))
            };
        }
    }
    #[unroll]
    for row in 0..ROWS {
        let transformed = rows[row].transformed();
        #[unroll]
        for k in 0..COLUMNS {
            y[row + k * ROWS] = transformed[k];
        }
    }
    y
}

/// The `R` evenly spaced elements from `first` on.
#[device]
#[inline(always)]
fn every<T: Precision, const R: usize, const N: usize>(x: &[Complex<T>; N], first: usize) -> [Complex<T>; R] {
    let mut legs = [x[0]; R];
    #[unroll]
    for r in 0..R {
        legs[r] = x[first + r * (N / R)];
    }
    legs
}

/// Transforms each of the `N / R` sequences that take turns in `x`.
#[device]
#[inline(always)]
pub fn interleaved<T: Precision, const R: usize, const N: usize>(mut x: [Complex<T>; N]) -> [Complex<T>; N]
where
    [Complex<T>; R]: Butterfly,
{
    #[unroll]
    for first in 0..N / R {
        let legs = every::<T, R, N>(&x, first).transformed();
        #[unroll]
        for r in 0..R {
            x[first + r * (N / R)] = legs[r];
        }
    }
    x
}
