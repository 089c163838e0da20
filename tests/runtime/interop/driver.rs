//! Stands for other people's code: it calls the driver itself, on raw handles. All its work is asynchronous.
//!
//! The unsafe functions need live handles of the device's API, and ranges inside their memory.

use ambidex::interop::{RawBuffer, RawDevice, RawStream};
#[cfg(feature = "cuda")]
use cudarc::driver::sys as cu;
use std::ptr::null_mut;
#[cfg(feature = "opencl")]
use {ocl::ffi as cl, std::ptr::null};

/// Evaluates the arm of the device's API.
macro_rules! on {
    ($device:expr, cuda => $cuda:expr, opencl($id:pat, $context:pat) => $opencl:expr) => {
        match $device {
            #[cfg(feature = "cuda")]
            RawDevice::Cuda { .. } => $cuda,
            #[cfg(feature = "opencl")]
            RawDevice::OpenCl { device: $id, context: $context } => $opencl,
            other => unreachable!("this build has no {other:?}"),
        }
    };
}

/// A stream and some memory of its own.
pub struct Foreign {
    device: RawDevice,
    pub stream: RawStream,
    pub buffer: RawBuffer,
}

impl Foreign {
    pub fn new(device: RawDevice, bytes: usize) -> Self {
        // SAFETY: the context is live and current, and each call writes one handle.
        let (stream, memory): (RawStream, _) = unsafe {
            on!(device, cuda => {
                let (mut stream, mut memory) = (null_mut(), 0);
                cu::cuStreamCreate(&mut stream, 1).result().unwrap();
                cu::cuMemAlloc_v2(&mut memory, bytes).result().unwrap();
                (stream.cast(), memory as _)
            }, opencl(id, context) => (
                cl::clCreateCommandQueue(context, id, 0, null_mut()),
                cl::clCreateBuffer(context, cl::CL_MEM_READ_WRITE, bytes, null_mut(), null_mut()),
            ))
        };
        Self { device, stream, buffer: RawBuffer { memory, offset: 0 } }
    }
}

impl Drop for Foreign {
    fn drop(&mut self) {
        let (stream, memory) = (self.stream, self.buffer.memory);
        // SAFETY: the handles are ours, and are released after the stream's work.
        unsafe {
            on!(self.device, cuda => {
                _ = (cu::cuStreamSynchronize(stream.cast()), cu::cuMemFree_v2(memory as _), cu::cuStreamDestroy_v2(stream.cast()));
            }, opencl(_, _) => _ = (cl::clFinish(stream), cl::clReleaseMemObject(memory), cl::clReleaseCommandQueue(stream)))
        }
    }
}

pub unsafe fn copy(device: RawDevice, stream: RawStream, from: RawBuffer, to: RawBuffer, bytes: usize) {
    // SAFETY: the caller's promise.
    let status = unsafe {
        on!(device, cuda => {
            let [from, to] = [from, to].map(|side| side.memory as u64 + side.offset as u64);
            cu::cuMemcpyDtoDAsync_v2(to, from, bytes, stream.cast()) as i32
        }, opencl(_, _) => {
            cl::clEnqueueCopyBuffer(stream, from.memory, to.memory, from.offset, to.offset, bytes, 0, null(), null_mut())
        })
    };
    assert_eq!(status, 0);
}

/// Lends OpenCL buffers of 16 bytes that cannot be adopted, each with a word of the reason.
#[cfg(feature = "opencl")]
pub unsafe fn with_unfit_buffers<R>(context: cl::cl_context, borrower: impl FnOnce(&[(cl::cl_mem, &str)]) -> R) -> R {
    let (mut words, region) = ([0_u64; 3], cl::cl_buffer_region { origin: 0, size: 16 });
    let (odd, region) = (words.as_mut_ptr().wrapping_byte_add(4).cast(), (&raw const region).cast());
    // SAFETY: the context is live, and the words outlast the buffers.
    unsafe {
        let create = |flags, host| cl::clCreateBuffer(context, flags, 16, host, null_mut());
        let parent = create(cl::CL_MEM_READ_WRITE, null_mut());
        let unfit = [
            (create(cl::CL_MEM_USE_HOST_PTR, odd), "multiple of 128"),
            (create(cl::CL_MEM_READ_ONLY, null_mut()), "kernels cannot"),
            (create(cl::CL_MEM_HOST_NO_ACCESS, null_mut()), "host cannot"),
            (cl::clCreateSubBuffer(parent, 0, cl::CL_BUFFER_CREATE_TYPE_REGION, region, null_mut()), "sub-buffer"),
        ];
        let result = borrower(&unfit);
        unfit
            .map(|(memory, _)| memory)
            .into_iter()
            .chain([parent])
            .for_each(|memory| _ = cl::clReleaseMemObject(memory));
        result
    }
}
