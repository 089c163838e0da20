//! Orders the work of code that calls the driver itself, as a command that is known only by its accesses.

use super::{
    Access, AccessMode, Caller, Engine, Locked, Span, State, StreamId,
    allocation::Origin,
    pool::{Block, Storage},
    segments::Segments,
    uses::Uses,
};
use crate::Result;
use ambidex_backends::{Address, BackendResult, StreamHandle};

/// A stream and some memory while other code has them. It accounts for that code's work as it ends, also in a panic.
pub(crate) struct Lending<'a> {
    engine: &'a Engine,
    stream: StreamId,
    pub(crate) handle: StreamHandle,
    accesses: &'a [Access],
}

impl Drop for Lending<'_> {
    fn drop(&mut self) {
        let mut state = self.engine.lock();
        self.engine.note_foreign_work(&mut state, self.stream);
        state.timelines.end_lending(self.stream);
        let command = state.timelines.last(self.stream);
        state.note_all(self.accesses.iter().copied(), command);
        self.accesses.iter().for_each(|&access| state.end_loan(access));
    }
}

impl Engine {
    /// Orders a stream for other code's work. None of the accesses is empty.
    pub(crate) fn lend<'a>(&'a self, caller: Caller, accesses: &'a [Access]) -> Result<Lending<'a>> {
        let (mut state, stream) = (self.lock(), caller.stream);
        caller.refuse_in_capture("lend a stream")?;
        self.order(&mut state, caller, accesses.iter().copied())?;
        // A trace cannot move the stream to a timed one while it is lent.
        if self.tracer.is_on() && state.timelines.can_be_timed(stream) {
            state.timelines.make_timed(stream)?;
        }
        accesses.iter().for_each(|&access| state.begin_loan(access));
        state.timelines.begin_lending(stream);
        Ok(Lending { engine: self, stream, handle: state.handle(stream), accesses })
    }

    /// Other code that has a stream may have given it work at any time.
    #[inline]
    pub(super) fn note_foreign_work(&self, state: &mut State, stream: StreamId) {
        if state.timelines.is_shared(stream) {
            // SAFETY: the stream is live.
            unsafe { self.backend.note_foreign_work(state.handle(stream)) };
            state.timelines.issue(stream, false);
        }
    }

    /// Keeps memory from ever being used again, as work that cannot be waited for may be using it.
    pub(crate) fn abandon(&self, span: Span) {
        tracing::error!("leaking memory of {}, as work that cannot be waited for may be using it", self.info);
        self.lock().allocations[span.allocation].holders += 1;
    }

    /// Makes an allocation of bytes that the work so far on the stream has last used. They are not empty.
    pub(crate) fn adopt_memory(&self, caller: Caller, start: Address, bytes: usize) -> Result<Span> {
        let (mut state, stream, end) = (self.lock(), caller.stream, start.offset + bytes);
        caller.refuse_in_capture("adopt memory")?;
        // SAFETY: the caller's `Stream` keeps the handle alive.
        unsafe { self.backend.note_foreign_work(state.handle(stream)) };
        let block = Block { storage: Storage::Device(start.memory), bytes: end, pending: Uses::default() };
        let allocation = state.add_allocation(block, Segments::new(end, false), Origin::Adopted(stream));
        let (span, command) = (Span { allocation, offset: start.offset, bytes }, state.timelines.issue(stream, false));
        state.note_all([Access { span, mode: AccessMode::Update }].into_iter(), command);
        state.timelines.hold(stream);
        Ok(span)
    }

    /// Puts the stream that adopted some memory after all its uses, and lets go of the stream.
    pub(super) fn give_back(&self, state: &mut Locked<'_>, stream: StreamId, uses: &Uses) {
        let timelines = &mut state.timelines;
        let waited: BackendResult<()> = uses.iter().try_for_each(|earlier| {
            if timelines.precedes(earlier, stream) {
                return Ok(());
            }
            timelines.marker_after(earlier).and_then(|marker| timelines.wait(stream, &marker))
        });
        if waited.is_err()
            && let Err(error) = self.wait_for_all(state, uses)
        {
            tracing::error!("adopted memory of {} may still be in use: {error}", self.info);
        }
        self.let_go_of_stream(state, stream);
    }
}
