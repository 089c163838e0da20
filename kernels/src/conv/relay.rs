//! Copies between layouts.

use super::tensor::{ANY_LANES, Image, Layout, Tensor};
use crate::gemm::{MatrixLayout, entry};
use crate::prelude::*;

/// Copies a tensor of this shape from one layout to another.
pub fn convert_layout<T: Scalar>(
    stream: &Stream,
    shape: [usize; 4],
    x: &Slice<T>,
    from: Layout,
    y: &mut Slice<T>,
    to: Layout,
) -> Result<()> {
    let (from, to) = (Tensor::new(shape, from, 1), Tensor::new(shape, to, 1));
    from.check("convert_layout", "x", x.len())?;
    to.check("convert_layout", "y", y.len())?;
    relay::<T, 1>(stream, x, from, y, to.with_its_padding())
}

/// Copies a tensor to one with as many pixels and groups. Channels that it lacks become zero.
pub fn relay<T: Scalar, const VECTOR: usize>(
    stream: &Stream,
    x: &Slice<T>,
    from: Tensor,
    y: &mut Slice<T>,
    to: Tensor,
) -> Result<()> {
    let grid = [to.pixels(), to.channels / VECTOR, to.groups];
    stream.launch(grid, relay_vectors::<T, VECTOR>(x, from.as_matrix(), y, to.as_matrix()))
}

#[kernel]
fn relay_vectors<T: Scalar, const VECTOR: usize>(
    thread: Thread,
    x: &[T],
    from: Image<true, true, ANY_LANES>,
    y: &mut [T],
    to: Image<true, true, ANY_LANES>,
) {
    let [pixel, first, group] = [thread.x() as u32, (thread.y() * VECTOR) as u32, thread.z() as u32];
    let (source, mut vector) = (from.row(group, pixel), [T::ZERO; VECTOR]);
    #[unroll]
    for at in 0..VECTOR {
        vector[at] = entry(x, from, source, from.column(group, first + at as u32));
    }
    y.store_wide(to.place(to.row(group, pixel), to.column(group, first)).0, vector);
}

/// Zeroes the lanes after the last channel, if there are any.
pub fn zero_padding<T: Scalar>(stream: &Stream, y: &mut Slice<T>, tensor: Tensor) -> Result<()> {
    match tensor.with_its_padding().channels - tensor.channels {
        0 => Ok(()),
        lanes => stream.launch([lanes, tensor.pixels()], zero_lanes(y, tensor.as_matrix(), tensor.channels as u32)),
    }
}

#[kernel]
fn zero_lanes<T: Scalar>(thread: Thread, y: &mut [T], image: Image<true, true, ANY_LANES>, first: u32) {
    y[image.place(image.row(0, thread.y() as u32), image.column(0, first + thread.x() as u32)).0] = T::ZERO;
}
