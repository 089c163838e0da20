//! Real rows, by way of complex transforms.
//!
//! A row of an even length is transformed as half as many complex numbers, and its even and odd parts are then told apart by
//! their symmetry. A row of an odd length is widened to complex numbers.

use super::axis::Axis;
use super::complex::{Complex, is_aligned, nth, read, write};
use super::pass::Pass;
use super::precision::Precision;
use super::roots::Roots;
use super::whole_rows::{self, RealRowsArgs};
use super::workspace::Workspace;
use crate::divisor::Divisor;
use crate::fallback::on_a_gpu;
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

    /// `rows` transforms the pairs of `x` into rows with room for one number more.
    pub fn forward(
        &self,
        stream: &Stream,
        workspace: &mut Workspace<T>,
        rows: &Axis<T>,
        x: &Slice<T>,
        y: &mut Slice<T>,
    ) -> Result<()> {
        let (count, pairs) = (self.rows_in(x, y), self.half / 2 + 1);
        self.in_one_trip::<true>(stream, (rows, count), x, y).unwrap_or_else(|| {
            workspace.run(stream, rows, x, y)?;
            stream.launch(count * pairs, fft_unpack(self.half as u32, Divisor::new(pairs), &self.table, y))
        })
    }

    /// `rows` transforms the pairs of `x` in place.
    pub fn inverse(
        &self,
        stream: &Stream,
        workspace: &mut Workspace<T>,
        rows: &Axis<T>,
        y: &Slice<T>,
        x: &mut Slice<T>,
    ) -> Result<()> {
        let (count, pairs) = (self.rows_in(x, y), self.half / 2 + 1);
        self.in_one_trip::<false>(stream, (rows, count), y, x).unwrap_or_else(|| {
            stream.launch(count * pairs, fft_pack(self.half as u32, Divisor::new(pairs), &self.table, y, x))?;
            workspace.run_in_place(stream, std::slice::from_ref(rows), x)
        })
    }

    fn rows_in(&self, x: &Slice<T>, y: &Slice<T>) -> usize {
        let count = x.len() / (2 * self.half);
        assert!(is_aligned(x) && is_aligned(y) && y.len() == 2 * count * (self.half + 1));
        count
    }

    /// `None` unless one kernel can do it all.
    fn in_one_trip<const IS_FORWARD: bool>(
        &self,
        stream: &Stream,
        (rows, count): (&Axis<T>, usize),
        input: &Slice<T>,
        output: &mut Slice<T>,
    ) -> Option<Result<()>> {
        let pass = Pass { lines: count as u32, ..rows.steps[0].pass };
        if !whole_rows::suits(pass) {
            return None;
        }
        let rows = RealRowsArgs { pass, input, output, table: &rows.table, roots: &self.table };
        // SAFETY: the pass suits, and `rows_in` has checked the buffers.
        on_a_gpu(stream, || unsafe { whole_rows::launch_real::<T, IS_FORWARD>(stream, rows) })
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

/// The spectrum at `k` and at `half - k`, of the pairs' transform there. The first needs no `high`.
#[device]
#[inline(always)]
pub fn unpacked<T: Precision>(is_first: bool, low: Complex<T>, high: Complex<T>, root: Complex<T>) -> [Complex<T>; 2] {
    if is_first {
        [Complex { re: low.re + low.im, im: T::ZERO }, Complex { re: low.re - low.im, im: T::ZERO }]
    } else {
        combine(low, high, root.times_minus_i())
    }
}

/// The other way. The first gives no `high`.
#[device]
#[inline(always)]
pub fn packed<T: Precision>(is_first: bool, low: Complex<T>, high: Complex<T>, root: Complex<T>) -> [Complex<T>; 2] {
    if is_first {
        let (first, last) = (T::HALF * low.re, T::HALF * high.re);
        [Complex { re: first + last, im: first - last }; 2]
    } else {
        combine(low, high, root.swapped())
    }
}

#[kernel]
fn fft_unpack<T: Precision>(thread: Thread, half: u32, pairs: Divisor, roots: &[T], y: &mut [T]) {
    let (row, k) = pairs.split(thread.index() as u32);
    let (low_at, high_at) = (nth(k, row, half + 1), nth(half - k, row, half + 1));
    // SAFETY: there is a thread for each pair of whole rows, and a root for each pair of one.
    unsafe {
        let mirrored = read(y, if k == 0 { low_at } else { high_at });
        let [low, high] = unpacked(k == 0, read(y, low_at), mirrored, read(roots, k));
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
        let [low, high] = packed(k == 0, low, high, read(roots, k));
        if k > 0 {
            write(x, nth(half - k, row, half), high);
        }
        write(x, nth(k, row, half), low);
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
