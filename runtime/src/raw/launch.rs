//! Launches of raw kernels.

use super::{
    RawArguments, RawKernel,
    arguments::{Given, Payload},
    check::{check, explain_refusal},
};
use crate::{
    Error, Grid, Result, Stream,
    engine::{Access, AccessMode, Space, Span, State},
    memory::Lease,
    observe::Work,
};
use ambidex_backends::{Argument, Command, Dispatch};
use smallvec::SmallVec;
use std::fmt;

impl Stream {
    /// Enqueues a raw kernel over a grid, with a tuple of arguments.
    ///
    /// A buffer or view given by `&` is read and one given by `&mut` may be written, and the launch is ordered by that as
    /// any other is. An empty one is a null pointer. A grid that gives no group size gets the one that the kernel
    /// requires, or else the largest of up to 256 threads that divides it.
    ///
    /// # Safety
    ///
    /// - The arguments have the types of the kernel's parameters. They are checked only as far as the driver tells.
    /// - On this grid the kernel has no undefined behaviour. It stays inside its arguments, and writes only those given
    ///   by `&mut`.
    /// - What it writes are valid values: a `bool` is 0 or 1, and an enum is one of its variants.
    pub unsafe fn launch_raw(
        &self,
        grid: impl Into<Grid>,
        kernel: &RawKernel,
        arguments: impl RawArguments,
    ) -> Result<()> {
        // SAFETY: the contracts are the same, and the borrows in `arguments` last through the call.
        unsafe { self.launch_list(&grid.into(), kernel, &mut arguments.list()) }
    }

    /// # Safety
    ///
    /// As for [`launch_raw`](Self::launch_raw), and the arguments' memory is still borrowed.
    unsafe fn launch_list(&self, grid: &Grid, kernel: &RawKernel, arguments: &mut [Given]) -> Result<()> {
        let (engine, signature) = (self.engine(), kernel.signature());
        engine.check_owner(kernel.engine(), fmt::from_fn(|f| write!(f, "the kernel `{}`", signature.name)))?;
        check(engine, signature, arguments)?;
        let dispatch = grid.as_one_launch(signature.group, kernel.function().max_group_threads, engine.info.limits());
        let dispatch = dispatch.map_err(|reason| Error::InvalidGrid { kernel: signature.name.clone(), reason })?;
        let Some(dispatch) = dispatch else { return Ok(()) };

        let alignment = kernel.view_alignment();
        let (mut accesses, mut scratch) = (SmallVec::<[Access; 12]>::new(), Vec::new());
        let mut step = None;
        for Given(payload) in &*arguments {
            let &Payload::Memory(region, mode) = payload else { continue };
            let mut span = region.span();
            if span.bytes > 0 && !span.offset.is_multiple_of(alignment.unwrap_or(0)) {
                step.get_or_insert_with(|| engine.begin_step(self.caller));
                let copy = Lease::new(self.device(), Space::Device, span.bytes)?;
                self.enqueue_copy(span, copy.span())?;
                let view = std::mem::replace(&mut span, copy.span());
                scratch.push((copy, view, mode));
            }
            accesses.push(Access { span, mode });
        }
        // SAFETY: the caller's promise, and each access has its argument's bytes.
        unsafe { self.enqueue_raw(kernel, dispatch, arguments, &accesses) }
            .map_err(|error| explain_refusal(error, signature, arguments))?;
        let mut written = scratch.iter().filter(|(_, _, mode)| *mode != AccessMode::Read);
        written.try_for_each(|(copy, view, _)| self.enqueue_copy(copy.span(), *view))
    }

    /// # Safety
    ///
    /// As for [`launch_raw`](Self::launch_raw). Each memory argument has an access, at an offset that the backend takes.
    unsafe fn enqueue_raw(
        &self,
        kernel: &RawKernel,
        dispatch: Dispatch,
        arguments: &[Given],
        accesses: &[Access],
    ) -> Result<()> {
        let engine = self.engine();
        let pointer = |state: &State, span: Span| {
            // OpenCL does not define the use of a buffer together with its own sub-buffer.
            let has_sibling = || {
                let mut views = accesses.iter().filter(|other| other.span.offset > 0 && other.span.bytes > 0);
                views.any(|other| state.address(other.span).memory == state.address(span).memory)
            };
            match span {
                Span { bytes: 0, .. } => Argument::Null,
                Span { offset: 0, .. } if !has_sibling() => Argument::Memory(state.address(span).memory),
                _ => Argument::View(state.address(span), span.bytes),
            }
        };
        let threads = std::array::from_fn(|axis| dispatch.groups[axis] * dispatch.group_size[axis]);
        let work = Work::Launch { kernel: &kernel.signature().name, threads };
        let variables = kernel.variables().map(|span| Access { span, mode: AccessMode::Read });
        let used = accesses.iter().copied().filter(|access| access.span.bytes > 0).chain(variables);
        let mut state = engine.lock();
        state.keep_in_capture(self.caller, std::slice::from_ref(kernel));
        engine.submit(&mut state, self.caller, work, used, false, |state, sink| {
            let mut spans = accesses.iter().map(|access| access.span);
            let arguments = arguments.iter().map(|Given(payload)| match payload {
                Payload::Memory(..) => pointer(state, spans.next().unwrap_or(Span::EMPTY)),
                Payload::Value { bytes, .. } => Argument::Bytes(bytes),
                Payload::Shared(bytes) => Argument::Shared(*bytes),
            });
            let arguments: SmallVec<[_; 16]> = arguments.collect();
            // SAFETY: the caller vouches for the kernel, and the dispatch is within the limits. `submit` orders it, under
            // a lock that also keeps other launches out. Its module is unloaded only after the work in flight,
            // and the graphs that keep it.
            unsafe { sink.take(Command::Launch(kernel.function().handle, dispatch, &arguments)) }
        })
    }
}
