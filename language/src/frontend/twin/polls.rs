//! Counts a thread's atomic operations, to tell when it has been at them for long enough that it may be waiting.
//!
//! The count is no part of a twin's frame, which a closure takes from where it is written, not from the loop that calls it.

use std::cell::Cell;

/// How many atomic operations a thread makes before the next in its group has a turn.
pub(crate) const POLLS_IN_A_TURN: u64 = 256;

#[derive(Clone, Copy)]
pub(crate) struct Polls {
    count: u64,
    /// The count from which the innermost [`OpenLoop`] has gone on for long.
    long_from: u64,
}

thread_local! {
    /// Those of the thread that runs. The scheduler keeps the others'.
    pub(crate) static POLLS: Cell<Polls> = const { Cell::new(Polls::NONE) };
}

impl Polls {
    pub const NONE: Self = Self { count: 0, long_from: u64::MAX };

    #[inline(always)]
    pub fn is_turn_over(self) -> bool {
        self.count.is_multiple_of(POLLS_IN_A_TURN)
    }

    /// If the thread is in a loop that has gone on for long, a number that lasts until it leaves.
    #[inline(always)]
    pub fn long_loop(self) -> Option<u64> {
        (self.count >= self.long_from).then_some(self.long_from)
    }
}

/// Counts an atomic operation, and tells whether the scheduler is to see it.
#[inline(always)]
pub(crate) fn may_be_waiting() -> bool {
    let polls = Polls { count: POLLS.get().count.wrapping_add(1), ..POLLS.get() };
    POLLS.set(polls);
    polls.is_turn_over() || polls.long_loop().is_some()
}

/// Lasts as long as a loop that may not end by itself.
pub struct OpenLoop {
    outer_long_from: u64,
}

impl OpenLoop {
    #[inline]
    pub fn enter() -> Self {
        let outer = POLLS.get();
        POLLS.set(Polls { long_from: outer.count.wrapping_add(POLLS_IN_A_TURN), ..outer });
        Self { outer_long_from: outer.long_from }
    }

    #[inline(always)]
    pub fn over(items: &impl Iterator) -> Option<Self> {
        if items.size_hint().1.is_none() { Some(Self::enter()) } else { None }
    }
}

impl Drop for OpenLoop {
    #[inline]
    fn drop(&mut self) {
        POLLS.set(Polls { long_from: self.outer_long_from, ..POLLS.get() });
    }
}
