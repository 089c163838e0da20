//! Lays out a kernel's arrays in shared memory. Every device counts them so, and so refuses the same kernels.

use crate::base::{BANK_ROW_BYTES, SWIZZLE_PERIOD_BYTES};
use crate::ir::{Program, Type};

/// A GPU copies in the background at full speed only to whole rows of banks.
pub fn shared_alignment(program: &Program, element: &Type, len: usize) -> usize {
    let bytes = element.size().saturating_mul(len);
    if program.has_group_matmul && bytes.is_multiple_of(SWIZZLE_PERIOD_BYTES) {
        SWIZZLE_PERIOD_BYTES
    } else if bytes.is_multiple_of(BANK_ROW_BYTES) {
        BANK_ROW_BYTES
    } else {
        element.align().max(16)
    }
}

/// Where each array starts, from its element and its length, and where the last one ends.
pub fn lay_out_shared<'a>(program: &Program, arrays: impl Iterator<Item = (&'a Type, usize)>) -> (Vec<usize>, usize) {
    let mut end = 0_usize;
    let starts = arrays.map(|(element, len)| {
        let start = end.next_multiple_of(shared_alignment(program, element, len));
        end = start + element.size().saturating_mul(len).next_multiple_of(16);
        start
    });
    (starts.collect(), end)
}
