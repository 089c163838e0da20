//! Copies between strided views.
//!
//! Neighbouring threads write neighbouring elements, and each goes on along the axis that is closest in the source. So a
//! transpose uses the whole of each sector that it reads, with no shared memory.

use crate::prelude::*;
use ambidex_language::{ArrayView, ArrayViewMut};
use ambidex_runtime::Array;
use std::cmp::Reverse;

const RUN: usize = 8;

/// Copies each element of one view to the same index in another of the same shape. With `permute`, that transposes.
pub fn copy_array<T: Element, const N: usize>(
    stream: &Stream,
    from: Array<&Slice<T>, N>,
    to: Array<&mut Slice<T>, N>,
) -> Result<()> {
    let (shape, found) = (from.shape(), to.shape());
    if found != shape {
        return Err(Error::InvalidInput(format!("copy_array: `to` has the shape {found:?}, but must have {shape:?}")));
    }
    if shape.contains(&0) {
        return Ok(());
    }
    let mut axes: [usize; N] = std::array::from_fn(|axis| axis);
    axes.sort_by_key(|&axis| (shape[axis] > 1, Reverse(to.strides()[axis])));
    axes[..N - 1].sort_by_key(|&axis| (shape[axis] > 1, Reverse(from.strides()[axis])));
    let mut runs = axes.map(|axis| shape[axis]);
    runs[N.saturating_sub(2)] = runs[N.saturating_sub(2)].div_ceil(RUN);
    stream.launch(runs.iter().product::<usize>(), copy_runs::<T, N>(from.permute(axes)?, to.permute(axes)?, runs))
}

#[kernel]
fn copy_runs<T: Element, const N: usize>(
    thread: Thread,
    from: ArrayView<'_, T, N>,
    mut to: ArrayViewMut<'_, T, N>,
    runs: [usize; N],
) {
    let (along, mut index, mut rest) = (const { N.saturating_sub(2) }, [0; N], thread.index());
    #[unroll]
    for axis in (1..N).rev() {
        (index[axis], rest) = (rest % runs[axis], rest / runs[axis]);
    }
    index[0] = rest;
    let first = index[along] * RUN;
    #[unroll]
    for step in 0..RUN {
        index[along] = first + step;
        if let Some(&element) = from.get(index) {
            to[index] = element;
        }
    }
}
