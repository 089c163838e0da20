//! Keeps the elements that pass a test, by a scan of how many do.

use crate::fallback::on_a_gpu;
use crate::operators::WrappingSum;
use crate::prelude::*;
use crate::reduce::group::group_scan;
use crate::reduce::tree::waited;
use crate::scan::look_back::{Packed, Pass, Post, Stored, may_wait, run_passes};
use crate::scan::ungrouped::long_run;
use crate::{check, inclusive_scan};

const GROUP: usize = 256;
/// Each thread's elements. With an odd number, neighbours' runs start in different banks.
const ITEMS: usize = 15;
const TILE: usize = GROUP * ITEMS;

/// A test for [`compact`]. Its fields are its parameters, and it may have none.
#[device]
pub trait Predicate<T: Element>: Element {
    /// Whether `x` is kept.
    fn keeps(self, x: T) -> bool;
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
    let in_tiles = on_a_gpu(stream, || {
        if may_wait(stream) {
            run::<T, _, Packed>(stream, x, y, count, predicate)
        } else {
            run::<T, _, Stored>(stream, x, y, count, predicate)
        }
    });
    in_tiles.unwrap_or_else(|| run_ungrouped(stream, x, y, count, predicate))
}

/// For a CPU, or a device with no room for a tile's group.
fn run_ungrouped<T: Element>(
    stream: &Stream,
    x: &Slice<T>,
    y: &mut Slice<T>,
    count: &mut Slice<usize>,
    predicate: impl Predicate<T>,
) -> Result<()> {
    let (device, runs) = (stream.device(), x.len().div_ceil(long_run(stream)).max(1));
    // SAFETY: each step writes the whole of its output, and the next reads only that.
    let (mut kept, mut ends) = unsafe { (device.uninit(runs)?, device.uninit(runs)?) };
    stream.as_one_step(|stream| {
        stream.launch(runs, count_runs(x, predicate, long_run(stream), &mut kept))?;
        inclusive_scan(stream, &kept, &mut ends, WrappingSum)?;
        stream.launch(runs, compact_runs(x, y, predicate, long_run(stream), &ends))?;
        stream.copy(&*ends.slice(runs - 1..)?, count)
    })
}

#[kernel]
fn count_runs<T: Element, F: Predicate<T>>(thread: Thread, x: &[T], predicate: F, run: usize, kept: &mut [usize]) {
    let mut count = 0;
    for &element in &x[thread.index() * run..x.len().min((thread.index() + 1) * run)] {
        count += usize::from(predicate.keeps(element));
    }
    kept[thread.index()] = count;
}

/// An element that is dropped is written too, and then overwritten. That spares a CPU a branch that it cannot predict.
#[kernel]
fn compact_runs<T: Element, F: Predicate<T>>(
    thread: Thread,
    x: &[T],
    y: &mut [T],
    predicate: F,
    run: usize,
    ends: &[usize],
) {
    let (mut next, end) = (if thread.index() == 0 { 0 } else { ends[thread.index() - 1] }, ends[thread.index()]);
    let mut at = thread.index() * run;
    while next < end {
        let element = x[at];
        y[next] = element;
        (next, at) = (next + usize::from(predicate.keeps(element)), at + 1);
    }
}

fn run<T: Element, F: Predicate<T>, P: Post<usize>>(
    stream: &Stream,
    x: &Slice<T>,
    y: &mut Slice<T>,
    count: &mut Slice<usize>,
    predicate: F,
) -> Result<()> {
    run_passes::<usize, P>(stream, x.len().div_ceil(TILE).max(1), GROUP, |threads, pass, values, words| {
        stream.launch(threads, compact_tiles::<T, F, P>(x, y, count, predicate, pass, values, words))
    })
}

#[kernel(group = GROUP)]
fn compact_tiles<T: Element, F: Predicate<T>, P: Post<usize>>(
    thread: Thread,
    x: &[T],
    y: &mut [T],
    count: &mut [usize],
    predicate: F,
    pass: Pass,
    values: &mut [usize],
    words: &[Atomic<u64>],
) {
    // SAFETY: the first loop fills the first, and `group_scan` the second.
    let (mut ranks, mut scratch) =
        unsafe { (thread.shared_uninit::<u32, TILE>(), thread.shared_uninit::<usize, GROUP>()) };
    let (tile, local) = (pass.tile::<usize, P>(thread, words), thread.local_index());
    #[unroll(5)]
    for round in 0..ITEMS {
        let at = tile * TILE + round * GROUP + local;
        ranks[round * GROUP + local] = u32::from(at < x.len() && predicate.keeps(x[at]));
    }
    thread.barrier();

    let mut kept = 0;
    for item in 0..ITEMS {
        kept += ranks[local * ITEMS + item];
    }
    let (in_tile, total) = group_scan::<usize, WrappingSum, GROUP>(thread, &mut scratch, WrappingSum, kept as usize);
    if !pass.post_total::<usize, P>(thread, values, words, tile, total) {
        return;
    }
    // From here on a rank counts from 1, and is 0 for an element that is dropped.
    let mut rank = in_tile as u32;
    for item in 0..ITEMS {
        rank += ranks[local * ITEMS + item];
        ranks[local * ITEMS + item] *= rank;
    }
    let posts = (values, words);
    let before = pass.look_back::<usize, _, P, GROUP>(thread, &mut scratch, posts, WrappingSum, (tile, total));

    #[unroll(5)]
    for round in 0..ITEMS {
        let rank = ranks[round * GROUP + local] as usize;
        if rank > 0 {
            y[before + rank - 1] = x[tile * TILE + round * GROUP + local];
        }
    }
    if local == 0 && (tile + 1) * TILE >= x.len() {
        count[0] = before + total;
    }
}
