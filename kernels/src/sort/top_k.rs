//! The greatest keys, which are selected and then sorted.
//!
//! A selection reads its keys several times. But the `k` greatest lie in the `k` blocks whose own greatest are greatest. So where
//! few of many are wanted, one pass finds each block's greatest, and the selections are of far fewer keys.

use super::digit::KeyOrder;
use super::radix_select::radix_select;
use super::{ByWords, Sort, by_words};
use crate::check;
use crate::inputs::{One, Source};
use crate::map::Map;
use crate::ops::{Min, Operator};
use crate::prelude::*;
use crate::reduce::segments::{BoundsArgs, FAN_IN, Segmented};
use crate::reduce::terms::Terms;

/// With fewer keys, the launches of a second selection cost more than the passes that it saves.
const FEWEST_FOR_BLOCKS_ON_A_GPU: usize = 1 << 22;
const FEWEST_FOR_BLOCKS_ON_A_CPU: usize = 1 << 13;

/// Sets `values` to the `values.len()` greatest keys, greatest first, and `indices` to where they are.
///
/// Of equal keys the earlier comes first. Floats go in the order of `total_cmp`.
pub fn top_k<K: Scalar, I: Integer>(
    stream: &Stream,
    keys: &Slice<K>,
    values: &mut Slice<K>,
    indices: &mut Slice<I>,
) -> Result<()> {
    check::length("top_k", "indices", indices.len(), values.len())?;
    check::at_most("top_k", "the length of `values`", values.len(), keys.len().min(u32::MAX as usize))?;
    check::holds::<I>("top_k", "indices", keys.len().saturating_sub(1))?;
    if values.is_empty() {
        return Ok(());
    }
    stream.as_one_step(|stream| {
        by_words::<K>(Greatest { stream, keys, values, indices })?;
        Sort::new().descending().run_pairs(stream, values, indices)
    })
}

/// Takes them in the order of their indices.
struct Greatest<'a, K, I> {
    stream: &'a Stream,
    keys: &'a Slice<K>,
    values: &'a mut Slice<K>,
    indices: &'a mut Slice<I>,
}

impl<K: Scalar, I: Integer> ByWords for Greatest<'_, K, I> {
    fn run<W: Scalar>(self) -> Result<()> {
        let Self { stream, keys, values, indices } = self;
        let (device, order, wanted) = (stream.device(), KeyOrder::ascending::<K>().reversed(), values.len());
        let (keys, values) = (&*keys.cast::<W>()?, &mut *values.cast_mut::<W>()?);
        // That gives the two selections about as many keys.
        let block = (keys.len() / wanted).isqrt().next_power_of_two();
        let fewest =
            if device.info().kind().is_gpu() { FEWEST_FOR_BLOCKS_ON_A_GPU } else { FEWEST_FOR_BLOCKS_ON_A_CPU };
        if block < FAN_IN || keys.len() < fewest {
            return radix_select(stream, keys, order, values, indices);
        }
        // SAFETY: each is written whole before it is read.
        let (mut chosen, mut candidates) =
            unsafe { (device.uninit(wanted)?, device.uninit(wanted * block + keys.len() % block)?) };
        let best_ranks = best_rank_of_each_block(stream, keys, order, block)?;
        radix_select(stream, &best_ranks, KeyOrder::ascending::<W>(), values, &mut chosen)?;
        let shortlist = || ShortlistArgs::<I> { chosen: &chosen, block_bits: block.ilog2(), blocks: best_ranks.len() };
        stream.launch(candidates.len(), gather_candidates(shortlist(), keys, &mut candidates))?;
        radix_select(stream, &candidates, order, values, indices)?;
        stream.launch(wanted, trace_candidates(shortlist(), indices))
    }
}

/// Keys after the last whole block are left out.
fn best_rank_of_each_block<W: Scalar>(
    stream: &Stream,
    keys: &Slice<W>,
    order: KeyOrder,
    block: usize,
) -> Result<Buffer<W>> {
    let (device, whole) = (stream.device(), keys.slice(..keys.len() / block * block)?);
    // SAFETY: the reduction writes each.
    let (mut ranks, none) = (unsafe { device.uninit(keys.len() / block) }?, device.zeros::<usize>(0)?);
    let terms = Terms { name: "top_k", stream, source: Source::<One<W>>::of(stream, &whole)?, function: order };
    let bounds = BoundsArgs { offsets: &none, count: &none, even_len: block };
    Operator::<W>::enqueue_reduction(Min, Segmented { terms, bounds, y: &mut ranks })?;
    Ok(ranks)
}

#[device]
#[diagnostic::do_not_recommend]
impl<W: Scalar> Map<W, W> for KeyOrder {
    fn apply(self, key: W) -> W {
        self.rank(key).cast()
    }
}

/// The candidates are the keys of the chosen blocks, and then those after the last whole block.
#[derive(Arguments)]
struct Shortlist<'a, I: Integer> {
    chosen: &'a [I],
    block_bits: u32,
    blocks: usize,
}

#[device]
impl<I: Integer> Shortlist<'_, I> {
    fn index_of(&self, candidate: usize) -> usize {
        let listed = candidate >> self.block_bits;
        let block = if listed < self.chosen.len() { self.chosen[listed].cast() } else { self.blocks };
        (block << self.block_bits) + (candidate - (listed << self.block_bits))
    }
}

#[kernel]
fn gather_candidates<W: Scalar, I: Integer>(
    thread: Thread,
    shortlist: Shortlist<'_, I>,
    keys: &[W],
    candidates: &mut [W],
) {
    candidates[thread.index()] = keys[shortlist.index_of(thread.index())];
}

#[kernel]
fn trace_candidates<I: Integer>(thread: Thread, shortlist: Shortlist<'_, I>, indices: &mut [I]) {
    indices[thread.index()] = shortlist.index_of(indices[thread.index()].cast()).cast();
}
