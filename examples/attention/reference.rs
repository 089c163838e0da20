//! The same block in plain Rust, in `f32`.

use crate::{Block, HEAD, Linear, WIDTH};
use ambidex::prelude::*;
use anyhow::Result;
use std::f32::consts::FRAC_1_SQRT_2;

type Rows = Vec<Vec<f32>>;

pub fn run(stream: &Stream, block: &Block, x: &Slice<bf16>) -> Result<Vec<f32>> {
    let x = rows(stream, x, WIDTH)?;
    let qkv = linear(stream, &block.to_qkv, &layer_norm(&x))?;
    let x = add(x, linear(stream, &block.from_heads, &attend(&qkv))?);
    let mut hidden = linear(stream, &block.expand, &layer_norm(&x))?;
    hidden.iter_mut().flatten().for_each(|x| *x *= 0.5 * libm::erfcf(-*x * FRAC_1_SQRT_2));
    Ok(add(x, linear(stream, &block.contract, &hidden)?).concat())
}

fn rows(stream: &Stream, x: &Slice<bf16>, width: usize) -> Result<Rows> {
    Ok(stream.download(x)?.chunks(width).map(|row| row.iter().map(|x| x.to_f32()).collect()).collect())
}

/// `start`, and each row times its factor.
fn mix<'a>(mut start: Vec<f32>, factors: &[f32], rows: impl Iterator<Item = &'a [f32]>) -> Vec<f32> {
    for (factor, row) in factors.iter().zip(rows) {
        start.iter_mut().zip(row).for_each(|(sum, x)| *sum += factor * x);
    }
    start
}

fn linear(stream: &Stream, layer: &Linear, x: &Rows) -> Result<Rows> {
    let (weights, bias) = (rows(stream, &layer.weights, layer.bias.len())?, rows(stream, &layer.bias, 1)?.concat());
    Ok(x.iter().map(|row| mix(bias.clone(), row, weights.iter().map(Vec::as_slice))).collect())
}

fn add(x: Rows, y: Rows) -> Rows {
    x.iter().zip(y).map(|(x, y)| x.iter().zip(y).map(|(x, y)| x + y).collect()).collect()
}

fn layer_norm(x: &Rows) -> Rows {
    let of_row = |row: &Vec<f32>| {
        let mean = row.iter().sum::<f32>() / WIDTH as f32;
        let variance = row.iter().map(|x| (x - mean).powi(2)).sum::<f32>() / WIDTH as f32;
        row.iter().map(|x| (x - mean) / (variance + 1e-5).sqrt()).collect()
    };
    x.iter().map(of_row).collect()
}

fn attend(qkv: &Rows) -> Rows {
    let each_token = |start: usize| qkv.iter().map(move |row| &row[start..start + HEAD]);
    let of_head = |query: &[f32], head: usize| {
        let score = |key: &[f32]| query.iter().zip(key).map(|(q, k)| q * k).sum::<f32>() / (HEAD as f32).sqrt();
        let weights: Vec<_> = each_token(WIDTH + head).map(|key| score(key).exp()).collect();
        let total: f32 = weights.iter().sum();
        mix(vec![0.0; HEAD], &weights, each_token(2 * WIDTH + head)).into_iter().map(move |x| x / total)
    };
    qkv.iter().map(|row| (0..WIDTH).step_by(HEAD).flat_map(|head| of_head(&row[head..], head)).collect()).collect()
}
