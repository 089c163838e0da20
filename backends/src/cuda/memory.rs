//! Device and pinned memory. The context must be bound.

use super::error::call;
use crate::{
    Address, BackendError, BackendResult, ErrorKind, MemoryHandle, Pattern, PinnedBlock, PinnedHandle, StreamHandle,
};
use cudarc::driver::sys::{CU_MEMHOSTALLOC_DEVICEMAP, CU_MEMHOSTALLOC_PORTABLE, CUdeviceptr};
use std::ptr::{NonNull, null_mut};

pub(super) fn pointer(address: Address) -> CUdeviceptr {
    (address.memory.0 + address.offset) as CUdeviceptr
}

pub(super) fn allocate(bytes: usize) -> BackendResult<MemoryHandle> {
    let mut pointer = 0;
    // SAFETY: the driver writes one pointer.
    unsafe { call!(cuMemAlloc_v2(&mut pointer, bytes)) }?;
    Ok(MemoryHandle(pointer as usize))
}

/// Not write-combined: that would make the host's reads very slow.
pub(super) fn allocate_pinned(bytes: usize) -> BackendResult<PinnedBlock> {
    let (mut host, mut device) = (null_mut(), 0);
    // SAFETY: the driver writes one pointer.
    unsafe { call!(cuMemHostAlloc(&mut host, bytes, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP)) }?;
    let pointer = NonNull::new(host.cast())
        .ok_or_else(|| BackendError::new(ErrorKind::OutOfMemory, "cuMemHostAlloc returned no memory"))?;
    // SAFETY: the allocation is live, and the driver writes one pointer.
    let mapped = unsafe { call!(cuMemHostGetDevicePointer_v2(&mut device, host, 0)) };
    let memory = mapped.is_ok().then_some(MemoryHandle(device as usize));
    Ok(PinnedBlock { handle: PinnedHandle::from_ptr(host), pointer, memory })
}

/// # Safety
///
/// As for [`Backend::fill`](crate::Backend::fill).
pub(super) unsafe fn fill(stream: StreamHandle, to: Address, bytes: usize, pattern: Pattern) -> BackendResult<()> {
    let (to, stream) = (pointer(to), stream.as_ptr());
    // SAFETY: the range is valid and fits the pattern. The driver counts in patterns, not bytes.
    unsafe {
        match pattern {
            Pattern::U8(value) => call!(cuMemsetD8Async(to, value, bytes, stream)),
            Pattern::U16(value) => call!(cuMemsetD16Async(to, value, bytes / 2, stream)),
            Pattern::U32(value) => call!(cuMemsetD32Async(to, value, bytes / 4, stream)),
        }
    }
}
