//! Lists and opens CUDA devices.

use super::{
    Cuda,
    error::{call, log_failure},
    identity, library,
};
use crate::{Backend, BackendResult, Capabilities, DeviceInfo, DeviceKind, KernelForm, Limits};
use cudarc::driver::sys::{CUcontext, CUdevice, CUdevice_attribute, CUdevice_attribute::*};
use std::{ffi::CStr, ptr::null_mut};

pub(crate) fn devices() -> BackendResult<Vec<DeviceInfo>> {
    library::load_driver()?;
    let mut count = 0;
    // SAFETY: the driver is loaded, and writes one integer.
    unsafe { call!(cuDeviceGetCount(&mut count)) }?;
    (0..count as usize).map(|number| describe(number, find(number)?)).collect()
}

pub(crate) fn open(number: usize) -> BackendResult<Box<dyn Backend>> {
    library::load_driver()?;
    let device = find(number)?;
    let (info, compute_capability) = (describe(number, device)?, compute_capability(device)?);
    let context = Context::retain(device)?;
    Ok(Box::new(Cuda { info: info.with_free_memory(context.free_bytes()), compute_capability, context }))
}

fn find(number: usize) -> BackendResult<CUdevice> {
    let mut device = 0;
    // SAFETY: the driver checks the number, and writes one integer.
    unsafe { call!(cuDeviceGet(&mut device, number.try_into().unwrap_or(-1))) }?;
    Ok(device)
}

pub(super) fn attribute(device: CUdevice, which: CUdevice_attribute) -> BackendResult<usize> {
    let mut value = 0;
    // SAFETY: the driver writes one integer.
    unsafe { call!(cuDeviceGetAttribute(&mut value, which, device)) }?;
    Ok(value as usize)
}

fn compute_capability(device: CUdevice) -> BackendResult<u32> {
    let major = attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
    let minor = attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
    Ok((major * 10 + minor) as u32)
}

fn describe(number: usize, device: CUdevice) -> BackendResult<DeviceInfo> {
    let (mut name, mut memory) = ([0_u8; 256], 0);
    // SAFETY: the driver writes within the length it is given, and one size.
    unsafe {
        call!(cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as i32 - 1, device))?;
        call!(cuDeviceTotalMem_v2(&mut memory, device))?;
    }
    let name = CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy();
    let kind = match attribute(device, CU_DEVICE_ATTRIBUTE_INTEGRATED)? {
        0 => DeviceKind::DiscreteGpu,
        _ => DeviceKind::IntegratedGpu,
    };
    // The launch limits have been the same on every card since compute capability 3.0.
    let pinned_bytes = crate::host::total_memory();
    // A card or a driver from before the larger size could be asked for gives it as 0, or not at all.
    let on_request = attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN).unwrap_or(0);
    let shared_bytes = on_request.max(attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)?);
    let limits = Limits { memory_bytes: memory, buffer_bytes: memory, pinned_bytes, shared_bytes, ..Limits::default() };
    let capabilities = Capabilities::complete(Some(compute_capability(device)?));
    Ok(DeviceInfo::new(format!("cuda:{number}"), name, kind, KernelForm::CudaC)
        .with_identity(identity::of(device))
        .with_limits(limits)
        .with_capabilities(capabilities))
}

/// A device's primary context: the one that cuBLAS and other users of the CUDA runtime share.
pub(super) struct Context {
    pub(super) device: CUdevice,
    pub(super) raw: CUcontext,
}

// SAFETY: a context can be current on any number of threads at once.
unsafe impl Send for Context {}
// SAFETY: as for `Send`.
unsafe impl Sync for Context {}

impl Context {
    fn retain(device: CUdevice) -> BackendResult<Self> {
        let mut raw = null_mut();
        // SAFETY: the driver writes one pointer.
        unsafe { call!(cuDevicePrimaryCtxRetain(&mut raw, device)) }?;
        Ok(Self { device, raw })
    }

    pub(super) fn free_bytes(&self) -> Option<usize> {
        let (mut free, mut total) = (0, 0);
        self.bind().ok()?;
        // SAFETY: the context is bound, and the driver writes two sizes.
        unsafe { call!(cuMemGetInfo_v2(&mut free, &mut total)) }.ok().map(|()| free)
    }

    /// Makes the context current on this thread. The driver is asked each time, as other code may have changed it.
    #[inline]
    pub(super) fn bind(&self) -> BackendResult<()> {
        let mut current = null_mut();
        // SAFETY: the driver writes one pointer, and the context is retained.
        unsafe {
            call!(cuCtxGetCurrent(&mut current))?;
            if current == self.raw { Ok(()) } else { call!(cuCtxSetCurrent(self.raw)) }
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: this gives up the one count that `retain` took.
        log_failure(unsafe { call!(cuDevicePrimaryCtxRelease_v2(self.device)) });
    }
}
