//! The product on a CPU, or on a GPU with no room for a tile. Each thread keeps a block of sums in vector registers, and nothing waits at a barrier.
//!
//! The right side is first laid out in *strips* of a few columns, so that a thread reads its strip from start to end.

use super::layout::{MatrixLayout, Size, entry};
use super::store::store_entry;
use super::{Numbers, Product, Sum};
use crate::fallback::if_it_fits;
use crate::prelude::*;

const ROWS: usize = 6;
/// A group is this many blocks, one below the other, which share a strip.
const GROUP_OF_A_CPU: usize = 4;
const GROUP_OF_A_GPU: usize = 32;

pub fn run<X: Numbers, L: MatrixLayout, R: MatrixLayout, D: MatrixLayout>(
    stream: &Stream,
    product: Product<X, L, R, D>,
) -> Result<()> {
    if const { size_of::<X::Sum>() == 8 } {
        run_with::<X, L, R, D, 8>(stream, product)
    } else {
        run_with::<X, L, R, D, 16>(stream, product)
    }
}

fn run_with<X: Numbers, L: MatrixLayout, R: MatrixLayout, D: MatrixLayout, const WIDTH: usize>(
    stream: &Stream,
    product: Product<X, L, R, D>,
) -> Result<()> {
    let Product { size, left: (a, left), right: (b, right), output: (output, layout), biases, epilogue, .. } = product;
    let [batches, rows, columns, depth] = [size.batches, size.rows, size.columns, size.depth].map(|side| side as usize);
    let count = columns.div_ceil(WIDTH);
    // SAFETY: the first launch writes each element.
    let mut strips = unsafe { stream.device().uninit(batches * count * depth) }?;
    stream.launch([depth, count, batches], lay_strips::<X::B, X::Sum, R, WIDTH>(b, right, &mut strips))?;
    let mut in_groups_of = |group: usize| {
        let launch = multiply_strips::<X, L, D, WIDTH>(size, a, left, &strips, output, layout, biases, epilogue);
        stream.launch(Grid::groups([rows.div_ceil(ROWS * group), count, batches], group), launch)
    };
    let group = if stream.device().info().kind().is_gpu() { GROUP_OF_A_GPU } else { GROUP_OF_A_CPU };
    if_it_fits(in_groups_of(group)).unwrap_or_else(|| in_groups_of(1))
}

#[kernel]
fn lay_strips<B: Scalar, S: Sum, R: MatrixLayout, const WIDTH: usize>(
    thread: Thread,
    b: &[B],
    layout: R,
    strips: &mut [[S; WIDTH]],
) {
    let (batch, depth) = (thread.z() as u32, layout.depth(thread.z() as u32, thread.x() as u32));
    for at in 0..WIDTH {
        strips[thread.index()][at] =
            entry(b, layout, layout.line(batch, (thread.y() * WIDTH + at) as u32), depth).cast();
    }
}

#[kernel]
fn multiply_strips<X: Numbers, L: MatrixLayout, D: MatrixLayout, const WIDTH: usize>(
    thread: Thread,
    size: Size,
    a: &[X::A],
    left: L,
    strips: &[[X::Sum; WIDTH]],
    output: &mut [X::Output],
    layout: D,
    biases: &[X::Bias],
    epilogue: X::Epilogue,
) {
    // A kernel that looks at its group gets the size that the launch gives.
    let block = thread.group_x() * thread.group_size_x() + thread.local_x();
    let (top, batch, depth) = ((block * ROWS) as u32, thread.z() as u32, size.depth as usize);
    if top >= size.rows {
        return;
    }
    let strip = &strips[(thread.z() * thread.grid_size_y() + thread.y()) * depth..][..depth];
    let mut rows = [left.line(batch, top); ROWS];
    #[unroll]
    for row in 1..ROWS {
        rows[row] = left.line(batch, top + row as u32);
    }
    let mut sums = [[X::Sum::ZERO; WIDTH]; ROWS];
    for (k, &columns) in strip.iter().enumerate() {
        let (deep, mut factors) = (left.depth(batch, k as u32), [X::Sum::ZERO; ROWS]);
        #[unroll]
        for row in 0..ROWS {
            factors[row] = entry(a, left, rows[row], deep).cast();
        }
        #[unroll]
        for row in 0..ROWS {
            #[unroll]
            for column in 0..WIDTH {
                sums[row][column] = sums[row][column].plus_product(factors[row], columns[column]);
            }
        }
    }
    // A copy, since an array that a loop indexes cannot stay in registers.
    let finished = sums;
    #[unroll(1)]
    for at in 0..ROWS * WIDTH {
        let (row, column) = (top + (at / WIDTH) as u32, (thread.y() * WIDTH + at % WIDTH) as u32);
        store_entry::<X, D>(output, (layout, biases, epilogue), [batch, row, column], finished[at / WIDTH][at % WIDTH]);
    }
}
