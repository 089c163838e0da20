//! The host's waits. Those that a caller asked for report faults; those made for room or memory do not.

use super::{
    Access, Caller, Engine, Locked, Marker, refuse_in_capture,
    uses::{Use, Uses},
};
use crate::Result;
use ambidex_backends::{Backend, ErrorKind, StreamHandle};
use std::sync::Arc;

impl Engine {
    pub(crate) fn synchronize(&self, caller: Caller) -> Result<()> {
        let (mut state, stream) = (self.lock(), caller.stream);
        caller.refuse_in_capture("wait for a stream")?;
        self.note_foreign_work(&mut state, stream);
        if !state.timelines.is_idle(stream) {
            let handle = state.timelines.handle(stream);
            // Reading the fault record behind the work saves a second round trip after it.
            let probe = match self.monitor.mailbox().filter(|_| state.timelines.is_suspect(stream)) {
                // SAFETY: the stream is live, and is waited for before the mailbox is dropped.
                Some(mailbox) => unsafe { mailbox.enqueue_probe(stream, handle) }?,
                None => None,
            };
            let last =
                if probe.is_some() { state.timelines.issue(stream, false) } else { state.timelines.last(stream) };
            // SAFETY: the caller's `Stream` keeps the handle alive.
            Locked::unlocked(&mut state, || unsafe { self.backend.synchronize(handle) })?;
            match probe {
                Some(probe) if probe.is_clear() => state.timelines.finish_without_fault(last),
                _ => state.timelines.finish(last),
            }
        }
        self.report_fault(state)
    }

    pub(crate) fn synchronize_marker(&self, marker: &Marker) -> Result<()> {
        let mut state = self.lock();
        refuse_in_capture("wait for an event")?;
        if !state.timelines.is_finished(marker.at()) {
            Locked::unlocked(&mut state, || marker.wait())?;
            state.timelines.finish(marker.at());
        }
        self.report_fault(state)
    }

    /// A marker after all of a stream's work, unless that is known to have finished. It never blocks.
    pub(crate) fn marker_at_end(&self, caller: Caller) -> Result<Option<Arc<Marker>>> {
        let (mut state, stream) = (self.lock(), caller.stream);
        caller.refuse_in_capture("wait for a stream")?;
        self.note_foreign_work(&mut state, stream);
        let last = state.timelines.last(stream);
        Ok((!state.timelines.is_finished(last)).then(|| state.timelines.marker_after(last)).transpose()?)
    }

    pub(crate) fn poll_marker(&self, marker: &Marker) -> Result<bool> {
        let mut state = self.lock();
        if !state.timelines.is_finished(marker.at()) {
            if !marker.poll()? {
                return Ok(false);
            }
            state.timelines.finish(marker.at());
        }
        self.report_fault(state).map(|()| true)
    }

    /// Waits until the host may use some pinned bytes, which are not empty, and gives their address. They are the
    /// caller's own, or lent to it.
    pub(crate) fn wait_for_host(&self, state: &mut Locked<'_>, Access { span, mode }: Access) -> Result<*mut u8> {
        let conflicts = state.allocations[span.allocation].segments.conflicts(span.range(), mode);
        let pending: Uses = conflicts.filter(|&earlier| !state.timelines.is_finished(earlier)).collect();
        if !pending.is_empty() {
            state.allocations[span.allocation].heat();
            self.wait_for_all(state, &pending)?;
        }
        Ok(state.host_pointer(span))
    }

    pub(super) fn wait_for_all(&self, state: &mut Locked<'_>, commands: &Uses) -> Result<()> {
        // Every marker is placed before the first wait, during which the other streams may be given more work.
        for command in commands.iter() {
            if !state.timelines.is_finished(command) {
                state.timelines.marker_after(command)?;
            }
        }
        commands.iter().try_for_each(|command| self.wait_for(state, command))
    }

    pub(super) fn wait_for(&self, state: &mut Locked<'_>, command: Use) -> Result<()> {
        if !state.timelines.is_finished(command) {
            let marker = state.timelines.marker_after(command)?;
            self.log.host_waits(command.stream);
            Locked::unlocked(state, || marker.wait())?;
            state.timelines.finish(marker.at());
        }
        Ok(())
    }
}

/// Waits for a stream before its memory is freed. Returns whether its work is over, as it also is on a lost device.
///
/// # Safety
///
/// The stream is live.
pub(crate) unsafe fn finish(backend: &dyn Backend, stream: StreamHandle) -> bool {
    const ATTEMPTS: usize = 3;
    // SAFETY: the stream is live.
    (0..ATTEMPTS)
        .any(|_| unsafe { backend.synchronize(stream) }.err().is_none_or(|e| e.kind() == ErrorKind::DeviceLost))
}
