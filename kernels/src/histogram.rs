//! Counts the items in each bin. Rows of 32-bit tallies, each for too few items to overflow, are added up at the end.

use crate::fallback::if_it_fits;
use crate::inputs::{Inputs, Source, Zip, Zipped};
use crate::map::Map;
use crate::prelude::*;

const GROUP: usize = 256;
const PIECE: usize = 8;
const SHARED_BINS: usize = 4096;
/// Enough to fill a GPU. Each one more adds all its bins to the whole.
const GROUPS: usize = 1024;
/// The items of a GPU's thread that has no shared memory.
const RUN: usize = 16;
/// A GPU's row is for the runs or tiles that start among this many items.
const ROW: usize = 1 << 30;

/// Sets `counts[bin]` to the number of inputs that `bin_of` gives that bin for.
///
/// A bin past `counts` is a fault, and so is a count that does not fit.
pub fn histogram<T, Bin: Integer, Count: Integer>(
    stream: &Stream,
    inputs: impl Inputs<Item = T>,
    counts: &mut Slice<Count>,
    bin_of: impl Map<T, Bin>,
) -> Result<()> {
    count_bins(stream, &inputs.source("histogram", stream)?, counts, bin_of)
}

pub(crate) fn count_bins<Z: Zip, Bin: Integer, Count: Integer>(
    stream: &Stream,
    source: &Source<Z>,
    counts: &mut Slice<Count>,
    bin_of: impl Map<Z::Item, Bin>,
) -> Result<()> {
    let (len, bins, is_gpu) = (source.count(), counts.len(), stream.device().info().kind().is_gpu());
    // A CPU's thread has a row of its own, which is then a small part of its work.
    let row = if is_gpu { ROW } else { bins.saturating_mul(4).clamp(1 << 16, ROW) };
    let mut tallies = stream.device().zeros(len.div_ceil(row).saturating_mul(bins))?;
    stream.as_one_step(|stream| {
        if is_gpu {
            let tile = (len / GROUPS).clamp(4 * GROUP * PIECE, ROW).next_multiple_of(GROUP * PIECE);
            let in_tiles = (bins <= SHARED_BINS).then(|| {
                stream
                    .launch(len.div_ceil(tile) * GROUP, tally_tiles(source.args(), bin_of, [bins, tile], &mut tallies))
            });
            in_tiles.and_then(if_it_fits).unwrap_or_else(|| {
                stream.launch(len.div_ceil(RUN), tally_runs(source.args(), bin_of, bins, &mut tallies))
            })?;
        } else {
            stream.launch(len.div_ceil(row), tally_serially(source.args(), bin_of, [bins, row], &mut tallies))?;
        }
        stream.launch(bins, add_tallies(&tallies, counts))
    })
}

#[device]
#[inline(always)]
fn checked<Bin: Integer>(bin: Bin, bins: usize) -> usize {
    assert!(bin.cast::<usize>() < bins, "a bin is {bin}, but `counts` has {bins} elements");
    bin.cast()
}

#[kernel(group = GROUP)]
fn tally_tiles<Z: Zip, Bin: Integer, F: Map<Z::Item, Bin>>(
    thread: Thread,
    inputs: Zipped<'_, Z>,
    bin_of: F,
    [bins, tile]: [usize; 2],
    tallies: &[Atomic<u32>],
) {
    let (own, bins) = (thread.shared::<Atomic<u32>, SHARED_BINS>(), bins.min(SHARED_BINS));
    let (start, local) = (thread.group_index() * tile, thread.local_index());
    let end = inputs.count().min(start + tile);
    let pieces_end = end - end % PIECE;
    for at in (start + local * PIECE..pieces_end).step_by(GROUP * PIECE) {
        #[unroll]
        for item in Z::items::<PIECE>(inputs, at) {
            own[checked(bin_of.apply(item), bins)].fetch_add(1);
        }
    }
    if pieces_end + local < end {
        own[checked(bin_of.apply(Z::item(inputs, pieces_end + local)), bins)].fetch_add(1);
    }
    thread.barrier();
    for bin in (local..bins).step_by(GROUP) {
        let tally = own[bin].load();
        if tally > 0 {
            tallies[start / ROW * bins + bin].fetch_add(tally);
        }
    }
}

/// Neighbours in one bin share an addition, as those to one address take turns.
#[kernel]
fn tally_runs<Z: Zip, Bin: Integer, F: Map<Z::Item, Bin>>(
    thread: Thread,
    inputs: Zipped<'_, Z>,
    bin_of: F,
    bins: usize,
    tallies: &[Atomic<u32>],
) {
    let start = thread.index() * RUN;
    let (row, mut latest, mut tally) = (&tallies[start / ROW * bins..], 0, 0);
    for at in start..inputs.count().min(start + RUN) {
        let bin = checked(bin_of.apply(Z::item(inputs, at)), bins);
        if bin != latest && tally > 0 {
            row[latest].fetch_add(tally);
            tally = 0;
        }
        (latest, tally) = (bin, tally + 1);
    }
    row[latest].fetch_add(tally);
}

#[kernel(group = 1)]
fn tally_serially<Z: Zip, Bin: Integer, F: Map<Z::Item, Bin>>(
    thread: Thread,
    inputs: Zipped<'_, Z>,
    bin_of: F,
    [bins, run]: [usize; 2],
    tallies: &mut [u32],
) {
    let row = &mut tallies[thread.index() * bins..][..bins];
    for at in thread.index() * run..inputs.count().min((thread.index() + 1) * run) {
        row[checked(bin_of.apply(Z::item(inputs, at)), bins)] += 1;
    }
}

#[kernel]
fn add_tallies<Count: Integer>(thread: Thread, tallies: &[u32], counts: &mut [Count]) {
    let bin = thread.index();
    let count: u64 = (bin..tallies.len()).step_by(counts.len()).map(|at| u64::from(tallies[at])).sum();
    assert!(count <= Count::MAX.cast(), "the count of bin {bin} is {count}, which overflows its type: use a wider one");
    counts[bin] = count.cast();
}
