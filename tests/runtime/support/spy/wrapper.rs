//! The backend's side of a spy: it notes each call and passes it on.

use super::{Real, Resource, Sabotage, Spy};
use ambidex::backend::*;
use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::time::Duration;

pub(super) struct Wrapper {
    pub real: Arc<Real>,
    pub info: DeviceInfo,
    pub spy: Spy,
}

impl Wrapper {
    /// Counts a fallible call, and gives the real backend unless it is this call's turn to fail.
    fn enter(&self, method: &'static str) -> BackendResult<&dyn Backend> {
        let mut ledger = self.spy.ledger();
        let number: usize = ledger.calls.values().sum();
        *ledger.calls.entry(method).or_default() += 1;
        match ledger.sabotage {
            Sabotage::Fail(turn, kind) if number == turn || (number > turn && kind == ErrorKind::DeviceLost) => {
                ledger.failed.get_or_insert(method);
                drop(ledger);
                // A lost device touches no memory again.
                if kind == ErrorKind::DeviceLost {
                    self.drain();
                }
                Err(BackendError::new(kind, format!("injected failure of {method}")))
            }
            Sabotage::RefuseBinaries if method == "load" => {
                Err(BackendError::new(ErrorKind::Compile, "injected refusal"))
            }
            _ => Ok(&*self.real.backend),
        }
    }

    fn skips(&self, waits: Sabotage) -> bool {
        self.spy.ledger().sabotage == waits
    }

    fn drain(&self) {
        let ledger = self.spy.ledger();
        for &(_, stream) in ledger.live.keys().filter(|(resource, _)| *resource == Resource::Stream) {
            // SAFETY: the stream is live, and stays so while the ledger is locked.
            unsafe { self.real.backend.synchronize(StreamHandle(stream)) }.expect("the real device failed");
        }
    }

    /// Gives the real backend if the handle is the runtime's to release.
    fn release(&self, resource: Resource, handle: usize) -> Option<&dyn Backend> {
        // Without its waits, the runtime cannot know what is still in use.
        if resource != Resource::Event && (self.skips(Sabotage::SkipStreamWaits) || self.skips(Sabotage::SkipHostWaits))
        {
            self.drain();
        }
        self.spy.ledger().release(resource, handle).then_some(&*self.real.backend)
    }
}

/// Methods that are only counted.
macro_rules! pass_on {
    ($(fn $method:ident($($argument:ident: $type:ty),*) -> $output:ty;)*) => {$(
        unsafe fn $method(&self, $($argument: $type),*) -> BackendResult<$output> {
            // SAFETY: the caller's promise.
            unsafe { self.enter(stringify!($method))?.$method($($argument),*) }
        }
    )*};
}

/// Methods that do nothing under one kind of sabotage.
macro_rules! pass_on_unless {
    ($($sabotage:ident => $answer:expr, fn $method:ident($($argument:ident: $type:ty),*) -> $output:ty;)*) => {$(
        unsafe fn $method(&self, $($argument: $type),*) -> BackendResult<$output> {
            let real = self.enter(stringify!($method))?;
            // SAFETY: the caller's promise.
            if self.skips(Sabotage::$sabotage) { Ok($answer) } else { unsafe { real.$method($($argument),*) } }
        }
    )*};
}

macro_rules! pass_on_release {
    ($($resource:ident, $handle:expr, fn $method:ident($argument:ident: $type:ty);)*) => {$(
        unsafe fn $method(&self, $argument: $type) {
            if let Some(real) = self.release(Resource::$resource, $handle.0) {
                // SAFETY: the caller's promise.
                unsafe { real.$method($argument) }
            }
        }
    )*};
}

// SAFETY: the real backend keeps the rules. Skipping waits breaks them on purpose, but only so that integers race:
// nothing is released before every stream has drained.
unsafe impl Backend for Wrapper {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn compiler_flags(&self, options: &CompileOptions) -> Vec<String> {
        self.real.backend.compiler_flags(options)
    }

    fn compiler_identity(&self) -> Option<String> {
        Some(self.spy.ledger().compiler.clone()? + &self.real.backend.compiler_identity()?)
    }

    fn view_alignment(&self) -> Option<usize> {
        self.real.backend.view_alignment().filter(|_| !self.spy.ledger().refuses_views)
    }

    fn inline_ptx(&self) -> Option<u32> {
        self.real.backend.inline_ptx()
    }

    fn allocate(&self, bytes: usize) -> BackendResult<MemoryHandle> {
        let memory = self.enter("allocate")?.allocate(bytes)?;
        self.spy.ledger().acquire(Resource::Memory, memory.0, bytes);
        Ok(memory)
    }

    fn allocate_pinned(&self, bytes: usize) -> BackendResult<PinnedBlock> {
        let block = self.enter("allocate_pinned")?.allocate_pinned(bytes)?;
        self.spy.ledger().acquire(Resource::Pinned, block.handle.0, bytes);
        Ok(block)
    }

    fn create_stream(&self, timed: bool) -> BackendResult<StreamHandle> {
        let stream = self.enter("create_stream")?.create_stream(timed)?;
        self.spy.ledger().acquire(Resource::Stream, stream.0, 0);
        Ok(stream)
    }

    unsafe fn record(&self, stream: StreamHandle, timed: bool) -> BackendResult<EventHandle> {
        // SAFETY: the caller's promise.
        let event = unsafe { self.enter("record")?.record(stream, timed)? };
        self.spy.ledger().acquire(Resource::Event, event.0, 0);
        Ok(event)
    }

    fn compile(&self, source: &str, options: &CompileOptions) -> BackendResult<ModuleHandle> {
        let real = self.enter("compile")?;
        let module = match self.real.modules.lock().entry(format!("{options:?}{source}")) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => *entry.insert(real.compile(source, options)?),
        };
        self.spy.ledger().acquire(Resource::Module, module.0, 0);
        Ok(module)
    }

    unsafe fn load(&self, binary: &[u8]) -> BackendResult<ModuleHandle> {
        // SAFETY: the caller's promise.
        let module = unsafe { self.enter("load")?.load(binary)? };
        self.real.modules.lock().insert(format!("{module:?}"), module);
        self.spy.ledger().acquire(Resource::Module, module.0, 0);
        Ok(module)
    }

    unsafe fn signatures(&self, module: ModuleHandle) -> BackendResult<Vec<Signature>> {
        // SAFETY: the caller's promise.
        let mut signatures = unsafe { self.enter("signatures")?.signatures(module)? };
        if self.spy.ledger().hides_parameters {
            signatures
                .iter_mut()
                .flat_map(|kernel| &mut kernel.parameters)
                .for_each(|all| all.fill(Parameter::default()));
        }
        Ok(signatures)
    }

    /// The rig keeps the real module for its next device.
    unsafe fn unload(&self, module: ModuleHandle) {
        self.release(Resource::Module, module.0);
    }

    pass_on_release! {
        Memory, memory, fn free(memory: MemoryHandle);
        Pinned, block.handle, fn free_pinned(block: PinnedBlock);
        Stream, stream, fn destroy_stream(stream: StreamHandle);
        Event, event, fn destroy_event(event: EventHandle);
    }

    pass_on_unless! {
        SkipStreamWaits => (), fn wait(stream: StreamHandle, event: EventHandle) -> ();
        SkipHostWaits => (), fn synchronize(stream: StreamHandle) -> ();
        SkipHostWaits => (), fn wait_on_host(event: EventHandle) -> ();
        SkipHostWaits => true, fn poll(event: EventHandle) -> bool;
    }

    pass_on! {
        fn upload(stream: StreamHandle, from: *const u8, to: Address, bytes: usize) -> ();
        fn download(stream: StreamHandle, from: Address, to: *mut u8, bytes: usize) -> ();
        fn copy(stream: StreamHandle, from: Address, to: Address, bytes: usize) -> ();
        fn copy_rows(stream: StreamHandle, rows: Rows) -> ();
        fn fill(stream: StreamHandle, to: Address, bytes: usize, pattern: Pattern) -> ();
        fn binary(module: ModuleHandle) -> Vec<u8>;
        fn function(module: ModuleHandle, name: &str) -> Function;
        fn launch(stream: StreamHandle, function: FunctionHandle, dispatch: Dispatch, arguments: &[Argument<'_>]) -> ();
        fn launch_native(stream: StreamHandle, groups: usize, kernel: NativeKernel) -> ();
        fn elapsed(start: EventHandle, end: EventHandle) -> Duration;
    }
}
