//! Each function keeps to its documented error.

use crate::functions::{COUNT, FUNCTIONS, evaluate, inputs, least_normal, references};
use crate::support::ops::is_fast;
use crate::support::{ensure_none, output, skip_unless};
use ambidex::prelude::*;
use anyhow::{Context, Result, ensure};

cases![of_every_f32; no_device: of_f32, of_f64, of_16_bits, of_f64_beside_multiple_precision];

/// In units in the last place of `truth`. A NaN, an infinity or the sign of a zero is right or infinitely wrong.
#[device]
fn error<T: Float>(actual: T, truth: f64) -> f64 {
    let actual = actual.cast::<f64>();
    if actual.is_nan() || !truth.is_finite() || (actual == 0.0 && truth == 0.0) {
        let is_same = actual.to_bits() == truth.to_bits() || (actual.is_nan() && truth.is_nan());
        return if is_same { 0.0 } else { f64::INFINITY };
    }
    // An overflow counts as the largest finite value, so that a result next to it may round either way.
    let largest = T::MAX.cast::<f64>();
    let (actual, truth) = (actual.clamp(-largest, largest), truth.clamp(-largest, largest));
    (actual - truth).abs() / last_place::<T>(truth)
}

#[device]
fn last_place<T: Float>(value: f64) -> f64 {
    f64::from_bits(value.abs().max(least_normal::<T>().cast()).to_bits() & f64::INFINITY.to_bits())
        * T::EPSILON.cast::<f64>()
}

/// The greatest error of a function so far, and its arguments.
#[derive(Clone, Copy, Default, Element)]
#[repr(C)]
struct Worst {
    error: f64,
    at: [f64; 2],
}

#[device]
impl Worst {
    fn note(&mut self, error: f64, at: [f64; 2]) {
        if error > self.error {
            *self = Self { error, at };
        }
    }
}

fn ensure_within(title: &str, worst: [Worst; COUNT], allowed: fn(f64) -> f64) -> Result<()> {
    let each = || FUNCTIONS.iter().zip(worst);
    let errors: Vec<_> = each().map(|(function, worst)| format!("{} {:.2}", function.name, worst.error)).collect();
    println!("{title}: {}", errors.join(", "));
    let beyond = each().filter(|(function, worst)| worst.error > allowed(function.bound));
    ensure_none(&Vec::from_iter(
        beyond.map(|(function, Worst { error, at })| format!("{}{at:?}: {error}", function.name)),
    ))
}

fn beside_the_host<T: Float>(allowed: fn(f64) -> f64) -> Result<()> {
    let mut worst = [Worst::default(); COUNT];
    for input in inputs::<T>(if is_fast() { 3_000_000 } else { 30_000 }) {
        let [a, b] = input.map(T::cast::<f64>);
        for ((worst, function), actual) in worst.iter_mut().zip(&FUNCTIONS).zip(evaluate(input)) {
            worst.note(error(actual, (function.reference)(a, b)), [a, b]);
        }
    }
    ensure_within(std::any::type_name::<T>(), worst, allowed)
}

fn of_f32() -> Result<()> {
    beside_the_host::<f32>(|bound| bound)
}

/// The reference is no wider, and has up to 2 units of error of its own.
fn of_f64() -> Result<()> {
    beside_the_host::<f64>(|bound| bound + 2.0)
}

fn of_16_bits() -> Result<()> {
    beside_the_host::<f16>(|_| 0.51)?;
    beside_the_host::<bf16>(|_| 0.51)
}

fn of_f64_beside_multiple_precision() -> Result<()> {
    let mut worst = [Worst::default(); COUNT];
    for line in include_str!("f64.txt").lines().filter(|line| !line.starts_with('#')) {
        let (name, numbers) = line.split_once(' ').context(line)?;
        let numbers = numbers.split(' ').map(str::parse).collect::<Result<Vec<f64>, _>>()?;
        let (&[.., nearest, excess], at) = (&numbers[..], [numbers[0], numbers[1]]) else { anyhow::bail!(line) };
        let column = FUNCTIONS.iter().position(|function| function.name == name).context(line)?;
        let error = (evaluate(at)[column] - nearest) / last_place::<f64>(nearest) - excess;
        worst[column].note(if error.is_nan() { f64::INFINITY } else { error.abs() }, at);
    }
    ensure!(worst.iter().all(|worst| worst.error > 0.0), "a function has no samples");
    ensure_within("f64 beside mpmath", worst, |bound| bound)
}

const THREADS: usize = 1 << 16;

/// The second argument is a scrambling of the first, and half of the time of a size that keeps a power finite.
#[kernel]
fn sweep(thread: Thread, step: usize, worst: &mut [[Worst; COUNT]]) {
    for bits in (thread.index() * step..1 << 32).step_by(THREADS * step) {
        let (a, other) = (f32::from_bits(bits as u32), (bits as u32).wrapping_mul(0x9e37_79b9));
        let b = if bits % 2 == 0 { f32::from_bits(other) } else { other as i32 as f32 / 1.4e7 / a.abs().log2() };
        let (actual, truth) = (evaluate([a, b]), references([a.into(), b.into()]));
        for column in 0..COUNT {
            worst[thread.index()][column].note(error(actual[column], truth[column]), [a.into(), b.into()]);
        }
    }
}

/// All of them on a GPU, in an optimized build. Otherwise it takes evenly spaced ones.
fn of_every_f32(device: &Device) -> Result<()> {
    skip_unless(device.info().capabilities().f64, "the reference needs f64")?;
    let step = if !is_fast() {
        40_009
    } else if device.info().kind().is_gpu() {
        1
    } else {
        211
    };
    let rows = output(device, THREADS, |stream, worst| stream.launch(THREADS, sweep(step, worst)))?;
    let mut worst = [Worst::default(); COUNT];
    for row in rows {
        worst.iter_mut().zip(row).for_each(|(worst, Worst { error, at })| worst.note(error, at));
    }
    ensure_within(&format!("{}: one f32 in {step}", device.info().id()), worst, |bound| bound)
}
