//! Lays out a kernel's arrays in shared memory. Every device counts them so, and so refuses the same kernels.

use crate::base::BANK_ROW_BYTES;
use crate::ir::Type;

/// A GPU copies in the background at full speed only to whole rows of banks.
pub fn shared_alignment(element: &Type, len: usize) -> usize {
    if element.size().saturating_mul(len).is_multiple_of(BANK_ROW_BYTES) {
        BANK_ROW_BYTES
    } else {
        element.align().max(16)
    }
}

/// Where each array starts, from its element and its length, and where the last one ends.
pub fn lay_out_shared<'a>(arrays: impl Iterator<Item = (&'a Type, usize)>) -> (Vec<usize>, usize) {
    let mut end = 0_usize;
    let starts = arrays.map(|(element, len)| {
        let start = end.next_multiple_of(shared_alignment(element, len));
        end = start + element.size().saturating_mul(len).next_multiple_of(16);
        start
    });
    (starts.collect(), end)
}
