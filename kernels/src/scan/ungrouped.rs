//! A scan for a CPU, or a device with no room for a tile's group. It combines the same pairs as [`tiles`](super::tiles) does, and so
//! gives the same bits, in four launches with no group operation.

use super::tiles::{Input, StepCheck};
use crate::prelude::*;
use crate::reduce::group::reduce_square;
use crate::reduce::operator::{Convert, Operator, ScanCall};

/// The length of a thread's run, where the result does not depend on it.
pub fn long_run(stream: &Stream) -> usize {
    if stream.device().info().kind().is_gpu() { 32 } else { 2048 }
}

/// A tile is `side * side` runs of `run` elements.
pub fn run<
    T: Element,
    U: Element,
    S: Element,
    Op: Operator<S>,
    In: Input<T, U>,
    C: Convert<U, S> + Convert<S, U>,
    K: StepCheck<S>,
>(
    ScanCall { stream, x, y, is_inclusive, .. }: ScanCall<T, U>,
    op: Op,
    (side, run): (usize, usize),
) -> Result<()> {
    let (device, group) = (stream.device(), side * side);
    let tiles = x.len().div_ceil(group * run);
    // SAFETY: each of the first three launches writes the whole of one, and the later ones read it.
    let (mut runs, mut totals, mut before) =
        unsafe { (device.uninit(tiles * group)?, device.uninit(group + tiles)?, device.uninit(tiles)?) };
    stream.as_one_step(|stream| {
        stream.launch(runs.len(), total_runs::<T, U, S, Op, In, C>(x, op, run, &mut runs))?;
        stream.launch(totals.len(), scan_squares(&mut runs, side, op, &mut totals))?;
        stream.launch(group.min(tiles), look_back(&totals, side, op, &mut before))?;
        stream.launch(
            x.len().div_ceil(run),
            scan_runs::<T, U, S, Op, In, C, K>(x, y, op, is_inclusive, [group, run], &runs, &before),
        )
    })
}

#[kernel]
fn total_runs<T: Element, U: Element, S: Element, Op: Operator<S>, In: Input<T, U>, C: Convert<U, S>>(
    thread: Thread,
    x: &[T],
    op: Op,
    run: usize,
    runs: &mut [S],
) {
    let mut total = op.identity();
    for at in thread.index() * run..x.len().min((thread.index() + 1) * run) {
        let [element] = In::piece::<1>(x, at);
        total = op.combine(total, C::convert(element));
    }
    runs[thread.index()] = total;
}

/// Replaces each run's total by what comes before it in its tile. The tiles' totals follow a window of identities.
#[kernel]
fn scan_squares<S: Element, Op: Operator<S>>(thread: Thread, runs: &mut [S], side: usize, op: Op, totals: &mut [S]) {
    let mut total = op.identity();
    if let Some(tile) = thread.index().checked_sub(side * side) {
        for row in tile * side..(tile + 1) * side {
            let mut in_row = op.identity();
            for value in &mut runs[row * side..][..side] {
                (*value, in_row) = (op.combine(total, in_row), op.combine(in_row, *value));
            }
            total = op.combine(total, in_row);
        }
    }
    totals[thread.index()] = total;
}

/// A tile needs only the carry of the one a window back, so each thread takes the tiles that are whole windows apart.
#[kernel]
fn look_back<S: Element, Op: Operator<S>>(thread: Thread, totals: &[S], side: usize, op: Op, before: &mut [S]) {
    let mut carry = op.identity();
    for tile in (thread.index()..before.len()).step_by(side * side) {
        let earlier = reduce_square(carry, &totals[tile..], side, op);
        (before[tile], carry) = (earlier, op.combine(earlier, totals[side * side + tile]));
    }
}

#[kernel]
fn scan_runs<
    T: Element,
    U: Element,
    S: Element,
    Op: Operator<S>,
    In: Input<T, U>,
    C: Convert<U, S> + Convert<S, U>,
    K: StepCheck<S>,
>(
    thread: Thread,
    x: &[T],
    y: &mut [U],
    op: Op,
    is_inclusive: bool,
    sizes: [usize; 2],
    runs: &[S],
    before_tiles: &[S],
) {
    let ([group, run], mut has_failed) = (sizes, false);
    let mut total = op.combine(before_tiles[thread.index() / group], runs[thread.index()]);
    for at in thread.index() * run..x.len().min((thread.index() + 1) * run) {
        let [element] = In::piece::<1>(x, at);
        let (before, term): (S, S) = (total, C::convert(element));
        total = op.combine(before, term);
        // The last step of an exclusive scan makes no output.
        has_failed |= K::fails(before, term, total) && (is_inclusive || at + 1 < x.len());
        let chosen = if is_inclusive { total } else { before };
        y[at] = C::convert(chosen);
    }
    if has_failed {
        K::report();
    }
}
