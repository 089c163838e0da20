//! Small kernels for cases that are about something else.

use ambidex::prelude::*;

/// Wraps, so that memory read too early gives a wrong value and never a fault.
#[kernel]
pub fn add(thread: Thread, x: &mut [u32], amount: u32) {
    let i = thread.index();
    x[i] = x[i].wrapping_add(amount);
}

/// Depends on both sides and on the order of its calls, so that any two swapped launches show.
#[kernel]
pub fn blend(thread: Thread, from: &[u32], to: &mut [u32]) {
    let i = thread.index();
    to[i] = to[i].wrapping_mul(31).wrapping_add(from[i]);
}

#[kernel]
pub fn write_at(thread: Thread, x: &mut [u32], index: usize, value: u32) {
    x[index + thread.index()] = value;
}

pub const WRITE_AT_LINE: u32 = line!() - 3;
