//! A pass for GPUs: a group sorts its tile by the digit in shared memory, so that it writes runs of neighbours.

use super::digit::{BINS, Digit};
use super::{Method, Pairs, passes_by};
use crate::operators::WrappingSum;
use crate::prelude::*;
use crate::reduce::group::group_scan;
use ambidex_language::SUBGROUP_SIZE;

/// A thread for each digit.
const GROUP: usize = BINS;
const SUBGROUPS: usize = GROUP / SUBGROUP_SIZE;
const COUNTERS: usize = SUBGROUPS * BINS;

/// Each thread has `ITEMS` keys. `TILE` is those of the group, and `ORIGINS` the same if they have values, or else 1.
struct Tiled<const ITEMS: usize, const TILE: usize, const ORIGINS: usize>;

pub fn passes<W: Scalar, V: Element, const PAIRS: bool>(
    stream: &Stream,
    pairs: &mut Pairs<W, V>,
    digits: &[Digit],
) -> Result<()> {
    macro_rules! with_items {
        ($items:literal, $origins:expr) => {
            passes_by::<W, V, Tiled<$items, { $items * GROUP }, { $origins }>>(stream, pairs, digits)
        };
    }
    if const { PAIRS && size_of::<W>() == 8 } {
        with_items!(12, 12 * GROUP)
    } else if PAIRS {
        with_items!(16, 16 * GROUP)
    } else if const { size_of::<W>() == 8 } {
        with_items!(16, 1)
    } else {
        with_items!(22, 1)
    }
}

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
        let kernel = scatter_tiles::<W, V, ITEMS, TILE, ORIGINS>;
        stream.launch(
            starts.len(),
            kernel(from.keys, from.values, to.keys, to.values, digit, starts, starts.len() / BINS),
        )
    }
}

/// The keys at `first`, `first + step` and so on. Any past the end get the highest digit: they then come after all
/// others, move none of them, and are never written out.
#[device]
fn load_keys<W: Scalar, const ITEMS: usize>(keys: &[W], digit: Digit, first: usize, step: usize) -> [W; ITEMS] {
    let (mut own, reach) = ([digit.last_key.cast(); ITEMS], (ITEMS - 1) * step + 1);
    if first + reach <= keys.len() {
        let keys = &keys[first..][..reach];
        #[unroll]
        for item in 0..ITEMS {
            own[item] = keys[item * step];
        }
    } else {
        #[unroll]
        for item in 0..ITEMS {
            own[item] = keys.get(first + item * step).copied().unwrap_or(own[item]);
        }
    }
    own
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
    keys: &[W],
    values: &[V],
    new_keys: &mut [W],
    new_values: &mut [V],
    digit: Digit,
    starts: &[u32],
    tiles: usize,
) {
    // A row for each subgroup: first how many keys with each digit it has met, and then where they go in the tile.
    let counters = thread.shared::<Atomic<u32>, COUNTERS>();
    // SAFETY: the places are a permutation, so each of the first two is filled. `group_scan` fills the third.
    let (mut sorted, mut origins, mut shifts) = unsafe {
        (thread.shared_uninit::<W, TILE>(), thread.shared_uninit::<u16, ORIGINS>(), thread.shared_uninit::<u32, BINS>())
    };
    let (tile, local, lane) = (thread.group_index(), thread.local_index(), thread.lane() as u32);
    let (row, first) =
        (thread.subgroup_index() * BINS, thread.subgroup_index() * ITEMS * SUBGROUP_SIZE + thread.lane());
    let len = (keys.len() - tile * TILE).min(TILE) as u32;
    let own = load_keys::<W, ITEMS>(keys, digit, tile * TILE + first, SUBGROUP_SIZE);
    let start = starts[local * tiles + tile];

    // Each item's counter, above its rank among the keys that the counter has met.
    let mut ranks = [0_u32; ITEMS];
    #[unroll]
    for item in 0..ITEMS {
        let bin = digit.of(own[item]);
        let peers = thread.subgroup_match(bin as u8);
        let (below, last) = ((peers & !(u32::MAX << lane)).count_ones(), 31_u32.wrapping_sub(peers.leading_zeros()));
        let met = if lane == last { counters[row + bin].fetch_add(below + 1) } else { 0 };
        ranks[item] = (((row + bin) as u32) << 16) + thread.subgroup_shuffle(met, last as usize) + below;
    }
    thread.barrier();

    let (mut counts, mut total) = ([0; SUBGROUPS], 0);
    #[unroll]
    for subgroup in 0..SUBGROUPS {
        counts[subgroup] = total;
        total += counters[subgroup * BINS + local].load();
    }
    let (before, _) = group_scan::<u32, WrappingSum, GROUP>(thread, &mut shifts, WrappingSum, total);
    shifts[local] = start.wrapping_sub(before);
    #[unroll]
    for subgroup in 0..SUBGROUPS {
        counters[subgroup * BINS + local].store(before + counts[subgroup]);
    }
    thread.barrier();

    #[unroll]
    for item in 0..ITEMS {
        let place = (counters[(ranks[item] >> 16) as usize % COUNTERS].load() + (ranks[item] & 0xffff))
            .min(TILE as u32 - 1) as usize;
        sorted[place] = own[item];
        if ORIGINS > 1 {
            origins[place] = (first + item * SUBGROUP_SIZE) as u16;
        }
    }
    thread.barrier();

    // The stores may fault, and so would hold back any load that came after them.
    let mut moves = [(W::ZERO, 0); ITEMS];
    #[unroll]
    for item in 0..ITEMS {
        let key = sorted[item * GROUP + local];
        moves[item] = (key, shifts[digit.of(key)].wrapping_add((item * GROUP + local) as u32));
    }
    #[unroll]
    for item in 0..ITEMS {
        let (at, (key, place)) = (item * GROUP + local, moves[item]);
        if at as u32 >= len {
            break;
        }
        new_keys[place as usize] = key;
        if ORIGINS > 1 {
            new_values[place as usize] = values[tile * TILE + usize::from(origins[at])];
        }
    }
}
