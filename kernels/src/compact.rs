//! Keeps the elements that pass a test, by a scan of how many do.

use crate::__private::{DeviceCall, DeviceFn};
use crate::check;
use crate::fallback::on_a_gpu;
use crate::inputs::{One, Source, Zip, Zipped};
use crate::operators::WrappingSum;
use crate::prelude::*;
use crate::reduce::tree::waited;
use crate::scan::inclusive_scan;
use crate::scan::look_back::{Packed, Pass, Post, Stored, may_wait, run_passes};
use crate::scan::ungrouped::long_run;

const GROUP: usize = 256;
/// Each thread has a run of neighbours in each half of a tile. The halves' counts share a word.
const RUN: usize = 16;
const HALF: usize = GROUP * RUN;
const TILE: usize = 2 * HALF;
/// A run of larger items would not fit in registers.
const LARGEST_IN_RUNS: usize = 8;

/// A test for [`compact`]: a `device_fn!`, or an element whose fields are its parameters.
#[device]
#[diagnostic::on_unimplemented(
    message = "this is not a test of `{T}` that a device can run",
    label = "not a `Predicate<{T}>`",
    note = "wrap a closure in `device_fn!(...)`, and give its parameter its type"
)]
pub trait Predicate<T>: Element {
    /// Whether `x` is kept.
    fn keeps(self, x: T) -> bool;
}

#[device]
impl<T, Captures, Original, Twin> Predicate<T> for DeviceFn<Captures, Original, Twin>
where
    Self: DeviceCall<T, bool>,
{
    #[inline(always)]
    fn keeps(self, x: T) -> bool {
        self.call_with(x)
    }
}

/// Copies the elements that a predicate keeps to the start of `y`, in their order, and gives their number.
///
/// `y` must be as long as `x`. The rest of it is left as it was.
pub fn compact<T: Element>(
    stream: &Stream,
    x: &Slice<T>,
    y: &mut Slice<T>,
    predicate: impl Predicate<T>,
) -> Result<usize> {
    waited(stream, |count| compact_into(stream, x, y, count, predicate))
}

/// As [`compact`], with the number in the one element of `count`, and without waiting.
pub fn compact_into<T: Element>(
    stream: &Stream,
    x: &Slice<T>,
    y: &mut Slice<T>,
    count: &mut Slice<usize>,
    predicate: impl Predicate<T>,
) -> Result<()> {
    check::length("compact", "y", y.len(), x.len())?;
    check::length("compact", "count", count.len(), 1)?;
    let kept = Kept { elements: y, indices: &mut stream.device().zeros::<usize>(0)?, count };
    select(stream, &Source::<One<T>>::of(stream, x)?, predicate, kept)
}

/// What a compaction writes. A slice that is too short gets as many as it has room for.
pub(crate) struct Kept<'a, T, I> {
    pub elements: &'a mut Slice<T>,
    /// Where they were, and then the length of the input.
    pub indices: &'a mut Slice<I>,
    pub count: &'a mut Slice<usize>,
}

#[derive(Arguments)]
struct Output<'a, T: Element, I: Integer> {
    elements: &'a mut [T],
    indices: &'a mut [I],
    count: &'a mut usize,
}

impl<T: Element, I: Integer> Kept<'_, T, I> {
    fn args(&mut self) -> OutputArgs<'_, T, I> {
        OutputArgs { elements: self.elements, indices: self.indices, count: self.count }
    }
}

#[device]
impl<T: Element, I: Integer> Output<'_, T, I> {
    #[inline(always)]
    fn note(&mut self, rank: usize, index: usize) {
        if rank < self.indices.len() {
            self.indices[rank] = index.cast();
        }
    }

    fn finish(&mut self, count: usize, len: usize) {
        *self.count = count;
        self.note(count, len);
    }
}

/// Keeps the first slice's element wherever the predicate keeps the item.
pub(crate) fn select<Z: Zip, I: Integer>(
    stream: &Stream,
    source: &Source<Z>,
    predicate: impl Predicate<Z::Item>,
    mut kept: Kept<Z::A, I>,
) -> Result<()> {
    let in_tiles = on_a_gpu(stream, || {
        if may_wait(stream) {
            run::<Z, I, _, Packed>(stream, source, predicate, &mut kept)
        } else {
            run::<Z, I, _, Stored>(stream, source, predicate, &mut kept)
        }
    });
    in_tiles.unwrap_or_else(|| run_ungrouped(stream, source, predicate, &mut kept))
}

/// For a CPU, or a device with no room for a tile's group.
fn run_ungrouped<Z: Zip, I: Integer>(
    stream: &Stream,
    source: &Source<Z>,
    predicate: impl Predicate<Z::Item>,
    kept: &mut Kept<Z::A, I>,
) -> Result<()> {
    let (device, runs) = (stream.device(), source.count().div_ceil(long_run(stream)).max(1));
    // SAFETY: each step writes the whole of its output, and the next reads only that.
    let (mut counts, mut ends) = unsafe { (device.uninit(runs)?, device.uninit(runs)?) };
    stream.as_one_step(|stream| {
        stream.launch(runs, count_runs(source.args(), predicate, long_run(stream), &mut counts))?;
        inclusive_scan(stream, &counts, &mut ends, WrappingSum)?;
        stream.launch(runs, compact_runs(source.args(), predicate, long_run(stream), &ends, kept.args()))
    })
}

#[kernel]
fn count_runs<Z: Zip, F: Predicate<Z::Item>>(
    thread: Thread,
    inputs: Zipped<'_, Z>,
    predicate: F,
    run: usize,
    counts: &mut [usize],
) {
    let mut count = 0;
    for at in thread.index() * run..inputs.count().min((thread.index() + 1) * run) {
        count += usize::from(predicate.keeps(Z::item(inputs, at)));
    }
    counts[thread.index()] = count;
}

/// An element that is dropped is written too, and then overwritten. That spares a CPU a branch that it cannot predict.
#[kernel]
fn compact_runs<Z: Zip, I: Integer, F: Predicate<Z::Item>>(
    thread: Thread,
    inputs: Zipped<'_, Z>,
    predicate: F,
    run: usize,
    ends: &[usize],
    mut output: Output<'_, Z::A, I>,
) {
    let (mut next, end) = (if thread.index() == 0 { 0 } else { ends[thread.index() - 1] }, ends[thread.index()]);
    let mut at = thread.index() * run;
    while next < end.min(output.elements.len()) {
        output.elements[next] = inputs.a[at];
        output.note(next, at);
        (next, at) = (next + usize::from(predicate.keeps(Z::item(inputs, at))), at + 1);
    }
    if thread.index() + 1 == ends.len() {
        output.finish(end, inputs.count());
    }
}

fn run<Z: Zip, I: Integer, F: Predicate<Z::Item>, P: Post<usize>>(
    stream: &Stream,
    source: &Source<Z>,
    predicate: F,
    kept: &mut Kept<Z::A, I>,
) -> Result<()> {
    run_passes::<usize, P>(stream, source.count().div_ceil(TILE).max(1), GROUP, |threads, pass, values, words| {
        stream.launch(threads, compact_tiles::<Z, I, F, P>(source.args(), predicate, kept.args(), pass, values, words))
    })
}

#[kernel(group = GROUP)]
fn compact_tiles<Z: Zip, I: Integer, F: Predicate<Z::Item>, P: Post<usize>>(
    thread: Thread,
    inputs: Zipped<'_, Z>,
    predicate: F,
    mut output: Output<'_, Z::A, I>,
    pass: Pass,
    values: &mut [usize],
    words: &[Atomic<u64>],
) {
    // SAFETY: what is read from the first is bounded before its use, and `look_back` fills the second.
    let (mut places, mut scratch) =
        unsafe { (thread.shared_uninit::<u16, TILE>(), thread.shared_uninit::<usize, GROUP>()) };
    let (tile, local) = (pass.tile::<usize, P>(thread, words), thread.local_index());
    let (mut kept, mut counts) = (0, 0);
    #[unroll(1)]
    for half in 0..2 {
        let bits = test_run(inputs, predicate, tile * TILE + half * HALF + local * RUN);
        (kept, counts) = (kept | bits << (16 * half), counts | bits.count_ones() << (16 * half));
    }
    let (ranks, totals) = (thread.group_exclusive_sum(counts), thread.group_sum(counts));
    let total = ((totals & 0xffff) + (totals >> 16)) as usize;
    if !pass.post_total::<usize, P>(thread, values, words, tile, total) {
        return;
    }
    #[unroll]
    for half in 0..2 {
        let mut rank = if half == 0 { ranks & 0xffff } else { (totals & 0xffff) + (ranks >> 16) };
        #[unroll]
        for item in 0..RUN {
            if kept >> (16 * half + item) & 1 == 1 {
                places[rank as usize % TILE] = (half * HALF + local * RUN + item) as u16;
                rank += 1;
            }
        }
    }
    let posts = (values, words);
    let before = pass.look_back::<usize, _, P, GROUP>(thread, &mut scratch, posts, WrappingSum, (tile, total));

    // After a predicate's fault the total can be too great, and places then unwritten.
    let room = total.min(TILE).min(inputs.count()).min(output.elements.len().saturating_sub(before));
    #[unroll(4)]
    for rank in (local..room).step_by(GROUP) {
        let at = (tile * TILE + usize::from(places[rank])).min(inputs.count().wrapping_sub(1));
        // SAFETY: both indices have been bounded. With no checks between them, the loads overlap.
        unsafe { *output.elements.get_unchecked_mut(before + rank) = *inputs.a.get_unchecked(at) };
        output.note(before + rank, at);
    }
    if local == 0 && (tile + 1) * TILE >= inputs.count() {
        output.finish(before + total, inputs.count());
    }
}

/// A bit for each item of a run that is kept.
#[device]
fn test_run<Z: Zip, F: Predicate<Z::Item>>(inputs: Zipped<'_, Z>, predicate: F, start: usize) -> u32 {
    let mut bits = 0;
    if const { size_of::<Z::A>() <= LARGEST_IN_RUNS } && start + RUN <= inputs.count() {
        let items = Z::items::<RUN>(inputs, start);
        #[unroll]
        for at in 0..RUN {
            bits |= u32::from(predicate.keeps(items[at])) << at;
        }
    } else {
        #[unroll(1)]
        for at in start..inputs.count().min(start + RUN) {
            bits |= u32::from(predicate.keeps(Z::item(inputs, at))) << (at - start);
        }
    }
    bits
}
