//! A queue of work. Its other methods are in `transfer`, `launch`, `raw`, `graph`, `future` and `interop`.

use crate::{
    Device, Event, Result,
    engine::{Caller, Engine, Step, StreamId},
};
use std::fmt;

/// A queue of work on a device.
///
/// Results are as if every call ran at the moment it was made, on whatever stream: where work on two streams conflicts,
/// the later waits for the earlier, and otherwise streams run side by side. Enqueueing blocks only while too much is in
/// flight. Dropping a stream neither blocks nor cancels its work.
pub struct Stream {
    device: Device,
    pub(crate) caller: Caller,
    timed: bool,
}

impl Stream {
    pub(crate) fn new(device: &Device, timed: bool) -> Result<Self> {
        Ok(Self::with_id(device, device.engine.open_stream(timed)?, timed))
    }

    /// It takes over the engine's hold on the stream.
    pub(crate) fn with_id(device: &Device, stream: StreamId, timed: bool) -> Self {
        Self { device: device.clone(), caller: Caller { stream, capture: None, step: None }, timed }
    }

    /// The same stream, as the closure of a capture or a step has it. That has no hold of its own.
    pub(crate) fn with_caller(&self, caller: Caller) -> Self {
        Self { device: self.device.clone(), caller, timed: self.timed }
    }

    /// The same stream, through which any thread's work is part of a step.
    pub(crate) fn in_step(&self, step: &Step<'_>) -> Self {
        self.with_caller(Caller { step: Some(step.ticket), ..self.caller })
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
        self.engine().synchronize(self.caller)
    }

    /// An event that completes when the work enqueued on this stream so far has finished.
    pub fn record(&self) -> Result<Event> {
        let marker = self.engine().record(self.caller, self.timed)?;
        Ok(Event { marker, timed: self.timed, device: self.device.clone() })
    }

    /// Holds back this stream's later work until the event completes. Memory needs no such wait to be in order.
    pub fn wait(&self, event: &Event) -> Result<()> {
        self.engine().check_owner(&event.device.engine, "the event")?;
        self.engine().wait_on_stream(self.caller, &event.marker)
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if self.caller.capture.is_none() && self.caller.step.is_none() {
            self.engine().let_go_of_stream(&mut self.engine().lock(), self.caller.stream);
        }
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream").field("device", &self.device.info().id()).field("id", &self.caller.stream).finish()
    }
}
