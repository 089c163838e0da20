//! The main loop for `group_matmul`. The device has only as many groups as it holds at once, and each goes through many
//! tiles, with its copies running on into the next while it stores one.
//!
//! One product stays in flight across each barrier, so the copies are two fewer ahead than there are stages.
//!
//! In the widest tile, a warpgroup waits long to issue its product while another's fills the queue. If it copied after that, the
//! tensor cores would run dry before the next barrier. So there every other warpgroup copies first.

use crate::gemm::feed::Feed;
use crate::gemm::scheduler::Schedule;
use crate::gemm::split_k::{Scratch, store};
use crate::gemm::tile::{Tile, run_of_sums};
use crate::gemm::{MatrixLayout, Operand, Output, TensorTypes};
use crate::prelude::*;

const WARPGROUP_THREADS: usize = 128;
const WIDEST_PRODUCT: usize = 256;

#[device]
fn following(stage: u32, stages: u32) -> u32 {
    if stage + 1 == stages { 0 } else { stage + 1 }
}

/// Where the copies have come to. None are left once `k_tile` stays at `end`.
///
/// It is apart from the [`Feeds`] so that the whole group provably agrees on it. A branch on it then needs no vote.
#[device]
#[derive(Clone, Copy, Default)]
struct Cursor {
    next_work: u32,
    batch: u32,
    k_tile: u32,
    end: u32,
    stage: u32,
}

#[device]
struct Feeds<A: MatrixLayout, B: MatrixLayout> {
    a: Feed<A>,
    b: Feed<B>,
}

#[device]
impl<A: MatrixLayout, B: MatrixLayout> Feeds<A, B> {
    /// Goes to the k-tile after the cursor's. `run` is how many of a thread's sums are neighbours.
    fn advance<X: TensorTypes, T: Tile<X>>(&mut self, thread: Thread, schedule: Schedule, at: &mut Cursor, run: usize) {
        if at.k_tile < at.end {
            (at.k_tile, at.stage) = (at.k_tile + 1, following(at.stage, T::STAGES as u32));
        }
        let is_new = at.k_tile == at.end && at.next_work < schedule.work_count();
        if is_new {
            let work = schedule.work_at([T::M, T::N], at.next_work);
            self.a.go_to_tile::<X, T>(thread, [work.batch, work.m], false, 1);
            self.b.go_to_tile::<X, T>(thread, [work.batch, work.n], true, run);
            (at.batch, at.k_tile, at.end) = (work.batch, work.first_k_tile, work.first_k_tile + work.k_tiles);
            at.next_work = at.next_work.saturating_add(thread.group_count_x() as u32);
        }
        if at.k_tile < at.end {
            self.a.go_to_k_tile::<X, T>(thread, [at.batch, at.k_tile], is_new);
            self.b.go_to_k_tile::<X, T>(thread, [at.batch, at.k_tile], is_new);
        }
    }

    fn fetch<X: TensorTypes, T: Tile<X>>(
        &self,
        thread: Thread,
        at: Cursor,
        a: (&[X::A], &mut [X::A]),
        b: (&[X::B], &mut [X::B]),
    ) {
        if at.k_tile < at.end {
            self.a.fetch::<X, T, _>(thread, a, T::M, [at.batch, at.k_tile, at.stage]);
            self.b.fetch::<X, T, _>(thread, b, T::N, [at.batch, at.k_tile, at.stage]);
        }
    }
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

    let mut feeds =
        Feeds { a: Feed::new::<X, T>(thread, a.layout, T::M), b: Feed::new::<X, T>(thread, b.layout, T::N) };
    let mut cursor = Cursor { next_work: thread.group_x() as u32, ..Cursor::default() };
    #[unroll(1)]
    for _ in 0..stages - 2 {
        thread.await_copies(T::STAGES);
        feeds.advance::<X, T>(thread, schedule, &mut cursor, run);
        feeds.fetch::<X, T>(thread, cursor, (a.entries, &mut *a_stages), (b.entries, &mut *b_stages));
    }

    // The shuffle shows the compiler that a subgroup agrees.
    let copies_first = const { T::N == WIDEST_PRODUCT }
        && thread.subgroup_shuffle((thread.local_index() / WARPGROUP_THREADS % 2) as u32, 0) == 1;
    let mut multiplied = 0_u32;
    #[unroll(1)]
    for round in 0..(count - thread.group_x() as u32).div_ceil(groups.max(1)) {
        let work = schedule.work_at([T::M, T::N], thread.group_x() as u32 + round * groups);
        let mut sums = [[[X::Sum::ZERO; 8]; N]; M];
        // Nothing in this loop can fault, which spares its barrier a count of the threads.
        #[unroll(1)]
        for _ in 0..work.k_tiles {
            feeds.advance::<X, T>(thread, schedule, &mut cursor, run);
            thread.await_copies(T::STAGES - 3);
            thread.await_matmuls(1);
            thread.barrier();
            if copies_first {
                feeds.fetch::<X, T>(thread, cursor, (a.entries, &mut *a_stages), (b.entries, &mut *b_stages));
            }
            let stage = multiplied.min(stages - 1) as usize;
            let (of_a, of_b) = (&a_stages[stage * T::M * T::K..], &b_stages[stage * T::N * T::K..]);
            thread.group_matmul(&mut sums, of_a, of_b, [!A::IS_ROW_MAJOR, !B::IS_ROW_MAJOR]);
            multiplied = following(multiplied, stages);
            if !copies_first {
                feeds.fetch::<X, T>(thread, cursor, (a.entries, &mut *a_stages), (b.entries, &mut *b_stages));
            }
        }
        store::<X, T, B, C, M, N>(thread, (schedule, work), &sums, (&mut c, &mut *scratch.partials));
    }
}
