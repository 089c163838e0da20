//! Lists and opens OpenCL devices.

use super::{
    OpenCl,
    error::{call, check, create, log_failure},
    query::{self, Query, query},
};
use crate::{Backend, BackendError, BackendResult, DeviceInfo, DeviceKind, ErrorKind, KernelForm};
use ocl::ffi::{self, c_void, cl_command_queue, cl_context, cl_device_id, cl_int, cl_platform_id};
use std::{ptr::null_mut, sync::LazyLock};

/// Found once: some drivers report no devices to a thread that asks while another is initializing them.
static DEVICES: LazyLock<BackendResult<Discovery>> = LazyLock::new(discover);

struct Discovery {
    devices: Vec<(ClDevice, DeviceInfo)>,
    left_out: Vec<BackendError>,
}

fn found() -> BackendResult<&'static Discovery> {
    DEVICES.as_ref().map_err(Clone::clone)
}

pub(crate) fn devices() -> BackendResult<Vec<DeviceInfo>> {
    Ok(found()?.devices.iter().cloned().map(with_free_memory).collect())
}

/// Why each device that a driver has is not listed.
pub(super) fn left_out() -> &'static [BackendError] {
    found().map_or(&[], |found| &found.left_out)
}

pub(super) fn platforms() -> BackendResult<Vec<cl_platform_id>> {
    #[cfg(forwards_opencl)]
    super::dynamic::loader()?;
    // SAFETY: `objects` gives a list with as much room as it says.
    let list = || objects(|room, list, count| unsafe { ffi::clGetPlatformIDs(room, list, count) });
    #[cfg(unix)]
    let list = || super::environment::preserve(list);
    list()
}

fn with_free_memory((device, info): (ClDevice, DeviceInfo)) -> DeviceInfo {
    let free = device.free_bytes(&info);
    info.with_free_memory(free)
}

pub(crate) fn open(number: usize) -> BackendResult<Box<dyn Backend>> {
    let missing = || BackendError::new(ErrorKind::Unavailable, format!("there is no OpenCL device {number}"));
    let (device, info) = found()?.devices.get(number).cloned().ok_or_else(missing)?;
    let properties = [ffi::CL_CONTEXT_PLATFORM as isize, device.platform as isize, 0];
    // SAFETY: the properties end in zero, and there is one device. The new context has no other owner.
    unsafe { backend(device, info, create!(clCreateContext(properties.as_ptr(), 1, &device.id, None, null_mut()))?) }
}

/// # Safety
///
/// The context is live.
pub(crate) unsafe fn open_in(id: cl_device_id, context: cl_context) -> BackendResult<Box<dyn Backend>> {
    let missing = || BackendError::new(ErrorKind::Unavailable, "its device is not one of the OpenCL devices listed");
    let (device, info) = found()?.devices.iter().find(|(device, _)| device.id == id).cloned().ok_or_else(missing)?;
    // SAFETY: the context is live, and the backend takes over the new count.
    unsafe { call!(clRetainContext(context)).and_then(|()| backend(device, info, context)) }
}

/// # Safety
///
/// The context is live, and this takes over one count of it.
unsafe fn backend(device: ClDevice, info: DeviceInfo, raw: cl_context) -> BackendResult<Box<dyn Backend>> {
    let works_while_waiting = device.is_intels_cpu();
    let mut context = ClContext { device, raw, service_queue: null_mut(), works_while_waiting };
    context.service_queue = context.create_queue(false)?;
    let (inline_ptx, frees, tails) = Default::default();
    Ok(Box::new(OpenCl { info: with_free_memory((device, info)), context, inline_ptx, frees, tails }))
}

/// One broken driver or device must not hide the others, so those are logged and left out.
fn discover() -> BackendResult<Discovery> {
    let platforms = platforms()?;
    if platforms.is_empty() {
        let message = "the OpenCL loader finds no driver: install your GPU's, or PoCL for the CPU";
        return Err(BackendError::new(ErrorKind::Unavailable, message));
    }
    let (mut found, mut left_out) = (Vec::new(), Vec::new());
    for platform in platforms {
        // SAFETY: the loader gave the platform, and `objects` gives a list with as much room as it says.
        let ids = objects(|room, list, count| unsafe {
            ffi::clGetDeviceIDs(platform, ffi::CL_DEVICE_TYPE_ALL, room, list, count)
        });
        for id in ids.map_err(|error| left_out.push(error)).unwrap_or_default() {
            let device = ClDevice { platform, id };
            found.extend(device.kind().map(|kind| (kind, device)).map_err(|error| left_out.push(error)));
        }
    }
    found.sort_by_key(|&(kind, _)| kind as u8);
    let mut devices = Vec::new();
    for (kind, device) in found {
        let described = device.describe(devices.len(), kind);
        devices.extend(described.map(|info| (device, info)).map_err(|error| left_out.push(error)));
    }
    left_out.iter().for_each(|error| tracing::warn!("leaving out an OpenCL device: {error}"));
    Ok(Discovery { devices, left_out })
}

fn objects(get: impl Fn(u32, *mut *mut c_void, *mut u32) -> cl_int) -> BackendResult<Vec<*mut c_void>> {
    let mut count = 0;
    match get(0, null_mut(), &mut count) {
        ffi::CL_PLATFORM_NOT_FOUND_KHR | ffi::CL_DEVICE_NOT_FOUND => return Ok(Vec::new()),
        status => check(status, "listing OpenCL devices")?,
    }
    let mut list = vec![null_mut(); count as usize];
    if count > 0 {
        check(get(count, list.as_mut_ptr(), null_mut()), "listing OpenCL devices")?;
    }
    Ok(list)
}

#[derive(Clone, Copy)]
pub(super) struct ClDevice {
    pub(super) platform: cl_platform_id,
    pub(super) id: cl_device_id,
}

// SAFETY: platforms and root devices live as long as the process, and calls on them are thread-safe.
unsafe impl Send for ClDevice {}
// SAFETY: as for `Send`.
unsafe impl Sync for ClDevice {}

impl ClDevice {
    pub(super) fn property(self, name: u32) -> impl Query {
        // SAFETY: the device is valid, and the functions in `query` pass as much room as they say.
        move |room, to, size| unsafe { query!(clGetDeviceInfo(self.id, name))(room, to, size) }
    }

    pub(super) fn kind(self) -> BackendResult<DeviceKind> {
        let bits: u64 = query::value(self.property(ffi::CL_DEVICE_TYPE))?;
        Ok(if bits & ffi::CL_DEVICE_TYPE_GPU != 0 {
            match query::value::<u32>(self.property(ffi::CL_DEVICE_HOST_UNIFIED_MEMORY)) {
                Ok(1..) => DeviceKind::IntegratedGpu,
                _ => DeviceKind::DiscreteGpu,
            }
        } else if bits & ffi::CL_DEVICE_TYPE_CPU != 0 {
            DeviceKind::Cpu
        } else {
            DeviceKind::Accelerator
        })
    }

    fn describe(self, number: usize, kind: DeviceKind) -> BackendResult<DeviceInfo> {
        let name = query::text(self.property(ffi::CL_DEVICE_NAME))?;
        if let Some(reason) = self.defect(&name)? {
            return Err(BackendError::new(ErrorKind::Unavailable, format!("{name} {reason}")));
        }
        let info = DeviceInfo::new(format!("opencl:{number}"), name, kind, KernelForm::OpenClC)
            .with_limits(self.limits(kind)?)
            .with_capabilities(self.capabilities());
        Ok(info.with_identity(self.identity()))
    }

    pub(super) fn has(self, extension: &str) -> bool {
        let extensions = query::text(self.property(ffi::CL_DEVICE_EXTENSIONS)).unwrap_or_default();
        extensions.split_whitespace().any(|name| name == extension)
    }
}

/// A context, and the device in it that is used.
pub(super) struct ClContext {
    pub(super) device: ClDevice,
    pub(super) raw: cl_context,
    /// For mapping and placing memory, which must not wait behind anyone's work.
    pub(super) service_queue: cl_command_queue,
    /// Whether the driver runs kernels on a thread that waits.
    pub(super) works_while_waiting: bool,
}

// SAFETY: every call on a context or a queue is thread-safe.
unsafe impl Send for ClContext {}
// SAFETY: as for `Send`.
unsafe impl Sync for ClContext {}

impl ClContext {
    pub(super) fn create_queue(&self, timed: bool) -> BackendResult<cl_command_queue> {
        let properties = if timed { ffi::CL_QUEUE_PROFILING_ENABLE } else { 0 };
        // SAFETY: the context is live and holds the device.
        unsafe { create!(clCreateCommandQueue(self.raw, self.device.id, properties)) }
    }
}

impl Drop for ClContext {
    fn drop(&mut self) {
        // SAFETY: these are the last uses of both.
        unsafe {
            if !self.service_queue.is_null() {
                log_failure(call!(clReleaseCommandQueue(self.service_queue)));
            }
            log_failure(call!(clReleaseContext(self.raw)));
        }
    }
}
