//! Solves Poisson's equation on a square by conjugate gradients. An iteration is a graph, and its scalars stay on the
//! device, so the host waits only to see whether it is done.

mod support;

use ambidex::prelude::*;
use anyhow::{Result, ensure};
use std::io::{self, Write};

const SIDE: usize = 128;
const LEN: usize = SIDE * SIDE;
const ITERATIONS_PER_CHECK: usize = 20;

/// A sparse matrix, in compressed rows.
#[derive(Arguments)]
struct Matrix<'a> {
    starts: &'a [u32],
    columns: &'a [u32],
    values: &'a [f32],
}

#[device]
impl Matrix<'_> {
    fn row_times(&self, row: usize, x: &[f32]) -> f32 {
        let entries = self.starts[row] as usize..self.starts[row + 1] as usize;
        self.columns[entries.clone()].iter().zip(&self.values[entries]).map(|(&at, value)| value * x[at as usize]).sum()
    }
}

#[kernel]
fn multiply(thread: Thread, matrix: Matrix, x: &[f32], product: &mut [f32]) {
    product[thread.index()] = matrix.row_times(thread.index(), x);
}

#[kernel]
fn advance(thread: Thread, (rr, pap): (&f32, &f32), p: &[f32], ap: &[f32], x: &mut [f32], r: &mut [f32]) {
    let (i, alpha) = (thread.index(), rr / pap);
    x[i] += alpha * p[i];
    r[i] -= alpha * ap[i];
}

#[kernel]
fn turn(thread: Thread, (next_rr, rr): (&f32, &f32), r: &[f32], p: &mut [f32]) {
    p[thread.index()] = r[thread.index()] + next_rr / rr * p[thread.index()];
}

/// The five-point Laplacian.
fn laplacian() -> (Vec<u32>, Vec<u32>, Vec<f32>) {
    let (mut starts, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
    for (y, x) in (0..LEN).map(|row| (row / SIDE, row % SIDE)) {
        for (v, u) in [(y.wrapping_sub(1), x), (y, x.wrapping_sub(1)), (y, x), (y, x + 1), (y + 1, x)] {
            if v < SIDE && u < SIDE {
                columns.push((v * SIDE + u) as u32);
                values.push(if (v, u) == (y, x) { 4.0 } else { -1.0 });
            }
        }
        starts.push(columns.len() as u32);
    }
    (starts, columns, values)
}

fn main() -> Result<()> {
    let device = Device::open_default()?;
    let stream = device.stream()?;
    writeln!(io::stdout(), "{}", device.info())?;

    let (starts, columns, values) = laplacian();
    let on_host = Matrix { starts: &starts, columns: &columns, values: &values };
    let solution: Vec<_> = (0..LEN).map(|at| (at * 7919 % 101) as f32 / 100.0).collect();
    let b: Vec<_> = (0..LEN).map(|row| on_host.row_times(row, &solution)).collect();

    let (starts, columns, values) = (stream.upload(&starts)?, stream.upload(&columns)?, stream.upload(&values)?);
    let (mut x, mut r, mut ap) = (device.zeros(LEN)?, stream.upload(&b)?, device.zeros(LEN)?);
    let mut p = stream.duplicate(&r)?;
    let (mut rr, mut next_rr, mut pap) = (device.zeros(1)?, device.zeros(1)?, device.zeros(1)?);
    ops::dot_into(&stream, &r, &r, &mut rr)?;
    let iteration = stream.capture(|stream| {
        stream
            .launch(LEN, multiply(MatrixArgs { starts: &starts, columns: &columns, values: &values }, &p, &mut ap))?;
        ops::dot_into(stream, &p, &ap, &mut pap)?;
        stream.launch(LEN, advance((&rr, &pap), &p, &ap, &mut x, &mut r))?;
        ops::dot_into(stream, &r, &r, &mut next_rr)?;
        stream.launch(LEN, turn((&next_rr, &rr), &r, &mut p))?;
        stream.copy(&next_rr, &mut rr)
    })?;

    let mut iterations = 0;
    while stream.download(&rr)?[0] > 1e-9 && iterations < LEN {
        (0..ITERATIONS_PER_CHECK).try_for_each(|_| stream.replay(&iteration))?;
        iterations += ITERATIONS_PER_CHECK;
    }
    let x = stream.download(&x)?;
    ensure!(x.iter().zip(&solution).all(|(x, solution)| (x - solution).abs() < 1e-3), "it did not find the solution");
    writeln!(io::stdout(), "{LEN} unknowns, {iterations} iterations")?;
    Ok(writeln!(io::stdout(), "{}", support::checksum(x.into_iter().map(f32::to_bits)))?)
}
