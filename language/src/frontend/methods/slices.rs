//! Twins of the methods of slices and arrays.

use crate::base::{Cause, Site};
use crate::frontend::twin::{AsView, AsViewMut, Call, CloneOf, Part, SliceView, Slot, builtins, scheduler};
use std::cell::UnsafeCell;
use std::ops::Bound;
use std::slice;

pub trait SliceMethods: AsView {
    builtins! { SliceMethod of [Self::Item], slot;
        fn len(&self) -> usize { self.as_twin_view().len() }
        fn is_empty(&self) -> bool { self.as_twin_view().len() == 0 }
        fn get(&self, index: usize) -> Option<&Self::Item> { self.as_twin_view().into_iter().nth(index) }
        fn first(&self) -> Option<&Self::Item> { self.as_twin_view().into_iter().next() }
        fn last(&self) -> Option<&Self::Item> { self.as_twin_view().into_iter().next_back() }
        // The macros allow it only at the head of a `for`, where a slice is walked as its iterator would be.
        fn iter(&self) -> &SliceView<Self::Item> { self.as_twin_view() }
        fn split_at(&self, middle: usize) -> (&SliceView<Self::Item>, &SliceView<Self::Item>) {
            let (front, back) = halves(self.as_twin_view(), middle, slot.site());
            // SAFETY: both lie inside the view.
            unsafe { (&*front, &*back) }
        }
        #[unsafe] fn get_unchecked(&self, index: usize) -> &Self::Item {
            // SAFETY: the caller's promise.
            unsafe { &*self.as_twin_view().start().add(index) }
        }
        fn load_wide[const N: usize](&self, start: usize) -> [Self::Item; N] where [Self::Item: Copy] {
            // SAFETY: the run lies inside the view.
            unsafe { self.as_twin_view().run(start, N, slot.site()).cast::<[Self::Item; N]>().read() }
        }
        #[unsafe] fn load_wide_unchecked[const N: usize](&self, start: usize) -> [Self::Item; N] where [Self::Item: Copy] {
            self.load_wide_in_a_device_impl(start, slot)
        }
    }
}

pub trait SliceMutMethods: AsViewMut {
    builtins! { SliceMethod of [Self::Item], slot;
        fn get_mut(&mut self, index: usize) -> Option<&mut Self::Item> { self.as_twin_view_mut().into_iter().nth(index) }
        fn iter_mut(&mut self) -> &mut SliceView<Self::Item> { self.as_twin_view_mut() }
        fn split_at_mut(&mut self, middle: usize) -> (&mut SliceView<Self::Item>, &mut SliceView<Self::Item>) {
            let (front, back) = halves(self.as_twin_view_mut(), middle, slot.site());
            // SAFETY: both lie inside the view, and they do not overlap.
            unsafe { (&mut *front, &mut *back) }
        }
        #[unsafe] fn get_unchecked_mut(&mut self, index: usize) -> &mut Self::Item {
            // SAFETY: the caller's promise.
            unsafe { &mut *self.as_twin_view_mut().start().add(index) }
        }
        fn store_wide[const N: usize](&mut self, start: usize, values: [Self::Item; N]) -> () {
            // SAFETY: the run lies inside a view that may be written.
            unsafe { self.as_twin_view_mut().run(start, N, slot.site()).cast::<[Self::Item; N]>().write(values) }
        }
        #[unsafe] fn store_wide_unchecked[const N: usize](&mut self, start: usize, values: [Self::Item; N]) -> () {
            self.store_wide_in_a_device_impl(start, values, slot);
        }
        fn swap(&mut self, first: usize, second: usize) -> () {
            let (view, site) = (self.as_twin_view_mut(), slot.site());
            // SAFETY: both are elements of a view that may be written.
            unsafe { std::ptr::swap(view.element(first, site), view.element(second, site)) }
        }
        fn copy_from_slice(&mut self, source: &(impl AsView<Item = Self::Item> + ?Sized)) -> () where [Self::Item: Copy] {
            let (source, destination) = (source.as_twin_view(), self.as_twin_view_mut());
            if source.len() != destination.len() {
                scheduler::raise_with(slot.site(), Cause::UnequalLengths, source.len(), destination.len());
            }
            // SAFETY: the lengths are equal.
            unsafe { std::ptr::copy(source.start(), destination.start(), source.len()) }
        }
    }

    #[inline]
    #[allow(clippy::type_complexity, reason = "the slot's type is the evidence")]
    fn fill_in_a_device_impl(&mut self, value: Self::Item, _: Slot<Call<CloneOf<Self::Item>, &mut [Self::Item]>>)
    where
        Self::Item: Clone,
    {
        let mut elements = self.as_twin_view_mut().into_iter();
        if let Some(last) = elements.next_back() {
            elements.for_each(|element| element.clone_from(&value));
            *last = value;
        }
    }
}

impl<V: AsView + ?Sized> SliceMethods for V {}
impl<V: AsViewMut + ?Sized> SliceMutMethods for V {}

#[inline]
fn halves<T>(view: &SliceView<T>, middle: usize, site: Site) -> (*mut SliceView<T>, *mut SliceView<T>) {
    let front = view.part(Part { start: 0, end: Bound::Excluded(middle), site });
    (front, view.part(Part { start: middle, end: Bound::Unbounded, site }))
}

/// A view's elements, lent one at a time as `Item`. Unlike a `Map`, it steps over them in constant time.
pub struct ViewIter<'a, T, Item>(slice::Iter<'a, UnsafeCell<T>>, fn(&'a UnsafeCell<T>) -> Item);

impl<T, Item> Iterator for ViewIter<'_, T, Item> {
    type Item = Item;

    #[inline(always)]
    fn next(&mut self) -> Option<Item> {
        self.0.next().map(self.1)
    }

    #[inline(always)]
    fn nth(&mut self, skipped: usize) -> Option<Item> {
        self.0.nth(skipped).map(self.1)
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<T, Item> DoubleEndedIterator for ViewIter<'_, T, Item> {
    #[inline(always)]
    fn next_back(&mut self) -> Option<Item> {
        self.0.next_back().map(self.1)
    }
}

impl<T, Item> ExactSizeIterator for ViewIter<'_, T, Item> {}

impl<'a, T> IntoIterator for &'a SliceView<T> {
    type Item = &'a T;
    type IntoIter = ViewIter<'a, T, &'a T>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        // SAFETY: other threads write the element at the same time only in a race.
        ViewIter(self.cells().iter(), |cell| unsafe { &*cell.get() })
    }
}

impl<'a, T> IntoIterator for &'a mut SliceView<T> {
    type Item = &'a mut T;
    type IntoIter = ViewIter<'a, T, &'a mut T>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        // SAFETY: each element is lent once, and other threads use it at the same time only in a race.
        ViewIter(self.cells().iter(), |cell| unsafe { &mut *cell.get() })
    }
}
