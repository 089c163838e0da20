//! Split-K: where C has too few tiles to fill a device, several groups each sum a part of K. A second launch adds the parts in
//! their order, and applies the epilogue.

use super::cores::Core;
use super::epilogue::{column_of, row_of, store_entries, store_entry, store_vectors};
use super::scheduler::{Schedule, Work};
use super::tile::{Tile, run_of_sums};
use super::vectors::{VECTOR_BYTES, store_vector};
use super::{Epilogue, GemmTypes, MatrixLayout, Output, OutputArgs, Size, Sum};
use crate::prelude::*;

/// Rows of partial sums are padded to a multiple of this, and stored in vectors of up to as many.
const PARTIAL_VECTOR: usize = 4;

/// What a tile writes beside C.
#[derive(Arguments)]
pub struct Scratch<'a, S: Sum> {
    /// A batch of matrices for each split, unless there is only one.
    pub partials: &'a mut [S],
    pub largest: &'a [Atomic<u32>],
}

/// The distances between rows of partial sums, and between splits.
#[device]
fn strides(size: Size) -> [usize; 2] {
    let row = (size.n as usize).next_multiple_of(PARTIAL_VECTOR);
    [row, size.batches as usize * size.m as usize * row]
}

pub fn room<S: Sum>(stream: &Stream, Schedule { size, splits, .. }: Schedule) -> Result<Buffer<S>> {
    // SAFETY: the tiles write every sum that `add_up` reads.
    unsafe { stream.device().uninit(if splits > 1 { splits as usize * strides(size)[1] } else { 0 }) }
}

/// Stores a thread's sums, in C or as partial ones.
#[device]
pub fn store<X: GemmTypes, T: Tile<X>, B: MatrixLayout, C: MatrixLayout, const M: usize, const N: usize>(
    thread: Thread,
    (schedule, work): (Schedule, Work),
    sums: &[[[X::Sum; 8]; N]; M],
    (c, partials): (&mut Output<'_, X, C>, &mut [X::Sum]),
) {
    let run = const { run_of_sums::<X, T, B, C>() };
    // Only beside tensor cores is the epilogue worth a second copy.
    let may_be_bare = const { <X::Epilogue>::MAY_BE_BARE && T::COST.is_on_tensor_cores };
    if schedule.splits > 1 {
        store_partials::<X, T, M, N>(thread, schedule.size, work, sums, partials, run);
    } else if !c.has_whole_vectors {
        store_entries::<X, T, C, M, N>(thread, work, *sums, c, run);
    } else if may_be_bare && c.epilogue.is_bare() && c.biases.is_empty() && c.narrow_biases.is_empty() {
        store_vectors::<X, T, B, C, M, N>(thread, work, sums, c, true);
    } else {
        store_vectors::<X, T, B, C, M, N>(thread, work, sums, c, false);
    }
}

#[device]
fn store_partials<X: GemmTypes, T: Tile<X>, const M: usize, const N: usize>(
    thread: Thread,
    size: Size,
    work: Work,
    sums: &[[[X::Sum; 8]; N]; M],
    partials: &mut [X::Sum],
    run: usize,
) {
    let ([row_stride, split_stride], len) = (strides(size), if run < PARTIAL_VECTOR { run } else { PARTIAL_VECTOR });
    let matrix = work.split as usize * split_stride + work.batch as usize * size.m as usize * row_stride;
    #[unroll]
    for row_slot in 0..M * <T::Core>::ROW_SLOTS {
        let row = row_of::<X, T>(thread, work, row_slot, 1);
        #[unroll]
        for at in 0..N * <T::Core>::COLUMN_SLOTS / len {
            let (column, mut vector) = (column_of::<X, T>(thread, work, at * len, run), [X::Sum::ZERO; VECTOR_BYTES]);
            #[unroll]
            for item in 0..len {
                vector[item] = <T::Core>::sum_in(sums, row_slot, at * len + item);
            }
            if (row < size.m) & (column < size.n) {
                // SAFETY: `room` has each split's rows, padded to whole vectors.
                unsafe { store_vector(len, partials, matrix + row as usize * row_stride + column as usize, &vector) };
            }
        }
    }
}

pub fn add_up<X: GemmTypes, C: MatrixLayout>(
    stream: &Stream,
    Schedule { size, splits, .. }: Schedule,
    partials: &Slice<X::Sum>,
    c: OutputArgs<X, C>,
) -> Result<()> {
    let grid = [size.n, size.m, size.batches].map(|side| side as usize);
    if splits > 1 { stream.launch(grid, add_splits::<X, C>(size, splits, partials, c)) } else { Ok(()) }
}

#[kernel]
fn add_splits<X: GemmTypes, C: MatrixLayout>(
    thread: Thread,
    size: Size,
    splits: u32,
    partials: &[X::Sum],
    mut c: Output<'_, X, C>,
) {
    let ([row_stride, split_stride], mut sum) = (strides(size), X::Sum::ZERO);
    let first = (thread.z() * size.m as usize + thread.y()) * row_stride + thread.x();
    #[unroll(16)]
    for split in 0..splits {
        // SAFETY: `room` has each split's rows. With no checks between them, the loads overlap.
        sum = sum.wrapping_add(unsafe { *partials.get_unchecked(first + split as usize * split_stride) });
    }
    store_entry(&mut c, [thread.z() as u32, thread.y() as u32, thread.x() as u32], sum);
}
