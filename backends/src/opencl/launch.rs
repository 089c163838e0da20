//! Kernel launches.

use super::{
    error::{call, create, log_failure},
    stream::event_slot,
};
use crate::{Address, Argument, BackendResult, Dispatch, StreamHandle};
use ocl::ffi::{self, c_void, cl_kernel, cl_mem};
use std::ptr::null;

/// A kernel object. It keeps its arguments between launches, so those that are already set are not set again.
pub(super) struct ClKernel {
    pub(super) raw: cl_kernel,
    /// Each argument's bytes. None are there for one that is not known to be set.
    arguments: Vec<Vec<u8>>,
    /// The backend's count of freed buffers when `arguments` was filled.
    frees: u64,
}

impl ClKernel {
    /// # Safety
    ///
    /// The kernel object is live, and this takes it over.
    pub(super) unsafe fn new(raw: cl_kernel) -> Self {
        Self { raw, arguments: Vec::new(), frees: 0 }
    }

    /// The result must be kept until the kernel has been enqueued.
    ///
    /// # Safety
    ///
    /// The arguments match the kernel's parameters, and their buffers are live.
    #[inline]
    pub(super) unsafe fn set_arguments(
        &mut self,
        arguments: &[Argument<'_>],
        frees: u64,
    ) -> BackendResult<Vec<SubBuffer>> {
        // A new buffer can have the handle of one that was freed.
        if std::mem::replace(&mut self.frees, frees) != frees {
            self.arguments.clear();
        }
        self.arguments.resize_with(arguments.len(), Vec::new);
        let mut views = Vec::new();
        for (index, (argument, current)) in arguments.iter().zip(&mut self.arguments).enumerate() {
            // SAFETY: the value is null or has that size, and is copied at once. `&mut self` keeps other threads out.
            let set = |bytes, value: *const c_void| unsafe {
                call!(clSetKernelArg(self.raw, index as u32, bytes, value)).map_err(|error| error.for_argument(index))
            };
            let bytes = match *argument {
                Argument::Bytes(bytes) => bytes,
                Argument::Memory(memory) => &memory.as_ptr::<u8>().expose_provenance().to_ne_bytes(),
                Argument::Null => &[0; size_of::<cl_mem>()],
                Argument::Shared(bytes) => {
                    current.clear();
                    set(bytes, null())?;
                    continue;
                }
                Argument::View(start, bytes) => {
                    current.clear();
                    // SAFETY: the buffer is live.
                    let view = unsafe { SubBuffer::new(start, bytes) }?;
                    set(size_of::<cl_mem>(), (&raw const view.0).cast())?;
                    views.push(view);
                    continue;
                }
            };
            if current != bytes {
                current.clear();
                set(bytes.len(), bytes.as_ptr().cast())?;
                current.extend_from_slice(bytes);
            }
        }
        Ok(views)
    }

    /// # Safety
    ///
    /// As for [`Backend::launch`](crate::Backend::launch), with the arguments last set.
    #[inline]
    pub(super) unsafe fn enqueue(&self, stream: StreamHandle, dispatch: Dispatch) -> BackendResult<()> {
        let threads: [usize; 3] = std::array::from_fn(|axis| dispatch.groups[axis] * dispatch.group_size[axis]);
        let (queue, global, local) = (stream.as_ptr(), threads.as_ptr(), dispatch.group_size.as_ptr());
        // SAFETY: both sizes have three axes, and the caller vouches for the kernel.
        unsafe { call!(clEnqueueNDRangeKernel(queue, self.raw, 3, null(), global, local, 0, null(), event_slot())) }
    }
}

impl Drop for ClKernel {
    fn drop(&mut self) {
        // SAFETY: the object is ours, and this is its last use.
        log_failure(unsafe { call!(clReleaseKernel(self.raw)) });
    }
}

/// Part of a buffer. Once a command uses it, the driver keeps it until that has finished.
pub(super) struct SubBuffer(cl_mem);

impl SubBuffer {
    /// # Safety
    ///
    /// The buffer is live.
    pub(super) unsafe fn new(start: Address, bytes: usize) -> BackendResult<Self> {
        let region = ffi::cl_buffer_region { origin: start.offset, size: bytes };
        let (buffer, region) = (start.memory.as_ptr(), (&raw const region).cast());
        // SAFETY: the buffer is live, and the driver checks the region and copies it at once.
        unsafe { create!(clCreateSubBuffer(buffer, 0, ffi::CL_BUFFER_CREATE_TYPE_REGION, region)) }.map(Self)
    }

    pub(super) fn raw(&self) -> cl_mem {
        self.0
    }
}

impl Drop for SubBuffer {
    fn drop(&mut self) {
        // SAFETY: the object is ours, and this is our last use of it.
        log_failure(unsafe { call!(clReleaseMemObject(self.0)) });
    }
}
