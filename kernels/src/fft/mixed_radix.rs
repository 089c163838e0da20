//! The tile kernels for lines of any length that a plan makes, on any device.
//!
//! The radices are parameters, so a new length compiles nothing. The tile is in shared memory on a GPU with room for it.
//! Elsewhere each group has one in a buffer, and goes through many lines with it, so that it stays in the cache.

use super::complex::{nth, read, write};
use super::pass::{Pass, Picks};
use super::plan::{MOST_STAGES, StagePlan};
use super::precision::Precision;
use super::stages::{Share, Stage};
use crate::divisor::Divisor;
use crate::prelude::*;

/// Of each half of a tile in shared memory. Both fit a device that has 48 KiB, less what its driver takes.
pub const TILE_BYTES: usize = (24 << 10) - 128;
/// A thread moves this many elements of a line at a time, so that their loads overlap.
const CHUNK: usize = 8;
/// The fewest neighbours that should be moved together: a sector of `f32`.
const NEIGHBOURS: usize = 4;

/// The largest group whose registers leave a multiprocessor room for four tiles.
pub const fn group<T>() -> usize {
    if size_of::<T>() == 8 { 128 } else { 192 }
}

#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Tiling {
    /// The lines in a tile.
    width: Divisor,
    chunks_per_line: Divisor,
    stage_count: u32,
    stages: [Stage; MOST_STAGES],
}

impl Tiling {
    /// For a tile whose halves hold `capacity` elements each.
    pub fn new<T: Precision>(pass: Pass<T>, stages: &[StagePlan], capacity: usize) -> Self {
        let len = pass.len as usize;
        let width = match (capacity / len).min(pass.lines as usize) {
            most @ ..=NEIGHBOURS => most,
            // An odd distance takes a row's elements to different banks.
            most if pass.reads_rows() => (most - 1) | 1,
            most => most - most % NEIGHBOURS,
        };
        let stage = |at: usize| {
            let StagePlan { radix, done, twiddles } = stages.get(at).copied().unwrap_or_default();
            let (butterflies, span) = (Divisor::new(len * width / radix.max(1)), Divisor::new(done * width));
            Stage { radix: radix as u32, done: done as u32, twiddles: twiddles as u32, butterflies, span }
        };
        Self {
            width: Divisor::new(width),
            chunks_per_line: Divisor::new(len.div_ceil(CHUNK).max(len.min(NEIGHBOURS))),
            stage_count: stages.len() as u32,
            stages: std::array::from_fn(stage),
        }
    }

    pub fn tiles<T>(&self, pass: &Pass<T>) -> usize {
        pass.lines.div_ceil(self.width.get()) as usize
    }
}

/// # Safety
///
/// As for [`Pass::load`], of both buffers. With no `input`, `output` is read.
pub unsafe fn launch_in_shared<T: Precision, const IS_SMOOTH: bool>(
    stream: &Stream,
    (pass, stages): (Pass<T>, &[StagePlan]),
    input: Option<&Slice<T>>,
    output: &mut Slice<T>,
    table: &Slice<T>,
) -> Result<()> {
    let tiling = Tiling::new(pass, stages, TILE_BYTES / (2 * size_of::<T>()));
    let (grid, is_in_place, input) = (tiling.tiles(&pass) * group::<T>(), input.is_none(), input.unwrap_or(table));
    if const { size_of::<T>() == 8 } {
        stream.launch(
            grid,
            fft_in_shared::<T, IS_SMOOTH, { group::<f64>() }, { TILE_BYTES / 4 }>(
                pass,
                tiling,
                is_in_place,
                input,
                output,
                table,
            ),
        )
    } else {
        stream.launch(
            grid,
            fft_in_shared::<T, IS_SMOOTH, { group::<f32>() }, { TILE_BYTES / 2 }>(
                pass,
                tiling,
                is_in_place,
                input,
                output,
                table,
            ),
        )
    }
}

/// `tiles` has room for so many groups of that size.
///
/// # Safety
///
/// As for [`launch_in_shared`], and the halves of a tile are no shorter than a line.
pub unsafe fn launch_in_buffer<T: Precision, const IS_SMOOTH: bool>(
    stream: &Stream,
    (pass, stages): (Pass<T>, &[StagePlan]),
    input: Option<&Slice<T>>,
    output: &mut Slice<T>,
    table: &Slice<T>,
    (tiles, [groups, group]): (&mut Slice<T>, [usize; 2]),
) -> Result<()> {
    let capacity = tiles.len() / (4 * groups);
    let tiling = Tiling::new(pass, stages, capacity);
    let (grid, is_in_place) = (Grid::groups(groups.min(tiling.tiles(&pass)), group), input.is_none());
    stream.launch(
        grid,
        fft_in_buffer::<T, IS_SMOOTH>(
            pass,
            tiling,
            is_in_place,
            input.unwrap_or(table),
            output,
            table,
            tiles,
            capacity,
        ),
    )
}

#[kernel(group = GROUP)]
fn fft_in_shared<T: Precision, const IS_SMOOTH: bool, const GROUP: usize, const FLOATS: usize>(
    thread: Thread,
    pass: Pass<T>,
    tiling: Tiling,
    is_in_place: bool,
    input: &[T],
    output: &mut [T],
    table: &[T],
) {
    // SAFETY: each stage reads what the one before it wrote, and the rest is the contract of `launch_in_shared`.
    unsafe {
        let mut tile = thread.shared_uninit::<T, FLOATS>();
        let first_line = nth(0, thread.group_index() as u32, tiling.width.get());
        transform_tile::<T, IS_SMOOTH>(
            thread,
            &pass,
            &tiling,
            first_line,
            (is_in_place, input),
            output,
            table,
            &mut tile,
        );
    }
}

#[kernel]
fn fft_in_buffer<T: Precision, const IS_SMOOTH: bool>(
    thread: Thread,
    pass: Pass<T>,
    tiling: Tiling,
    is_in_place: bool,
    input: &[T],
    output: &mut [T],
    table: &[T],
    tiles: &mut [T],
    capacity: usize,
) {
    let tile = &mut tiles[thread.group_index() * 4 * capacity..][..4 * capacity];
    let width = tiling.width.get() as usize;
    for first_line in (thread.group_index() * width..pass.lines as usize).step_by(thread.group_count() * width) {
        let first_line = first_line as u32;
        // SAFETY: by the contract of `launch_in_buffer`.
        unsafe {
            transform_tile::<T, IS_SMOOTH>(
                thread,
                &pass,
                &tiling,
                first_line,
                (is_in_place, input),
                output,
                table,
                tile,
            )
        };
        thread.barrier();
    }
}

#[device]
#[inline(always)]
unsafe fn transform_tile<T: Precision, const IS_SMOOTH: bool>(
    thread: Thread,
    pass: &Pass<T>,
    tiling: &Tiling,
    first_line: u32,
    (is_in_place, input): (bool, &[T]),
    output: &mut [T],
    table: &[T],
    tile: &mut [T],
) {
    let (local, threads) = (thread.local_index() as u32, thread.group_size() as u32);
    let (width, step) = (tiling.width.get(), tiling.chunks_per_line.get());
    let mut share =
        Share { table, width: tiling.width, from: 0, to: pass.len.wrapping_mul(width), thread: local, threads };
    let place = |chunk: u32, by_rows: bool| {
        let (quotient, remainder) = if by_rows { tiling.chunks_per_line } else { tiling.width }.split(chunk);
        if by_rows { (quotient, remainder) } else { (remainder, quotient) }
    };

    #[unroll(1)]
    for chunk in (local..width.wrapping_mul(step)).step_by(threads as usize) {
        let (line, first) = place(chunk, pass.reads_rows());
        let from = if is_in_place { &*output } else { input };
        // SAFETY: by the caller's contract.
        let values = unsafe { pass.load::<CHUNK>(from, table, [first_line.wrapping_add(line), first, step]) };
        #[unroll]
        for i in 0..CHUNK {
            let at = nth(first, i as u32, step);
            if at < pass.len {
                // SAFETY: a half has `width` lines.
                unsafe { write(tile, nth(line, at, width), values[i]) };
            }
        }
    }
    let rounds = 1 + u32::from(pass.spectrum.is_present());
    #[unroll(1)]
    for turn in 0..rounds.wrapping_mul(tiling.stage_count) {
        thread.barrier();
        if turn == tiling.stage_count {
            // SAFETY: the spectrum is as long as a line.
            unsafe { multiply_by_spectrum(pass, tile, share) };
        }
        if rounds == 2 {
            thread.barrier();
        }
        // An index that is not a constant would make each thread copy all the stages to its stack.
        let mut stage = tiling.stages[0];
        #[unroll]
        for at in 1..MOST_STAGES {
            if at as u32 == if turn < tiling.stage_count { turn } else { turn.wrapping_sub(tiling.stage_count) } {
                stage = tiling.stages[at];
            }
        }
        // SAFETY: the tiling is of this tile and this table.
        unsafe { stage.run::<T, IS_SMOOTH>(tile, share) };
        (share.from, share.to) = (share.to, share.from);
    }
    thread.barrier();
    #[unroll(1)]
    for chunk in (local..width.wrapping_mul(step)).step_by(threads as usize) {
        let (line, first) = place(chunk, pass.writes_rows());
        // SAFETY: a half has `width` lines, and the rest is the caller's contract.
        unsafe {
            let picks = Picks { first, step, end: pass.len };
            let values = picks.gather::<T, CHUNK>(tile, share.from.wrapping_add(line), width);
            pass.store(values, output, table, [first_line.wrapping_add(line), first, step]);
        }
    }
}

#[device]
#[inline(always)]
unsafe fn multiply_by_spectrum<T: Precision>(pass: &Pass<T>, tile: &mut [T], share: Share<'_, T>) {
    #[unroll(1)]
    for at in (share.thread..pass.len.wrapping_mul(share.width.get())).step_by(share.threads as usize) {
        // SAFETY: by the caller's contract.
        unsafe {
            let factor = read(share.table, pass.spectrum.start.wrapping_add(share.width.split(at).0));
            let at = share.from.wrapping_add(at);
            write(tile, at, read(tile, at).times(factor.conjugate()).swapped());
        }
    }
}
