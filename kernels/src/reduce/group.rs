//! Combines one value from each thread of a group, in the threads' order.
//!
//! The group is a square, of at most 16 by 16: first each row is combined by one thread, and then the rows. That needs no
//! subgroup operation, so it suits any element and is quick on every device. Both functions overwrite `values`, which
//! has an element for each thread, and which the group must be done with.

use super::Operator;
use crate::prelude::*;

pub const MOST_ROWS: usize = 16;

/// Every thread gets the whole.
#[device]
pub fn group_reduce<S: Element, Op: Operator<S>, const GROUP: usize>(
    thread: Thread,
    values: &mut [S],
    op: Op,
    own: S,
) -> S {
    // SAFETY: each row's element is written before the second barrier, and read after it.
    let mut rows = unsafe { thread.shared_uninit::<S, MOST_ROWS>() };
    let (side, local) = (const { GROUP.isqrt() }, thread.local_index());
    values[local] = own;
    thread.barrier();
    if local < side {
        rows[local % side] = reduce_run(values, local % side * side, side, op);
    }
    thread.barrier();
    reduce_run(&rows, 0, side, op)
}

#[device]
pub fn reduce_run<S: Element, Op: Operator<S>>(values: &[S], start: usize, len: usize, op: Op) -> S {
    let mut total = values[start];
    for at in 1..len {
        total = op.combine(total, values[start + at]);
    }
    total
}

/// What [`group_reduce`] gives for a square of values, worked out by one thread. `first` stands for the first of them.
#[device]
pub fn reduce_square<S: Element, Op: Operator<S>>(first: S, values: &[S], side: usize, op: Op) -> S {
    let mut total = first;
    for at in 1..side {
        total = op.combine(total, values[at]);
    }
    for row in 1..side {
        total = op.combine(total, reduce_run(values, row * side, side, op));
    }
    total
}

/// Gives what comes before this thread's value, and the whole.
#[device]
pub fn group_scan<S: Element, Op: Operator<S>, const GROUP: usize>(
    thread: Thread,
    values: &mut [S],
    op: Op,
    own: S,
) -> (S, S) {
    // SAFETY: as in `group_reduce`.
    let mut rows = unsafe { thread.shared_uninit::<S, MOST_ROWS>() };
    let (side, local) = (const { GROUP.isqrt() }, thread.local_index());
    values[local] = own;
    thread.barrier();
    if local < side {
        let mut total = op.identity();
        for column in 0..side {
            let (at, before) = (local % side * side + column, total);
            total = op.combine(before, values[at]);
            values[at] = before;
        }
        rows[local % side] = total;
    }
    thread.barrier();
    let (mut before, mut total) = (op.identity(), op.identity());
    for row in 0..side {
        if row == local / side {
            before = total;
        }
        total = op.combine(total, rows[row]);
    }
    (op.combine(before, values[local]), total)
}

/// Whether 256 threads can each keep an `S` in the 32 KiB of shared memory that every device has. If not, 16 do.
pub const fn is_small<S>() -> bool {
    size_of::<S>() <= 96
}
