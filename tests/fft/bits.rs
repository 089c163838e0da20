//! Each tile kernel on each device gives the host's bits, wherever the buffers start and whatever the batch.

use crate::support::checks::ensure_same;
use crate::support::disguise::{lacking, small_gpu};
use crate::support::ops::{in_every_guise, is_fast};
use crate::support::skip_without_f64;
use crate::transforms::{KINDS, Kind, Problem};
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

/// The problems of those shapes, with their inputs and the host's results.
fn solved<T: Float>(shapes: &[Vec<usize>]) -> Result<Vec<(Problem<'_>, Vec<T>, Vec<u64>)>> {
    let host = Device::open("host")?.stream()?;
    let solve = |(shape, kind): (_, Kind)| {
        let shape: &Vec<usize> = shape;
        let problem = Problem { kind, shape, batch: if shape.iter().product::<usize>() < 1500 { 3 } else { 1 } };
        let input = problem.random_input();
        Ok((problem, input.clone(), bits(&problem.run(&host, &input, 0)?)))
    };
    shapes.iter().flat_map(|shape| KINDS.map(|kind| (shape, kind))).map(solve).collect()
}

fn ensure_solves<T: Float>(stream: &Stream, solved: &[(Problem, Vec<T>, Vec<u64>)], margin: usize) -> Result<()> {
    solved.iter().try_for_each(|(problem, input, expected)| {
        let same = problem.run(stream, input, margin).and_then(|found| ensure_same(&bits(&found), expected));
        same.with_context(|| format!("{problem:?}"))
    })
}

fn of<T: Float>(device: &Device) -> Result<()> {
    let shapes = shapes();
    let solved = solved::<T>(&shapes)?;
    in_every_guise(device, |stream| ensure_solves(stream, &solved, 2))
}

fn of_f32(device: &Device) -> Result<()> {
    of::<f32>(device)
}

fn of_f64(device: &Device) -> Result<()> {
    skip_without_f64(device).and_then(|()| of::<f64>(device))
}

fn at_odd_offsets(device: &Device) -> Result<()> {
    ensure_solves(&device.stream()?, &solved::<f32>(&[vec![64], vec![15], vec![4, 6], vec![6, 3]])?, 1)
}

fn in_groups_of_one_without_f64(device: &Device) -> Result<()> {
    let small = lacking(&small_gpu(device, 1)?, |has| has.f64 = false)?;
    ensure_solves(&small.stream()?, &solved::<f32>(&[vec![4096], vec![67], vec![12, 10]])?, 0)
}

/// The batch fills several tiles, and a part of another.
fn alone_or_in_a_batch(device: &Device) -> Result<()> {
    let (stream, batch) = (device.stream()?, 151);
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
    let (shapes, host) = ([vec![64], vec![128], vec![67], vec![30]], Device::open("host")?.stream()?);
    let mut solved = solved::<f32>(&shapes)?;
    for (turn, (problem, input, expected)) in solved.iter_mut().enumerate() {
        input.iter_mut().for_each(|x| *x *= if turn % 3 == 0 { 1e-40 } else { 0.0 });
        *expected = bits(&problem.run(&host, input, 0)?);
    }
    in_every_guise(device, |stream| ensure_solves(stream, &solved, 0))
}
