//! A kernel with its arguments.

use crate::{
    Error, Result, Slice,
    engine::{Access, AccessMode, Engine, State},
    memory::Region,
};
use ambidex_backends::MemoryHandle;
use ambidex_language::{Element, Kernel, abi::ArgumentBlock};
use smallvec::SmallVec;
use std::fmt;

struct SliceArgument<'a> {
    name: &'static str,
    region: &'a Region,
    mode: AccessMode,
}

/// A kernel with its arguments, as calling a `#[kernel]` function gives it. [`Stream::launch`](crate::Stream::launch)
/// runs it.
#[must_use = "a kernel runs only when it is given to `Stream::launch`"]
pub struct Launch<'a> {
    kernel: Kernel,
    pub(super) block: ArgumentBlock,
    slices: SmallVec<[SliceArgument<'a>; 8]>,
}

impl<'a> Launch<'a> {
    /// The kernel, without its arguments.
    #[inline]
    pub fn kernel(&self) -> Kernel {
        self.kernel
    }

    /// For `#[kernel]` alone.
    ///
    /// # Safety
    ///
    /// Exactly the kernel's parameters are then added, in order.
    #[doc(hidden)]
    #[inline]
    pub unsafe fn new(kernel: Kernel) -> Self {
        Self { kernel, block: ArgumentBlock::default(), slices: SmallVec::new() }
    }

    /// # Safety
    ///
    /// It is the kernel's next parameter.
    #[doc(hidden)]
    #[inline]
    pub unsafe fn read<T: Element>(&mut self, name: &'static str, slice: &'a Slice<T>) {
        self.push_slice(name, slice, AccessMode::Read);
    }

    /// # Safety
    ///
    /// It is the kernel's next parameter.
    #[doc(hidden)]
    #[inline]
    pub unsafe fn write<T: Element>(&mut self, name: &'static str, slice: &'a mut Slice<T>) {
        self.push_slice(name, slice, AccessMode::Update);
    }

    /// # Safety
    ///
    /// It is the kernel's next parameter.
    #[doc(hidden)]
    #[inline]
    pub unsafe fn value<T: Element>(&mut self, value: &T) {
        self.block.push_value(value);
    }

    #[inline]
    fn push_slice<T: Element>(&mut self, name: &'static str, slice: &'a Slice<T>, mode: AccessMode) {
        self.block.push_slice(if slice.is_empty() { 0 } else { slice.region().span().offset }, slice.len());
        self.slices.push(SliceArgument { name, region: slice.region(), mode });
    }

    /// Refuses another device's memory, and more arguments than the device takes.
    #[inline]
    pub(super) fn check(&self, engine: &Engine) -> Result<()> {
        for slice in &self.slices {
            let what = fmt::from_fn(|f| write!(f, "argument `{}` of `{}`", slice.name, self.kernel.name()));
            engine.check_owner(slice.region.engine(), what)?;
        }
        let pointers = self.slices.len() + 2;
        let (bytes, limit) =
            (self.block.bytes().len() + pointers * size_of::<u64>(), engine.info.limits().argument_bytes);
        if bytes > limit {
            let (kernel, device) = (self.kernel.name(), &engine.info);
            return Err(Error::Unsupported(format!(
                "the arguments of `{kernel}` take {bytes} bytes, but {device} allows {limit}: use a buffer"
            )));
        }
        Ok(())
    }

    #[inline]
    pub(super) fn accesses(&self) -> impl Iterator<Item = Access> + Clone {
        let accesses = self.slices.iter().map(|slice| Access { span: slice.region.span(), mode: slice.mode });
        accesses.filter(|access| access.span.bytes > 0)
    }

    /// Each slice's buffer, in order. An empty slice has none.
    #[inline]
    pub(super) fn buffers(&self, state: &State) -> impl Iterator<Item = Option<MemoryHandle>> {
        let spans = self.slices.iter().map(|slice| slice.region.span());
        spans.map(|span| (span.bytes > 0).then(|| state.address(span).memory))
    }
}

impl From<Launch<'_>> for Kernel {
    fn from(launch: Launch<'_>) -> Self {
        launch.kernel
    }
}

impl From<&Launch<'_>> for Kernel {
    fn from(launch: &Launch<'_>) -> Self {
        launch.kernel
    }
}

impl fmt::Debug for Launch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Launch").field("kernel", &self.kernel.name()).finish_non_exhaustive()
    }
}
