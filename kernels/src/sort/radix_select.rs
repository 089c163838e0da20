//! Selects the keys that come first in an order.
//!
//! Histograms find the *threshold*, the rank of the last key that is wanted, a digit at a time from the top. Two compactions
//! take the keys before it and the first of those at it.

use super::digit::KeyOrder;
use crate::compact::{Kept, Predicate, select};
use crate::histogram::count_bins;
use crate::inputs::{Source, Zip, Zipped};
use crate::map::Map;
use crate::ops::{WrappingSum, inclusive_scan};
use crate::prelude::*;

const DIGIT_BITS: u32 = 11;
const BINS: usize = 1 << DIGIT_BITS;

/// Fills `values` and `indices`, in the order of the indices. Of equal keys it takes the earlier.
pub fn radix_select<W: Scalar, I: Integer>(
    stream: &Stream,
    keys: &Slice<W>,
    order: KeyOrder,
    values: &mut Slice<W>,
    indices: &mut Slice<I>,
) -> Result<()> {
    let (device, wanted) = (stream.device(), values.len());
    let threshold = find_threshold(stream, keys, order, wanted)?;
    let source = Source::<Against<W>>::new(stream, keys, Some(&threshold), None, None)?;
    // SAFETY: the merge reads only what the compactions have written.
    let (mut before, mut ties, mut count) =
        unsafe { (device.uninit(wanted)?, device.uninit(wanted)?, device.uninit(1)?) };
    for (indices, wants_ties) in [(&mut ties, true), (&mut before, false)] {
        select(stream, &source, Compare { order, wants_ties }, Kept { elements: values, indices, count: &mut count })?;
    }
    stream.launch(wanted, merge_selected(keys, &before, &count, &ties, values, indices))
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
        let rank = inputs.b[0].rank;
        inputs.a.load_wide::<N>(start).map(|key| (key, rank))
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

/// Both lists of indices ascend. The ties fill the room that those before the threshold leave.
#[kernel]
fn merge_selected<W: Scalar, I: Integer>(
    thread: Thread,
    keys: &[W],
    before: &[I],
    count: &usize,
    ties: &[I],
    values: &mut [W],
    indices: &mut [I],
) {
    let (before, ties) = (&before[..*count], &ties[..values.len() - *count]);
    let (own, at, others) = match thread.index().checked_sub(before.len()) {
        None => (before, thread.index(), ties),
        Some(tie) => (ties, tie, before),
    };
    let place = at + others.partition_point(|&other| other < own[at]);
    (values[place], indices[place]) = (keys[own[at].cast::<usize>()], own[at]);
}
