//! Each tile kernel on each device gives the host's bits, wherever the buffers start and whatever the batch.

use crate::support::checks::ensure_same;
use crate::support::disguise::{lacking, small_gpu};
use crate::support::ops::{in_every_guise, is_fast};
use crate::support::skip_without_f64;
use crate::transforms::{KINDS, Problem, with_kinds};
use ambidex::prelude::*;
use anyhow::{Context, Result};

cases![of_f32, of_f64, at_odd_offsets, in_groups_of_one_without_f64, alone_or_in_a_batch, of_zeros_and_subnormals];

/// Every radix; each power of two as rows, as columns and in several passes; and Bluestein's method in one pass and in more.
fn shapes() -> Vec<Vec<usize>> {
    let lengths = [1, 6, 7 * 11 * 13, 9 * 16, 4 * 17 * 19, 1000, 2187, 3500, 67, 1009, 1031, 2053, 8192];
    let rows = lengths.into_iter().chain((1..=12).map(|bits| 1 << bits)).map(|len| vec![len]);
    let columns = (4..=11).map(|bits| vec![1 << bits, 5]);
    let mut shapes: Vec<_> = rows.chain(columns).chain([vec![3, 67, 6], vec![521, 4], vec![16, 32, 2]]).collect();
    if is_fast() {
        shapes.extend([vec![1 << 21], vec![600_011], vec![3_usize.pow(13)], vec![40, 50, 64]]);
    }
    shapes
}

fn bits<T: Float>(floats: &[T]) -> Vec<u64> {
    floats.iter().map(|&x| x.cast::<f64>().to_bits()).collect()
}

/// A problem with an input, and the bits of the host's result.
struct Solved<'a, T> {
    problem: Problem<'a>,
    input: Vec<T>,
    expected: Vec<u64>,
}

/// The inputs are random, times `scale`.
fn solved<T: Float>(shapes: &[Vec<usize>], is_thorough: bool, scale: T) -> Result<Vec<Solved<'_, T>>> {
    let (host, mut solved) = (Device::open("host")?.stream()?, Vec::new());
    for (shape, kind) in with_kinds(shapes, is_thorough) {
        let problem = Problem { kind, shape, batch: if shape.iter().product::<usize>() < 700 { 3 } else { 1 } };
        let input: Vec<_> = problem.random_input().into_iter().map(|x: T| x * scale).collect();
        solved.push(Solved { problem, expected: bits(&problem.run(&host, &input, 0)?), input });
    }
    Ok(solved)
}

fn ensure_solves<T: Float>(stream: &Stream, solved: &[Solved<T>], margin: usize) -> Result<()> {
    solved.iter().try_for_each(|Solved { problem, input, expected }| {
        let same = problem.run(stream, input, margin).and_then(|found| ensure_same(&bits(&found), expected));
        same.with_context(|| format!("{problem:?}"))
    })
}

fn of<T: Float>(device: &Device) -> Result<()> {
    let shapes = shapes();
    let solved = solved(&shapes, is_fast(), T::ONE)?;
    in_every_guise(device, |stream| ensure_solves(stream, &solved, 2))
}

fn of_f32(device: &Device) -> Result<()> {
    of::<f32>(device)
}

fn of_f64(device: &Device) -> Result<()> {
    skip_without_f64(device).and_then(|()| of::<f64>(device))
}

fn at_odd_offsets(device: &Device) -> Result<()> {
    ensure_solves(&device.stream()?, &solved(&[vec![64], vec![15], vec![4, 6], vec![6, 3]], true, 1.0_f32)?, 1)
}

fn in_groups_of_one_without_f64(device: &Device) -> Result<()> {
    let small = lacking(&small_gpu(device, 1)?, |has| has.f64 = false)?;
    ensure_solves(&small.stream()?, &solved(&[vec![4096], vec![67], vec![12, 10]], is_fast(), 1.0_f32)?, 0)
}

/// The batch fills several tiles, and a part of another.
fn alone_or_in_a_batch(device: &Device) -> Result<()> {
    let (stream, batch) = (device.stream()?, 71);
    for (shape, kind) in [[1, 64], [1, 67], [6, 10]].iter().flat_map(|shape| KINDS.map(|kind| (shape, kind))) {
        let one = Problem { kind, shape, batch: 1 };
        let input = Problem { batch, ..one }.random_input::<f32>();
        let each: Result<Vec<_>> = input.chunks(input.len() / batch).map(|x| one.run(&stream, x, 0)).collect();
        let together = Problem { batch, ..one }.run(&stream, &input, 0)?;
        ensure_same(&bits(&together), &bits(&each?.concat())).with_context(|| format!("{one:?}"))?;
    }
    Ok(())
}

fn of_zeros_and_subnormals(device: &Device) -> Result<()> {
    let shapes = [vec![64], vec![128], vec![67], vec![30], vec![14]];
    let (zeros, subnormals) = (solved(&shapes, true, 0.0_f32)?, solved(&shapes, is_fast(), 1e-40_f32)?);
    in_every_guise(device, |stream| {
        ensure_solves(stream, &zeros, 0).and_then(|()| ensure_solves(stream, &subnormals, 0))
    })
}
