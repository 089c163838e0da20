//! The accesses of asynchronous copies and products that a group's threads have not yet waited for.

use super::order::ThreadId;
use std::collections::{HashMap, VecDeque};

/// A watched region, and a scalar in it.
type Scalar = (usize, usize);

#[derive(Default)]
pub(super) struct InFlight {
    /// Whether the running thread is in the middle of starting such an operation.
    pub is_starting: bool,
    /// Each thread's batches, oldest first. The last is open.
    batches: HashMap<ThreadId, VecDeque<Vec<Scalar>>>,
}

impl InFlight {
    fn of(&mut self, thread: ThreadId) -> &mut VecDeque<Vec<Scalar>> {
        self.batches.entry(thread).or_insert_with(|| [Vec::new()].into())
    }

    pub fn start(&mut self, thread: ThreadId, scalar: Scalar) {
        self.of(thread).back_mut().expect("one batch is always open").push(scalar);
    }

    pub fn close_batch(&mut self, thread: ThreadId) {
        self.of(thread).push_back(Vec::new());
    }

    /// Gives what has ended once only `pending` closed batches are left.
    pub fn land(&mut self, thread: ThreadId, pending: usize) -> impl Iterator<Item = Scalar> {
        let batches = self.of(thread);
        batches.drain(..(batches.len() - 1).saturating_sub(pending)).flatten()
    }

    pub fn clear(&mut self) {
        self.batches.clear();
    }
}
