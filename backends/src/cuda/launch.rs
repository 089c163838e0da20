//! Kernel launches. The context must be bound.

use super::error::call;
use crate::{Argument, BackendResult, Dispatch, FunctionHandle, StreamHandle};
use smallvec::SmallVec;
use std::{
    ffi::c_void,
    ptr::{from_ref, null_mut},
};

/// # Safety
///
/// As for [`Backend::launch`](crate::Backend::launch).
#[inline]
pub(super) unsafe fn enqueue(
    stream: StreamHandle,
    function: FunctionHandle,
    dispatch: Dispatch,
    arguments: &[Argument<'_>],
) -> BackendResult<()> {
    let mut values = SmallVec::<[*mut c_void; 16]>::new();
    for argument in arguments {
        values.push(match argument {
            Argument::Bytes(bytes) => bytes.as_ptr().cast_mut().cast(),
            // A handle is the device pointer itself.
            Argument::Memory(memory) => from_ref(memory).cast_mut().cast(),
        });
    }
    let [x, y, z] = dispatch.groups.map(|count| count as u32);
    let [width, height, depth] = dispatch.group_size.map(|size| size as u32);
    let (function, stream) = (function.as_ptr(), stream.as_ptr());
    // SAFETY: each value is as large as its parameter, and the driver only reads them, before it returns.
    unsafe {
        call!(cuLaunchKernel(function, x, y, z, width, height, depth, 0, stream, values.as_mut_ptr(), null_mut()))
    }
}
