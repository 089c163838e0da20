//! Finds the driver and NVRTC, once each, so that no later call into cudarc can panic.

use super::error::call;
use crate::{BackendError, BackendResult, ErrorKind};
use cudarc::{driver::sys as driver, nvrtc::sys as nvrtc};
use std::sync::LazyLock;

/// Every driver function that this backend calls through cudarc.
const DRIVER_SYMBOLS: &str = "cuCtxGetCurrent cuCtxSetCurrent cuDeviceGet cuDeviceGetAttribute cuDeviceGetCount \
    cuDeviceGetName cuDevicePrimaryCtxRelease_v2 cuDevicePrimaryCtxRetain cuDeviceTotalMem_v2 cuEventCreate \
    cuEventDestroy_v2 cuEventQuery cuEventRecord cuEventSynchronize cuFuncGetAttribute cuGetErrorName \
    cuGetErrorString cuInit cuLaunchKernel cuMemAlloc_v2 cuMemFreeHost cuMemFree_v2 cuMemHostAlloc \
    cuMemHostGetDevicePointer_v2 cuMemcpyDtoDAsync_v2 cuMemcpyDtoHAsync_v2 cuMemcpyHtoDAsync_v2 cuMemsetD16Async \
    cuMemsetD32Async cuMemsetD8Async cuModuleGetFunction cuModuleLoadData cuModuleUnload cuStreamCreate \
    cuStreamDestroy_v2 cuStreamSynchronize cuStreamWaitEvent";

/// Every NVRTC function that this backend calls.
const NVRTC_SYMBOLS: &str = "nvrtcCompileProgram nvrtcCreateProgram nvrtcDestroyProgram nvrtcGetCUBIN \
    nvrtcGetCUBINSize nvrtcGetErrorString nvrtcGetProgramLog nvrtcGetProgramLogSize";

/// Loads and initializes the driver.
pub(super) fn load_driver() -> BackendResult<()> {
    static LOADED: LazyLock<BackendResult<()>> = LazyLock::new(|| {
        // SAFETY: loading NVIDIA's library runs only its initializers. No symbol is called before all are found.
        unsafe {
            if !driver::is_culib_present() {
                return Err(unavailable("no NVIDIA driver: libcuda.so.1 (or nvcuda.dll) is not on the library path"));
            }
            require("the NVIDIA driver", DRIVER_SYMBOLS, |name| driver::culib().get::<*const ()>(name).is_ok())?;
            call!(cuInit(0)).map_err(|error| unavailable(error.to_string()))
        }
    });
    LOADED.clone()
}

/// Loads NVRTC, which needs no driver.
pub(super) fn load_nvrtc() -> BackendResult<()> {
    static LOADED: LazyLock<BackendResult<()>> = LazyLock::new(|| {
        // SAFETY: loading NVIDIA's library runs only its initializers, and no symbol is called.
        unsafe {
            if !nvrtc::is_culib_present() {
                return Err(unavailable(
                    "NVRTC, which compiles kernels for CUDA, is not on the library path (tried libnvrtc.so with no \
                     version and with .13, .12 and .11, or nvrtc64_*.dll). Install the CUDA toolkit or the PyPI \
                     package nvidia-cuda-nvrtc, and add its library folder to LD_LIBRARY_PATH (or PATH)",
                ));
            }
            require("NVRTC", NVRTC_SYMBOLS, |name| nvrtc::culib().get::<*const ()>(name).is_ok())
        }
    });
    LOADED.clone()
}

fn require(library: &str, symbols: &str, has: impl Fn(&[u8]) -> bool) -> BackendResult<()> {
    match symbols.split(' ').find(|name| !has(name.as_bytes())) {
        Some(name) => Err(unavailable(format!("{library} is too old: it lacks {name}"))),
        None => Ok(()),
    }
}

fn unavailable(message: impl Into<String>) -> BackendError {
    BackendError::new(ErrorKind::Unavailable, message)
}
