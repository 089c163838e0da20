//! NVIDIA GPUs through the CUDA driver API and NVRTC, both loaded when first used.
//!
//! Only cudarc's `sys` layer is used. It panics on a missing library or symbol, so `library` looks for all of them
//! before the first call.

mod compile;
mod device;
mod error;
mod foreign;
mod graph;
mod identity;
mod inspect;
mod launch;
mod library;
mod memory;
mod module;
mod nvrtc;
mod rows;
mod search;
mod signature;
mod stream;
mod toolchain;

#[doc(hidden)]
pub use compile::{Cubin, compile_cubin};
pub(crate) use device::{devices, open};
pub(crate) use inspect::inspect;

use crate::{
    Address, Argument, Backend, BackendError, BackendResult, CompileOptions, DeviceInfo, Dispatch, ErrorKind,
    EventHandle, Function, FunctionHandle, GraphHandle, MemoryHandle, ModuleHandle, NativeKernel, OwnedCommand,
    Pattern, PinnedBlock, RawDevice, Rows, Signature, StreamHandle, foreign::refusal,
};
use device::Context;
use error::{call, log_failure};
use memory::pointer;
use std::time::Duration;

struct Cuda {
    info: DeviceInfo,
    compute_capability: u32,
    context: Context,
}

impl Cuda {
    /// Enqueues a command with the context bound. Windows holds commands back in batches until it is asked about them.
    #[inline]
    fn enqueue(&self, stream: StreamHandle, enqueue: impl FnOnce() -> BackendResult<()>) -> BackendResult<()> {
        self.context.bind()?;
        enqueue()?;
        if cfg!(windows) {
            // SAFETY: the stream has just taken a command. A failure is left for the next wait to report.
            unsafe { cudarc::driver::sys::cuStreamQuery(stream.as_ptr()) };
        }
        Ok(())
    }

    /// Runs a release with the context bound. Nobody can act on its failure, so that is only logged.
    fn release(&self, release: impl FnOnce() -> BackendResult<()>) {
        log_failure(self.context.bind().and_then(|()| release()));
    }
}

// SAFETY: CUDA's streams, events and allocations (256-byte aligned) give these guarantees. Every copy and fill goes on
// the caller's non-blocking stream, and only errors that end the context are reported as a lost device.
unsafe impl Backend for Cuda {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn inline_ptx(&self) -> Option<u32> {
        Some(self.compute_capability)
    }

    fn free_bytes(&self) -> Option<usize> {
        self.context.free_bytes()
    }

    fn allocate(&self, bytes: usize) -> BackendResult<MemoryHandle> {
        self.context.bind()?;
        memory::allocate(bytes)
    }

    unsafe fn free(&self, memory: MemoryHandle) {
        // SAFETY: the allocation is live and unused.
        self.release(|| unsafe { call!(cuMemFree_v2(memory.0 as u64)) });
    }

    fn allocate_pinned(&self, bytes: usize) -> BackendResult<PinnedBlock> {
        self.context.bind()?;
        memory::allocate_pinned(bytes)
    }

    unsafe fn free_pinned(&self, block: PinnedBlock) {
        // SAFETY: the allocation is live and unused.
        self.release(|| unsafe { call!(cuMemFreeHost(block.handle.as_ptr())) });
    }

    fn create_stream(&self, _timed: bool) -> BackendResult<StreamHandle> {
        self.context.bind()?;
        stream::create()
    }

    unsafe fn destroy_stream(&self, stream: StreamHandle) {
        // SAFETY: the stream is live and unused.
        self.release(|| unsafe { call!(cuStreamDestroy_v2(stream.as_ptr())) });
    }

    unsafe fn synchronize(&self, stream: StreamHandle) -> BackendResult<()> {
        self.context.bind()?;
        // SAFETY: the stream is live.
        unsafe { call!(cuStreamSynchronize(stream.as_ptr())) }
    }

    unsafe fn upload(&self, stream: StreamHandle, from: *const u8, to: Address, bytes: usize) -> BackendResult<()> {
        // SAFETY: the caller keeps both ranges valid until the copy has run.
        self.enqueue(stream, || unsafe {
            call!(cuMemcpyHtoDAsync_v2(pointer(to), from.cast(), bytes, stream.as_ptr()))
        })
    }

    unsafe fn download(&self, stream: StreamHandle, from: Address, to: *mut u8, bytes: usize) -> BackendResult<()> {
        // SAFETY: the caller keeps both ranges valid until the copy has run.
        self.enqueue(stream, || unsafe {
            call!(cuMemcpyDtoHAsync_v2(to.cast(), pointer(from), bytes, stream.as_ptr()))
        })
    }

    unsafe fn copy(&self, stream: StreamHandle, from: Address, to: Address, bytes: usize) -> BackendResult<()> {
        // SAFETY: the caller keeps both ranges valid until the copy has run.
        self.enqueue(stream, || unsafe {
            call!(cuMemcpyDtoDAsync_v2(pointer(to), pointer(from), bytes, stream.as_ptr()))
        })
    }

    unsafe fn copy_rows(&self, stream: StreamHandle, rows: Rows) -> BackendResult<()> {
        // SAFETY: the caller keeps both sides valid, and the driver copies the description at once.
        self.enqueue(stream, || unsafe { call!(cuMemcpy3DAsync_v2(&rows::describe(rows), stream.as_ptr())) })
    }

    fn reaches(&self, peer: &dyn Backend) -> bool {
        peer.raw().is_some_and(|peer| self.context.bind().is_ok() && foreign::enable_peer(&self.context, peer))
    }

    unsafe fn copy_from_peer(
        &self,
        stream: StreamHandle,
        peer: &dyn Backend,
        from: Address,
        to: Address,
        bytes: usize,
    ) -> BackendResult<()> {
        let Some(RawDevice::Cuda { context, .. }) = peer.raw() else {
            return Err(refusal("the peer has no CUDA context"));
        };
        let (to, from, own) = (pointer(to), pointer(from), self.context.raw);
        // SAFETY: the caller keeps both ranges valid until the copy has run, and the peer keeps its context.
        self.enqueue(stream, || unsafe {
            call!(cuMemcpyPeerAsync(to, own, from, context.cast(), bytes, stream.as_ptr()))
        })
    }

    unsafe fn fill(&self, stream: StreamHandle, to: Address, bytes: usize, pattern: Pattern) -> BackendResult<()> {
        // SAFETY: the contracts are the same.
        self.enqueue(stream, || unsafe { memory::fill(stream, to, bytes, pattern) })
    }

    fn compile(&self, source: &str, options: &CompileOptions) -> BackendResult<ModuleHandle> {
        let cubin = Cubin::compile(source, self.compute_capability, options)?;
        self.context.bind()?;
        // SAFETY: NVRTC made the image.
        unsafe { module::load(cubin) }
    }

    fn compiler_flags(&self, options: &CompileOptions) -> Vec<String> {
        compile::flags(self.compute_capability, options)
    }

    fn compiler_identity(&self) -> Option<String> {
        toolchain::Card::new(self.compute_capability).compiler_identity()
    }

    fn view_alignment(&self) -> Option<usize> {
        Some(1)
    }

    unsafe fn signatures(&self, module: ModuleHandle) -> BackendResult<Vec<Signature>> {
        self.context.bind()?;
        // SAFETY: the module is loaded.
        unsafe { module::signatures(module) }
    }

    unsafe fn variable(&self, module: ModuleHandle, name: &str) -> BackendResult<Option<(Address, usize)>> {
        self.context.bind()?;
        // SAFETY: the module is loaded.
        unsafe { module::variable(module, name) }
    }

    unsafe fn binary(&self, module: ModuleHandle) -> BackendResult<Vec<u8>> {
        // SAFETY: the module is loaded.
        Ok(unsafe { module::binary(module) })
    }

    unsafe fn load(&self, binary: &[u8]) -> BackendResult<ModuleHandle> {
        self.context.bind()?;
        // SAFETY: the bytes are a whole cubin.
        unsafe { module::load(Cubin { bytes: binary.to_vec(), instance: None }) }
    }

    unsafe fn function(&self, module: ModuleHandle, name: &str) -> BackendResult<Function> {
        self.context.bind()?;
        // SAFETY: the module is loaded.
        unsafe { module::function(module, name) }
    }

    unsafe fn unload(&self, module: ModuleHandle) {
        // SAFETY: the module is loaded and unused.
        self.release(|| unsafe { module::unload(module) });
    }

    unsafe fn launch(
        &self,
        stream: StreamHandle,
        function: FunctionHandle,
        dispatch: Dispatch,
        arguments: &[Argument<'_>],
    ) -> BackendResult<()> {
        // SAFETY: the contracts are the same.
        self.enqueue(stream, || unsafe { launch::enqueue(stream, function, dispatch, arguments) })
    }

    unsafe fn launch_native(&self, _: StreamHandle, _: usize, _: NativeKernel) -> BackendResult<()> {
        Err(BackendError::new(ErrorKind::Other, "a CUDA device cannot run host code"))
    }

    unsafe fn create_graph(&self, commands: &[OwnedCommand]) -> BackendResult<Option<GraphHandle>> {
        self.context.bind()?;
        // SAFETY: the contracts are the same.
        unsafe { graph::create(self.context.raw, commands) }
    }

    unsafe fn launch_graph(&self, stream: StreamHandle, graph: GraphHandle) -> BackendResult<()> {
        // SAFETY: both are live, and the caller vouches for the commands.
        self.enqueue(stream, || unsafe { call!(cuGraphLaunch(graph.as_ptr(), stream.as_ptr())) })
    }

    unsafe fn destroy_graph(&self, graph: GraphHandle) {
        // SAFETY: the graph is live. The driver defers the release of one that is running.
        self.release(|| unsafe { call!(cuGraphExecDestroy(graph.as_ptr())) });
    }

    fn raw(&self) -> Option<RawDevice> {
        log_failure(self.context.bind());
        Some(RawDevice::Cuda { device: self.context.device, context: self.context.raw.cast() })
    }

    unsafe fn adopt_memory(&self, start: Address, _: usize) -> BackendResult<Address> {
        Ok(foreign::adopt_memory(start))
    }

    unsafe fn adopt_stream(&self, stream: StreamHandle) -> BackendResult<bool> {
        self.context.bind()?;
        // SAFETY: the stream is live.
        unsafe { foreign::check_stream(&self.context, stream) }.map(|()| true)
    }

    unsafe fn record(&self, stream: StreamHandle, timed: bool) -> BackendResult<EventHandle> {
        self.context.bind()?;
        // SAFETY: the stream is live.
        unsafe { stream::record(stream, timed) }
    }

    unsafe fn wait(&self, stream: StreamHandle, event: EventHandle) -> BackendResult<()> {
        self.context.bind()?;
        // SAFETY: both are live, and the driver takes what it needs from the event before it returns.
        unsafe { call!(cuStreamWaitEvent(stream.as_ptr(), event.as_ptr(), 0)) }
    }

    unsafe fn poll(&self, event: EventHandle) -> BackendResult<bool> {
        self.context.bind()?;
        // SAFETY: the event is live.
        unsafe { stream::poll(event) }
    }

    unsafe fn wait_on_host(&self, event: EventHandle) -> BackendResult<()> {
        self.context.bind()?;
        // SAFETY: the event is live.
        unsafe { call!(cuEventSynchronize(event.as_ptr())) }
    }

    unsafe fn elapsed(&self, start: EventHandle, end: EventHandle) -> BackendResult<Duration> {
        self.context.bind()?;
        // SAFETY: both events are live.
        unsafe { stream::elapsed(start, end) }
    }

    unsafe fn destroy_event(&self, event: EventHandle) {
        // SAFETY: the event is live. The driver defers the release of one that has not completed.
        self.release(|| unsafe { call!(cuEventDestroy_v2(event.as_ptr())) });
    }
}
