//! The unsized type that buffers, pinned memory and views all dereference to.

use super::{DeviceMemory, Memory, PinnedMemory, View, ViewMut};
use crate::{
    Error, Result,
    engine::{Engine, Span},
};
use ambidex_language::Element;
use bytemuck::Pod;
use std::{
    fmt,
    marker::PhantomData,
    ops::{Bound, Deref, Range, RangeBounds},
    ptr::{self, NonNull},
};

/// Some bytes of an allocation, and their device. It is kept only by their owner, or with a borrow of the owner.
#[derive(Clone, Copy)]
pub struct Region {
    engine: NonNull<Engine>,
    span: Span,
}

// SAFETY: the pointer stands for a shared reference, and an engine is `Sync`.
unsafe impl Send for Region where Engine: Sync {}
// SAFETY: as for `Send`.
unsafe impl Sync for Region where Engine: Sync {}

impl Region {
    /// # Safety
    ///
    /// The engine outlives the region and all its copies.
    pub(super) unsafe fn new(engine: &Engine, span: Span) -> Self {
        Self { engine: engine.into(), span }
    }

    #[inline]
    pub(crate) fn engine(&self) -> &Engine {
        // SAFETY: by the contract of `new`.
        unsafe { self.engine.as_ref() }
    }

    #[inline]
    pub(crate) fn span(&self) -> Span {
        self.span
    }
}

/// Elements in device or pinned memory. It is to a [`Buffer`](super::Buffer) what `[T]` is to a `Vec`.
///
/// Work that is given `&Slice` reads it and work that is given `&mut Slice` may write it, and from that alone the
/// runtime orders work across streams.
#[repr(transparent)]
pub struct Slice<T, M = DeviceMemory> {
    marker: PhantomData<(T, M)>,
    /// Always one. Being unsized keeps `mem::swap` from exchanging the memory of two owners.
    region: [Region],
}

/// Elements in pinned memory.
pub type PinnedSlice<T> = Slice<T, PinnedMemory>;

impl<T, M> Slice<T, M> {
    #[inline]
    pub(super) fn from_region(region: &Region) -> &Self {
        // SAFETY: `Self` is a transparent wrapper of `[Region]`.
        unsafe { &*(ptr::from_ref(std::slice::from_ref(region)) as *const Self) }
    }

    #[inline]
    pub(super) fn from_region_mut(region: &mut Region) -> &mut Self {
        // SAFETY: `Self` is a transparent wrapper of `[Region]`.
        unsafe { &mut *(ptr::from_mut(std::slice::from_mut(region)) as *mut Self) }
    }

    #[inline]
    pub(crate) fn region(&self) -> &Region {
        &self.region[0]
    }
}

impl<T: Element, M: Memory> Slice<T, M> {
    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.region().span.bytes / size_of::<T>()
    }

    /// Whether there are no elements.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.region().span.bytes == 0
    }

    /// How many whole elements would fit before it in its allocation, which starts at a multiple of 128 bytes.
    #[inline]
    pub fn offset(&self) -> usize {
        self.region().span.offset / size_of::<T>()
    }

    /// A view of some of the elements, to read.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<View<'_, T, M>> {
        Ok(View::new(self.part(range)?))
    }

    /// A view of some of the elements, to read and write.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<ViewMut<'_, T, M>> {
        Ok(ViewMut::new(self.part(range)?))
    }

    /// Views of the elements before `at` and of the rest. Work on one never waits for work on the other.
    pub fn split_at_mut(&mut self, at: usize) -> Result<(ViewMut<'_, T, M>, ViewMut<'_, T, M>)> {
        Ok((ViewMut::new(self.part(..at)?), ViewMut::new(self.part(at..)?)))
    }

    fn part(&self, range: impl RangeBounds<usize>) -> Result<Region> {
        let Range { start, end } = resolve(range, self.len())?;
        let region = *self.region();
        Ok(Region { span: region.span.part(start * size_of::<T>()..end * size_of::<T>()), ..region })
    }
}

impl<T: Element + Pod, M: Memory> Slice<T, M> {
    /// A view of the same bytes as elements of another type, to read. They must be whole, and aligned.
    pub fn cast<U: Element + Pod>(&self) -> Result<View<'_, U, M>> {
        self.check_cast::<U>().map(View::new)
    }

    /// As [`cast`](Self::cast), to read and write.
    pub fn cast_mut<U: Element + Pod>(&mut self) -> Result<ViewMut<'_, U, M>> {
        self.check_cast::<U>().map(ViewMut::new)
    }

    fn check_cast<U>(&self) -> Result<Region> {
        let (Span { offset, bytes, .. }, size, align) = (self.region().span, size_of::<U>(), align_of::<U>());
        if size > 0 && bytes.is_multiple_of(size) && (bytes == 0 || offset.is_multiple_of(align)) {
            return Ok(*self.region());
        }
        Err(Error::InvalidInput(format!(
            "cannot cast {bytes} bytes at offset {offset} to `{}`, which has size {size} and alignment {align}",
            std::any::type_name::<U>()
        )))
    }
}

/// A [`Slice`] of device memory, or what dereferences to one in any number of steps. A generic parameter has no coercion.
pub trait AsSlice {
    /// The slice's.
    type Element: Element;

    /// The slice itself.
    fn as_slice(&self) -> &Slice<Self::Element>;
}

impl<T: Element> AsSlice for Slice<T> {
    type Element = T;

    #[inline]
    fn as_slice(&self) -> &Self {
        self
    }
}

impl<D: Deref<Target: AsSlice> + ?Sized> AsSlice for D {
    type Element = <D::Target as AsSlice>::Element;

    #[inline]
    fn as_slice(&self) -> &Slice<Self::Element> {
        (**self).as_slice()
    }
}

/// No allocation has `usize::MAX` elements, so a bound that saturates is still refused.
fn resolve(range: impl RangeBounds<usize>, len: usize) -> Result<Range<usize>> {
    let start = match range.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(&before) => before.saturating_add(1),
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&last) => last.saturating_add(1),
        Bound::Excluded(&end) => end,
        Bound::Unbounded => len,
    };
    if start <= end && end <= len { Ok(start..end) } else { Err(Error::OutOfBounds { start, end, len }) }
}

impl<T: Element, M: Memory> fmt::Debug for Slice<T, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (element, device) = (std::any::type_name::<T>(), self.region().engine().info.id());
        write!(f, "[{element}; {}] in {:?} memory of {device}", self.len(), M::SPACE)
    }
}

/// Makes a type with a `region` dereference to a slice, and print as one.
macro_rules! deref_to_slice {
    ([$($generics:tt)*] $type:ty => $memory:ty, $($region:ident).+) => {
        impl<$($generics)*> std::ops::Deref for $type {
            type Target = $crate::Slice<T, $memory>;

            #[inline]
            fn deref(&self) -> &Self::Target {
                $crate::Slice::from_region(&self.$($region).+)
            }
        }

        impl<$($generics)*> std::fmt::Debug for $type
        where
            $crate::Slice<T, $memory>: std::fmt::Debug,
        {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                (**self).fmt(f)
            }
        }
    };
    (mut [$($generics:tt)*] $type:ty => $memory:ty, $($region:ident).+) => {
        deref_to_slice!([$($generics)*] $type => $memory, $($region).+);

        impl<$($generics)*> std::ops::DerefMut for $type {
            #[inline]
            fn deref_mut(&mut self) -> &mut Self::Target {
                $crate::Slice::from_region_mut(&mut self.$($region).+)
            }
        }
    };
}
pub(super) use deref_to_slice;
