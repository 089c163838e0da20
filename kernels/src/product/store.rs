//! Applies the epilogue to sums, and writes them to the output.

use super::cores::Cores;
use super::layout::{Coordinate, MatrixLayout};
use super::numbers::{Epilogue, Numbers};
use super::tiling::Tiling;
use crate::prelude::*;

/// The most pieces that a thread stores in one row.
const MOST_RUNS: usize = 8;

/// The bias of a channel, which is zero if there is none.
#[device]
fn bias_at<X: Numbers>(biases: &[X::Bias], channels: Coordinate, step: usize) -> X::Bias {
    let channel = channels.position[0] as usize + step;
    if <X::Epilogue>::TAKES_BIASES && channel < biases.len() { biases[channel] } else { X::Bias::ZERO }
}

/// Writes one entry, if the output has one there.
#[device]
pub fn store_entry<X: Numbers, D: MatrixLayout>(
    output: &mut [X::Output],
    (layout, biases, epilogue): (D, &[X::Bias], X::Epilogue),
    [batch, row, column]: [u32; 3],
    sum: X::Sum,
) {
    let (row, column) = (layout.line(batch, row), layout.depth(batch, column));
    if let (at, true) = layout.place(row, column) {
        let previous = if epilogue.needs_previous() { output[at] } else { X::Output::ZERO };
        output[at] =
            epilogue.apply(sum, previous, bias_at::<X>(biases, if D::LINES_ARE_CHANNELS { row } else { column }, 0));
    }
}

/// The rows and the columns of a piece of the output.
#[device]
pub fn piece_shape<D: MatrixLayout, const RUN: usize>() -> [usize; 2] {
    let run = RUN.min(D::ADJACENT);
    [RUN / run, run]
}

#[device]
fn row_of<X: Numbers, T: Tiling<X>>(thread: Thread, slot: usize, stack: usize) -> u32 {
    let down = thread.local_index() / <T::Cores>::THREADS_PER_WORKER / T::ACROSS;
    <T::Cores>::row_of(thread, slot, down, T::DOWN, T::ROWS / T::DOWN, stack) as u32
}

#[device]
fn column_of<X: Numbers, T: Tiling<X>>(thread: Thread, slot: usize, run: usize) -> u32 {
    let across = thread.local_index() / <T::Cores>::THREADS_PER_WORKER % T::ACROSS;
    <T::Cores>::column_of(thread, slot, across, T::ACROSS, T::COLUMNS / T::ACROSS, run) as u32
}

/// Stores a thread's sums one by one. It takes a copy, since an array that a loop indexes cannot stay in registers.
#[device]
pub fn store_entries<X: Numbers, T: Tiling<X>, D: MatrixLayout, const RUN: usize, const M: usize, const N: usize>(
    thread: Thread,
    sums: [[[X::Sum; 8]; N]; M],
    output: &mut [X::Output],
    how: (D, &[X::Bias], X::Epilogue),
    [batch, top, edge]: [u32; 3],
) {
    let [stack, width] = piece_shape::<D, RUN>();
    #[unroll(2)]
    for at in 0..M * N * 8 {
        let (row, column) = (at / (N * <T::Cores>::COLUMN_SLOTS), at % (N * <T::Cores>::COLUMN_SLOTS));
        let place = [batch, top + row_of::<X, T>(thread, row, stack), edge + column_of::<X, T>(thread, column, width)];
        store_entry::<X, D>(output, how, place, <T::Cores>::sum_in(&sums, row, column));
    }
}

/// Stores a thread's sums `RUN` at a time, into an output that is cut into such pieces.
#[device]
pub fn store_pieces<X: Numbers, T: Tiling<X>, D: MatrixLayout, const RUN: usize, const M: usize, const N: usize>(
    thread: Thread,
    sums: &[[[X::Sum; 8]; N]; M],
    output: &mut [X::Output],
    (layout, biases, epilogue): (D, &[X::Bias], X::Epilogue),
    [batch, top, edge]: [u32; 3],
) {
    let [stack, width] = piece_shape::<D, RUN>();
    let runs = N * <T::Cores>::COLUMN_SLOTS / width;
    let (mut columns, mut column_biases) = ([layout.depth(batch, 0); MOST_RUNS], [[X::Bias::ZERO; RUN]; MOST_RUNS]);
    #[unroll]
    for run in 0..runs {
        columns[run] = layout.depth(batch, edge + column_of::<X, T>(thread, run * width, width));
    }
    if !D::LINES_ARE_CHANNELS && !biases.is_empty() {
        #[unroll]
        for at in 0..runs * width {
            column_biases[at / width][at % width] = bias_at::<X>(biases, columns[at / width], at % width);
        }
    }
    #[unroll]
    for band in 0..M * <T::Cores>::ROW_SLOTS / stack {
        let row = layout.line(batch, top + row_of::<X, T>(thread, band * stack, stack));
        let row_bias = if D::LINES_ARE_CHANNELS { bias_at::<X>(biases, row, 0) } else { X::Bias::ZERO };
        let mut pieces = [[X::Output::ZERO; RUN]; MOST_RUNS];
        if epilogue.needs_previous() {
            #[unroll]
            for run in 0..runs {
                if let (start, true) = layout.place(row, columns[run]) {
                    // SAFETY: the layout keeps its pieces in the slice, and they are whole and aligned.
                    pieces[run] = unsafe { output.load_wide_unchecked(start) };
                }
            }
        }
        #[unroll]
        for run in 0..runs {
            #[unroll]
            for at in 0..RUN {
                let bias = if D::LINES_ARE_CHANNELS { row_bias } else { column_biases[run][at % width] };
                let sum = <T::Cores>::sum_in(sums, band * stack + at / width, run * width + at % width);
                pieces[run][at] = epilogue.apply(sum, pieces[run][at], bias);
            }
            if let (start, true) = layout.place(row, columns[run]) {
                // SAFETY: as above.
                unsafe { output.store_wide_unchecked(start, pieces[run]) };
            }
        }
    }
}
