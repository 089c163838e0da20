//! Starts and ends traces.

use crate::{Device, Result};
use std::{fmt, path::Path};

/// A timeline that is being written, from [`Device::trace_to`].
///
/// Dropping it is like [`finish`](Self::finish), except that a failure is only logged.
#[must_use = "the trace ends when this is dropped"]
pub struct Trace {
    device: Device,
    /// `None` once it has finished.
    output: Option<usize>,
}

impl Device {
    /// Starts a timeline of this device's copies, fills and launches, as `AMBIDEX_TRACE` does for every device. It has
    /// a row for each stream, old or new, and is in Chrome's JSON trace format, which Perfetto opens.
    ///
    /// The file is replaced, unless a trace of this process is writing it: then both devices are in it. It is whole at
    /// all times, and has at least the work that the host has waited for. Starting may wait for the work in flight.
    pub fn trace_to(&self, path: impl AsRef<Path>) -> Result<Trace> {
        Ok(Trace { output: Some(self.engine.start_trace(path.as_ref(), false)?), device: self.clone() })
    }
}

impl Trace {
    /// Waits for the work in flight, writes it and ends the trace. It fails if anything was left out, as on a full
    /// disk. A kernel's fault is left for the next wait to report.
    pub fn finish(mut self) -> Result<()> {
        self.end()
    }

    fn end(&mut self) -> Result<()> {
        self.output.take().map_or(Ok(()), |output| self.device.engine.tracer.end(output))
    }
}

impl Drop for Trace {
    fn drop(&mut self) {
        _ = self.end();
    }
}

impl fmt::Debug for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Trace").field("device", &self.device.info().id()).finish()
    }
}
