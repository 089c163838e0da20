//! Twins of the methods of slices and arrays.

use crate::base::{Cause, Site};
use crate::frontend::twin::{
    AsView, AsViewMut, Builtin, BuiltinSlot, CloneOf, EqualityIsDerived, OfNumbers, Part, Provided, SliceView,
    builtins, for_every, scheduler,
};
use std::cmp::Ordering;
use std::ops::Bound;
use std::slice;

pub trait SliceMethods<const IS_DECOY: bool>: AsView {
    builtins! { SliceMethod of [Self::Item], slot;
        fn len(&self) -> usize { self.as_twin_view().len() }
        fn is_empty(&self) -> bool { matches!(self.as_twin_view().len(), 0) }
        fn get(&self, index: usize) -> Option<&Self::Item> { self.as_twin_view().get(index) }
        fn first(&self) -> Option<&Self::Item> { self.as_twin_view().first() }
        fn last(&self) -> Option<&Self::Item> { self.as_twin_view().last() }
        fn iter(&self) -> slice::Iter<'_, Self::Item> as Builtin<()> { self.as_twin_view().iter() }
        fn chunks(&self, size: usize) -> slice::Chunks<'_, Self::Item> as Builtin<()> {
            self.as_twin_view().chunks(nonzero(size, slot.site()))
        }
        fn chunks_exact(&self, size: usize) -> slice::ChunksExact<'_, Self::Item> as Builtin<()> {
            self.as_twin_view().chunks_exact(nonzero(size, slot.site()))
        }
        fn windows(&self, size: usize) -> slice::Windows<'_, Self::Item> as Builtin<()> {
            self.as_twin_view().windows(nonzero(size, slot.site()))
        }
        fn contains(&self, value: &Self::Item) -> bool as Provided<EqualityIsDerived<Self::Item>, bool>
        where [Self::Item: PartialEq] { self.as_twin_view().contains(value) }
        fn binary_search(&self, value: &Self::Item) -> Result<usize, usize>
            as Provided<OfNumbers<Self::Item>, Result<usize, usize>>
        where [Self::Item: Ord] { self.as_twin_view().binary_search(value) }
        fn binary_search_by['a, F: FnMut(&'a Self::Item) -> Ordering](&'a self, compare: F) -> Result<usize, usize> {
            self.as_twin_view().binary_search_by(compare)
        }
        fn partition_point[F: FnMut(&Self::Item) -> bool](&self, is_before: F) -> usize {
            self.as_twin_view().partition_point(is_before)
        }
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

pub trait SliceMutMethods<const IS_DECOY: bool>: AsViewMut {
    builtins! { SliceMethod of [Self::Item], slot;
        fn get_mut(&mut self, index: usize) -> Option<&mut Self::Item> { self.as_twin_view_mut().get_mut(index) }
        fn iter_mut(&mut self) -> slice::IterMut<'_, Self::Item> as Builtin<()> { self.as_twin_view_mut().iter_mut() }
        fn chunks_mut(&mut self, size: usize) -> slice::ChunksMut<'_, Self::Item> as Builtin<()> {
            self.as_twin_view_mut().chunks_mut(nonzero(size, slot.site()))
        }
        fn chunks_exact_mut(&mut self, size: usize) -> slice::ChunksExactMut<'_, Self::Item> as Builtin<()> {
            self.as_twin_view_mut().chunks_exact_mut(nonzero(size, slot.site()))
        }
        fn reverse(&mut self) -> () { self.as_twin_view_mut().reverse() }
        fn fill(&mut self, value: Self::Item) -> () as Provided<CloneOf<Self::Item>, ()> where [Self::Item: Clone] {
            self.as_twin_view_mut().fill(value)
        }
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
                scheduler::raise_with(slot.site(), &Cause::UnequalLengths, source.len(), destination.len());
            }
            // SAFETY: the lengths are equal.
            unsafe { std::ptr::copy(source.start(), destination.start(), source.len()) }
        }
    }
}

for_every!(SliceMethods: AsView + ?Sized);
for_every!(SliceMutMethods: AsViewMut + ?Sized);

#[cfg_attr(not(debug_assertions), inline(always))]
fn halves<T>(view: &SliceView<T>, middle: usize, site: Site) -> (*mut SliceView<T>, *mut SliceView<T>) {
    let front = view.part(Part { start: 0, end: Bound::Excluded(middle), site });
    (front, view.part(Part { start: middle, end: Bound::Unbounded, site }))
}

#[inline(always)]
fn nonzero(size: usize, site: Site) -> usize {
    scheduler::require(size != 0, site, Cause::ZeroChunk);
    size
}

pub trait ArrayMethods<T, const N: usize>: Sized {
    fn map_in_a_device_impl<F: FnMut(T) -> U, U>(self, function: F, _: BuiltinSlot<Self, [U; N]>) -> [U; N];
}

impl<T, const N: usize> ArrayMethods<T, N> for [T; N] {
    #[inline(always)]
    fn map_in_a_device_impl<F: FnMut(T) -> U, U>(self, function: F, _: BuiltinSlot<Self, [U; N]>) -> [U; N] {
        self.map(function)
    }
}

impl<'a, T> IntoIterator for &'a SliceView<T> {
    type Item = &'a T;
    type IntoIter = slice::Iter<'a, T>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, T> IntoIterator for &'a mut SliceView<T> {
    type Item = &'a mut T;
    type IntoIter = slice::IterMut<'a, T>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}
