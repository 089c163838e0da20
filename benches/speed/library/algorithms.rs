//! A histogram, runs and the greatest keys, whose baseline is CUB. With `ARE_EQUAL`, all the keys are the same.

use super::LEN;
use crate::ops::{Baseline, Problem, with_scratch};
use crate::random;
use crate::vendor::Vendor;
use ambidex::prelude::*;
use anyhow::{Result, ensure};

const BINS: usize = 1024;
const BIN_WIDTH: u32 = 1 << 20;

pub struct Histogram<const ARE_EQUAL: bool = false>([Vec<u32>; 1]);

impl<const ARE_EQUAL: bool> Problem for Histogram<ARE_EQUAL> {
    type Input = u32;
    type Output = u32;
    const SIZE: usize = LEN;
    const OPERATIONS: usize = 40;

    fn new(len: usize) -> Self {
        Self([random(len, 1, |generator| if ARE_EQUAL { 7 } else { generator.u32(..BINS as u32 * BIN_WIDTH) })])
    }

    fn inputs(&self) -> &[Vec<u32>] {
        &self.0
    }

    fn output_len(&self) -> usize {
        BINS
    }

    fn ours(&self, stream: &Stream, inputs: &[Buffer<u32>], counts: &mut Slice<u32>) -> ambidex::Result<()> {
        // It is captured, since CUB too learns it at run time.
        let width = BIN_WIDTH;
        ops::histogram(stream, &inputs[0], counts, device_fn!(|x: u32| x / width))
    }

    fn baseline<'a>(&self, vendor: &'a Vendor) -> Result<Baseline<'a>> {
        // SAFETY: the buffers have this problem's sizes, and the scratch memory the one that CUB gave.
        with_scratch(vendor, self.0[0].len(), |scratch, bytes, x, counts, len| unsafe {
            vendor.histogram(scratch, bytes, x, *counts, len, BINS as i32, BIN_WIDTH)
        })
    }

    fn check(&self, counts: &[u32]) -> Result<()> {
        let mut expected = [0; BINS];
        self.0[0].iter().for_each(|&x| expected[(x / BIN_WIDTH) as usize] += 1);
        ensure!(counts == expected, "the counts are wrong");
        Ok(())
    }
}

/// The output has the runs' values, their lengths, and their number in 64 bits.
pub struct RunLengths<const ARE_EQUAL: bool = false>([Vec<u32>; 1]);

impl<const ARE_EQUAL: bool> Problem for RunLengths<ARE_EQUAL> {
    type Input = u32;
    type Output = u32;
    const SIZE: usize = LEN;
    const OPERATIONS: usize = 20;

    fn new(len: usize) -> Self {
        let mut keys =
            random(len, 1, |generator| if !ARE_EQUAL && generator.u8(..8) == 0 { generator.u32(1..) } else { 0 });
        (1..len).for_each(|at| keys[at] ^= keys[at - 1]);
        Self([keys])
    }

    fn inputs(&self) -> &[Vec<u32>] {
        &self.0
    }

    fn output_len(&self) -> usize {
        2 * self.0[0].len() + 2
    }

    fn ours(&self, stream: &Stream, inputs: &[Buffer<u32>], output: &mut Slice<u32>) -> ambidex::Result<()> {
        let (mut values, mut rest) = output.split_at_mut(inputs[0].len())?;
        let (mut counts, mut runs) = rest.split_at_mut(inputs[0].len())?;
        ops::run_lengths_into(stream, &inputs[0], &mut values, &mut counts, &mut runs.cast_mut()?)
    }

    fn baseline<'a>(&self, vendor: &'a Vendor) -> Result<Baseline<'a>> {
        // SAFETY: as for the histogram.
        with_scratch(vendor, self.0[0].len(), |scratch, bytes, x, output, len| unsafe {
            vendor.run_lengths(scratch, bytes, x, *output, len)
        })
    }

    fn check(&self, output: &[u32]) -> Result<()> {
        let (len, expected) =
            (self.0[0].len(), self.0[0].chunk_by(PartialEq::eq).map(|run| (run[0], run.len() as u32)));
        let found = (0..output[2 * len] as usize).map(|run| (output[run], output[len + run]));
        ensure!(found.eq(expected), "the runs are wrong");
        Ok(())
    }
}

const GREATEST: usize = 100;

/// The output has the greatest keys, and then the bits of their indices.
pub struct TopK<const ARE_EQUAL: bool = false>([Vec<f32>; 1]);

impl<const ARE_EQUAL: bool> Problem for TopK<ARE_EQUAL> {
    type Input = f32;
    type Output = f32;
    const SIZE: usize = LEN;
    const OPERATIONS: usize = 4;

    fn new(len: usize) -> Self {
        Self([random(len, 1, |generator| if ARE_EQUAL { 0.5 } else { 2.0 * generator.f32() - 1.0 })])
    }

    fn inputs(&self) -> &[Vec<f32>] {
        &self.0
    }

    fn output_len(&self) -> usize {
        2 * GREATEST
    }

    fn ours(&self, stream: &Stream, inputs: &[Buffer<f32>], output: &mut Slice<f32>) -> ambidex::Result<()> {
        let (mut values, mut indices) = output.split_at_mut(GREATEST)?;
        ops::top_k(stream, &inputs[0], &mut values, &mut indices.cast_mut::<u32>()?)
    }

    /// The indices that it sorts with the keys are made beforehand.
    fn baseline<'a>(&self, vendor: &'a Vendor) -> Result<Baseline<'a>> {
        let len = self.0[0].len();
        let (indices, sorted) = (vendor.buffer_from(&Vec::from_iter(0..len as u32))?, vendor.buffer(8 * len)?);
        // SAFETY: as for the histogram.
        with_scratch(vendor, len, move |scratch, bytes, keys, output, len| unsafe {
            vendor.top_k(scratch, bytes, keys, indices.memory(), sorted.memory(), *output, len, GREATEST as i32)
        })
    }

    fn check(&self, output: &[f32]) -> Result<()> {
        let (keys, (values, indices)) = (&self.0[0], output.split_at(GREATEST));
        let mut expected: Vec<_> = (0..keys.len()).filter(|&at| keys[at] >= values[GREATEST - 1]).collect();
        expected.sort_by(|&a, &b| keys[b].total_cmp(&keys[a]));
        let found = values.iter().zip(indices).map(|(&value, index)| (value, index.to_bits() as usize));
        ensure!(found.eq(expected.into_iter().take(GREATEST).map(|at| (keys[at], at))), "they are not the greatest");
        Ok(())
    }
}
