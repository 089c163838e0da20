//! One transformer block in `bf16`: attention with its heads in strided products, and a feed-forward layer with fused bias
//! and GELU. The result is checked against plain Rust.

mod reference;
mod rows;

use ambidex::ops::Matmul;
use ambidex::prelude::*;
use anyhow::{Result, ensure};
use rows::{GROUP, layer_norm, softmax};
use std::io::{self, Write};

const TOKENS: usize = 96;
const HEADS: usize = 4;
const HEAD: usize = 32;
const WIDTH: usize = HEADS * HEAD;
const HIDDEN: usize = 4 * WIDTH;

/// `x * weights + bias`, with a row of weights for each input.
struct Linear {
    weights: Buffer<bf16>,
    bias: Buffer<bf16>,
}

impl Linear {
    fn random(stream: &Stream, [inputs, outputs]: [usize; 2], seed: u64) -> Result<Self> {
        let scale = (inputs as f32).sqrt().recip();
        Ok(Self { weights: normal(stream, inputs * outputs, scale, seed)?, bias: normal(stream, outputs, 0.1, !seed)? })
    }

    fn run(&self, stream: &Stream, x: &Slice<bf16>, y: &mut Slice<bf16>, options: fn(Matmul) -> Matmul) -> Result<()> {
        let product = options(Matmul::new(TOKENS, x.len() / TOKENS, self.bias.len()));
        Ok(product.run_with_bias(stream, x, &self.weights, &self.bias, y)?)
    }
}

fn normal(stream: &Stream, len: usize, scale: f32, seed: u64) -> Result<Buffer<bf16>> {
    let mut x = stream.device().zeros(len)?;
    ops::fill_normal(stream, &mut x, seed)?;
    ops::update(stream, &mut x, device_fn!(|x: bf16| bf16::from_f32(x.to_f32() * scale)))?;
    Ok(x)
}

struct Block {
    to_qkv: Linear,
    from_heads: Linear,
    expand: Linear,
    contract: Linear,
}

impl Block {
    /// A `beta` of 1 adds a layer's output to `x`, which is the residual connection.
    fn run(&self, stream: &Stream, x: &mut Slice<bf16>) -> Result<()> {
        let zeros = |width| stream.device().zeros::<bf16>(TOKENS * width);
        let (mut normed, mut qkv, mut hidden) = (zeros(WIDTH)?, zeros(3 * WIDTH)?, zeros(HIDDEN)?);

        stream.launch(TOKENS * GROUP, layer_norm(x, WIDTH, &mut normed))?;
        self.to_qkv.run(stream, &normed, &mut qkv, |product| product)?;
        self.from_heads.run(stream, &attend(stream, &qkv)?, x, |product| product.beta(1.0))?;

        stream.launch(TOKENS * GROUP, layer_norm(x, WIDTH, &mut normed))?;
        self.expand.run(stream, &normed, &mut hidden, Matmul::gelu)?;
        self.contract.run(stream, &hidden, x, |product| product.beta(1.0))
    }
}

/// Each token's row has its queries, keys and values side by side, and within those its heads. Nothing is rearranged.
fn attend(stream: &Stream, qkv: &Slice<bf16>) -> Result<Buffer<bf16>> {
    let (device, square) = (stream.device(), TOKENS * TOKENS);
    let (mut scores, mut weights) = (device.zeros::<f32>(HEADS * square)?, device.zeros(HEADS * square)?);
    let mut mixed = device.zeros(TOKENS * WIDTH)?;

    Matmul::new(TOKENS, HEAD, TOKENS)
        .transpose_b()
        .batch(HEADS)
        .row_strides([3 * WIDTH, 3 * WIDTH, TOKENS])
        .batch_strides([HEAD, HEAD, square])
        .alpha((HEAD as f64).sqrt().recip())
        .run(stream, qkv, &qkv.slice(WIDTH..)?, &mut scores)?;
    stream.launch(HEADS * TOKENS * GROUP, softmax(&scores, TOKENS, &mut weights))?;
    Matmul::new(TOKENS, TOKENS, HEAD)
        .batch(HEADS)
        .row_strides([TOKENS, 3 * WIDTH, WIDTH])
        .batch_strides([square, HEAD, HEAD])
        .run(stream, &weights, &qkv.slice(2 * WIDTH..)?, &mut mixed)?;
    Ok(mixed)
}

fn main() -> Result<()> {
    let stream = &Device::open_default()?.stream()?;
    writeln!(io::stdout(), "{}", stream.device().info())?;

    let block = Block {
        to_qkv: Linear::random(stream, [WIDTH, 3 * WIDTH], 1)?,
        from_heads: Linear::random(stream, [WIDTH, WIDTH], 2)?,
        expand: Linear::random(stream, [WIDTH, HIDDEN], 3)?,
        contract: Linear::random(stream, [HIDDEN, WIDTH], 4)?,
    };
    let mut x = normal(stream, TOKENS * WIDTH, 1.0, 5)?;
    let expected = reference::run(stream, &block, &x)?;
    block.run(stream, &mut x)?;

    let error = |(found, expected): (bf16, &f32)| (found.to_f32() - expected).abs() / expected.abs().max(1.0);
    let worst = stream.download(&x)?.into_iter().zip(&expected).map(error).max_by(f32::total_cmp).unwrap_or(0.0);
    writeln!(io::stdout(), "{TOKENS} tokens, {HEADS} heads: within {worst:.4} of plain Rust in f32")?;
    // Each layer rounds to the 8 bits of a `bf16`.
    ensure!(worst < 0.03, "that is too far");
    Ok(())
}
