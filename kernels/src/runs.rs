//! Runs of equal neighbours. A compaction finds where they start, and they are then segments.

use crate::__private::DevicePartialEq;
use crate::check;
use crate::compact::{Kept, Predicate, select};
use crate::inputs::{Source, Zip, Zipped};
use crate::prelude::*;
use crate::reduce::Operator;
use crate::reduce::segments::{BoundsArgs, Segmented};
use crate::reduce::terms::Terms;
use crate::reduce::tree::waited;

/// Enough to fill a GPU, where only the device knows how much there is to do.
const THREADS: usize = 1 << 20;

/// An element that kernels can compare with `==`.
#[diagnostic::on_unimplemented(note = "put `#[device]` above the type's `#[derive(PartialEq)]`")]
pub trait Key: Element + PartialEq + DevicePartialEq {}

impl<T: Element + PartialEq + DevicePartialEq> Key for T {}

/// Finds the runs of equal neighbours, and gives their number. `values` gets the first of each, and `counts` its length.
///
/// Both must be as long as `x`. The rest of them is left as it was.
pub fn run_lengths<K: Key, I: Integer>(
    stream: &Stream,
    x: &Slice<K>,
    values: &mut Slice<K>,
    counts: &mut Slice<I>,
) -> Result<usize> {
    waited(stream, |runs| run_lengths_into(stream, x, values, counts, runs))
}

/// As [`run_lengths`], with the number in the one element of `runs`, and without waiting.
pub fn run_lengths_into<K: Key, I: Integer>(
    stream: &Stream,
    x: &Slice<K>,
    values: &mut Slice<K>,
    counts: &mut Slice<I>,
    runs: &mut Slice<usize>,
) -> Result<()> {
    check::length("run_lengths", "values", values.len(), x.len())?;
    check::length("run_lengths", "counts", counts.len(), x.len())?;
    check::length("run_lengths", "runs", runs.len(), 1)?;
    check::holds::<I>("run_lengths", "counts", x.len())?;
    stream.as_one_step(|stream| {
        let starts = find_starts::<K, I>(stream, x, values, runs)?;
        stream.launch(x.len().min(THREADS), measure_runs(&starts, runs, counts))
    })
}

/// Combines the elements of `x` in each run of equal keys with an operator, and gives the number of runs. `unique` gets the
/// first key of each, and `y` its result.
///
/// All must be as long as `keys`. The rest of the outputs is left as it was.
pub fn reduce_by_key<K: Key, T: Element>(
    stream: &Stream,
    keys: &Slice<K>,
    x: &Slice<T>,
    unique: &mut Slice<K>,
    y: &mut Slice<T>,
    operator: impl Operator<T>,
) -> Result<usize> {
    waited(stream, |runs| reduce_by_key_into(stream, keys, x, unique, y, runs, operator))
}

/// As [`reduce_by_key`], with the number in the one element of `runs`, and without waiting.
pub fn reduce_by_key_into<K: Key, T: Element>(
    stream: &Stream,
    keys: &Slice<K>,
    x: &Slice<T>,
    unique: &mut Slice<K>,
    y: &mut Slice<T>,
    runs: &mut Slice<usize>,
    operator: impl Operator<T>,
) -> Result<()> {
    for (name, len) in [("x", x.len()), ("unique", unique.len()), ("y", y.len())] {
        check::length("reduce_by_key", name, len, keys.len())?;
    }
    check::length("reduce_by_key", "runs", runs.len(), 1)?;
    stream.as_one_step(|stream| {
        let starts = find_starts::<K, usize>(stream, keys, unique, runs)?;
        let bounds = BoundsArgs { offsets: &starts, count: runs, even_len: 0 };
        operator.enqueue_reduction(Segmented { terms: Terms::elements("reduce_by_key", stream, x)?, bounds, y })
    })
}

/// Where each run starts, and then where the last ends.
fn find_starts<K: Key, I: Integer>(
    stream: &Stream,
    keys: &Slice<K>,
    firsts: &mut Slice<K>,
    runs: &mut Slice<usize>,
) -> Result<Buffer<I>> {
    // SAFETY: only those that `runs` counts are read, and the compaction writes them.
    let mut starts = unsafe { stream.device().uninit(keys.len() + 1) }?;
    let source = Source::<StartsARun<K>>::of(stream, keys)?;
    select(stream, &source, IsTrue, Kept { elements: firsts, indices: &mut starts, count: runs })?;
    Ok(starts)
}

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct StartsARun<K>(K);

#[device]
impl<K: Key> Zip for StartsARun<K> {
    type A = K;
    type B = u8;
    type C = u8;
    type D = u8;
    type Item = bool;

    const COLUMNS: usize = 1;

    fn item(inputs: Zipped<'_, Self>, at: usize) -> bool {
        (at == 0) | (inputs.a[at.saturating_sub(1)] != inputs.a[at])
    }

    fn items<const N: usize>(inputs: Zipped<'_, Self>, start: usize) -> [bool; N] {
        let (before, keys) = (inputs.a[start.saturating_sub(1)], inputs.a.load_wide::<N>(start));
        std::array::from_fn(|at| if at == 0 { (start == 0) | (before != keys[0]) } else { keys[at - 1] != keys[at] })
    }
}

#[derive(Clone, Copy, Element)]
struct IsTrue;

#[device]
impl Predicate<bool> for IsTrue {
    fn keeps(self, x: bool) -> bool {
        x
    }
}

#[kernel]
fn measure_runs<I: Integer>(thread: Thread, starts: &[I], runs: &usize, counts: &mut [I]) {
    for run in (thread.index()..*runs).step_by(thread.grid_size()) {
        counts[run] = starts[run + 1].wrapping_sub(starts[run]);
    }
}
