//! Each group reduces a tile, and then the tiles' totals are reduced in the same way.
//!
//! On a CPU, or a device with no room for such a group, one thread takes a tile, and combines the same pairs.

use super::group::{MOST_ROWS, group_reduce, is_small, reduce_run};
use super::operator::{Convert, Operator, Reduction};
use super::terms::Terms;
use crate::check;
use crate::fallback::on_a_gpu;
use crate::inputs::{Inputs, Zip, Zipped};
use crate::map::Map;
use crate::prelude::*;

/// Each thread takes this many pieces, of this many elements.
const ROUNDS: usize = 8;
const PIECE: usize = 4;

const fn group_size<S>() -> usize {
    if is_small::<S>() { 256 } else { 16 }
}

/// Combines all the elements with an operator. It gives the identity for none.
pub fn reduce<T: Element>(stream: &Stream, x: &Slice<T>, operator: impl Operator<T>) -> Result<T> {
    operator.fetch_reduction(Terms::elements("reduce", stream, x)?)
}

/// As [`reduce`], into the one element of `result`, and without waiting.
pub fn reduce_into<T: Element>(
    stream: &Stream,
    x: &Slice<T>,
    result: &mut Slice<T>,
    operator: impl Operator<T>,
) -> Result<()> {
    operator.enqueue_reduction(Terms::elements("reduce", stream, x)?.reduced_into(result))
}

/// As [`reduce`] of what [`map`](crate::ops::map) would give, with no memory for that.
pub fn map_reduce<T, U: Element>(
    stream: &Stream,
    inputs: impl Inputs<Item = T>,
    function: impl Map<T, U>,
    operator: impl Operator<U>,
) -> Result<U> {
    operator.fetch_reduction(Terms::new("map_reduce", stream, &inputs, function)?)
}

/// As [`map_reduce`], into the one element of `result`, and without waiting.
pub fn map_reduce_into<T, U: Element>(
    stream: &Stream,
    inputs: impl Inputs<Item = T>,
    result: &mut Slice<U>,
    function: impl Map<T, U>,
    operator: impl Operator<U>,
) -> Result<()> {
    operator.enqueue_reduction(Terms::new("map_reduce", stream, &inputs, function)?.reduced_into(result))
}

/// Lets `enqueue` write one element, and fetches it.
pub(crate) fn waited<T: Element>(stream: &Stream, enqueue: impl FnOnce(&mut Slice<T>) -> Result<()>) -> Result<T> {
    let mut result = stream.device().zeros(1)?;
    enqueue(&mut result)?;
    Ok(stream.download(&result)?[0])
}

/// The reduction of all the terms to one element.
pub struct Whole<'a, Z: Zip, F, U> {
    terms: Terms<'a, Z, F>,
    result: &'a mut Slice<U>,
}

impl<Z: Zip, T: Element, F: Map<Z::Item, T>, U: Element> Reduction<T, U> for Whole<'_, Z, F, U> {
    fn run<S: Element, Op: Operator<S>, In: Convert<T, S>, Again: Convert<S, S>, Out: Convert<S, U>>(
        self,
        op: Op,
    ) -> Result<()> {
        check::length(self.terms.name, "result", self.result.len(), 1)?;
        levels::<Z, T, S, U, In, Again, Out>(&self.terms, self.result, op).map(drop)
    }
}

impl<'a, Z: Zip, F> Terms<'a, Z, F> {
    pub fn reduced_into<U>(self, result: &'a mut Slice<U>) -> Whole<'a, Z, F, U> {
        Whole { terms: self, result }
    }
}

/// If `result` is empty, this gives the last total instead.
pub(crate) fn levels<Z: Zip, T: Element, S: Element, U: Element, In, Again, Out>(
    terms: &Terms<Z, impl Map<Z::Item, T>>,
    result: &mut Slice<U>,
    op: impl Operator<S>,
) -> Result<Buffer<S>>
where
    In: Convert<T, S>,
    Again: Convert<S, S>,
    Out: Convert<S, U>,
{
    terms.stream.as_one_step(|stream| {
        let mut totals = level::<Z, T, _, S, U, _, In, Out>(terms, result, op)?;
        while totals.len() > 1 {
            totals = level::<_, S, _, S, U, _, Again, Out>(&Terms::elements(terms.name, stream, &totals)?, result, op)?;
        }
        Ok(totals)
    })
}

/// Gives the tiles' totals, or none if there was one tile and it has made the result.
fn level<Z: Zip, T: Element, F: Map<Z::Item, T>, S: Element, U: Element, Op: Operator<S>, In, Out>(
    &Terms { stream, ref source, function, .. }: &Terms<Z, F>,
    result: &mut Slice<U>,
    op: Op,
) -> Result<Buffer<S>>
where
    In: Convert<T, S>,
    Out: Convert<S, U>,
{
    let group = group_size::<S>();
    let tiles = source.count().div_ceil(group * ROUNDS * PIECE).max(1);
    // SAFETY: the launch writes each total, and reads none.
    let mut totals = unsafe { stream.device().uninit(if tiles > 1 || result.is_empty() { tiles } else { 0 }) }?;
    let in_groups = on_a_gpu(stream, || {
        let launch = if const { is_small::<S>() } {
            reduce_tiles::<Z, T, F, S, U, Op, In, Out, 256>(source.args(), function, op, &mut totals, result)
        } else {
            reduce_tiles::<Z, T, F, S, U, Op, In, Out, 16>(source.args(), function, op, &mut totals, result)
        };
        stream.launch(tiles * group, launch)
    });
    in_groups.unwrap_or_else(|| {
        stream.launch(
            tiles,
            reduce_serially::<Z, T, F, S, U, Op, In, Out>(source.args(), function, op, &mut totals, result),
        )
    })?;
    Ok(totals)
}

/// Where a thread's first piece is, and how far apart its pieces are. Neighbours read neighbouring pieces if the operator
/// allows it.
#[device]
fn pieces_of<S: Element, Op: Operator<S>>(tile: usize, local: usize, group: usize) -> (usize, usize) {
    if Op::COMMUTES { (tile + local * PIECE, group * PIECE) } else { (tile + local * ROUNDS * PIECE, PIECE) }
}

/// The total of those of a thread's terms that there are.
#[device]
fn reduce_share<Z: Zip, T: Element, F: Map<Z::Item, T>, S: Element, Op: Operator<S>, In: Convert<T, S>>(
    inputs: Zipped<'_, Z>,
    function: F,
    op: Op,
    (first, step): (usize, usize),
) -> S {
    let mut total = op.identity();
    #[unroll(4)]
    for item in 0..ROUNDS * PIECE {
        let at = first + item / PIECE * step + item % PIECE;
        if at < inputs.count() {
            total = op.combine(total, In::convert(function.apply(Z::item(inputs, at))));
        }
    }
    total
}

/// What the threads of one row of a tile's group would come to together.
#[device]
#[inline(always)]
fn reduce_row<Z: Zip, T: Element, F: Map<Z::Item, T>, S: Element, Op: Operator<S>, In: Convert<T, S>>(
    inputs: Zipped<'_, Z>,
    function: F,
    op: Op,
    tile: usize,
    row: usize,
) -> S {
    let side = const { group_size::<S>().isqrt() };
    let mut shares = [op.identity(); MOST_ROWS];
    if Op::COMMUTES && tile + side * side * ROUNDS * PIECE <= inputs.count() {
        // The shares are independent, and so can be a CPU's vector lanes.
        for round in 0..ROUNDS {
            let part = inputs.part(tile + (round * side + row) * side * PIECE, side * PIECE);
            for item in 0..PIECE {
                for lane in 0..side {
                    let term = function.apply(Z::item(part, lane * PIECE + item));
                    shares[lane] = op.combine(shares[lane], In::convert(term));
                }
            }
        }
    } else {
        #[unroll(1)]
        for lane in 0..side {
            let pieces = pieces_of::<S, Op>(tile, row * side + lane, side * side);
            shares[lane] = reduce_share::<Z, T, F, S, Op, In>(inputs, function, op, pieces);
        }
    }
    reduce_run(&shares, 0, side, op)
}

#[kernel(group = 1)]
fn reduce_serially<
    Z: Zip,
    T: Element,
    F: Map<Z::Item, T>,
    S: Element,
    U: Element,
    Op: Operator<S>,
    In: Convert<T, S>,
    Out: Convert<S, U>,
>(
    thread: Thread,
    inputs: Zipped<'_, Z>,
    function: F,
    op: Op,
    totals: &mut [S],
    result: &mut [U],
) {
    let side = const { group_size::<S>().isqrt() };
    let (len, mut total) = (side * side * ROUNDS * PIECE, op.identity());
    let tile = thread.index() * len;
    if Op::IS_EXACT {
        let part = inputs.part(tile, len.min(inputs.count() - tile));
        for at in 0..part.count() {
            total = op.combine(total, In::convert(function.apply(Z::item(part, at))));
        }
    } else {
        #[unroll(1)]
        for row in 0..side {
            let own = reduce_row::<Z, T, F, S, Op, In>(inputs, function, op, tile, row);
            total = if row == 0 { own } else { op.combine(total, own) };
        }
    }
    if totals.is_empty() {
        result[0] = Out::convert(total);
    } else {
        totals[thread.index()] = total;
    }
}

#[kernel(group = GROUP)]
fn reduce_tiles<
    Z: Zip,
    T: Element,
    F: Map<Z::Item, T>,
    S: Element,
    U: Element,
    Op: Operator<S>,
    In: Convert<T, S>,
    Out: Convert<S, U>,
    const GROUP: usize,
>(
    thread: Thread,
    inputs: Zipped<'_, Z>,
    function: F,
    op: Op,
    totals: &mut [S],
    result: &mut [U],
) {
    // SAFETY: `group_reduce` writes each element before it reads any.
    let mut values = unsafe { thread.shared_uninit::<S, GROUP>() };
    let (tile, local) = (thread.group_index() * GROUP * ROUNDS * PIECE, thread.local_index());
    let (first, step) = pieces_of::<S, Op>(tile, local, GROUP);
    let mut total = op.identity();
    if const { Z::COLUMNS > 0 && size_of::<Z>() <= 16 && size_of::<Z::A>() <= 8 }
        && tile + GROUP * ROUNDS * PIECE <= inputs.count()
    {
        // So many loads start before the first is needed. Each brings copies of the function with it.
        let ahead = const { if F::IS_SHORT { ROUNDS } else { 2 } };
        #[unroll(1)]
        for batch in 0..ROUNDS / ahead {
            let first = first + batch * ahead * step;
            let mut pieces = [Z::items::<PIECE>(inputs, first); ROUNDS];
            #[unroll]
            for round in 1..ahead {
                pieces[round] = Z::items::<PIECE>(inputs, first + round * step);
            }
            #[unroll]
            for round in 0..ahead {
                #[unroll]
                for at in 0..PIECE {
                    total = op.combine(total, In::convert(function.apply(pieces[round][at])));
                }
            }
        }
    } else {
        total = reduce_share::<Z, T, F, S, Op, In>(inputs, function, op, (first, step));
    }
    let total = group_reduce::<S, Op, GROUP>(thread, &mut values, op, total);
    if local == 0 && totals.is_empty() {
        result[0] = Out::convert(total);
    } else if local == 0 {
        totals[thread.group_index()] = total;
    }
}
