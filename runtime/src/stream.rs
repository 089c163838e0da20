//! A queue of work. Copies and launches are in `transfer` and `launch`.

use crate::{
    Device, Event, Result,
    engine::{Engine, StreamId},
};
use std::fmt;

/// A queue of work on a device.
///
/// Results are as if every call ran at the moment it was made, on whatever stream: where work on two streams conflicts,
/// the later waits for the earlier, and otherwise streams run side by side. Enqueueing blocks only while too much is in
/// flight. Dropping a stream neither blocks nor cancels its work.
pub struct Stream {
    device: Device,
    pub(crate) id: StreamId,
    timed: bool,
}

impl Stream {
    pub(crate) fn new(device: &Device, timed: bool) -> Result<Self> {
        Ok(Self { id: device.engine.open_stream(timed)?, device: device.clone(), timed })
    }

    #[inline]
    pub(crate) fn engine(&self) -> &Engine {
        &self.device.engine
    }

    /// The device that it runs on.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Blocks until the work enqueued on this stream so far has finished.
    pub fn synchronize(&self) -> Result<()> {
        self.engine().synchronize(self.id)
    }

    /// An event that completes when the work enqueued on this stream so far has finished.
    pub fn record(&self) -> Result<Event> {
        let marker = self.engine().record(self.id, self.timed)?;
        Ok(Event { marker, timed: self.timed, device: self.device.clone() })
    }

    /// Holds back this stream's later work until the event completes. Memory needs no such wait to be in order.
    pub fn wait(&self, event: &Event) -> Result<()> {
        self.engine().check_owner(&event.device.engine, "the event")?;
        self.engine().wait_on_stream(self.id, &event.marker)
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.engine().retire_stream(self.id);
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream").field("device", &self.device.info().id()).field("id", &self.id).finish()
    }
}
