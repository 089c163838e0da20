//! The one way by which a copy, fill or launch reaches the driver, and so where it is counted, logged and timed.

use super::{Engine, Locked, Space, State, StreamId, Use};
use crate::Result;
use crate::observe::{Recorder, Stats, TimedEvent, Work};
use ambidex_backends::{BackendResult, StreamHandle};
use std::path::Path;

impl Engine {
    /// Runs `enqueue`, which makes one driver call, and gives the command its number.
    #[inline]
    pub(super) fn issue(
        &self,
        state: &mut State,
        stream: StreamId,
        work: Work<'_>,
        may_fault: bool,
        enqueue: impl FnOnce(&State, StreamHandle) -> BackendResult<()>,
    ) -> BackendResult<Use> {
        let command = if self.tracer.is_on() && state.timelines.can_be_timed(stream) {
            self.issue_timed(state, stream, work, may_fault, enqueue)?
        } else {
            enqueue(state, state.handle(stream))?;
            state.timelines.issue(stream, may_fault)
        };
        state.stats.count(work);
        self.log.enqueued(stream, work);
        Ok(command)
    }

    #[cold]
    #[inline(never)]
    fn issue_timed(
        &self,
        state: &mut State,
        stream: StreamId,
        work: Work<'_>,
        may_fault: bool,
        enqueue: impl FnOnce(&State, StreamHandle) -> BackendResult<()>,
    ) -> BackendResult<Use> {
        state.timelines.make_timed(stream)?;
        let handle = state.handle(stream);
        // SAFETY: the stream is live and now timed, and `enqueue` puts one command on it.
        let events = unsafe { TimedEvent::around(&self.backend, handle, || enqueue(state, handle)) }?;
        let command = state.timelines.issue(stream, may_fault);
        self.tracer.push(command, work, events);
        Ok(command)
    }

    pub(crate) fn start_trace(&self, path: &Path, unattended: bool) -> Result<usize> {
        self.tracer.start(path, &self.info, unattended, || {
            let stream = self.open_stream(true)?;
            let handle = self.lock().handle(stream);
            // SAFETY: the stream is timed, and ours until it is retired.
            let recorder = unsafe { Recorder::new(&self.backend, handle) };
            self.let_go_of_stream(&mut self.lock(), stream);
            Ok(recorder?)
        })
    }

    /// Writes the commands that have finished, and waits for no other.
    #[cold]
    pub(super) fn write_traces(&self, state: &mut Locked<'_>) {
        let finished = state.timelines.finished();
        let is_finished = |command: Use| finished.get(command.stream).is_some_and(|&last| command.sequence <= last);
        Locked::unlocked(state, || self.tracer.write(is_finished));
    }
}

impl State {
    #[inline]
    pub(crate) fn handle(&self, stream: StreamId) -> StreamHandle {
        self.timelines.handle(stream)
    }

    pub(crate) fn stats(&self) -> Stats {
        Stats { memory_reserved: self.pools[Space::Device as usize].held, ..self.stats }
    }
}
