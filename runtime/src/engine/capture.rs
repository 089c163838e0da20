//! Keeps commands for a graph, where they would have been enqueued.
//!
//! The driver's own capture is not used, as any thread that waited for the whole device would spoil it.

use super::{
    Access, AccessMode, Engine, Span, State, StreamId, Use, allocation::AllocationId, segments::Segments, steps::Ticket,
};
use crate::{
    Error, RawKernel, Result,
    observe::{OwnedWork, Work},
};
use ambidex_backends::{Backend, BackendResult, Command, OwnedCommand, Pattern, StreamHandle};
use ambidex_language::Readings;
use rustc_hash::{FxHashMap, FxHashSet};
use std::{
    cell::Cell,
    sync::Arc,
    thread::{self, ThreadId},
};

thread_local! {
    /// Whether this thread has begun a capture, on any device. Work for another would run at once, and not be replayed.
    static HAS_CAPTURE: Cell<bool> = const { Cell::new(false) };
}

/// The stream that a call was made on.
#[derive(Clone, Copy)]
pub(crate) struct Caller {
    pub(crate) stream: StreamId,
    /// For the stream that a capture's closure is given, the thread that began it. Any other call belongs to the
    /// capture of its own thread, if that has one.
    pub(crate) capture: Option<ThreadId>,
    /// Likewise, for the stream that a step's closure is given.
    pub(crate) step: Option<Ticket>,
}

impl Caller {
    #[inline]
    pub(crate) fn is_capturing(self) -> bool {
        self.capture.is_some() || HAS_CAPTURE.get()
    }

    #[inline]
    pub(crate) fn refuse_in_capture(self, what: &str) -> Result<()> {
        if self.is_capturing() { Err(refusal(what)) } else { Ok(()) }
    }
}

/// For a call that is made on no stream.
pub(crate) fn refuse_in_capture(what: &str) -> Result<()> {
    if HAS_CAPTURE.get() { Err(refusal(what)) } else { Ok(()) }
}

/// Where a command goes.
pub(crate) enum Sink<'a> {
    Driver(&'a dyn Backend, StreamHandle),
    Capture(&'a mut Option<OwnedCommand>),
}

impl Sink<'_> {
    /// # Safety
    ///
    /// The command can be enqueued whenever the memory that it was submitted with is allocated and free of conflicts.
    #[inline(always)]
    pub(crate) unsafe fn take(self, command: Command<'_>) -> BackendResult<()> {
        match self {
            // SAFETY: by this method's contract, and as `submit` has seen to the memory.
            Self::Driver(backend, stream) => unsafe { command.enqueue(backend, stream) },
            Self::Capture(kept) => {
                *kept = Some(command.into());
                Ok(())
            }
        }
    }
}

pub(super) struct RecordedCommand(OwnedWork, bool, OwnedCommand);

impl RecordedCommand {
    pub(super) fn new(work: Work<'_>, may_fault: bool, command: OwnedCommand) -> Self {
        Self(work.into(), may_fault, command)
    }
}

/// Commands, and all that they need. It has one hold on each of its allocations.
#[derive(Default)]
pub(crate) struct Recording {
    pub(crate) commands: Vec<OwnedCommand>,
    /// One for each command.
    pub(super) works: Vec<OwnedWork>,
    pub(super) may_fault: bool,
    /// None overwrites, since a replay may fail before it has.
    pub(super) accesses: FxHashSet<Access>,
    pub(crate) allocations: Vec<AllocationId>,
    /// These keep their modules loaded, and take the lock when they are dropped.
    pub(super) kernels: Vec<RawKernel>,
    /// What its kernels were compiled with, and must still hold at each replay.
    pub(crate) readings: Vec<Arc<Readings>>,
}

impl Recording {
    fn push(&mut self, RecordedCommand(work, may_fault, command): RecordedCommand) {
        self.commands.push(command);
        self.works.push(work);
        self.may_fault |= may_fault;
    }

    pub(super) fn nodes(&self) -> impl Iterator<Item = RecordedCommand> {
        self.works
            .iter()
            .zip(&self.commands)
            .map(|(work, command)| RecordedCommand(work.clone(), self.may_fault, command.clone()))
    }
}

pub(super) struct Capture {
    thread: ThreadId,
    stream: StreamId,
    began: Ticket,
    /// The step that it is within.
    step: Option<Ticket>,
    /// The number of allocations before it began.
    births: u64,
    /// What it holds. For those made since it began, the blank bytes are the ones that it has not written.
    held: FxHashMap<AllocationId, Option<Segments>>,
    recording: Recording,
}

impl Engine {
    /// Gives the caller whose commands are kept until [`end_capture`](Self::end_capture).
    pub(crate) fn begin_capture(&self, caller @ Caller { stream, .. }: Caller) -> Result<Caller> {
        caller.refuse_in_capture("begin another capture")?;
        let (mut state, thread) = (self.lock(), thread::current().id());
        let (births, (held, recording)) = (state.births, Default::default());
        let (began, step) = (Ticket::next(), caller.current_step());
        state.captures.push(Capture { thread, stream, began, step, births, held, recording });
        HAS_CAPTURE.set(true);
        Ok(Caller { capture: Some(thread), ..caller })
    }

    /// It is called on the thread that began it.
    pub(crate) fn end_capture(&self, caller: Caller) -> Recording {
        HAS_CAPTURE.set(false);
        let mut state = self.lock();
        state.find_capture(caller.capture).map(|at| state.captures.swap_remove(at).recording).unwrap_or_default()
    }
}

impl State {
    #[inline]
    fn find_capture(&self, capture: Option<ThreadId>) -> Option<usize> {
        if self.captures.is_empty() {
            return None;
        }
        let thread = capture.unwrap_or_else(|| thread::current().id());
        self.captures.iter().position(|capture| capture.thread == thread)
    }

    /// Refuses work that would run at once, on a stream that another thread is capturing. Its caller may be helping
    /// that thread or know nothing of it, so neither running nor recording is safe. A call that was under way goes on.
    pub(crate) fn refuse_beside_capture(&self, caller: Caller) -> Result<()> {
        let step = caller.current_step();
        let came_first = |capture: &Capture| step.is_some_and(|step| step < capture.began) && step != capture.step;
        if self.captures.iter().all(|capture| capture.stream != caller.stream || came_first(capture)) {
            return Ok(());
        }
        Err(Error::Graph(
            "cannot give work to a stream while another thread is in `capture` on it: to record the work, use the \
             stream that the closure is given, and to run it, another stream"
                .into(),
        ))
    }

    /// The caller is capturing, and the memory is placed.
    pub(super) fn capture(
        &mut self,
        caller: Caller,
        accesses: &[Access],
        nodes: impl IntoIterator<Item = RecordedCommand>,
    ) -> Result<()> {
        let at = self.find_capture(caller.capture).filter(|&at| self.captures[at].stream == caller.stream);
        let at = at.ok_or_else(|| refusal("give work to another stream than its own"))?;
        accesses.iter().for_each(|&access| self.capture_touch(at, access));
        nodes.into_iter().for_each(|node| self.captures[at].recording.push(node));
        Ok(())
    }

    /// If the caller is capturing, its graph keeps the kernels.
    pub(crate) fn keep_in_capture(&mut self, caller: Caller, kernels: &[RawKernel]) {
        if let Some(at) = self.find_capture(caller.capture) {
            self.captures[at].recording.kernels.extend_from_slice(kernels);
        }
    }

    /// If the caller is capturing, its graph checks these before each replay.
    pub(crate) fn check_in_replays(&mut self, caller: Caller, readings: &Arc<Readings>) {
        let Some(at) = self.find_capture(caller.capture) else { return };
        let kept = &mut self.captures[at].recording.readings;
        if !kept.iter().any(|kept| Arc::ptr_eq(kept, readings)) {
            kept.push(readings.clone());
        }
    }

    /// Memory that was zeroed within the capture is zeroed again in each replay.
    fn capture_touch(&mut self, at: usize, Access { span, mode }: Access) {
        let (Capture { births, held, recording, .. }, allocation) =
            (&mut self.captures[at], &mut self.allocations[span.allocation]);
        let unwritten = held.entry(span.allocation).or_insert_with(|| {
            allocation.holders += 1;
            recording.allocations.push(span.allocation);
            (allocation.birth > *births).then(|| Segments::new(usize::MAX, true))
        });
        recording
            .accesses
            .insert(Access { span, mode: if mode == AccessMode::Read { mode } else { AccessMode::Update } });
        let Some(unwritten) = unwritten else { return };
        let blanks: Vec<_> =
            unwritten.blanks(span.range()).flat_map(|range| allocation.segments.blanks(range)).collect();
        unwritten.note(span.range(), AccessMode::Update, Use { stream: 0, sequence: 0 }, |_| true);
        for range in blanks.into_iter().filter(|_| mode != AccessMode::Overwrite) {
            let span = Span { allocation: span.allocation, offset: range.start, bytes: range.len() };
            let fill = Command::Fill(self.address(span), span.bytes, Pattern::U8(0));
            let recording = &mut self.captures[at].recording;
            recording.accesses.insert(Access { span, mode: AccessMode::Update });
            recording.push(RecordedCommand::new(Work::Zero(span.bytes), false, fill.into()));
        }
    }
}

#[cold]
fn refusal(what: &str) -> Error {
    Error::Graph(format!("cannot {what} inside `capture`, which only records: do that before or after it"))
}
