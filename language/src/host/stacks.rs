//! Coroutine stacks, kept between launches because mapping one costs more than most threads do.

use corosensei::stack::{DefaultStack, Stack, StackPointer};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// Each stack takes two of the process's memory mappings, of which Linux allows about 65,000.
const MOST_KEPT: usize = 16 * 1024;

/// By all devices together.
static KEPT: AtomicUsize = AtomicUsize::new(0);

/// An odd number of cache lines, and about the frame of a thread at a barrier.
const STAGGER: usize = 7 * 64;
/// Windows commits only a stack's top page.
const MOST_GAP: usize = if cfg!(windows) { 2048 } else { 4096 };

/// A stack that starts below its top. If all started at the end of a page, a group's threads would share a few cache sets.
pub(super) struct Staggered {
    whole: DefaultStack,
    base: StackPointer,
}

// SAFETY: it is a part of a stack, with the same guard page, and the gap keeps the alignment.
unsafe impl Stack for Staggered {
    fn base(&self) -> StackPointer {
        self.base
    }

    fn limit(&self) -> StackPointer {
        self.whole.limit()
    }

    #[cfg(windows)]
    fn teb_fields(&self) -> corosensei::stack::StackTebFields {
        self.whole.teb_fields()
    }

    #[cfg(windows)]
    fn update_teb_fields(&mut self, stack_limit: usize, guaranteed_stack_bytes: usize) {
        self.whole.update_teb_fields(stack_limit, guaranteed_stack_bytes);
    }
}

/// A device's spare stacks, by size. They hold on to the pages that kernels have used, and go with the device.
#[derive(Default)]
pub struct StackPool(Mutex<BTreeMap<usize, Vec<Staggered>>>);

impl Drop for StackPool {
    fn drop(&mut self) {
        KEPT.fetch_sub(self.0.get_mut().values().map(Vec::len).sum(), Relaxed);
    }
}

/// A loan of stacks of one size.
pub(super) struct Stacks<'a> {
    pool: &'a StackPool,
    size: usize,
    pub stacks: Vec<Staggered>,
}

impl StackPool {
    /// `None` if the system has no more to give.
    pub(super) fn borrow(&self, count: usize, size: usize) -> Option<Stacks<'_>> {
        let size = size.next_power_of_two();
        let stacks = self.0.lock().get_mut(&size).map(|spare| spare.split_off(spare.len().saturating_sub(count)));
        let mut loan = Stacks { pool: self, size, stacks: stacks.unwrap_or_default() };
        KEPT.fetch_sub(loan.stacks.len(), Relaxed);
        while loan.stacks.len() < count {
            let (whole, gap) = (DefaultStack::new(size).ok()?, loan.stacks.len() * STAGGER % MOST_GAP);
            loan.stacks.push(Staggered { base: StackPointer::new(whole.base().get() - gap)?, whole });
        }
        Some(loan)
    }
}

impl Drop for Stacks<'_> {
    fn drop(&mut self) {
        if KEPT.load(Relaxed) < MOST_KEPT {
            KEPT.fetch_add(self.stacks.len(), Relaxed);
            self.pool.0.lock().entry(self.size).or_default().append(&mut self.stacks);
        }
    }
}
