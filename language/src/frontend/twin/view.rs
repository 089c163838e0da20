//! Slices as twins hold them.
//!
//! Every thread of a launch has the same `&mut [T]`, which Rust forbids: optimized code would keep reading a value
//! after a neighbour had replaced it. A view promises nothing about its elements, and lends them one at a time.

use crate::base::{Cause, Site};
use crate::frontend::twin::scheduler;
use std::cell::UnsafeCell;
use std::marker::PhantomPinned;
use std::ops::{Bound, Index, IndexMut, RangeBounds};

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
    pub(crate) fn cells(&self) -> &[UnsafeCell<T>] {
        &self.cells
    }

    #[inline(always)]
    pub(crate) fn start(&self) -> *mut T {
        UnsafeCell::raw_get(self.cells.as_ptr())
    }

    #[inline(always)]
    pub(crate) fn element(&self, index: usize, site: Site) -> *mut T {
        if index >= self.len() {
            scheduler::raise_with(site, Cause::Index, index, self.len());
        }
        // SAFETY: the index is in bounds.
        unsafe { self.start().add(index) }
    }

    /// The first of `len` elements.
    #[inline(always)]
    pub(crate) fn run(&self, start: usize, len: usize, site: Site) -> *mut T {
        self.part(Part { start, end: Bound::Excluded(start.wrapping_add(len)), site }).cast()
    }

    #[inline]
    pub(crate) fn part(&self, Part { start, end, site }: Part) -> *mut Self {
        let len = self.len();
        if start > len {
            scheduler::raise_with(site, Cause::RangeStart, start, len);
        }
        let end = match end {
            Bound::Unbounded => len,
            Bound::Excluded(end) if end <= len => end,
            Bound::Included(last) if last < len => last + 1,
            Bound::Excluded(end) | Bound::Included(end) => scheduler::raise_with(site, Cause::RangeEnd, end, len),
        };
        if start > end {
            scheduler::raise_with(site, Cause::RangeOrder, start, end);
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

/// An index that knows its line. Indexing with it leaves the choice between reading and writing to rustc.
pub struct At(pub(crate) usize, pub(crate) Site);

/// A range that knows its line.
pub struct Part {
    pub(crate) start: usize,
    pub(crate) end: Bound<usize>,
    pub(crate) site: Site,
}

impl Site {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn at(self, index: usize) -> At {
        At(index, self)
    }

    #[inline]
    pub fn part(self, range: impl RangeBounds<usize>) -> Part {
        let start = if let Bound::Included(&start) = range.start_bound() { start } else { 0 };
        Part { start, end: range.end_bound().cloned(), site: self }
    }
}

/// Arrays get these from `[T]`.
macro_rules! indexing {
    ($([$($generics:tt)*] $container:ty),*) => {$(
        indexing!(@by At, T, [$($generics)*] $container, |view, at| view.element(at.0, at.1));
        indexing!(@by Part, SliceView<T>, [$($generics)*] $container, |view, part| view.part(part));
    )*};
    (@by $index:ty, $output:ty, [$($generics:tt)*] $container:ty, |$view:ident, $at:ident| $find:expr) => {
        #[doc(hidden)]
        impl<$($generics)*> Index<$index> for $container {
            type Output = $output;

            #[cfg_attr(debug_assertions, inline)]
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn index(&self, $at: $index) -> &$output {
                let $view = self.as_twin_view();
                let found = $find;
                // SAFETY: it lies inside the view. Other threads use it at the same time only in a race.
                unsafe { &*found }
            }
        }

        #[doc(hidden)]
        impl<$($generics)*> IndexMut<$index> for $container {
            #[cfg_attr(debug_assertions, inline)]
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn index_mut(&mut self, $at: $index) -> &mut $output {
                let $view = self.as_twin_view_mut();
                let found = $find;
                // SAFETY: as in `index`, and the view may be written.
                unsafe { &mut *found }
            }
        }
    };
}
pub(crate) use indexing;

indexing!([T] SliceView<T>, [T] [T]);
