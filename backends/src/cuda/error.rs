//! Turns the driver's status codes into errors.

pub(super) use crate::loaded::log_failure;
use crate::{BackendError, BackendResult, ErrorKind};
use cudarc::driver::{DriverError, sys::CUresult};

/// Calls a driver function, and names it in the error.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::cuda::error::check(cudarc::driver::sys::$function($($argument),*), stringify!($function))
    };
}
pub(super) use call;

#[inline]
pub(super) fn check(status: CUresult, function: &str) -> BackendResult<()> {
    match status {
        CUresult::CUDA_SUCCESS => Ok(()),
        _ => Err(failure(status, function)),
    }
}

#[cold]
fn failure(status: CUresult, function: &str) -> BackendError {
    use CUresult::*;
    let kind = match status {
        CUDA_ERROR_OUT_OF_MEMORY => ErrorKind::OutOfMemory,
        CUDA_ERROR_STUB_LIBRARY | CUDA_ERROR_NO_DEVICE | CUDA_ERROR_SYSTEM_DRIVER_MISMATCH => ErrorKind::Unavailable,
        CUDA_ERROR_ASSERT
        | CUDA_ERROR_CONTAINED
        | CUDA_ERROR_CONTEXT_IS_DESTROYED
        | CUDA_ERROR_DEINITIALIZED
        | CUDA_ERROR_ECC_UNCORRECTABLE
        | CUDA_ERROR_HARDWARE_STACK_ERROR
        | CUDA_ERROR_ILLEGAL_ADDRESS
        | CUDA_ERROR_ILLEGAL_INSTRUCTION
        | CUDA_ERROR_INVALID_ADDRESS_SPACE
        | CUDA_ERROR_INVALID_PC
        | CUDA_ERROR_LAUNCH_FAILED
        | CUDA_ERROR_LAUNCH_TIMEOUT
        | CUDA_ERROR_MISALIGNED_ADDRESS
        | CUDA_ERROR_NVLINK_UNCORRECTABLE => ErrorKind::DeviceLost,
        _ => ErrorKind::Other,
    };
    let error = DriverError(status);
    // The driver's own name, as a newer driver has codes that the bindings do not.
    let answer = match (error.error_name(), error.error_string()) {
        (Ok(name), Ok(text)) => format!("{} ({})", text.to_string_lossy(), name.to_string_lossy()),
        _ if status == CUDA_ERROR_STUB_LIBRARY => "the library found is the toolkit's stub, not a driver".into(),
        _ => format!("status {}", status as u32),
    };
    BackendError::new(kind, format!("{function} failed: {answer}"))
}
