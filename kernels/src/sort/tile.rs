//! What every sort on a GPU does with a tile: a group orders it by one digit in shared memory, so that it writes runs of neighbours.
//!
//! Each thread has `ITEMS` keys. `TILE` is those of the group, and `ORIGINS` the same if they have values, or else 1.

use super::digit::{BINS, Digit};
use crate::prelude::*;
use ambidex_language::SUBGROUP_SIZE;

/// A thread for each digit.
pub const GROUP: usize = BINS;
const SUBGROUPS: usize = GROUP / SUBGROUP_SIZE;
/// A row for each subgroup: first how many keys with each digit it has met, and then where they go in the tile.
pub const COUNTERS: usize = SUBGROUPS * BINS;
/// So many loads of values overlap.
const VALUES_AT_ONCE: usize = 4;
/// Values of up to so many bytes pass through shared memory, as keys do. Larger ones would not fit, and are gathered.
const LARGEST_STAGED: usize = 4;

/// One pass's input and output.
#[derive(Arguments)]
pub struct Move<'a, W: Scalar, V: Element> {
    pub keys: &'a [W],
    pub values: &'a [V],
    pub new_keys: &'a mut [W],
    pub new_values: &'a mut [V],
    pub digit: Digit,
}

/// The keys at `first`, `first + step` and so on. Any past the end get the highest digit: they then come after all
/// others, move none of them, and are never written out.
#[device]
pub fn load_keys<W: Scalar, const ITEMS: usize>(keys: &[W], digit: Digit, first: usize, step: usize) -> [W; ITEMS] {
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

/// Where in the tile an item of this thread's comes from.
#[device]
pub fn origin<const ITEMS: usize>(thread: Thread, item: usize) -> usize {
    (thread.subgroup_index() * ITEMS + item) * SUBGROUP_SIZE + thread.lane()
}

/// Calls `place` with each item and its place in the digit's order. Gives, for the thread's own digit, how many keys come
/// before it and how many have it. `counted` gets the latter as soon as it is known. The counters are zero.
#[device]
pub fn rank<W: Scalar, const ITEMS: usize>(
    thread: Thread,
    own: &[W; ITEMS],
    digit: Digit,
    counters: &[Atomic<u32>],
    counted: impl FnOnce(u32),
    mut place: impl FnMut(usize, usize),
) -> [u32; 2] {
    let (local, lane, row) = (thread.local_index(), thread.lane() as u32, thread.subgroup_index() * BINS);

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
    counted(total);
    let before = thread.group_exclusive_sum(total);
    #[unroll]
    for subgroup in 0..SUBGROUPS {
        counters[subgroup * BINS + local].store(before + counts[subgroup]);
    }
    thread.barrier();

    #[unroll]
    for item in 0..ITEMS {
        let at = counters[(ranks[item] >> 16) as usize % COUNTERS].load() + (ranks[item] & 0xffff);
        place(item, at.min((ITEMS * GROUP - 1) as u32) as usize);
    }
    [before, total]
}

/// Moves a tile's keys and values. Given how many of them have the thread's digit, `start` says where the first of those goes.
#[device]
pub fn scatter<W: Scalar, V: Element, const ITEMS: usize, const TILE: usize, const ORIGINS: usize>(
    thread: Thread,
    Move { keys, values, new_keys, new_values, digit }: Move<'_, W, V>,
    tile: usize,
    counted: impl FnOnce(u32),
    start: impl FnOnce(u32) -> u32,
) {
    let counters = thread.shared::<Atomic<u32>, COUNTERS>();
    // SAFETY: the places are a permutation, so the first is filled. Each thread has one of the second.
    let (mut sorted, mut shifts) = unsafe { (thread.shared_uninit::<W, TILE>(), thread.shared_uninit::<u32, BINS>()) };
    let (local, len, mut places) = (thread.local_index(), (keys.len() - tile * TILE).min(TILE), [0; ITEMS]);
    let own = load_keys::<W, ITEMS>(keys, digit, tile * TILE + origin::<ITEMS>(thread, 0), SUBGROUP_SIZE);
    let [before, count] = rank(thread, &own, digit, &counters, counted, |item, place| {
        (sorted[place], places[item]) = (own[item], place);
    });
    let values = &values[if const { ORIGINS == 1 } { 0..0 } else { tile * TILE..tile * TILE + len }];
    assert!(len > 0);
    // SAFETY: it has `len` values, if any are read.
    let value = |at: usize| unsafe { *values.get_unchecked(clamped(at as u32, len)) };
    if const { ORIGINS == 1 } {
        shifts[local] = start(count).wrapping_sub(before);
        write_keys::<W, ITEMS>(thread, &sorted, &shifts, digit, len, new_keys);
    } else if const { size_of::<V>() <= LARGEST_STAGED } {
        // SAFETY: as for the keys.
        let mut staged = unsafe { thread.shared_uninit::<V, ORIGINS>() };
        // They arrive while `start` waits.
        let own: [V; ITEMS] = std::array::from_fn(|item| value(origin::<ITEMS>(thread, item)));
        shifts[local] = start(count).wrapping_sub(before);
        #[unroll]
        for item in 0..ITEMS {
            staged[places[item]] = own[item];
        }
        let destinations = write_keys::<W, ITEMS>(thread, &sorted, &shifts, digit, len, new_keys);
        write_values(thread, |place| staged[place], destinations, len, new_values);
    } else {
        // SAFETY: as for the keys.
        let mut origins = unsafe { thread.shared_uninit::<u16, ORIGINS>() };
        #[unroll]
        for item in 0..ITEMS {
            origins[places[item]] = origin::<ITEMS>(thread, item) as u16;
        }
        shifts[local] = start(count).wrapping_sub(before);
        let destinations = write_keys::<W, ITEMS>(thread, &sorted, &shifts, digit, len, new_keys);
        write_values(thread, |place| value(origins[place].into()), destinations, len, new_values);
    }
}

/// The index, if it is below a positive `len`. No index here is greater, but this costs a tenth as much as a check that it is not.
#[device]
fn clamped(index: u32, len: usize) -> usize {
    index.min(len.wrapping_sub(1) as u32) as usize
}

/// Waits for the group, and gives where the thread's keys went. A digit's shift takes a place in the tile to one in the output.
#[device]
fn write_keys<W: Scalar, const ITEMS: usize>(
    thread: Thread,
    sorted: &[W],
    shifts: &[u32],
    digit: Digit,
    len: usize,
    new_keys: &mut [W],
) -> [u32; ITEMS] {
    thread.barrier();
    assert!(!new_keys.is_empty());
    let place = |item: usize| item * GROUP + thread.local_index();
    let keys: [W; ITEMS] = std::array::from_fn(|item| sorted[place(item)]);
    let destinations = std::array::from_fn(|item| shifts[digit.of(keys[item])].wrapping_add(place(item) as u32));
    #[unroll]
    for item in 0..ITEMS {
        if (place(item) as u32) < len as u32 {
            // SAFETY: it is not empty.
            unsafe { *new_keys.get_unchecked_mut(clamped(destinations[item], new_keys.len())) = keys[item] };
        }
    }
    destinations
}

#[device]
fn write_values<V: Element, const ITEMS: usize>(
    thread: Thread,
    value_at: impl Fn(usize) -> V,
    destinations: [u32; ITEMS],
    len: usize,
    new_values: &mut [V],
) {
    assert!(!new_values.is_empty());
    let place = |item: usize| item * GROUP + thread.local_index();
    #[unroll]
    for batch in 0..ITEMS.div_ceil(VALUES_AT_ONCE) {
        let loaded: [V; VALUES_AT_ONCE] =
            std::array::from_fn(|at| value_at(place((batch * VALUES_AT_ONCE + at).min(ITEMS - 1))));
        #[unroll]
        for at in 0..VALUES_AT_ONCE {
            let item = batch * VALUES_AT_ONCE + at;
            if item < ITEMS && (place(item) as u32) < len as u32 {
                // SAFETY: it is not empty.
                unsafe { *new_values.get_unchecked_mut(clamped(destinations[item], new_values.len())) = loaded[at] };
            }
        }
    }
}
