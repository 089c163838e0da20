//! Decoupled look-back, which tells each tile of a scan what comes before it.
//!
//! A tile posts its *total*, and later its *carry*: all that there is up to its end. What comes before it is the carry
//! of the tile one *window* back, and the totals of those between. A window has a tile for each thread of a group. Since
//! that never depends on which tiles happen to have finished, floats give the same bits on every run.
//!
//! Where groups may wait for each other, one launch does it all. Elsewhere a first launch posts the totals, and then
//! each takes one window, for which all has been posted.

use crate::prelude::*;
use crate::reduce::Operator;
use crate::reduce::group::group_reduce;
use crate::reduce::operator::is_float;

/// How a value passes from one group to another, through `values` and `words`.
#[device]
pub trait Post<S: Element>: 'static {
    const WAITS: bool = true;
    const USES_VALUES: bool = true;

    fn send(thread: Thread, values: &mut [S], words: &[Atomic<u64>], slot: usize, value: S);
    fn receive(thread: Thread, values: &[S], words: &[Atomic<u64>], slot: usize) -> S;
}

/// From one launch to a later one.
pub struct Stored;

#[device]
impl<S: Element> Post<S> for Stored {
    const WAITS: bool = false;

    fn send(_: Thread, values: &mut [S], _: &[Atomic<u64>], slot: usize, value: S) {
        values[slot] = value;
    }

    fn receive(_: Thread, values: &[S], _: &[Atomic<u64>], slot: usize) -> S {
        values[slot]
    }
}

/// Any element, with a word to announce it.
pub struct Announced;

#[device]
impl<S: Element> Post<S> for Announced {
    fn send(thread: Thread, values: &mut [S], words: &[Atomic<u64>], slot: usize, value: S) {
        values[slot] = value;
        thread.fence();
        words[slot].store(1);
    }

    fn receive(thread: Thread, values: &[S], words: &[Atomic<u64>], slot: usize) -> S {
        while words[slot].load() == 0 {}
        thread.fence();
        values[slot]
    }
}

/// An `f32`, or an integer of under 64 bits, inside the word that announces it. That needs no fence.
pub struct Packed;

#[device]
impl<S: Scalar> Post<S> for Packed {
    const USES_VALUES: bool = false;

    fn send(_: Thread, _: &mut [S], words: &[Atomic<u64>], slot: usize, value: S) {
        let bits = if const { is_float::<S>() } { u64::from(value.cast::<f32>().to_bits()) } else { value.cast() };
        words[slot].store(bits << 1 | 1);
    }

    fn receive(_: Thread, _: &[S], words: &[Atomic<u64>], slot: usize) -> S {
        let mut word = 0;
        while word == 0 {
            word = words[slot].load();
        }
        if const { is_float::<S>() } { f32::from_bits((word >> 1) as u32).cast() } else { (word >> 1).cast() }
    }
}

/// What one launch is to do.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Pass {
    tiles: usize,
    first_tile: usize,
    is_for_totals: bool,
}

#[device]
impl Pass {
    /// Groups that wait take their tiles in the order in which they start, so each waits only for running ones.
    pub fn tile<S: Element, P: Post<S>>(self, thread: Thread, words: &[Atomic<u64>]) -> usize {
        if P::WAITS && self.tiles > 1 {
            // SAFETY: it is written before the barrier.
            let mut ticket = unsafe { thread.shared_uninit::<usize, 1>() };
            if thread.local_index() == 0 {
                ticket[0] = words[2 * self.tiles].fetch_add(1) as usize;
            }
            thread.barrier();
            ticket[0]
        } else {
            self.first_tile + thread.group_index()
        }
    }

    /// Posts the tile's total if that is still to do, and tells whether the launch goes on to the tile's elements.
    pub fn post_total<S: Element, P: Post<S>>(
        self,
        thread: Thread,
        values: &mut [S],
        words: &[Atomic<u64>],
        tile: usize,
        total: S,
    ) -> bool {
        if thread.local_index() == 0 && self.tiles > 1 && (P::WAITS || self.is_for_totals) {
            P::send(thread, values, words, tile, total);
        }
        P::WAITS || !self.is_for_totals
    }

    /// All that comes before the tile. `scratch` is as for `group_reduce`, except that each thread may have just read its own.
    pub fn look_back<S: Element, Op: Operator<S>, P: Post<S>, const GROUP: usize>(
        self,
        thread: Thread,
        scratch: &mut [S],
        (values, words): (&mut [S], &[Atomic<u64>]),
        op: Op,
        (tile, total): (usize, S),
    ) -> S {
        let local = thread.local_index();
        let mut earlier = op.identity();
        if tile + local >= GROUP {
            let carries = if local == 0 { self.tiles } else { 0 };
            earlier = P::receive(thread, values, words, carries + tile + local - GROUP);
        }
        let before = group_reduce::<S, Op, GROUP>(thread, scratch, op, earlier);
        if local == 0 && self.tiles > 1 {
            P::send(thread, values, words, self.tiles + tile, op.combine(before, total));
        }
        before
    }
}

pub fn may_wait(stream: &Stream) -> bool {
    let capabilities = stream.device().info().capabilities();
    capabilities.forward_progress && capabilities.atomics_64
}

/// Calls `launch` with the number of threads, the pass, and the posts' memory, as often as the scan needs.
pub fn run_passes<S: Element, P: Post<S>>(
    stream: &Stream,
    tiles: usize,
    group: usize,
    mut launch: impl FnMut(usize, Pass, &mut Slice<S>, &mut Slice<u64>) -> Result<()>,
) -> Result<()> {
    // A single tile posts nothing.
    let slots = if tiles > 1 { 2 * tiles + 1 } else { 0 };
    // SAFETY: a value is received only after it has been sent.
    let mut values = unsafe { stream.device().uninit(if P::USES_VALUES { slots } else { 0 }) }?;
    let mut words = stream.device().zeros(if P::WAITS { slots } else { 0 })?;
    let mut launch = |first_tile, count, is_for_totals| {
        launch(count * group, Pass { tiles, first_tile, is_for_totals }, &mut values, &mut words)
    };
    if P::WAITS {
        return launch(0, tiles, false);
    }
    stream.as_one_step(|_| {
        // No tile needs the last one's total.
        launch(0, tiles.saturating_sub(1), true)?;
        (0..tiles).step_by(group).try_for_each(|first| launch(first, group.min(tiles - first), false))
    })
}
