//! Reads the times of a device's commands, and hands them to its traces.

use super::{
    TimedEvent,
    clock::Clock,
    output::{Bar, Output},
    timings::Timed,
};
use crate::engine;
use ambidex_backends::{Address, Backend, BackendResult, Pattern, StreamHandle};
use slab::Slab;
use std::{
    sync::{Arc, LazyLock},
    time::{Duration, Instant},
};

/// Time zero of every trace, so that the devices in one file line up.
static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);

pub(crate) struct Recorder {
    /// Is given only the ends of this device's commands, once they have completed.
    clock: Clock<TimedEvent>,
    pub(super) outputs: Slab<Output>,
}

impl Recorder {
    /// Sets the device's clock by the host's, with a small fill: OpenCL promises no times for a marker.
    ///
    /// # Safety
    ///
    /// The stream is a live, timed one of this backend.
    pub(crate) unsafe fn new(backend: &Arc<dyn Backend>, stream: StreamHandle) -> BackendResult<Self> {
        let epoch = *EPOCH;
        let word = Address { memory: backend.allocate(size_of::<u32>())?, offset: 0 };
        // SAFETY: the word is ours. It is freed after the fill, and leaked if that cannot be waited for.
        let (events, time) = unsafe {
            let fill = || backend.fill(stream, word, size_of::<u32>(), Pattern::U32(0));
            let events = TimedEvent::around(backend, stream, fill);
            let time = backend.synchronize(stream).map(|()| epoch.elapsed());
            if engine::finish(&**backend, stream) {
                backend.free(word.memory);
            }
            (events, time)
        };
        let [_, anchor] = events??;
        // SAFETY: see the field.
        Ok(Self { clock: Clock::new(anchor, time?, |from, to| unsafe { from.until(to) }), outputs: Slab::new() })
    }

    /// Waits for any that are unfinished. They are this device's, and in each stream's order.
    pub(super) fn record(&mut self, commands: Vec<Timed>) {
        let (mut bars, mut failure) = (Vec::new(), None);
        let finished = commands.into_iter().map(measure);
        let mut finished: Vec<_> = finished.filter_map(|result| result.map_err(|e| failure = Some(e)).ok()).collect();
        finished.sort_by_cached_key(|(_, end)| self.clock.order(end));
        for (bar, end) in finished {
            match self.clock.read(end) {
                Ok(end) => bars.push(Bar { time: end.saturating_sub(bar.time.end)..end, ..bar }),
                Err(error) => failure = Some(error),
            }
        }
        for (_, output) in &mut self.outputs {
            output.write(&bars);
            if let Some(error) = &failure {
                output.fail(format_args!("a command could not be timed: {error}"));
            }
        }
    }
}

/// A bar of the right length that starts at zero, and the event at its end.
fn measure(Timed { command, operation, kernel, size, events }: Timed) -> BackendResult<(Bar, TimedEvent)> {
    let [start, end] = events?;
    // SAFETY: the two are a pair.
    let time = Duration::ZERO..unsafe { start.duration(&end) }?;
    Ok((Bar { stream: command.stream, operation, kernel, size, time }, end))
}
