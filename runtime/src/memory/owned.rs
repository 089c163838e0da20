//! The owners of memory.

use super::{DeviceMemory, PinnedMemory, Region, slice::deref_to_slice};
use crate::{
    Device, Error, Result,
    engine::{Access, AccessMode, Space, Span},
};
use ambidex_backends::ALIGNMENT;
use ambidex_language::Element;
use std::{any::type_name, marker::PhantomData};

/// Untyped memory from a pool, to which it returns when dropped.
pub(crate) struct Lease {
    pub(super) region: Region,
    device: Device,
}

impl Lease {
    /// Device memory counts as zero. Pinned memory has unspecified contents.
    pub(crate) fn new(device: &Device, space: Space, bytes: usize) -> Result<Self> {
        Self::with_contents(device, space, bytes, true)
    }

    fn with_contents(device: &Device, space: Space, bytes: usize, is_zero: bool) -> Result<Self> {
        let span = device.engine.allocate(space, bytes, is_zero)?;
        Ok(Self::holding(device, span))
    }

    /// It takes over the engine's hold on the allocation.
    pub(super) fn holding(device: &Device, span: Span) -> Self {
        // SAFETY: the lease keeps the engine alive, and copies of the region borrow the lease.
        Self { region: unsafe { Region::new(&device.engine, span) }, device: device.clone() }
    }

    fn of<T: Element>(device: &Device, space: Space, len: usize, is_zero: bool) -> Result<Self> {
        Self::with_contents(device, space, Self::bytes_of::<T>(device, len)?, is_zero)
    }

    /// Refuses a type that cannot be in a buffer, and a size that overflows.
    pub(crate) fn bytes_of<T: Element>(device: &Device, len: usize) -> Result<usize> {
        let (name, size, align) = (type_name::<T>(), size_of::<T>(), align_of::<T>());
        if size == 0 || align > ALIGNMENT {
            return Err(Error::Unsupported(format!(
                "`{name}` has size {size} and alignment {align}, but an element must have at least one byte and an \
                 alignment of at most {ALIGNMENT}"
            )));
        }
        len.checked_mul(size).filter(|&bytes| isize::try_from(bytes).is_ok()).ok_or_else(|| {
            let (bytes, device) = (len as u128 * size as u128, device.info());
            Error::OutOfMemory(format!(
                "cannot allocate {len} elements of {size} bytes on {device}: {bytes} bytes overflow the address space"
            ))
        })
    }

    pub(crate) fn region(&self) -> &Region {
        &self.region
    }

    pub(crate) fn span(&self) -> Span {
        self.region.span()
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if self.span().bytes > 0 {
            self.device.engine.release(self.span().allocation);
        }
    }
}

/// Elements in device memory. It dereferences to a [`Slice`](super::Slice).
///
/// Dropping it does not block: the memory is reused only after the work that uses it.
pub struct Buffer<T> {
    lease: Lease,
    marker: PhantomData<T>,
}

impl<T: Element> Buffer<T> {
    pub(crate) fn zeroed(device: &Device, len: usize) -> Result<Self> {
        Ok(Self { lease: Lease::of::<T>(device, Space::Device, len, true)?, marker: PhantomData })
    }

    pub(super) fn into_lease(self) -> Lease {
        self.lease
    }

    /// # Safety
    ///
    /// The span is adopted memory that holds valid elements, and this takes it over.
    pub(crate) unsafe fn adopted(device: &Device, span: Span) -> Self {
        Self { lease: Lease::holding(device, span), marker: PhantomData }
    }

    /// # Safety
    ///
    /// As for [`Device::uninit`].
    pub(crate) unsafe fn uninit(device: &Device, len: usize) -> Result<Self> {
        Ok(Self { lease: Lease::of::<T>(device, Space::Device, len, T::HAS_INVALID_BITS)?, marker: PhantomData })
    }
}

/// Elements in page-locked host memory. It dereferences to a [`PinnedSlice`](super::PinnedSlice), whose `read` and
/// `write` give the host access.
///
/// Dropping it does not block: the memory is reused only after the work that uses it.
pub struct Pinned<T> {
    lease: Lease,
    marker: PhantomData<T>,
}

impl<T: Element> Pinned<T> {
    pub(crate) fn zeroed(device: &Device, len: usize) -> Result<Self> {
        let lease = Lease::of::<T>(device, Space::Pinned, len, false)?;
        let span = lease.span();
        if span.bytes > 0 {
            let engine = &device.engine;
            let pointer = engine.wait_for_host(&mut engine.lock(), Access { span, mode: AccessMode::Overwrite })?;
            // SAFETY: the memory is the lease's, and no work is using it.
            unsafe { pointer.write_bytes(0, span.bytes) };
        }
        Ok(Self { lease, marker: PhantomData })
    }
}

deref_to_slice!(mut [T] Buffer<T> => DeviceMemory, lease.region);
deref_to_slice!(mut [T] Pinned<T> => PinnedMemory, lease.region);
