//! A stream is a thread that works through a queue.

use super::{launch, memory};
use crate::{BackendError, BackendResult, ErrorKind, NativeKernel, Pattern, Rows, StreamHandle};
use std::{
    sync::{Arc, OnceLock, mpsc},
    thread::JoinHandle,
    time::Instant,
};

/// An event: the time at which its stream reached it.
pub(super) type Signal = OnceLock<Instant>;

pub(super) enum Task {
    Copy { from: *const u8, to: *mut u8, bytes: usize },
    CopyRows { from: *const u8, to: *mut u8, rows: Rows },
    Fill { to: *mut u8, bytes: usize, pattern: Pattern },
    Launch { groups: usize, kernel: NativeKernel },
    Signal(Arc<Signal>),
    Wait(Arc<Signal>),
}

// SAFETY: whoever enqueues a command gives up the memory behind its pointers until it has run.
unsafe impl Send for Task {}

impl Task {
    /// # Safety
    ///
    /// The command's ranges are valid and disjoint.
    unsafe fn run(self) {
        match self {
            // SAFETY: by this method's contract. The copy is untyped, so padding may pass through it.
            Self::Copy { from, to, bytes } => unsafe { to.copy_from_nonoverlapping(from, bytes) },
            // SAFETY: as above, for each row.
            Self::CopyRows { from, to, rows } => (0..rows.height).for_each(|row| unsafe {
                to.add(row * rows.to_pitch).copy_from_nonoverlapping(from.add(row * rows.from_pitch), rows.width);
            }),
            // SAFETY: by this method's contract.
            Self::Fill { to, bytes, pattern } => unsafe { memory::fill(to, bytes, pattern) },
            Self::Launch { groups, kernel } => launch::run(groups, kernel),
            Self::Signal(signal) => _ = signal.set(Instant::now()),
            Self::Wait(signal) => _ = signal.wait(),
        }
    }
}

pub(super) struct StreamThread {
    queue: mpsc::Sender<Task>,
    thread: JoinHandle<()>,
}

impl StreamThread {
    pub(super) fn start() -> BackendResult<Self> {
        let (queue, commands) = mpsc::channel::<Task>();
        let thread = std::thread::Builder::new()
            .name("ambidex-stream".into())
            .stack_size(launch::STACK_BYTES)
            // SAFETY: `enqueue` asks for what `run` needs.
            .spawn(move || commands.into_iter().for_each(|command| unsafe { command.run() }))
            .map_err(|error| BackendError::new(ErrorKind::Other, format!("cannot start a stream's thread: {error}")))?;
        Ok(Self { queue, thread })
    }

    pub(super) fn stop(self) {
        drop(self.queue);
        _ = self.thread.join();
    }
}

/// # Safety
///
/// The stream is alive, and the command's ranges are disjoint and stay valid until it has run.
pub(super) unsafe fn enqueue(stream: StreamHandle, command: Task) -> BackendResult<()> {
    // SAFETY: the handle points to a live stream.
    let stream = unsafe { &*stream.as_ptr::<StreamThread>() };
    stream.queue.send(command).map_err(|_| BackendError::new(ErrorKind::Other, "the stream's thread has stopped"))
}

/// A signal that is set once the work enqueued so far has run.
///
/// # Safety
///
/// The stream is alive.
pub(super) unsafe fn signal(stream: StreamHandle) -> BackendResult<Arc<Signal>> {
    let signal = Arc::new(Signal::new());
    // SAFETY: the stream is alive, and the command has no ranges.
    unsafe { enqueue(stream, Task::Signal(signal.clone())) }?;
    Ok(signal)
}
