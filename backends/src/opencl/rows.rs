//! Copies of rows.

use super::error::call;
use crate::{Address, BackendResult, Place, Rows, StreamHandle, foreign::refusal};
use ocl::ffi::{CL_NON_BLOCKING, cl_event};
use std::ptr::null;

/// # Safety
///
/// As for [`Backend::copy_rows`](crate::Backend::copy_rows). `event` is null, or has room for one.
pub(super) unsafe fn enqueue(stream: StreamHandle, rows: Rows, event: *mut cl_event) -> BackendResult<()> {
    let Rows { from_pitch, to_pitch, width, height, .. } = rows;
    let origin = |place, pitch: usize| match place {
        Place::Device(Address { offset, .. }) => [offset % pitch, offset / pitch, 0],
        Place::Host(_) => [0; 3],
    };
    let (origins, region) = ([origin(rows.from, from_pitch), origin(rows.to, to_pitch)], [width, height, 1]);
    let (queue, source, target, region) = (stream.as_ptr(), origins[0].as_ptr(), origins[1].as_ptr(), region.as_ptr());
    // The three calls take the same queue, region and events.
    macro_rules! rectangle {
        ($function:ident($($front:expr),*; $($back:expr),*)) => {
            call!($function(queue, $($front,)* region, $($back,)* 0, null(), event))
        };
    }
    // SAFETY: the caller keeps both sides valid until the copy has run, and the driver reads the arrays at once.
    unsafe {
        match (rows.from, rows.to) {
            (Place::Device(from), Place::Device(to)) => rectangle!(clEnqueueCopyBufferRect(
                from.memory.as_ptr(), to.memory.as_ptr(), source, target; from_pitch, 0, to_pitch, 0
            )),
            (Place::Device(from), Place::Host(to)) => rectangle!(clEnqueueReadBufferRect(
                from.memory.as_ptr(), CL_NON_BLOCKING, source, target; from_pitch, 0, to_pitch, 0, to.cast()
            )),
            (Place::Host(from), Place::Device(to)) => rectangle!(clEnqueueWriteBufferRect(
                to.memory.as_ptr(), CL_NON_BLOCKING, target, source; to_pitch, 0, from_pitch, 0, from.cast()
            )),
            (Place::Host(_), Place::Host(_)) => Err(refusal("OpenCL cannot copy from the host to the host")),
        }
    }
}
