//! Fills of any length, at any offset.

use super::{
    device::ClContext,
    error::{call, log_failure},
    launch::SubBuffer,
    stream::event_slot,
};
use crate::{Address, BackendResult, Pattern, StreamHandle};
use ocl::ffi::{cl_event, cl_mem};
use std::ptr::{null, null_mut};

/// NVIDIA's driver counts a fill's offset and length in patterns, as 32-bit signed integers. Past that it writes the
/// wrong place with no error, so a fill that reaches farther than this goes through sub-buffers.
const REACH: usize = 1 << 30;
/// A sub-buffer starts at a multiple of this, which every device allows.
const ORIGIN_ALIGNMENT: usize = 1 << 16;

/// # Safety
///
/// As for [`Backend::fill`](crate::Backend::fill).
pub(super) unsafe fn fill(
    context: &ClContext,
    stream: StreamHandle,
    to: Address,
    bytes: usize,
    pattern: Pattern,
) -> BackendResult<()> {
    // Drivers store one pattern at a time, so a narrow one is widened as far as the range's alignment allows.
    let width = 1 << (to.offset | bytes | size_of::<u32>()).trailing_zeros();
    let (queue, word, end) = (stream.as_ptr(), pattern.word(), to.offset + bytes);
    let enqueue = |buffer: cl_mem, offset: usize, bytes: usize, wanted: *mut cl_event| {
        // Apple's driver fills unreliably unless it is asked for an event.
        let mut unwanted = null_mut();
        let event = if cfg!(target_os = "macos") && wanted.is_null() { &raw mut unwanted } else { wanted };
        // SAFETY: each range below is valid and fits the width. The driver copies the pattern before it returns, and
        // defers the event's release.
        unsafe {
            call!(clEnqueueFillBuffer(
                queue,
                buffer,
                (&raw const word).cast(),
                width,
                offset,
                bytes,
                0,
                null(),
                event
            ))?;
            if !unwanted.is_null() {
                log_failure(call!(clReleaseEvent(unwanted)));
            }
        }
        BackendResult::Ok(())
    };
    if end / width <= REACH {
        return enqueue(to.memory.as_ptr(), to.offset, bytes, event_slot());
    }

    let mut origins = (to.offset / ORIGIN_ALIGNMENT * ORIGIN_ALIGNMENT..end).step_by(REACH);
    let filled = origins.try_for_each(|origin| {
        let (skipped, len) = (to.offset.saturating_sub(origin), REACH.min(end - origin));
        // SAFETY: the buffer is live.
        let piece = unsafe { SubBuffer::new(Address { offset: origin, ..to }, len) }?;
        enqueue(piece.raw(), skipped, len - skipped, if origin + len == end { event_slot() } else { null_mut() })
    });
    // SAFETY: the queue is live. The caller of a fill that failed does not wait for its earlier pieces.
    filled.inspect_err(|_| log_failure(unsafe { context.blocking(|| call!(clFinish(queue))) }))
}
