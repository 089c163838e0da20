//! Device and pinned memory.

use super::{
    device::ClContext,
    error::{call, create, log_failure},
    query::{self, query},
};
use crate::{ALIGNMENT, BackendError, BackendResult, ErrorKind, MemoryHandle, PinnedBlock, PinnedHandle};
use ocl::ffi;
use std::ptr::{NonNull, null, null_mut};

/// Drivers find the memory only when a buffer is first used. With `commit` that is now, when the caller can still make
/// room, rather than in the middle of a launch.
pub(super) fn allocate(context: &ClContext, bytes: usize, commit: bool) -> BackendResult<MemoryHandle> {
    let (queue, discard) = (context.service_queue, ffi::CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
    // PoCL aborts if it finds no memory at a buffer's first use. Host memory it takes at once, and can refuse.
    let place = if is_cpu(context) { ffi::CL_MEM_ALLOC_HOST_PTR } else { 0 };
    // SAFETY: the context and its queue are live, and the buffer is released only if it is not handed out.
    unsafe {
        let buffer = create_buffer(context, place, bytes)?;
        if commit
            && let Err(error) = call!(clEnqueueMigrateMemObjects(queue, 1, &buffer, discard, 0, null(), null_mut()))
                .and_then(|()| context.blocking(|| call!(clFinish(queue))))
            && error.kind() != ErrorKind::Other
        {
            log_failure(call!(clReleaseMemObject(buffer)));
            return Err(error);
        }
        Ok(MemoryHandle::from_ptr(buffer))
    }
}

/// By the driver's own word: Oclgrind says that it is a GPU too.
fn is_cpu(context: &ClContext) -> bool {
    // SAFETY: the device lives as long as the process.
    let kinds = query::value::<u64>(unsafe { query!(clGetDeviceInfo(context.device.id, ffi::CL_DEVICE_TYPE)) });
    kinds.is_ok_and(|kinds| kinds & ffi::CL_DEVICE_TYPE_CPU != 0)
}

fn create_buffer(context: &ClContext, place: ffi::cl_mem_flags, bytes: usize) -> BackendResult<ffi::cl_mem> {
    // Oclgrind aborts when the system refuses it memory of any kind, so the system is asked first. No page is touched.
    if place == ffi::CL_MEM_ALLOC_HOST_PTR && is_cpu(context) {
        let refused = |_| BackendError::new(ErrorKind::OutOfMemory, format!("the system refused {bytes} bytes"));
        let mut trial = Vec::<u8>::new();
        trial.try_reserve_exact(bytes).map_err(refused)?;
        std::hint::black_box(trial);
    }
    // SAFETY: the context is live.
    unsafe { create!(clCreateBuffer(context.raw, ffi::CL_MEM_READ_WRITE | place, bytes, null_mut())) }
}

/// What a pinned handle points to.
struct Mapping {
    buffer: ffi::cl_mem,
    start: NonNull<u8>,
}

/// A host-side buffer, mapped for its whole life. Drivers recognize its pointer in a copy and transfer it directly.
pub(super) fn allocate_pinned(context: &ClContext, bytes: usize) -> BackendResult<PinnedBlock> {
    // SAFETY: the context is live, and the buffer is new and that long.
    let mapped = |bytes| unsafe { map(context, create_buffer(context, ffi::CL_MEM_ALLOC_HOST_PTR, bytes)?, bytes) };
    let block = mapped(bytes)?;
    if is_aligned(block) {
        return Ok(block);
    }
    // Nothing promises that a mapping is aligned. Most are, and padding those could cost a page each.
    // SAFETY: the first block was never handed out, and the second has room for the bytes after the padding.
    unsafe {
        free_pinned(context, block);
        let block = mapped(bytes + ALIGNMENT)?;
        Ok(PinnedBlock { pointer: block.pointer.add(block.pointer.addr().get().wrapping_neg() % ALIGNMENT), ..block })
    }
}

pub(super) fn is_aligned(block: PinnedBlock) -> bool {
    block.pointer.addr().get().is_multiple_of(ALIGNMENT)
}

/// The block starts where the driver maps it, aligned or not.
///
/// # Safety
///
/// The buffer is live and this long, and this takes it over.
pub(super) unsafe fn map(context: &ClContext, buffer: ffi::cl_mem, bytes: usize) -> BackendResult<PinnedBlock> {
    let (queue, access) = (context.service_queue, ffi::CL_MAP_READ | ffi::CL_MAP_WRITE);
    let unmapped = || BackendError::new(ErrorKind::Other, "clEnqueueMapBuffer gave no memory");
    // SAFETY: the context and its queue are live, and the buffer is released only if it is not handed out.
    let start = unsafe {
        context
            .blocking(|| {
                create!(clEnqueueMapBuffer(queue, buffer, ffi::CL_TRUE, access, 0, bytes, 0, null(), null_mut()))
            })
            .and_then(|pointer| NonNull::new(pointer.cast::<u8>()).ok_or_else(unmapped))
            .inspect_err(|_| log_failure(call!(clReleaseMemObject(buffer))))?
    };
    let handle = PinnedHandle::from_ptr(Box::into_raw(Box::new(Mapping { buffer, start })));
    Ok(PinnedBlock { handle, pointer: start, memory: None })
}

/// # Safety
///
/// The block is live, and is not used again.
pub(super) unsafe fn free_pinned(context: &ClContext, block: PinnedBlock) {
    let queue = context.service_queue;
    // SAFETY: the handle is the box made in `map`, and these are the last uses of what it holds.
    unsafe {
        let Mapping { buffer, start } = *Box::from_raw(block.handle.as_ptr());
        log_failure(call!(clEnqueueUnmapMemObject(queue, buffer, start.as_ptr().cast(), 0, null(), null_mut())));
        log_failure(context.blocking(|| call!(clFinish(queue))));
        log_failure(call!(clReleaseMemObject(buffer)));
    }
}
