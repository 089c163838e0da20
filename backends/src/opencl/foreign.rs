//! Checks other code's buffers and queues.

use super::{
    device::ClContext,
    query::{self, query},
};
use crate::{ALIGNMENT, Address, BackendResult, StreamHandle, foreign::refusal};
use ocl::ffi;

const OTHER_CONTEXT: &str = "it belongs to another context";

/// # Safety
///
/// The buffer is live.
pub(super) unsafe fn check_memory(context: &ClContext, start: Address, bytes: usize) -> BackendResult<()> {
    // SAFETY: the buffer is live.
    let property =
        |name| move |room, to, size| unsafe { query!(clGetMemObjectInfo(start.memory.as_ptr(), name))(room, to, size) };
    let size: usize = query::value(property(ffi::CL_MEM_SIZE))?;
    let flags: u64 = query::value(property(ffi::CL_MEM_FLAGS))?;
    if query::value::<usize>(property(ffi::CL_MEM_CONTEXT))? != context.raw.addr() {
        Err(refusal(OTHER_CONTEXT))
    } else if start.offset.saturating_add(bytes) > size {
        Err(refusal(format!("it has {size} bytes, and so not {bytes} from offset {}", start.offset)))
    } else if flags & (ffi::CL_MEM_READ_ONLY | ffi::CL_MEM_WRITE_ONLY) != 0 {
        Err(refusal("kernels cannot both read and write it"))
    } else if flags & (ffi::CL_MEM_HOST_NO_ACCESS | ffi::CL_MEM_HOST_READ_ONLY | ffi::CL_MEM_HOST_WRITE_ONLY) != 0 {
        Err(refusal("the host cannot both read and write it"))
    } else if query::value::<usize>(property(ffi::CL_MEM_ASSOCIATED_MEMOBJECT))? != 0 {
        Err(refusal("it is a sub-buffer, which can have no views: adopt its parent, with an offset"))
    } else if !query::value::<usize>(property(ffi::CL_MEM_HOST_PTR))?.is_multiple_of(ALIGNMENT) {
        Err(refusal(format!("it uses host memory that does not start at a multiple of {ALIGNMENT} bytes")))
    } else {
        Ok(())
    }
}

/// Returns whether the queue is timed.
///
/// # Safety
///
/// The queue is live, or null.
pub(super) unsafe fn check_stream(context: &ClContext, stream: StreamHandle) -> BackendResult<bool> {
    if stream.0 == 0 {
        return Err(refusal("it is null"));
    }
    // SAFETY: the queue is live.
    let property =
        |name| move |room, to, size| unsafe { query!(clGetCommandQueueInfo(stream.as_ptr(), name))(room, to, size) };
    let properties: u64 = query::value(property(ffi::CL_QUEUE_PROPERTIES))?;
    if query::value::<usize>(property(ffi::CL_QUEUE_CONTEXT))? != context.raw.addr() {
        Err(refusal(OTHER_CONTEXT))
    } else if query::value::<usize>(property(ffi::CL_QUEUE_DEVICE))? != context.device.id.addr() {
        Err(refusal("it belongs to another device"))
    } else if properties & ffi::CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0 {
        Err(refusal("it runs its work out of order"))
    } else {
        Ok(properties & ffi::CL_QUEUE_PROFILING_ENABLE != 0)
    }
}
