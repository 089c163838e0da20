//! Borrowed parts of a slice. They have no destructor, so a borrow ends at its last use.

use super::{DeviceMemory, Region, Slice, slice::deref_to_slice};
use std::marker::PhantomData;

/// Part of a buffer or of pinned memory, to read. It dereferences to a [`Slice`].
pub struct View<'a, T, M = DeviceMemory> {
    region: Region,
    marker: PhantomData<&'a Slice<T, M>>,
}

/// Part of a buffer or of pinned memory, to read and write. It dereferences to a [`Slice`].
pub struct ViewMut<'a, T, M = DeviceMemory> {
    region: Region,
    marker: PhantomData<&'a mut Slice<T, M>>,
}

impl<T, M> View<'_, T, M> {
    pub(super) fn new(region: Region) -> Self {
        Self { region, marker: PhantomData }
    }
}

impl<T, M> ViewMut<'_, T, M> {
    pub(super) fn new(region: Region) -> Self {
        Self { region, marker: PhantomData }
    }
}

impl<T, M> Clone for View<'_, T, M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, M> Copy for View<'_, T, M> {}

deref_to_slice!([T, M] View<'_, T, M> => M, region);
deref_to_slice!(mut [T, M] ViewMut<'_, T, M> => M, region);
