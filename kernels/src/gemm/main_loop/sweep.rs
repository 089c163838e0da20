//! The main loop where K is short and M is long.
//!
//! Reading A is then nearly all the work, and a group that made one tile would spend most of its life with no read under
//! way. So a group keeps its columns of B in shared memory, and *sweeps* down A with its copies running ahead from one tile
//! into the next.

use crate::gemm::cores::Core;
use crate::gemm::epilogue::{store_vectors, vector_shape};
use crate::gemm::loader::{fetch, rows_of, sheet_width, window};
use crate::gemm::scheduler::{Schedule, Work};
use crate::gemm::split_k::Scratch;
use crate::gemm::tile::{Tile, output_vector};
use crate::gemm::{MatrixLayout, Operand, Output, TensorTypes};
use crate::prelude::*;

/// The longest K that is swept.
pub const KEPT_K: usize = 256;

/// The grid's groups are tiles along x, sweeps along y and batches along z. K is not empty, and C has whole vectors.
#[device]
pub fn run<
    X: TensorTypes,
    T: Tile<X>,
    A: MatrixLayout,
    B: MatrixLayout,
    C: MatrixLayout,
    const M: usize,
    const N: usize,
>(
    thread: Thread,
    schedule: Schedule,
    (a, a_stages): (Operand<'_, X::A, A>, &mut [X::A]),
    (b, b_stages): (Operand<'_, X::B, B>, &mut [X::B]),
    mut c: Output<'_, X, C>,
    _: Scratch<'_, X::Sum>,
) {
    let (size, batch, n) = (schedule.size, thread.group_z() as u32, (thread.group_x() * T::N) as u32);
    let (first, leap) = ((thread.group_y() * T::M) as u32, (thread.grid_size_y() * T::M) as u32);
    let (k_tiles, stages) = (schedule.k_tiles_per_split, T::STAGES as u32);
    // No k-tile reaches this, but a remainder shows the translator so, and spares the loops their checks.
    let kept = (KEPT_K / T::K) as u32;

    let (vector_len, sheet) = (const { output_vector::<X, T, B, C>() }, sheet_width::<X, T, A>(T::M));
    let [stack, width] = vector_shape::<C>(vector_len);
    let b_rows = rows_of::<X, T, B>(thread, b.layout, [batch, n], true, width);
    #[unroll(1)]
    for k_tile in 0..k_tiles {
        fetch::<X, T, _, _>(thread, (&b, &b_rows), b_stages, T::N, [batch, k_tile, k_tile % kept], 0);
    }

    let (worker, [down, across]) =
        (thread.local_index() / <T::Core>::THREADS_PER_WORKER, [const { T::WORKERS[0] }, const { T::WORKERS[1] }]);
    let mut sums = [[[X::Sum::ZERO; 8]; N]; M];
    let mut a_rows = rows_of::<X, T, A>(thread, a.layout, [batch, first], false, stack);
    let (mut m, mut k_tile, mut later_m, mut later_k_tile) = (first, 0, first, 0);
    // The first turns only start copies.
    let turns = (size.m - first).div_ceil(leap) * k_tiles + stages - 1;
    #[unroll(1)]
    for turn in 0..turns {
        thread.await_copies(T::STAGES - 2);
        thread.barrier();
        if later_m < size.m {
            fetch::<X, T, _, _>(thread, (&a, &a_rows), a_stages, T::M, [batch, later_k_tile, turn % stages], 0);
            later_k_tile += 1;
            if later_k_tile == k_tiles {
                (later_m, later_k_tile) = (later_m + leap, 0);
                a_rows = rows_of::<X, T, A>(thread, a.layout, [batch, later_m], false, stack);
            }
        }
        if turn + 1 >= stages {
            #[unroll]
            for part in 0..T::K / sheet {
                let of_a = window::<X, T, A>(T::M, ((turn + 1) % stages, part, 0), (worker / across, down));
                let of_b = window::<X, T, B>(T::N, (k_tile % kept, 0, part * sheet), (worker % across, across));
                <T::Core>::multiply(thread, &mut sums, sheet, (&*a_stages, of_a), (&*b_stages, of_b));
            }
            k_tile += 1;
            if k_tile == k_tiles {
                let work = Work { batch, m, n, split: 0, first_k_tile: 0, k_tiles };
                store_vectors::<X, T, B, C, M, N>(thread, work, &sums, &mut c, false);
                (m, k_tile, sums) = (m + leap, 0, [[[X::Sum::ZERO; 8]; N]; M]);
            }
        }
    }
    thread.await_copies(0);
}
