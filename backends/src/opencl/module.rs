//! Builds programs and finds their kernels.

use super::{
    device::ClContext,
    error::{call, create, log_failure},
    launch::ClKernel,
    query::{self, query},
};
use crate::{BackendError, BackendResult, ErrorKind, Function, FunctionHandle, ModuleHandle, loaded::c_string};
use ocl::ffi::{self, cl_program};
use parking_lot::Mutex;
use std::{
    ffi::{CStr, CString},
    ptr::{null, null_mut},
};

#[derive(Clone, Copy)]
pub(super) enum Stage {
    Compiled,
    Linked,
}

struct ClProgram {
    program: cl_program,
    options: CString,
    /// What a mended program was loaded from. PoCL 3 aborts if it is asked for a binary that has no bitcode.
    mended: Option<Vec<u8>>,
    /// Boxes that function handles point to.
    kernels: Mutex<Vec<*mut ClKernel>>,
}

impl ClProgram {
    /// # Safety
    ///
    /// The program is live and belongs to the context, and this takes it over.
    unsafe fn build(
        context: &ClContext,
        program: cl_program,
        options: &CStr,
        until: Stage,
    ) -> BackendResult<ModuleHandle> {
        let module = Self { program, options: options.to_owned(), mended: None, kernels: Mutex::default() };
        let device = context.device.id;
        // SAFETY: the program is live. With no callback the build is over when the call returns.
        let outcome = unsafe {
            let options = options.as_ptr();
            match until {
                Stage::Compiled => {
                    call!(clCompileProgram(program, 1, &device, options, 0, null(), null(), None, null_mut()))
                }
                Stage::Linked => call!(clBuildProgram(program, 1, &device, options, None, null_mut())),
            }
        };
        match outcome {
            Ok(()) => Ok(ModuleHandle::from_ptr(Box::into_raw(Box::new(module)))),
            Err(error) if error.kind() != ErrorKind::Other => Err(error),
            Err(error) => {
                // SAFETY: the program is live.
                let log = unsafe { query!(clGetProgramBuildInfo(program, device, ffi::CL_PROGRAM_BUILD_LOG)) };
                let message = format!("{}\n{error}", query::text(log).unwrap_or_default());
                Err(BackendError::new(ErrorKind::Compile, message.trim_start()))
            }
        }
    }
}

impl Drop for ClProgram {
    fn drop(&mut self) {
        // SAFETY: the boxes and the program are ours, and these are their last uses.
        unsafe {
            self.kernels.get_mut().drain(..).for_each(|kernel| drop(Box::from_raw(kernel)));
            log_failure(call!(clReleaseProgram(self.program)));
        }
    }
}

pub(super) fn build(context: &ClContext, source: &CStr, options: &CStr, until: Stage) -> BackendResult<ModuleHandle> {
    // SAFETY: there is one string, which ends in zero and is copied at once.
    unsafe {
        let program = create!(clCreateProgramWithSource(context.raw, 1, &source.as_ptr(), null()))?;
        ClProgram::build(context, program, options, until)
    }
}

/// # Safety
///
/// The bytes came from [`binary`] on such a device.
pub(super) unsafe fn load(context: &ClContext, binary: &[u8]) -> BackendResult<ModuleHandle> {
    let options = CStr::from_bytes_until_nul(binary);
    let options = options.map_err(|_| BackendError::new(ErrorKind::Other, "the binary lacks its build options"))?;
    let binary = &binary[options.count_bytes() + 1..];
    let (device, len, bytes) = (context.device.id, binary.len(), binary.as_ptr());
    // SAFETY: there is one device and one binary, which is copied at once.
    unsafe {
        let program = create!(clCreateProgramWithBinary(context.raw, 1, &device, &len, &bytes, null_mut()))?;
        ClProgram::build(context, program, options, Stage::Linked)
    }
}

/// # Safety
///
/// As for [`load`].
pub(super) unsafe fn load_mended(context: &ClContext, mended: Vec<u8>) -> BackendResult<ModuleHandle> {
    // SAFETY: the caller vouches for the bytes, and the new module has no other user.
    unsafe {
        let module = load(context, &mended)?;
        (*module.as_ptr::<ClProgram>()).mended = Some(mended);
        Ok(module)
    }
}

/// The build options, a zero, and the driver's bytes. Those alone do not hold the effect of every option: PoCL's forget
/// `-cl-denorms-are-zero`.
///
/// # Safety
///
/// The module is loaded.
pub(super) unsafe fn binary(module: ModuleHandle) -> BackendResult<Vec<u8>> {
    // SAFETY: the module is loaded. Its program has one device, so one size and one destination.
    unsafe {
        let ClProgram { program, ref options, ref mended, .. } = *module.as_ptr::<ClProgram>();
        if let Some(mended) = mended {
            return Ok(mended.clone());
        }
        let mut bytes = vec![0_u8; query::value(query!(clGetProgramInfo(program, ffi::CL_PROGRAM_BINARY_SIZES)))?];
        let mut destinations = [bytes.as_mut_ptr()];
        let (room, list) = (size_of_val(&destinations), destinations.as_mut_ptr().cast());
        call!(clGetProgramInfo(program, ffi::CL_PROGRAM_BINARIES, room, list, null_mut()))?;
        Ok([options.as_bytes_with_nul(), &bytes].concat())
    }
}

/// # Safety
///
/// The module is loaded, and belongs to the context.
pub(super) unsafe fn function(context: &ClContext, module: ModuleHandle, name: &str) -> BackendResult<Function> {
    let (name, device) = (c_string(name)?, context.device.id);
    // SAFETY: the handle is the box made in `build`, and the new kernel object has no other owner.
    unsafe {
        let module = &*module.as_ptr::<ClProgram>();
        let kernel = ClKernel::new(create!(clCreateKernel(module.program, name.as_ptr()))?);
        let threads =
            query::value(query!(clGetKernelWorkGroupInfo(kernel.raw, device, ffi::CL_KERNEL_WORK_GROUP_SIZE)))?;
        let kernel = Box::into_raw(Box::new(kernel));
        module.kernels.lock().push(kernel);
        Ok(Function::new(FunctionHandle::from_ptr(kernel), threads))
    }
}

/// # Safety
///
/// The module is loaded.
pub(super) unsafe fn program(module: ModuleHandle) -> cl_program {
    // SAFETY: the handle is the box made in `build`.
    unsafe { (*module.as_ptr::<ClProgram>()).program }
}

/// # Safety
///
/// The module is loaded, and is not used again.
pub(super) unsafe fn unload(module: ModuleHandle) {
    // SAFETY: the handle is the box made in `build`.
    drop(unsafe { Box::from_raw(module.as_ptr::<ClProgram>()) });
}
