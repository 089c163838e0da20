//! The kernels for rows that are each one line of the tile for [powers of two](super::power_of_two). With no factors or padding to
//! allow for, they take fewer registers, and real rows take no second trip through memory.
//!
//! A thread has eight elements in each half of its line. Of a real row it makes the pairs of those in the lower half, so only
//! the upper half passes through shared memory.

use super::complex::{Complex, nth, read, write};
use super::pass::Pass;
use super::power_of_two::{self, HELD, first_line, place, swizzle, threads, transform};
use super::precision::Precision;
use super::real::{packed, unpacked};
use crate::prelude::*;

const LOWER: usize = HELD as usize / 2;

pub fn suits<T: Precision>(pass: Pass<T>) -> bool {
    pass.reads_rows() && !pass.spectrum.is_present() && power_of_two::suits(pass)
}

/// Transforms complex rows in place.
///
/// # Safety
///
/// The pass [`suits`], and the table is its plan's. `x` has its rows, and both are aligned as [`read`] needs.
pub unsafe fn launch<T: Precision>(stream: &Stream, pass: Pass<T>, x: &mut Slice<T>, table: &Slice<T>) -> Result<()> {
    if const { size_of::<T>() == 8 } {
        stream.launch(threads(pass), fft_rows::<T, 128, 4096>(pass, x, table))
    } else {
        stream.launch(threads(pass), fft_rows::<T, 256, 8192>(pass, x, table))
    }
}

#[kernel(group = GROUP)]
fn fft_rows<T: Precision, const GROUP: usize, const FLOATS: usize>(
    thread: Thread,
    pass: Pass<T>,
    x: &mut [T],
    table: &[T],
) {
    let own @ (line, first) = place(thread, pass.len, true);
    let row = first_line(thread, pass.len) | line;
    // SAFETY: each exchange writes all of the tile, and the rest is the contract of `launch`.
    unsafe {
        let (mut tile, mut values) = (thread.shared_uninit::<T, FLOATS>(), load(&pass, x, row, first));
        pass.input.swap(&mut values);
        store(&pass, transform::<T, true>(thread, &pass, table, &mut tile, values, own).0, x, row, first);
    }
}

/// A row past the last is that one again. It is never stored.
#[device]
#[inline(always)]
unsafe fn load<T: Precision>(pass: &Pass<T>, x: &[T], row: u32, first: u32) -> [Complex<T>; 16] {
    let start = nth(first, row.min(pass.lines.wrapping_sub(1)), pass.len);
    // SAFETY: by the caller's contract.
    std::array::from_fn(|i| unsafe { read(x, nth(start, i as u32, pass.len / HELD)) })
}

#[device]
#[inline(always)]
unsafe fn store<T: Precision>(pass: &Pass<T>, mut values: [Complex<T>; 16], x: &mut [T], row: u32, first: u32) {
    if row < pass.lines {
        pass.finish(&mut values);
        #[unroll]
        for i in 0..16 {
            // SAFETY: by the caller's contract.
            unsafe { write(x, nth(nth(first, row, pass.len), i as u32, pass.len / HELD), values[i]) };
        }
    }
}

#[derive(Arguments)]
pub struct RealRows<'a, T: Precision> {
    pub pass: Pass<T>,
    pub input: &'a [T],
    pub output: &'a mut [T],
    pub table: &'a [T],
    /// One for each pair of a row.
    pub roots: &'a [T],
}

/// # Safety
///
/// As for [`launch`], where the pass is of the real rows' pairs.
pub unsafe fn launch_real<T: Precision, const IS_FORWARD: bool>(stream: &Stream, rows: RealRowsArgs<T>) -> Result<()> {
    if const { size_of::<T>() == 8 } {
        stream.launch(threads(rows.pass), fft_real_rows::<T, IS_FORWARD, 128, 4096>(rows))
    } else {
        stream.launch(threads(rows.pass), fft_real_rows::<T, IS_FORWARD, 256, 8192>(rows))
    }
}

#[kernel(group = GROUP)]
fn fft_real_rows<T: Precision, const IS_FORWARD: bool, const GROUP: usize, const FLOATS: usize>(
    thread: Thread,
    rows: RealRows<'_, T>,
) {
    // SAFETY: each exchange writes all that it reads, and the rest is the contract of `launch_real`.
    unsafe {
        let mut tile = thread.shared_uninit::<T, FLOATS>();
        if const { IS_FORWARD } { forward(thread, rows, &mut tile) } else { inverse(thread, rows, &mut tile) }
    }
}

#[device]
#[inline(always)]
unsafe fn forward<T: Precision>(
    thread: Thread,
    RealRows { pass, input, output, table, roots }: RealRows<'_, T>,
    tile: &mut [T],
) {
    let (half, per_line, own @ (line, first)) = (pass.len, pass.len / HELD, place(thread, pass.len, true));
    let (row, in_tile) = (first_line(thread, half) | line, |k: u32| swizzle(nth(k, line, half)));
    // SAFETY: by the contract of `launch_real`.
    unsafe {
        let values = transform::<T, true>(thread, &pass, table, tile, load(&pass, input, row, first), own).0;
        thread.barrier();
        #[unroll]
        for i in LOWER..2 * LOWER {
            write(tile, in_tile(nth(first, i as u32, per_line)), values[i]);
        }
        thread.barrier();
        #[unroll]
        for i in 0..LOWER + 1 {
            // The first thread also has the middle, which is its own mirror image.
            if row < pass.lines && (i < LOWER || first == 0) {
                let k = nth(first, i as u32, per_line);
                let mirrored = read(tile, in_tile(half.wrapping_sub(k.max(1))));
                let [low, high] = unpacked(i == 0 && first == 0, values[i], mirrored, read(roots, k));
                write(output, nth(half.wrapping_sub(k), row, half + 1), high);
                write(output, nth(k, row, half + 1), low);
            }
        }
    }
}

#[device]
#[inline(always)]
unsafe fn inverse<T: Precision>(
    thread: Thread,
    RealRows { pass, input, output, table, roots }: RealRows<'_, T>,
    tile: &mut [T],
) {
    let (half, per_line, own @ (line, first)) = (pass.len, pass.len / HELD, place(thread, pass.len, true));
    let (row, in_tile) = (first_line(thread, half) | line, |k: u32| swizzle(nth(k, line, half)));
    let (start, mut values) = (nth(0, row.min(pass.lines.wrapping_sub(1)), half + 1), [Complex::<T>::ZERO; 16]);
    // SAFETY: by the contract of `launch_real`.
    unsafe {
        #[unroll]
        for i in 0..LOWER + 1 {
            if i < LOWER || first == 0 {
                let (k, is_first) = (nth(first, i as u32, per_line), i == 0 && first == 0);
                let pair = [k, half.wrapping_sub(k)].map(|at| read(input, start.wrapping_add(at)));
                let [low, high] = packed(is_first, pair[0], pair[1], read(roots, k));
                values[i] = low.swapped();
                if !is_first {
                    write(tile, in_tile(half.wrapping_sub(k)), if i < LOWER { high } else { low });
                }
            }
        }
        thread.barrier();
        #[unroll]
        for i in LOWER..2 * LOWER {
            values[i] = read(tile, in_tile(nth(first, i as u32, per_line))).swapped();
        }
        store(&pass, transform::<T, true>(thread, &pass, table, tile, values, own).0, output, row, first);
    }
}
