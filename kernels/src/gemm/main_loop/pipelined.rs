//! The main loop for cores whose products the threads wait for. A group computes one tile.

use crate::gemm::cores::Core;
use crate::gemm::loader::{fetch, pin, rows_of, window};
use crate::gemm::overflow::{largest_in_stage, report_largest, tiles_measure};
use crate::gemm::scheduler::Schedule;
use crate::gemm::split_k::{Scratch, store};
use crate::gemm::tile::{Tile, run_of_sums};
use crate::gemm::{GemmTypes, MatrixLayout, Operand, Output};
use crate::prelude::*;

/// The grid's groups are tiles along x, splits along y and batches along z.
#[device]
pub fn run<
    X: GemmTypes,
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
    let place = [thread.group_x() as u32, thread.group_y() as u32, thread.group_z() as u32];
    let (work, run) = (schedule.work([T::M, T::N], place), const { run_of_sums::<X, T, B, C>() });
    let mut a_rows = rows_of::<X, T, A>(thread, a.layout, [work.batch, work.m], false, 1);
    let mut b_rows = rows_of::<X, T, B>(thread, b.layout, [work.batch, work.n], true, run);
    pin::<X, T, A>(thread, T::M, &mut a_rows);
    pin::<X, T, B>(thread, T::N, &mut b_rows);
    let (stages, ahead) = (T::STAGES as u32, T::STAGES as u32 - 1);

    // A batch of copies is one k-tile, and runs from one barrier to the next.
    let (is_early, pending) = (T::BARRIER_PART > 0, T::STAGES - if T::BARRIER_PART > 0 { 3 } else { 2 });
    #[unroll]
    for step in 0..ahead {
        if step > 0 {
            thread.await_copies(if is_early { pending } else { T::STAGES });
        }
        #[unroll]
        for part in 0..T::PARTS {
            if step < work.k_tiles && (step + 1 < ahead || part < T::PARTS - T::BARRIER_PART) {
                let place = [work.batch, work.first_k_tile + step, step];
                fetch::<X, T, _, _>(thread, (&a, &a_rows), a_stages, T::M, place, part);
                fetch::<X, T, _, _>(thread, (&b, &b_rows), b_stages, T::N, place, part);
            }
        }
    }
    if is_early {
        thread.barrier();
    }

    let (worker, [down, across]) =
        (thread.local_index() / <T::Core>::THREADS_PER_WORKER, [const { T::WORKERS[0] }, const { T::WORKERS[1] }]);
    let (mut sums, mut magnitudes, k) = ([[[X::Sum::ZERO; 8]; N]; M], [0; 2], T::K / T::PARTS);
    #[unroll(1)]
    for step in 0..work.k_tiles {
        #[unroll]
        for part in 0..T::PARTS {
            if T::BARRIER_PART == part {
                thread.await_copies(pending);
                thread.barrier();
            }
            let of_a = window::<X, T, A>(T::M, (step % stages, 0, part * k), (worker / across, down));
            let of_b = window::<X, T, B>(T::N, (step % stages, 0, part * k), (worker % across, across));
            if const { tiles_measure::<X::A>() } && part == 0 {
                magnitudes = [
                    largest_in_stage(thread, a_stages, of_a, [T::M, T::K], T::GROUP).max(magnitudes[0]),
                    largest_in_stage(thread, b_stages, of_b, [T::N, T::K], T::GROUP).max(magnitudes[1]),
                ];
            }
            // Where copies have time to spare they come second, and their addresses are worked out between products.
            if is_early {
                <T::Core>::multiply(thread, &mut sums, k, (&*a_stages, of_a), (&*b_stages, of_b));
            }
            // Past the last k-tile the copies go unused. That is cheaper than a branch between every two parts.
            let later = step + ahead - u32::from(part < T::BARRIER_PART);
            if T::PARTS > 1 || later < work.k_tiles {
                let place = [work.batch, work.first_k_tile + later, later % stages];
                let part = (part + T::PARTS - T::BARRIER_PART) % T::PARTS;
                fetch::<X, T, _, _>(thread, (&a, &a_rows), a_stages, T::M, place, part);
                fetch::<X, T, _, _>(thread, (&b, &b_rows), b_stages, T::N, place, part);
            }
            if !is_early {
                <T::Core>::multiply(thread, &mut sums, k, (&*a_stages, of_a), (&*b_stages, of_b));
            }
        }
    }
    thread.await_copies(0);
    if const { tiles_measure::<X::A>() } && !scratch.largest.is_empty() {
        report_largest(scratch.largest, magnitudes);
    }
    store::<X, T, <T::Core as Core<X>>::OrderOf<B>, C, M, N>(
        thread,
        (schedule, work),
        &sums,
        (&mut c, scratch.partials),
    );
}
