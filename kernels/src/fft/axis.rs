//! The passes that transform one axis, each with the buffer that it writes.

use super::pass::{Factor, Pass, Side};
use super::plan::{PassPlan, Plan};
use super::precision::Precision;
use super::roots::{Roots, whole};
use super::workspace::{Workspace, scratch};
use crate::divisor::Divisor;
use crate::math::DoubleWord;
use crate::prelude::*;
use ambidex_runtime::Table;

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Forward,
    Inverse,
}

/// Where an axis stands in one transform of a batch. Lengths count complex numbers.
#[derive(Clone, Copy)]
pub struct Layout {
    pub slabs: usize,
    pub len: usize,
    /// The positions along the axis in the output. Results past them are dropped, and positions past `len` are left alone.
    pub output_len: usize,
    pub stride: usize,
    /// Whether the input is another buffer than the output. It is then left as it was.
    pub has_input: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Input,
    Output,
    Scratch(usize),
}

pub struct Step<T> {
    pub pass: Pass<T>,
    /// Its index in the plan.
    pub planned: usize,
    pub from: Place,
    pub to: Place,
}

pub struct Axis<T> {
    pub layout: Layout,
    pub plan: Plan,
    pub steps: Vec<Step<T>>,
    pub table: Table<T>,
}

impl<T: Precision> Axis<T> {
    pub fn new(stream: &Stream, layout: Layout, direction: Direction) -> Result<Self> {
        let plan = Plan::new(layout.len, layout.stride, 2 * size_of::<T>());
        // The first pass's length tells apart the two ways in which a length can be cut.
        let key = (plan.len, plan.passes[0].len);
        let spectrum_len = if plan.is_bluestein() { plan.padded_len } else { 0 };
        let table =
            stream.table(key, 2 * (plan.roots_len() + spectrum_len), |stream, table| fill(stream, &plan, table))?;

        let mut passes = passes_of::<T>(&plan, layout.stride);
        if plan.is_bluestein() {
            passes = convolution(&plan, passes);
        }
        let (is_inverse, first, last) = (direction == Direction::Inverse, &plan.passes[0], passes.len() - 1);
        passes[0].input = side(&plan, first, layout.len, layout.stride, is_inverse);
        let is_swapped = is_inverse != plan.is_bluestein();
        passes[last].output =
            side(&plan, &plan.passes[last % plan.passes.len()], layout.output_len, layout.stride, is_swapped);
        if is_inverse {
            passes[last].scale = reciprocal(layout.len);
        }
        Ok(Self { layout, steps: route(passes, plan.passes.len(), layout.has_input), plan, table })
    }
}

fn reciprocal<T: Precision>(len: usize) -> DoubleWord<T> {
    whole::<T>(1).over(whole(len as i64))
}

fn side(plan: &Plan, pass: &PassPlan, positions: usize, stride: usize, is_swapped: bool) -> Side {
    let (lines, used) = (plan.padded_len / pass.len, positions.min(plan.padded_len));
    let [slab_pitch, line_len, longer_lines] =
        [positions * stride, used / lines, used % lines].map(|count| count as u32);
    Side { slab_pitch, line_len, longer_lines, is_swapped }
}

/// The forward transform of the padded length.
fn passes_of<T: Precision>(plan: &Plan, stride: usize) -> Vec<Pass<T>> {
    let pass = |pass: &PassPlan| {
        let whole = side(plan, pass, plan.padded_len, stride, false);
        Pass {
            len: pass.len as u32,
            lines: 0,
            lines_per_slab: Divisor::new(plan.padded_len / pass.len * stride),
            stride: Divisor::new(stride),
            done: Divisor::new(pass.done),
            input: whole,
            output: whole,
            twiddles: pass.stages.first().map_or(0, |stage| stage.twiddles as u32),
            before: pass.twiddles,
            spectrum: Factor::default(),
            after: Factor::default(),
            scale: reciprocal(1),
        }
    };
    plan.passes.iter().map(pass).collect()
}

/// Bluestein's method: times the chirp, forward, times the spectrum, inverse, and times the chirp. The last result is still swapped.
fn convolution<T: Precision>(plan: &Plan, forward: Vec<Pass<T>>) -> Vec<Pass<T>> {
    let along_axis = |start: usize, pass: Pass<T>| Factor {
        start: start as u32,
        width: (plan.padded_len / pass.len as usize) as u32,
        shift: 0,
        mask: u32::MAX,
    };
    let (chirp, last) = (plan.roots_len() - plan.len, forward.len() - 1);
    let (spectrum, unchirp) = (along_axis(plan.roots_len(), forward[last]), along_axis(chirp, forward[last]));
    let mut passes = forward.repeat(if last == 0 { 1 } else { 2 });
    passes[0].before[0] = along_axis(chirp, passes[0]);
    if last == 0 {
        passes[0].spectrum = spectrum;
    } else {
        (passes[last].after, passes[last].output.is_swapped) = (spectrum, true);
    }
    passes.last_mut().expect("a plan has a pass").after = unchirp;
    passes
}

/// Only the last pass of a transform writes where it read. The output stands in for scratch memory if it has the same pitch.
fn route<T: Precision>(passes: Vec<Pass<T>>, per_transform: usize, has_input: bool) -> Vec<Step<T>> {
    let (last, mut from) = (passes.len() - 1, if has_input { Place::Input } else { Place::Output });
    let output_pitch = passes[last].output.slab_pitch;
    let step = |(at, pass): (usize, Pass<T>)| {
        let planned = at % per_transform;
        let to = match from {
            _ if at == last => Place::Output,
            _ if planned + 1 == per_transform => from,
            Place::Input | Place::Scratch(_) if pass.output.slab_pitch == output_pitch => Place::Output,
            Place::Scratch(0) => Place::Scratch(1),
            _ => Place::Scratch(0),
        };
        Step { pass, planned, from: std::mem::replace(&mut from, to), to }
    };
    passes.into_iter().enumerate().map(step).collect()
}

fn fill<T: Precision>(stream: &Stream, plan: &Plan, table: &mut Slice<T>) -> Result<()> {
    plan.roots.iter().try_for_each(|roots| roots.fill(stream, table))?;
    if !plan.is_bluestein() {
        return Ok(());
    }
    let (roots, mut spectrum) = table.split_at_mut(2 * plan.roots_len())?;
    // In place, it would take a tile kernel that the convolution does not, and so a second compile.
    let mut chirp = scratch(stream, spectrum.len())?;
    Roots::chirp(plan.len, plan.padded_len, plan.padded_len).fill(stream, &mut chirp)?;
    let mut passes = passes_of::<T>(plan, 1);
    // It takes the inverse transform's division, which is exact.
    passes[0].scale = reciprocal(plan.padded_len);
    let steps = route(passes, plan.passes.len(), true);
    Workspace::new(stream, [(&*steps, 1)])?.run_steps(stream, (plan, &steps, &roots), Some(&chirp), &mut spectrum)
}
