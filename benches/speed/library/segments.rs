//! Sums of segments beside CUB, and the sparse product beside cuSPARSE. Each input is held as 32-bit words.

use super::LEN;
use crate::ops::{Baseline, Problem, with_scratch};
use crate::vendor::Vendor;
use crate::{Skipped, random};
use ambidex::prelude::*;
use anyhow::{Result, bail};
use bytemuck::pod_collect_to_vec;
use rayon::prelude::*;
use std::ops::Range;

/// The ends of segments whose lengths have a Pareto distribution with the exponent 1.5.
fn power_law_offsets(mean: f64) -> impl Iterator<Item = u32> {
    let mut generator = fastrand::Rng::with_seed(1);
    std::iter::successors(Some(0_u32), move |end| {
        end.checked_add((mean / 3.0 * (1.0 - generator.f64()).powf(-1.0 / 1.5)).round() as u32)
    })
}

/// Each result must be near the sum of its segment's terms, which are positive.
fn check_sums<T: Float>(offsets: &[u32], y: &[T], term: impl Fn(usize) -> f64 + Sync) -> Result<()> {
    let segment = |at: usize| -> Range<usize> { offsets[at] as usize..offsets[at + 1] as usize };
    let sum = |at| segment(at).into_par_iter().with_min_len(1 << 16).map(&term).sum::<f64>();
    let is_near = |at: usize| (y[at].cast::<f64>() / sum(at) - 1.0).abs() <= 1000.0 * T::EPSILON.cast::<f64>();
    match (0..y.len()).into_par_iter().find_first(|&at| !is_near(at)) {
        Some(at) => bail!("result {at} is {}, but should be {}", y[at], sum(at)),
        None => Ok(()),
    }
}

/// The elements and the offsets. With `IS_ONE`, one segment holds everything.
pub struct Segments<const IS_ONE: bool = false>([Vec<u32>; 2]);

impl<const IS_ONE: bool> Problem for Segments<IS_ONE> {
    type Input = u32;
    type Output = f32;
    const SIZE: usize = LEN;
    const OPERATIONS: usize = 10;

    fn new(len: usize) -> Self {
        let starts = power_law_offsets(64.0).take_while(|&start| start == 0 || !IS_ONE && start < len as u32);
        Self([random(len, 1, |generator| generator.f32().to_bits()), starts.chain([len as u32]).collect()])
    }

    fn inputs(&self) -> &[Vec<u32>] {
        &self.0
    }

    fn output_len(&self) -> usize {
        self.0[1].len() - 1
    }

    fn ours(&self, stream: &Stream, inputs: &[Buffer<u32>], y: &mut Slice<f32>) -> ambidex::Result<()> {
        ops::reduce_segments(stream, &inputs[0].cast()?, &inputs[1], y, ops::Sum)
    }

    fn baseline<'a>(&self, vendor: &'a Vendor) -> Result<Baseline<'a>> {
        let offsets = vendor.buffer_from(&self.0[1])?;
        // SAFETY: the buffers have this problem's sizes, and the scratch memory the one that CUB gave.
        with_scratch(vendor, self.output_len(), move |scratch, bytes, x, y, segments| unsafe {
            vendor.sum_segments(scratch, bytes, x, offsets.memory(), *y, segments)
        })
    }

    fn check(&self, y: &[f32]) -> Result<()> {
        check_sums(&self.0[1], y, |at| f32::from_bits(self.0[0][at]).into())
    }
}

/// The offsets, the columns, the values and `x`, of a graph with 16 edges a node or else of a 7-point stencil.
pub struct Spmv<const IS_A_GRAPH: bool>([Vec<u32>; 4]);

fn stencil(rows: usize) -> (Vec<u32>, Vec<u32>) {
    let (side, mut offsets, mut columns) = ((rows as f64).cbrt() as isize, vec![0], Vec::new());
    for row in 0..rows {
        let neighbours = [-side * side, -side, -1, 0, 1, side, side * side].map(|step| row.wrapping_add_signed(step));
        columns.extend(neighbours.into_iter().filter(|&column| column < rows).map(|column| column as u32));
        offsets.push(columns.len() as u32);
    }
    (offsets, columns)
}

fn graph(rows: usize) -> (Vec<u32>, Vec<u32>) {
    let offsets: Vec<_> = power_law_offsets(16.0).take(rows + 1).collect();
    let mut columns = random(offsets[rows] as usize, 2, |generator| generator.u32(..rows as u32));
    offsets.windows(2).for_each(|ends| columns[ends[0] as usize..ends[1] as usize].sort_unstable());
    (offsets, columns)
}

impl<const IS_A_GRAPH: bool> Problem for Spmv<IS_A_GRAPH> {
    type Input = u32;
    type Output = f64;
    const SIZE: usize = 1 << 22;
    const UNIT: &str = "row";
    const OPERATIONS: usize = 10;

    fn new(rows: usize) -> Self {
        let (offsets, columns) = if IS_A_GRAPH { graph(rows) } else { stencil(rows) };
        let [values, x] = [(columns.len(), 3), (rows, 4)].map(|(len, seed)| random(len, seed, fastrand::Rng::f64));
        Self([offsets, columns, pod_collect_to_vec(&values), pod_collect_to_vec(&x)])
    }

    fn inputs(&self) -> &[Vec<u32>] {
        &self.0
    }

    fn output_len(&self) -> usize {
        self.0[0].len() - 1
    }

    fn ours(&self, stream: &Stream, inputs: &[Buffer<u32>], y: &mut Slice<f64>) -> ambidex::Result<()> {
        ops::spmv(stream, ops::Csr::new(&inputs[0], &inputs[1], &inputs[2].cast()?)?, &inputs[3].cast()?, y)
    }

    /// The first call, which is not timed, lets cuSPARSE analyse the matrix.
    fn baseline<'a>(&self, vendor: &'a Vendor) -> Result<Baseline<'a>> {
        let (rows, entries, mut is_planned) = (self.output_len(), self.0[1].len(), false);
        // SAFETY: it takes no pointer.
        unsafe { vendor.load_cusparse() }.map_err(Skipped::because)?;
        // SAFETY: the buffers have this problem's sizes, and are the same in every call.
        Ok(Box::new(move |inputs, y| unsafe {
            if !std::mem::replace(&mut is_planned, true) {
                let [offsets, columns, values, x] = std::array::from_fn(|at| inputs[at].memory());
                vendor.plan_spmv(offsets, columns, values, x, y.memory(), rows, entries)?;
            }
            vendor.spmv()
        }))
    }

    fn check(&self, y: &[f64]) -> Result<()> {
        let [values, x]: [Vec<f64>; 2] = [2, 3].map(|input| pod_collect_to_vec(&self.0[input]));
        check_sums(&self.0[0], y, |at| values[at] * x[self.0[1][at] as usize])
    }
}
