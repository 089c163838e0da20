//! The asynchronous copies that a group's threads have not yet waited for.

use super::order::ThreadId;
use std::collections::{HashMap, VecDeque};

/// A watched region, and a scalar in it.
type Destination = (usize, usize);

#[derive(Default)]
pub(super) struct PendingCopies {
    /// Whether the running thread is in the middle of starting a copy.
    pub is_copying: bool,
    /// Each thread's batches, oldest first. The last is open.
    batches: HashMap<ThreadId, VecDeque<Vec<Destination>>>,
}

impl PendingCopies {
    fn of(&mut self, thread: ThreadId) -> &mut VecDeque<Vec<Destination>> {
        self.batches.entry(thread).or_insert_with(|| [Vec::new()].into())
    }

    pub fn start(&mut self, thread: ThreadId, destination: Destination) {
        self.of(thread).back_mut().expect("one batch is always open").push(destination);
    }

    /// Closes the open batch, and gives what has arrived once only `pending` are left.
    pub fn land(&mut self, thread: ThreadId, pending: usize) -> impl Iterator<Item = Destination> {
        let batches = self.of(thread);
        let landed = batches.len().saturating_sub(pending);
        batches.push_back(Vec::new());
        batches.drain(..landed).flatten()
    }

    pub fn clear(&mut self) {
        self.batches.clear();
    }
}
