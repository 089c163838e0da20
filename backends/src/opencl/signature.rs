//! Asks the driver about a program's kernels.

use super::{
    device::ClContext,
    error::create,
    launch::ClKernel,
    query::{self, query},
};
use crate::{BackendResult, Parameter, ParameterKind, Signature, loaded::c_string};
use ocl::ffi::{self, cl_kernel, cl_program};

/// `shared_bytes` is all that the device has.
///
/// # Safety
///
/// The program is built, and belongs to the context.
pub(super) unsafe fn all(
    context: &ClContext,
    program: cl_program,
    shared_bytes: usize,
) -> BackendResult<Vec<Signature>> {
    // SAFETY: the program is live.
    let names = query::text(unsafe { query!(clGetProgramInfo(program, ffi::CL_PROGRAM_KERNEL_NAMES)) })?;
    let signatures = names.split(';').filter(|name| !name.is_empty()).map(|name| {
        let device = context.device.id;
        // SAFETY: the program is built, and the new kernel object has no other owner.
        unsafe {
            let kernel = ClKernel::new(create!(clCreateKernel(program, c_string(name)?.as_ptr()))?);
            let raw = kernel.raw;
            let count: u32 = query::value(query!(clGetKernelInfo(raw, ffi::CL_KERNEL_NUM_ARGS)))?;
            let declared: usize =
                query::value(query!(clGetKernelWorkGroupInfo(raw, device, ffi::CL_KERNEL_LOCAL_MEM_SIZE)))?;
            let group: [usize; 3] =
                query::value(query!(clGetKernelWorkGroupInfo(raw, device, ffi::CL_KERNEL_COMPILE_WORK_GROUP_SIZE)))?;
            Ok(Signature {
                name: name.to_owned(),
                symbol: name.to_owned(),
                parameters: Some((0..count).map(|index| parameter(raw, index).unwrap_or_default()).collect()),
                group: (group[0] > 0).then(|| group.map(|size| size.max(1))),
                shared_bytes: shared_bytes.saturating_sub(declared),
            })
        }
    });
    signatures.collect()
}

/// Fails unless the program was built from source with `-cl-kernel-arg-info`.
///
/// # Safety
///
/// The kernel object is live.
unsafe fn parameter(kernel: cl_kernel, index: u32) -> BackendResult<Parameter> {
    // SAFETY: the kernel object is live, and the functions in `query` pass as much room as they say.
    let fact = |name| move |room, to, size| unsafe { ffi::clGetKernelArgInfo(kernel, index, name, room, to, size) };
    let kind = match query::value(fact(ffi::CL_KERNEL_ARG_ADDRESS_QUALIFIER))? {
        ffi::CL_KERNEL_ARG_ADDRESS_GLOBAL | ffi::CL_KERNEL_ARG_ADDRESS_CONSTANT => ParameterKind::Memory,
        ffi::CL_KERNEL_ARG_ADDRESS_LOCAL => ParameterKind::Shared,
        ffi::CL_KERNEL_ARG_ADDRESS_PRIVATE => ParameterKind::Value,
        _ => ParameterKind::Unknown,
    };
    let (name, type_name) = (fact(ffi::CL_KERNEL_ARG_NAME), fact(ffi::CL_KERNEL_ARG_TYPE_NAME));
    Ok(Parameter { name: query::text(name)?, type_name: query::text(type_name)?, kind, bytes: None })
}
