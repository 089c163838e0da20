//! Hands out streams, and takes them back without waiting for their work.

use super::{Engine, Locked, StreamId, finish};
use crate::Result;
use ambidex_backends::StreamHandle;
use std::collections::VecDeque;

/// How many dropped streams are kept for reuse.
const KEPT: usize = 16;

/// How many dropped streams may still be working before a new one has to wait for the oldest.
const BUSY: usize = 64;

#[derive(Default)]
pub(super) struct Spares {
    /// Dropped by their owners, oldest first.
    retired: VecDeque<StreamId>,
    /// Slots whose driver stream has been destroyed.
    vacant: Vec<StreamId>,
}

impl Engine {
    pub(crate) fn open_stream(&self, timed: bool) -> Result<StreamId> {
        let mut state = self.lock();
        let timed = timed || self.tracer.is_on();
        let stream = match self.reuse_stream(&mut state, Some(timed))? {
            Some(stream) => stream,
            None => {
                let handle = Locked::unlocked(&mut state, || self.backend.create_stream(timed))?;
                let vacant = state.spares.vacant.pop();
                state.timelines.attach(vacant, handle, timed)
            }
        };
        state.timelines.hold(stream);
        Ok(stream)
    }

    pub(crate) fn adopt_stream(&self, handle: StreamHandle, timed: bool) -> Result<StreamId> {
        let mut state = self.lock();
        self.reuse_stream(&mut state, None)?;
        let vacant = state.spares.vacant.pop();
        let stream = state.timelines.attach(vacant, handle, timed);
        state.timelines.adopt(stream);
        state.timelines.hold(stream);
        Ok(stream)
    }

    /// Thins out the dropped streams, and takes one that is as `timed` says, if it says.
    fn reuse_stream(&self, state: &mut Locked<'_>, timed: Option<bool>) -> Result<Option<StreamId>> {
        loop {
            let locked = &mut **state;
            let (retired, timelines) = (&mut locked.spares.retired, &mut locked.timelines);
            retired.iter().for_each(|&stream| timelines.poll(stream));
            let idle = retired.iter().position(|&stream| timelines.is_idle(stream));
            if retired.len() > KEPT
                && let Some(stream) = idle.and_then(|index| retired.remove(index))
            {
                self.destroy_stream(state, stream);
            } else if retired.len() >= BUSY {
                let last = timelines.last(retired[0]);
                self.wait_for(state, last)?;
            } else {
                let fits = |&stream: &StreamId| {
                    timelines.is_idle(stream)
                        && !timelines.is_adopted(stream)
                        && Some(timelines.is_timed(stream)) == timed
                };
                return Ok(retired.iter().position(fits).and_then(|index| retired.remove(index)));
            }
        }
    }

    /// The stream is idle, and has no owner.
    fn destroy_stream(&self, state: &mut Locked<'_>, stream: StreamId) {
        let handles = state.timelines.detach(stream);
        state.spares.vacant.push(stream);
        // SAFETY: its work has finished, and nothing else has the handles.
        Locked::unlocked(state, || handles.for_each(|handle| unsafe { self.backend.destroy_stream(handle) }));
    }

    pub(crate) fn let_go_of_stream(&self, state: &mut Locked<'_>, stream: StreamId) {
        if !state.timelines.let_go(stream) {
            return;
        }
        // The marker shows when it can be reused. Without one, it is waited for once there are too many.
        let last = state.timelines.last(stream);
        let is_covered = state.timelines.is_idle(stream) || state.timelines.marker_after(last).is_ok();
        if state.timelines.is_adopted(stream) {
            let handle = state.handle(stream);
            // SAFETY: its owner keeps the stream until this returns.
            unsafe {
                self.backend.note_foreign_work(handle);
                if !is_covered {
                    Locked::unlocked(state, || finish(&*self.backend, handle));
                    state.timelines.finish(last);
                }
            }
            state.timelines.detach(stream).for_each(drop);
        }
        state.spares.retired.push_back(stream);
    }
}
