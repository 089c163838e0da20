//! A point in a stream.

use crate::{Device, Error, Result, engine::Marker};
use std::{fmt, sync::Arc, time::Duration};

/// A point in a stream, from [`Stream::record`](crate::Stream::record).
pub struct Event {
    pub(crate) marker: Arc<Marker>,
    pub(crate) timed: bool,
    pub(crate) device: Device,
}

impl Event {
    /// Whether the work before the event has finished. If it has, this reports a fault as a wait would.
    pub fn is_complete(&self) -> Result<bool> {
        self.device.engine.poll_marker(&self.marker)
    }

    /// Blocks until the work before the event has finished.
    pub fn synchronize(&self) -> Result<()> {
        self.device.engine.synchronize_marker(&self.marker)
    }

    /// Waits for both events, and gives the device's time from `start` to this one: zero if this one came first.
    ///
    /// Both must have been recorded on a [`timed_stream`](Device::timed_stream).
    pub fn elapsed_since(&self, start: &Event) -> Result<Duration> {
        let engine = &self.device.engine;
        engine.check_owner(&start.device.engine, "the start event")?;
        if !(self.timed && start.timed) {
            return Err(Error::Unsupported("only events recorded on a `timed_stream()` can be timed".into()));
        }
        start.synchronize()?;
        self.synchronize()?;
        // SAFETY: both events are this backend's, timed and complete.
        Ok(unsafe { engine.backend.elapsed(start.marker.handle(), self.marker.handle()) }?)
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (device, stream) = (self.device.info().id(), self.marker.at().stream);
        f.debug_struct("Event").field("device", &device).field("stream", &stream).finish()
    }
}
