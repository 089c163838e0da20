//! Sum, scan and sort, whose baseline is CUB.

use super::{Baseline, Problem};
use crate::random;
use crate::vendor::{Memory, Vendor};
use ambidex::prelude::*;
use anyhow::{Result, bail, ensure};
use rayon::prelude::*;
use std::{ffi::c_int, ptr::null_mut};

const LEN: usize = 1 << 26;

/// Makes a baseline of a call that takes CUB's scratch memory and its size, an input, an output and their length.
pub fn with_scratch<'a>(
    vendor: &'a Vendor,
    len: usize,
    mut call: impl FnMut(Memory, &mut usize, Memory, &mut Memory, c_int) -> Result<()> + 'a,
) -> Result<Baseline<'a>> {
    let (len, mut bytes) = (len.try_into()?, 0);
    call(null_mut(), &mut bytes, null_mut(), &mut null_mut(), len)?;
    let scratch = vendor.buffer(bytes)?;
    Ok(Box::new(move |inputs, output| {
        // SAFETY: only the sort changes the pointer, for its spare buffer's.
        call(scratch.memory(), &mut bytes, inputs[0].memory(), unsafe { output.memory_mut() }, len)
    }))
}

/// The terms are positive.
pub fn check_sum(sum: f32, x: &[f32], term: fn(f32) -> f32) -> Result<()> {
    let (sum, exact) = (f64::from(sum), x.par_iter().map(|&x| f64::from(term(x))).sum::<f64>());
    ensure!((sum - exact).abs() <= 1e-5 * exact, "the sum is {sum}, but should be {exact}");
    Ok(())
}

pub struct Sum([Vec<f32>; 1]);

impl Problem for Sum {
    type Input = f32;
    type Output = f32;
    const SIZE: usize = LEN;
    const OPERATIONS: usize = 60;

    fn new(len: usize) -> Self {
        Self([random(len, 1, |generator| generator.f32())])
    }

    fn inputs(&self) -> &[Vec<f32>] {
        &self.0
    }

    fn output_len(&self) -> usize {
        1
    }

    fn ours(&self, stream: &Stream, inputs: &[Buffer<f32>], sum: &mut Slice<f32>) -> ambidex::Result<()> {
        ops::sum_into(stream, &inputs[0], sum)
    }

    fn baseline<'a>(&self, vendor: &'a Vendor) -> Result<Baseline<'a>> {
        // SAFETY: the buffers have this problem's sizes, and the scratch memory the one that CUB gave.
        with_scratch(vendor, self.0[0].len(), |scratch, bytes, x, sum, len| unsafe {
            vendor.sum_f32(scratch, bytes, x, *sum, len)
        })
    }

    fn check(&self, sum: &[f32]) -> Result<()> {
        check_sum(sum[0], &self.0[0], |x| x)
    }
}

/// An inclusive sum, which is checked for overflow as CUB's is not.
pub struct Scan([Vec<u32>; 1]);

impl Problem for Scan {
    type Input = u32;
    type Output = u32;
    const SIZE: usize = LEN;
    const OPERATIONS: usize = 25;

    fn new(len: usize) -> Self {
        let most = u32::MAX / len as u32;
        Self([random(len, 1, |generator| generator.u32(..=most))])
    }

    fn inputs(&self) -> &[Vec<u32>] {
        &self.0
    }

    fn output_len(&self) -> usize {
        self.0[0].len()
    }

    fn ours(&self, stream: &Stream, inputs: &[Buffer<u32>], y: &mut Slice<u32>) -> ambidex::Result<()> {
        ops::inclusive_sum(stream, &inputs[0], y)
    }

    fn baseline<'a>(&self, vendor: &'a Vendor) -> Result<Baseline<'a>> {
        // SAFETY: as for the sum.
        with_scratch(vendor, self.output_len(), |scratch, bytes, x, y, len| unsafe {
            vendor.scan_u32(scratch, bytes, x, *y, len)
        })
    }

    fn check(&self, y: &[u32]) -> Result<()> {
        let expected = |i: usize| self.0[0][i].wrapping_add(if i == 0 { 0 } else { y[i - 1] });
        match (0..y.len()).into_par_iter().find_first(|&i| y[i] != expected(i)) {
            Some(i) => bail!("element {i} is {}, but should be {}", y[i], expected(i)),
            None => Ok(()),
        }
    }
}

/// Of the numbers that a scan has. It too is checked for overflow.
pub struct IntegerSum(Scan);

impl Problem for IntegerSum {
    type Input = u32;
    type Output = u32;
    const SIZE: usize = LEN;
    const OPERATIONS: usize = 60;

    fn new(len: usize) -> Self {
        Self(Scan::new(len))
    }

    fn inputs(&self) -> &[Vec<u32>] {
        self.0.inputs()
    }

    fn output_len(&self) -> usize {
        1
    }

    fn ours(&self, stream: &Stream, inputs: &[Buffer<u32>], sum: &mut Slice<u32>) -> ambidex::Result<()> {
        ops::sum_into(stream, &inputs[0], sum)
    }

    fn baseline<'a>(&self, vendor: &'a Vendor) -> Result<Baseline<'a>> {
        // SAFETY: as for the sum of floats.
        with_scratch(vendor, self.0.output_len(), |scratch, bytes, x, sum, len| unsafe {
            vendor.sum_u32(scratch, bytes, x, *sum, len)
        })
    }

    fn check(&self, sum: &[u32]) -> Result<()> {
        let exact: u32 = self.inputs()[0].iter().sum();
        ensure!(sum[0] == exact, "the sum is {}, but should be {exact}", sum[0]);
        Ok(())
    }
}

/// With `PAIRS`, the buffer has the keys and then their values.
pub struct Sort<const PAIRS: bool = false>([Vec<u32>; 1]);

impl<const PAIRS: bool> Sort<PAIRS> {
    fn len(&self) -> usize {
        self.output_len() >> usize::from(PAIRS)
    }
}

impl<const PAIRS: bool> Problem for Sort<PAIRS> {
    type Input = u32;
    type Output = u32;
    const SIZE: usize = LEN;
    const OPERATIONS: usize = 4;
    const IN_PLACE: bool = true;

    fn new(len: usize) -> Self {
        Self([random(len << usize::from(PAIRS), 1, |generator| generator.u32(..))])
    }

    fn inputs(&self) -> &[Vec<u32>] {
        &self.0
    }

    fn output_len(&self) -> usize {
        self.0[0].len()
    }

    fn ours(&self, stream: &Stream, _: &[Buffer<u32>], keys: &mut Slice<u32>) -> ambidex::Result<()> {
        let (mut keys, mut values) = keys.split_at_mut(self.len())?;
        if PAIRS { ops::sort_pairs(stream, &mut keys, &mut values) } else { ops::sort(stream, &mut keys) }
    }

    fn baseline<'a>(&self, vendor: &'a Vendor) -> Result<Baseline<'a>> {
        let mut spare = vendor.buffer(size_of_val(&*self.0[0]))?;
        // SAFETY: as for the sum. The two buffers have one size, so they may trade their memory.
        with_scratch(vendor, self.len(), move |scratch, bytes, _, keys, len| unsafe {
            (if PAIRS { Vendor::sort_pairs_u32 } else { Vendor::sort_u32 })(
                vendor,
                scratch,
                bytes,
                keys,
                spare.memory_mut(),
                len,
            )
        })
    }

    /// A sum of hashes shows that the keys are the same ones, far sooner than a sort on the host would.
    fn check(&self, keys: &[u32]) -> Result<()> {
        if let Some(i) = keys[..self.len()].par_windows(2).position_first(|pair| pair[0] > pair[1]) {
            bail!("key {i} is {}, and the next is {}", keys[i], keys[i + 1]);
        }
        let hash =
            |(&key, &value): (&u32, &u32)| fastrand::Rng::with_seed(u64::from(key) << 32 | u64::from(value)).u64(..);
        let digest =
            |all: &[u32]| all.par_iter().zip(&all[all.len() - self.len()..]).map(hash).reduce(|| 0, u64::wrapping_add);
        ensure!(digest(keys) == digest(&self.0[0]), "the keys are in order, but are not those that were given");
        Ok(())
    }
}
