//! The host's cores as a device: a thread for each stream, and a shared pool that helps with large launches.

mod device;
mod launch;
mod memory;
mod stream;

#[cfg(feature = "opencl")]
pub(crate) use device::free_memory;
pub use device::has_avx_512;
#[cfg(any(feature = "cuda", feature = "opencl"))]
pub(crate) use device::total_memory;
pub(crate) use device::{devices, open};

use crate::{
    Address, Argument, Backend, BackendError, BackendResult, CompileOptions, DeviceInfo, Dispatch, ErrorKind,
    EventHandle, Function, FunctionHandle, KernelForm, MemoryHandle, ModuleHandle, NativeKernel, Pattern, PinnedBlock,
    PinnedHandle, Place, Rows, StreamHandle,
};
use std::{sync::Arc, time::Duration};
use stream::{Signal, StreamThread, Task};

struct Host {
    info: DeviceInfo,
}

fn no_compiler<T>() -> BackendResult<T> {
    Err(BackendError::new(ErrorKind::Other, "the host runs only kernels that rustc compiled"))
}

fn location(address: Address) -> *mut u8 {
    address.memory.as_ptr::<u8>().wrapping_add(address.offset)
}

// SAFETY: a stream's thread runs its commands in order as they arrive, and a signal publishes what came before it.
// Memory comes from the global allocator, and its handle is its address.
unsafe impl Backend for Host {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn free_bytes(&self) -> Option<usize> {
        device::free_memory()
    }

    fn allocate(&self, bytes: usize) -> BackendResult<MemoryHandle> {
        Ok(MemoryHandle::from_ptr(memory::allocate(bytes)?.as_ptr()))
    }

    unsafe fn free(&self, memory: MemoryHandle) {
        // SAFETY: the handle is the address that `allocate` gave, and nothing uses it.
        unsafe { memory::free(memory.as_ptr()) }
    }

    fn allocate_pinned(&self, bytes: usize) -> BackendResult<PinnedBlock> {
        let pointer = memory::allocate(bytes)?;
        let memory = Some(MemoryHandle::from_ptr(pointer.as_ptr()));
        Ok(PinnedBlock { handle: PinnedHandle::from_ptr(pointer.as_ptr()), pointer, memory })
    }

    unsafe fn free_pinned(&self, block: PinnedBlock) {
        // SAFETY: the handle is the address that `allocate` gave, and nothing uses it.
        unsafe { memory::free(block.handle.as_ptr()) }
    }

    fn create_stream(&self, _timed: bool) -> BackendResult<StreamHandle> {
        Ok(StreamHandle::from_ptr(Box::into_raw(Box::new(StreamThread::start()?))))
    }

    unsafe fn destroy_stream(&self, stream: StreamHandle) {
        // SAFETY: the handle is the box made in `create_stream`, and this is its last use.
        unsafe { Box::from_raw(stream.as_ptr::<StreamThread>()) }.stop();
    }

    unsafe fn synchronize(&self, stream: StreamHandle) -> BackendResult<()> {
        // SAFETY: the stream is alive.
        unsafe { stream::signal(stream) }?.wait();
        Ok(())
    }

    unsafe fn upload(&self, stream: StreamHandle, from: *const u8, to: Address, bytes: usize) -> BackendResult<()> {
        // SAFETY: the caller keeps both ranges valid until the copy has run.
        unsafe { stream::enqueue(stream, Task::Copy { from, to: location(to), bytes }) }
    }

    unsafe fn download(&self, stream: StreamHandle, from: Address, to: *mut u8, bytes: usize) -> BackendResult<()> {
        // SAFETY: the caller keeps both ranges valid until the copy has run.
        unsafe { stream::enqueue(stream, Task::Copy { from: location(from), to, bytes }) }
    }

    unsafe fn copy(&self, stream: StreamHandle, from: Address, to: Address, bytes: usize) -> BackendResult<()> {
        // SAFETY: the caller keeps both ranges valid until the copy has run.
        unsafe { stream::enqueue(stream, Task::Copy { from: location(from), to: location(to), bytes }) }
    }

    unsafe fn copy_rows(&self, stream: StreamHandle, rows: Rows) -> BackendResult<()> {
        let [from, to] = [rows.from, rows.to].map(|place| match place {
            Place::Device(address) => location(address),
            Place::Host(pointer) => pointer,
        });
        // SAFETY: the caller keeps both sides valid until the copy has run.
        unsafe { stream::enqueue(stream, Task::CopyRows { from, to, rows }) }
    }

    fn reaches(&self, peer: &dyn Backend) -> bool {
        peer.info().form() == KernelForm::Native
    }

    unsafe fn copy_from_peer(
        &self,
        stream: StreamHandle,
        _: &dyn Backend,
        from: Address,
        to: Address,
        bytes: usize,
    ) -> BackendResult<()> {
        // SAFETY: a native backend's handles are addresses, as ours are.
        unsafe { self.copy(stream, from, to, bytes) }
    }

    unsafe fn fill(&self, stream: StreamHandle, to: Address, bytes: usize, pattern: Pattern) -> BackendResult<()> {
        // SAFETY: the caller keeps the range, which fits the pattern, valid until the fill has run.
        unsafe { stream::enqueue(stream, Task::Fill { to: location(to), bytes, pattern }) }
    }

    fn compile(&self, _: &str, _: &CompileOptions) -> BackendResult<ModuleHandle> {
        no_compiler()
    }

    unsafe fn binary(&self, _: ModuleHandle) -> BackendResult<Vec<u8>> {
        no_compiler()
    }

    unsafe fn load(&self, _: &[u8]) -> BackendResult<ModuleHandle> {
        no_compiler()
    }

    unsafe fn function(&self, _: ModuleHandle, _: &str) -> BackendResult<Function> {
        no_compiler()
    }

    unsafe fn unload(&self, _: ModuleHandle) {}

    unsafe fn launch(&self, _: StreamHandle, _: FunctionHandle, _: Dispatch, _: &[Argument<'_>]) -> BackendResult<()> {
        no_compiler()
    }

    unsafe fn launch_native(&self, stream: StreamHandle, groups: usize, kernel: NativeKernel) -> BackendResult<()> {
        // SAFETY: the stream is alive, and the command holds no pointers of its own.
        unsafe { stream::enqueue(stream, Task::Launch { groups, kernel }) }
    }

    unsafe fn record(&self, stream: StreamHandle, _timed: bool) -> BackendResult<EventHandle> {
        // SAFETY: the stream is alive.
        Ok(EventHandle::from_ptr(Arc::into_raw(unsafe { stream::signal(stream) }?)))
    }

    unsafe fn wait(&self, stream: StreamHandle, event: EventHandle) -> BackendResult<()> {
        let signal = event.as_ptr::<Signal>();
        // SAFETY: the stream is alive, and the event is a live `Arc` of which the command takes its own count.
        unsafe {
            Arc::increment_strong_count(signal);
            stream::enqueue(stream, Task::Wait(Arc::from_raw(signal)))
        }
    }

    unsafe fn poll(&self, event: EventHandle) -> BackendResult<bool> {
        // SAFETY: the handle points to a live signal.
        Ok(unsafe { &*event.as_ptr::<Signal>() }.get().is_some())
    }

    unsafe fn wait_on_host(&self, event: EventHandle) -> BackendResult<()> {
        // SAFETY: the handle points to a live signal.
        unsafe { &*event.as_ptr::<Signal>() }.wait();
        Ok(())
    }

    unsafe fn elapsed(&self, start: EventHandle, end: EventHandle) -> BackendResult<Duration> {
        // SAFETY: the handles point to live signals.
        let [start, end] = [start, end].map(|event| *unsafe { &*event.as_ptr::<Signal>() }.wait());
        Ok(end.saturating_duration_since(start))
    }

    unsafe fn destroy_event(&self, event: EventHandle) {
        // SAFETY: this gives up the count that `record` kept.
        drop(unsafe { Arc::from_raw(event.as_ptr::<Signal>()) });
    }
}
