//! The bytes that the host, or work that the engine cannot see, is using.
//!
//! A borrow keeps a program's calls away from them, but a graph needs none to reach its memory.

use super::{Access, AccessMode, Engine, Space, State, refuse_in_capture, steps::step_of_thread};
use crate::{Error, Result};
use iset::IntervalMap;
use std::ops::Range;

/// An allocation's loans, counted for each range, which is never empty. A program may hold a guard on every element,
/// so nothing here goes through them all.
#[derive(Default)]
pub(super) struct Loans {
    read: IntervalMap<usize, usize>,
    written: IntervalMap<usize, usize>,
}

impl Loans {
    fn counts(&mut self, mode: AccessMode) -> &mut IntervalMap<usize, usize> {
        if mode == AccessMode::Read { &mut self.read } else { &mut self.written }
    }

    fn begin(&mut self, range: Range<usize>, mode: AccessMode) {
        *self.counts(mode).entry(range).or_insert(0) += 1;
    }

    fn end(&mut self, range: Range<usize>, mode: AccessMode) {
        match self.counts(mode).get_mut(range.clone()) {
            Some(count @ 2..) => *count -= 1,
            _ => _ = self.counts(mode).remove(range),
        }
    }

    /// How some of the bytes are lent, if that conflicts with the access.
    fn conflict(&self, range: Range<usize>, mode: AccessMode) -> Option<AccessMode> {
        if self.written.has_overlap(range.clone()) {
            Some(AccessMode::Update)
        } else {
            (mode != AccessMode::Read && self.read.has_overlap(range)).then_some(AccessMode::Read)
        }
    }
}

impl Engine {
    /// Waits until the host may use some pinned bytes, and gives their address. Unless that fails, or there are none,
    /// they are the host's until [`end_loan`](Self::end_loan).
    pub(crate) fn lend_to_host(&self, access: Access) -> Result<Option<*mut u8>> {
        let mut state = self.lock();
        refuse_in_capture("give the host pinned memory")?;
        if access.span.bytes == 0 {
            return self.report_fault(state).map(|()| None);
        }
        self.claim(&mut state, step_of_thread(), access);
        // First, so that no graph gets in during the wait.
        state.begin_loan(access);
        let pointer = self.wait_for_host(&mut state, access).inspect_err(|_| state.end_loan(access))?;
        self.report_fault(state).map(|()| Some(pointer)).inspect_err(|_| self.end_loan(access))
    }

    pub(crate) fn end_loan(&self, access: Access) {
        if access.span.bytes > 0 {
            self.lock().end_loan(access);
        }
    }
}

impl State {
    pub(super) fn begin_loan(&mut self, Access { span, mode }: Access) {
        self.allocations[span.allocation].loans.get_or_insert_default().begin(span.range(), mode);
    }

    pub(super) fn end_loan(&mut self, Access { span, mode }: Access) {
        if let Some(loans) = &mut self.allocations[span.allocation].loans {
            loans.end(span.range(), mode);
        }
    }

    /// Refuses a graph's access that conflicts with a loan.
    pub(super) fn check_loans(&self, Access { span, mode }: Access) -> Result<()> {
        let allocation = &self.allocations[span.allocation];
        let Some(lent) = allocation.loans.as_ref().and_then(|loans| loans.conflict(span.range(), mode)) else {
            return Ok(());
        };
        let (way, work) = if lent == AccessMode::Read { ("read", "writes") } else { ("write", "uses") };
        let reason = match allocation.block.space() {
            Space::Pinned => format!("the host holds a `{way}` guard on pinned memory that the graph {work}"),
            Space::Device => format!("a buffer that it {work} is lent, for other code or another device to {way}"),
        };
        Err(Error::Graph(format!("cannot replay the graph while {reason}")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conflicts_are_those_of_a_plain_list() {
        let (mut loans, mut list) = (Loans::default(), Vec::new());
        let mut seed = 1_u64;
        let mut random = |below: usize| {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (seed >> 33) as usize % below
        };
        for round in 0..40_000 {
            let (start, mode) = (random(300), [AccessMode::Read, AccessMode::Read, AccessMode::Update][random(3)]);
            let range = start..start + 1 + random(3) * random(3);
            let is_lent = |way| {
                list.iter()
                    .any(|(lent, how): &(Range<usize>, _)| *how == way && lent.start < range.end && start < lent.end)
            };
            let expected = [AccessMode::Update, AccessMode::Read].into_iter().find(|&way| is_lent(way));
            let expected = expected.filter(|&way| way != AccessMode::Read || mode != AccessMode::Read);
            assert_eq!(loans.conflict(range.clone(), mode), expected);

            // The list grows and shrinks by turns.
            if list.is_empty() || random(4) < [3, 1][round / 400 % 2] {
                loans.begin(range.clone(), mode);
                list.push((range, mode));
            } else {
                let (range, mode) = list.swap_remove(random(list.len()));
                loans.end(range, mode);
            }
        }
    }
}
