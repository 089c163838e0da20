//! Copies and fills.

mod commands;
mod endpoint;
mod fill;
mod staging;

pub use endpoint::{CopyDestination, CopySource};

use crate::{
    Buffer, Error, Result, Slice, Stream,
    engine::{Access, Space, Span},
    memory::{Lease, Memory},
};
use ambidex_language::Element;
use endpoint::{Side, sealed::Source};
use std::{mem::MaybeUninit, ops::Range};

/// The most device memory borrowed to move pinned bytes.
const SCRATCH_BYTES: usize = 16 << 20;

/// Plain memory as bytes, some of which may be padding.
type Bytes = [MaybeUninit<u8>];

fn bytes_of<T>(elements: &[T]) -> &Bytes {
    // SAFETY: any memory can be read as bytes that may be uninitialized.
    unsafe { std::slice::from_raw_parts(elements.as_ptr().cast(), size_of_val(elements)) }
}

/// # Safety
///
/// Only whole, valid values of `T` are written.
unsafe fn bytes_of_mut<T>(elements: &mut [T]) -> &mut Bytes {
    // SAFETY: by this function's contract.
    unsafe { std::slice::from_raw_parts_mut(elements.as_mut_ptr().cast(), size_of_val(elements)) }
}

/// About `target` bytes in whole elements, so that a transfer that fails between two chunks tears none.
fn chunk_bytes(target: usize, element: usize) -> usize {
    (target / element).max(1) * element
}

fn chunks(bytes: usize, chunk: usize) -> impl Iterator<Item = Range<usize>> {
    (0..bytes).step_by(chunk).map(move |start| start..bytes.min(start + chunk))
}

impl Stream {
    /// Copies among buffers, pinned memory, views of either, and plain slices. The lengths must be equal.
    ///
    /// The copy is asynchronous, except that it is done with a plain slice when it returns.
    pub fn copy<T: Element>(
        &self,
        from: &(impl CopySource<T> + ?Sized),
        to: &mut (impl CopyDestination<T> + ?Sized),
    ) -> Result<()> {
        self.copy_sides(from.source(), to.destination())
    }

    /// A new buffer with a copy of `elements`.
    pub fn upload<T: Element>(&self, elements: &[T]) -> Result<Buffer<T>> {
        let mut buffer = self.device().zeros(elements.len())?;
        self.copy(elements, &mut buffer).map(|()| buffer)
    }

    /// Waits for the work that writes a buffer or a view, and gives a copy of its elements.
    pub fn download<T: Element, M: Memory>(&self, from: &Slice<T, M>) -> Result<Vec<T>> {
        let (len, mut elements) = (from.len(), Vec::<T>::new());
        let refused = |_| Error::OutOfMemory(format!("the host cannot allocate {} bytes", len * size_of::<T>()));
        elements.try_reserve_exact(len).map_err(refused)?;
        let source = from.source();
        source.check_device(self, "the source")?;
        // SAFETY: whole elements are written, and once the copy succeeds all `len` have been.
        unsafe {
            self.copy_to_plain(source, bytes_of_mut(&mut elements.spare_capacity_mut()[..len]))?;
            elements.set_len(len);
        }
        Ok(elements)
    }

    fn copy_sides<T: Element>(&self, from: Side<'_, &[T]>, to: Side<'_, &mut [T]>) -> Result<()> {
        from.check_device(self, "the source")?;
        to.check_device(self, "the destination")?;
        if from.len() != to.len() {
            return Err(Error::LengthMismatch { from: from.len(), to: to.len() });
        }
        match (from, to) {
            // SAFETY: the source holds valid elements, and they are copied whole.
            (from, Side::Plain(to)) => self.copy_to_plain(from, unsafe { bytes_of_mut(to) }),
            (from, _) if from.len() == 0 => Ok(()),
            (Side::Plain(from), Side::Device(to)) => self.upload_staged(bytes_of(from), to.span(), size_of::<T>()),
            (Side::Plain(from), Side::Pinned(to)) => {
                let to = to.wait_for_host::<T>(Access::Overwrite)?;
                // SAFETY: the lengths are equal, no work is using the destination, and it is borrowed exclusively.
                unsafe { to.copy_from_nonoverlapping(from.as_ptr(), from.len()) };
                Ok(())
            }
            (Side::Device(from), Side::Device(to)) => self.enqueue_copy(from.span(), to.span()),
            (Side::Device(from), Side::Pinned(to)) => self.enqueue_download(from.span(), to.span()),
            (Side::Pinned(from), Side::Device(to)) => self.enqueue_upload(from.span(), to.span()),
            (Side::Pinned(from), Side::Pinned(to)) => self.copy_pinned(from.span(), to.span(), size_of::<T>()),
        }
    }

    /// The two sides are equally long, and the source is this device's.
    fn copy_to_plain<T: Element>(&self, from: Side<'_, &[T]>, to: &mut Bytes) -> Result<()> {
        match from {
            Side::Plain(from) => to.copy_from_slice(bytes_of(from)),
            Side::Pinned(from) => {
                let from = from.wait_for_host(Access::Read)?;
                // SAFETY: the lengths are equal, the source's writers have finished, and its borrow keeps others away.
                unsafe { to.as_mut_ptr().copy_from_nonoverlapping(from, to.len()) };
            }
            Side::Device(from) => self.download_staged(from.span(), to, size_of::<T>())?,
        }
        Ok(())
    }

    /// OpenCL has no asynchronous copy from the host to the host, so the bytes go by way of the device.
    fn copy_pinned(&self, from: Span, to: Span, element: usize) -> Result<()> {
        let chunk = chunk_bytes(SCRATCH_BYTES, element).min(to.bytes);
        let scratch = Lease::new(self.device(), Space::Device, chunk)?;
        chunks(to.bytes, chunk).try_for_each(|range| {
            let scratch = scratch.span().part(0..range.len());
            self.enqueue_upload(from.part(range.clone()), scratch)?;
            self.enqueue_download(scratch, to.part(range))
        })
    }
}
