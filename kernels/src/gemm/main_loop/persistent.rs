//! The main loop for `group_matmul`. The device has only as many groups as it holds at once, and each goes through many
//! tiles, with its copies running on into the next while it stores one.
//!
//! One product stays in flight across each barrier, so the copies are two fewer ahead than there are stages.

use crate::gemm::feed::{K_TILES_AT_ONCE, destination, fetch, shared_column, sources};
use crate::gemm::scheduler::Schedule;
use crate::gemm::split_k::{Scratch, store};
use crate::gemm::tile::{Tile, run_of_sums};
use crate::gemm::{MatrixLayout, Operand, Output, TensorTypes};
use crate::prelude::*;

#[device]
fn following(stage: u32, stages: u32) -> u32 {
    if stage + 1 == stages { 0 } else { stage + 1 }
}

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
    scratch: Scratch<'_, X::Sum>,
) {
    let (count, groups, stages) = (schedule.work_count(), thread.group_count_x() as u32, T::STAGES as u32);
    let run = const { run_of_sums::<X, T, B, C>() };

    // Where the copies have come to.
    let (mut next_index, mut batch, mut k_tile, mut end, mut fetched) = (thread.group_x() as u32, 0, 0, 0, 0_u32);
    let mut a_sources = sources::<X, T, A>(thread, a.layout, [0, 0], false, 1);
    let mut b_sources = sources::<X, T, B>(thread, b.layout, [0, 0], true, run);
    let (a_destination, b_destination) = (destination::<X, T, A>(thread, T::M), destination::<X, T, B>(thread, T::N));
    let (mut a_column, mut b_column) = (a_sources[0], b_sources[0]);
    let mut fetch_next = |a_stages: &mut [X::A], b_stages: &mut [X::B]| {
        let is_new = k_tile == end && next_index < count;
        if is_new {
            let work = schedule.work_at([T::M, T::N], next_index);
            a_sources = sources::<X, T, A>(thread, a.layout, [work.batch, work.m], false, 1);
            b_sources = sources::<X, T, B>(thread, b.layout, [work.batch, work.n], true, run);
            (batch, k_tile, end) = (work.batch, work.first_k_tile, work.first_k_tile + work.k_tiles);
            next_index = next_index.saturating_add(groups);
        }
        if k_tile < end {
            if !(A::IS_LINEAR && B::IS_LINEAR) && is_new | (k_tile % K_TILES_AT_ONCE == 0) {
                a_column = shared_column::<X, T, A>(thread, a.layout, [batch, k_tile]);
                b_column = shared_column::<X, T, B>(thread, b.layout, [batch, k_tile]);
            }
            fetch::<X, T, _, _>(
                thread,
                (&a, &a_sources, a_column),
                (&mut *a_stages, a_destination),
                T::M,
                [batch, k_tile, fetched],
            );
            fetch::<X, T, _, _>(
                thread,
                (&b, &b_sources, b_column),
                (&mut *b_stages, b_destination),
                T::N,
                [batch, k_tile, fetched],
            );
            (k_tile, fetched) = (k_tile + 1, following(fetched, stages));
        }
    };
    #[unroll(1)]
    for _ in 0..stages - 2 {
        thread.await_copies(T::STAGES);
        fetch_next(a_stages, b_stages);
    }

    let mut multiplied = 0_u32;
    #[unroll(1)]
    for round in 0..(count - thread.group_x() as u32).div_ceil(groups.max(1)) {
        let work = schedule.work_at([T::M, T::N], thread.group_x() as u32 + round * groups);
        let mut sums = [[[X::Sum::ZERO; 8]; N]; M];
        // Nothing in this loop can fault, which spares its barrier a count of the threads.
        #[unroll(1)]
        for _ in 0..work.k_tiles {
            thread.await_copies(T::STAGES - 3);
            thread.await_matmuls(1);
            let stage = multiplied.min(stages - 1) as usize;
            let (of_a, of_b) = (&a_stages[stage * T::M * T::K..], &b_stages[stage * T::N * T::K..]);
            thread.group_matmul(&mut sums, of_a, of_b, [!A::IS_ROW_MAJOR, !B::IS_ROW_MAJOR]);
            multiplied = following(multiplied, stages);
            fetch_next(a_stages, b_stages);
        }
        store::<X, T, B, C, M, N>(thread, (schedule, work), &sums, (&mut c, &mut *scratch.partials));
    }
}
