//! Loads cubins and finds their kernels. The context must be bound.

use super::{
    compile::Cubin,
    error::{call, check},
    signature,
};
use crate::{
    Address, BackendResult, Function, FunctionHandle, MemoryHandle, ModuleHandle, Signature, loaded::c_string,
};
use cudarc::driver::sys::{
    self as driver, CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, CUmodule, CUresult,
};
use std::ptr::null_mut;

struct LoadedCubin {
    raw: CUmodule,
    /// The driver cannot give the image back.
    cubin: Cubin,
}

/// # Safety
///
/// The bytes are a whole cubin: the driver is not told their length.
pub(super) unsafe fn load(cubin: Cubin) -> BackendResult<ModuleHandle> {
    let mut raw = null_mut();
    // SAFETY: the image is whole, and lives as long as the module.
    unsafe { call!(cuModuleLoadData(&mut raw, cubin.bytes.as_ptr().cast())) }?;
    Ok(ModuleHandle::from_ptr(Box::into_raw(Box::new(LoadedCubin { raw, cubin }))))
}

/// # Safety
///
/// The module is loaded.
pub(super) unsafe fn binary(module: ModuleHandle) -> Vec<u8> {
    // SAFETY: the handle is the box made in `load`.
    unsafe { &*module.as_ptr::<LoadedCubin>() }.cubin.bytes.clone()
}

/// # Safety
///
/// The module is loaded.
pub(super) unsafe fn signatures(module: ModuleHandle) -> BackendResult<Vec<Signature>> {
    // SAFETY: the handle is the box made in `load`, and each function is the module's.
    unsafe {
        let mut kernels = (*module.as_ptr::<LoadedCubin>()).cubin.kernels()?;
        for kernel in &mut kernels {
            signature::complete(kernel, function(module, &kernel.symbol)?.handle.as_ptr())?;
        }
        Ok(kernels)
    }
}

/// # Safety
///
/// The module is loaded.
pub(super) unsafe fn function(module: ModuleHandle, name: &str) -> BackendResult<Function> {
    let (name, mut function, mut threads) = (c_string(name)?, null_mut(), 0);
    // SAFETY: the handle is the box made in `load`, and the driver writes one pointer and one integer.
    unsafe {
        call!(cuModuleGetFunction(&mut function, (*module.as_ptr::<LoadedCubin>()).raw, name.as_ptr()))?;
        call!(cuFuncGetAttribute(&mut threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function))?;
    }
    Ok(Function::new(FunctionHandle::from_ptr(function), threads as usize))
}

/// # Safety
///
/// The module is loaded.
pub(super) unsafe fn variable(module: ModuleHandle, name: &str) -> BackendResult<Option<(Address, usize)>> {
    // Only a variable in a namespace is mangled.
    let parts: String = name.split("::").map(|part| format!("{}{part}", part.len())).collect();
    let symbol = c_string(&if name.contains("::") { format!("_ZN{parts}E") } else { name.to_owned() })?;
    let (mut pointer, mut bytes) = (0, 0);
    // SAFETY: the handle is the box made in `load`, and the driver writes one address and one size.
    match unsafe {
        driver::cuModuleGetGlobal_v2(&mut pointer, &mut bytes, (*module.as_ptr::<LoadedCubin>()).raw, symbol.as_ptr())
    } {
        CUresult::CUDA_ERROR_NOT_FOUND => return Ok(None),
        status => check(status, "cuModuleGetGlobal_v2")?,
    }
    Ok(Some((Address { memory: MemoryHandle(pointer as usize), offset: 0 }, bytes)))
}

/// # Safety
///
/// The module is loaded, and is not used again.
pub(super) unsafe fn unload(module: ModuleHandle) -> BackendResult<()> {
    // SAFETY: the handle is the box made in `load`, and this is its last use.
    unsafe {
        let module = Box::from_raw(module.as_ptr::<LoadedCubin>());
        call!(cuModuleUnload(module.raw))
    }
}
