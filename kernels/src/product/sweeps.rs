//! The product on a GPU, where the depth is short and the rows are many.
//!
//! Reading the left side is then nearly all the work, and a group that made one tile would spend most of its life with
//! no read under way. So a group keeps its columns of the right side in shared memory, and *sweeps* down the left with
//! its copies running ahead from one tile into the next.

use super::cores::Cores;
use super::fetch::{Side, fetch, lines_of, sheet_depth, window};
use super::layout::{MatrixLayout, Size};
use super::numbers::Numbers;
use super::store::{piece_shape, store_pieces};
use super::tiling::Tiling;
use crate::prelude::*;

/// The longest depth that is swept.
pub const KEPT_DEPTH: usize = 256;

/// The constants are as for [`multiply_tiles`](super::tiles::multiply_tiles). The depth is not zero, and the output is
/// cut into pieces.
#[kernel(group = T::GROUP)]
pub fn sweep_tiles<
    X: Numbers,
    T: Tiling<X>,
    L: MatrixLayout,
    R: MatrixLayout,
    D: MatrixLayout,
    const LEFT_PIECE: usize,
    const RIGHT_PIECE: usize,
    const RUN: usize,
    const M: usize,
    const N: usize,
    const LEFT_LEN: usize,
    const RIGHT_LEN: usize,
>(
    thread: Thread,
    size: Size,
    a: &[X::A],
    left: Side<L, LEFT_PIECE>,
    b: &[X::B],
    right: Side<R, RIGHT_PIECE>,
    output: &mut [X::Output],
    Side(layout): Side<D, RUN>,
    biases: &[X::Bias],
    epilogue: X::Epilogue,
) {
    // SAFETY: a stage is read only once its copies have arrived, and they fill all of it but the padding.
    let (mut lefts, mut rights) =
        unsafe { (thread.shared_uninit::<X::A, LEFT_LEN>(), thread.shared_uninit::<X::B, RIGHT_LEN>()) };
    let (batch, edge) = (thread.group_z() as u32, (thread.group_x() * T::COLUMNS) as u32);
    let (first, leap) = ((thread.group_y() * T::ROWS) as u32, (thread.grid_size_y() * T::ROWS) as u32);
    let (slabs, stages) = (size.depth.div_ceil(T::DEPTH as u32), T::STAGES as u32);
    // No slab reaches this, but a remainder shows the translator so, and spares the loops their checks.
    let kept = (KEPT_DEPTH / T::DEPTH) as u32;

    let (shape, sheet) = (piece_shape::<D, RUN>(), sheet_depth::<X, T, L>());
    let columns = lines_of::<X, T, _, _>(thread, right, [batch, edge], true, shape);
    #[unroll(1)]
    for slab in 0..slabs {
        fetch::<X, T, _, _, _>(thread, &mut rights, T::COLUMNS, (b, right, &columns), [batch, slab, slab % kept], 0);
    }

    let worker = thread.local_index() / <T::Cores>::THREADS_PER_WORKER;
    let (mut sums, mut rows) =
        ([[[X::Sum::ZERO; 8]; N]; M], lines_of::<X, T, _, _>(thread, left, [batch, first], false, shape));
    let (mut top, mut slab, mut later_top, mut later_slab) = (first, 0, first, 0);
    // The first turns only start copies.
    let turns = (size.rows - first).div_ceil(leap) * slabs + stages - 1;
    #[unroll(1)]
    for turn in 0..turns {
        thread.await_copies(T::STAGES - 2);
        thread.barrier();
        if later_top < size.rows {
            fetch::<X, T, _, _, _>(
                thread,
                &mut lefts,
                T::ROWS,
                (a, left, &rows),
                [batch, later_slab, turn % stages],
                0,
            );
            later_slab += 1;
            if later_slab == slabs {
                (later_top, later_slab) = (later_top + leap, 0);
                rows = lines_of::<X, T, _, _>(thread, left, [batch, later_top], false, shape);
            }
        }
        if turn + 1 >= stages {
            #[unroll]
            for part in 0..T::DEPTH / sheet {
                let down = window::<X, T, L>(T::ROWS, ((turn + 1) % stages, part, 0), (worker / T::ACROSS, T::DOWN));
                let across =
                    window::<X, T, R>(T::COLUMNS, (slab % kept, 0, part * sheet), (worker % T::ACROSS, T::ACROSS));
                <T::Cores>::multiply(thread, &mut sums, sheet, (&lefts[..], down), (&rights[..], across));
            }
            slab += 1;
            if slab == slabs {
                store_pieces::<X, T, D, RUN, M, N>(
                    thread,
                    &sums,
                    output,
                    (layout, biases, epilogue),
                    [batch, top, edge],
                );
                (top, slab, sums) = (top + leap, 0, [[[X::Sum::ZERO; 8]; N]; M]);
            }
        }
    }
    thread.await_copies(0);
}
