//! A pass for CPUs and small devices: each thread walks a long tile, with counters of its own.

use super::digit::{BINS, Digit};
use super::{Method, Pairs};
use crate::prelude::*;

const TILE: usize = 1 << 15;

pub struct Serial<const PAIRS: bool>;

impl<W: Scalar, V: Element, const PAIRS: bool> Method<W, V> for Serial<PAIRS> {
    const TILE: usize = TILE;

    fn count(stream: &Stream, keys: &Slice<W>, digit: Digit, counts: &mut Slice<u32>) -> Result<()> {
        stream.launch(counts.len() / BINS, count_serially(keys, digit, counts))
    }

    fn scatter(
        stream: &Stream,
        from: &Pairs<W, V>,
        to: &mut Pairs<W, V>,
        digit: Digit,
        starts: &Slice<u32>,
    ) -> Result<()> {
        let launch = scatter_serially::<W, V, PAIRS>(from.keys, from.values, to.keys, to.values, digit, starts);
        stream.launch(starts.len() / BINS, launch)
    }
}

#[kernel(group = 1)]
fn count_serially<W: Scalar>(thread: Thread, keys: &[W], digit: Digit, counts: &mut [u32]) {
    let mut bins = [0; BINS];
    for at in thread.index() * TILE..keys.len().min((thread.index() + 1) * TILE) {
        bins[digit.of(keys[at])] += 1;
    }
    for bin in 0..BINS {
        counts[bin * thread.grid_size() + thread.index()] = bins[bin];
    }
}

#[kernel(group = 1)]
fn scatter_serially<W: Scalar, V: Element, const PAIRS: bool>(
    thread: Thread,
    keys: &[W],
    values: &[V],
    new_keys: &mut [W],
    new_values: &mut [V],
    digit: Digit,
    starts: &[u32],
) {
    let mut next = [0; BINS];
    for bin in 0..BINS {
        next[bin] = starts[bin * thread.grid_size() + thread.index()];
    }
    for at in thread.index() * TILE..keys.len().min((thread.index() + 1) * TILE) {
        let place = &mut next[digit.of(keys[at])];
        new_keys[*place as usize] = keys[at];
        if PAIRS {
            new_values[*place as usize] = values[at];
        }
        *place += 1;
    }
}
