//! GEMM on a CPU, or on a GPU with no room for a tile. Each thread keeps a block of sums in vector registers, and nothing
//! waits at a barrier.
//!
//! B is first packed in *panels* of a few columns, so that a thread reads its panel from start to end.

use super::epilogue::store_entry;
use super::{Gemm, GemmTypes, MatrixLayout, Operand, OperandArgs, Output, Size, Sum, cost, entry};
use crate::fallback::if_it_fits;
use crate::prelude::*;

const ROWS: usize = 6;
/// A group is this many blocks, one below the other, which share a panel.
const GROUP_OF_A_CPU: usize = 4;
const GROUP_OF_A_GPU: usize = 32;

pub fn run<X: GemmTypes>(
    stream: &Stream,
    problem: Gemm<X, impl MatrixLayout, impl MatrixLayout, impl MatrixLayout>,
) -> Result<()> {
    if const { size_of::<X::Sum>() == 8 } {
        run_with::<X, _, _, _, 8>(stream, problem)
    } else {
        run_with::<X, _, _, _, 16>(stream, problem)
    }
}

fn run_with<X: GemmTypes, A: MatrixLayout, B: MatrixLayout, C: MatrixLayout, const WIDTH: usize>(
    stream: &Stream,
    Gemm { size, split_len, a, b, mut c, .. }: Gemm<X, A, B, C>,
) -> Result<()> {
    let [batches, m, n, k] = [size.batches, size.m, size.n, size.k].map(|side| side as usize);
    let (count, split_len) = (n.div_ceil(WIDTH), split_len.unwrap_or(size.k).max(1));
    cost::log_plan("Panels", size, size.k.div_ceil(split_len));
    // SAFETY: the first launch writes each element.
    let mut panels = unsafe { stream.device().uninit(batches * count * k) }?;
    stream.launch([k, count, batches], pack_panels::<X::B, X::Sum, B, WIDTH>(b, &mut panels))?;
    let mut in_groups_of = |group: usize| {
        let launch =
            multiply_panels::<X, A, C, WIDTH>(size, split_len, OperandArgs { ..a }, &panels, c.in_vectors_of(1));
        stream.launch(Grid::groups([m.div_ceil(ROWS * group), count, batches], group), launch)
    };
    let group = if stream.device().info().kind().is_gpu() { GROUP_OF_A_GPU } else { GROUP_OF_A_CPU };
    if_it_fits(in_groups_of(group)).unwrap_or_else(|| in_groups_of(1))
}

#[kernel]
fn pack_panels<T: Scalar, S: Sum, B: MatrixLayout, const WIDTH: usize>(
    thread: Thread,
    b: Operand<'_, T, B>,
    panels: &mut [[S; WIDTH]],
) {
    let (batch, k) = (thread.z() as u32, b.layout.column(thread.z() as u32, thread.x() as u32));
    for at in 0..WIDTH {
        let row = b.layout.row(batch, (thread.y() * WIDTH + at) as u32);
        panels[thread.index()][at] = entry(b.entries, b.layout, row, k).cast();
    }
}

#[kernel]
fn multiply_panels<X: GemmTypes, A: MatrixLayout, C: MatrixLayout, const WIDTH: usize>(
    thread: Thread,
    size: Size,
    split_len: u32,
    a: Operand<'_, X::A, A>,
    panels: &[[X::Sum; WIDTH]],
    mut c: Output<'_, X, C>,
) {
    // A kernel that looks at its group gets the size that the launch gives.
    let block = thread.group_x() * thread.group_size_x() + thread.local_x();
    let (top, batch, k) = ((block * ROWS) as u32, thread.z() as u32, size.k as usize);
    if top >= size.m {
        return;
    }
    let panel = &panels[(thread.z() * thread.grid_size_y() + thread.y()) * k..][..k];
    let mut rows = [a.layout.row(batch, top); ROWS];
    #[unroll]
    for row in 1..ROWS {
        // Past the last row it is that again, so that the loop need not ask.
        rows[row] = a.layout.row(batch, (top + row as u32).min(size.m - 1));
    }
    let mut totals = [[X::Sum::ZERO; WIDTH]; ROWS];
    for (split, part) in panel.chunks(split_len as usize).enumerate() {
        let mut sums = [[X::Sum::ZERO; WIDTH]; ROWS];
        for (k, &columns) in part.iter().enumerate() {
            let column = a.layout.column(batch, split as u32 * split_len + k as u32);
            #[unroll]
            for row in 0..ROWS {
                let (at, is_inside) = a.layout.place(rows[row], column);
                let factor = if is_inside || !A::HAS_POSITIONS {
                    // SAFETY: the row and the column are the matrix's, so only a convolution's padding can be outside.
                    unsafe { *a.entries.get_unchecked(at) }
                } else {
                    X::A::ZERO
                };
                #[unroll]
                for column in 0..WIDTH {
                    sums[row][column] = sums[row][column].plus_product(factor.cast(), columns[column]);
                }
            }
        }
        #[unroll]
        for row in 0..ROWS {
            #[unroll]
            for column in 0..WIDTH {
                totals[row][column] = totals[row][column].wrapping_add(sums[row][column]);
            }
        }
    }
    #[unroll(1)]
    for (row, totals) in totals.iter().enumerate() {
        #[unroll(1)]
        for (column, &total) in totals.iter().enumerate() {
            store_entry(&mut c, [batch, top + row as u32, (thread.y() * WIDTH + column) as u32], total);
        }
    }
}
