//! The ready kernels beside CUB and cuBLAS.

pub mod clblast;
mod cub;
pub mod growth;
mod product;
pub mod shapes;
mod sides;

use crate::timing::{self, Times};
use crate::vendor::{self, Vendor};
use crate::{Bench, Skipped};
use ambidex::prelude::*;
use anyhow::Result;
use cub::{Scan, Sort, Sum};
pub use cub::{check_sum, with_scratch};
use product::Product;
pub use product::Shape;
pub use sides::Calls;

pub const FIGURES: &[crate::Figure] = &[
    ("sum_f32", compare::<Sum>),
    ("scan_u32", compare::<Scan>),
    ("sort_u32", compare::<Sort>),
    ("matmul_f32", compare::<Product<f32>>),
    ("matmul_f16", compare::<Product<f16>>),
    ("matmul_i8", compare::<Product<i8>>),
];

/// Enqueues the vendor's operation on these inputs and this output.
pub type Baseline<'a> = Box<dyn FnMut(&[vendor::Buffer<'a>], &mut vendor::Buffer<'a>) -> Result<()> + 'a>;

/// An operation with its random inputs.
pub trait Problem {
    type Input: Scalar;
    type Output: Scalar;
    /// The benchmark's length, or its matrices' side.
    const SIZE: usize;
    /// Work is this power of the size, in units of [`Self::UNIT`].
    const POWER: u32 = 1;
    const UNIT: &str = "element";
    /// Operations in a turn: some milliseconds' worth on a large GPU, beside which the wait is nothing.
    const OPERATIONS: usize;
    /// The output starts as a copy of the first input.
    const IN_PLACE: bool = false;

    fn new(size: usize) -> Self;
    fn inputs(&self) -> &[Vec<Self::Input>];
    fn output_len(&self) -> usize;
    fn ours(
        &self,
        stream: &Stream,
        inputs: &[Buffer<Self::Input>],
        output: &mut Slice<Self::Output>,
    ) -> ambidex::Result<()>;
    /// Allocates whatever scratch memory the vendor asks for.
    fn baseline<'a>(&self, vendor: &'a Vendor) -> Result<Baseline<'a>>;
    fn check(&self, output: &[Self::Output]) -> Result<()>;

    /// The size of a quick run.
    fn small() -> usize {
        Self::SIZE / if Self::POWER == 1 { 64 } else { 16 }
    }
}

/// The product on one device, with that on another as its baseline.
pub fn matmul_f32_on_two(bench: &Bench, [ours, baseline]: [&Device; 2]) -> Result<Times> {
    let (problem, operations) = sized::<Product<f32>>(bench);
    bench.alternate(
        sides::ours(&problem, ours, Calls::Plain(operations))?,
        sides::ours(&problem, baseline, Calls::Plain(operations))?,
    )
}

/// A CPU would take many minutes at the full size.
pub fn is_full(bench: &Bench) -> bool {
    !bench.quick && bench.device.info().kind().is_gpu()
}

/// The problem, and the operations in a turn.
fn sized<P: Problem>(bench: &Bench) -> (P, usize) {
    if is_full(bench) { (P::new(P::SIZE), P::OPERATIONS) } else { (P::new(P::small()), 1) }
}

pub fn compare<P: Problem>(bench: &Bench) -> Result<Times> {
    let (problem, operations) = sized::<P>(bench);
    compare_on(bench, &problem, Calls::Plain(operations))
}

/// Where there is no baseline, our side still runs and is checked.
pub fn compare_on(bench: &Bench, problem: &impl Problem, calls: Calls) -> Result<Times> {
    let (ours, full) = (sides::ours(problem, &bench.device, calls)?, is_full(bench));
    let alone = |ours, missing: &Skipped| {
        let time = timing::alone(if full { 15 } else { 1 }, ours)?;
        let time = if full { format!(", and take {time:.1} us") } else { String::new() };
        Err(Skipped(format!("{}; our results are right{time}", missing.0)).into())
    };
    let vendor = match Vendor::on(bench.device.info()) {
        Ok(vendor) => vendor,
        Err(error) => return alone(ours, &error.downcast()?),
    };
    match sides::theirs(problem, &vendor, calls) {
        Ok(theirs) => bench.alternate(ours, theirs),
        Err(error) => alone(ours, &error.downcast()?),
    }
}
