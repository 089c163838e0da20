//! The product on a GPU. Each group makes one tile of the output, from slabs of the two sides that it copies to shared
//! memory some *stages* ahead of their use.

use super::cores::Cores;
use super::fetch::{Side, fetch, lines_of, pin, window};
use super::layout::{MatrixLayout, Size};
use super::numbers::Numbers;
use super::overflow::{largest_in_stage, report_largest, tiles_measure};
use super::store::{piece_shape, store_entries, store_pieces};
use super::tiling::Tiling;
use crate::prelude::*;

/// Groups go down this many tiles before they go across, so that those which run together share slabs in the cache.
const BAND: u32 = 8;

/// The batch, and the first row and column of the group's tile.
#[device]
fn corner<X: Numbers, T: Tiling<X>>(thread: Thread, size: Size) -> [u32; 3] {
    let (down, across) = (size.rows.div_ceil(T::ROWS as u32), size.columns.div_ceil(T::COLUMNS as u32));
    let (tile, per_band) = (thread.group_x() as u32, BAND * across);
    let (top, within) = (tile / per_band * BAND, tile % per_band);
    let height = BAND.min(down - top);
    [thread.group_y() as u32, (top + within % height) * T::ROWS as u32, within / height * T::COLUMNS as u32]
}

/// `M` and `N` are as for [`Cores`]. The last two constants are each side's shared memory.
#[kernel(group = T::GROUP)]
pub fn multiply_tiles<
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
    has_whole_pieces: bool,
    biases: &[X::Bias],
    epilogue: X::Epilogue,
    largest: &[Atomic<u32>],
) {
    // SAFETY: a stage is read only once its copies have arrived, and they fill all of it but the padding.
    let (mut lefts, mut rights) =
        unsafe { (thread.shared_uninit::<X::A, LEFT_LEN>(), thread.shared_uninit::<X::B, RIGHT_LEN>()) };
    let [batch, top, edge] = corner::<X, T>(thread, size);
    let mut rows = lines_of::<X, T, _, _>(thread, left, [batch, top], false, piece_shape::<D, RUN>());
    let mut columns = lines_of::<X, T, _, _>(thread, right, [batch, edge], true, piece_shape::<D, RUN>());
    pin::<X, T, _, _>(thread, left, T::ROWS, &mut rows);
    pin::<X, T, _, _>(thread, right, T::COLUMNS, &mut columns);
    let (left, right) = ((a, left, &rows), (b, right, &columns));
    let (slabs, ahead) = (size.depth.div_ceil(T::DEPTH as u32), T::STAGES as u32 - 1);
    let stages = T::STAGES as u32;

    // A batch of copies is one slab, and runs from one meeting to the next.
    let (is_early, pending) = (T::MEETING > 0, T::STAGES - if T::MEETING > 0 { 3 } else { 2 });
    #[unroll]
    for slab in 0..ahead {
        if slab > 0 {
            thread.await_copies(if is_early { pending } else { T::STAGES });
        }
        #[unroll]
        for part in 0..T::PARTS {
            if slab < slabs && (slab + 1 < ahead || part < T::PARTS - T::MEETING) {
                fetch::<X, T, _, _, _>(thread, &mut lefts, T::ROWS, left, [batch, slab, slab], part);
                fetch::<X, T, _, _, _>(thread, &mut rights, T::COLUMNS, right, [batch, slab, slab], part);
            }
        }
    }
    if is_early {
        thread.barrier();
    }
    let worker = thread.local_index() / <T::Cores>::THREADS_PER_WORKER;
    let (mut sums, depth) = ([[[X::Sum::ZERO; 8]; N]; M], T::DEPTH / T::PARTS);
    let mut magnitudes = [0; 2];
    #[unroll(1)]
    for slab in 0..slabs {
        #[unroll]
        for part in 0..T::PARTS {
            if T::MEETING == part {
                thread.await_copies(pending);
                thread.barrier();
            }
            let rows = window::<X, T, L>(T::ROWS, (slab % stages, 0, part * depth), (worker / T::ACROSS, T::DOWN));
            let columns =
                window::<X, T, R>(T::COLUMNS, (slab % stages, 0, part * depth), (worker % T::ACROSS, T::ACROSS));
            if const { tiles_measure::<X::A>() } && part == 0 {
                let [of_left, of_right] = magnitudes;
                magnitudes = [
                    of_left.max(largest_in_stage(thread, &lefts, rows, [T::ROWS, T::DEPTH], T::GROUP)),
                    of_right.max(largest_in_stage(thread, &rights, columns, [T::COLUMNS, T::DEPTH], T::GROUP)),
                ];
            }
            // Where copies have time to spare they come second, and their addresses are worked out between products.
            if T::MEETING > 0 {
                <T::Cores>::multiply(thread, &mut sums, depth, (&lefts[..], rows), (&rights[..], columns));
            }
            // Past the last slab the copies are of zeros. That is cheaper than a branch between every two parts.
            let (later, later_part) =
                (slab + ahead - u32::from(part < T::MEETING), (part + T::PARTS - T::MEETING) % T::PARTS);
            if T::PARTS > 1 || later < slabs {
                let place = [batch, later, later % stages];
                fetch::<X, T, _, _, _>(thread, &mut lefts, T::ROWS, left, place, later_part);
                fetch::<X, T, _, _, _>(thread, &mut rights, T::COLUMNS, right, place, later_part);
            }
            if T::MEETING == 0 {
                <T::Cores>::multiply(thread, &mut sums, depth, (&lefts[..], rows), (&rights[..], columns));
            }
        }
    }
    thread.await_copies(0);
    if const { tiles_measure::<X::A>() } && !largest.is_empty() {
        report_largest(largest, magnitudes);
    }

    if has_whole_pieces {
        store_pieces::<X, T, D, RUN, M, N>(thread, &sums, output, (layout, biases, epilogue), [batch, top, edge]);
    } else {
        store_entries::<X, T, D, RUN, M, N>(thread, sums, output, (layout, biases, epilogue), [batch, top, edge]);
    }
}
