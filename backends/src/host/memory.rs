//! Heap memory that can be freed by its address alone.

use crate::{ALIGNMENT, BackendError, BackendResult, ErrorKind, Pattern};
use std::{alloc::Layout, mem::MaybeUninit, ptr::NonNull};

/// Room before each allocation for its layout, sized to keep the alignment.
const HEADER: usize = ALIGNMENT;

pub(super) fn allocate(bytes: usize) -> BackendResult<NonNull<u8>> {
    let refused = || BackendError::new(ErrorKind::OutOfMemory, format!("the system refused {bytes} bytes"));
    let layout = Layout::from_size_align(bytes.saturating_add(HEADER), ALIGNMENT).map_err(|_| refused())?;
    // SAFETY: the layout is never empty, as it has the header.
    let start = NonNull::new(unsafe { std::alloc::alloc(layout) }).ok_or_else(refused)?;
    // SAFETY: the header is inside the allocation, and large and aligned enough for a layout.
    unsafe {
        start.cast().write(layout);
        Ok(start.add(HEADER))
    }
}

/// # Safety
///
/// The pointer came from [`allocate`], and is not used again.
pub(super) unsafe fn free(pointer: *mut u8) {
    // SAFETY: `allocate` left the layout at the true start of the allocation.
    unsafe {
        let start = pointer.sub(HEADER);
        std::alloc::dealloc(start, start.cast::<Layout>().read());
    }
}

/// # Safety
///
/// The range is valid for writes, and its start and length are multiples of the pattern's width.
pub(super) unsafe fn fill(to: *mut u8, bytes: usize, pattern: Pattern) {
    unsafe fn repeat<T: Copy>(to: *mut u8, bytes: usize, value: T) {
        // SAFETY: the range is aligned for `T` and ours to write, and it need not be initialized.
        unsafe { std::slice::from_raw_parts_mut(to.cast(), bytes / size_of::<T>()) }.fill(MaybeUninit::new(value));
    }

    // SAFETY: each arm writes values of the pattern's own width.
    unsafe {
        match pattern {
            Pattern::U8(value) => to.write_bytes(value, bytes),
            Pattern::U16(value) => repeat(to, bytes, value),
            Pattern::U32(value) => repeat(to, bytes, value),
        }
    }
}
