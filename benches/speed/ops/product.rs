//! Matrix products, whose baseline is cuBLAS.

use super::{Baseline, Problem};
use crate::vendor::{Memory, Vendor};
use crate::{Skipped, random};
use ambidex::{ops::MatmulInput, prelude::*};
use anyhow::{Result, bail, ensure};
use rayon::prelude::*;
use std::ffi::c_int;

const SAMPLES: usize = 1024;

type Gemm = unsafe fn(&Vendor, Memory, Memory, Memory, &Shape) -> Result<()>;

/// `vendor/ops.cu` mirrors it.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Shape {
    /// M, N and K.
    pub sides: [c_int; 3],
    pub transposed: [bool; 2],
}

/// What differs among the types.
pub trait Factor: Scalar + Send + Sync + MatmulInput<Self, <Self as Factor>::Entry> {
    type Entry: Scalar + Send + Sync;
    const TRANSPOSE_B: bool = false;
    const OPERATIONS: usize;
    /// Entries are uniform from minus this to this.
    const BOUND: f32 = 1.0;
    /// The norm of the error, over that of the exact entries.
    const TOLERANCE: f64;
    const CUBLAS: Gemm;
}

impl Factor for f32 {
    type Entry = f32;
    const OPERATIONS: usize = 3;
    /// TF32 would err by 3e-4.
    const TOLERANCE: f64 = 2e-5;
    const CUBLAS: Gemm = Vendor::matmul_f32;
}

impl Factor for f16 {
    type Entry = f16;
    const OPERATIONS: usize = 25;
    /// Rounding the output errs by 2e-4, and an `f16` accumulator would by ten times that.
    const TOLERANCE: f64 = 5e-4;
    const CUBLAS: Gemm = Vendor::matmul_f16;
}

impl Factor for bf16 {
    type Entry = bf16;
    const OPERATIONS: usize = 25;
    const TOLERANCE: f64 = 4e-3;
    const CUBLAS: Gemm = Vendor::matmul_bf16;
}

impl Factor for i8 {
    type Entry = i32;
    /// It is the one layout that cuBLAS runs on integer tensor cores.
    const TRANSPOSE_B: bool = true;
    const OPERATIONS: usize = 25;
    const BOUND: f32 = 128.0;
    const TOLERANCE: f64 = 0.0;
    const CUBLAS: Gemm = Vendor::matmul_i8;
}

pub struct Product<T> {
    shape: Shape,
    factors: [Vec<T>; 2],
}

impl<T: Factor> Product<T> {
    pub fn of(shape: Shape) -> Self {
        let draw = |generator: &mut fastrand::Rng| ((2.0 * generator.f32() - 1.0) * T::BOUND).cast();
        let [m, n, k] = shape.sides.map(|side| side as usize);
        Self { shape, factors: [random(m * k, 1, draw), random(k * n, 2, draw)] }
    }

    fn sides(&self) -> [usize; 3] {
        self.shape.sides.map(|side| side as usize)
    }

    fn exact(&self, row: usize, column: usize) -> f64 {
        let ([m, n, k], [a, b], [is_a_turned, is_b_turned]) = (self.sides(), &self.factors, self.shape.transposed);
        let left = |at: usize| a[if is_a_turned { at * m + row } else { row * k + at }].cast::<f64>();
        let right = |at: usize| b[if is_b_turned { column * k + at } else { at * n + column }].cast::<f64>();
        (0..k).map(|at| left(at) * right(at)).sum()
    }
}

impl<T: Factor> Problem for Product<T> {
    type Input = T;
    type Output = T::Entry;
    const SIZE: usize = 4096;
    const POWER: u32 = 3;
    const UNIT: &str = "multiply-add";
    const OPERATIONS: usize = T::OPERATIONS;

    fn new(side: usize) -> Self {
        Self::of(Shape { sides: [side as c_int; 3], transposed: [false, T::TRANSPOSE_B] })
    }

    fn inputs(&self) -> &[Vec<T>] {
        &self.factors
    }

    fn output_len(&self) -> usize {
        self.sides()[0] * self.sides()[1]
    }

    fn ours(&self, stream: &Stream, inputs: &[Buffer<T>], c: &mut Slice<T::Entry>) -> ambidex::Result<()> {
        let ([m, n, k], [is_a_turned, is_b_turned]) = (self.sides(), self.shape.transposed);
        let matmul = ops::Matmul::new(m, k, n);
        let matmul = if is_a_turned { matmul.transpose_a() } else { matmul };
        let matmul = if is_b_turned { matmul.transpose_b() } else { matmul };
        matmul.run::<T, T, T::Entry>(stream, &inputs[0], &inputs[1], c)
    }

    fn baseline<'a>(&self, vendor: &'a Vendor) -> Result<Baseline<'a>> {
        // SAFETY: it takes no pointer.
        unsafe { vendor.load_cublas() }.map_err(Skipped::because)?;
        let (shape, cublas) = (self.shape, T::CUBLAS);
        // SAFETY: the buffers have this problem's types and sizes.
        Ok(Box::new(move |inputs, c| unsafe {
            cublas(vendor, inputs[0].memory(), inputs[1].memory(), c.memory(), &shape)
        }))
    }

    /// Every entry must have been written, and the corners and a random sample must be right.
    fn check(&self, c: &[T::Entry]) -> Result<()> {
        let [_, n, k] = self.sides();
        let possible = 0.0..=k as f64 * f64::from(T::BOUND).powi(2);
        if let Some(i) = c.par_iter().position_first(|entry| !possible.contains(&entry.cast::<f64>().abs())) {
            bail!("row {}, column {} is {}: it may not have been written", i / n, i % n, c[i]);
        }
        let mut samples = random(SAMPLES, 3, |generator| generator.u64(..c.len() as u64));
        samples.extend([0, n - 1, c.len() - n, c.len() - 1].map(|corner| corner as u64));
        let squares = samples.par_iter().map(|&i| {
            let (i, exact) = (i as usize, self.exact(i as usize / n, i as usize % n));
            ((c[i].cast::<f64>() - exact).powi(2), exact.powi(2))
        });
        let (error, norm) = squares.reduce(|| (0.0, 0.0), |x, y| (x.0 + y.0, x.1 + y.1));
        let error = (error / norm).sqrt();
        ensure!(error <= T::TOLERANCE, "the relative error is {error:.1e}, above {:.0e}", T::TOLERANCE);
        Ok(())
    }
}
