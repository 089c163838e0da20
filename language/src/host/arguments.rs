//! What a kernel's host entry point is given.

use crate::abi::Header;
use crate::api::Thread;
use crate::element::Element;
use crate::twin::View;

/// Reads a launch's arguments back in parameter order.
pub struct Arguments<'a> {
    block: &'a [u8],
    end: usize,
    buffers: std::slice::Iter<'a, *mut u8>,
}

impl<'a> Arguments<'a> {
    pub(super) fn new(block: &'a [u8], buffers: &'a [*mut u8]) -> Self {
        Self { block, end: size_of::<Header>(), buffers: buffers.iter() }
    }

    /// # Safety
    ///
    /// The next argument is a `T`.
    #[inline(always)]
    pub unsafe fn value<T: Element>(&mut self) -> T {
        let start = self.end.next_multiple_of(align_of::<T>());
        self.end = start + size_of::<T>();
        // SAFETY: these bytes were packed from a `T`.
        unsafe { self.block[start..self.end].as_ptr().cast::<T>().read_unaligned() }
    }

    /// # Safety
    ///
    /// The next argument is a slice of `T`, and is written only if the launch may write it.
    #[inline(always)]
    pub unsafe fn slice<T>(&mut self) -> &'a mut View<T> {
        // SAFETY: a slice is its offset and its length.
        let [offset, len] = unsafe { self.value::<[usize; 2]>() };
        let buffer = self.buffers.next().expect("each slice has a buffer");
        let start = if len == 0 { std::ptr::dangling_mut() } else { buffer.wrapping_add(offset).cast() };
        // SAFETY: the launch keeps the buffer alive.
        unsafe { View::new(std::ptr::slice_from_raw_parts_mut(start, len)) }
    }
}

/// Threads of one group that stand side by side along x.
#[derive(Clone, Copy)]
pub struct Row {
    pub(super) first: Thread,
    pub(super) len: usize,
}

impl Row {
    #[inline(always)]
    pub fn for_each(self, mut run: impl FnMut(Thread)) {
        for step in 0..self.len {
            run(self.thread(step));
        }
    }

    #[inline(always)]
    pub(super) fn thread(&self, step: usize) -> Thread {
        let mut thread = self.first;
        thread.index += step;
        thread.global[0] += step;
        thread.local[0] += step;
        thread
    }
}
