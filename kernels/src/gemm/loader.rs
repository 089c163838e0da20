//! Copies k-tiles of an operand to shared memory.
//!
//! A stage is a grid of vectors, and is K-major if the operand is. The group covers it in *rounds*. Throughout, `extent` is
//! the tile's along the operand's M or N.

use super::cores::{Core, Window};
use super::tile::{Tile, operand_vector};
use super::vectors::{VECTOR_BYTES, copy_vector};
use super::{Coordinate, GemmTypes, MatrixLayout};
use crate::prelude::*;

/// The most rows of a stage that one thread copies to.
pub const MOST_ROWS: usize = 16;
/// Cores may reorder a row's vectors, in a way that repeats after both this many rows and bytes.
const PERIOD: (usize, usize) = (16, 1024);

/// Its vectors are aligned, and each is whole or else outside the matrix.
#[derive(Arguments)]
pub struct Operand<'a, T: Scalar, L: MatrixLayout> {
    pub entries: &'a [T],
    pub layout: L,
}

/// The row of the operand that a thread copies from in each round down.
pub type Rows = [Coordinate; MOST_ROWS];

/// The length of a stage's rows of memory. If the tile's are longer, the stage is several *sheets*, one after another.
///
/// A copy is fastest if its neighbours stay its neighbours, so a layout in blocks of channels gets a sheet for each block.
#[device]
pub fn sheet_width<X: GemmTypes, T: Tile<X>, L: MatrixLayout>(extent: usize) -> usize {
    if const { !L::IS_ROW_MAJOR } {
        extent
    } else if const { L::BLOCK < T::K && L::BLOCK * size_of::<X::A>() >= 32 } {
        L::BLOCK
    } else {
        T::K
    }
}

/// From one row of a stage's memory to the next.
#[device]
fn stride<X: GemmTypes, T: Tile<X>, L: MatrixLayout>(extent: usize) -> usize {
    <T::Core>::ROW_PADDING + sheet_width::<X, T, L>(extent)
}

#[device]
fn stage_start<X: GemmTypes, T: Tile<X>>(extent: usize, stage: u32) -> usize {
    stage as usize * (extent * T::K + <T::Core>::ROW_PADDING * extent.max(T::K))
}

/// A sheet of a stage, from the place along K at which a part begins, for a worker among some.
#[device]
pub fn window<X: GemmTypes, T: Tile<X>, L: MatrixLayout>(
    extent: usize,
    (stage, sheet, first): (u32, usize, usize),
    (worker, workers): (usize, usize),
) -> Window {
    let (stage, stride) = (stage_start::<X, T>(extent, stage), stride::<X, T, L>(extent));
    if L::IS_ROW_MAJOR {
        let part = [stage + sheet * extent * stride, extent * stride];
        Window { part, start: first, mn_stride: stride, k_stride: 1, worker, workers }
    } else {
        let part = [stage + first * stride, T::K / T::PARTS * stride];
        Window { part, start: 0, mn_stride: 1, k_stride: stride, worker, workers }
    }
}

/// How many neighbouring threads copy to one row, and how many rounds the group takes to go across and to go down.
#[device]
pub fn rounds<X: GemmTypes, T: Tile<X>, L: MatrixLayout>(extent: usize) -> (usize, usize, usize) {
    let vector = const { operand_vector::<X, T::Core, L>() };
    let (rows, vectors) = if L::IS_ROW_MAJOR { (extent, T::K / vector) } else { (T::K, extent / vector) };
    // In blocks or in such small vectors, what is next along K is far away, while the next row's is near.
    let is_small = L::IS_ROW_MAJOR && vector * size_of::<X::A>() <= 4;
    let most_abreast = if const { T::COST.is_persistent } {
        // The width of a sheet, so that the same address serves the rounds across.
        T::K / vector
    } else if vectors.is_multiple_of(3) {
        vectors / 3
    } else {
        vectors
    };
    let abreast = most_abreast.min(if is_small { 4 } else { vectors }).min((L::BLOCK / vector).max(2));
    (abreast, vectors / abreast, rows * abreast / T::GROUP)
}

/// For a tile that starts at `first` along M or N. `run` is how many neighbours a thread's sums are to have along that. In a
/// linear layout, the thread's own place along K is added in.
#[device]
pub fn rows_of<X: GemmTypes, T: Tile<X>, L: MatrixLayout>(
    thread: Thread,
    layout: L,
    [batch, first]: [u32; 2],
    is_b: bool,
    run: usize,
) -> Rows {
    let (extent, workers) = if is_b { (T::N, const { T::WORKERS[1] }) } else { (T::M, const { T::WORKERS[0] }) };
    let ((abreast, _, down), local) = (rounds::<X, T, L>(extent), thread.local_index());
    let (mut found, along) =
        ([layout.row(batch, 0); MOST_ROWS], local % abreast * const { operand_vector::<X, T::Core, L>() });
    #[unroll]
    for round in 0..down {
        let kept_in = round * (T::GROUP / abreast) + local / abreast;
        let row =
            if L::IS_ROW_MAJOR { <T::Core>::kept_in(kept_in, is_b, workers, extent / workers, run) } else { along };
        found[round] = layout.row(batch, first + row as u32);
        if L::IS_LINEAR {
            let own = if L::IS_ROW_MAJOR { along } else { local / abreast };
            found[round].offset = found[round].offset.wrapping_add(layout.column(batch, own as u32).offset);
        }
    }
    found
}

/// Keeps what [`rows_of`] found in registers.
#[device]
pub fn pin<X: GemmTypes, T: Tile<X>, L: MatrixLayout>(thread: Thread, extent: usize, found: &mut Rows) {
    #[unroll]
    for round in 0..if L::IS_ROW_MAJOR { rounds::<X, T, L>(extent).2 } else { 0 } {
        let row = &mut found[round];
        row.offset = <T::Core>::pinned(thread, row.offset);
        if L::HAS_POSITIONS {
            let both = <T::Core>::pinned(thread, row.position[0] as usize | (row.position[1] as usize) << 32);
            row.position = [both as u32, (both >> 32) as u32];
        }
    }
}

/// Starts the copies of one part of a k-tile, to a stage that `stages` has room for.
#[device]
pub fn fetch<X: GemmTypes, T: Tile<X>, E: Scalar, L: MatrixLayout>(
    thread: Thread,
    (operand, found): (&Operand<'_, E, L>, &Rows),
    stages: &mut [E],
    extent: usize,
    [batch, k_tile, stage]: [u32; 3],
    part: usize,
) {
    let ((abreast, across, down), local) = (rounds::<X, T, L>(extent), thread.local_index());
    let (stage, stride) = (stage_start::<X, T>(extent, stage), stride::<X, T, L>(extent));
    let (layout, vector) = (operand.layout, const { operand_vector::<X, T::Core, L>() });
    #[unroll]
    for round in 0..across * down {
        if round * T::PARTS / (across * down) == part {
            // What all the threads have in common in this round, and then the thread's own.
            let (rows, columns) = (round % down * (T::GROUP / abreast), round / down * abreast * vector);
            let [row, column] = [local / abreast, local % abreast * vector];
            let (first, source_row) = (k_tile * T::K as u32, found[round % down]);
            let (start, is_inside) = if L::IS_LINEAR {
                let (common, own) = if L::IS_ROW_MAJOR { (columns, column) } else { (rows, row) };
                let offset = layout.column(batch, first + common as u32).offset;
                let is_inside = layout.column(batch, first + (common + own) as u32).is_inside;
                (source_row.offset.wrapping_add(offset), source_row.is_inside & is_inside)
            } else if L::BLOCK < T::K {
                // Blocks are evenly spaced, so all the rounds across share this.
                let k = layout.column(batch, first + column as u32);
                let (start, is_inside) = layout.place(source_row, k);
                let remaining = if is_inside { k.position[1] } else { 0 };
                (start.wrapping_add(layout.column(0, columns as u32).offset), (columns as u32) < remaining)
            } else {
                let k = if L::IS_ROW_MAJOR { columns + column } else { rows + row };
                layout.place(source_row, layout.column(batch, first + k as u32))
            };
            let sheets = columns / stride * extent;
            // What does not change the order of vectors is added after, as a constant that costs no instruction.
            let (columns, period) = (columns % stride, PERIOD.0.max(PERIOD.1 / size_of::<E>() / stride));
            let (whole, inner) = (rows / period * period, columns % (VECTOR_BYTES / size_of::<E>()));
            let ordered = <T::Core>::keep_at(thread, (rows - whole + row) * stride + columns - inner + column, stride);
            let at = stage + ordered + (sheets + whole) * stride + inner;
            // SAFETY: the caller's stage is in its memory, and an `Operand` keeps its vectors in the slice, and aligned.
            unsafe { copy_vector(thread, vector, (&mut *stages, at), (operand.entries, start), is_inside) };
        }
    }
}
