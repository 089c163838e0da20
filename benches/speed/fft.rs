//! Fourier transforms beside cuFFT.

use crate::ops::{Baseline, Calls, Problem, compare_on, is_full, shapes::mean};
use crate::vendor::Vendor;
use crate::{Bench, Skipped, timing::Times};
use ambidex::Complex;
use ambidex::prelude::*;
use anyhow::{Result, ensure};
use rayon::prelude::*;
use std::f64::consts::TAU;

pub const FIGURES: &[crate::Figure] = &[
    ("fft_batched", |bench| mean_of([64, 1024, 4096].map(|len| time::<false>(bench, &[len])))),
    ("fft_long", |bench| time::<false>(bench, &[ELEMENTS])),
    ("fft_2d_3d", |bench| {
        let shapes: [&[usize]; 2] = [&[4096; 2], &[256; 3]];
        mean_of(shapes.into_iter().flat_map(|shape| [time::<false>(bench, shape), time::<true>(bench, shape)]))
    }),
    ("fft_awkward", |bench| mean_of([1000, 2187, 1009].map(|len| time::<false>(bench, &[len])))),
];

const ELEMENTS: usize = 1 << 24;

fn mean_of(all: impl IntoIterator<Item = Result<Times>>) -> Result<Times> {
    // Every shape runs, and a failure comes before a skip.
    let mut all: Vec<_> = all.into_iter().collect();
    all.sort_by_key(|times| times.as_ref().is_err_and(|error| error.is::<Skipped>()));
    all.into_iter().collect::<Result<_>>().map(mean)
}

fn time<const IS_REAL: bool>(bench: &Bench, shape: &[usize]) -> Result<Times> {
    let shrinking = if is_full(bench) { 1 } else { 64 };
    let mut shape = shape.to_vec();
    if shape.iter().product::<usize>() == ELEMENTS {
        shape[0] /= shrinking;
    }
    let problem = Transform::<IS_REAL>::of(shape, ELEMENTS / shrinking);
    let times = compare_on(bench, &problem, Calls::Plain(if is_full(bench) { 10 } else { 1 }))?;
    let (kind, Times { ours, baseline }) = (if IS_REAL { "real" } else { "complex" }, times);
    println!("# {kind} {:?} x {}: {:.2} ({ours:.1} / {baseline:.1})", problem.shape, problem.batch, baseline / ours);
    Ok(times)
}

/// A forward transform: complex and in place, or real.
struct Transform<const IS_REAL: bool> {
    shape: Vec<usize>,
    batch: usize,
    input: [Vec<f32>; 1],
}

impl<const IS_REAL: bool> Transform<IS_REAL> {
    fn of(shape: Vec<usize>, elements: usize) -> Self {
        let len: usize = shape.iter().product();
        let floats = elements / len * len * if IS_REAL { 1 } else { 2 };
        Self { shape, batch: elements / len, input: [crate::random(floats, 1, |random| random.f32() - 0.5)] }
    }

    fn output_shape(&self) -> Vec<usize> {
        let (width, others) = self.shape.split_last().expect("it has an axis");
        [others, &[if IS_REAL { width / 2 + 1 } else { *width }]].concat()
    }

    /// One element of the output, by the definition.
    fn exact(&self, at: usize) -> Complex<f64> {
        let (len, output_shape) = (self.shape.iter().product::<usize>(), self.output_shape());
        let start = at / output_shape.iter().product::<usize>() * len;
        let term = |index: usize| {
            let (mut turns, mut j, mut k) = (0.0, index, at);
            for (&side, &kept) in self.shape.iter().zip(&output_shape).rev() {
                turns += (j % side * (k % kept) % side) as f64 / side as f64;
                (j, k) = (j / side, k / kept);
            }
            let (x, at) = (&self.input[0], start + index);
            let [re, im] = if IS_REAL { [x[at], 0.0] } else { [x[2 * at], x[2 * at + 1]] }.map(f64::from);
            Complex::new(re, im) * Complex::cis(-TAU * turns)
        };
        (0..len).into_par_iter().map(term).sum()
    }
}

impl<const IS_REAL: bool> Problem for Transform<IS_REAL> {
    type Input = f32;
    type Output = f32;
    const SIZE: usize = ELEMENTS;
    const OPERATIONS: usize = 10;
    const IN_PLACE: bool = !IS_REAL;

    fn new(len: usize) -> Self {
        Self::of(vec![len], len)
    }

    fn inputs(&self) -> &[Vec<f32>] {
        &self.input
    }

    fn output_len(&self) -> usize {
        2 * self.batch * self.output_shape().iter().product::<usize>()
    }

    fn ours(&self, stream: &Stream, inputs: &[Buffer<f32>], output: &mut Slice<f32>) -> ambidex::Result<()> {
        let (fft, y) = (ops::Fft::new(&self.shape).batch(self.batch), &mut *output.cast_mut::<Complex<f32>>()?);
        if IS_REAL { fft.forward_real(stream, &inputs[0], y) } else { fft.forward(stream, y) }
    }

    fn baseline<'a>(&self, vendor: &'a Vendor) -> Result<Baseline<'a>> {
        let mut shape: Vec<_> = self.shape.iter().map(|&side| side as i32).collect();
        // SAFETY: the shape has that many axes, and the buffers are of the plan's lengths.
        unsafe {
            vendor.load_cufft().map_err(Skipped::because)?;
            vendor.plan_fft(shape.as_mut_ptr(), shape.len() as i32, self.batch as i32, IS_REAL)?;
            Ok(Box::new(
                |inputs, y| {
                    if IS_REAL { vendor.fft_real(inputs[0].memory(), y.memory()) } else { vendor.fft(y.memory()) }
                },
            ))
        }
    }

    fn check(&self, output: &[f32]) -> Result<()> {
        let (output, mut random) = (bytemuck::cast_slice::<f32, Complex<f32>>(output), fastrand::Rng::with_seed(1));
        // A typical output's size is 0.4 times that root.
        let bound = 2e-6 * (self.shape.iter().product::<usize>() as f64).sqrt();
        ensure!(output.par_iter().all(|z| f64::from(z.norm()) < 1e7 * bound), "some elements are far too large");
        for at in (0..6).map(|_| random.usize(..output.len())).chain([output.len() - 1]) {
            let (found, exact) = (Complex::<f64>::new(output[at].re.into(), output[at].im.into()), self.exact(at));
            ensure!((found - exact).norm() < bound, "element {at} is {found}, but should be {exact}");
        }
        Ok(())
    }
}
