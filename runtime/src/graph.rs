//! Work that is recorded once and run many times.

use crate::{
    Device, Result, Stream,
    engine::{Caller, Recording},
};
use ambidex_backends::{ErrorKind, GraphHandle};
use std::fmt;

/// Recorded work, from [`Stream::capture`]. It keeps the memory and the kernels that the work uses.
///
/// Dropping it neither blocks nor cancels a replay.
pub struct Graph {
    recording: Recording,
    native: Option<GraphHandle>,
    device: Device,
}

/// Ends a capture, also when its closure panics.
struct Capturing<'a> {
    graph: &'a mut Graph,
    caller: Caller,
}

impl Drop for Capturing<'_> {
    fn drop(&mut self) {
        self.graph.recording = self.graph.device.engine.end_capture(self.caller);
    }
}

impl Stream {
    /// Records the copies, fills, launches and replays that `record` gives to the stream, and runs none of them.
    ///
    /// Scalars, grids and the choice of memory are frozen, but each replay reads what is in that memory by then. A
    /// buffer of [`zeros`](Device::zeros) that is made in the closure starts from zero in every replay. The graph
    /// keeps each such buffer, and so also the scratch memory of each call of a ready kernel.
    ///
    /// Inside the closure, these are errors: waits, events, the host's access to pinned memory, copies with plain slices
    /// or other devices, and work for other streams, of any device.
    ///
    /// Another thread's work is recorded if it goes to the stream that the closure is given. Work that it gives to
    /// `self` meanwhile is an error, so a stream that threads share is no place to capture.
    pub fn capture(&self, record: impl FnOnce(&Stream) -> Result<()>) -> Result<Graph> {
        let (engine, caller) = (self.engine(), self.engine().begin_capture(self.caller)?);
        let mut graph = Graph { recording: Recording::default(), native: None, device: self.device().clone() };
        let capturing = Capturing { graph: &mut graph, caller };
        record(&self.with_caller(caller))?;
        drop(capturing);
        if !graph.recording.commands.is_empty() {
            // SAFETY: the recording holds the commands' memory and modules, and the graph goes before it does.
            match unsafe { engine.backend.create_graph(&graph.recording.commands) } {
                Ok(native) => graph.native = native,
                Err(error) if error.kind() == ErrorKind::DeviceLost => return Err(error.into()),
                Err(error) => tracing::warn!("a graph on {} will run command by command: {error}", engine.info),
            }
        }
        Ok(graph)
    }

    /// Enqueues a graph's work, on any stream of its device. It is ordered as if each call were made again.
    ///
    /// It is an error while the host holds a guard on pinned memory that conflicts with it.
    ///
    /// It blocks while another thread is in a call of several commands, such as a long download or a sort, that uses
    /// one of the graph's buffers, unless both only read it.
    pub fn replay(&self, graph: &Graph) -> Result<()> {
        self.engine().check_owner(&graph.device.engine, "the graph")?;
        graph.recording.readings.iter().try_for_each(|readings| readings.check())?;
        self.engine().replay(self.caller, &graph.recording, graph.native)
    }

    /// Makes several calls one step, so that no replay on another thread comes between their uses of its memory.
    ///
    /// Borrows keep all other work away from a function's buffers, but a graph holds none. Each call of this library is
    /// one step already. This does the same for a function of your own that makes several.
    ///
    /// It covers the work for this device that this thread gives to any stream, and that any thread gives to the stream
    /// that the closure is given. Steps nest, on one device or several, and end when the closure returns or panics.
    /// Nothing is undone after an error.
    ///
    /// A replay inside it is an error, unless it is being captured. Like a lock, it can deadlock if the closure waits
    /// for a thread that is outside the step and uses the memory of a graph that uses the step's.
    pub fn as_one_step<R>(&self, calls: impl FnOnce(&Stream) -> R) -> R {
        let step = self.engine().begin_step(self.caller);
        calls(&self.in_step(&step))
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        let engine = &self.device.engine;
        if let Some(native) = self.native {
            // SAFETY: the graph is ours, and this is its last use.
            unsafe { engine.backend.destroy_graph(native) };
        }
        self.recording.allocations.iter().for_each(|&allocation| engine.release(allocation));
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut graph = f.debug_struct("Graph");
        graph.field("device", &self.device.info().id()).field("commands", &self.recording.commands.len());
        graph.field("native", &self.native.is_some()).finish()
    }
}
