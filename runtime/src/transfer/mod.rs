//! Copies and fills.

mod across;
mod commands;
mod endpoint;
mod fill;
mod route;
mod rows;
mod staging;

pub use endpoint::{CopyDestination, CopySource};

use crate::{
    Buffer, Error, Result, Slice, Stream,
    engine::{Space, Span},
    memory::{Lease, Memory},
};
use ambidex_language::Element;
use endpoint::{Side, sealed::Source};
use route::{Local, Remote, Route};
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

fn chunks(bytes: usize, chunk: usize) -> impl ExactSizeIterator<Item = Range<usize>> {
    (0..bytes).step_by(chunk).map(move |start| start..bytes.min(start + chunk))
}

/// An empty `Vec` with room for `len` elements.
pub(crate) fn room_for<T>(len: usize) -> Result<Vec<T>> {
    let mut elements = Vec::new();
    let refused = |_| Error::OutOfMemory(format!("the host cannot allocate {} bytes", len * size_of::<T>()));
    elements.try_reserve_exact(len).map_err(refused).map(|()| elements)
}

impl Stream {
    /// Copies among buffers, pinned memory, views of either, and plain slices. The lengths must be equal.
    ///
    /// The copy is asynchronous, except that it is done with a plain slice when it returns.
    ///
    /// One side may belong to another device, of any API. The call then waits for the work that writes the source, and
    /// may wait for this stream's. It is done with the source and with the other device when it returns.
    pub fn copy<T: Element>(
        &self,
        from: &(impl CopySource<T> + ?Sized),
        to: &mut (impl CopyDestination<T> + ?Sized),
    ) -> Result<()> {
        let (from, to) = (from.source(), to.destination());
        if from.len() != to.len() {
            return Err(Error::LengthMismatch { from: from.len(), to: to.len() });
        }
        // SAFETY: the source holds valid elements, and they are copied whole.
        self.copy_bytes(from.map(bytes_of), to.map(|to| unsafe { bytes_of_mut(to) }), size_of::<T>())
    }

    /// A new buffer with a copy of `elements`.
    pub fn upload<T: Element>(&self, elements: &[T]) -> Result<Buffer<T>> {
        let mut buffer = self.device().zeros(elements.len())?;
        self.copy(elements, &mut buffer).map(|()| buffer)
    }

    /// A new buffer on this stream's device, with a copy of a buffer's or a view's elements.
    pub fn duplicate<T: Element, M: Memory>(&self, from: &Slice<T, M>) -> Result<Buffer<T>> {
        let mut buffer = self.device().zeros(from.len())?;
        self.copy(from, &mut buffer).map(|()| buffer)
    }

    /// Waits for the work that writes a buffer or a view, and gives a copy of its elements.
    pub fn download<T: Element, M: Memory>(&self, from: &Slice<T, M>) -> Result<Vec<T>> {
        let (len, mut elements) = (from.len(), room_for::<T>(from.len())?);
        // SAFETY: whole elements are written, and once the copy succeeds all `len` have been.
        unsafe {
            let to = Side::Plain(bytes_of_mut(&mut elements.spare_capacity_mut()[..len]));
            self.copy_bytes(from.source().map(bytes_of), to, size_of::<T>())?;
            elements.set_len(len);
        }
        Ok(elements)
    }

    /// Enqueues a copy to new pinned memory.
    pub(crate) fn download_to_lease<T: Element, M: Memory>(&self, from: &Slice<T, M>) -> Result<Lease> {
        let from = from.source();
        from.check_device(self, "the source")?;
        self.caller.refuse_in_capture("download")?;
        let to = Lease::new(self.device(), Space::Pinned, from.len() * size_of::<T>())?;
        self.copy_bytes(from.map(bytes_of), Side::Pinned(to.region()), size_of::<T>()).map(|()| to)
    }

    /// The two sides are equally long.
    fn copy_bytes(&self, from: Side<'_, &Bytes>, to: Side<'_, &mut Bytes>, element: usize) -> Result<()> {
        self.with_route(from, to, |route| match route {
            Route::Enqueued(from, to) => self.copy_local(from, to, element),
            Route::OnHost(from, to) => {
                to.copy_from_slice(from);
                Ok(())
            }
            Route::Up([], _) => Ok(()),
            Route::Up(from, Remote(stream, to)) => stream.upload_staged(from, to, element),
            Route::Down(Remote(stream, from), to) => stream.download_staged(from, to, element),
            Route::Across(from, to) => across::copy(from, to, element),
        })
    }

    fn copy_local(&self, from: Local, to: Local, element: usize) -> Result<()> {
        match (from, to) {
            _ if to.span().bytes == 0 => Ok(()),
            (Local::Device(from), Local::Device(to)) => self.enqueue_copy(from, to),
            (Local::Device(from), Local::Pinned(to)) => self.enqueue_download(from, to),
            (Local::Pinned(from), Local::Device(to)) => self.enqueue_upload(from, to),
            (Local::Pinned(from), Local::Pinned(to)) => self.copy_pinned(from, to, element),
        }
    }

    /// OpenCL has no asynchronous copy from the host to the host, so the bytes go by way of the device.
    fn copy_pinned(&self, from: Span, to: Span, element: usize) -> Result<()> {
        let _step = self.engine().begin_step(self.caller);
        let chunk = chunk_bytes(SCRATCH_BYTES, element).min(to.bytes);
        let scratch = Lease::new(self.device(), Space::Device, chunk)?;
        chunks(to.bytes, chunk).try_for_each(|range| {
            let scratch = scratch.span().part(0..range.len());
            self.enqueue_upload(from.part(range.clone()), scratch)?;
            self.enqueue_download(scratch, to.part(range))
        })
    }
}
