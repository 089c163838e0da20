//! How the threads of a group multiply two k-tiles in shared memory, and which sums each holds.
//!
//! A thread's sums are a grid of *slots*. Its columns and rows come in runs of neighbours, so that it can store them wide.
//! Where a stage is K-major, its rows are put in whatever order makes that so.

use super::vectors::Vector;
use super::{Dense, GemmTypes, MatrixLayout, Sum, TensorTypes};
use crate::prelude::*;

/// Where a worker finds one operand in shared memory.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Window {
    /// The start and length of its part of the stage, which begins where a swizzle starts over.
    pub part: [usize; 2],
    /// Within that.
    pub start: usize,
    /// The strides along M or N, and along K.
    pub mn_stride: usize,
    pub k_stride: usize,
    /// Its place among those that share the operand's extent.
    pub worker: usize,
    pub workers: usize,
}

/// Each thread of a worker has `M` by `N` blocks of 8 sums.
#[device]
pub trait Core<X: GemmTypes>: 'static {
    /// B's layout, as far as the order of a thread's sums depends on it. Where it does not, all share one epilogue.
    type OrderOf<B: MatrixLayout>: MatrixLayout;

    const THREADS_PER_WORKER: usize;
    /// A thread's rows and columns, for each unit of `M` and `N`.
    const ROW_SLOTS: usize;
    const COLUMN_SLOTS: usize;
    /// How many neighbouring columns a thread has, unless the rows of B's stage are reordered.
    const FIXED_COLUMNS: usize;
    const LONGEST_VECTOR: usize;
    /// Unused elements after each row of shared memory, which put neighbouring rows in different banks.
    const ROW_PADDING: usize;

    /// Where an element is kept, in a stage whose rows of memory are `stride` apart. Both operands' elements have one size.
    fn keep_at(thread: Thread, index: usize, stride: usize) -> usize;
    /// The value, in a form that the compiler keeps in a register. NVIDIA's would compute it anew in each turn of a loop.
    fn pinned(thread: Thread, value: usize) -> usize;
    /// The row of the operand that is kept in a row of a stage, where `workers` each have `extent` of them.
    fn kept_in(row: usize, is_b: bool, workers: usize, extent: usize, run: usize) -> usize;
    fn row_of(thread: Thread, slot: usize, down: usize, workers: usize, extent: usize, run: usize) -> usize;
    fn column_of(thread: Thread, slot: usize, across: usize, workers: usize, extent: usize, run: usize) -> usize;
    fn sum_in<const M: usize, const N: usize>(sums: &[[[X::Sum; 8]; N]; M], row: usize, column: usize) -> X::Sum;

    fn multiply<const M: usize, const N: usize>(
        thread: Thread,
        sums: &mut [[[X::Sum; 8]; N]; M],
        k: usize,
        a: (&[X::A], Window),
        b: (&[X::B], Window),
    );
}

/// The row or column of a slot, among `holders` that take turns to have a run.
#[device]
fn interleaved(slot: usize, holder: usize, holders: usize, run: usize) -> usize {
    (slot / run * holders + holder) * run + slot % run
}

/// Each worker is a subgroup.
pub struct TensorCore;

impl TensorCore {
    /// The rows and columns that a worker's block of sums covers.
    pub const BLOCK: [usize; 2] = [16, 16];
    pub const PADDING: usize = 0;
}

#[device]
impl<X: TensorTypes> Core<X> for TensorCore {
    type OrderOf<B: MatrixLayout> = B;

    const THREADS_PER_WORKER: usize = 32;
    const ROW_SLOTS: usize = 2;
    const COLUMN_SLOTS: usize = 4;
    const FIXED_COLUMNS: usize = 2;
    const LONGEST_VECTOR: usize = 16;
    const ROW_PADDING: usize = Self::PADDING;

    fn keep_at(thread: Thread, index: usize, stride: usize) -> usize {
        thread.swizzle::<X::A>(index, stride)
    }

    fn pinned(thread: Thread, value: usize) -> usize {
        thread.subgroup_shuffle(value, thread.lane())
    }

    fn kept_in(row: usize, is_b: bool, _: usize, extent: usize, run: usize) -> usize {
        if is_b {
            row / extent * extent + interleaved(row % extent / 8 * 2 + row % 2, row % 8 / 2, 4, run)
        } else if run > 1 {
            row / extent * extent + interleaved(row % extent / 8, row % 8, 8, run)
        } else {
            row
        }
    }

    fn row_of(thread: Thread, slot: usize, down: usize, _: usize, extent: usize, run: usize) -> usize {
        down * extent + interleaved(slot, thread.subgroup_matmul_position(0)[0], 8, run)
    }

    fn column_of(thread: Thread, slot: usize, across: usize, _: usize, extent: usize, run: usize) -> usize {
        across * extent + interleaved(slot, thread.subgroup_matmul_position(0)[1] / 2, 4, run)
    }

    fn sum_in<const M: usize, const N: usize>(sums: &[[[X::Sum; 8]; N]; M], row: usize, column: usize) -> X::Sum {
        sums[row / 2][column / 4][column / 2 % 2 * 4 + row % 2 * 2 + column % 2]
    }

    fn multiply<const M: usize, const N: usize>(
        thread: Thread,
        sums: &mut [[[X::Sum; 8]; N]; M],
        k: usize,
        (a_stages, a): (&[X::A], Window),
        (b_stages, b): (&[X::B], Window),
    ) {
        let (top, edge) = (a.start + a.worker * 16 * M * a.mn_stride, b.start + b.worker * 16 * N * b.mn_stride);
        // With the stage in the slice, what is swizzled stays the same from one k-tile to the next.
        let (left, right) = (&a_stages[a.part[0]..][..a.part[1]], &b_stages[b.part[0]..][..b.part[1]]);
        let (a_strides, b_strides) = ([a.mn_stride, a.k_stride], [b.k_stride, b.mn_stride]);
        thread.subgroup_matmul_swizzled(sums, k, left, top, a_strides, right, edge, b_strides);
    }
}

/// The pairs of columns that four neighbouring threads have on tensor cores.
pub const TRADED_RUN: usize = 8;

/// Transposes four pairs of sums among four neighbouring threads on tensor cores, which turns their runs of two into one run each.
#[device]
pub fn trade_pairs<S: Sum>(thread: Thread, sums: &mut Vector<S>) {
    #[unroll]
    for round in 0..2 {
        let (bit, is_upper) = (1 << round, thread.lane() >> round & 1 == 1);
        #[unroll]
        for low in 0..TRADED_RUN {
            if (low / 2) & bit == 0 {
                let high = low + 2 * bit;
                let got = thread.subgroup_shuffle_xor(if is_upper { sums[low] } else { sums[high] }, bit);
                (sums[low], sums[high]) = if is_upper { (got, sums[high]) } else { (sums[low], got) };
            }
        }
    }
}

/// Each worker is a thread. It sums in the order of K, and so gives the same bits on every device.
pub struct PlainCore;

impl PlainCore {
    pub const BLOCK: [usize; 2] = [1, 8];
    pub const PADDING: usize = 4;
}

/// The most slots that a plain worker has along M or N.
const MOST_SLOTS: usize = 16;

/// Loads those of a worker's entries that `first + k` needs, and the three before it did not.
#[device]
fn load<T: Scalar, S: Scalar>(
    entries: &mut [[S; 4]; MOST_SLOTS],
    slots: usize,
    (stages, Window { part, start, mn_stride, k_stride, worker, workers }): (&[T], Window),
    first: usize,
    k: usize,
) {
    let (start, is_k_major) = (part[0] + start, k_stride == 1);
    #[unroll]
    for slot in 0..slots {
        if is_k_major && k == 0 {
            let vector: [T; 4] = stages.load_wide(start + (slot * workers + worker) * mn_stride + first);
            entries[slot] = [vector[0].cast(), vector[1].cast(), vector[2].cast(), vector[3].cast()];
        } else if !is_k_major && slot % 4 == 0 {
            let vector: [T; 4] =
                stages.load_wide(start + (first + k) * k_stride + interleaved(slot / 4 * 4, worker, workers, 4));
            #[unroll]
            for at in 0..4 {
                entries[slot / 4 * 4 + at][k] = vector[at].cast();
            }
        }
    }
}

#[device]
impl<X: GemmTypes> Core<X> for PlainCore {
    type OrderOf<B: MatrixLayout> = Dense<true>;

    const THREADS_PER_WORKER: usize = 1;
    const ROW_SLOTS: usize = 1;
    const COLUMN_SLOTS: usize = 8;
    const FIXED_COLUMNS: usize = 4;
    const LONGEST_VECTOR: usize = 4;
    const ROW_PADDING: usize = Self::PADDING;

    fn keep_at(_: Thread, index: usize, _: usize) -> usize {
        index
    }

    fn pinned(_: Thread, value: usize) -> usize {
        value
    }

    fn kept_in(row: usize, _: bool, workers: usize, _: usize, _: usize) -> usize {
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
        k_len: usize,
        a: (&[X::A], Window),
        b: (&[X::B], Window),
    ) {
        // An entry from a vector along K changes register banks at each step, so it is the one that is reused.
        let rows_stay = a.1.k_stride == 1 || b.1.k_stride != 1;
        let (outer, inner) = if rows_stay { (M, 8 * N) } else { (8 * N, M) };
        let last = inner - 1;
        #[unroll]
        for step in 0..k_len / 4 {
            let (mut rows, mut columns) = ([[X::Sum::ZERO; 4]; MOST_SLOTS], [[X::Sum::ZERO; 4]; MOST_SLOTS]);
            #[unroll]
            for k in 0..4 {
                load(&mut rows, M, a, step * 4, k);
                load(&mut columns, 8 * N, b, step * 4, k);
                #[unroll]
                for staying in 0..outer {
                    #[unroll]
                    for passing in 0..inner {
                        let passing = if staying % 2 == 0 { passing } else { last.wrapping_sub(passing) };
                        let (row, column) = if rows_stay { (staying, passing) } else { (passing, staying) };
                        // This proves them in bounds. With checks to unroll, NVRTC takes five times as long.
                        let (row, column) = (row % M, column % (8 * N));
                        let sum = &mut sums[row][column / 8][column % 8];
                        *sum = sum.plus_product(rows[row][k], columns[column][k]);
                    }
                }
            }
        }
    }
}
