//! A sparse matrix times a vector: iterators over a struct of slices, beside an index loop over separate ones.

use crate::language::random_floats;
use crate::{Bench, timing::Times};
use ambidex::prelude::*;
use anyhow::Result;

const ROW_LEN: usize = 16;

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
fn with_iterators(thread: Thread, matrix: Matrix, x: &[f32], y: &mut [f32]) {
    y[thread.index()] = matrix.row_times(thread.index(), x);
}

#[kernel]
fn with_indices(thread: Thread, starts: &[u32], columns: &[u32], values: &[f32], x: &[f32], y: &mut [f32]) {
    let (row, mut sum) = (thread.index(), 0.0);
    for entry in starts[row] as usize..starts[row + 1] as usize {
        sum += values[entry] * x[columns[entry] as usize];
    }
    y[row] = sum;
}

pub fn time(bench: &Bench) -> Result<Times> {
    let (stream, rows) = (bench.device.stream()?, bench.scaled(1 << 22));
    let starts: Vec<_> = (0..=rows).map(|row| (row * ROW_LEN) as u32).collect();
    let columns = crate::random(rows * ROW_LEN, 2, |generator| generator.u32(..rows as u32));
    let (values, x) = (random_floats(rows * ROW_LEN), random_floats(rows));
    let on_host = Matrix { starts: &starts, columns: &columns, values: &values };
    let expected: Vec<_> = (0..rows).map(|row| on_host.row_times(row, &x)).collect();

    let (starts, columns) = (&stream.upload(&starts)?, &stream.upload(&columns)?);
    let (values, x) = (&stream.upload(&values)?, &stream.upload(&x)?);
    super::compare_forms(
        bench,
        &|stream, y| stream.launch(rows, with_iterators(MatrixArgs { starts, columns, values }, x, y)),
        &|stream, y| stream.launch(rows, with_indices(starts, columns, values, x, y)),
        &expected,
    )
}
