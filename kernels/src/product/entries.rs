//! A thread for each entry, for a product with too few columns to fill a tile.

use super::layout::{MatrixLayout, entry};
use super::store::store_entry;
use super::{Numbers, Product, Sum};
use crate::prelude::*;

pub fn run<X: Numbers, L: MatrixLayout, R: MatrixLayout, D: MatrixLayout>(
    stream: &Stream,
    product: Product<X, L, R, D>,
) -> Result<()> {
    let Product { size, left: (a, left), right: (b, right), output: (output, layout), biases, epilogue, .. } = product;
    let launch = multiply_entries::<X, L, R, D>(size.depth, a, left, b, right, output, layout, biases, epilogue);
    stream.launch([size.rows, size.columns, size.batches].map(|side| side as usize), launch)
}

#[kernel]
fn multiply_entries<X: Numbers, L: MatrixLayout, R: MatrixLayout, D: MatrixLayout>(
    thread: Thread,
    depth: u32,
    a: &[X::A],
    left: L,
    b: &[X::B],
    right: R,
    output: &mut [X::Output],
    layout: D,
    biases: &[X::Bias],
    epilogue: X::Epilogue,
) {
    let [batch, row, column] = [thread.z() as u32, thread.x() as u32, thread.y() as u32];
    let (of_left, of_right, mut sum) = (left.line(batch, row), right.line(batch, column), X::Sum::ZERO);
    for k in 0..depth {
        let factors = (entry(a, left, of_left, left.depth(batch, k)), entry(b, right, of_right, right.depth(batch, k)));
        sum = sum.plus_product(factors.0.cast(), factors.1.cast());
    }
    store_entry::<X, D>(output, (layout, biases, epilogue), [batch, row, column], sum);
}
