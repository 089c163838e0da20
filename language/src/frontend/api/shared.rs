//! Memory that a group shares.

use super::thread::SharedElement;
use crate::base::Scope;
use crate::base::{Describe, Shape, Value};
use crate::frontend::twin::{AsView, AsViewMut, At, Point, Position, SliceView, indexing, scheduler, views};
use std::alloc::Layout;
use std::ops::{Deref, DerefMut, Index, IndexMut};
use std::slice::SliceIndex;

/// `N` elements that the threads of a group share, from [`Thread::shared`](super::Thread::shared).
///
/// Use it as a slice. A thread sees what the others wrote after the next barrier.
#[derive(Debug)]
pub struct Shared<T, const N: usize> {
    /// Lives as long as the group does, and kernel code has nowhere to keep it longer.
    elements: *mut [T; N],
}

/// As on a GPU.
#[repr(C, align(16))]
struct Aligned<T>(T);

impl<T: SharedElement, const N: usize> Shared<T, N> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn allocate(point: Point) -> Self {
        scheduler::barrier(point, Scope::Group);
        Self { elements: scheduler::current().shared(point.site, Layout::new::<Aligned<[T; N]>>()).cast() }
    }

    pub(super) fn scratch() -> Self {
        Self { elements: scheduler::current().scratch(Layout::new::<[T; N]>()).cast() }
    }
}

impl<T, const N: usize> Shared<T, N> {
    #[inline(always)]
    fn view<'a>(&self) -> &'a mut SliceView<T> {
        // SAFETY: the memory is initialized and outlives the handle, to which every caller ties the view.
        unsafe { SliceView::new(self.elements) }
    }
}

views! {
    [T, const N: usize] Shared<T, N>: |shared| shared.view(), shared.view();
}

indexing!([T, const N: usize] Shared<T, N>);

impl<T, const N: usize> Deref for Shared<T, N> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.view()
    }
}

impl<T, const N: usize> DerefMut for Shared<T, N> {
    fn deref_mut(&mut self) -> &mut [T] {
        self.view()
    }
}

impl<T, I: SliceIndex<[T]>, const N: usize> Index<I> for Shared<T, N> {
    type Output = I::Output;

    fn index(&self, index: I) -> &I::Output {
        &(**self)[index]
    }
}

impl<T, I: SliceIndex<[T]>, const N: usize> IndexMut<I> for Shared<T, N> {
    fn index_mut(&mut self, index: I) -> &mut I::Output {
        &mut (**self)[index]
    }
}

// SAFETY: that is its shape.
unsafe impl<T: Describe, const N: usize> Describe for Shared<T, N> {
    const SHAPE: &'static Shape = &Shape::Shared(T::SHAPE, N, T::HAS_INVALID_BITS);

    fn described_value(&self) -> Value {
        self.view().described_value()
    }
}
