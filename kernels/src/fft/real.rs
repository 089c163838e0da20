//! Real rows, by way of complex transforms.
//!
//! A row of an even length is transformed as half as many complex numbers, and its even and odd parts are then told apart by
//! their symmetry. A row of an odd length is widened to complex numbers.

use super::complex::{Complex, is_aligned, nth, read, write};
use super::precision::Precision;
use super::roots::Roots;
use crate::divisor::Divisor;
use crate::prelude::*;
use ambidex_runtime::Table;

/// What takes the transform of an even row's pairs to the row's spectrum, and back.
pub struct Halves<T> {
    half: usize,
    table: Table<T>,
}

impl<T: Precision> Halves<T> {
    pub fn new(stream: &Stream, width: usize) -> Result<Self> {
        let roots = Roots::powers(width, width / 4 + 1);
        let table = stream.table(width, 2 * roots.len, |stream, table| roots.fill(stream, table))?;
        Ok(Self { half: width / 2, table })
    }

    /// Each row has the transform of its pairs, and room for one number more.
    pub fn unpack(&self, stream: &Stream, y: &mut Slice<T>) -> Result<()> {
        let (rows, pairs) = (y.len() / (2 * (self.half + 1)), self.half / 2 + 1);
        assert!(is_aligned(y));
        stream.launch(rows * pairs, fft_unpack(self.half as u32, Divisor::new(pairs), &self.table, y))
    }

    pub fn pack(&self, stream: &Stream, y: &Slice<T>, x: &mut Slice<T>) -> Result<()> {
        let (rows, pairs) = (x.len() / (2 * self.half), self.half / 2 + 1);
        assert!(is_aligned(x) && is_aligned(y) && y.len() == 2 * rows * (self.half + 1));
        stream.launch(rows * pairs, fft_pack(self.half as u32, Divisor::new(pairs), &self.table, y, x))
    }
}

/// The results at `k` and at `half - k`, of the values there.
#[device]
#[inline(always)]
fn combine<T: Precision>(low: Complex<T>, high: Complex<T>, twiddle: Complex<T>) -> [Complex<T>; 2] {
    let low = Complex { re: T::HALF * low.re, im: T::HALF * low.im };
    let high = Complex { re: T::HALF * high.re, im: -T::HALF * high.im };
    let (even, odd) = (low + high, (low - high).times(twiddle));
    [even + odd, Complex { re: even.re - odd.re, im: odd.im - even.im }]
}

#[kernel]
fn fft_unpack<T: Precision>(thread: Thread, half: u32, pairs: Divisor, roots: &[T], y: &mut [T]) {
    let (row, k) = pairs.split(thread.index() as u32);
    let (low_at, high_at) = (nth(k, row, half + 1), nth(half - k, row, half + 1));
    // SAFETY: `unpack` has a thread for each pair of whole rows, and a root for each pair of one.
    unsafe {
        let (low, root) = (read(y, low_at), read(roots, k));
        let [low, high] = if k == 0 {
            [Complex { re: low.re + low.im, im: T::ZERO }, Complex { re: low.re - low.im, im: T::ZERO }]
        } else {
            combine(low, read(y, high_at), root.times_minus_i())
        };
        write(y, high_at, high);
        write(y, low_at, low);
    }
}

#[kernel]
fn fft_pack<T: Precision>(thread: Thread, half: u32, pairs: Divisor, roots: &[T], y: &[T], x: &mut [T]) {
    let (row, k) = pairs.split(thread.index() as u32);
    // SAFETY: as in `fft_unpack`.
    unsafe {
        let (low, high) = (read(y, nth(k, row, half + 1)), read(y, nth(half - k, row, half + 1)));
        if k == 0 {
            let (first, last) = (T::HALF * low.re, T::HALF * high.re);
            write(x, row * half, Complex { re: first + last, im: first - last });
        } else {
            let [low, high] = combine(low, high, read(roots, k).swapped());
            write(x, nth(half - k, row, half), high);
            write(x, nth(k, row, half), low);
        }
    }
}

#[kernel]
pub fn fft_widen<T: Precision>(thread: Thread, x: &[T], complex: &mut [T]) {
    complex.store_wide(2 * thread.index(), [x[thread.index()], T::ZERO]);
}

#[kernel]
pub fn fft_real_parts<T: Precision>(thread: Thread, complex: &[T], x: &mut [T]) {
    x[thread.index()] = complex[2 * thread.index()];
}

/// Completes the spectra of odd rows by their symmetry.
#[kernel]
pub fn fft_mirror<T: Precision>(thread: Thread, width: Divisor, y: &[T], complex: &mut [T]) {
    let ((row, k), half) = (width.split(thread.index() as u32), width.get() / 2);
    let [re, im] = y.load_wide::<2>(2 * nth(k.min(width.get() - k), row, half + 1) as usize);
    let im = if k > half { -im } else { im };
    complex.store_wide(2 * thread.index(), [re, if k == 0 { T::ZERO } else { im }]);
}
