//! Copies to a source's `__constant__` and `__device__` variables.

use super::RawKernel;
use crate::{
    Error, Result, Slice, Stream,
    engine::{Access, AccessMode},
    observe::Work,
    plural::counted,
};
use ambidex_backends::Command;
use ambidex_language::Element;
use std::fmt;

impl Stream {
    /// Enqueues a copy to the start of a `__constant__` or `__device__` variable of CUDA C, as `cudaMemcpyToSymbol` does.
    ///
    /// It is the variable that `kernel` sees, and shares with the other kernels of its module. The copy is ordered with
    /// their launches on every stream.
    pub fn copy_to_variable<T: Element>(&self, from: &Slice<T>, kernel: &RawKernel, name: &str) -> Result<()> {
        let (engine, span) = (self.engine(), from.region().span());
        engine.check_owner(kernel.engine(), fmt::from_fn(|f| write!(f, "the kernel `{}`", kernel.name())))?;
        engine.check_owner(from.region().engine(), fmt::from_fn(|f| write!(f, "the source for `{name}`")))?;
        let refuse = |reason: String| {
            Error::Unsupported(format!(
                "cannot copy to the variable `{name}` of `{}` on {}: {reason}",
                kernel.name(),
                engine.info
            ))
        };
        // SAFETY: the kernel keeps its module loaded.
        let found = unsafe { engine.backend.variable(kernel.module(), name) }?;
        let Some(((to, room), variables)) = found.zip(kernel.variables()) else {
            return Err(refuse("the source has no `__constant__` or `__device__` variable of that name".into()));
        };
        if span.bytes > room {
            return Err(refuse(format!("it holds {}, not {}", counted(room, "byte"), span.bytes)));
        }
        if span.bytes == 0 {
            return Ok(());
        }
        let accesses =
            [Access { span, mode: AccessMode::Read }, Access { span: variables, mode: AccessMode::Overwrite }];
        let mut state = engine.lock();
        state.keep_in_capture(self.caller, std::slice::from_ref(kernel));
        engine.submit(&mut state, self.caller, Work::Copy(span.bytes), accesses.into_iter(), false, |state, sink| {
            // SAFETY: the bytes fit the variable, and `submit` orders the copy with the buffer's uses and the module's
            // launches. The module is unloaded only after the work in flight.
            unsafe { sink.take(Command::Copy(state.address(span), to, span.bytes)) }
        })
    }
}
