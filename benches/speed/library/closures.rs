//! A map and a fused sum that take closures.

use super::LEN;
use crate::language::random_floats;
use crate::natural::compare_forms;
use crate::ops::{Baseline, Problem, check_sum, with_scratch};
use crate::vendor::Vendor;
use crate::{Bench, random, timing::Times};
use ambidex::prelude::*;
use anyhow::Result;

#[kernel]
fn multiply_add(thread: Thread, a: &[f32], b: &[f32], d: &[f32], y: &mut [f32]) {
    let i = thread.index();
    y[i] = a[i] * b[i] + d[i];
}

pub fn map_three(bench: &Bench) -> Result<Times> {
    let (stream, len) = (bench.device.stream()?, bench.scaled(LEN));
    let [a, b, d] = [1, 2, 3].map(|seed| random(len, seed, |generator| generator.f32()));
    let expected: Vec<_> = (0..len).map(|i| a[i] * b[i] + d[i]).collect();
    let (a, b, d) = (&stream.upload(&a)?, &stream.upload(&b)?, &stream.upload(&d)?);
    compare_forms(
        bench,
        &|stream, y| ops::map(stream, (a, b, d), y, device_fn!(|a: f32, b: f32, d: f32| a * b + d)),
        &|stream, y| stream.launch(len, multiply_add(a, b, d, y)),
        &expected,
    )
}

pub struct SumOfSquares([Vec<f32>; 1]);

impl Problem for SumOfSquares {
    type Input = f32;
    type Output = f32;
    const SIZE: usize = LEN;
    const OPERATIONS: usize = 60;

    fn new(len: usize) -> Self {
        Self([random_floats(len)])
    }

    fn inputs(&self) -> &[Vec<f32>] {
        &self.0
    }

    fn output_len(&self) -> usize {
        1
    }

    fn ours(&self, stream: &Stream, inputs: &[Buffer<f32>], sum: &mut Slice<f32>) -> ambidex::Result<()> {
        ops::map_sum_into(stream, &inputs[0], sum, device_fn!(|x: f32| x * x))
    }

    fn baseline<'a>(&self, vendor: &'a Vendor) -> Result<Baseline<'a>> {
        // SAFETY: the buffers have this problem's sizes, and the scratch memory the one that CUB gave.
        with_scratch(vendor, self.0[0].len(), |scratch, bytes, x, sum, len| unsafe {
            vendor.sum_of_squares(scratch, bytes, x, *sum, len)
        })
    }

    fn check(&self, sum: &[f32]) -> Result<()> {
        check_sum(sum[0], &self.0[0], |x| x * x)
    }
}
