//! The one-sweep sort, for a GPU whose groups may wait for each other. One launch counts every digit of all the keys, and then
//! each pass is one launch, in which a tile finds its starts by decoupled look-back.
//!
//! For each digit, a tile posts its own count, and later where its keys end.

use super::digit::{BINS, Digit, Digits, MOST_DIGITS};
use super::tile::{GROUP, Move, MoveArgs, load_keys, scatter};
use super::{Pairs, alternate};
use crate::prelude::*;

/// A post has one of these above its number.
const IS_COUNT: u32 = 1 << 30;
const IS_END: u32 = 1 << 31;
/// With the padding of its last tile, so many keys still fit under those.
pub const MOST_KEYS: usize = (1 << 30) - (1 << 16);
const COUNTING_GROUPS_PER_UNIT: usize = 4;
/// How many earlier tiles' posts are read at once.
const LOOK_BACK: usize = 4;

pub fn run<W: Scalar, V: Element, const ITEMS: usize, const TILE: usize, const ORIGINS: usize>(
    stream: &Stream,
    pairs: &mut Pairs<W, V>,
    digits: &[Digit],
) -> Result<()> {
    let (device, tiles) = (stream.device(), pairs.keys.len().div_ceil(TILE));
    // Two sets of posts take turns, each with a ticket counter after it. A launch clears those of the next.
    let (mut counts, set) = (device.zeros(MOST_DIGITS * BINS)?, tiles * BINS + 1);
    // SAFETY: each set is cleared before it is read.
    let mut posts = unsafe { [device.uninit(set)?, device.uninit(set)?] };
    let groups = tiles.min(COUNTING_GROUPS_PER_UNIT * device.info().compute_units().unwrap_or(1) as usize);
    stream.launch(
        groups * GROUP,
        count_digits::<W, ITEMS>(pairs.keys, Digits::new(digits), &mut counts, &mut posts[0]),
    )?;
    alternate(stream, pairs, digits, |at, from, to| {
        let pass = MoveArgs {
            keys: from.keys,
            values: from.values,
            new_keys: to.keys,
            new_values: to.values,
            digit: digits[at],
        };
        let ([own, next], counts) = (&mut posts, counts.slice(at * BINS..(at + 1) * BINS)?);
        stream.launch(tiles * GROUP, sweep::<W, V, ITEMS, TILE, ORIGINS>(pass, &counts, own, next))?;
        posts.reverse();
        Ok(())
    })
}

/// The padding adds to the highest digits, which no start depends on.
#[kernel(group = GROUP)]
fn count_digits<W: Scalar, const ITEMS: usize>(
    thread: Thread,
    keys: &[W],
    digits: Digits,
    counts: &[Atomic<u32>],
    posts: &mut [u32],
) {
    let (bins, local) = (thread.shared::<Atomic<u32>, { MOST_DIGITS * BINS }>(), thread.local_index());
    #[unroll(1)]
    for tile in (thread.group_index()..posts.len() / BINS).step_by(thread.group_count_x()) {
        let own = load_keys::<W, ITEMS>(keys, digits.all[0], tile * ITEMS * GROUP + local, GROUP);
        #[unroll]
        for pass in 0..size_of::<W>() {
            if pass < digits.len {
                #[unroll]
                for key in own {
                    bins[pass * BINS + digits.all[pass].of(key)].fetch_add(1);
                }
            }
        }
        clear(thread, posts, tile);
    }
    thread.barrier();
    #[unroll]
    for pass in 0..size_of::<W>() {
        counts[pass * BINS + local].fetch_add(bins[pass * BINS + local].load());
    }
}

#[device]
fn clear(thread: Thread, posts: &mut [u32], tile: usize) {
    posts[tile * BINS + thread.local_index()] = 0;
    if tile == 0 && thread.local_index() == 0 {
        posts[posts.len() - 1] = 0;
    }
}

/// Where the keys with this digit end, in all the tiles before one.
#[device]
fn look_back(posts: &[Atomic<u32>], bin: usize, mut tile: usize) -> u32 {
    let mut sum = 0_u32;
    // The first tile posts only its end, so nothing before it is used.
    loop {
        let read: [u32; LOOK_BACK] =
            std::array::from_fn(|back| posts[tile.saturating_sub(back + 1) * BINS + bin].load());
        #[unroll]
        for post in read {
            if post == 0 {
                break;
            }
            (sum, tile) = (sum.wrapping_add(post % IS_COUNT), tile.wrapping_sub(1));
            if post >= IS_END {
                return sum;
            }
        }
    }
}

#[kernel(group = GROUP)]
fn sweep<W: Scalar, V: Element, const ITEMS: usize, const TILE: usize, const ORIGINS: usize>(
    thread: Thread,
    pass: Move<'_, W, V>,
    counts: &[u32],
    posts: &[Atomic<u32>],
    next_posts: &mut [u32],
) {
    // SAFETY: it is written before the barrier.
    let mut ticket = unsafe { thread.shared_uninit::<u32, 1>() };
    let bin = thread.local_index();
    // Groups take their tiles in the order in which they start, so each waits only for running ones.
    if bin == 0 {
        ticket[0] = posts[posts.len() - 1].fetch_add(1);
    }
    thread.barrier();
    let tile = ticket[0] as usize;
    let first = if tile == 0 { thread.group_exclusive_sum(counts[bin]) } else { 0 };
    let post = &posts[tile * BINS + bin];
    let counted = |count: u32| post.store(if tile == 0 { IS_END | (first + count) } else { IS_COUNT | count });
    scatter::<W, V, ITEMS, TILE, ORIGINS>(thread, pass, tile, counted, |count| {
        let start = if tile == 0 { first } else { look_back(posts, bin, tile) };
        post.store(IS_END | (start + count));
        start
    });
    clear(thread, next_posts, tile);
}
