//! Each group reduces a tile, and then the tiles' totals are reduced in the same way.
//!
//! On a CPU, or a device with no room for such a group, one thread takes a tile, and combines the same pairs.

use super::group::{MOST_ROWS, group_reduce, is_small, reduce_run};
use super::operator::{Convert, Operator, Same};
use crate::check;
use crate::fallback::on_a_gpu;
use crate::prelude::*;

/// Each thread takes this many pieces, of this many elements.
const ROUNDS: usize = 8;
const PIECE: usize = 4;

const fn group_size<S>() -> usize {
    if is_small::<S>() { 256 } else { 16 }
}

/// Combines all the elements with an operator. It gives the identity for none.
pub fn reduce<T: Element>(stream: &Stream, x: &Slice<T>, operator: impl Operator<T>) -> Result<T> {
    fetch(stream, x, operator)
}

/// As [`reduce`], into the one element of `result`, and without waiting.
pub fn reduce_into<T: Element>(
    stream: &Stream,
    x: &Slice<T>,
    result: &mut Slice<T>,
    operator: impl Operator<T>,
) -> Result<()> {
    enqueue(stream, x, result, operator)
}

fn fetch<T: Element, Op: Operator<T>>(stream: &Stream, x: &Slice<T>, op: Op) -> Result<T> {
    if const { Op::REDUCE.is_none() } {
        waited(stream, |result| enqueue(stream, x, result, op))
    } else {
        Op::REDUCE.expect("it has one")(stream, x)
    }
}

fn enqueue<T: Element, Op: Operator<T>>(stream: &Stream, x: &Slice<T>, result: &mut Slice<T>, op: Op) -> Result<()> {
    if const { Op::REDUCE_INTO.is_none() } {
        run::<T, T, T, _, Same, Same>("reduce", stream, [x, x], result, op)
    } else {
        Op::REDUCE_INTO.expect("it has one")(stream, x, result)
    }
}

/// Lets `enqueue` write one element, and fetches it.
pub(crate) fn waited<T: Element>(stream: &Stream, enqueue: impl FnOnce(&mut Slice<T>) -> Result<()>) -> Result<T> {
    let mut result = stream.device().zeros(1)?;
    enqueue(&mut result)?;
    Ok(stream.download(&result)?[0])
}

pub fn run<T: Element, S: Element, R: Element, Op: Operator<S>, In: Convert<T, S>, Out: Convert<S, R>>(
    name: &str,
    stream: &Stream,
    inputs: [&Slice<T>; 2],
    result: &mut Slice<R>,
    op: Op,
) -> Result<()> {
    check::length(name, "result", result.len(), 1)?;
    levels::<T, S, R, Op, In, Same, Out>(stream, inputs, result, op).map(drop)
}

/// `Again` converts the totals that a level reads. If `result` is empty, this gives the last total instead.
pub(crate) fn levels<
    T: Element,
    S: Element,
    R: Element,
    Op: Operator<S>,
    In: Convert<T, S>,
    Again: Convert<S, S>,
    Out: Convert<S, R>,
>(
    stream: &Stream,
    inputs: [&Slice<T>; 2],
    result: &mut Slice<R>,
    op: Op,
) -> Result<Buffer<S>> {
    stream.as_one_step(|stream| {
        let mut totals = level::<T, S, R, Op, In, Out>(stream, inputs, result, op)?;
        while totals.len() > 1 {
            totals = level::<S, S, R, Op, Again, Out>(stream, [&totals, &totals], result, op)?;
        }
        Ok(totals)
    })
}

/// Gives the tiles' totals, or none if there was one tile and it has made the result.
fn level<T: Element, S: Element, R: Element, Op: Operator<S>, In: Convert<T, S>, Out: Convert<S, R>>(
    stream: &Stream,
    [x, y]: [&Slice<T>; 2],
    result: &mut Slice<R>,
    op: Op,
) -> Result<Buffer<S>> {
    let group = group_size::<S>();
    let tiles = x.len().div_ceil(group * ROUNDS * PIECE).max(1);
    // SAFETY: the launch writes each total, and reads none.
    let mut totals = unsafe { stream.device().uninit(if tiles > 1 || result.is_empty() { tiles } else { 0 }) }?;
    let in_groups = on_a_gpu(stream, || {
        let launch = if const { is_small::<S>() } {
            reduce_tiles::<T, S, R, Op, In, Out, 256>(x, y, op, &mut totals, result)
        } else {
            reduce_tiles::<T, S, R, Op, In, Out, 16>(x, y, op, &mut totals, result)
        };
        stream.launch(tiles * group, launch)
    });
    in_groups
        .unwrap_or_else(|| stream.launch(tiles, reduce_serially::<T, S, R, Op, In, Out>(x, y, op, &mut totals, result)))
        .map(|()| totals)
}

/// Where a thread's first piece is, and how far apart its pieces are. Neighbours read neighbouring pieces if the operator
/// allows it.
#[device]
fn pieces_of<S: Element, Op: Operator<S>>(tile: usize, local: usize, group: usize) -> (usize, usize) {
    if Op::COMMUTES { (tile + local * PIECE, group * PIECE) } else { (tile + local * ROUNDS * PIECE, PIECE) }
}

/// The total of those of a thread's elements that there are.
#[device]
fn reduce_share<T: Element, S: Element, Op: Operator<S>, In: Convert<T, S>>(
    x: &[T],
    y: &[T],
    op: Op,
    (first, step): (usize, usize),
) -> S {
    let mut total = op.identity();
    #[unroll(4)]
    for item in 0..ROUNDS * PIECE {
        let at = first + item / PIECE * step + item % PIECE;
        if at < x.len() {
            total = op.combine(total, In::convert(x[at], if In::PAIRED { y[at] } else { x[at] }, at));
        }
    }
    total
}

/// What the threads of one row of a tile's group would come to together.
#[device]
fn reduce_row<T: Element, S: Element, Op: Operator<S>, In: Convert<T, S>>(
    x: &[T],
    y: &[T],
    op: Op,
    tile: usize,
    row: usize,
) -> S {
    let side = const { group_size::<S>().isqrt() };
    let mut shares = [op.identity(); MOST_ROWS];
    if Op::COMMUTES && tile + side * side * ROUNDS * PIECE <= x.len() {
        // The shares are independent, and so can be a CPU's vector lanes.
        for round in 0..ROUNDS {
            let first = tile + (round * side + row) * side * PIECE;
            let (x, y) = (&x[first..][..side * PIECE], &y[first..][..side * PIECE]);
            for item in 0..PIECE {
                for lane in 0..side {
                    let at = lane * PIECE + item;
                    shares[lane] = op.combine(shares[lane], In::convert(x[at], y[at], first + at));
                }
            }
        }
    } else {
        #[unroll(1)]
        for lane in 0..side {
            shares[lane] =
                reduce_share::<T, S, Op, In>(x, y, op, pieces_of::<S, Op>(tile, row * side + lane, side * side));
        }
    }
    reduce_run(&shares, 0, side, op)
}

#[kernel(group = 1)]
fn reduce_serially<T: Element, S: Element, R: Element, Op: Operator<S>, In: Convert<T, S>, Out: Convert<S, R>>(
    thread: Thread,
    x: &[T],
    y: &[T],
    op: Op,
    totals: &mut [S],
    result: &mut [R],
) {
    let side = const { group_size::<S>().isqrt() };
    let (len, mut total) = (side * side * ROUNDS * PIECE, op.identity());
    let tile = thread.index() * len;
    if Op::IS_EXACT {
        let end = x.len().min(tile + len);
        let (x, y) = (&x[tile..end], &y[tile..end]);
        for at in 0..x.len() {
            total = op.combine(total, In::convert(x[at], y[at], tile.wrapping_add(at)));
        }
    } else {
        #[unroll(1)]
        for row in 0..side {
            let own = reduce_row::<T, S, Op, In>(x, y, op, tile, row);
            total = if row == 0 { own } else { op.combine(total, own) };
        }
    }
    if totals.is_empty() {
        result[0] = Out::convert(total, total, 0);
    } else {
        totals[thread.index()] = total;
    }
}

#[kernel(group = GROUP)]
fn reduce_tiles<
    T: Element,
    S: Element,
    R: Element,
    Op: Operator<S>,
    In: Convert<T, S>,
    Out: Convert<S, R>,
    const GROUP: usize,
>(
    thread: Thread,
    x: &[T],
    y: &[T],
    op: Op,
    totals: &mut [S],
    result: &mut [R],
) {
    // SAFETY: `group_reduce` writes each element before it reads any.
    let mut values = unsafe { thread.shared_uninit::<S, GROUP>() };
    let (tile, local) = (thread.group_index() * GROUP * ROUNDS * PIECE, thread.local_index());
    let (first, step) = pieces_of::<S, Op>(tile, local, GROUP);
    let mut total = op.identity();
    if const { size_of::<T>() <= 8 } && tile + GROUP * ROUNDS * PIECE <= x.len() {
        // All the loads start before the first is needed.
        let mut pieces = [[x.load_wide::<PIECE>(first); 2]; ROUNDS];
        #[unroll]
        for round in 0..ROUNDS {
            if round > 0 {
                pieces[round][0] = x.load_wide(first + round * step);
            }
            if In::PAIRED {
                pieces[round][1] = y.load_wide(first + round * step);
            }
        }
        #[unroll]
        for round in 0..ROUNDS {
            #[unroll]
            for at in 0..PIECE {
                total = op
                    .combine(total, In::convert(pieces[round][0][at], pieces[round][1][at], first + round * step + at));
            }
        }
    } else {
        total = reduce_share::<T, S, Op, In>(x, y, op, (first, step));
    }
    let total = group_reduce::<S, Op, GROUP>(thread, &mut values, op, total);
    if local == 0 && totals.is_empty() {
        result[0] = Out::convert(total, total, 0);
    } else if local == 0 {
        totals[thread.group_index()] = total;
    }
}
