//! A CUDA driver with two cards of one name, of which the second has no UUID. It takes every command and runs none.
//!
//! This is no module: `support::machine` builds it as a library. `AMBIDEX_TEST_MOCK_CARD` is the cards' compute
//! capability, and `AMBIDEX_TEST_MOCK_CUDA` the driver's version.
#![allow(non_snake_case)]

use std::alloc::{Layout, alloc_zeroed};

const UUID: [u8; 16] = 0x00112233_4455_6677_8899_aabbccddeeff_u128.to_be_bytes();

fn setting(name: &str, default: i32) -> i32 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

fn leak(bytes: usize) -> *mut u8 {
    // SAFETY: the size is not zero.
    unsafe { alloc_zeroed(Layout::from_size_align(bytes.max(1), 256).unwrap()) }
}

/// By the numbers of `CUdevice_attribute`: the clock, multiprocessors, PCI bus and compute capability come first.
fn attribute(which: i32, device: i32) -> i32 {
    match which {
        13 => 1_980_000,
        16 => 132,
        33 => 0x3b + device,
        75 => setting("AMBIDEX_TEST_MOCK_CARD", 90) / 10,
        76 => setting("AMBIDEX_TEST_MOCK_CARD", 90) % 10,
        18 | 34 | 50 => 0,
        _ => 48 << 10,
    }
}

macro_rules! succeed {
    ($($name:ident $(($($argument:ident: $type:ty),*) $body:block)?)*) => {$(
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name($($($argument: $type),*)?) -> i32 {
            // SAFETY: callers pass what `cuda.h` asks for.
            $(unsafe { $body };)?
            0
        }
    )*};
}

succeed! {
    cuDriverGetVersion(version: *mut i32) { *version = setting("AMBIDEX_TEST_MOCK_CUDA", 99_000) }
    cuDeviceGetCount(count: *mut i32) { *count = 2 }
    cuDeviceGet(device: *mut i32, number: i32) { *device = number }
    cuDeviceGetName(name: *mut [u8; 10]) { *name = *b"Twin Card\0" }
    cuDeviceGetUuid(uuid: *mut [u8; 16], device: i32) { *uuid = if device == 0 { UUID } else { [0; 16] } }
    cuDeviceGetAttribute(value: *mut i32, which: i32, device: i32) { *value = attribute(which, device) }
    cuDeviceTotalMem_v2(bytes: *mut usize) { *bytes = 8 << 30 }
    cuMemGetInfo_v2(free: *mut usize, total: *mut usize) { (*free, *total) = (7 << 30, 8 << 30) }
    cuMemAlloc_v2(memory: *mut *mut u8, bytes: usize) { *memory = leak(bytes) }
    cuMemHostAlloc(memory: *mut *mut u8, bytes: usize) { *memory = leak(bytes) }
    cuMemHostGetDevicePointer_v2(device: *mut usize, host: usize) { *device = host }
    cuFuncGetAttribute(value: *mut i32, which: i32) { *value = if which == 0 { 1024 } else { 0 } }

    cuInit cuCtxGetCurrent cuCtxGetDevice cuCtxSetCurrent cuDevicePrimaryCtxRelease_v2 cuDevicePrimaryCtxRetain
    cuEventCreate
    cuEventDestroy_v2 cuEventQuery cuEventRecord cuEventSynchronize cuFuncSetAttribute cuGetErrorName cuGetErrorString
    cuLaunchKernel cuMemFreeHost cuMemFree_v2 cuMemcpyDtoDAsync_v2 cuMemcpyDtoHAsync_v2 cuMemcpyHtoDAsync_v2
    cuMemsetD16Async cuMemsetD32Async cuMemsetD8Async cuModuleGetFunction cuModuleLoadData cuModuleUnload
    cuModuleGetGlobal_v2 cuStreamCreate cuStreamDestroy_v2 cuStreamSynchronize cuStreamWaitEvent
    cuMemcpy3DAsync_v2 cuMemcpyPeerAsync cuDeviceCanAccessPeer cuCtxEnablePeerAccess cuStreamGetCtx cuStreamQuery
}

/// NVRTC asks any driver that it finds for its cache.
#[unsafe(no_mangle)]
pub extern "C" fn cuGetExportTable() -> i32 {
    const NOT_SUPPORTED: i32 = 801;
    NOT_SUPPORTED
}
