//! The functions of OpenCL, passed on to a loader that is opened at run time.
//!
//! `ocl` links them by name, and the build script gives the linker an empty library to find them in. So they must all be
//! defined here, also those that only an application's own use of `ocl` needs.

use crate::{BackendError, BackendResult, ErrorKind, loaded};
use libloading::Library;
use ocl::ffi::{CL_PLATFORM_NOT_FOUND_KHR, c_void};
use std::sync::LazyLock;

/// The name without a version may be another loader, which sees no GPU.
const LOADER: &str = if cfg!(windows) { "OpenCL.dll" } else { "libOpenCL.so.1" };
const ADVICE: &str = match cfg!(windows) {
    true => "Install your GPU's driver, which brings it",
    false => "Install one (Debian: ocl-icd-libopencl1), and a driver",
};

pub(super) fn loader() -> BackendResult<&'static Library> {
    // SAFETY: loading the OpenCL loader runs only its initializers.
    static LOADED: LazyLock<Result<&Library, String>> = LazyLock::new(|| unsafe { loaded::load(LOADER.as_ref()) });
    LOADED.clone().map_err(|reason| {
        let message = format!("no OpenCL loader: {reason}. {ADVICE}");
        BackendError::new(ErrorKind::Unavailable, message)
    })
}

pub(super) fn symbol(name: &str) -> Option<*const c_void> {
    // SAFETY: the symbol is only taken as an address, and the library is never unloaded.
    unsafe { loader().ok()?.get(name) }.ok().map(|symbol| *symbol)
}

/// A pointer or an object.
type P = *mut c_void;
/// A size.
type N = usize;
/// A count, a name or a truth.
type U = u32;
/// Flags.
type B = u64;

/// Defines each function, which gives `$absent` if there is none to call. Its parameters are named one by one.
macro_rules! forward {
    ($result:ty, $absent:expr; $($name:ident($($type:ident)*))*) => {
        $(forward!(@ $result, $absent, $name, [] $($type)*);)*
    };
    (@ $result:ty, $absent:expr, $name:ident, [$($named:tt)*] $next:ident $($type:ident)*) => {
        forward!(@ $result, $absent, $name, [$($named)* (argument: $next)] $($type)*);
    };
    (@ $result:ty, $absent:expr, $name:ident, [$(($argument:ident: $type:ident))*]) => {
        // Where the linker is Microsoft's, a call into a DLL goes through a pointer of this name.
        #[cfg(target_env = "msvc")]
        const _: () = {
            #[unsafe(export_name = concat!("__imp_", stringify!($name)))]
            static IMPORT: unsafe extern "system" fn($($type),*) -> $result = $name;
        };

        #[unsafe(no_mangle)]
        unsafe extern "system" fn $name($($argument: $type),*) -> $result {
            type Function = unsafe extern "system" fn($($type),*) -> $result;
            // SAFETY: OpenCL gives the function this signature.
            let cast = |address| unsafe { std::mem::transmute::<*const c_void, Function>(address) };
            static FOUND: std::sync::OnceLock<Option<Function>> = std::sync::OnceLock::new();
            match FOUND.get_or_init(|| symbol(stringify!($name)).map(cast)) {
                // SAFETY: the caller's promise, which is the one that the real function asks for.
                Some(function) => unsafe { function($($argument),*) },
                None => $absent,
            }
        }
    };
}

forward! {
    i32, CL_PLATFORM_NOT_FOUND_KHR;
    clGetPlatformIDs(U P P) clGetPlatformInfo(P U N P P) clGetDeviceIDs(P B U P P) clGetDeviceInfo(P U N P P)
    clCreateSubDevices(P P U P P) clRetainDevice(P) clReleaseDevice(P) clRetainContext(P) clReleaseContext(P)
    clGetContextInfo(P U N P P) clRetainCommandQueue(P) clReleaseCommandQueue(P) clGetCommandQueueInfo(P U N P P)
    clRetainMemObject(P) clReleaseMemObject(P) clGetSupportedImageFormats(P B U U P P) clGetMemObjectInfo(P U N P P)
    clGetImageInfo(P U N P P) clSetMemObjectDestructorCallback(P P P) clRetainSampler(P) clReleaseSampler(P)
    clGetSamplerInfo(P U N P P) clRetainProgram(P) clReleaseProgram(P) clBuildProgram(P U P P P P) clUnloadCompiler()
    clCompileProgram(P U P P U P P P P) clGetProgramInfo(P U N P P) clGetProgramBuildInfo(P P U N P P)
    clCreateKernelsInProgram(P U P P) clRetainKernel(P) clReleaseKernel(P) clSetKernelArg(P U N P)
    clGetKernelInfo(P U N P P) clGetKernelArgInfo(P U U N P P) clGetKernelWorkGroupInfo(P P U N P P)
    clWaitForEvents(U P) clGetEventInfo(P U N P P) clRetainEvent(P) clReleaseEvent(P) clSetUserEventStatus(P U)
    clSetEventCallback(P U P P) clGetEventProfilingInfo(P U N P P) clFlush(P) clFinish(P)
    clEnqueueReadBuffer(P P U N N P U P P) clEnqueueReadBufferRect(P P U P P P N N N N P U P P)
    clEnqueueWriteBuffer(P P U N N P U P P) clEnqueueWriteBufferRect(P P U P P P N N N N P U P P)
    clEnqueueFillBuffer(P P P N N N U P P) clEnqueueCopyBuffer(P P P N N N U P P)
    clEnqueueCopyBufferRect(P P P P P P N N N N U P P) clEnqueueReadImage(P P U P P N N P U P P)
    clEnqueueWriteImage(P P U P P N N P U P P) clEnqueueFillImage(P P P P P U P P)
    clEnqueueCopyImage(P P P P P P U P P) clEnqueueCopyImageToBuffer(P P P P P N U P P)
    clEnqueueCopyBufferToImage(P P P N P P U P P) clEnqueueUnmapMemObject(P P P U P P)
    clEnqueueMigrateMemObjects(P U P B U P P) clEnqueueNDRangeKernel(P P U P P P U P P) clEnqueueTask(P P U P P)
    clEnqueueNativeKernel(P P P N U P P U P P) clEnqueueMarker(P P) clEnqueueMarkerWithWaitList(P U P P)
    clEnqueueWaitForEvents(P U P) clEnqueueBarrierWithWaitList(P U P P) clEnqueueBarrier(P) clGetGLObjectInfo(P P P)
    clGetGLTextureInfo(P U N P P) clEnqueueAcquireGLObjects(P U P U P P) clEnqueueReleaseGLObjects(P U P U P P)
    clUnloadPlatformCompiler(P)
    clGetPipeInfo(P U N P P) clSetKernelArgSVMPointer(P U P) clSetKernelExecInfo(P U N P)
    clEnqueueSVMFree(P U P P P U P P) clEnqueueSVMMemcpy(P U P P N U P P) clEnqueueSVMMemFill(P P P N N U P P)
    clEnqueueSVMMap(P U B P N U P P) clEnqueueSVMUnmap(P P U P P) clEnqueueSVMMigrateMem(P U P P B U P P)
    clSetDefaultDeviceCommandQueue(P P P) clGetDeviceAndHostTimer(P P P) clGetHostTimer(P P)
    clGetKernelSubGroupInfo(P P U N P N P P) clSetProgramReleaseCallback(P P P)
    clSetProgramSpecializationConstant(P U N P) clSetContextDestructorCallback(P P P)
}

forward! { (), (); clSVMFree(P P) }

forward! {
    P, std::ptr::null_mut();
    clCreateContext(P U P P P P) clCreateContextFromType(P B P P P) clCreateCommandQueue(P P B P)
    clCreateBuffer(P B N P P) clCreateSubBuffer(P B U P P) clCreateImage2D(P B P N N N P P)
    clCreateImage3D(P B P N N N N N P P) clCreateImage(P B P P P P) clCreateSampler(P U U U P)
    clCreateProgramWithSource(P U P P P) clCreateProgramWithBinary(P U P P P P P)
    clCreateProgramWithBuiltInKernels(P U P P P) clLinkProgram(P U P P U P P P P) clCreateKernel(P P P)
    clCreateUserEvent(P P) clEnqueueMapBuffer(P P U B N N U P P P) clEnqueueMapImage(P P U B P P P P U P P P)
    clGetExtensionFunctionAddressForPlatform(P P) clCreateFromGLBuffer(P B U P) clCreateFromGLTexture(P B U U U P)
    clCreateFromGLRenderbuffer(P B U P) clCreateFromGLTexture2D(P B U U U P) clCreateFromGLTexture3D(P B U U U P)
    clGetExtensionFunctionAddress(P)
    clCreateCommandQueueWithProperties(P P P P) clCreatePipe(P B U U P P) clSVMAlloc(P B N U)
    clCreateSamplerWithProperties(P P P) clCreateProgramWithIL(P P N P) clCloneKernel(P P)
    clCreateBufferWithProperties(P P B N P P) clCreateImageWithProperties(P P B P P P P)
}
