//! Host memory that kernels reach by its address, on NVIDIA's driver, where each buffer argument costs a launch 0.3 µs.
//!
//! `cl_nv_create_buffer` puts a buffer in host memory for good. No specification says that its mapping is also its
//! address on the device, so a trial kernel shows that before it is relied on.

use super::{OpenCl, memory};
use crate::{
    Argument, Backend, BackendResult, CompileOptions, Dispatch, MemoryHandle, ModuleHandle, PinnedBlock, StreamHandle,
};
use ocl::ffi::{self, c_void, cl_context, cl_int, cl_mem};
use std::ptr::null_mut;

const LOCATION_HOST_NV: u64 = 1;
const TRIAL: &str = "__kernel void trial(__global ulong* block) { block[0] = (ulong)block; }";

type CreateBuffer = unsafe extern "C" fn(cl_context, u64, u64, usize, *mut c_void, *mut cl_int) -> cl_mem;

pub(super) fn allocate(backend: &OpenCl, bytes: usize) -> BackendResult<Option<PinnedBlock>> {
    // Windows keeps resident only the memory that a launch names.
    if backend.info.capabilities().compute_capability.is_none() || !cfg!(target_os = "linux") {
        return Ok(None);
    }
    let (context, bytes) = (&backend.context, bytes.max(size_of::<usize>()));
    // SAFETY: the function has this signature or is absent. The block is freed only if it is not handed out.
    unsafe {
        let create =
            ffi::clGetExtensionFunctionAddressForPlatform(context.device.platform, c"clCreateBufferNV".as_ptr());
        let Some(create) = std::mem::transmute::<*mut c_void, Option<CreateBuffer>>(create) else { return Ok(None) };
        let buffer = create(context.raw, ffi::CL_MEM_READ_WRITE, LOCATION_HOST_NV, bytes, null_mut(), null_mut());
        if buffer.is_null() {
            return Ok(None);
        }
        let block = memory::map(context, buffer, bytes)?;
        let passed = backend.compile(TRIAL, &CompileOptions::default()).and_then(|module| {
            let passed = sees_its_own_address(backend, module, buffer, block);
            backend.unload(module);
            passed
        });
        if !matches!(passed, Ok(true)) {
            memory::free_pinned(context, block);
        }
        Ok(passed?.then_some(block))
    }
}

/// # Safety
///
/// The module is the trial's, and the block is the buffer's mapping: live, unused and at least a word long.
unsafe fn sees_its_own_address(
    backend: &OpenCl,
    module: ModuleHandle,
    buffer: cl_mem,
    block: PinnedBlock,
) -> BackendResult<bool> {
    if !memory::is_aligned(block) {
        return Ok(false);
    }
    let (word, queue) = (block.pointer.cast::<usize>(), StreamHandle::from_ptr(backend.context.service_queue));
    let arguments = [Argument::Memory(MemoryHandle::from_ptr(buffer))];
    // SAFETY: the kernel writes one word of its one argument, and is waited for.
    unsafe {
        word.write_volatile(0);
        let function = backend.function(module, "trial")?.handle;
        backend.launch(queue, function, Dispatch { groups: [1; 3], group_size: [1; 3] }, &arguments)?;
        backend.synchronize(queue)?;
        Ok(word.read_volatile() == word.addr().get())
    }
}
