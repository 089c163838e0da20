//! Copies k-tiles of an operand to the stages that `group_matmul` reads.
//!
//! It does the [`loader`](super::loader)'s job in a third of the instructions, since the tensor cores wait for them. For that it
//! counts entries in 32 bits, and keeps more in registers.

use super::cores::Core;
use super::loader::{MOST_ROWS, rounds, rows_of};
use super::tile::{Tile, operand_vector};
use super::vectors::copy_vector;
use super::{Coordinate, GemmTypes, MatrixLayout, Operand};
use crate::prelude::*;
use ambidex_language::SUBGROUP_SIZE;

/// Whether the tiles for `wgmma` can take operands of these lengths.
pub fn suits_wgmma(device: &Device, lens: [usize; 2]) -> bool {
    lens.into_iter().all(|len| u32::try_from(len).is_ok()) && device.has_group_matmul()
}

/// Where a thread copies from in one round of each k-tile.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Source {
    offset: u32,
    /// In a linear layout, the k-tiles that start before this have the vector.
    end: u32,
    position: [u32; 2],
}

pub type Sources = [Source; MOST_ROWS];

/// The arguments are those of [`rows_of`].
#[device]
pub fn sources<X: GemmTypes, T: Tile<X>, L: MatrixLayout>(
    thread: Thread,
    layout: L,
    [batch, first]: [u32; 2],
    is_b: bool,
    run: usize,
) -> Sources {
    let ((abreast, across, down), local) = (rounds::<X, T, L>(if is_b { T::N } else { T::M }), thread.local_index());
    let mut rows = rows_of::<X, T, L>(thread, layout, [batch, first], is_b, run);
    let mut found = [Source { offset: 0, end: 0, position: [0; 2] }; MOST_ROWS];
    #[unroll]
    for at in 0..across * down {
        let (sheet, round) = (at / down, at % down);
        if sheet > 0 && round == 0 {
            rows = rows_of::<X, T, L>(thread, layout, [batch, first + (sheet * T::K) as u32], is_b, run);
        }
        let row = rows[round];
        found[at] = if L::IS_LINEAR {
            let below = if L::IS_ROW_MAJOR { 0 } else { round * (T::GROUP / abreast) };
            let own = if L::IS_ROW_MAJOR { own_column::<X, T, L>(thread, abreast) } else { local / abreast };
            let end = if row.is_inside { layout.column(batch, (own + below) as u32).position[1] } else { 0 };
            Source {
                offset: row.offset.wrapping_add(layout.column(batch, below as u32).offset) as u32,
                end,
                position: [0; 2],
            }
        } else {
            // The sums of a row past the end are not stored, so it may as well be the tile's first again.
            let row = if row.is_inside { row } else { layout.row(batch, first) };
            Source { offset: row.offset as u32, end: 0, position: row.position }
        };
    }
    found
}

#[device]
fn own_column<X: GemmTypes, T: Tile<X>, L: MatrixLayout>(thread: Thread, abreast: usize) -> usize {
    thread.local_index() % abreast * const { operand_vector::<X, T::Core, L>() }
}

/// A row of a k-tile is this many vectors, so a subgroup has lanes for the columns of several k-tiles.
const ABREAST: usize = 8;
pub const K_TILES_AT_ONCE: u32 = (SUBGROUP_SIZE / ABREAST) as u32;

/// A column of a layout that is not linear takes several divisions. So the lanes of a subgroup share out those of
/// [`K_TILES_AT_ONCE`] k-tiles, among which is this one, and later ask each other. `end` is 1 if it is inside.
#[device]
pub fn shared_column<X: GemmTypes, T: Tile<X>, L: MatrixLayout>(
    thread: Thread,
    layout: L,
    [batch, k_tile]: [u32; 2],
) -> Source {
    let first = k_tile / K_TILES_AT_ONCE * K_TILES_AT_ONCE * T::K as u32;
    let Coordinate { offset, is_inside, position } =
        layout.column(batch, first + (thread.lane() * (T::K / ABREAST)) as u32);
    Source { offset: offset as u32, end: is_inside.into(), position }
}

/// Where a thread's first vector goes in a stage. One that is not K-major is square sheets, one after another.
#[device]
pub fn destination<X: GemmTypes, T: Tile<X>, L: MatrixLayout>(thread: Thread, extent: usize) -> u32 {
    let (abreast, across, _) = rounds::<X, T, L>(extent);
    // A round is whole rows of the stage or of one sheet, and whole periods of their swizzle.
    assert!((across == 1 || !L::IS_ROW_MAJOR && abreast == ABREAST) && (T::GROUP / abreast).is_multiple_of(8));
    assert!(L::IS_LINEAR || L::IS_ROW_MAJOR && abreast == ABREAST);
    let (row, column) = (thread.local_index() / abreast, own_column::<X, T, L>(thread, abreast));
    let at = column / T::K * T::K * T::K + <T::Core>::keep_at(thread, row * T::K + column % T::K, T::K);
    <T::Core>::pinned(thread, at) as u32
}

/// Starts the copies of a k-tile, to a stage that `stages` has room for.
#[device]
pub fn fetch<X: GemmTypes, T: Tile<X>, E: Scalar, L: MatrixLayout>(
    thread: Thread,
    (operand, sources, shared): (&Operand<'_, E, L>, &Sources, Source),
    (stages, destination): (&mut [E], u32),
    extent: usize,
    [batch, k_tile, stage]: [u32; 3],
) {
    let ((abreast, across, down), layout, first) = (rounds::<X, T, L>(extent), operand.layout, k_tile * T::K as u32);
    let column = if L::IS_LINEAR {
        layout.column(batch, first)
    } else {
        let holder = (k_tile % K_TILES_AT_ONCE) as usize * ABREAST + thread.lane() % ABREAST;
        let Source { offset, end, position } = thread.subgroup_shuffle(shared, holder);
        Coordinate { offset: offset as usize, is_inside: end != 0, position }
    };
    let start_of_stage = destination + stage * (extent * T::K) as u32;
    #[unroll]
    for round in 0..across * down {
        let Source { offset, end, position } = sources[round];
        let row = Coordinate { offset: 0, is_inside: true, position };
        let is_inside = if L::IS_LINEAR { first < end } else { layout.place(row, column).1 };
        let (at, start) =
            (start_of_stage as usize + round * (T::GROUP / abreast) * T::K, offset.wrapping_add(column.offset as u32));
        let vector = const { operand_vector::<X, T::Core, L>() };
        // SAFETY: the caller's stage is in its memory, and an `Operand` keeps its vectors in the slice, and aligned.
        unsafe { copy_vector(thread, vector, (&mut *stages, at), (operand.entries, start as usize), is_inside) };
    }
}
