//! OpenCL 1.2 and later.
//!
//! Calls go through `ocl::ffi`: the layers above it panic on a status they do not know, and stall for seconds when
//! the loader finds no driver.

mod abilities;
mod addressable;
mod blocking;
mod compile;
mod device;
#[cfg(forwards_opencl)]
mod dynamic;
#[cfg(unix)]
mod environment;
mod error;
mod fill;
mod foreign;
mod globals;
mod headers;
mod identity;
mod inspect;
mod launch;
mod memory;
mod mesa;
mod module;
mod pocl;
mod preamble;
mod query;
mod rows;
mod signature;
mod stream;
mod tails;

pub(crate) use device::{devices, open, open_in};
pub(crate) use inspect::inspect;

use crate::{
    Address, Argument, Backend, BackendError, BackendResult, CompileOptions, DeviceInfo, Dispatch, ErrorKind,
    EventHandle, Function, FunctionHandle, MemoryHandle, ModuleHandle, NativeKernel, Pattern, PinnedBlock, RawDevice,
    Rows, Signature, StreamHandle,
};
use device::ClContext;
use error::{call, check_wait, log_failure};
use ocl::ffi::{self, CL_NON_BLOCKING, CL_PROFILING_COMMAND_END as END, CL_PROFILING_COMMAND_START as START};
use std::{
    ptr::{null, null_mut},
    sync::{
        OnceLock,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};
use stream::event_slot;
use tails::Tails;

struct OpenCl {
    info: DeviceInfo,
    context: ClContext,
    inline_ptx: OnceLock<Option<u32>>,
    /// How many buffers have been freed. Until it changes, equal handles mean the same buffer.
    frees: AtomicU64,
    tails: Tails,
}

impl OpenCl {
    /// Follows every copy, fill and launch, which a driver may otherwise hold until the next wait. NVIDIA's starts them
    /// by itself, but for Windows's batches, and takes 1 µs over a flush.
    ///
    /// The command is already enqueued, so a failure here is left for that wait to report.
    ///
    /// # Safety
    ///
    /// The queue is live.
    #[inline]
    unsafe fn start(&self, stream: StreamHandle) {
        if cfg!(windows) || self.info.capabilities().compute_capability.is_none() {
            // SAFETY: the queue is live.
            log_failure(unsafe { call!(clFlush(stream.as_ptr())) });
        }
    }

    /// Follows a command that is not a transfer.
    ///
    /// # Safety
    ///
    /// The queue is live.
    #[inline]
    unsafe fn start_other(&self, stream: StreamHandle) {
        self.tails.forget(stream);
        // SAFETY: the queue is live.
        unsafe { self.start(stream) }
    }
}

// SAFETY: queues are in order and every command is started, and a buffer is aligned for the widest vector type,
// 128 bytes. The driver keeps a buffer alive for the commands that use it, even when the device is lost.
unsafe impl Backend for OpenCl {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn inline_ptx(&self) -> Option<u32> {
        let capability = self.info.capabilities().compute_capability;
        *self.inline_ptx.get_or_init(|| compile::accepted_ptx(&self.context, capability?))
    }

    fn free_bytes(&self) -> Option<usize> {
        self.context.device.free_bytes(&self.info)
    }

    fn allocate(&self, bytes: usize) -> BackendResult<MemoryHandle> {
        memory::allocate(&self.context, bytes, self.info.kind().is_gpu())
    }

    unsafe fn free(&self, memory: MemoryHandle) {
        // First, so that whoever is given this handle again also sees the new count.
        self.frees.fetch_add(1, Ordering::SeqCst);
        // SAFETY: the buffer is live and unused.
        log_failure(unsafe { call!(clReleaseMemObject(memory.as_ptr())) });
    }

    fn allocate_pinned(&self, bytes: usize) -> BackendResult<PinnedBlock> {
        memory::allocate_pinned(&self.context, bytes)
    }

    fn allocate_addressable(&self, bytes: usize) -> BackendResult<Option<PinnedBlock>> {
        addressable::allocate(self, bytes)
    }

    unsafe fn free_pinned(&self, block: PinnedBlock) {
        // SAFETY: the block is live and unused.
        unsafe { memory::free_pinned(&self.context, block) }
    }

    fn create_stream(&self, timed: bool) -> BackendResult<StreamHandle> {
        Ok(StreamHandle::from_ptr(self.context.create_queue(timed)?))
    }

    unsafe fn destroy_stream(&self, stream: StreamHandle) {
        self.tails.forget(stream);
        // SAFETY: the queue is live and unused.
        log_failure(unsafe { self.context.blocking(|| call!(clReleaseCommandQueue(stream.as_ptr()))) });
    }

    unsafe fn synchronize(&self, stream: StreamHandle) -> BackendResult<()> {
        // SAFETY: the queue is live.
        check_wait(unsafe { self.context.blocking(|| ffi::clFinish(stream.as_ptr())) }, "clFinish")
            .map(|()| stream::flush_printed_text())
    }

    unsafe fn upload(&self, stream: StreamHandle, from: *const u8, to: Address, bytes: usize) -> BackendResult<()> {
        let (queue, buffer, from) = (stream.as_ptr(), to.memory.as_ptr(), from.cast());
        // SAFETY: the caller keeps both ranges valid until the copy has run.
        unsafe {
            self.tails.transfer(stream, bytes, |event| {
                call!(clEnqueueWriteBuffer(queue, buffer, CL_NON_BLOCKING, to.offset, bytes, from, 0, null(), event))
            })?;
            self.start(stream);
        }
        Ok(())
    }

    unsafe fn download(&self, stream: StreamHandle, from: Address, to: *mut u8, bytes: usize) -> BackendResult<()> {
        let (queue, buffer, to) = (stream.as_ptr(), from.memory.as_ptr(), to.cast());
        // SAFETY: the caller keeps both ranges valid until the copy has run.
        unsafe {
            self.tails.transfer(stream, bytes, |event| {
                call!(clEnqueueReadBuffer(queue, buffer, CL_NON_BLOCKING, from.offset, bytes, to, 0, null(), event))
            })?;
            self.start(stream);
        }
        Ok(())
    }

    unsafe fn copy(&self, stream: StreamHandle, from: Address, to: Address, bytes: usize) -> BackendResult<()> {
        let (queue, source, target) = (stream.as_ptr(), from.memory.as_ptr(), to.memory.as_ptr());
        // SAFETY: the caller keeps both ranges valid until the copy has run.
        unsafe {
            call!(clEnqueueCopyBuffer(queue, source, target, from.offset, to.offset, bytes, 0, null(), event_slot()))?;
            self.start_other(stream);
        }
        Ok(())
    }

    unsafe fn copy_rows(&self, stream: StreamHandle, rows: Rows) -> BackendResult<()> {
        // SAFETY: the contracts are the same.
        unsafe {
            self.tails.transfer(stream, rows.width * rows.height, |event| rows::enqueue(stream, rows, event))?;
            self.start(stream);
        }
        Ok(())
    }

    unsafe fn fill(&self, stream: StreamHandle, to: Address, bytes: usize, pattern: Pattern) -> BackendResult<()> {
        // SAFETY: the contracts are the same.
        unsafe { fill::fill(&self.context, stream, to, bytes, pattern).map(|()| self.start_other(stream)) }
    }

    fn compile(&self, source: &str, options: &CompileOptions) -> BackendResult<ModuleHandle> {
        compile::compile(&self.context, source, options)
    }

    fn compiler_flags(&self, options: &CompileOptions) -> Vec<String> {
        compile::flags(&self.context, options)
    }

    fn compiler_identity(&self) -> Option<String> {
        Some(compile::compiler_identity())
    }

    fn view_alignment(&self) -> Option<usize> {
        let bits: u32 = query::value(self.context.device.property(ffi::CL_DEVICE_MEM_BASE_ADDR_ALIGN)).ok()?;
        Some(bits as usize / 8).filter(|&bytes| bytes > 0)
    }

    unsafe fn signatures(&self, module: ModuleHandle) -> BackendResult<Vec<Signature>> {
        // SAFETY: the module is loaded.
        unsafe { signature::all(&self.context, module::program(module), self.info.limits().shared_bytes) }
    }

    unsafe fn binary(&self, module: ModuleHandle) -> BackendResult<Vec<u8>> {
        // SAFETY: the module is loaded.
        unsafe { module::binary(module) }
    }

    unsafe fn load(&self, binary: &[u8]) -> BackendResult<ModuleHandle> {
        // SAFETY: the contracts are the same.
        unsafe { module::load(&self.context, binary) }
    }

    unsafe fn function(&self, module: ModuleHandle, name: &str) -> BackendResult<Function> {
        // SAFETY: the module is loaded.
        let mut function = unsafe { module::function(&self.context, module, name) }?;
        // NVIDIA answers 256 for kernels that run with 1024. It still refuses a launch that really is too large.
        if self.info.capabilities().compute_capability.is_some() {
            function.max_group_threads = self.info.limits().group_threads;
        }
        Ok(function)
    }

    unsafe fn unload(&self, module: ModuleHandle) {
        // SAFETY: the module is loaded and unused.
        unsafe { module::unload(module) }
    }

    unsafe fn launch(
        &self,
        stream: StreamHandle,
        function: FunctionHandle,
        dispatch: Dispatch,
        arguments: &[Argument<'_>],
    ) -> BackendResult<()> {
        // SAFETY: the handle points to a live kernel that no other thread is launching; the rest is the same contract.
        unsafe {
            let kernel = &mut *function.as_ptr::<launch::ClKernel>();
            let _views = kernel.set_arguments(arguments, self.frees.load(Ordering::SeqCst))?;
            kernel.enqueue(stream, dispatch).map(|()| self.start_other(stream))
        }
    }

    unsafe fn launch_native(&self, _: StreamHandle, _: usize, _: NativeKernel) -> BackendResult<()> {
        Err(BackendError::new(ErrorKind::Other, "an OpenCL device cannot run host code"))
    }

    fn raw(&self) -> Option<RawDevice> {
        Some(RawDevice::OpenCl { device: self.context.device.id, context: self.context.raw })
    }

    unsafe fn adopt_memory(&self, start: Address, bytes: usize) -> BackendResult<Address> {
        // It may have the handle of a buffer that its owner freed.
        self.frees.fetch_add(1, Ordering::SeqCst);
        // SAFETY: the buffer is live.
        unsafe { foreign::check_memory(&self.context, start, bytes) }.map(|()| start)
    }

    unsafe fn adopt_stream(&self, stream: StreamHandle) -> BackendResult<bool> {
        // SAFETY: the queue is live.
        unsafe { foreign::check_stream(&self.context, stream) }
    }

    unsafe fn note_foreign_work(&self, stream: StreamHandle) {
        // SAFETY: the queue is live.
        unsafe { self.start_other(stream) }
    }

    unsafe fn record(&self, stream: StreamHandle, timed: bool) -> BackendResult<EventHandle> {
        // A timed event tells when the queue came to it, which may be long after the transfer.
        let tail = if timed { None } else { self.tails.take(stream) };
        // SAFETY: the queue is live.
        unsafe { stream::record(stream, tail) }
    }

    unsafe fn wait(&self, stream: StreamHandle, event: EventHandle) -> BackendResult<()> {
        // SAFETY: both are live, and the driver retains the event. The next command or marker flushes the barrier.
        unsafe { call!(clEnqueueBarrierWithWaitList(stream.as_ptr(), 1, &event.as_ptr(), null_mut())) }?;
        self.tails.forget(stream);
        Ok(())
    }

    unsafe fn poll(&self, event: EventHandle) -> BackendResult<bool> {
        // SAFETY: the event is live.
        unsafe { stream::poll(event) }
    }

    unsafe fn wait_on_host(&self, event: EventHandle) -> BackendResult<()> {
        // SAFETY: the event is live.
        check_wait(unsafe { self.context.blocking(|| ffi::clWaitForEvents(1, &event.as_ptr())) }, "clWaitForEvents")
            .map(|()| stream::flush_printed_text())
    }

    unsafe fn elapsed(&self, start: EventHandle, end: EventHandle) -> BackendResult<Duration> {
        // SAFETY: both events are live.
        unsafe { Ok(stream::time(end, END)?.saturating_sub(stream::time(start, END)?)) }
    }

    unsafe fn time_command(&self, _: StreamHandle, enqueue: &mut dyn FnMut()) -> BackendResult<[EventHandle; 2]> {
        stream::time_command(enqueue)
    }

    unsafe fn command_duration(&self, start: EventHandle, end: EventHandle) -> BackendResult<Duration> {
        // SAFETY: both events are live.
        unsafe { Ok(stream::time(end, END)?.saturating_sub(stream::time(start, START)?)) }
    }

    unsafe fn destroy_event(&self, event: EventHandle) {
        // SAFETY: the event is live. The driver defers the release of one that has not completed.
        log_failure(unsafe { call!(clReleaseEvent(event.as_ptr())) });
    }
}
