//! Queues and events.

use super::{
    error::{call, check_wait, log_failure},
    query::{self, query},
};
use crate::{BackendResult, EventHandle, StreamHandle};
use ocl::ffi;
use std::{ptr::null, ptr::null_mut, time::Duration};

/// # Safety
///
/// The queue is live.
pub(super) unsafe fn record(stream: StreamHandle) -> BackendResult<EventHandle> {
    let mut event = null_mut();
    // SAFETY: the queue is live, and the driver writes one pointer.
    unsafe {
        call!(clEnqueueMarkerWithWaitList(stream.as_ptr(), 0, null(), &mut event))?;
        // Another queue that waits for an unflushed marker may wait for ever.
        log_failure(call!(clFlush(stream.as_ptr())));
    }
    Ok(EventHandle::from_ptr(event))
}

/// # Safety
///
/// The event is live.
pub(super) unsafe fn poll(event: EventHandle) -> BackendResult<bool> {
    // SAFETY: the event is live.
    let status = unsafe { query!(clGetEventInfo(event.as_ptr(), ffi::CL_EVENT_COMMAND_EXECUTION_STATUS)) };
    // The states count down to zero, which is complete. Below that is the error that ended the command.
    match query::value::<i32>(status)? {
        1.. => Ok(false),
        status => check_wait(status, "a command").map(|()| true),
    }
}

/// When the event completed, on the device's clock.
///
/// # Safety
///
/// The event is live.
pub(super) unsafe fn end_time(event: EventHandle) -> BackendResult<Duration> {
    // SAFETY: the event is live.
    let time = unsafe { query!(clGetEventProfilingInfo(event.as_ptr(), ffi::CL_PROFILING_COMMAND_END)) };
    query::value(time).map(Duration::from_nanos)
}
