//! Passes for a GPU whose groups may not wait for each other. Each counts the digits of every tile, scans the counts, and scatters.

use super::digit::{BINS, Digit};
use super::tile::{GROUP, Move, MoveArgs, load_keys, scatter};
use super::{Method, Pairs};
use crate::prelude::*;

pub struct Tiled<const ITEMS: usize, const TILE: usize, const ORIGINS: usize>;

impl<W: Scalar, V: Element, const ITEMS: usize, const TILE: usize, const ORIGINS: usize> Method<W, V>
    for Tiled<ITEMS, TILE, ORIGINS>
{
    const TILE: usize = TILE;

    fn count(stream: &Stream, keys: &Slice<W>, digit: Digit, counts: &mut Slice<u32>) -> Result<()> {
        let tiles = counts.len() / BINS;
        stream.launch(tiles * GROUP, count_tiles::<W, ITEMS>(keys, digit, counts, tiles))
    }

    fn scatter(
        stream: &Stream,
        from: &Pairs<W, V>,
        to: &mut Pairs<W, V>,
        digit: Digit,
        starts: &Slice<u32>,
    ) -> Result<()> {
        let pass = MoveArgs { keys: from.keys, values: from.values, new_keys: to.keys, new_values: to.values, digit };
        stream.launch(starts.len(), scatter_tiles::<W, V, ITEMS, TILE, ORIGINS>(pass, starts, starts.len() / BINS))
    }
}

#[kernel(group = GROUP)]
fn count_tiles<W: Scalar, const ITEMS: usize>(
    thread: Thread,
    keys: &[W],
    digit: Digit,
    counts: &mut [u32],
    tiles: usize,
) {
    let bins = thread.shared::<Atomic<u32>, BINS>();
    let (tile, local) = (thread.group_index(), thread.local_index());
    #[unroll]
    for key in load_keys::<W, ITEMS>(keys, digit, tile * ITEMS * GROUP + local, GROUP) {
        bins[digit.of(key)].fetch_add(1);
    }
    thread.barrier();
    counts[local * tiles + tile] = bins[local].load();
}

#[kernel(group = GROUP)]
fn scatter_tiles<W: Scalar, V: Element, const ITEMS: usize, const TILE: usize, const ORIGINS: usize>(
    thread: Thread,
    pass: Move<'_, W, V>,
    starts: &[u32],
    tiles: usize,
) {
    let start = starts[thread.local_index() * tiles + thread.group_index()];
    scatter::<W, V, ITEMS, TILE, ORIGINS>(thread, pass, thread.group_index(), |_| {}, |_| start);
}
