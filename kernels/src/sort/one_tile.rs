//! A whole sort in one launch, for as many keys as one group holds.

use super::Pairs;
use super::digit::{Digit, Digits};
use super::tile::{COUNTERS, GROUP, load_keys, origin, rank};
use crate::prelude::*;
use ambidex_language::SUBGROUP_SIZE;

pub fn run<W: Scalar, V: Element, const ITEMS: usize, const TILE: usize, const ORIGINS: usize>(
    stream: &Stream,
    Pairs { keys, values }: &mut Pairs<W, V>,
    digits: &[Digit],
) -> Result<()> {
    // SAFETY: the kernel writes each element before it reads any.
    let mut spare = unsafe { stream.device().uninit(values.len()) }?;
    stream.launch(GROUP, sort_tile::<W, V, ITEMS, TILE, ORIGINS>(keys, values, &mut spare, Digits::new(digits)))
}

#[kernel(group = GROUP)]
fn sort_tile<W: Scalar, V: Element, const ITEMS: usize, const TILE: usize, const ORIGINS: usize>(
    thread: Thread,
    keys: &mut [W],
    values: &mut [V],
    spare: &mut [V],
    digits: Digits,
) {
    let counters = thread.shared::<Atomic<u32>, COUNTERS>();
    // SAFETY: the places are a permutation, so each is filled.
    let (mut sorted, mut origins) =
        unsafe { (thread.shared_uninit::<W, TILE>(), thread.shared_uninit::<u16, ORIGINS>()) };
    let mut own = load_keys::<W, ITEMS>(keys, digits.all[0], origin::<ITEMS>(thread, 0), SUBGROUP_SIZE);
    let mut own_origins: [u16; ITEMS] = std::array::from_fn(|item| origin::<ITEMS>(thread, item) as u16);
    #[unroll(1)]
    for &digit in &digits.all[..digits.len] {
        rank(
            thread,
            &own,
            digit,
            &counters,
            |_| {},
            |item, place| {
                sorted[place] = own[item];
                if ORIGINS > 1 {
                    origins[place] = own_origins[item];
                }
            },
        );
        thread.barrier();
        #[unroll]
        for item in 0..ITEMS {
            own[item] = sorted[origin::<ITEMS>(thread, item)];
            if ORIGINS > 1 {
                own_origins[item] = origins[origin::<ITEMS>(thread, item)];
            }
        }
        for row in 0..COUNTERS / GROUP {
            counters[row * GROUP + thread.local_index()].store(0);
        }
        thread.barrier();
    }
    for at in (thread.local_index()..keys.len()).step_by(GROUP) {
        keys[at] = sorted[at];
        if ORIGINS > 1 {
            spare[at] = values[usize::from(origins[at])];
        }
    }
    thread.barrier();
    for at in (thread.local_index()..values.len()).step_by(GROUP) {
        values[at] = spare[at];
    }
}
