//! The root mean square of the error, against `rustfft` in `f64`.

use crate::reference;
use crate::support::ops::is_fast;
use crate::support::{ensure_none, is_light, skip_without_f64};
use crate::transforms::{Kind, Problem, with_kinds};
use ambidex::prelude::*;
use anyhow::{Context, Result, ensure};
use rustfft::FftNum;

cases![short_f32, short_f64, long_f32, long_f64, shapes_f32, shapes_f64, there_and_back_in_f64];

/// What is allowed however small `rustfft`'s error is, in `EPSILON`s. In `f64` the difference is mostly the reference's own
/// error, so `there_and_back_in_f64` holds that precision to more.
fn floor<T>() -> f64 {
    if size_of::<T>() == 8 { 12.0 } else { 1.0 }
}

fn relative_error<T: Float>(actual: &[T], exact: &[f64]) -> f64 {
    assert_eq!(actual.len(), exact.len());
    let errors: f64 = actual.iter().zip(exact).map(|(&actual, exact)| (actual.cast::<f64>() - exact).powi(2)).sum();
    (errors / exact.iter().map(|exact| exact * exact).sum::<f64>()).sqrt()
}

fn check<T: Float + FftNum>(device: &Device, shapes: &[Vec<usize>]) -> Result<()> {
    let (stream, mut problems) = (device.stream()?, Vec::new());
    for (shape, kind) in with_kinds(shapes, is_fast()) {
        // Enough elements for the errors to be near their mean.
        let problem = Problem { kind, shape, batch: 300_usize.div_ceil(shape.iter().product()) };
        let input = problem.random_input::<T>();
        let exact = reference::transform(problem, &input.iter().map(|&x| x.cast()).collect::<Vec<f64>>());
        let ours = relative_error(&problem.run(&stream, &input, 2).with_context(|| format!("{problem:?}"))?, &exact);
        let theirs = relative_error(&reference::transform(problem, &input), &exact);
        if ours.is_nan() || ours > (2.0 * theirs).max(floor::<T>() * T::EPSILON.cast::<f64>()) {
            problems.push(format!("{problem:?}: the error is {ours:e}, and rustfft's {theirs:e}"));
        }
    }
    ensure_none(&problems)
}

fn short<T: Float + FftNum>(device: &Device) -> Result<()> {
    let lengths: Vec<_> = (1..=512).step_by(if is_light() { 23 } else { 1 }).map(|len| vec![len]).collect();
    check::<T>(device, &lengths)
}

fn long<T: Float + FftNum>(device: &Device) -> Result<()> {
    let mut lengths = vec![1000, 1009, 1024, 1521, 2048, 2053, 2187, 3050, 3125, 61 * 61, 4096, 4099, 8192, 2 * 4099];
    if is_fast() {
        lengths.extend([
            65_537,
            29 * 29 * 29,
            1 << 16,
            1_000_000,
            1_000_003,
            3 << 20,
            1 << 21,
            3_usize.pow(13),
            1 << 24,
        ]);
    }
    check::<T>(device, &lengths.into_iter().map(|len| vec![len]).collect::<Vec<_>>())
}

fn shapes<T: Float + FftNum>(device: &Device) -> Result<()> {
    let mut shapes = vec![vec![1, 1], vec![5, 1], vec![1, 1, 6], vec![1100, 4], vec![521, 5], vec![2, 2048, 2]];
    let (mut random, (count, sides)) =
        (fastrand::Rng::with_seed(1), if is_fast() { (40, [700, 90]) } else { (6, [80, 20]) });
    for (axes, side) in [2, 3].into_iter().zip(sides) {
        shapes.extend((0..count).map(|_| (0..axes).map(|_| random.usize(1..side)).collect()));
    }
    if is_fast() {
        shapes.extend([vec![2048, 2048], vec![128, 128, 128], vec![1080, 1920]]);
    }
    check::<T>(device, &shapes)
}

fn short_f32(device: &Device) -> Result<()> {
    short::<f32>(device)
}

fn short_f64(device: &Device) -> Result<()> {
    skip_without_f64(device).and_then(|()| short::<f64>(device))
}

fn long_f32(device: &Device) -> Result<()> {
    long::<f32>(device)
}

fn long_f64(device: &Device) -> Result<()> {
    skip_without_f64(device).and_then(|()| long::<f64>(device))
}

fn shapes_f32(device: &Device) -> Result<()> {
    shapes::<f32>(device)
}

fn shapes_f64(device: &Device) -> Result<()> {
    skip_without_f64(device).and_then(|()| shapes::<f64>(device))
}

fn there_and_back_in_f64(device: &Device) -> Result<()> {
    skip_without_f64(device)?;
    for len in [17, 67, 143, 512, 1000, 1009, 61 * 61, 4099, 8192] {
        let forward = Problem { kind: Kind::Forward, shape: &[len], batch: 300_usize.div_ceil(len) };
        let (inverse, stream) = (Problem { kind: Kind::Inverse, ..forward }, device.stream()?);
        let input = forward.random_input::<f64>();
        let ours = relative_error(&inverse.run(&stream, &forward.run(&stream, &input, 0)?, 0)?, &input);
        let theirs = relative_error(&reference::transform(inverse, &reference::transform(forward, &input)), &input);
        ensure!(ours <= 2.0 * theirs, "{len}: the error is {ours:e}, and rustfft's {theirs:e}");
    }
    Ok(())
}
