//! Runs a recording, ordered as one command that accesses all of its memory.

use super::{Caller, Engine, Recording, State, StreamId};
use crate::{Error, Result};
use ambidex_backends::{BackendResult, GraphHandle};

/// The most commands that a driver's graph counts as, so that fewer of them are in flight than fill the driver's queue.
const MOST_WEIGHT: usize = 16;

impl Engine {
    /// The recording is this engine's, and `native` was made from it.
    pub(crate) fn replay(&self, caller: Caller, recording: &Recording, native: Option<GraphHandle>) -> Result<()> {
        let (mut state, stream, accesses) = (self.lock(), caller.stream, recording.accesses.iter().copied());
        if caller.is_capturing() {
            state.capture(caller, &accesses.collect::<Vec<_>>(), recording.nodes())?;
            state.keep_in_capture(caller, &recording.kernels);
            recording.readings.iter().for_each(|readings| state.check_in_replays(caller, readings));
            return Ok(());
        }
        if caller.current_step().is_some() {
            return Err(refusal_in_step());
        }
        self.order(&mut state, caller, accesses.clone())?;
        if !state.steps.is_empty() {
            self.wait_for_steps(&mut state, caller, accesses.clone())?;
        }
        accesses.clone().try_for_each(|access| state.check_loans(access))?;
        // A trace shows each command.
        let outcome = match native.filter(|_| !self.tracer.is_on()) {
            Some(graph) => self.launch_graph(&mut state, stream, recording, graph),
            None => self.enqueue_each(&mut state, stream, recording),
        };
        // Even after a failure, as the commands before it will run.
        let last = state.timelines.last(stream);
        state.note_all(accesses, last);
        Ok(outcome?)
    }

    fn launch_graph(
        &self,
        state: &mut State,
        stream: StreamId,
        recording: &Recording,
        graph: GraphHandle,
    ) -> BackendResult<()> {
        // SAFETY: the recording holds the commands' memory and modules, the stream is ordered after their conflicts, and
        // the lock keeps other threads from the graph.
        unsafe { self.backend.launch_graph(state.handle(stream), graph) }?;
        for (number, work) in recording.works.iter().enumerate() {
            if number < MOST_WEIGHT {
                state.timelines.issue(stream, recording.may_fault);
            }
            state.stats.count(work.get());
            self.log.enqueued(stream, work.get());
        }
        Ok(())
    }

    fn enqueue_each(&self, state: &mut State, stream: StreamId, recording: &Recording) -> BackendResult<()> {
        for (work, command) in recording.works.iter().zip(&recording.commands) {
            state.timelines.record_if_due(stream)?;
            // SAFETY: as for a graph. The lock also keeps other launches out.
            let enqueue =
                |_: &State, handle| command.with(|command| unsafe { command.enqueue(&*self.backend, handle) });
            self.issue(state, stream, work.get(), recording.may_fault, enqueue)?;
        }
        Ok(())
    }
}

/// Two steps that each replayed a graph of the other's memory would wait for each other.
#[cold]
fn refusal_in_step() -> Error {
    let cure = "replay it before or after, or capture it with the other calls, since a replay is one step";
    Error::Graph(format!("cannot replay a graph inside `as_one_step`: {cure}"))
}
