//! An open device.

use crate::{
    Buffer, DeviceInfo, Pinned, Result, Stream,
    backend::{self, Backend},
    engine::Engine,
    launch::Settings,
    selector,
};
use ambidex_language::{Element, Kernel};
use std::{fmt, sync::Arc};

/// A GPU, or the host's cores.
///
/// Clones are the same device, and so is the one that each of its streams, events and buffers keeps. When the last of
/// all those is dropped, it waits for the work in flight and frees everything. Opening a device twice gives two that
/// can copy each other's memory, but not give it to their kernels.
#[derive(Clone)]
pub struct Device {
    pub(crate) engine: Arc<Engine>,
}

impl Device {
    /// Opens the device that `AMBIDEX_DEVICE` selects, if that is set. Otherwise it is a CUDA GPU, an OpenCL GPU or
    /// another OpenCL device, in that order; and the host only in a build with neither feature.
    pub fn open_default() -> Result<Self> {
        Self::open(&selector::default_selector())
    }

    /// Opens the first device in a comma-separated list that can be opened. Case and spaces do not matter.
    ///
    /// A CUDA device for which nothing compiles comes after all the others, of which the same GPU through OpenCL is then
    /// the first.
    ///
    /// | Entry | Device |
    /// |---|---|
    /// | `cuda`, `opencl` | the first of that API that opens |
    /// | `cuda:1`, `opencl:0` | the one with that [`id`](DeviceInfo::id) |
    /// | `opencl:gpu`, `opencl:cpu` | the first of that kind |
    /// | `gpu` | the first GPU, by CUDA or else by OpenCL |
    /// | `gpu:0`, `/gpu:0`, `/device:GPU:0` | a GPU by number, counting a card that both APIs show once |
    /// | `host`, `cpu` | the host's cores |
    pub fn open(selector: &str) -> Result<Self> {
        Self::from_backend(backend::open(selector)?)
    }

    /// Opens a device on any backend.
    pub fn from_backend(backend: Box<dyn Backend>) -> Result<Self> {
        Ok(Self { engine: Engine::new(backend.into())? })
    }

    /// Its name, kind, limits and capabilities.
    pub fn info(&self) -> &DeviceInfo {
        &self.engine.info
    }

    /// The bytes of its memory that no program is using now, if the driver tells. Pooled memory counts as used.
    pub fn free_memory(&self) -> Option<usize> {
        self.engine.backend.free_bytes()
    }

    /// A new stream.
    pub fn stream(&self) -> Result<Stream> {
        Stream::new(self, false)
    }

    /// A new stream whose events can be timed. On some drivers that makes its launches slower.
    pub fn timed_stream(&self) -> Result<Stream> {
        Stream::new(self, true)
    }

    /// A buffer of `len` zeroed elements.
    pub fn zeros<T: Element>(&self, len: usize) -> Result<Buffer<T>> {
        Buffer::zeroed(self, len)
    }

    /// As [`zeros`](Self::zeros), without the time that zeroing takes before a kernel first uses the buffer.
    /// An element with a `bool` or an enum in it is zeroed all the same, as a fault can leave it unwritten.
    ///
    /// # Safety
    ///
    /// No element is read before it has been written.
    pub unsafe fn uninit<T: Element>(&self, len: usize) -> Result<Buffer<T>> {
        // SAFETY: the caller's promise.
        unsafe { Buffer::uninit(self, len) }
    }

    /// Page-locked host memory of `len` zeroed elements, which streams copy to and from asynchronously.
    pub fn pinned<T: Element>(&self, len: usize) -> Result<Pinned<T>> {
        Pinned::zeroed(self, len)
    }

    /// Compiles a kernel now, so that its first launch does not have to.
    pub fn prepare(&self, kernel: impl Into<Kernel>) -> Result<()> {
        self.engine.prepare(kernel.into()).map(drop)
    }

    /// Sets compiler flags, separated by spaces, in place of those set before. They follow a kernel's or a source's own,
    /// and `-O0` turns optimization off. The host has no compiler to give them to.
    ///
    /// Each Rust kernel is compiled anew when it is next used. A [`Module`](crate::Module) keeps the flags it had.
    pub fn set_options(&self, flags: &str) {
        self.change_settings(|settings| flags.clone_into(&mut settings.options));
    }

    /// Compiles every Rust kernel as if it said `#[kernel(fast_math)]`, the ready kernels included. Nothing is emulated
    /// then, and floats may differ between devices. It starts as `AMBIDEX_FAST_MATH` says, and otherwise off.
    ///
    /// Each kernel is compiled anew when it is next used. A [`Graph`](crate::Graph) keeps the kernels that it recorded.
    pub fn set_fast_math(&self, is_on: bool) {
        self.change_settings(|settings| settings.fast_math = is_on);
    }

    /// Whether [`set_fast_math`](Self::set_fast_math) is on.
    pub fn fast_math(&self) -> bool {
        self.engine.lock().kernels.settings().fast_math
    }

    /// Whether the device and its compiler have an instruction for `Thread::group_matmul`. Elsewhere that is a slow loop.
    ///
    /// The first call may take a trial build.
    pub fn has_group_matmul(&self) -> bool {
        self.engine.has_group_matmul()
    }

    /// Waits for the work in flight on every stream, and makes the device usable again after a fault.
    ///
    /// Memory written since the fault holds valid but unspecified values.
    pub fn clear_fault(&self) -> Result<()> {
        self.engine.clear_fault()
    }

    fn change_settings(&self, change: impl FnOnce(&mut Settings)) {
        let mut state = self.engine.lock();
        if state.kernels.change_settings(change) {
            self.engine.forget_tables(&mut state);
        }
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(&format_args!("{}", self.info())).finish()
    }
}
