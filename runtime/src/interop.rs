//! Shares devices, streams and buffers with code that calls CUDA or OpenCL itself, with the ordering kept.
//!
//! | | Hand out ours | Adopt theirs |
//! |---|---|---|
//! | Context | [`Device::raw`] | [`Device::adopt`] |
//! | Stream | [`Stream::lend`] | [`Device::adopt_stream`] |
//! | Buffer | [`Stream::lend`] | [`Stream::adopt_buffer`] |

pub use ambidex_backends::RawDevice;

use crate::{
    Buffer, Device, Error, Result, Slice, Stream,
    engine::{Access, AccessMode},
    memory::{Lease, Region},
};
use ambidex_backends::{Address, BackendError, ErrorKind, MemoryHandle, StreamHandle};
use ambidex_language::Element;
use std::{ffi::c_void, fmt};

/// A `CUstream` or a `cl_command_queue`.
pub type RawStream = *mut c_void;

/// Device memory, as its driver knows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RawBuffer {
    /// A `CUdeviceptr` or a `cl_mem`. That of an empty slice is null.
    pub memory: *mut c_void,
    /// The bytes before the first element. [`Stream::lend`] adds them to a CUDA pointer, and leaves this zero.
    pub offset: usize,
}

/// A buffer or a view for [`Stream::lend`], and what the borrower does to it.
pub struct Lent<'a> {
    region: &'a Region,
    mode: AccessMode,
}

impl<'a> Lent<'a> {
    /// The borrower only reads it.
    pub fn read<T: Element>(slice: &'a Slice<T>) -> Self {
        Self { region: slice.region(), mode: AccessMode::Read }
    }

    /// The borrower may read it, and write valid elements.
    pub fn write<T: Element>(slice: &'a mut Slice<T>) -> Self {
        Self { mode: AccessMode::Update, ..Self::read(slice) }
    }
}

impl fmt::Debug for Lent<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Lent").field("bytes", &self.region.span().bytes).field("access", &self.mode).finish()
    }
}

fn not_adopted(what: &str, error: BackendError) -> Error {
    match error.kind() {
        ErrorKind::DeviceLost | ErrorKind::OutOfMemory => error.into(),
        _ => Error::InvalidInput(format!("cannot adopt the {what}: {error}")),
    }
}

impl Device {
    /// Its context, which on CUDA this also makes current on the thread. The host has none, and refuses.
    pub fn raw(&self) -> Result<RawDevice> {
        let refused = || Error::Unsupported(format!("{} has no CUDA or OpenCL handles to share", self.info()));
        self.engine.backend.raw().ok_or_else(refused)
    }

    /// Opens a device in other code's context. CUDA's must be the primary one, which [`open`](Self::open) uses anyway.
    ///
    /// # Safety
    ///
    /// The handles are live during the call.
    pub unsafe fn adopt(raw: RawDevice) -> Result<Self> {
        // SAFETY: the caller's promise.
        Self::from_backend(unsafe { raw.open() }.map_err(|error| not_adopted("context", error))?)
    }

    /// A stream whose work goes to other code's, in order with that code's own. Its waits and events cover both.
    ///
    /// # Safety
    ///
    /// The handle is of this device's API. It stays live until the stream, the buffers adopted on it and the graphs that
    /// use those have been dropped. It need not outlast their work.
    pub unsafe fn adopt_stream(&self, raw: RawStream) -> Result<Stream> {
        self.raw()?;
        let handle = StreamHandle::from_ptr(raw);
        // SAFETY: the caller's promise.
        let timed =
            unsafe { self.engine.backend.adopt_stream(handle) }.map_err(|error| not_adopted("stream", error))?;
        Ok(Stream::with_id(self, self.engine.adopt_stream(handle, timed)?, timed))
    }
}

impl Stream {
    /// Lets `borrower` enqueue work of its own on this stream, which is then ordered as a launch with these arguments
    /// would be. It need not wait for that work. On CUDA, the device's context is current.
    ///
    /// The handles may be used only within the closure, and the memory only by work on this stream. Meanwhile the
    /// stream's waits and events cover that work, and it is an error to replay a graph that conflicts with it.
    pub fn lend<const N: usize, R>(
        &self,
        buffers: [Lent<'_>; N],
        borrower: impl FnOnce(RawStream, [RawBuffer; N]) -> R,
    ) -> Result<R> {
        let (engine, is_cuda) = (self.engine(), matches!(self.device().raw()?, RawDevice::Cuda { .. }));
        for (number, lent) in buffers.iter().enumerate() {
            engine.check_owner(lent.region.engine(), format_args!("lent buffer {number}"))?;
        }
        let accesses = buffers.iter().map(|lent| Access { span: lent.region.span(), mode: lent.mode });
        let accesses: Vec<_> = accesses.filter(|access| access.span.bytes > 0).collect();
        let (lending, state) = (engine.lend(self.caller, &accesses)?, engine.lock());
        let raw = buffers.each_ref().map(|lent| {
            let span = Some(lent.region.span()).filter(|span| span.bytes > 0);
            let Address { memory, offset } =
                span.map_or(Address { memory: MemoryHandle(0), offset: 0 }, |span| state.address(span));
            let (memory, offset) = if is_cuda { (MemoryHandle(memory.0 + offset), 0) } else { (memory, offset) };
            RawBuffer { memory: memory.as_ptr(), offset }
        });
        drop(state);
        Ok(borrower(lending.handle.as_ptr(), raw))
    }

    /// A buffer of `len` elements in other code's memory, which Ambidex never frees.
    ///
    /// Its uses, on any stream, follow the work that this stream has now. Once it is dropped, with any graph that uses
    /// it, this stream's later work follows them all.
    ///
    /// # Safety
    ///
    /// - The memory is this device's, and holds `len` valid elements once this stream's work so far has run.
    /// - Until this stream has come to the drop, it stays allocated, and nothing else uses it except through
    ///   [`lend`](Self::lend).
    pub unsafe fn adopt_buffer<T: Element>(&self, raw: RawBuffer, len: usize) -> Result<Buffer<T>> {
        let device = self.device();
        let bytes = device.raw().and_then(|_| Lease::bytes_of::<T>(device, len))?;
        let refuse = |reason: String| Err(Error::InvalidInput(format!("cannot adopt the buffer: {reason}")));
        if bytes == 0 {
            return device.zeros(0);
        }
        if raw.memory.is_null() {
            return refuse("it is null".into());
        }
        let start = Address { memory: MemoryHandle::from_ptr(raw.memory), offset: raw.offset };
        // SAFETY: the caller's promise.
        let start = unsafe { device.engine.backend.adopt_memory(start, bytes) }
            .map_err(|error| not_adopted("buffer", error))?;
        if !start.offset.is_multiple_of(align_of::<T>()) {
            return refuse(format!(
                "its start is not a multiple of {}, the alignment of its elements",
                align_of::<T>()
            ));
        }
        // SAFETY: the caller's promise.
        Ok(unsafe { Buffer::adopted(device, device.engine.adopt_memory(self.caller, start, bytes)?) })
    }
}
