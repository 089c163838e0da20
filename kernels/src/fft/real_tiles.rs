//! Real rows whose pairs are one line of the tile for [powers of two](super::power_of_two), in a single trip through memory.
//!
//! A thread has eight elements in each half of its line. It makes the pairs of those in the lower half, so only the upper
//! half passes through shared memory.

use super::complex::{Complex, nth, read, write};
use super::pass::Pass;
use super::power_of_two::{HELD, first_line, place, swizzle, threads, transform};
use super::precision::Precision;
use super::real::{packed, unpacked};
use crate::prelude::*;

const LOWER: usize = HELD as usize / 2;

#[derive(Arguments)]
pub struct Rows<'a, T: Precision> {
    pub pass: Pass<T>,
    pub input: &'a [T],
    pub output: &'a mut [T],
    pub table: &'a [T],
    /// One for each pair of a row.
    pub roots: &'a [T],
}

/// # Safety
///
/// The pass is a whole transform of rows, which [`suits`](super::power_of_two::suits) the tile, and the table is its plan's.
/// The buffers have that many rows, and all are aligned as [`read`] needs.
pub unsafe fn launch<T: Precision, const IS_FORWARD: bool>(stream: &Stream, rows: RowsArgs<T>) -> Result<()> {
    if const { size_of::<T>() == 8 } {
        stream.launch(threads(rows.pass), fft_real_rows::<T, IS_FORWARD, 128, 4096>(rows))
    } else {
        stream.launch(threads(rows.pass), fft_real_rows::<T, IS_FORWARD, 256, 8192>(rows))
    }
}

#[kernel(group = GROUP)]
fn fft_real_rows<T: Precision, const IS_FORWARD: bool, const GROUP: usize, const FLOATS: usize>(
    thread: Thread,
    rows: Rows<'_, T>,
) {
    // SAFETY: each exchange writes all that it reads, and the rest is the contract of `launch`.
    unsafe {
        let mut tile = thread.shared_uninit::<T, FLOATS>();
        if const { IS_FORWARD } { forward(thread, rows, &mut tile) } else { inverse(thread, rows, &mut tile) }
    }
}

#[device]
#[inline(always)]
unsafe fn forward<T: Precision>(
    thread: Thread,
    Rows { pass, input, output, table, roots }: Rows<'_, T>,
    tile: &mut [T],
) {
    let (half, per_line, own @ (line, first)) = (pass.len, pass.len / HELD, place(thread, pass.len, true));
    let (row, in_tile) = (first_line(thread, half) | line, |k: u32| swizzle(nth(k, line, half)));
    // SAFETY: by the contract of `launch`.
    unsafe {
        let values =
            transform(thread, &pass, table, tile, pass.load::<16>(input, table, [row, first, per_line]), own).0;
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
    Rows { pass, input, output, table, roots }: Rows<'_, T>,
    tile: &mut [T],
) {
    let (half, per_line, own @ (line, first)) = (pass.len, pass.len / HELD, place(thread, pass.len, true));
    let (row, in_tile) = (first_line(thread, half) | line, |k: u32| swizzle(nth(k, line, half)));
    let (start, mut values) = (nth(0, row.min(pass.lines.wrapping_sub(1)), half + 1), [Complex::<T>::ZERO; 16]);
    // SAFETY: by the contract of `launch`.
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
        pass.store(transform(thread, &pass, table, tile, values, own).0, output, table, [row, first, per_line]);
    }
}
