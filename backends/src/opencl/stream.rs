//! Queues and events.

use super::{
    error::{call, check_wait, log_failure},
    query::{self, query},
};
use crate::{BackendError, BackendResult, ErrorKind, EventHandle, StreamHandle};
use ocl::ffi;
use std::{cell::Cell, ptr::null, ptr::null_mut, time::Duration};

thread_local! {
    /// Whether this thread's next command is to have an event, and the event that it got.
    static TIMED: (Cell<bool>, Cell<ffi::cl_event>) = const { (Cell::new(false), Cell::new(null_mut())) };
}

/// The last argument of every copy, fill and launch: null, unless the command is being timed.
#[inline]
pub(super) fn event_slot() -> *mut ffi::cl_event {
    TIMED.with(|(wanted, event)| if wanted.take() { event.as_ptr() } else { null_mut() })
}

/// Gives the command's own event as both start and end. Markers will not do: some drivers give them no times, and
/// others the time at which they entered the queue.
pub(super) fn time_command(enqueue: &mut dyn FnMut()) -> BackendResult<[EventHandle; 2]> {
    let event = TIMED.with(|(wanted, event)| {
        wanted.set(true);
        enqueue();
        wanted.set(false);
        event.replace(null_mut())
    });
    if event.is_null() {
        return Err(BackendError::new(ErrorKind::Other, "the driver gave the command no event"));
    }
    // SAFETY: the event is live, and is released only if it is not handed out.
    unsafe { call!(clRetainEvent(event)).inspect_err(|_| log_failure(call!(clReleaseEvent(event)))) }?;
    Ok([EventHandle::from_ptr(event); 2])
}

/// `tail` is the event of the queue's last command, if that has one.
///
/// # Safety
///
/// The queue is live.
pub(super) unsafe fn record(stream: StreamHandle, tail: Option<EventHandle>) -> BackendResult<EventHandle> {
    let mut event: ffi::cl_event = tail.map_or(null_mut(), EventHandle::as_ptr);
    // SAFETY: the queue is live, and the driver writes one pointer.
    unsafe {
        if event.is_null() {
            call!(clEnqueueMarkerWithWaitList(stream.as_ptr(), 0, null(), &mut event))?;
        }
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
        status => check_wait(status, "a command").map(|()| flush_printed_text()).map(|()| true),
    }
}

/// One of the times of the event's command, on the device's clock.
///
/// # Safety
///
/// The event is live.
pub(super) unsafe fn time(event: EventHandle, which: u32) -> BackendResult<Duration> {
    // SAFETY: the event is live.
    let time = unsafe { query!(clGetEventProfilingInfo(event.as_ptr(), which)) };
    query::value(time).map(from_ticks)
}

#[cfg(not(target_os = "macos"))]
fn from_ticks(nanoseconds: u64) -> Duration {
    Duration::from_nanos(nanoseconds)
}

/// Apple's driver counts in Mach's ticks, which are nanoseconds only on Intel's processors.
#[cfg(target_os = "macos")]
fn from_ticks(ticks: u64) -> Duration {
    let mut tick = mach2::mach_time::mach_timebase_info { numer: 1, denom: 1 };
    // SAFETY: it writes one such record.
    unsafe { mach2::mach_time::mach_timebase_info(&mut tick) };
    Duration::from_nanos(ticks) * tick.numer / tick.denom
}

/// Follows each wait. Intel's and Mesa's drivers leave a kernel's text in C's buffer, unless it goes to a terminal.
#[cfg(unix)]
pub(super) fn flush_printed_text() {
    unsafe extern "C" {
        #[cfg_attr(any(target_os = "macos", target_os = "freebsd"), link_name = "__stdoutp")]
        static stdout: *mut libc::FILE;
    }
    // SAFETY: it is C's own stream, which locks itself. To flush every stream could wait for a thread that is reading.
    unsafe { libc::fflush(stdout) };
}

/// There each driver has a C library of its own.
#[cfg(not(unix))]
pub(super) fn flush_printed_text() {}
