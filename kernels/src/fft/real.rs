//! Real rows, by way of complex transforms.
//!
//! A row of an even length is transformed as half as many complex numbers, and its even and odd parts are then told apart by
//! their symmetry. A row of an odd length is widened to complex numbers.

use super::complex::Complex;
use super::precision::Precision;
use super::roots::Roots;
use crate::divisor::Divisor;
use crate::prelude::*;
use ambidex_runtime::Table;

/// The key of the table for even rows of this length.
#[derive(Clone, Copy, PartialEq)]
struct HalfTwiddles(usize);

/// What takes the transform of an even row's pairs to the row's spectrum, and back.
pub struct Halves<T> {
    half: usize,
    table: Table<T>,
}

impl<T: Precision> Halves<T> {
    pub fn new(stream: &Stream, width: usize) -> Result<Self> {
        let roots = Roots::powers(width, width / 4 + 1);
        let table = stream.table(HalfTwiddles(width), 2 * roots.len, |stream, table| roots.fill(stream, table))?;
        Ok(Self { half: width / 2, table })
    }

    /// Each row has the transform of its pairs, and room for one number more.
    pub fn unpack(&self, stream: &Stream, y: &mut Slice<T>) -> Result<()> {
        let (rows, pairs) = (y.len() / (2 * (self.half + 1)), self.half / 2 + 1);
        stream.launch(rows * pairs, fft_unpack(self.half, Divisor::new(pairs), &self.table, y))
    }

    pub fn pack(&self, stream: &Stream, y: &Slice<T>, x: &mut Slice<T>) -> Result<()> {
        let (rows, pairs) = (x.len() / (2 * self.half), self.half / 2 + 1);
        stream.launch(rows * pairs, fft_pack(self.half, Divisor::new(pairs), &self.table, y, x))
    }
}

#[device]
#[inline(always)]
fn get<T: Precision>(floats: &[T], at: usize) -> Complex<T> {
    let [re, im] = floats.load_wide::<2>(2 * at);
    Complex { re, im }
}

#[device]
#[inline(always)]
fn set<T: Precision>(floats: &mut [T], at: usize, value: Complex<T>) {
    floats.store_wide(2 * at, [value.re, value.im]);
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
fn fft_unpack<T: Precision>(thread: Thread, half: usize, pairs: Divisor, roots: &[T], y: &mut [T]) {
    let (row, k) = pairs.split(thread.index() as u32);
    let (start, k) = (row as usize * (half + 1), k as usize);
    let (low, root) = (get(y, start + k), get(roots, k));
    let [low, high] = if k == 0 {
        [Complex { re: low.re + low.im, im: T::ZERO }, Complex { re: low.re - low.im, im: T::ZERO }]
    } else {
        combine(low, get(y, start + half - k), Complex { re: root.im, im: -root.re })
    };
    set(y, start + half - k, high);
    set(y, start + k, low);
}

#[kernel]
fn fft_pack<T: Precision>(thread: Thread, half: usize, pairs: Divisor, roots: &[T], y: &[T], x: &mut [T]) {
    let (row, k) = pairs.split(thread.index() as u32);
    let (row, k) = (row as usize, k as usize);
    let (low, high, root) = (get(y, row * (half + 1) + k), get(y, row * (half + 1) + half - k), get(roots, k));
    if k == 0 {
        let (first, last) = (T::HALF * low.re, T::HALF * high.re);
        set(x, row * half, Complex { re: first + last, im: first - last });
    } else {
        let [low, high] = combine(low, high, Complex { re: root.im, im: root.re });
        set(x, row * half + half - k, high);
        set(x, row * half + k, low);
    }
}

#[kernel]
pub fn fft_widen<T: Precision>(thread: Thread, x: &[T], complex: &mut [T]) {
    set(complex, thread.index(), Complex { re: x[thread.index()], im: T::ZERO });
}

#[kernel]
pub fn fft_real_parts<T: Precision>(thread: Thread, complex: &[T], x: &mut [T]) {
    x[thread.index()] = complex[2 * thread.index()];
}

/// Completes the spectra of odd rows by their symmetry.
#[kernel]
pub fn fft_mirror<T: Precision>(thread: Thread, width: Divisor, y: &[T], complex: &mut [T]) {
    let (row, k) = width.split(thread.index() as u32);
    let kept = get(y, row as usize * (width.get() as usize / 2 + 1) + k.min(width.get() - k) as usize);
    let im = if k > width.get() / 2 { -kept.im } else { kept.im };
    set(complex, thread.index(), Complex { re: kept.re, im: if k == 0 { T::ZERO } else { im } });
}
