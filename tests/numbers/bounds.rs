//! The inexact functions keep to their documented errors.

use super::edges::Operand;
use crate::support::{ensure_none, output, skip_without_f64};
use ambidex::prelude::*;
use anyhow::Result;
use fastrand::Rng;

cases![of_f16, of_bf16, of_f32, of_f64];

const RANDOM_INPUTS: usize = 4000;

struct Function {
    text: &'static str,
    /// In units in the last place, given the operands.
    bound: fn(f64, f64) -> f64,
    reference: fn(f64, f64) -> f64,
}

/// A row gives the bound, the call, and after `=>` the reference, if Rust's own `f64` method is too rough to be one.
macro_rules! functions {
    (|$a:ident, $b:ident| $($bound:expr, $call:expr $(=> $reference:expr)?;)*) => {
        const COUNT: usize = [$(stringify!($call)),*].len();

        #[allow(unused_variables)]
        const FUNCTIONS: [Function; COUNT] = [$(Function {
            text: stringify!($call),
            bound: |$a, $b| $bound,
            reference: |$a, $b| functions!(@first $($reference,)? $call),
        }),*];

        #[kernel]
        fn evaluate<T: Float>(thread: Thread, inputs: &[[T; 2]], out: &mut [[T; COUNT]]) {
            let [$a, $b] = inputs[thread.index()];
            out[thread.index()] = [$($call),*];
        }
    };
    (@first $first:expr $(, $second:expr)?) => { $first };
}

functions! { |a, b|
    2.0, a.cbrt(); 2.0, a.ln_1p();
    3.0, a.exp(); 3.0, a.exp2(); 3.0, a.exp_m1(); 3.0, a.ln(); 3.0, a.log2(); 3.0, a.log10();
    4.0, a.sin(); 4.0, a.cos(); 4.0, a.sin_cos().0; 4.0, a.sin_cos().1; 4.0, a.asin(); 4.0, a.acos();
    4.0, a.sinh(); 4.0, a.cosh(); 4.0, a.asinh() => libm::asinh(a); 4.0, a.acosh() => acosh(a); 4.0, a.hypot(b);
    5.0, a.tan(); 5.0, a.atan(); 5.0, a.tanh(); 5.0, a.atanh() => libm::atanh(a);
    6.0, a.atan2(b);
    13.0, a.log(b);
    16.0, a.powf(b);
    exponent(b).abs().into(), a.powi(exponent(b)) => a.powf(exponent(b).into());
}

#[device]
fn exponent<T: Float>(operand: T) -> i32 {
    operand.cast::<i32>() % 40
}

fn acosh(x: f64) -> f64 {
    if x < 1.0 { f64::NAN } else { libm::acosh(x) }
}

/// How a type is measured.
struct Format {
    digits: u32,
    least_normal: f64,
    /// Turns a function's bound into this type's.
    allowed: fn(f64) -> f64,
}

fn of_f16(device: &Device) -> Result<()> {
    let least_normal = f16::MIN_POSITIVE.into();
    check::<f16>(device, &Format { digits: f16::MANTISSA_DIGITS, least_normal, allowed: |_| 1.0 })
}

fn of_bf16(device: &Device) -> Result<()> {
    let least_normal = bf16::MIN_POSITIVE.into();
    check::<bf16>(device, &Format { digits: bf16::MANTISSA_DIGITS, least_normal, allowed: |_| 1.0 })
}

fn of_f32(device: &Device) -> Result<()> {
    let least_normal = f32::MIN_POSITIVE.into();
    check::<f32>(device, &Format { digits: f32::MANTISSA_DIGITS, least_normal, allowed: |bound| bound })
}

fn of_f64(device: &Device) -> Result<()> {
    skip_without_f64(device)?;
    // The reference is no wider, and has up to 2 units of error of its own.
    let allowed = |bound| bound + 2.0;
    check::<f64>(device, &Format { digits: f64::MANTISSA_DIGITS, least_normal: f64::MIN_POSITIVE, allowed })
}

fn check<T: Float + Operand>(device: &Device, format: &Format) -> Result<()> {
    let inputs = inputs::<T>();
    let results = output(device, inputs.len(), |stream, out| {
        stream.launch(inputs.len(), evaluate::<T>(&stream.upload(&inputs)?, out))
    })?;
    let mut problems = Vec::new();
    for (column, function) in FUNCTIONS.iter().enumerate() {
        let beyond = inputs.iter().zip(&results).filter_map(|(input, row)| {
            let ([a, b], actual) = (input.map(T::cast::<f64>), row[column].cast());
            if function.text.contains("powi") && !format.is_normal::<T>(a.powi(exponent(b).abs())) {
                return None;
            }
            let truth = (function.reference)(a, b);
            let error = format.error::<T>(actual, truth);
            (error > (format.allowed)((function.bound)(a, b))).then_some((error, a, b, actual, truth))
        });
        let beyond: Vec<_> = beyond.collect();
        if let Some((error, a, b, actual, truth)) = beyond.iter().max_by(|left, right| left.0.total_cmp(&right.0)) {
            let (text, count) = (function.text, beyond.len());
            problems.push(format!("`{text}` {count} times, by {error:.1} at {a:?}, {b:?}: {actual:?} for {truth:?}"));
        }
    }
    ensure_none(&problems)
}

fn inputs<T: Float + Operand>() -> Vec<[T; 2]> {
    let (edges, rng) = (T::edges(), &mut Rng::with_seed(1));
    let mut inputs: Vec<_> = edges.iter().flat_map(|&a| edges.iter().map(move |&b| [a, b])).collect();
    for _ in 0..RANDOM_INPUTS {
        // Logarithms and inverse functions lose their digits next to one.
        let near_one = (1.0 + (rng.f64() - 0.5) * 2_f64.powi(-rng.i32(0..24))).cast::<T>();
        inputs.push([T::random(rng), T::random(rng)]);
        inputs.push([if rng.bool() { near_one } else { -near_one }, T::random(rng)]);
    }
    inputs
}

impl Format {
    /// `powi` has its bound only while the power that it multiplies up is normal.
    fn is_normal<T: Float>(&self, value: f64) -> bool {
        (self.least_normal..T::MAX.cast()).contains(&value.abs())
    }

    /// In units in the last place of `truth`. A NaN, an infinity or the sign of a zero is right or infinitely wrong.
    fn error<T: Float>(&self, actual: f64, truth: f64) -> f64 {
        if actual.is_nan() || !truth.is_finite() || (actual == 0.0 && truth == 0.0) {
            let same = actual.to_bits() == truth.to_bits() || (actual.is_nan() && truth.is_nan());
            return if same { 0.0 } else { f64::INFINITY };
        }
        // An overflow counts as the largest finite value, so that a result next to it may round either way.
        let largest = T::MAX.cast::<f64>();
        let (actual, truth) = (actual.clamp(-largest, largest), truth.clamp(-largest, largest));
        let binade = f64::from_bits(truth.abs().max(self.least_normal).to_bits() & f64::INFINITY.to_bits());
        (actual - truth).abs() / binade * 2_f64.powi(self.digits as i32 - 1)
    }
}
