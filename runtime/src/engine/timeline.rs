//! How far each stream has come, as far as the host knows.
//!
//! That knowledge comes from markers: driver events, which are too dear to record after every command. One is recorded
//! when something needs it, and then also covers whatever was enqueued in between.
//!
//! Double buffering needs exact markers, so one also follows a command on an allocation that was lately waited for, and
//! a download into pinned memory. Those are put off until the stream's next command, so that upload, launch, download and
//! `synchronize` on one stream record none.

use super::uses::{StreamId, Use};
use ambidex_backends::{Backend, BackendResult, ErrorKind, EventHandle, StreamHandle};
use std::{collections::VecDeque, sync::Arc};

/// The most commands between two markers.
const MARKER_INTERVAL: u64 = 256;

/// The most commands in flight on a stream. With many more, CUDA itself would block, and under the lock.
const IN_FLIGHT: u64 = 3 * MARKER_INTERVAL;

/// A driver event, and its place in a stream.
pub(crate) struct Marker {
    at: Use,
    handle: EventHandle,
    backend: Arc<dyn Backend>,
}

impl Marker {
    pub(crate) fn at(&self) -> Use {
        self.at
    }

    pub(crate) fn handle(&self) -> EventHandle {
        self.handle
    }

    pub(crate) fn poll(&self) -> BackendResult<bool> {
        // SAFETY: the event lives as long as `self`.
        unsafe { self.backend.poll(self.handle) }
    }

    pub(super) fn wait(&self) -> BackendResult<()> {
        // SAFETY: the event lives as long as `self`.
        unsafe { self.backend.wait_on_host(self.handle) }
    }
}

impl Drop for Marker {
    fn drop(&mut self) {
        // SAFETY: the event is ours, and this is its last use.
        unsafe { self.backend.destroy_event(self.handle) }
    }
}

/// One stream. The numbers never go back, even when the slot passes to another driver stream, so old uses stay true.
#[derive(Default)]
struct Timeline {
    handle: Option<StreamHandle>,
    /// The untimed driver stream that `handle` took over from. Another thread may still be waiting on it.
    replaced: Option<StreamHandle>,
    timed: bool,
    /// Whether the driver stream is other code's.
    is_adopted: bool,
    /// How many borrowers have the driver stream now.
    lendings: usize,
    /// Its `Stream`, and the memory that was adopted on it.
    holders: usize,
    issued: u64,
    finished: u64,
    /// Nothing up to here needs another marker: it is finished, or has one.
    covered: u64,
    /// The last command that may fault, or that waits for one that may.
    suspect: u64,
    /// Something is likely to wait for the last command, so it gets a marker before the next one is enqueued.
    marker_wanted: bool,
    /// Those not known to have completed, oldest first.
    markers: VecDeque<Arc<Marker>>,
    /// For each other stream, the last command that this one has waited for.
    waited: Vec<u64>,
}

pub(super) struct Timelines {
    backend: Arc<dyn Backend>,
    lines: Vec<Timeline>,
    /// Goes up whenever a command that may have faulted is found to have finished.
    pub(super) doubts: u64,
}

impl Timelines {
    pub(super) fn new(backend: Arc<dyn Backend>) -> Self {
        Self { backend, lines: Vec::new(), doubts: 0 }
    }

    pub(super) fn streams(&self) -> std::ops::Range<StreamId> {
        0..self.lines.len()
    }

    /// Gives a driver stream a vacant slot, or a new one.
    pub(super) fn attach(&mut self, vacant: Option<StreamId>, handle: StreamHandle, timed: bool) -> StreamId {
        let stream = vacant.unwrap_or_else(|| {
            self.lines.push(Timeline::default());
            self.lines.len() - 1
        });
        let line = &mut self.lines[stream];
        (line.handle, line.timed, line.is_adopted) = (Some(handle), timed, false);
        stream
    }

    pub(super) fn adopt(&mut self, stream: StreamId) {
        self.lines[stream].is_adopted = true;
    }

    #[inline]
    pub(super) fn is_adopted(&self, stream: StreamId) -> bool {
        self.lines[stream].is_adopted
    }

    pub(super) fn begin_lending(&mut self, stream: StreamId) {
        self.lines[stream].lendings += 1;
    }

    pub(super) fn end_lending(&mut self, stream: StreamId) {
        self.lines[stream].lendings -= 1;
    }

    /// Whether other code has the driver stream.
    #[inline]
    pub(super) fn is_shared(&self, stream: StreamId) -> bool {
        self.is_adopted(stream) || self.lines[stream].lendings > 0
    }

    pub(super) fn hold(&mut self, stream: StreamId) {
        self.lines[stream].holders += 1;
    }

    /// Returns whether that was the last hold.
    pub(super) fn let_go(&mut self, stream: StreamId) -> bool {
        self.lines[stream].holders -= 1;
        self.lines[stream].holders == 0
    }

    /// A shared stream cannot move to another driver stream.
    pub(super) fn can_be_timed(&self, stream: StreamId) -> bool {
        self.is_timed(stream) || !self.is_shared(stream)
    }

    /// Waits for the streams that have gone back to their owners, and returns whether their work is over.
    pub(super) fn finish_given_back(&self) -> bool {
        let mut last = self.lines.iter().filter(|line| line.is_adopted).filter_map(|line| line.markers.back());
        last.all(|marker| marker.wait().err().is_none_or(|error| error.kind() == ErrorKind::DeviceLost))
    }

    pub(super) fn detach(&mut self, stream: StreamId) -> impl Iterator<Item = StreamHandle> + use<> {
        let line = &mut self.lines[stream];
        line.replaced.take().into_iter().chain(line.handle.take())
    }

    /// Goes on with a timed driver stream, behind the work so far. Whether one can be timed is fixed when it is made.
    pub(super) fn make_timed(&mut self, stream: StreamId) -> BackendResult<()> {
        if self.is_timed(stream) {
            return Ok(());
        }
        let marker = self.record(stream, false)?;
        let handle = self.backend.create_stream(true)?;
        // SAFETY: the stream and the event are live, and the stream is destroyed only if it was given no work.
        unsafe { self.backend.wait(handle, marker.handle).inspect_err(|_| self.backend.destroy_stream(handle)) }?;
        self.issue(stream, false);
        let line = &mut self.lines[stream];
        (line.replaced, line.timed) = (line.handle.replace(handle), true);
        Ok(())
    }

    pub(super) fn take_handles(&mut self) -> Vec<StreamHandle> {
        self.streams().flat_map(|stream| self.detach(stream)).collect()
    }

    pub(super) fn drop_markers(&mut self) {
        self.lines.iter_mut().for_each(|line| line.markers.clear());
    }

    #[inline]
    pub(super) fn handle(&self, stream: StreamId) -> StreamHandle {
        self.lines[stream].handle.expect("a stream keeps its handle while it is owned or busy")
    }

    pub(super) fn is_timed(&self, stream: StreamId) -> bool {
        self.lines[stream].timed
    }

    pub(super) fn last(&self, stream: StreamId) -> Use {
        Use { stream, sequence: self.lines[stream].issued }
    }

    #[inline]
    pub(super) fn is_finished(&self, command: Use) -> bool {
        command.sequence <= self.lines[command.stream].finished
    }

    /// For each stream, the number of the last command that is known to have finished.
    pub(super) fn finished(&self) -> Vec<u64> {
        self.lines.iter().map(|line| line.finished).collect()
    }

    pub(super) fn is_idle(&self, stream: StreamId) -> bool {
        self.is_finished(self.last(stream))
    }

    /// Whether unfinished work on the stream may fault.
    pub(super) fn is_suspect(&self, stream: StreamId) -> bool {
        self.lines[stream].suspect > self.lines[stream].finished
    }

    /// Whether whatever is next enqueued on `stream` will run after `command`, with no further wait.
    #[inline]
    pub(super) fn precedes(&self, command: Use, stream: StreamId) -> bool {
        command.stream == stream
            || self.is_finished(command)
            || self.lines[stream].waited.get(command.stream).is_some_and(|&waited| command.sequence <= waited)
    }

    /// What the host must wait for before the stream takes more work.
    #[inline]
    pub(super) fn backlog(&self, stream: StreamId) -> Option<Use> {
        let line = &self.lines[stream];
        (line.issued - line.finished >= IN_FLIGHT).then(|| Use { stream, sequence: line.finished + MARKER_INTERVAL })
    }

    /// Counts a command that has just been enqueued.
    #[inline]
    pub(super) fn issue(&mut self, stream: StreamId, suspect: bool) -> Use {
        let line = &mut self.lines[stream];
        line.issued += 1;
        if suspect {
            line.suspect = line.issued;
        }
        Use { stream, sequence: line.issued }
    }

    #[inline]
    pub(super) fn want_marker(&mut self, stream: StreamId) {
        self.lines[stream].marker_wanted = true;
    }

    /// Comes before each command. A wanted marker is put off until now, as a `synchronize` often makes it needless.
    #[inline]
    pub(super) fn record_if_due(&mut self, stream: StreamId) -> BackendResult<()> {
        let line = &mut self.lines[stream];
        let allowed = if std::mem::take(&mut line.marker_wanted) { 0 } else { MARKER_INTERVAL - 1 };
        if line.issued - line.covered > allowed { self.record(stream, false).map(drop) } else { Ok(()) }
    }

    pub(super) fn record(&mut self, stream: StreamId, timed: bool) -> BackendResult<Arc<Marker>> {
        // SAFETY: the stream is live, and only a timed one is asked for a timed event.
        let handle = unsafe { self.backend.record(self.handle(stream), timed && self.is_timed(stream)) }?;
        let marker = Arc::new(Marker { at: self.issue(stream, false), handle, backend: self.backend.clone() });
        let line = &mut self.lines[stream];
        line.covered = line.issued;
        line.markers.push_back(marker.clone());
        Ok(marker)
    }

    /// The first marker at or after an unfinished command, recorded now if there is none.
    pub(super) fn marker_after(&mut self, command: Use) -> BackendResult<Arc<Marker>> {
        let markers = &self.lines[command.stream].markers;
        match markers.get(markers.partition_point(|marker| marker.at.sequence < command.sequence)) {
            Some(marker) => Ok(marker.clone()),
            None => self.record(command.stream, false),
        }
    }

    /// Makes a stream wait for another's marker.
    pub(super) fn wait(&mut self, stream: StreamId, marker: &Marker) -> BackendResult<()> {
        // SAFETY: the stream and the event are live, and the engine gives a marker only to the device it came from.
        unsafe { self.backend.wait(self.handle(stream), marker.handle) }?;
        self.issue(stream, self.is_suspect(marker.at.stream));
        let waited = &mut self.lines[stream].waited;
        waited.resize(waited.len().max(marker.at.stream + 1), 0);
        waited[marker.at.stream] = waited[marker.at.stream].max(marker.at.sequence);
        Ok(())
    }

    /// Learns what it can without blocking. A failed poll only learns less: a wait will report the failure.
    pub(super) fn poll(&mut self, stream: StreamId) {
        while let Some(marker) = self.lines[stream].markers.front().filter(|marker| marker.poll().unwrap_or(false)) {
            self.finish(marker.at);
        }
    }

    /// Notes that a command, and so all before it on its stream, has finished.
    pub(super) fn finish(&mut self, command: Use) {
        if self.is_suspect(command.stream) && !self.is_finished(command) {
            self.doubts += 1;
        }
        self.finish_without_fault(command);
    }

    /// As `finish`, when the fault record is known to have been clear afterwards.
    pub(super) fn finish_without_fault(&mut self, command: Use) {
        let line = &mut self.lines[command.stream];
        line.finished = line.finished.max(command.sequence);
        line.covered = line.covered.max(command.sequence);
        while line.markers.pop_front_if(|marker| marker.at.sequence <= command.sequence).is_some() {}
    }
}
