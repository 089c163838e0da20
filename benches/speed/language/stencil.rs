//! A 5-point stencil, bound by memory, with a check on each of its computed indices.

use super::{Baseline, c_kernel, compare, random_floats};
use crate::{Bench, timing::Times};
use ambidex::prelude::*;
use anyhow::Result;

#[device]
pub fn smoothed(from: &[f32], [x, y]: [usize; 2], [width, height]: [usize; 2]) -> f32 {
    let i = y * width + x;
    if x == 0 || y == 0 || x == width - 1 || y == height - 1 {
        from[i]
    } else {
        0.2 * (from[i] + from[i - 1] + from[i + 1] + from[i - width] + from[i + width])
    }
}

#[kernel]
pub fn stencil(thread: Thread, to: &mut [f32], from: &[f32], width: usize, height: usize) {
    to[thread.index()] = smoothed(from, [thread.x(), thread.y()], [width, height]);
}

pub fn time(bench: &Bench) -> Result<Times> {
    let (width, height) = (8192, bench.scaled(8192));
    let from = random_floats(width * height);
    let (our_from, raw_from) = (bench.device.stream()?.upload(&from)?, bench.raw.buffer_from(&from)?);
    let baseline = Baseline {
        source: c_kernel!(
            c"stencil",
            "KERNEL stencil(GLOBAL float* RESTRICT to, GLOBAL const float* RESTRICT from, int width, int height) {
                int x = X, y = Y, i = y * width + x;
                if (x == 0 || y == 0 || x == width - 1 || y == height - 1) to[i] = from[i];
                else to[i] = 0.2f * (from[i] + from[i - 1] + from[i + 1] + from[i - width] + from[i + width]);
            }"
        ),
        groups: [width / 128, height / 2, 1],
        group_size: [128, 2, 1],
        inputs: &[raw_from.argument(), &(width as i32).to_ne_bytes(), &(height as i32).to_ne_bytes()],
    };
    let ours =
        |stream: &Stream, to: &mut Buffer<f32>| stream.launch([width, height], stencil(to, &our_from, width, height));
    let is_right = |to: &[f32]| {
        to.iter().enumerate().all(|(i, to)| *to == smoothed(&from, [i % width, i / width], [width, height]))
    };
    compare(bench, (from.len(), 20), ours, &baseline, is_right)
}
