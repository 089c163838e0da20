//! The tile kernel for a GPU's lines of 16 to 4,096 elements, a power of two.
//!
//! A thread keeps 16 evenly spaced elements of a line in registers, which is both what a stage reads and what the last one
//! leaves. So shared memory serves only between stages, where a thread can also change its line, and so transpose the tile.

use super::butterflies::{interleaved, radix_2, radix_4, radix_8, radix_16};
use super::pass::{Pass, Picks};
use super::precision::{Precision, nth, read, swapped, times, write};
use crate::prelude::*;

pub const TILE_BYTES: usize = 32 << 10;
const HELD: u32 = 16;
/// With fewer threads on a row, each would use only a part of the sector that it reads or writes.
const SHORTEST_ROW: u32 = 4 * HELD;

pub fn suits<T: Precision>(pass: Pass<T>) -> bool {
    pass.len.is_power_of_two() && pass.len >= if pass.writes_rows() { SHORTEST_ROW } else { HELD }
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
    let elements = TILE_BYTES / (2 * size_of::<T>());
    let grid = (pass.lines as usize).div_ceil(elements / pass.len as usize) * elements / HELD as usize;
    let (is_in_place, input) = (input.is_none(), input.unwrap_or(table));
    if const { size_of::<T>() == 8 } {
        stream.launch(grid, fft_power_of_two::<T, 128, 4096>(pass, is_in_place, input, output, table))
    } else {
        stream.launch(grid, fft_power_of_two::<T, 256, 8192>(pass, is_in_place, input, output, table))
    }
}

/// Sixteen threads differ in four bits of a position, no two of which are a multiple of four apart. So they get sixteen banks.
/// The swizzle of two positions with no bits in common is the xor of theirs.
#[device]
#[inline(always)]
fn swizzle(position: u32) -> u32 {
    position ^ (position >> 4 ^ position >> 8) & 15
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
    let (local, per_line) = (thread.local_index() as u32, pass.len / HELD);
    let (line_bits, width) = (per_line.trailing_zeros(), (GROUP as u32).wrapping_shr(per_line.trailing_zeros()));
    let place = |by_rows: bool| {
        if by_rows {
            (local.wrapping_shr(line_bits), local & per_line.wrapping_sub(1))
        } else {
            (local & width.wrapping_sub(1), local.wrapping_shr(width.trailing_zeros()))
        }
    };
    let (first_line, (mut line, mut first)) = (nth(0, thread.group_index() as u32, width), place(pass.reads_rows()));
    let from = if is_in_place { &*output } else { input };
    // SAFETY: by the contract of `launch`.
    let mut values = unsafe { pass.load::<16>(from, table, [first_line | line, first, per_line]) };

    let (mut done, mut twiddles, mut convolves) = (1_u32, pass.twiddles, pass.spectrum.is_present());
    loop {
        let left = pass.len.wrapping_shr(done.trailing_zeros());
        if done > 1 {
            let (step, first_legs) = (done.min(per_line), HELD.wrapping_shr(left.trailing_zeros()));
            let start = twiddles.wrapping_add(first & step.wrapping_sub(1));
            #[unroll]
            for i in 1..HELD {
                if i >= first_legs {
                    // SAFETY: the stage has `done` twiddles for each leg.
                    values[i as usize] = times(values[i as usize], unsafe { read(table, nth(start, i, step)) });
                }
            }
            twiddles = nth(twiddles, done, HELD);
        }
        values = match left {
            2 => interleaved(values, |legs| radix_2(legs)),
            4 => interleaved(values, |legs| radix_4(legs)),
            8 => interleaved(values, |legs| radix_8(legs)),
            _ => radix_16(values),
        };
        if left > HELD {
            let within = first & done.wrapping_sub(1);
            let start = swizzle(nth(within, line, pass.len) | (first ^ within) << 4);
            thread.barrier();
            #[unroll]
            for i in 0..HELD {
                // SAFETY: the tile has all its lines, and is aligned.
                unsafe { write(&mut tile, start ^ swizzle(i.wrapping_mul(done)), values[i as usize]) };
            }
            thread.barrier();
            (line, first) = place(pass.writes_rows());
            let start = swizzle(nth(first, line, pass.len));
            #[unroll]
            for i in 0..HELD {
                // SAFETY: likewise.
                values[i as usize] = unsafe { read(&tile, start ^ swizzle(i.wrapping_mul(per_line))) };
            }
            done <<= 4;
        } else if convolves {
            // SAFETY: the spectrum is as long as a line.
            unsafe {
                pass.spectrum.apply(&mut values, table, (0, Picks { first, step: per_line, end: pass.len }), true)
            };
            #[unroll]
            for i in 0..16 {
                values[i] = swapped(values[i]);
            }
            (done, twiddles, convolves) = (1, pass.twiddles, false);
        } else {
            break;
        }
    }
    // SAFETY: by the contract of `launch`.
    unsafe { pass.store(values, output, table, [first_line | line, first, per_line]) };
}
