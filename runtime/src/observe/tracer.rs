//! A device's part in its traces: it keeps the commands that were timed, and writes them once they have finished.

use super::{
    Recorder, TimedEvent, Work,
    output::{Output, failure},
    timings::Timings,
};
use crate::{Error, Result, engine::Use};
use ambidex_backends::{BackendResult, DeviceInfo};
use parking_lot::Mutex;
use std::{
    path::Path,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

#[derive(Default)]
pub(crate) struct Tracer {
    /// There while the device is traced, and held while its traces are written. Taken before the engine's lock.
    recorder: Mutex<Option<Recorder>>,
    /// Likewise there, but only ever held briefly. Taken after the engine's lock.
    timings: Mutex<Option<Timings>>,
    /// Spares each command a lock.
    is_on: AtomicBool,
}

impl Tracer {
    #[inline]
    pub(crate) fn is_on(&self) -> bool {
        self.is_on.load(Relaxed)
    }

    /// Whether so many commands have been timed that they should be written.
    #[inline]
    pub(crate) fn is_due(&self) -> bool {
        self.is_on() && self.timings.lock().as_ref().is_some_and(Timings::is_due)
    }

    /// Gives the number by which the trace is ended.
    pub(crate) fn start(
        &self,
        path: &Path,
        info: &DeviceInfo,
        unattended: bool,
        new_recorder: impl FnOnce() -> Result<Recorder>,
    ) -> Result<usize> {
        let output = Output::open(path, info, unattended)?;
        let mut slot = self.recorder.lock();
        let recorder = match &mut *slot {
            Some(recorder) => recorder,
            vacant => vacant.insert(new_recorder().map_err(|error| match error {
                Error::Backend(e) => failure(path, format_args!("cannot read the clock of {info}: {e}")),
                error => error,
            })?),
        };
        // Earlier work belongs only to the traces that were already running.
        self.write_to(recorder, |_| true);
        self.timings.lock().get_or_insert_default();
        self.is_on.store(true, Relaxed);
        Ok(recorder.outputs.insert(output))
    }

    pub(super) fn end(&self, output: usize) -> Result<()> {
        let mut slot = self.recorder.lock();
        let recorder = slot.as_mut().expect("a device has a recorder while it has a trace");
        self.write_to(recorder, |_| true);
        let output = recorder.outputs.remove(output);
        if recorder.outputs.is_empty() {
            self.is_on.store(false, Relaxed);
            (*self.timings.lock(), *slot) = (None, None);
        }
        output.close()
    }

    pub(crate) fn push(&self, command: Use, work: Work<'_>, events: BackendResult<[TimedEvent; 2]>) {
        if let Some(timings) = &mut *self.timings.lock() {
            timings.push(command, work, events);
        }
    }

    /// Writes the commands that have finished or are `wanted`, waiting for the latter. The engine's lock is not held.
    pub(crate) fn write(&self, wanted: impl Fn(Use) -> bool) {
        if let Some(recorder) = &mut *self.recorder.lock() {
            self.write_to(recorder, wanted);
        }
    }

    fn write_to(&self, recorder: &mut Recorder, wanted: impl Fn(Use) -> bool) {
        let commands = self.timings.lock().as_mut().map(|timings| timings.take(wanted));
        commands.into_iter().for_each(|commands| recorder.record(commands));
    }
}
