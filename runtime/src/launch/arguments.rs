//! A kernel with its arguments.

use crate::{
    Array, Error, Result, Slice,
    engine::{Access, AccessMode, Engine, State},
    memory::Region,
};
use ambidex_backends::MemoryHandle;
use ambidex_language::{__private::Packer, Element, Kernel, abi::ArgumentBlock};
use smallvec::SmallVec;
use std::{fmt, marker::PhantomData};

struct SliceArgument {
    name: &'static str,
    region: Region,
    len: usize,
    mode: AccessMode,
}

/// A kernel with its arguments, as calling a `#[kernel]` function gives it. [`Stream::launch`](crate::Stream::launch)
/// runs it.
#[must_use = "a kernel runs only when it is given to `Stream::launch`"]
pub struct Launch<'a> {
    kernel: Kernel,
    pub(super) block: ArgumentBlock,
    slices: SmallVec<[SliceArgument; 8]>,
    /// The regions' owners stay borrowed.
    owners: PhantomData<&'a ()>,
    /// The name and the length of a slice that should have had one element.
    not_one: Option<(&'static str, usize)>,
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
        Self { kernel, block: ArgumentBlock::default(), slices: SmallVec::new(), owners: PhantomData, not_one: None }
    }

    #[inline]
    pub(super) fn push_slice<T: Element>(&mut self, name: &'static str, slice: &Slice<T>, mode: AccessMode) {
        self.block.push_slice(if slice.is_empty() { 0 } else { slice.region().span().offset }, slice.len());
        self.slices.push(SliceArgument { name, region: *slice.region(), len: slice.len(), mode });
    }

    /// Refuses another device's memory, and more arguments than the device takes.
    #[inline]
    pub(super) fn check(&self, engine: &Engine) -> Result<()> {
        if let Some((name, len)) = self.not_one {
            let kernel = self.kernel.name();
            return Err(Error::Unsupported(format!(
                "argument `{name}` of `{kernel}` is a reference, which takes a slice of 1 element, but this one has {len}"
            )));
        }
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

// SAFETY: `check` refuses what `require_one` has noted.
#[doc(hidden)]
unsafe impl<'a> Packer for Launch<'a> {
    type Shared<T: Element> = &'a Slice<T>;
    type Exclusive<T: Element> = &'a mut Slice<T>;
    type Array<S, const N: usize> = Array<S, N>;

    #[inline]
    unsafe fn value<T: Element>(&mut self, value: &T) {
        self.block.push_value(value);
    }

    #[inline]
    unsafe fn read<T: Element>(&mut self, name: &'static str, slice: &'a Slice<T>) {
        self.push_slice(name, slice, AccessMode::Read);
    }

    #[inline]
    unsafe fn write<T: Element>(&mut self, name: &'static str, slice: &'a mut Slice<T>) {
        self.push_slice(name, slice, AccessMode::Update);
    }

    #[inline]
    unsafe fn read_array<T: Element, const N: usize>(&mut self, name: &'static str, array: Array<&'a Slice<T>, N>) {
        array.pack(name, AccessMode::Read, self);
    }

    #[inline]
    unsafe fn write_array<T: Element, const N: usize>(
        &mut self,
        name: &'static str,
        array: Array<&'a mut Slice<T>, N>,
    ) {
        array.pack(name, AccessMode::Update, self);
    }

    #[inline]
    fn require_one(&mut self) {
        let last = self.slices.last().filter(|slice| slice.len != 1);
        self.not_one = self.not_one.or(last.map(|slice| (slice.name, slice.len)));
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
