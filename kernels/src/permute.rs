//! Moves elements to and from the places that indices name.

use crate::check;
use crate::prelude::*;

/// A scatter takes this many elements at a time, so that a 32-bit atomic holds a position among them.
const BATCH: usize = 1 << 31;

/// Sets `y[i]` to `x[indices[i]]`. An index past `x` is a fault.
pub fn gather<T: Element, I: Integer>(
    stream: &Stream,
    x: &Slice<T>,
    indices: &Slice<I>,
    y: &mut Slice<T>,
) -> Result<()> {
    check::length("gather", "y", y.len(), indices.len())?;
    stream.launch(y.len(), gather_each(x, indices, y))
}

/// Sets `y[indices[i]]` to `x[i]`, and leaves the rest of `y`. Of equal indices the last wins. One past `y` is a fault.
pub fn scatter<T: Element, I: Integer>(
    stream: &Stream,
    x: &Slice<T>,
    indices: &Slice<I>,
    y: &mut Slice<T>,
) -> Result<()> {
    check::length("scatter", "indices", indices.len(), x.len())?;
    // SAFETY: the first launch writes each one that an index names, and no other is read.
    let mut winners = unsafe { stream.device().uninit(y.len()) }?;
    stream.as_one_step(|stream| {
        (0..x.len()).step_by(BATCH).try_for_each(|start| {
            let batch = start..x.len().min(start + BATCH);
            let (x, indices) = (x.slice(batch.clone())?, indices.slice(batch)?);
            stream.launch(x.len(), claim(&indices, true, &mut winners))?;
            stream.launch(x.len(), claim(&indices, false, &mut winners))?;
            stream.launch(x.len(), scatter_winners(&x, &indices, &winners, y))
        })
    })
}

#[device]
#[inline(always)]
fn index_at<I: Integer>(indices: &[I], at: usize, len: usize) -> usize {
    let index = indices[at];
    assert!(index.cast::<usize>() < len, "index out of bounds: the len is {len} but `indices[{at}]` is {index}");
    index.cast()
}

#[kernel]
fn gather_each<T: Element, I: Integer>(thread: Thread, x: &[T], indices: &[I], y: &mut [T]) {
    y[thread.index()] = x[index_at(indices, thread.index(), x.len())];
}

/// The first round leaves any claimant in each place, which spares clearing them all. The second leaves the last.
#[kernel]
fn claim<I: Integer>(thread: Thread, indices: &[I], is_first_round: bool, winners: &[Atomic<u32>]) {
    let (winner, own) = (&winners[index_at(indices, thread.index(), winners.len())], thread.index() as u32);
    if is_first_round {
        winner.store(own);
    } else if winner.load() < own {
        winner.fetch_max(own);
    }
}

#[kernel]
fn scatter_winners<T: Element, I: Integer>(thread: Thread, x: &[T], indices: &[I], winners: &[u32], y: &mut [T]) {
    let index = index_at(indices, thread.index(), y.len());
    if winners[index] == thread.index() as u32 {
        y[index] = x[thread.index()];
    }
}
