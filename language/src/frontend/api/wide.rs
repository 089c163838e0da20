//! Moving several elements at once.

use super::Thread;
use super::thread::only_in_a_kernel;
use crate::base::{Cause, Element, copy_alignment};
use crate::frontend::twin::{AsView, AsViewMut, BuiltinSlot, InScope, builtins, scheduler};

/// Loads and stores of several elements of a slice at once. It is sealed.
///
/// They work at any position. An NVIDIA GPU moves numbers up to 16 bytes at a time where the address is a multiple of
/// that size, as the start of every buffer and of all shared memory is.
pub trait Wide<T: Element>: sealed::Slice {
    /// The `N` elements from `start` on.
    fn load_wide<const N: usize>(&self, start: usize) -> [T; N];

    /// Replaces the `N` elements from `start` on.
    fn store_wide<const N: usize>(&mut self, start: usize, values: [T; N]);

    /// As [`load_wide`](Self::load_wide), with no test of the bounds or the address.
    ///
    /// # Safety
    ///
    /// The elements are in bounds. If they take 4, 8 or a multiple of 16 bytes, their address is a multiple of 4, 8 or
    /// 16.
    unsafe fn load_wide_unchecked<const N: usize>(&self, start: usize) -> [T; N] {
        self.load_wide(start)
    }

    /// As [`store_wide`](Self::store_wide), with no test of the bounds or the address.
    ///
    /// # Safety
    ///
    /// As for [`load_wide_unchecked`](Self::load_wide_unchecked).
    unsafe fn store_wide_unchecked<const N: usize>(&mut self, start: usize, values: [T; N]) {
        self.store_wide(start, values);
    }

    #[doc(hidden)]
    fn is_wide_in_scope(&self) -> InScope<true> {
        InScope
    }
}

mod sealed {
    pub trait Slice {}

    impl<T> Slice for [T] {}
}

impl<T: Element> Wide<T> for [T] {
    #[inline]
    #[track_caller]
    fn load_wide<const N: usize>(&self, start: usize) -> [T; N] {
        let part = &self[start..start.wrapping_add(N)];
        std::array::from_fn(|at| part[at])
    }

    #[inline]
    #[track_caller]
    fn store_wide<const N: usize>(&mut self, start: usize, values: [T; N]) {
        self[start..start.wrapping_add(N)].copy_from_slice(&values);
    }
}

impl Thread {
    /// Starts to fill `tile[at..at + N]` with `source[start..start + N]`. Unless `is_wanted`, it fills them with zeros,
    /// and `start` does not matter.
    ///
    /// The tile is in shared memory, and the source in a buffer. If the elements take 4, 8 or 16 bytes, it is a fault
    /// unless both addresses are multiples of that. NVIDIA GPUs from compute capability 8.0 on make such a copy in the
    /// background, if it is from a `&[T]` parameter. Any other is made at once.
    ///
    /// Until [`await_copies`](Self::await_copies) has waited for the copy, to use those elements of `tile` is a race,
    /// in this thread too. Other threads also need a barrier after that.
    #[allow(unused_variables)]
    pub fn copy_async<T: Element, const N: usize>(
        self,
        tile: &mut [T],
        at: usize,
        source: &[T],
        start: usize,
        is_wanted: bool,
    ) {
        only_in_a_kernel()
    }

    /// As [`copy_async`](Self::copy_async), without the branch that its checks put between one copy and the next.
    ///
    /// # Safety
    ///
    /// The elements of the tile, and those of a source that is wanted, are in bounds and aligned.
    #[allow(unused_variables)]
    pub unsafe fn copy_async_unchecked<T: Element, const N: usize>(
        self,
        tile: &mut [T],
        at: usize,
        source: &[T],
        start: usize,
        is_wanted: bool,
    ) {
        only_in_a_kernel()
    }

    /// Closes a batch, of the copies that this thread has started since its last call, and waits for all its batches
    /// but the latest `pending`.
    #[allow(unused_variables)]
    pub fn await_copies(self, pending: usize) {
        only_in_a_kernel()
    }

    /// Its slot tells the translator `N`, where another's tells the result's type.
    #[doc(hidden)]
    #[inline]
    pub fn copy_async_in_a_device_impl<T: Element, const N: usize>(
        self,
        tile: &mut (impl AsViewMut<Item = T> + ?Sized),
        at: usize,
        source: &(impl AsView<Item = T> + ?Sized),
        start: usize,
        is_wanted: bool,
        slot: BuiltinSlot<Self, [(); N]>,
    ) {
        let site = slot.site();
        let aligned = |run: *mut T| {
            scheduler::require(run.addr().is_multiple_of(copy_alignment(N * size_of::<T>())), site, Cause::Misaligned);
            run
        };
        let to = aligned(tile.as_twin_view_mut().run(at, N, site));
        // SAFETY: both runs lie inside their views, the first may be written, and zeros are a valid element.
        unsafe {
            if is_wanted {
                to.copy_from(aligned(source.as_twin_view().run(start, N, site)), N)
            } else {
                to.write_bytes(0, N)
            }
        }
    }

    /// # Safety
    ///
    /// None beyond that of the method it stands for: the host checks all the same.
    #[doc(hidden)]
    #[inline]
    pub unsafe fn copy_async_unchecked_in_a_device_impl<T: Element, const N: usize>(
        self,
        tile: &mut (impl AsViewMut<Item = T> + ?Sized),
        at: usize,
        source: &(impl AsView<Item = T> + ?Sized),
        start: usize,
        is_wanted: bool,
        slot: BuiltinSlot<Self, [(); N]>,
    ) {
        self.copy_async_in_a_device_impl(tile, at, source, start, is_wanted, slot);
    }

    builtins!(CopyMethod of Self, slot; pub fn await_copies(self, _pending: usize) -> () {});
}
