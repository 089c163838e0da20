//! `a = b + s * c`, bound by memory.

use super::{Baseline, c_kernel, compare, random_floats};
use crate::Bench;
use crate::timing::{self, Times};
use ambidex::prelude::*;
use anyhow::{Result, ensure};
use rayon::prelude::*;

pub const LEN: usize = 1 << 26;
pub const SCALE: f32 = 1.5;

#[kernel]
pub fn triad(thread: Thread, a: &mut [f32], b: &[f32], c: &[f32], scale: f32) {
    let i = thread.index();
    a[i] = b[i] + scale * c[i];
}

pub fn is_triad(a: &[f32], b: &[f32], c: &[f32]) -> bool {
    a.iter().zip(b).zip(c).all(|((a, b), c)| *a == b + SCALE * c)
}

pub fn time(bench: &Bench) -> Result<Times> {
    let len = bench.scaled(LEN);
    let (data, upload) = (random_floats(2 * len), bench.device.stream()?);
    let (b, c) = data.split_at(len);
    let (our_b, our_c) = (upload.upload(b)?, upload.upload(c)?);
    let (raw_b, raw_c) = (bench.raw.buffer_from(b)?, bench.raw.buffer_from(c)?);
    let baseline = Baseline {
        source: c_kernel!(
            c"triad",
            "KERNEL triad(GLOBAL float* RESTRICT a, GLOBAL const float* RESTRICT b, GLOBAL const float* RESTRICT c, float s) {
                unsigned i = X;
                a[i] = b[i] + s * c[i];
            }"
        ),
        groups: [len / 256, 1, 1],
        group_size: [256, 1, 1],
        inputs: &[raw_b.argument(), raw_c.argument(), &SCALE.to_ne_bytes()],
    };
    let ours = |stream: &Stream, a: &mut Buffer<f32>| stream.launch(len, triad(a, &our_b, &our_c, SCALE));
    compare(bench, (len, 20), ours, &baseline, |a| is_triad(a, b, c))
}

/// The same kernel on the host backend, beside a `rayon` loop.
pub fn on_host(device: &Device, quick: bool) -> Result<Times> {
    let len = if quick { LEN / 64 } else { LEN };
    let (data, stream) = (random_floats(2 * len), device.stream()?);
    let (b, c) = data.split_at(len);
    let (mut our_a, our_b, our_c) = (device.zeros(len)?, stream.upload(b)?, stream.upload(c)?);
    let mut a = vec![0.0; len];
    let times = timing::alternate(
        if quick { 1 } else { 15 },
        |turn| {
            turn.time(1, || {
                stream.launch(len, triad(&mut our_a, &our_b, &our_c, SCALE))?;
                Ok(stream.synchronize()?)
            })
        },
        |turn| {
            turn.time(1, || {
                a.par_iter_mut().zip(b).zip(c).for_each(|((a, b), c)| *a = b + SCALE * c);
                Ok(())
            })
        },
    )?;
    ensure!(is_triad(&a, b, c) && stream.download(&our_a)? == a, "the results are wrong");
    Ok(times)
}
