//! Commands that have been timed, and are not yet in a trace.

use super::{Work, WorkSize};
use crate::engine::Use;
use ambidex_backends::{Backend, BackendResult, EventHandle, StreamHandle};
use std::{collections::VecDeque, sync::Arc, time::Duration};

/// How many commands are timed between two writes, when the host waits for none of them.
const BATCH: usize = 256;

/// An event from [`Backend::time_command`].
pub(crate) struct TimedEvent {
    handle: EventHandle,
    backend: Arc<dyn Backend>,
}

impl TimedEvent {
    /// Runs `enqueue` once, even if it cannot be timed, and gives the command's start and end.
    ///
    /// # Safety
    ///
    /// The stream is a live, timed one of this backend, on which `enqueue` puts at most one copy, fill or launch.
    pub(crate) unsafe fn around(
        backend: &Arc<dyn Backend>,
        stream: StreamHandle,
        enqueue: impl FnOnce() -> BackendResult<()>,
    ) -> BackendResult<BackendResult<[Self; 2]>> {
        let (mut enqueue, mut enqueued) = (Some(enqueue), Ok(()));
        let mut once = || {
            if let Some(enqueue) = enqueue.take() {
                enqueued = enqueue();
            }
        };
        // SAFETY: by this function's contract.
        let handles = unsafe { backend.time_command(stream, &mut once) };
        once();
        let events = handles.map(|handles| handles.map(|handle| Self { handle, backend: backend.clone() }));
        enqueued.map(|()| events)
    }

    pub(super) fn wait(&self) -> BackendResult<()> {
        // SAFETY: the event lives as long as `self`.
        unsafe { self.backend.wait_on_host(self.handle) }
    }

    /// # Safety
    ///
    /// Both are ends of commands on one device, and have completed.
    pub(super) unsafe fn until(&self, later: &Self) -> BackendResult<Duration> {
        // SAFETY: by this method's contract.
        unsafe { self.backend.elapsed(self.handle, later.handle) }
    }

    /// Waits for the command that this starts, and gives the time it took.
    ///
    /// # Safety
    ///
    /// The two are a pair from [`around`](Self::around).
    pub(super) unsafe fn duration(&self, end: &Self) -> BackendResult<Duration> {
        end.wait()?;
        // SAFETY: they are a pair, and the command has finished.
        unsafe { self.backend.command_duration(self.handle, end.handle) }
    }
}

impl Drop for TimedEvent {
    fn drop(&mut self) {
        // SAFETY: the event is ours, and this is its last use.
        unsafe { self.backend.destroy_event(self.handle) }
    }
}

pub(super) struct Timed {
    pub(super) command: Use,
    pub(super) operation: &'static str,
    pub(super) kernel: Option<Box<str>>,
    pub(super) size: WorkSize,
    /// A pair from [`TimedEvent::around`], or why there is none.
    pub(super) events: BackendResult<[TimedEvent; 2]>,
}

impl Timed {
    /// One that failed is over too. Reading its times then gives the reason.
    fn is_over(&self) -> bool {
        // SAFETY: the event lives as long as `self`.
        self.events.iter().all(|[_, end]| unsafe { end.backend.poll(end.handle) }.unwrap_or(true))
    }
}

#[derive(Default)]
pub(crate) struct Timings {
    /// For each stream, oldest first.
    streams: Vec<VecDeque<Timed>>,
    since_taken: usize,
}

impl Timings {
    pub(crate) fn push(&mut self, command: Use, work: Work<'_>, events: BackendResult<[TimedEvent; 2]>) {
        self.streams.resize_with(self.streams.len().max(command.stream + 1), VecDeque::new);
        let (operation, kernel, size) = (work.operation(), work.kernel().map(Box::from), work.size());
        self.streams[command.stream].push_back(Timed { command, operation, kernel, size, events });
        self.since_taken += 1;
    }

    #[inline]
    pub(crate) fn is_due(&self) -> bool {
        self.since_taken >= BATCH
    }

    /// Removes those that are `wanted` or over, in each stream's order.
    pub(super) fn take(&mut self, wanted: impl Fn(Use) -> bool) -> Vec<Timed> {
        self.since_taken = 0;
        let mut taken = Vec::new();
        for stream in &mut self.streams {
            taken.extend(std::iter::from_fn(|| stream.pop_front_if(|timed| wanted(timed.command) || timed.is_over())));
        }
        taken
    }
}
