//! A tile's shape: how a group shares it out, and how much of K is in shared memory at once.

use super::cores::{Core, TRADED_RUN};
use super::cost::TileCost;
use super::scheduler::Schedule;
use super::split_k::Scratch;
use super::vectors::{VECTOR_BYTES, least};
use super::{GemmTypes, MatrixLayout, Operand, Output};
use crate::prelude::*;

#[device]
pub trait Tile<X: GemmTypes>: 'static {
    type Core: Core<X>;

    const M: usize;
    const N: usize;
    const K: usize;
    /// The group's *workers* along M and along N. Each is a thread, or on tensor cores a subgroup.
    const WORKERS: [usize; 2];
    const GROUP: usize;
    const STAGES: usize;
    /// A k-tile is multiplied in this many parts, with some of the copies for a later one beside each.
    const PARTS: usize;
    /// The part before which the barrier stands. If that is not the first, it is for the next k-tile's sake, and the group
    /// has products still to make while it loads what comes after.
    const BARRIER_PART: usize;
    const COST: TileCost;

    /// Asks for the shared memory, and runs the main loop.
    fn run<A: MatrixLayout, B: MatrixLayout, C: MatrixLayout>(
        thread: Thread,
        schedule: Schedule,
        a: Operand<'_, X::A, A>,
        b: Operand<'_, X::B, B>,
        c: Output<'_, X, C>,
        scratch: Scratch<'_, X::Sum>,
    );
}

/// The length of the vectors in which cores of this kind have an operand copied. It must be whole ones, and aligned.
pub const fn operand_vector<X: GemmTypes, K: Core<X>, L: MatrixLayout>() -> usize {
    least(least(VECTOR_BYTES / size_of::<X::A>(), K::LONGEST_VECTOR), least(L::LONGEST_VECTOR, L::BLOCK))
}

/// How many of a thread's sums are neighbours, as the cores leave them.
pub const fn run_of_sums<X: GemmTypes, T: Tile<X>, B: MatrixLayout, C: MatrixLayout>() -> usize {
    match <T::Core>::FIXED_COLUMNS {
        // Only where B is K-major can its columns be put in the order that gives a thread more neighbours.
        2 if B::IS_ROW_MAJOR => least(VECTOR_BYTES / size_of::<X::Output>(), C::LONGEST_VECTOR),
        neighbours => neighbours,
    }
}

/// The length of the vectors in which a tile stores its sums.
pub const fn output_vector<X: GemmTypes, T: Tile<X>, B: MatrixLayout, C: MatrixLayout>() -> usize {
    match run_of_sums::<X, T, B, C>() {
        // Stores of half a sector take three times as long, so the threads first trade their sums.
        2 if size_of::<X::Output>() == 2 && C::LONGEST_VECTOR >= TRADED_RUN => TRADED_RUN,
        run => run,
    }
}

/// The elements of shared memory that one stage of an operand takes, whose extent along M or N is given.
pub const fn stage_len(extent: usize, k: usize, padding: usize) -> usize {
    extent * k + padding * if extent > k { extent } else { k }
}
