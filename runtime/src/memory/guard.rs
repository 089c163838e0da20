//! The host's access to pinned memory.

use super::{PinnedSlice, Region};
use crate::{
    Result,
    engine::{Access, AccessMode},
};
use ambidex_language::Element;
use std::{
    fmt,
    marker::PhantomData,
    ops::{Deref, DerefMut},
    ptr,
};

/// Pinned memory that the host can read. It dereferences to `[T]`.
pub struct ReadGuard<'a, T> {
    loan: Loan<'a>,
    marker: PhantomData<&'a [T]>,
}

/// Pinned memory that the host can read and write. It dereferences to `[T]`.
pub struct WriteGuard<'a, T> {
    loan: Loan<'a>,
    marker: PhantomData<&'a mut [T]>,
}

impl<T: Element> PinnedSlice<T> {
    /// Waits for the work that writes these elements, on any stream, and lends them to the host.
    pub fn read(&self) -> Result<ReadGuard<'_, T>> {
        Ok(ReadGuard { loan: Loan::new(self.region(), AccessMode::Read)?, marker: PhantomData })
    }

    /// Waits for the work that reads or writes these elements, on any stream, and lends them to the host.
    pub fn write(&mut self) -> Result<WriteGuard<'_, T>> {
        Ok(WriteGuard { loan: Loan::new(self.region(), AccessMode::Update)?, marker: PhantomData })
    }
}

/// The host's use of pinned memory. No work that conflicts with it runs while it lasts: earlier work has finished, the
/// region's borrow keeps calls away, and the engine keeps graphs away.
pub(crate) struct Loan<'a> {
    region: &'a Region,
    mode: AccessMode,
    start: Option<*mut u8>,
}

// SAFETY: the pointer stands for a reference, whose type the loan's holder has.
unsafe impl Send for Loan<'_> {}
// SAFETY: as for `Send`.
unsafe impl Sync for Loan<'_> {}

impl<'a> Loan<'a> {
    /// The region is pinned memory, and unless it is only read its borrow is exclusive.
    pub(crate) fn new(region: &'a Region, mode: AccessMode) -> Result<Self> {
        Ok(Self { region, mode, start: region.engine().lend_to_host(Access { span: region.span(), mode })? })
    }

    pub(crate) fn elements<T>(&self) -> *mut [T] {
        let start = self.start.map_or(ptr::dangling_mut(), <*mut u8>::cast);
        ptr::slice_from_raw_parts_mut(start, self.region.span().bytes / size_of::<T>())
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        self.region.engine().end_loan(Access { span: self.region.span(), mode: self.mode });
    }
}

macro_rules! guards {
    ($($guard:ident),*) => {$(
        impl<T> Deref for $guard<'_, T> {
            type Target = [T];

            fn deref(&self) -> &[T] {
                // SAFETY: the elements are valid, and lent to the guard.
                unsafe { &*self.loan.elements() }
            }
        }

        impl<T: fmt::Debug> fmt::Debug for $guard<'_, T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                (**self).fmt(f)
            }
        }
    )*};
}

guards!(ReadGuard, WriteGuard);

impl<T> DerefMut for WriteGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: the elements are valid, and lent to the guard alone.
        unsafe { &mut *self.loan.elements() }
    }
}
