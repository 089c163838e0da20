//! Slices as twins hold them.
//!
//! Every thread of a launch has the same `&mut [T]`, which Rust forbids: optimized code would keep reading a value
//! after a neighbour had replaced it. A view promises nothing about its elements, and lends them one at a time.

use crate::base::{Cause, Site};
use crate::frontend::twin::scheduler;
use std::cell::UnsafeCell;
use std::marker::PhantomPinned;
use std::ops::{Bound, Deref, DerefMut};

/// The cells take the no-alias promise off `&SliceView`, and the pin takes it off `&mut SliceView`.
#[repr(transparent)]
pub struct SliceView<T> {
    pin: PhantomPinned,
    cells: [UnsafeCell<T>],
}

impl<T> SliceView<T> {
    /// # Safety
    ///
    /// The elements are valid for `'a`, and are written through the view only if they may be written.
    #[inline(always)]
    pub unsafe fn new<'a>(elements: *mut [T]) -> &'a mut Self {
        // SAFETY: a view is laid out as a slice, and the caller vouches for the elements.
        unsafe { &mut *(elements as *mut Self) }
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.cells.len()
    }

    #[inline(always)]
    pub(crate) fn start(&self) -> *mut T {
        UnsafeCell::raw_get(self.cells.as_ptr())
    }

    #[inline(always)]
    pub(crate) fn element(&self, index: usize, site: Site) -> *mut T {
        if index >= self.len() {
            scheduler::raise_with(site, &Cause::Index, index, self.len());
        }
        // SAFETY: the index is in bounds.
        unsafe { self.start().add(index) }
    }

    /// The first of `len` elements.
    #[inline(always)]
    pub(crate) fn run(&self, start: usize, len: usize, site: Site) -> *mut T {
        self.part(Part { start, end: Bound::Excluded(start.wrapping_add(len)), site }).cast()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn part(&self, Part { start, end, site }: Part) -> *mut Self {
        let len = self.len();
        if start > len {
            scheduler::raise_with(site, &Cause::RangeStart, start, len);
        }
        let end = match end {
            Bound::Unbounded => len,
            Bound::Excluded(end) if end <= len => end,
            Bound::Included(last) if last < len => last + 1,
            Bound::Excluded(end) | Bound::Included(end) => scheduler::raise_with(site, &Cause::RangeEnd, end, len),
        };
        if start > end {
            scheduler::raise_with(site, &Cause::RangeOrder, start, end);
        }
        std::ptr::slice_from_raw_parts_mut(self.start().wrapping_add(start), end - start) as *mut Self
    }
}

/// Whatever coerces to `&[T]`.
#[diagnostic::on_unimplemented(message = "expected a slice, found `{Self}`")]
pub trait AsView {
    type Item;

    fn as_twin_view(&self) -> &SliceView<Self::Item>;
}

/// Whatever coerces to `&mut [T]`.
#[diagnostic::on_unimplemented(message = "expected a mutable slice, found `{Self}`")]
pub trait AsViewMut: AsView {
    fn as_twin_view_mut(&mut self) -> &mut SliceView<Self::Item>;
}

macro_rules! views {
    ($([$($generics:tt)*] $source:ty: |$it:ident| $shared:expr, $exclusive:expr;)*) => {$(
        impl<$($generics)*> AsView for $source {
            type Item = T;

            #[inline(always)]
            fn as_twin_view(&self) -> &SliceView<T> {
                let $it = self;
                $shared
            }
        }

        impl<$($generics)*> AsViewMut for $source {
            #[inline(always)]
            fn as_twin_view_mut(&mut self) -> &mut SliceView<T> {
                let $it = self;
                $exclusive
            }
        }
    )*};
}
pub(crate) use views;

views! {
    [T] SliceView<T>: |view| view, view;
    [T] [T]: |slice| shared_view(slice), exclusive_view(slice);
    [T, const N: usize] [T; N]: |array| shared_view(array), exclusive_view(array);
    [T, V: AsViewMut<Item = T> + ?Sized] &mut V: |view| V::as_twin_view(view), V::as_twin_view_mut(view);
}

impl<V: AsView + ?Sized> AsView for &V {
    type Item = V::Item;

    #[inline(always)]
    fn as_twin_view(&self) -> &SliceView<V::Item> {
        V::as_twin_view(self)
    }
}

#[inline(always)]
fn shared_view<T>(slice: &[T]) -> &SliceView<T> {
    // SAFETY: a view is laid out as a slice, and nothing is written through a shared one.
    unsafe { &*(std::ptr::from_ref(slice) as *const SliceView<T>) }
}

#[inline(always)]
fn exclusive_view<T>(slice: &mut [T]) -> &mut SliceView<T> {
    // SAFETY: the view takes over the borrow.
    unsafe { SliceView::new(slice) }
}

/// So that a view can stand wherever Rust's own slice is expected: in a struct's field, or a closure's parameter.
impl<T> Deref for SliceView<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: those are its elements. Other threads write one while it is read only in a race.
        unsafe { std::slice::from_raw_parts(self.start(), self.len()) }
    }
}

impl<T> DerefMut for SliceView<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`, and the view may be written.
        unsafe { std::slice::from_raw_parts_mut(self.start(), self.len()) }
    }
}

/// A range that knows its line.
pub(crate) struct Part {
    pub start: usize,
    pub end: Bound<usize>,
    pub site: Site,
}
