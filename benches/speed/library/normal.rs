//! Normal draws, whose baseline is cuRAND's Philox.

use super::LEN;
use crate::Skipped;
use crate::ops::{Baseline, Problem};
use crate::vendor::Vendor;
use ambidex::prelude::*;
use anyhow::{Result, ensure};
use rayon::prelude::*;

pub struct FillNormal(usize);

impl Problem for FillNormal {
    type Input = f32;
    type Output = f32;
    const SIZE: usize = LEN;
    const OPERATIONS: usize = 30;

    fn new(len: usize) -> Self {
        Self(len)
    }

    fn inputs(&self) -> &[Vec<f32>] {
        &[]
    }

    fn output_len(&self) -> usize {
        self.0
    }

    fn ours(&self, stream: &Stream, _: &[Buffer<f32>], x: &mut Slice<f32>) -> ambidex::Result<()> {
        ops::fill_normal(stream, x, 1)
    }

    fn baseline<'a>(&self, vendor: &'a Vendor) -> Result<Baseline<'a>> {
        let len = self.0;
        // SAFETY: it takes no pointer.
        unsafe { vendor.load_curand() }.map_err(Skipped::because)?;
        // SAFETY: the output has this length.
        Ok(Box::new(move |_, x| unsafe { vendor.fill_normal(x.memory(), len) }))
    }

    fn check(&self, x: &[f32]) -> Result<()> {
        for (power, expected, variance) in [(1, 0.0, 1.0), (2, 1.0, 2.0), (4, 3.0, 96.0)] {
            let found = x.par_iter().map(|&x| f64::from(x).powi(power)).sum::<f64>() / x.len() as f64;
            ensure!((found - expected).abs() < 6.0 * (variance / x.len() as f64).sqrt(), "moment {power} is {found}");
        }
        Ok(())
    }
}
