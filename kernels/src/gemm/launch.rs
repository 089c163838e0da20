//! The kernel that every tile runs in, and its launches.

use super::cost::{self, Machine, TileCost};
use super::epilogue::UnbiasedOutput;
use super::main_loop::sweep::KEPT_K;
use super::scheduler::Schedule;
use super::split_k::{self, Scratch, ScratchArgs};
use super::tile::{Tile, output_vector};
use super::{Gemm, GemmTypes, MatrixLayout, Operand, Output, Size};
use crate::prelude::*;

#[kernel(group = T::GROUP)]
fn gemm<X: GemmTypes, T: Tile<X>, A: MatrixLayout, B: MatrixLayout, C: MatrixLayout>(
    thread: Thread,
    schedule: Schedule,
    a: Operand<'_, X::A, A>,
    b: Operand<'_, X::B, B>,
    c: Output<'_, X, C>,
    scratch: Scratch<'_, X::Sum>,
) {
    T::run(thread, schedule, a, b, c, scratch);
}

/// The same with no bias and no scratch. Through NVIDIA's OpenCL each slice adds 0.1 to 0.5 µs to a launch, even an empty one.
#[kernel(group = T::GROUP)]
fn unbiased_gemm<X: GemmTypes, T: Tile<X>, A: MatrixLayout, B: MatrixLayout, C: MatrixLayout>(
    thread: Thread,
    mut schedule: Schedule,
    a: Operand<'_, X::A, A>,
    b: Operand<'_, X::B, B>,
    c: UnbiasedOutput<'_, X, C>,
) {
    let UnbiasedOutput { entries, layout, epilogue, has_whole_vectors } = c;
    let c = Output { entries, layout, epilogue, biases: &[], narrow_biases: &[], has_whole_vectors };
    // As a constant, it drops the code for partial sums.
    schedule.splits = 1;
    T::run(thread, schedule, a, b, c, Scratch { partials: &mut [], largest: &[] });
}

/// Tiles to choose among.
pub trait Menu<X: GemmTypes> {
    const TILES: &[TileCost];

    fn launch_tile<A: MatrixLayout, B: MatrixLayout, C: MatrixLayout>(
        stream: &Stream,
        tile: usize,
        split_len: u32,
        problem: Gemm<X, A, B, C>,
    ) -> Result<()>;

    /// Runs the plan that costs least. The error is `Unsupported` if the device has room for no tile.
    fn launch(
        stream: &Stream,
        problem: Gemm<X, impl MatrixLayout, impl MatrixLayout, impl MatrixLayout>,
    ) -> Result<()> {
        if [problem.size.batches, problem.size.m, problem.size.n].contains(&0) {
            return Ok(());
        }
        let plan = Self::plan(stream.device(), problem.size, problem.split_len);
        let plan = plan.ok_or_else(|| Error::Unsupported("no tile fits the device".into()))?;
        Self::launch_tile(stream, plan.tile, plan.split_len, problem)
    }

    fn plan(device: &Device, size: Size, split_len: Option<u32>) -> Option<cost::Plan> {
        cost::cheapest(Self::TILES, Machine::of::<X>(device), size, split_len)
    }
}

macro_rules! menu {
    ($name:ident for $types:ident: $($tile:ident)*) => {
        pub struct $name;

        impl<X: $types> Menu<X> for $name {
            const TILES: &[TileCost] = &[$(<$tile as Tile<X>>::COST),*];

            fn launch_tile<A: MatrixLayout, B: MatrixLayout, C: MatrixLayout>(
                stream: &Stream,
                tile: usize,
                split_len: u32,
                problem: Gemm<X, A, B, C>,
            ) -> Result<()> {
                [$(super::launch::launch_tile::<X, $tile, A, B, C>),*][tile](stream, split_len, problem)
            }
        }
    };
}
pub(super) use menu;

pub fn launch_tile<X: GemmTypes, T: Tile<X>, A: MatrixLayout, B: MatrixLayout, C: MatrixLayout>(
    stream: &Stream,
    split_len: u32,
    problem: Gemm<X, A, B, C>,
) -> Result<()> {
    let schedule = Schedule::new(problem.size, T::COST.size, split_len);
    let groups = match T::COST.is_persistent {
        true if !schedule.is_countable() => return Err(Error::Unsupported("there are too many tiles".into())),
        true => [T::COST.at_once(Machine::of::<X>(stream.device())).min(schedule.work_count() as usize), 1, 1],
        false => [schedule.tile_count(), schedule.splits, problem.size.batches].map(|count| count as usize),
    };
    enqueue::<X, T, A, B, C>(stream, schedule, groups, problem)
}

fn enqueue<X: GemmTypes, T: Tile<X>, A: MatrixLayout, B: MatrixLayout, C: MatrixLayout>(
    stream: &Stream,
    schedule: Schedule,
    groups: [usize; 3],
    Gemm { a, b, mut c, largest, .. }: Gemm<X, A, B, C>,
) -> Result<()> {
    cost::log_plan(T::COST.name, schedule.size, schedule.splits);
    let (grid, output) = (Grid::groups(groups, T::GROUP), c.in_vectors_of(const { output_vector::<X, T, B, C>() }));
    // Only the fastest tiles can finish before the next launch is made.
    if const { T::COST.is_persistent } && schedule.splits == 1 && largest.is_none() && !output.has_bias() {
        return stream.launch(grid, unbiased_gemm::<X, T, A, B, C>(schedule, a, b, output.unbiased()));
    }
    let (mut partials, none) = (split_k::room::<X::Sum>(stream, schedule)?, &mut *stream.device().zeros(0)?);
    let scratch = ScratchArgs { partials: &mut *partials, largest: largest.unwrap_or(none) };
    stream.launch(grid, gemm::<X, T, A, B, C>(schedule, a, b, output, scratch))?;
    split_k::add_up(stream, schedule, &partials, c)
}

/// A tile whose main loop is [`sweep`](super::main_loop::sweep).
pub trait Sweep<X: GemmTypes>: Tile<X> + Sized {
    /// Returns whether it suits the problem, and so has been launched.
    fn launch_if_it_suits<A: MatrixLayout, B: MatrixLayout, C: MatrixLayout>(
        stream: &Stream,
        mut problem: Gemm<X, A, B, C>,
    ) -> Result<bool> {
        let (size, at_once) = (problem.size, Self::COST.at_once(Machine::of::<X>(stream.device())));
        let schedule = Schedule::new(size, Self::COST.size, size.k);
        let ([down, across], batches) = (schedule.tiles.map(|count| count as usize), size.batches as usize);
        let suits = down > 0
            && (1..=KEPT_K).contains(&(size.k as usize))
            && (1..=at_once).contains(&(across * batches))
            && problem.c.in_vectors_of(const { output_vector::<X, Self, B, C>() }).has_whole_vectors;
        if suits {
            let groups = [across, down.min(at_once / (across * batches)), batches];
            enqueue::<X, Self, A, B, C>(stream, schedule, groups, problem)?;
        }
        Ok(suits)
    }
}

impl<X: GemmTypes, T: Tile<X>> Sweep<X> for T {}
