//! A call's scratch memory, and the choice of a kernel for each pass.
//!
//! The memory is taken before the first pass, so that a call which cannot have it leaves an array in place as it was.

use super::axis::{Axis, Place, Step};
use super::complex::is_aligned;
use super::pass::Pass;
use super::plan::{Plan, StagePlan};
use super::precision::Precision;
use super::{mixed_radix, power_of_two, whole_rows};
use crate::fallback::on_a_gpu;
use crate::prelude::*;

/// The group of a GPU that has no room for a tile in shared memory.
const SMALL_GROUP: usize = 64;
/// With several for each compute unit, one that is held up delays little.
const GROUPS_PER_UNIT: usize = 4;

pub struct Workspace<T> {
    scratch: [Buffer<T>; 2],
    /// The tiles of a device that cannot have them in shared memory.
    tiles: Option<Buffer<T>>,
    tile_count: usize,
}

/// A buffer that is written before it is read.
pub fn scratch<T: Precision>(stream: &Stream, floats: usize) -> Result<Buffer<T>> {
    // SAFETY: a pass or a kernel beside it writes the whole of its output.
    unsafe { stream.device().uninit(floats) }
}

impl<T: Precision> Workspace<T> {
    /// For up to so many transforms at a time.
    pub fn of_axes<'a>(
        stream: &Stream,
        axes: impl IntoIterator<Item = &'a Axis<T>>,
        transforms: usize,
    ) -> Result<Self> {
        Self::new(stream, axes.into_iter().map(|axis| (&*axis.steps, transforms * axis.layout.slabs)))
    }

    /// Each axis's steps come with their number of slabs.
    pub fn new<'a>(stream: &Stream, axes: impl IntoIterator<Item = (&'a [Step<T>], usize)>) -> Result<Self> {
        let (mut floats, mut most_floats) = ([0; 2], 0);
        for (step, slabs) in axes.into_iter().flat_map(|(steps, slabs)| steps.iter().map(move |step| (step, slabs))) {
            let transformed = 2 * slabs * step.pass.lines_per_slab.get() as usize * step.pass.len as usize;
            most_floats = most_floats.max(transformed);
            if let Place::Scratch(at) = step.to {
                floats[at] = floats[at].max(transformed);
            }
        }
        let info = stream.device().info();
        let groups = GROUPS_PER_UNIT * info.compute_units().unwrap_or(16) as usize;
        let groups = groups.min(info.limits().buffer_bytes / (2 * power_of_two::TILE_BYTES)).max(1);
        let mut workspace = Self {
            scratch: [scratch(stream, floats[0])?, scratch(stream, floats[1])?],
            tiles: None,
            tile_count: groups.min((most_floats * size_of::<T>()).div_ceil(power_of_two::TILE_BYTES)),
        };
        let (shared_bytes, group) = (info.limits().shared_bytes, info.limits().group_threads);
        if !info.kind().is_gpu() || shared_bytes < 2 * mixed_radix::TILE_BYTES || group < mixed_radix::group::<T>() {
            workspace.tiles = Some(tiles(stream, workspace.tile_count)?);
        }
        Ok(workspace)
    }

    /// The buffers hold the same number of whole transforms, and start at whole complex numbers.
    pub fn run(&mut self, stream: &Stream, axis: &Axis<T>, input: &Slice<T>, output: &mut Slice<T>) -> Result<()> {
        self.run_steps(stream, (&axis.plan, &axis.steps, &axis.table), Some(input), output)
    }

    pub fn run_in_place(&mut self, stream: &Stream, axes: &[Axis<T>], x: &mut Slice<T>) -> Result<()> {
        axes.iter().try_for_each(|axis| self.run_steps(stream, (&axis.plan, &axis.steps, &axis.table), None, x))
    }

    pub fn run_steps(
        &mut self,
        stream: &Stream,
        (plan, steps, table): (&Plan, &[Step<T>], &Slice<T>),
        input: Option<&Slice<T>>,
        output: &mut Slice<T>,
    ) -> Result<()> {
        let slabs = output.len() / (2 * steps[steps.len() - 1].pass.output.slab_pitch as usize);
        let holds =
            |buffer: &Slice<T>, slab_pitch: u32| is_aligned(buffer) && buffer.len() >= 2 * slabs * slab_pitch as usize;
        for step in steps {
            let [first, second] = &mut self.scratch;
            let (from, to): (Option<&Slice<T>>, &mut Slice<T>) = match (step.from, step.to) {
                (Place::Input, Place::Output) => (input, output),
                (Place::Input, _) => (input, first),
                (Place::Output, Place::Output) => (None, output),
                (Place::Output, _) => (Some(output), first),
                (Place::Scratch(at), Place::Output) => (Some(if at == 0 { first } else { second }), output),
                (Place::Scratch(0), Place::Scratch(0)) => (None, first),
                (Place::Scratch(0), _) => (Some(first), second),
                (Place::Scratch(_), Place::Scratch(0)) => (Some(second), first),
                (Place::Scratch(_), _) => (None, second),
            };
            let pass = Pass { lines: slabs as u32 * step.pass.lines_per_slab.get(), ..step.pass };
            assert!(holds(from.unwrap_or(to), pass.input.slab_pitch) && holds(to, pass.output.slab_pitch));
            let tiles = (&mut self.tiles, self.tile_count);
            let planned = &plan.passes[step.planned];
            let launch = if planned.is_smooth { launch::<T, true> } else { launch::<T, false> };
            // SAFETY: the buffers have just been checked, and the table is the plan's.
            unsafe { launch(stream, (pass, &planned.stages), from, to, table, tiles) }?;
        }
        Ok(())
    }
}

fn tiles<T: Precision>(stream: &Stream, count: usize) -> Result<Buffer<T>> {
    scratch(stream, count * 2 * power_of_two::TILE_BYTES / size_of::<T>())
}

/// # Safety
///
/// As for [`mixed_radix::launch_in_shared`].
unsafe fn launch<T: Precision, const IS_SMOOTH: bool>(
    stream: &Stream,
    planned @ (pass, _): (Pass<T>, &[StagePlan]),
    input: Option<&Slice<T>>,
    output: &mut Slice<T>,
    table: &Slice<T>,
    (kept_tiles, tile_count): (&mut Option<Buffer<T>>, usize),
) -> Result<()> {
    // SAFETY: by this function's contract, and a plan's lines fit a tile in a buffer.
    unsafe {
        if input.is_none()
            && whole_rows::suits(pass)
            && let Some(result) = on_a_gpu(stream, || whole_rows::launch(stream, pass, output, table))
        {
            return result;
        }
        if power_of_two::suits(pass)
            && let Some(result) = on_a_gpu(stream, || power_of_two::launch(stream, pass, input, output, table))
        {
            return result;
        }
        if pass.len as usize * 2 * size_of::<T>() <= mixed_radix::TILE_BYTES
            && let Some(result) = on_a_gpu(stream, || {
                mixed_radix::launch_in_shared::<T, IS_SMOOTH>(stream, planned, input, output, table)
            })
        {
            return result;
        }
        let kept_tiles = match kept_tiles {
            Some(kept) => kept,
            None => kept_tiles.insert(tiles(stream, tile_count)?),
        };
        let info = stream.device().info();
        let group = if info.kind().is_gpu() { SMALL_GROUP.min(info.limits().group_threads) } else { 1 };
        mixed_radix::launch_in_buffer::<T, IS_SMOOTH>(
            stream,
            planned,
            input,
            output,
            table,
            (kept_tiles, [tile_count, group]),
        )
    }
}
