//! How the threads of a group multiply two tiles in shared memory, and which sums each holds.
//!
//! A thread's sums are a grid of *slots*. Its columns and rows come in runs of neighbours, so that it can store them wide.
//! Where a tile has a row of memory for each line, the lines are put in whatever order makes that so.

use super::numbers::{Numbers, Sum};
use crate::prelude::*;

/// Where a worker finds one side in shared memory.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Window {
    /// The start and length of its rows of memory. They begin where the order of pieces starts over.
    pub rows: [usize; 2],
    /// Within those.
    pub start: usize,
    /// From one line to the next, and from one depth to the next.
    pub line: usize,
    pub depth: usize,
    /// Its place among those that share the side's lines.
    pub worker: usize,
    pub workers: usize,
}

/// The group has `DOWN` by `ACROSS` *workers*, each with `8 * N * M` sums in each of its threads.
#[device]
pub trait Cores<X: Numbers>: 'static {
    const THREADS_PER_WORKER: usize;
    /// A thread's rows and columns, for each unit of `M` and `N`.
    const ROW_SLOTS: usize;
    const COLUMN_SLOTS: usize;

    /// Where an element is kept, in a tile whose rows of memory are `stride` apart. Both sides' elements have one size.
    fn keep_at(thread: Thread, index: usize, stride: usize) -> usize;
    /// The value, in a form that the compiler keeps in a register. NVIDIA's would compute it anew in each turn of a loop.
    fn pinned(thread: Thread, value: usize) -> usize;
    /// The line that is kept in a row of a tile's memory, on a side where `workers` each have `lines`.
    fn line_in(row: usize, is_right: bool, workers: usize, lines: usize, run: usize) -> usize;
    fn row_of(thread: Thread, slot: usize, down: usize, workers: usize, lines: usize, run: usize) -> usize;
    fn column_of(thread: Thread, slot: usize, across: usize, workers: usize, lines: usize, run: usize) -> usize;
    fn sum_in<const M: usize, const N: usize>(sums: &[[[X::Sum; 8]; N]; M], row: usize, column: usize) -> X::Sum;

    fn multiply<const M: usize, const N: usize>(
        thread: Thread,
        sums: &mut [[[X::Sum; 8]; N]; M],
        depth: usize,
        left: (&[X::A], Window),
        right: (&[X::B], Window),
    );
}

/// The line of a slot, among `holders` that take turns to have a run.
#[device]
fn interleaved(slot: usize, holder: usize, holders: usize, run: usize) -> usize {
    (slot / run * holders + holder) * run + slot % run
}

/// Each worker is a subgroup, on tensor cores.
pub struct TensorCores;

#[device]
impl<X: Numbers<A: MatrixElement<Sum = X::Sum>, B: MatrixElement<Sum = X::Sum>>> Cores<X> for TensorCores {
    const THREADS_PER_WORKER: usize = 32;
    const ROW_SLOTS: usize = 2;
    const COLUMN_SLOTS: usize = 4;

    fn keep_at(thread: Thread, index: usize, stride: usize) -> usize {
        thread.swizzle::<X::A>(index, stride)
    }

    fn pinned(thread: Thread, value: usize) -> usize {
        thread.subgroup_shuffle(value, thread.lane())
    }

    fn line_in(row: usize, is_right: bool, _: usize, lines: usize, run: usize) -> usize {
        if is_right {
            row / lines * lines + interleaved(row % lines / 8 * 2 + row % 2, row % 8 / 2, 4, run)
        } else if run > 1 {
            row / lines * lines + interleaved(row % lines / 8, row % 8, 8, run)
        } else {
            row
        }
    }

    fn row_of(thread: Thread, slot: usize, down: usize, _: usize, lines: usize, run: usize) -> usize {
        down * lines + interleaved(slot, thread.subgroup_matmul_position(0)[0], 8, run)
    }

    fn column_of(thread: Thread, slot: usize, across: usize, _: usize, lines: usize, run: usize) -> usize {
        across * lines + interleaved(slot, thread.subgroup_matmul_position(0)[1] / 2, 4, run)
    }

    fn sum_in<const M: usize, const N: usize>(sums: &[[[X::Sum; 8]; N]; M], row: usize, column: usize) -> X::Sum {
        sums[row / 2][column / 4][column / 2 % 2 * 4 + row % 2 * 2 + column % 2]
    }

    fn multiply<const M: usize, const N: usize>(
        thread: Thread,
        sums: &mut [[[X::Sum; 8]; N]; M],
        depth: usize,
        (left, a): (&[X::A], Window),
        (right, b): (&[X::B], Window),
    ) {
        let (top, edge) = (a.start + a.worker * 16 * M * a.line, b.start + b.worker * 16 * N * b.line);
        // With the stage in the slice, what is swizzled stays the same from one slab to the next.
        let (left, right) = (&left[a.rows[0]..][..a.rows[1]], &right[b.rows[0]..][..b.rows[1]]);
        thread.subgroup_matmul_swizzled(sums, depth, left, top, [a.line, a.depth], right, edge, [b.depth, b.line]);
    }
}

/// Each worker is a thread. It sums in the order of the depth, and so gives the same bits on every device.
pub struct Plain;

/// The most slots that a plain worker has on one side.
const MOST_SLOTS: usize = 16;

/// Loads those of a worker's entries that depth `first + k` needs and the three before it did not.
#[device]
fn load<T: Scalar, S: Scalar>(
    entries: &mut [[S; 4]; MOST_SLOTS],
    slots: usize,
    (tile, Window { rows, start, line, depth, worker, workers }): (&[T], Window),
    first: usize,
    k: usize,
) {
    let (start, is_along_depth) = (rows[0] + start, depth == 1);
    #[unroll]
    for slot in 0..slots {
        if is_along_depth && k == 0 {
            let piece: [T; 4] = tile.load_wide(start + (slot * workers + worker) * line + first);
            entries[slot] = [piece[0].cast(), piece[1].cast(), piece[2].cast(), piece[3].cast()];
        } else if !is_along_depth && slot % 4 == 0 {
            let piece: [T; 4] =
                tile.load_wide(start + (first + k) * depth + interleaved(slot / 4 * 4, worker, workers, 4));
            #[unroll]
            for at in 0..4 {
                entries[slot / 4 * 4 + at][k] = piece[at].cast();
            }
        }
    }
}

#[device]
impl<X: Numbers> Cores<X> for Plain {
    const THREADS_PER_WORKER: usize = 1;
    const ROW_SLOTS: usize = 1;
    const COLUMN_SLOTS: usize = 8;

    fn keep_at(_: Thread, index: usize, _: usize) -> usize {
        index
    }

    fn pinned(_: Thread, value: usize) -> usize {
        value
    }

    fn line_in(row: usize, _: bool, workers: usize, _: usize, _: usize) -> usize {
        interleaved(row / workers, row % workers, workers, 4)
    }

    fn row_of(_: Thread, slot: usize, down: usize, workers: usize, _: usize, _: usize) -> usize {
        interleaved(slot, down, workers, 4)
    }

    fn column_of(_: Thread, slot: usize, across: usize, workers: usize, _: usize, _: usize) -> usize {
        interleaved(slot, across, workers, 4)
    }

    fn sum_in<const M: usize, const N: usize>(sums: &[[[X::Sum; 8]; N]; M], row: usize, column: usize) -> X::Sum {
        sums[row][column / 8][column % 8]
    }

    fn multiply<const M: usize, const N: usize>(
        _: Thread,
        sums: &mut [[[X::Sum; 8]; N]; M],
        depth: usize,
        left: (&[X::A], Window),
        right: (&[X::B], Window),
    ) {
        // An entry from a piece along the depth changes register banks at each step, so it is the one that is reused.
        let rows_stay = left.1.depth == 1 || right.1.depth != 1;
        let (outer, inner) = if rows_stay { (M, 8 * N) } else { (8 * N, M) };
        #[unroll]
        for step in 0..depth / 4 {
            let (mut rows, mut columns) = ([[X::Sum::ZERO; 4]; MOST_SLOTS], [[X::Sum::ZERO; 4]; MOST_SLOTS]);
            #[unroll]
            for k in 0..4 {
                load(&mut rows, M, left, step * 4, k);
                load(&mut columns, 8 * N, right, step * 4, k);
                #[unroll]
                for staying in 0..outer {
                    #[unroll]
                    for passing in 0..inner {
                        let passing = if staying % 2 == 0 { passing } else { inner - 1 - passing };
                        let (row, column) = if rows_stay { (staying, passing) } else { (passing, staying) };
                        let sum = &mut sums[row][column / 8][column % 8];
                        *sum = sum.plus_product(rows[row][k], columns[column][k]);
                    }
                }
            }
        }
    }
}
