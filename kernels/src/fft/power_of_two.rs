//! The tile kernel for a GPU's lines of 16 to 4,096 elements, a power of two.
//!
//! A thread keeps 16 evenly spaced elements of a line in registers, which is both what a stage reads and what the last one
//! leaves. So shared memory serves only between stages, where a thread can also change its line, and so transpose the tile.

use super::butterflies::{Butterfly, interleaved};
use super::complex::{Complex, nth, read, write};
use super::pass::{Pass, Picks};
use super::precision::Precision;
use crate::prelude::*;

pub const TILE_BYTES: usize = 32 << 10;
pub const HELD: u32 = 16;
/// With fewer threads on a row, each would use only a part of the sector that it reads or writes.
const SHORTEST_ROW: u32 = 4 * HELD;

pub fn suits<T: Precision>(pass: Pass<T>) -> bool {
    pass.len.is_power_of_two() && pass.len >= if pass.writes_rows() { SHORTEST_ROW } else { HELD }
}

pub fn threads<T: Precision>(pass: Pass<T>) -> usize {
    let elements = TILE_BYTES / (2 * size_of::<T>());
    (pass.lines as usize).div_ceil(elements / pass.len as usize) * elements / HELD as usize
}

/// # Safety
///
/// As for [`Pass::load`], of both buffers. With no `input`, `output` is read.
pub unsafe fn launch<T: Precision>(
    stream: &Stream,
    pass: Pass<T>,
    input: Option<&Slice<T>>,
    output: &mut Slice<T>,
    table: &Slice<T>,
) -> Result<()> {
    let (grid, is_in_place, input) = (threads(pass), input.is_none(), input.unwrap_or(table));
    if const { size_of::<T>() == 8 } {
        stream.launch(grid, fft_power_of_two::<T, 128, 4096>(pass, is_in_place, input, output, table))
    } else {
        stream.launch(grid, fft_power_of_two::<T, 256, 8192>(pass, is_in_place, input, output, table))
    }
}

/// Where a tile keeps a position.
///
/// Sixteen threads differ in four bits of it, no two of which are a multiple of four apart. So folding the higher bits onto the
/// lowest four gives them sixteen banks.
#[device]
#[inline(always)]
pub fn swizzle(position: u32) -> u32 {
    position ^ (position >> 4 ^ position >> 8) & 15
}

/// Those of the positions `start + i * step`. The step is a power of two, whose multiples share no bits with `start`.
#[device]
#[inline(always)]
fn swizzled(start: u32, step: u32) -> [u32; 16] {
    let (mut places, bits) =
        ([swizzle(start); 16], [swizzle(step), swizzle(step << 1), swizzle(step << 2), swizzle(step << 3)]);
    #[unroll]
    for i in 1..16_usize {
        places[i] = places[i & (i - 1)] ^ bits[i.trailing_zeros() as usize & 3];
    }
    places
}

#[kernel(group = GROUP)]
fn fft_power_of_two<T: Precision, const GROUP: usize, const FLOATS: usize>(
    thread: Thread,
    pass: Pass<T>,
    is_in_place: bool,
    input: &[T],
    output: &mut [T],
    table: &[T],
) {
    // SAFETY: each exchange writes all of it.
    let mut tile = unsafe { thread.shared_uninit::<T, FLOATS>() };
    let (from, per_line) = (if is_in_place { &*output } else { input }, pass.len / HELD);
    let (first_line, (line, first)) = (first_line(thread, pass.len), place(thread, pass.len, pass.reads_rows()));
    // SAFETY: by the contract of `launch`.
    unsafe {
        let values = pass.load::<16>(from, table, [first_line | line, first, per_line]);
        let (values, (line, first)) = transform::<T, false>(thread, &pass, table, &mut tile, values, (line, first));
        pass.store(values, output, table, [first_line | line, first, per_line]);
    }
}

#[device]
#[inline(always)]
fn lines_per_tile(thread: Thread, len: u32) -> u32 {
    (thread.group_size() as u32).wrapping_shr((len / HELD).trailing_zeros())
}

#[device]
#[inline(always)]
pub fn first_line(thread: Thread, len: u32) -> u32 {
    nth(0, thread.group_index() as u32, lines_per_tile(thread, len))
}

/// The thread's line in its tile, and the position of its first element.
#[device]
#[inline(always)]
pub fn place(thread: Thread, len: u32, by_rows: bool) -> (u32, u32) {
    let (local, per_line, width) = (thread.local_index() as u32, len / HELD, lines_per_tile(thread, len));
    if by_rows {
        (local.wrapping_shr(per_line.trailing_zeros()), local & per_line.wrapping_sub(1))
    } else {
        (local & width.wrapping_sub(1), local.wrapping_shr(width.trailing_zeros()))
    }
}

/// Gives the thread's results, and their [`place`]. It waits for the group before it writes to the tile.
///
/// # Safety
///
/// The table is the plan's, and the tile has room for the group's elements. Both are aligned as [`read`] needs.
#[device]
#[inline(always)]
pub unsafe fn transform<T: Precision, const ARE_WHOLE_ROWS: bool>(
    thread: Thread,
    pass: &Pass<T>,
    table: &[T],
    tile: &mut [T],
    mut values: [Complex<T>; 16],
    (mut line, mut first): (u32, u32),
) -> ([Complex<T>; 16], (u32, u32)) {
    let per_line = pass.len / HELD;
    let (mut done, mut twiddles, mut convolves) = (1_u32, pass.twiddles, !ARE_WHOLE_ROWS && pass.spectrum.is_present());
    #[unroll(1)]
    for _ in 0..pass.len.trailing_zeros().div_ceil(4).wrapping_shl(u32::from(convolves)) {
        let left = pass.len.wrapping_shr(done.trailing_zeros());
        if done > 1 {
            let (step, first_legs) = (done.min(per_line), HELD.wrapping_shr(left.trailing_zeros()));
            let start = twiddles.wrapping_add(first & step.wrapping_sub(1));
            #[unroll]
            for i in 1..HELD {
                if i >= first_legs {
                    // SAFETY: the stage has `done` twiddles for each leg.
                    values[i as usize] = values[i as usize].times(unsafe { read(table, nth(start, i, step)) });
                }
            }
            twiddles = nth(twiddles, done, HELD);
        }
        values = match left {
            2 => interleaved::<T, 2, 16>(values),
            4 => interleaved::<T, 4, 16>(values),
            8 => interleaved::<T, 8, 16>(values),
            _ => values.transformed(),
        };
        if left > HELD {
            let within = first & done.wrapping_sub(1);
            let places = swizzled(nth(within, line, pass.len) | (first ^ within) << 4, done);
            thread.barrier();
            #[unroll]
            for i in 0..16 {
                // SAFETY: the tile has all its lines, and is aligned.
                unsafe { write(tile, places[i], values[i]) };
            }
            thread.barrier();
            (line, first) = place(thread, pass.len, ARE_WHOLE_ROWS || pass.writes_rows());
            // The step is `per_line`. Seeing that, a compiler would keep the sixteen places in registers all through the loop.
            let places = swizzled(nth(first, line, pass.len), nth(0, left, done) / HELD);
            #[unroll]
            for i in 0..16 {
                // SAFETY: likewise.
                values[i] = unsafe { read(tile, places[i]) };
            }
            done <<= 4;
        } else if !ARE_WHOLE_ROWS && convolves {
            // SAFETY: the spectrum is as long as a line.
            unsafe {
                pass.spectrum.apply(&mut values, table, (0, Picks { first, step: per_line, end: pass.len }), true)
            };
            #[unroll]
            for i in 0..16 {
                values[i] = values[i].swapped();
            }
            (done, twiddles, convolves) = (1, pass.twiddles, false);
        }
    }
    (values, (line, first))
}
