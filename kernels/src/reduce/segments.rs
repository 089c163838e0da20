//! Reduces each of many segments, whatever their lengths.
//!
//! A *block* is 32, 32^2 or more elements of one segment, counted from its start. A launch for each size totals the whole
//! blocks, and then a thread for each segment combines at most 31 of each size. So no thread has much to do, none waits for
//! another, and a segment's result follows from its own elements alone.
//!
//! Blocks of one size do not overlap, so each covers its own multiple of that size, which gives it a place in the totals.

use super::operator::{Convert, Operator, Reduction};
use super::terms::Terms;
use crate::check;
use crate::inputs::{Zip, Zipped};
use crate::map::Map;
use crate::prelude::*;
use std::ops::Range;

const FAN_IN_BITS: u32 = 5;
pub const FAN_IN: usize = 1 << FAN_IN_BITS;
const PIECE: usize = 4;
/// From so many elements on, it pays to find out first which sizes of block there are.
const FEWEST_MEASURED: usize = 1 << 20;
const MEASURING_THREADS: usize = 1 << 18;

/// Sets `y[i]` to the elements `x[offsets[i]..offsets[i + 1]]`, combined with an operator.
///
/// `offsets` has one entry more than `y`. One that decreases, or lies past `x`, is a fault.
pub fn reduce_segments<T: Element, I: Integer>(
    stream: &Stream,
    x: &Slice<T>,
    offsets: &Slice<I>,
    y: &mut Slice<T>,
    operator: impl Operator<T>,
) -> Result<()> {
    check::length("reduce_segments", "offsets", offsets.len(), y.len() + 1)?;
    let bounds = BoundsArgs { offsets, count: &stream.device().zeros(0)?, even_len: 0 };
    operator.enqueue_reduction(Segmented { terms: Terms::elements("reduce_segments", stream, x)?, bounds, y })
}

/// Takes `x` for a row-major matrix with `y.len()` rows, and combines each row with an operator.
pub fn reduce_rows<T: Element>(
    stream: &Stream,
    x: &Slice<T>,
    y: &mut Slice<T>,
    operator: impl Operator<T>,
) -> Result<()> {
    let (even_len, none) = (check::divides("reduce_rows", x.len(), y.len())?, stream.device().zeros::<usize>(0)?);
    let bounds = BoundsArgs { offsets: &none, count: &none, even_len };
    operator.enqueue_reduction(Segmented { terms: Terms::elements("reduce_rows", stream, x)?, bounds, y })
}

/// Where the segments are.
#[derive(Arguments)]
pub struct Bounds<'a, I: Integer> {
    /// If there are none, each segment has `even_len` elements.
    pub offsets: &'a [I],
    /// The number of segments, if only the device knows it.
    pub count: &'a [usize],
    pub even_len: usize,
}

#[device]
impl<I: Integer> Bounds<'_, I> {
    fn segment(&self, number: usize) -> Range<usize> {
        match self.offsets.is_empty() {
            true => number * self.even_len..(number + 1) * self.even_len,
            false => self.offsets[number].cast()..self.offsets[number + 1].cast(),
        }
    }

    /// The number of segments, if they have offsets.
    fn listed(&self) -> usize {
        if self.count.is_empty() { self.offsets.len() - 1 } else { self.count[0] }
    }

    /// The only segment that can have this element.
    fn segment_around(&self, at: usize) -> Range<usize> {
        if self.offsets.is_empty() {
            return self.segment(at / self.even_len);
        }
        self.segment(self.offsets[1..self.listed().max(1)].partition_point(|&offset| offset.cast::<usize>() <= at))
    }
}

pub struct Segmented<'a, Z: Zip, F, I: Integer, U> {
    pub terms: Terms<'a, Z, F>,
    pub bounds: BoundsArgs<'a, I>,
    pub y: &'a mut Slice<U>,
}

impl<Z: Zip, T: Element, F: Map<Z::Item, T>, I: Integer, U: Element> Reduction<T, U> for Segmented<'_, Z, F, I, U> {
    fn run<S: Element, Op: Operator<S>, In: Convert<T, S>, Again: Convert<S, S>, Out: Convert<S, U>>(
        self,
        op: Op,
    ) -> Result<()> {
        let Self { terms: Terms { stream, source, function, .. }, bounds, y } = self;
        if y.is_empty() {
            return Ok(());
        }
        let (len, bounds) = (source.count(), || BoundsArgs { ..bounds });
        let longest = if bounds().offsets.is_empty() { bounds().even_len } else { len };
        // SAFETY: a launch writes all the places for its size, unless no segment is as long, and reads only those of smaller ones.
        let mut totals = unsafe { stream.device().uninit(if longest < FAN_IN { 0 } else { 2 * (len / FAN_IN) }) }?;
        let is_measured = !bounds().offsets.is_empty() && len >= FEWEST_MEASURED;
        let mut longest_bits = stream.device().zeros(usize::from(is_measured))?;
        stream.as_one_step(|stream| {
            if is_measured {
                stream.launch(y.len().min(MEASURING_THREADS), measure_segments(bounds(), &mut longest_bits))?;
            }
            for bits in (FAN_IN_BITS..=longest.max(1).ilog2()).step_by(FAN_IN_BITS as usize) {
                let kernel = total_blocks::<Z, T, F, I, S, Op, In, Again>;
                let blocks = BlocksArgs { bits, longest_bits: &longest_bits, totals: &mut *totals };
                stream.launch(len >> bits, kernel(source.args(), function, bounds(), op, blocks))?;
            }
            let kernel = total_segments::<Z, T, F, I, S, U, Op, In, Again, Out>;
            stream.launch(y.len(), kernel(source.args(), function, bounds(), op, &totals, y))
        })
    }
}

/// Where the total of the block of `1 << bits` from `start` is kept, among those of `len` elements.
#[device]
fn place(len: usize, bits: u32, start: usize) -> usize {
    (len >> bits) + (start >> bits)
}

/// Finds the logarithm of the longest segment's length, if that is a block or more.
#[kernel]
fn measure_segments<I: Integer>(thread: Thread, bounds: Bounds<'_, I>, longest_bits: &[Atomic<u32>]) {
    let mut lengths = 0;
    for number in (thread.index()..bounds.listed()).step_by(thread.grid_size()) {
        let segment = bounds.segment(number);
        lengths |= segment.end.wrapping_sub(segment.start);
    }
    if lengths >= FAN_IN && lengths.ilog2() > longest_bits[0].load() {
        longest_bits[0].fetch_max(lengths.ilog2());
    }
}

/// The blocks of `1 << bits` elements.
#[derive(Arguments)]
struct Blocks<'a, S: Element> {
    bits: u32,
    /// Empty unless the segments have been measured.
    longest_bits: &'a [u32],
    totals: &'a mut [S],
}

#[kernel]
fn total_blocks<
    Z: Zip,
    T: Element,
    F: Map<Z::Item, T>,
    I: Integer,
    S: Element,
    Op: Operator<S>,
    In: Convert<T, S>,
    Again: Convert<S, S>,
>(
    thread: Thread,
    inputs: Zipped<'_, Z>,
    function: F,
    bounds: Bounds<'_, I>,
    op: Op,
    Blocks { bits, longest_bits, totals }: Blocks<'_, S>,
) {
    if !longest_bits.is_empty() && longest_bits[0] < bits {
        return;
    }
    let (len, size, mut total) = (inputs.count(), 1 << bits, op.identity());
    let covered = thread.index() * size + (size - 1);
    let segment = bounds.segment_around(covered);
    let start = covered - (covered.wrapping_sub(segment.start) & (size - 1));
    // Bad offsets are left for the last launch to report.
    let is_whole = segment.start <= covered && start + size <= segment.end.min(len);
    if is_whole && bits == FAN_IN_BITS {
        for piece in 0..FAN_IN / PIECE {
            #[unroll]
            for item in Z::items::<PIECE>(inputs, start + piece * PIECE) {
                total = op.combine(total, In::convert(function.apply(item)));
            }
        }
    } else if is_whole {
        for &part in &totals[place(len, bits - FAN_IN_BITS, start)..][..FAN_IN] {
            total = op.combine(total, Again::convert(part));
        }
    }
    totals[place(len, bits, covered)] = total;
}

#[kernel]
fn total_segments<
    Z: Zip,
    T: Element,
    F: Map<Z::Item, T>,
    I: Integer,
    S: Element,
    U: Element,
    Op: Operator<S>,
    In: Convert<T, S>,
    Again: Convert<S, S>,
    Out: Convert<S, U>,
>(
    thread: Thread,
    inputs: Zipped<'_, Z>,
    function: F,
    bounds: Bounds<'_, I>,
    op: Op,
    totals: &[S],
    y: &mut [U],
) {
    let (number, len, mut total) = (thread.index(), inputs.count(), op.identity());
    if !bounds.count.is_empty() && number >= bounds.count[0] {
        return;
    }
    let segment = bounds.segment(number);
    let (mut at, end) = (segment.start, segment.end);
    assert!(
        at <= end && end <= len,
        "offsets {number} and {} are {} and {}, but must not decrease, and must lie within the {len} elements",
        number + 1,
        bounds.offsets[number],
        bounds.offsets[number + 1]
    );
    while end - at >= FAN_IN {
        let bits = (end - at).ilog2() / FAN_IN_BITS * FAN_IN_BITS;
        total = op.combine(total, Again::convert(totals[place(len, bits, at)]));
        at += 1 << bits;
    }
    #[unroll(1)]
    for start in (at..end).step_by(PIECE) {
        let items = Z::items_at::<PIECE>(inputs, std::array::from_fn(|item| (start + item).min(end - 1)));
        #[unroll]
        for item in 0..PIECE {
            if start + item < end {
                total = op.combine(total, In::convert(function.apply(items[item])));
            }
        }
    }
    y[number] = Out::convert(total);
}
