//! Finds the driver, once, so that no later call into cudarc can panic.

use super::error::call;
use crate::{BackendError, BackendResult, ErrorKind, loaded::file_of};
use cudarc::driver::sys as driver;
use std::{path::PathBuf, sync::LazyLock};

/// Every driver function that this backend calls through cudarc, but for those of graphs, which it can do without.
const DRIVER_SYMBOLS: &str = "cuCtxGetCurrent cuCtxSetCurrent cuDeviceGet cuDeviceGetAttribute cuDeviceGetCount \
    cuDeviceGetName cuDevicePrimaryCtxRelease_v2 cuDevicePrimaryCtxRetain cuDeviceTotalMem_v2 cuEventCreate \
    cuEventDestroy_v2 cuEventQuery cuEventRecord cuEventSynchronize cuFuncGetAttribute cuGetErrorName \
    cuGetErrorString cuInit cuLaunchKernel cuMemAlloc_v2 cuMemFreeHost cuMemFree_v2 cuMemHostAlloc \
    cuMemHostGetDevicePointer_v2 cuMemcpyDtoDAsync_v2 cuMemcpyDtoHAsync_v2 cuMemcpyHtoDAsync_v2 cuMemsetD16Async \
    cuMemsetD32Async cuMemsetD8Async cuModuleGetFunction cuModuleLoadData cuModuleUnload cuStreamCreate \
    cuStreamDestroy_v2 cuStreamSynchronize cuStreamWaitEvent cuDriverGetVersion cuMemGetInfo_v2 \
    cuCtxGetDevice cuFuncSetAttribute cuModuleGetGlobal_v2 cuMemcpy3DAsync_v2 cuMemcpyPeerAsync \
    cuDeviceCanAccessPeer cuCtxEnablePeerAccess cuStreamGetCtx cuStreamQuery";

// SAFETY: loading NVIDIA's library runs only its initializers.
static PRESENT: LazyLock<bool> = LazyLock::new(|| unsafe { driver::is_culib_present() });

/// Loads and initializes the driver.
pub(super) fn load_driver() -> BackendResult<()> {
    static LOADED: LazyLock<BackendResult<()>> = LazyLock::new(|| {
        if !*PRESENT {
            return Err(unavailable(
                "no NVIDIA driver: libcuda.so.1 (or nvcuda.dll) is not on the library path. Install the driver, or \
                 give the container a GPU (`docker run --gpus all`)",
            ));
        }
        // SAFETY: the library is there, and no symbol is called before all are found.
        unsafe {
            match DRIVER_SYMBOLS.split(' ').find(|name| driver::culib().get::<*const ()>(*name).is_err()) {
                Some(name) => Err(unavailable(format!("the NVIDIA driver is too old: it lacks {name}"))),
                None => call!(cuInit(0)).map_err(|error| unavailable(error.to_string())),
            }
        }
    });
    LOADED.clone()
}

/// The file of the driver, even of one that does not start.
pub(super) fn driver_file() -> Option<PathBuf> {
    // SAFETY: the library is there, and the symbol is not called.
    file_of(*PRESENT.then(|| unsafe { driver::culib().get(b"cuInit") })?.ok()?)
}

pub(super) fn unavailable(message: impl Into<String>) -> BackendError {
    BackendError::new(ErrorKind::Unavailable, message)
}
