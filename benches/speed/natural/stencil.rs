//! The stencil on views, beside the same on slices.

use crate::language::{random_floats, stencil};
use crate::{Bench, timing::Times};
use ambidex::prelude::*;
use anyhow::Result;

#[kernel]
fn on_views(thread: Thread, mut to: ArrayViewMut<f32, 2>, from: ArrayView<f32, 2>) {
    let ([y, x], [height, width]) = ([thread.y(), thread.x()], from.shape());
    to[[y, x]] = if x == 0 || y == 0 || x == width - 1 || y == height - 1 {
        from[[y, x]]
    } else {
        0.2 * (from[[y, x]] + from[[y, x - 1]] + from[[y, x + 1]] + from[[y - 1, x]] + from[[y + 1, x]])
    };
}

pub fn time(bench: &Bench) -> Result<Times> {
    let (width, height) = (8192, bench.scaled(8192));
    let from = random_floats(width * height);
    let smoothed = |at| stencil::smoothed(&from, [at % width, at / width], [width, height]);
    let (expected, from): (Vec<_>, _) =
        ((0..from.len()).map(smoothed).collect(), bench.device.stream()?.upload(&from)?);
    super::compare_forms(
        bench,
        &|stream, to| {
            stream.launch([width, height], on_views(to.array_mut([height, width])?, from.array([height, width])?))
        },
        &|stream, to| stream.launch([width, height], stencil::stencil(to, &from, width, height)),
        &expected,
    )
}
