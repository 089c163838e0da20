//! Coroutine stacks, kept between launches because mapping one costs more than most threads do.

use corosensei::stack::DefaultStack;
use parking_lot::Mutex;
use std::collections::BTreeMap;

/// Each stack takes two of the process's memory mappings, of which Linux allows about 65,000.
const MOST_KEPT: usize = 16 * 1024;

static SPARE: Mutex<BTreeMap<usize, Vec<DefaultStack>>> = Mutex::new(BTreeMap::new());

/// A loan of stacks of one size.
pub(super) struct Stacks {
    size: usize,
    stacks: Vec<DefaultStack>,
}

impl Stacks {
    /// `None` if the system has no more to give.
    pub fn borrow(count: usize, size: usize) -> Option<Self> {
        let size = size.next_power_of_two();
        let stacks = SPARE.lock().get_mut(&size).map(|spare| spare.split_off(spare.len().saturating_sub(count)));
        let mut loan = Self { size, stacks: stacks.unwrap_or_default() };
        while loan.stacks.len() < count {
            loan.stacks.push(DefaultStack::new(size).ok()?);
        }
        Some(loan)
    }

    pub fn take(&mut self) -> DefaultStack {
        self.stacks.pop().expect("the loan has a stack for each thread of a group")
    }

    pub fn put(&mut self, stack: DefaultStack) {
        self.stacks.push(stack);
    }
}

impl Drop for Stacks {
    fn drop(&mut self) {
        let mut spare = SPARE.lock();
        if spare.values().map(Vec::len).sum::<usize>() < MOST_KEPT {
            spare.entry(self.size).or_default().append(&mut self.stacks);
        }
    }
}
