//! Copies slabs of one side to shared memory.
//!
//! A slab is a grid of pieces, with a row of memory for each line if pieces run along the depth, and otherwise for each
//! depth. The group covers it in *rounds*.

use super::cores::{Cores, Window};
use super::layout::{Coordinate, MatrixLayout};
use super::numbers::Numbers;
use super::tiling::Tiling;
use crate::prelude::*;

/// The most rows of a slab that one thread copies to.
const MOST_ROWS: usize = 16;
/// Cores may reorder a row's pieces of this many bytes, in a way that repeats after both this many rows and bytes.
const ORDER_BYTES: usize = 16;
const PERIOD: (usize, usize) = (16, 1024);

/// A side of the product, and how long its pieces are. Those of an input are aligned, and whole or absent.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Side<L, const PIECE: usize>(pub L);

/// The elements of shared memory that one stage of a side takes.
pub const fn stage_len(lines: usize, depth: usize, padding: usize) -> usize {
    lines * depth + padding * if lines > depth { lines } else { depth }
}

/// The depth of each *sheet* of a stage. A copy is fastest if its neighbours stay its neighbours, so a layout in blocks
/// of channels gets a sheet for each block.
#[device]
pub fn sheet_depth<X: Numbers, T: Tiling<X>, L: MatrixLayout>() -> usize {
    if L::ADJACENT < T::DEPTH && L::ADJACENT * size_of::<X::A>() >= 32 { L::ADJACENT } else { T::DEPTH }
}

/// From one row of a side's memory to the next.
#[device]
fn stride<X: Numbers, T: Tiling<X>, L: MatrixLayout>(lines: usize) -> usize {
    T::PADDING + if L::ALONG_DEPTH { sheet_depth::<X, T, L>() } else { lines }
}

#[device]
fn stage_start<X: Numbers, T: Tiling<X>>(lines: usize, stage: u32) -> usize {
    stage as usize * (lines * T::DEPTH + T::PADDING * lines.max(T::DEPTH))
}

/// A sheet of a stage, from the depth at which a part begins, for a worker among some.
#[device]
pub fn window<X: Numbers, T: Tiling<X>, L: MatrixLayout>(
    lines: usize,
    (stage, sheet, first): (u32, usize, usize),
    (worker, workers): (usize, usize),
) -> Window {
    let (line, depth) = if L::ALONG_DEPTH { (stride::<X, T, L>(lines), 1) } else { (1, stride::<X, T, L>(lines)) };
    let (skipped, len, start) = if L::ALONG_DEPTH {
        (sheet * lines * line, lines * line, first)
    } else {
        (first * depth, T::DEPTH / T::PARTS * depth, 0)
    };
    Window { rows: [stage_start::<X, T>(lines, stage) + skipped, len], start, line, depth, worker, workers }
}

/// How many neighbouring threads copy to one row, and how many rounds the group takes to go across and to go down.
#[device]
fn rounds<X: Numbers, T: Tiling<X>, L: MatrixLayout>(lines: usize, piece: usize) -> (usize, usize, usize) {
    let (rows, pieces) = if L::ALONG_DEPTH { (lines, T::DEPTH / piece) } else { (T::DEPTH, lines / piece) };
    // In blocks or in such small pieces, what is next along the depth is far away, while the next line's is near.
    let is_small = L::ALONG_DEPTH && piece * size_of::<X::A>() <= 4;
    let abreast = pieces.min(if is_small { 4 } else { pieces }).min((L::ADJACENT / piece).max(2));
    (abreast, pieces / abreast, rows * abreast / T::GROUP)
}

/// The line that a thread copies from in each round down. In a linear layout, the thread's own depth is added in.
#[device]
pub fn lines_of<X: Numbers, T: Tiling<X>, L: MatrixLayout, const PIECE: usize>(
    thread: Thread,
    Side(layout): Side<L, PIECE>,
    [batch, first]: [u32; 2],
    is_right: bool,
    [stack, run]: [usize; 2],
) -> [Coordinate; MOST_ROWS] {
    let (lines, workers, run) = if is_right { (T::COLUMNS, T::ACROSS, run) } else { (T::ROWS, T::DOWN, stack) };
    let ((abreast, _, down), local) = (rounds::<X, T, L>(lines, PIECE), thread.local_index());
    let mut found = [layout.line(batch, 0); MOST_ROWS];
    #[unroll]
    for round in 0..down {
        let row = round * (T::GROUP / abreast) + local / abreast;
        let line = if L::ALONG_DEPTH {
            <T::Cores>::line_in(row, is_right, workers, lines / workers, run)
        } else {
            local % abreast * PIECE
        };
        found[round] = layout.line(batch, first + line as u32);
        if L::IS_LINEAR {
            let own = if L::ALONG_DEPTH { local % abreast * PIECE } else { local / abreast };
            found[round].offset = found[round].offset.wrapping_add(layout.depth(batch, own as u32).offset);
        }
    }
    found
}

/// Keeps what [`lines_of`] found in registers.
#[device]
pub fn pin<X: Numbers, T: Tiling<X>, L: MatrixLayout, const PIECE: usize>(
    thread: Thread,
    _: Side<L, PIECE>,
    lines: usize,
    found: &mut [Coordinate; MOST_ROWS],
) {
    #[unroll]
    for round in 0..if L::ALONG_DEPTH { rounds::<X, T, L>(lines, PIECE).2 } else { 0 } {
        let line = &mut found[round];
        line.offset = <T::Cores>::pinned(thread, line.offset);
        if L::HAS_POSITIONS {
            let both = <T::Cores>::pinned(thread, line.position[0] as usize | (line.position[1] as usize) << 32);
            line.position = [both as u32, (both >> 32) as u32];
        }
    }
}

/// Starts the copies of one part of a slab, to a stage that `stages` has room for.
#[device]
pub fn fetch<X: Numbers, T: Tiling<X>, E: Scalar, L: MatrixLayout, const PIECE: usize>(
    thread: Thread,
    stages: &mut [E],
    lines: usize,
    (x, Side(layout), found): (&[E], Side<L, PIECE>, &[Coordinate; MOST_ROWS]),
    [batch, slab, stage]: [u32; 3],
    part: usize,
) {
    let ((abreast, across, down), local) = (rounds::<X, T, L>(lines, PIECE), thread.local_index());
    let (stage, stride) = (stage_start::<X, T>(lines, stage), stride::<X, T, L>(lines));
    #[unroll]
    for round in 0..across * down {
        if round * T::PARTS / (across * down) == part {
            let (rows, columns) = (round % down * (T::GROUP / abreast), round / down * abreast * PIECE);
            let [row, column] = [local / abreast, local % abreast * PIECE];
            let (first, line) = (slab * T::DEPTH as u32, found[round % down]);
            let (start, is_inside) = if L::IS_LINEAR {
                let (common, own) = if L::ALONG_DEPTH { (columns, column) } else { (rows, row) };
                let depth = layout.depth(batch, first + common as u32);
                let is_inside = layout.depth(batch, first + (common + own) as u32).is_inside;
                (line.offset.wrapping_add(depth.offset), line.is_inside & is_inside)
            } else if L::ADJACENT < T::DEPTH {
                // Blocks are evenly spaced, so all the rounds across share this.
                let depth = layout.depth(batch, first + column as u32);
                let (start, is_inside) = layout.place(line, depth);
                let remaining = if is_inside { depth.position[1] } else { 0 };
                (start.wrapping_add(layout.depth(0, columns as u32).offset), (columns as u32) < remaining)
            } else {
                layout.place(
                    line,
                    layout.depth(batch, first + if L::ALONG_DEPTH { columns + column } else { rows + row } as u32),
                )
            };
            // What does not change the order of pieces is added after, as a constant that costs no instruction.
            let (sheet, columns) = (columns / stride, columns % stride);
            let period = PERIOD.0.max(PERIOD.1 / size_of::<E>() / stride);
            let (whole, inner) = (rows / period * period, columns % (ORDER_BYTES / size_of::<E>()));
            let ordered = <T::Cores>::keep_at(thread, (rows - whole + row) * stride + columns - inner + column, stride);
            let at = stage + ordered + (sheet * lines + whole) * stride + inner;
            // SAFETY: the caller's stage is in its memory, and a `Side` keeps its pieces in the slice, and aligned.
            unsafe { thread.copy_async_unchecked::<E, PIECE>(stages, at, x, start, is_inside) };
        }
    }
}
