//! The host's access to pinned memory.

use super::{PinnedSlice, Region};
use crate::{
    Result,
    engine::{Access, Touch},
};
use ambidex_language::Element;
use std::{
    fmt,
    ops::{Deref, DerefMut},
    ptr::NonNull,
};

/// Pinned memory that the host can read. It dereferences to `[T]`.
pub struct ReadGuard<'a, T>(&'a [T]);

/// Pinned memory that the host can read and write. It dereferences to `[T]`.
pub struct WriteGuard<'a, T>(&'a mut [T]);

impl<T: Element> PinnedSlice<T> {
    /// Waits for the work that writes these elements, on any stream, and lends them to the host.
    pub fn read(&self) -> Result<ReadGuard<'_, T>> {
        let elements = self.region().wait_for_host(Access::Read)?;
        // SAFETY: the elements are valid, earlier writers have finished, and the borrow keeps later ones away.
        Ok(ReadGuard(unsafe { std::slice::from_raw_parts(elements, self.len()) }))
    }

    /// Waits for the work that reads or writes these elements, on any stream, and lends them to the host.
    pub fn write(&mut self) -> Result<WriteGuard<'_, T>> {
        let elements = self.region().wait_for_host(Access::Update)?;
        // SAFETY: the elements are valid, all earlier work on them has finished, and the borrow keeps later work away.
        Ok(WriteGuard(unsafe { std::slice::from_raw_parts_mut(elements, self.len()) }))
    }
}

impl Region {
    /// The region is pinned memory that holds `T`.
    pub(crate) fn wait_for_host<T>(&self, access: Access) -> Result<*mut T> {
        let (engine, span) = (self.engine(), self.span());
        let (pointer, state) = match span.bytes {
            0 => (NonNull::<T>::dangling().as_ptr().cast(), engine.lock()),
            _ => engine.wait_for_host(Touch { span, access })?,
        };
        engine.report_fault(state).map(|()| pointer.cast())
    }
}

macro_rules! guards {
    ($($guard:ident),*) => {$(
        impl<T> Deref for $guard<'_, T> {
            type Target = [T];

            fn deref(&self) -> &[T] {
                self.0
            }
        }

        /// The host's access lasts until the guard is dropped, and not only until its last use.
        impl<T> Drop for $guard<'_, T> {
            fn drop(&mut self) {}
        }

        impl<T: fmt::Debug> fmt::Debug for $guard<'_, T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

guards!(ReadGuard, WriteGuard);

impl<T> DerefMut for WriteGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        self.0
    }
}
