//! A kernel gives the bits that plain host code does.

use crate::functions::{COUNT, FUNCTIONS, evaluate, inputs};
use crate::support::disguise::lacking;
use crate::support::{ensure_none, output, scaled, skip_without_f64};
use ambidex::math;
use ambidex::prelude::*;
use anyhow::{Result, ensure};

cases![of_f32_without_f64, of_f64; no_device: sin_cos_is_sin_and_cos];

#[kernel]
fn evaluate_each<T: Float>(thread: Thread, inputs: &[[T; 2]], out: &mut [[T; COUNT]]) {
    out[thread.index()] = evaluate(inputs[thread.index()]);
}

fn bits<T: Float>(x: T) -> Option<u64> {
    (!x.is_nan()).then(|| x.cast::<f64>().to_bits())
}

fn compare<T: Float>(device: &Device) -> Result<()> {
    let inputs = inputs::<T>(scaled(16_000));
    let rows = output(device, inputs.len(), |stream, out| {
        stream.launch(inputs.len(), evaluate_each::<T>(&stream.upload(&inputs)?, out))
    })?;
    let expected: Vec<_> = inputs.iter().copied().map(evaluate).collect();
    let first_difference = |column: usize| {
        let at = (0..rows.len()).find(|&at| bits(rows[at][column]) != bits(expected[at][column]))?;
        Some(format!(
            "{}{:?} is {:?}, not {:?}",
            FUNCTIONS[column].name, inputs[at], rows[at][column], expected[at][column]
        ))
    };
    ensure_none(&(0..COUNT).filter_map(first_difference).collect::<Vec<_>>())
}

fn of_f32_without_f64(device: &Device) -> Result<()> {
    compare::<f32>(&lacking(device, |has| has.f64 = false)?)
}

fn of_f64(device: &Device) -> Result<()> {
    skip_without_f64(device)?;
    compare::<f64>(device)
}

fn sin_cos_is_sin_and_cos() -> Result<()> {
    for [x, _] in inputs::<f32>(1000) {
        ensure!(<[_; 2]>::from(math::sin_cos(x)).map(bits) == [math::sin(x), math::cos(x)].map(bits), "at {x}");
    }
    Ok(())
}
