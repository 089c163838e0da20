//! The greatest keys, by radix select.
//!
//! Histograms find the *threshold*, the rank of the last key that is wanted, a digit at a time from the top. Two compactions
//! take the keys before it and the first of those at it, and only they are sorted.

use super::digit::KeyOrder;
use super::{ByWords, Sort, by_words};
use crate::check;
use crate::compact::{Kept, Predicate, select};
use crate::histogram::count_bins;
use crate::inputs::{Source, Zip, Zipped};
use crate::map::Map;
use crate::ops::{WrappingSum, inclusive_scan};
use crate::prelude::*;

const DIGIT_BITS: u32 = 11;
const BINS: usize = 1 << DIGIT_BITS;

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

/// Takes them in the order of their indices, but for those at the threshold, which come last.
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
        let (keys, mut values) = (keys.cast::<W>()?, values.cast_mut::<W>()?);
        let threshold = find_threshold(stream, &keys, order, wanted)?;
        let source = Source::<Against<W>>::new(stream, &keys, Some(&threshold), None, None)?;
        let (mut ties, mut tie_indices, mut count) = (device.zeros(wanted)?, device.zeros(wanted)?, device.zeros(1)?);
        let kept = Kept { elements: &mut ties, indices: &mut tie_indices, count: &mut count };
        select(stream, &source, Compare { order, wants_ties: true }, kept)?;
        let kept = Kept { elements: &mut values, indices, count: &mut count };
        select(stream, &source, Compare { order, wants_ties: false }, kept)?;
        stream.launch(wanted, append_ties(&ties, &tie_indices, &count, &mut values, indices))
    }
}

/// The digits that are known so far, and how many keys come before all that have them.
#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Threshold {
    rank: u64,
    keys_before: usize,
}

fn find_threshold<W: Scalar>(
    stream: &Stream,
    keys: &Slice<W>,
    order: KeyOrder,
    wanted: usize,
) -> Result<Buffer<Threshold>> {
    let device = stream.device();
    let (mut counts, mut ends) = (device.zeros::<usize>(BINS + 1)?, device.zeros(BINS + 1)?);
    let (mut threshold, mut next) = (device.zeros(1)?, device.zeros(1)?);
    for shift in (0..8 * size_of::<W>() as u32).step_by(DIGIT_BITS as usize).rev() {
        let source = Source::<Against<W>>::new(stream, keys, Some(&threshold), None, None)?;
        count_bins(stream, &source, &mut counts, NextDigit { order, shift })?;
        drop(source);
        inclusive_scan(stream, &counts, &mut ends, WrappingSum)?;
        stream.launch(BINS, choose_digit(&ends, shift, wanted, &threshold, &mut next))?;
        std::mem::swap(&mut threshold, &mut next);
    }
    Ok(threshold)
}

/// Each key, with the threshold's rank.
#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Against<W>(W);

#[device]
impl<W: Scalar> Zip for Against<W> {
    type A = W;
    type B = Threshold;
    type C = u8;
    type D = u8;
    type Item = (W, u64);

    const COLUMNS: usize = 1;

    fn item(inputs: Zipped<'_, Self>, at: usize) -> (W, u64) {
        (inputs.a[at], inputs.b[0].rank)
    }

    fn items<const N: usize>(inputs: Zipped<'_, Self>, start: usize) -> [(W, u64); N] {
        inputs.a.load_wide::<N>(start).map(|key| (key, inputs.b[0].rank))
    }
}

/// A key whose higher digits are not the threshold's goes to a last, spare bin.
#[derive(Clone, Copy, Element)]
#[repr(C)]
struct NextDigit {
    order: KeyOrder,
    shift: u32,
}

#[device]
impl<W: Scalar> Map<(W, u64), u32> for NextDigit {
    fn apply(self, (key, threshold): (W, u64)) -> u32 {
        (self.order.rank(key) ^ threshold).wrapping_shr(self.shift).min(BINS as u64) as u32
    }
}

#[kernel]
fn choose_digit(thread: Thread, ends: &[usize], shift: u32, wanted: usize, known: &Threshold, next: &mut Threshold) {
    let digit = thread.index();
    let keys_before = known.keys_before + if digit == 0 { 0 } else { ends[digit - 1] };
    if keys_before < wanted && wanted <= known.keys_before + ends[digit] {
        *next = Threshold { rank: known.rank | (digit as u64) << shift, keys_before };
    }
}

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Compare {
    order: KeyOrder,
    wants_ties: bool,
}

#[device]
impl<W: Scalar> Predicate<(W, u64)> for Compare {
    fn keeps(self, (key, threshold): (W, u64)) -> bool {
        if self.wants_ties { self.order.rank(key) == threshold } else { self.order.rank(key) < threshold }
    }
}

#[kernel]
fn append_ties<W: Scalar, I: Integer>(
    thread: Thread,
    ties: &[W],
    tie_indices: &[I],
    taken: &usize,
    values: &mut [W],
    indices: &mut [I],
) {
    if let Some(tie) = thread.index().checked_sub(*taken) {
        (values[thread.index()], indices[thread.index()]) = (ties[tie], tie_indices[tie]);
    }
}
