//! Enqueues a command after everything that it conflicts with.
//!
//! The common path is kept short and together. The driver's code pushes ours out of the cache, so a launch pays for
//! each instruction of it.

use super::{
    AccessMode, Caller, Engine, Locked, Marker, Sink, Span, State, StreamId,
    capture::RecordedCommand,
    uses::{Use, Uses},
};
use crate::{Result, observe::Work};
use ambidex_backends::{Address, BackendResult, Pattern, StreamHandle};
use smallvec::SmallVec;
use std::sync::Arc;

/// A command's use of some bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Access {
    pub(crate) span: Span,
    pub(crate) mode: AccessMode,
}

impl Engine {
    /// Has `describe` give its sink one command, which is captured or else enqueued after all that conflicts with
    /// `accesses`. None of them is empty. If this fails, the memory reads as it did before.
    #[inline]
    pub(crate) fn submit(
        &self,
        state: &mut Locked<'_>,
        caller: Caller,
        work: Work<'_>,
        accesses: impl Iterator<Item = Access> + Clone,
        may_fault: bool,
        describe: impl FnOnce(&State, Sink<'_>) -> BackendResult<()>,
    ) -> Result<()> {
        if caller.is_capturing() {
            return self.submit_to_capture(state, caller, work, accesses, may_fault, describe);
        }
        let enqueue = |state: &State, stream| describe(state, Sink::Driver(&*self.backend, stream));
        self.submit_now(state, caller, work, accesses, may_fault, enqueue)
    }

    #[cold]
    fn submit_to_capture(
        &self,
        state: &mut Locked<'_>,
        caller: Caller,
        work: Work<'_>,
        accesses: impl Iterator<Item = Access> + Clone,
        may_fault: bool,
        describe: impl FnOnce(&State, Sink<'_>) -> BackendResult<()>,
    ) -> Result<()> {
        let mut command = None;
        self.place_all(state, caller.stream, accesses.clone())?;
        describe(state, Sink::Capture(&mut command))?;
        state.capture(
            caller,
            &accesses.collect::<Vec<_>>(),
            command.map(|command| RecordedCommand::new(work, may_fault, command)),
        )
    }

    /// As [`submit`](Self::submit), for what cannot be captured. `enqueue` makes one driver call.
    #[inline]
    pub(crate) fn submit_now(
        &self,
        state: &mut Locked<'_>,
        caller: Caller,
        work: Work<'_>,
        accesses: impl Iterator<Item = Access> + Clone,
        may_fault: bool,
        enqueue: impl FnOnce(&State, StreamHandle) -> BackendResult<()>,
    ) -> Result<()> {
        self.order(state, caller, accesses.clone())?;
        let command = self.issue(state, caller.stream, work, may_fault, enqueue)?;
        state.note_all(accesses, command);
        Ok(())
    }

    #[inline]
    fn place_all(
        &self,
        state: &mut Locked<'_>,
        stream: StreamId,
        accesses: impl Iterator<Item = Access>,
    ) -> Result<()> {
        for access in accesses {
            if !state.allocations[access.span.allocation].is_placed() {
                self.place(state, access.span.allocation, stream)?;
            }
        }
        Ok(())
    }

    /// Puts the stream after all that conflicts with `accesses`. That lasts until the lock is next released.
    #[inline(always)]
    pub(super) fn order(
        &self,
        state: &mut Locked<'_>,
        caller @ Caller { stream, .. }: Caller,
        accesses: impl Iterator<Item = Access> + Clone,
    ) -> Result<()> {
        if !(state.captures.is_empty() && state.steps.is_empty()) {
            self.take_turn(state, caller, accesses.clone())?;
        }
        self.place_all(state, stream, accesses.clone())?;
        self.admit(state, stream)?;
        for access in accesses {
            if !state.is_ready(stream, access) {
                self.make_ready(state, stream, access)?;
            }
        }
        Ok(())
    }

    /// What a command does first while any thread is in a capture or a step.
    #[cold]
    #[inline(never)]
    fn take_turn(&self, state: &mut Locked<'_>, caller: Caller, accesses: impl Iterator<Item = Access>) -> Result<()> {
        state.refuse_beside_capture(caller)?;
        accesses.for_each(|access| self.claim(state, caller.current_step(), access));
        Ok(())
    }

    /// Waits for conflicts on other streams, then zeroes what the command would otherwise find blank.
    #[inline(never)]
    fn make_ready(&self, state: &mut State, stream: StreamId, Access { span, mode }: Access) -> Result<()> {
        let allocation = &mut state.allocations[span.allocation];
        let conflicts: Uses = allocation.segments.conflicts(span.range(), mode).collect();
        for earlier in conflicts.iter() {
            if !state.timelines.precedes(earlier, stream) {
                let marker = state.timelines.marker_after(earlier)?;
                state.timelines.wait(stream, &marker)?;
                allocation.heat();
                state.stats.inserted_waits += 1;
                self.log.stream_waits(stream, earlier.stream, "which uses the same memory");
            }
        }
        if mode == AccessMode::Overwrite {
            return Ok(());
        }

        let blanks: SmallVec<[_; 2]> = allocation.segments.blanks(span.range()).collect();
        for range in &blanks {
            let span = Span { allocation: span.allocation, offset: range.start, bytes: range.len() };
            let to: Address = state.address(span);
            // SAFETY: the range is inside the allocation, and the stream has waited for its other uses.
            let zero = |_: &State, handle| unsafe { self.backend.fill(handle, to, span.bytes, Pattern::U8(0)) };
            let fill = self.issue(state, stream, Work::Zero(span.bytes), false, zero)?;
            state.note(Access { span, mode: AccessMode::Overwrite }, fill);
        }
        // A second reader must wait for the zeros, but not for this reader.
        if mode == AccessMode::Read && !blanks.is_empty() {
            state.timelines.record(stream, false)?;
        }
        Ok(())
    }

    pub(crate) fn record(&self, caller: Caller, timed: bool) -> Result<Arc<Marker>> {
        let (mut state, stream) = (self.lock(), caller.stream);
        caller.refuse_in_capture("record an event")?;
        self.note_foreign_work(&mut state, stream);
        self.make_room(&mut state, stream)?;
        Ok(state.timelines.record(stream, timed)?)
    }

    /// The marker is one of this engine's.
    pub(crate) fn wait_on_stream(&self, caller: Caller, marker: &Marker) -> Result<()> {
        let (mut state, stream) = (self.lock(), caller.stream);
        caller.refuse_in_capture("wait for an event")?;
        self.admit(&mut state, stream)?;
        if !state.timelines.precedes(marker.at(), stream) {
            state.timelines.wait(stream, marker)?;
            self.log.stream_waits(stream, marker.at().stream, "as the program asked");
        }
        Ok(())
    }

    #[inline(always)]
    fn admit(&self, state: &mut Locked<'_>, stream: StreamId) -> Result<()> {
        if self.tracer.is_due() {
            self.write_traces(state);
        }
        if state.faults.clearing || state.timelines.backlog(stream).is_some() {
            self.make_room(state, stream)?;
        }
        Ok(state.timelines.record_if_due(stream)?)
    }

    /// Blocks while the stream has too much in flight, or a fault is being cleared.
    fn make_room(&self, state: &mut Locked<'_>, stream: StreamId) -> Result<()> {
        loop {
            if let Some(backlog) = state.timelines.backlog(stream) {
                self.wait_for(state, backlog)?;
            } else if state.faults.clearing {
                Locked::unlocked(state, || drop(self.fault_gate.lock()));
            } else {
                return Ok(());
            }
        }
    }
}

impl State {
    /// Asks for a marker straight after the stream's last command, as the host is likely to wait for it.
    pub(crate) fn expect_host_wait(&mut self, stream: StreamId) {
        self.timelines.want_marker(stream);
    }

    #[inline(always)]
    fn is_ready(&self, stream: StreamId, Access { span, mode }: Access) -> bool {
        let is_behind = |earlier| self.timelines.precedes(earlier, stream);
        self.allocations[span.allocation].segments.allow(span.range(), mode, is_behind)
    }

    #[inline]
    pub(super) fn note_all(&mut self, accesses: impl Iterator<Item = Access>, command: Use) {
        for access in accesses {
            self.note(access, command);
            if self.allocations[access.span.allocation].cool() {
                self.timelines.want_marker(command.stream);
            }
        }
    }

    #[inline]
    fn note(&mut self, Access { span, mode }: Access, command: Use) {
        let finished = |earlier| self.timelines.is_finished(earlier);
        self.allocations[span.allocation].segments.note(span.range(), mode, command, finished);
    }
}
