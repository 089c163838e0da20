//! Turns the driver's status codes into errors.

pub(super) use crate::loaded::log_failure;
use crate::{BackendError, BackendResult, ErrorKind};
use num_traits::FromPrimitive;
use ocl::{
    core::Status,
    ffi::{self, cl_int},
};

/// Calls a function that returns a status, and names it in the error.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::opencl::error::check(ocl::ffi::$function($($argument),*), stringify!($function))
    };
}

/// Calls a function that returns an object, and whose last parameter, left out here, takes the status.
macro_rules! create {
    ($function:ident($($argument:expr),* $(,)?)) => {{
        let mut status = ocl::ffi::CL_SUCCESS;
        let object = ocl::ffi::$function($($argument,)* &mut status);
        $crate::opencl::error::check(status, stringify!($function)).map(|()| object)
    }};
}
pub(super) use {call, create};

/// NVIDIA's own code for an illegal address.
const NVIDIA_ILLEGAL_ACCESS: cl_int = -9999;

#[inline]
pub(super) fn check(status: cl_int, function: &str) -> BackendResult<()> {
    let kind = match status {
        ffi::CL_SUCCESS => return Ok(()),
        ffi::CL_MEM_OBJECT_ALLOCATION_FAILURE | ffi::CL_OUT_OF_HOST_MEMORY | ffi::CL_INVALID_BUFFER_SIZE => {
            ErrorKind::OutOfMemory
        }
        // Our queues are valid until a driver gives up on them.
        ffi::CL_INVALID_COMMAND_QUEUE | NVIDIA_ILLEGAL_ACCESS => ErrorKind::DeviceLost,
        _ => ErrorKind::Other,
    };
    Err(failure(kind, status, function))
}

/// After a command has failed on the device, OpenCL promises nothing more of its context.
pub(super) fn check_wait(status: cl_int, function: &str) -> BackendResult<()> {
    match status {
        ffi::CL_SUCCESS => Ok(()),
        _ => Err(failure(ErrorKind::DeviceLost, status, function)),
    }
}

#[cold]
fn failure(kind: ErrorKind, status: cl_int, function: &str) -> BackendError {
    let message = match Status::from_i32(status) {
        Some(name) => format!("{function} failed: {name:?} ({status})"),
        None => format!("{function} failed: status {status}"),
    };
    BackendError::new(kind, message)
}
