//! Copies k-tiles of an operand to the stages that `group_matmul` reads.
//!
//! It does the [`loader`](super::loader)'s job in a third of the instructions, each of which takes several cycles while the
//! tensor cores run. For that it counts entries in 32 bits, and keeps more in registers.

use super::cores::Core;
use super::loader::{MOST_ROWS, rounds, rows_of};
use super::tile::{Tile, operand_vector};
use super::vectors::copy_vector;
use super::{Coordinate, GemmTypes, MatrixLayout};
use crate::prelude::*;
use ambidex_language::SUBGROUP_SIZE;

/// Whether the tiles for `wgmma` can take operands of these lengths.
pub fn suits_wgmma(device: &Device, lens: [usize; 2]) -> bool {
    lens.into_iter().all(|len| u32::try_from(len).is_ok()) && device.has_group_matmul()
}

/// Where a thread copies from in one round of each k-tile.
#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Source {
    offset: u32,
    /// In a linear layout, the k-tiles that start before this have the vector.
    end: u32,
    position: [u32; 2],
}

const NOWHERE: Source = Source { offset: 0, end: 0, position: [0; 2] };

type Sources = [Source; MOST_ROWS];

/// The arguments are those of [`rows_of`].
#[device]
fn sources<X: GemmTypes, T: Tile<X>, L: MatrixLayout>(
    thread: Thread,
    layout: L,
    [batch, first]: [u32; 2],
    is_b: bool,
    run: usize,
) -> Sources {
    let ((_, across, down), local) = (rounds::<X, T, L>(if is_b { T::N } else { T::M }), thread.local_index());
    let mut rows = rows_of::<X, T, L>(thread, layout, [batch, first], is_b, run);
    let mut found = [NOWHERE; MOST_ROWS];
    #[unroll]
    for at in 0..across * down {
        let (sheet, round) = (at / down, at % down);
        if sheet > 0 && round == 0 {
            rows = rows_of::<X, T, L>(thread, layout, [batch, first + (sheet * T::K) as u32], is_b, run);
        }
        let row = rows[round];
        found[at] = if L::IS_LINEAR {
            let below = if L::IS_ROW_MAJOR { 0 } else { round * (T::GROUP / ABREAST) };
            let own = if L::IS_ROW_MAJOR { own_column::<X, T, L>(thread) } else { local / ABREAST };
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
fn own_column<X: GemmTypes, T: Tile<X>, L: MatrixLayout>(thread: Thread) -> usize {
    thread.local_index() % ABREAST * const { operand_vector::<X, T::Core, L>() }
}

/// A row of a k-tile is this many vectors, so a subgroup has lanes for the columns of several k-tiles.
const ABREAST: usize = 8;
const K_TILES_AT_ONCE: u32 = (SUBGROUP_SIZE / ABREAST) as u32;

/// A column of a layout that is not linear takes several divisions. So the lanes of a subgroup share out those of
/// [`K_TILES_AT_ONCE`] k-tiles, among which is this one, and later ask each other. `end` is 1 if it is inside.
#[device]
fn shared_column<X: GemmTypes, T: Tile<X>, L: MatrixLayout>(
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
fn destination<X: GemmTypes, T: Tile<X>, L: MatrixLayout>(thread: Thread, extent: usize) -> u32 {
    // A round is whole rows of the stage or of one sheet, and whole periods of their swizzle.
    assert!(rounds::<X, T, L>(extent).0 == ABREAST && (T::GROUP / ABREAST).is_multiple_of(8));
    assert!(L::IS_LINEAR || L::IS_ROW_MAJOR);
    let at = thread.local_index() / ABREAST * T::K + own_column::<X, T, L>(thread);
    <T::Core>::pinned(thread, <T::Core>::keep_at(thread, at, T::K)) as u32
}

/// A thread's part in copying one operand.
#[device]
pub struct Feed<L: MatrixLayout> {
    layout: L,
    sources: Sources,
    /// In a layout that is not linear: the column that it keeps for its subgroup, and its own in the k-tile to copy.
    shared: Source,
    column: Source,
    destination: u32,
}

#[device]
impl<L: MatrixLayout> Feed<L> {
    pub fn new<X: GemmTypes, T: Tile<X>>(thread: Thread, layout: L, extent: usize) -> Self {
        let destination = destination::<X, T, L>(thread, extent);
        Self { layout, sources: [NOWHERE; MOST_ROWS], shared: NOWHERE, column: NOWHERE, destination }
    }

    /// The arguments are those of [`rows_of`].
    pub fn go_to_tile<X: GemmTypes, T: Tile<X>>(&mut self, thread: Thread, start: [u32; 2], is_b: bool, run: usize) {
        self.sources = sources::<X, T, L>(thread, self.layout, start, is_b, run);
    }

    /// Its whole subgroup must call it.
    pub fn go_to_k_tile<X: GemmTypes, T: Tile<X>>(
        &mut self,
        thread: Thread,
        [batch, k_tile]: [u32; 2],
        is_first: bool,
    ) {
        if const { !L::IS_LINEAR } {
            if is_first | (k_tile % K_TILES_AT_ONCE == 0) {
                self.shared = shared_column::<X, T, L>(thread, self.layout, [batch, k_tile]);
            }
            let holder = (k_tile % K_TILES_AT_ONCE) as usize * ABREAST + thread.lane() % ABREAST;
            self.column = thread.subgroup_shuffle(self.shared, holder);
        }
    }

    /// Starts the copies of the k-tile that it has gone to, from the entries of its [operand](super::Operand) into a stage
    /// that `stages` has room for.
    pub fn fetch<X: GemmTypes, T: Tile<X>, E: Scalar>(
        &self,
        thread: Thread,
        (entries, stages): (&[E], &mut [E]),
        extent: usize,
        [batch, k_tile, stage]: [u32; 3],
    ) {
        let ((_, across, down), layout) = (rounds::<X, T, L>(extent), self.layout);
        let (first, start_of_stage) = (k_tile * T::K as u32, self.destination + stage * (extent * T::K) as u32);
        let column = if L::IS_LINEAR {
            layout.column(batch, first)
        } else {
            let Source { offset, end, position } = self.column;
            Coordinate { offset: offset as usize, is_inside: end != 0, position }
        };
        #[unroll]
        for round in 0..across * down {
            let Source { end, position, .. } = self.sources[round];
            let row = Coordinate { offset: 0, is_inside: true, position };
            let is_inside = if L::IS_LINEAR { first < end } else { layout.place(row, column).1 };
            let at = start_of_stage as usize + round * (T::GROUP / ABREAST) * T::K;
            // Sheets are neighbours in the operand, and a constant that is added last costs no instruction.
            let in_the_first_sheet = self.sources[round % down].offset.wrapping_add(column.offset as u32);
            let start = in_the_first_sheet as usize + round / down * T::K;
            let vector = const { operand_vector::<X, T::Core, L>() };
            // SAFETY: the caller's stage is in its memory, and an `Operand` keeps its vectors in the slice, and aligned.
            unsafe { copy_vector(thread, vector, (&mut *stages, at), (entries, start), is_inside) };
        }
    }
}
