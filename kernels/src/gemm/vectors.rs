//! Wide moves whose length follows from other constants, and so cannot be a const generic. Each keeps one branch.

use crate::prelude::*;

/// The most that one instruction moves.
pub const VECTOR_BYTES: usize = 16;

/// Room for any vector. Those of its elements that are not used cost nothing.
pub type Vector<T> = [T; VECTOR_BYTES];

pub const fn least(a: usize, b: usize) -> usize {
    if a < b { a } else { b }
}

/// # Safety
///
/// As for `copy_async_unchecked`.
#[device]
pub unsafe fn copy_vector<T: Scalar>(
    thread: Thread,
    len: usize,
    (stage, at): (&mut [T], usize),
    (x, start): (&[T], usize),
    is_inside: bool,
) {
    // SAFETY: the caller's promise.
    unsafe {
        if len == 2 {
            thread.copy_async_unchecked::<T, 2>(stage, at, x, start, is_inside);
        } else if len == 4 {
            thread.copy_async_unchecked::<T, 4>(stage, at, x, start, is_inside);
        } else if len == 8 {
            thread.copy_async_unchecked::<T, 8>(stage, at, x, start, is_inside);
        } else {
            thread.copy_async_unchecked::<T, 16>(stage, at, x, start, is_inside);
        }
    }
}

#[device]
#[allow(clippy::manual_memcpy, reason = "an unrolled loop keeps the arrays in registers")]
fn resized<T: Scalar, const FROM: usize, const TO: usize>(from: &[T; FROM]) -> [T; TO] {
    let mut to = [T::ZERO; TO];
    #[unroll]
    for at in 0..const { least(FROM, TO) } {
        to[at] = from[at];
    }
    to
}

/// # Safety
///
/// The vector is in the slice, and aligned.
#[device]
pub unsafe fn load_vector<T: Scalar>(len: usize, x: &[T], start: usize) -> Vector<T> {
    // SAFETY: the caller's promise.
    unsafe {
        if len == 2 {
            resized(&x.load_wide_unchecked::<2>(start))
        } else if len == 4 {
            resized(&x.load_wide_unchecked::<4>(start))
        } else if len == 8 {
            resized(&x.load_wide_unchecked::<8>(start))
        } else {
            x.load_wide_unchecked(start)
        }
    }
}

/// # Safety
///
/// The vector is in the slice, and aligned.
#[device]
pub unsafe fn store_vector<T: Scalar>(len: usize, x: &mut [T], start: usize, vector: &Vector<T>) {
    // SAFETY: the caller's promise.
    unsafe {
        if len == 1 {
            *x.get_unchecked_mut(start) = vector[0];
        } else if len == 2 {
            x.store_wide_unchecked::<2>(start, resized(vector));
        } else if len == 4 {
            x.store_wide_unchecked::<4>(start, resized(vector));
        } else if len == 8 {
            x.store_wide_unchecked::<8>(start, resized(vector));
        } else {
            x.store_wide_unchecked(start, *vector);
        }
    }
}
