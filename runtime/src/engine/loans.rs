//! The bytes that the host, or work that the engine cannot see, is using.
//!
//! A borrow keeps a program's calls away from them, but a graph needs none to reach its memory.

use super::{Access, Engine, Space, State, Touch, refuse_in_capture, steps::step_of_thread};
use crate::{Error, Result};
use std::ops::Range;

impl Engine {
    /// Waits until the host may use some pinned bytes, and gives their address. Unless that fails, or there are none,
    /// they are the host's until [`end_loan`](Self::end_loan).
    pub(crate) fn lend_to_host(&self, touch: Touch) -> Result<Option<*mut u8>> {
        let mut state = self.lock();
        refuse_in_capture("give the host pinned memory")?;
        if touch.span.bytes == 0 {
            return self.report_fault(state).map(|()| None);
        }
        self.claim(&mut state, step_of_thread(), touch);
        // First, so that no graph gets in during the wait.
        state.begin_loan(touch);
        let pointer = self.wait_for_host(&mut state, touch).inspect_err(|_| state.end_loan(touch))?;
        self.report_fault(state).map(|()| Some(pointer)).inspect_err(|_| self.end_loan(touch))
    }

    pub(crate) fn end_loan(&self, touch: Touch) {
        if touch.span.bytes > 0 {
            self.lock().end_loan(touch);
        }
    }
}

impl State {
    pub(super) fn begin_loan(&mut self, Touch { span, access }: Touch) {
        self.allocations[span.allocation].loans.push((span.range(), access));
    }

    pub(super) fn end_loan(&mut self, Touch { span, access }: Touch) {
        let loans = &mut self.allocations[span.allocation].loans;
        loans.iter().rposition(|loan| *loan == (span.range(), access)).map(|at| loans.swap_remove(at));
    }

    /// Refuses a graph's touch that conflicts with a loan.
    pub(super) fn check_loans(&self, Touch { span, access }: Touch) -> Result<()> {
        let allocation = &self.allocations[span.allocation];
        let overlaps = |range: &Range<usize>| range.start < span.range().end && span.offset < range.end;
        let conflicts = |lent| lent != Access::Read || access != Access::Read;
        let Some(&(_, lent)) = allocation.loans.iter().find(|(range, lent)| overlaps(range) && conflicts(*lent)) else {
            return Ok(());
        };
        let (way, work) = if lent == Access::Read { ("read", "writes") } else { ("write", "uses") };
        let reason = match allocation.block.space() {
            Space::Pinned => format!("the host holds a `{way}` guard on pinned memory that the graph {work}"),
            Space::Device => format!("a buffer that it {work} is lent, for other code or another device to {way}"),
        };
        Err(Error::Graph(format!("cannot replay the graph while {reason}")))
    }
}
