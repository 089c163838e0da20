//! Direct convolution, for groups with so few channels or filters that most of a tile would be wasted.
//!
//! Each thread sums a *block* of filters for several pixels, straight from the input and in the order of K. A first launch
//! packs the filter so that a block's weights are one load, lists where each step of K falls on the input, and writes the zeros
//! that are read in place of the input's padding.

use super::patches::Patches;
use super::tensor::{ANY_LANES, Image, Tensor};
use crate::divisor::Divisor;
use crate::fallback::if_it_fits;
use crate::gemm::cost::{self, LAUNCH, Machine};
use crate::gemm::epilogue::bias_of;
use crate::gemm::vectors::{VECTOR_BYTES, least, load_vector, store_vector};
use crate::gemm::{
    Coordinate, Epilogue, GemmTypes, MatrixLayout, Operand, OperandArgs, Output, OutputArgs, Size, Sum, entry,
};
use crate::prelude::*;

const PIXELS: usize = 4;
/// A small convolution has only a few hundred threads for each compute unit, and small groups share those out evenly.
const GROUP: usize = 64;
/// How many neighbouring channels are one load, where the layout allows. A depthwise convolution has a filter for each.
const CHANNELS: usize = 4;
/// The same for a depthwise convolution of narrow floats.
const HALVES: usize = 8;

pub type Pixels = Image<true, true, ANY_LANES>;

/// How the filters are cut into blocks.
#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Blocks {
    count: u32,
    per_group: Divisor,
    /// In each group.
    filters: u32,
    /// Whether neighbouring threads take neighbouring blocks, and not pixels.
    is_across_channels: bool,
}

#[device]
impl Blocks {
    /// A block's group, its first filter, and how many of the group's filters are left from that on.
    fn at(self, block: u32, width: usize) -> [u32; 3] {
        let (group, within) = self.per_group.split(block);
        [group, group * self.filters + within * width as u32, self.filters - within * width as u32]
    }
}

/// A column of the first group's patches.
#[derive(Clone, Copy, Element)]
#[repr(C, align(16))]
struct Tap {
    offset: usize,
    position: [u32; 2],
}

fn block_width(filters: u32) -> usize {
    match filters {
        ..=1 => 1,
        2..=8 => 4,
        _ => 16,
    }
}

/// As the GEMM's cost model counts them. Each step of K takes a thread about ten instructions a pixel, beside its products.
pub fn cycles(machine: Machine, Size { batches, m, n, k }: Size) -> f32 {
    const INSTRUCTIONS_PER_CYCLE: f32 = 100.0;
    const CYCLES_PER_STEP: f32 = 120.0;
    let width = block_width(n);
    let steps = batches as f32 * m as f32 * (n as usize).div_ceil(width) as f32 * k as f32 / machine.units as f32;
    LAUNCH + (steps * (width + 10) as f32 / INSTRUCTIONS_PER_CYCLE).max(k as f32 * CYCLES_PER_STEP)
}

/// The input [has like groups](Tensor::has_like_groups), and the output is [one group](Tensor::as_one_group).
pub fn run<X: GemmTypes>(
    stream: &Stream,
    size: Size,
    (x, input): (OperandArgs<X::A, Patches>, Tensor),
    filter: (&Slice<X::B>, Tensor),
    y: OutputArgs<X, Pixels>,
) -> Result<()> {
    let is_across_channels = input.lanes > input.channels && input.groups > 1;
    let blocks = |width: usize| {
        let per_group = size.n.div_ceil(width as u32);
        Blocks {
            count: size.batches * per_group,
            per_group: Divisor::new(per_group as usize),
            filters: size.n,
            is_across_channels,
        }
    };
    let has_vectors_of = |len: usize| x.entries.offset().is_multiple_of(len) && input.lanes.is_multiple_of(len);
    let depthwise = |width: usize| {
        let suits = input.channels == 1 && size.n == 1 && has_vectors_of(width) && input.groups.is_multiple_of(width);
        suits.then(|| Blocks { count: size.batches / width as u32, filters: width as u32, ..blocks(1) })
    };
    if const { size_of::<X::A>() == 2 }
        && let Some(blocks) = depthwise(HALVES)
    {
        return run_in::<X, HALVES, 1, true>(stream, size, blocks, x, filter, y);
    }
    if let Some(blocks) = depthwise(CHANNELS) {
        return run_in::<X, CHANNELS, 1, true>(stream, size, blocks, x, filter, y);
    }
    let has_channel_vectors = has_vectors_of(CHANNELS) && input.has_channel_vectors(CHANNELS);
    match block_width(size.n) {
        1 => run_in::<X, 1, 1, false>(stream, size, blocks(1), x, filter, y),
        4 if has_channel_vectors => run_in::<X, 4, CHANNELS, false>(stream, size, blocks(4), x, filter, y),
        4 => run_in::<X, 4, 1, false>(stream, size, blocks(4), x, filter, y),
        _ => run_in::<X, 16, 1, false>(stream, size, blocks(16), x, filter, y),
    }
}

/// `DEPTH` steps of K are one load.
fn run_in<X: GemmTypes, const WIDTH: usize, const DEPTH: usize, const IS_DEPTHWISE: bool>(
    stream: &Stream,
    size: Size,
    blocks: Blocks,
    x: OperandArgs<X::A, Patches>,
    (w, filter): (&Slice<X::B>, Tensor),
    mut y: OutputArgs<X, Pixels>,
) -> Result<()> {
    let name = match (IS_DEPTHWISE, DEPTH) {
        (true, _) if WIDTH == HALVES => "Depthwise8",
        (true, _) => "Depthwise4",
        (false, 1) => ["Direct1", "Direct4", "Direct16"][WIDTH.ilog(4) as usize],
        (false, _) => "Direct4x4",
    };
    cost::log_plan(name, size, 1);
    let (k, count, slots) = (size.k as usize, blocks.count as usize, (size.m as usize).div_ceil(PIXELS));
    let device = stream.device();
    // SAFETY: the first launch writes each element, unless the second reads none.
    let (mut taps, mut weights, mut padding) =
        unsafe { (device.uninit(k)?, device.uninit(k * count * WIDTH)?, device.uninit(HALVES)?) };
    let (w, shape) =
        (OperandArgs { entries: w, layout: filter.as_matrix() }, [filter.size[0] * filter.size[1], filter.channels]);
    stream.launch(
        [count * WIDTH, k],
        pack_filter::<X::A, X::B, X::Sum>(w, shape, x.layout, (blocks, WIDTH), (&mut taps, &mut padding), &mut weights),
    )?;

    let len = const { least(WIDTH, VECTOR_BYTES / size_of::<X::Output>()) };
    let mut launch = |group: usize| {
        let (x, mut y) = (OperandArgs { ..x }, y.in_vectors_of(len));
        y.has_whole_vectors &= (blocks.filters as usize).is_multiple_of(len);
        stream.launch(
            Grid::groups((count * slots).div_ceil(group), group),
            convolve_directly::<X, WIDTH, DEPTH, IS_DEPTHWISE>((blocks, slots), x, (&taps, &padding), &weights, y),
        )
    };
    if_it_fits(launch(GROUP)).unwrap_or_else(|| launch(1))
}

/// `shape` is the filter's area and its channels.
#[kernel]
fn pack_filter<A: Scalar, T: Scalar, S: Sum>(
    thread: Thread,
    w: Operand<'_, T, Pixels>,
    shape: [usize; 2],
    patches: Patches,
    (blocks, width): (Blocks, usize),
    (taps, padding): (&mut [Tap], &mut [A]),
    weights: &mut [S],
) {
    let (k, [area, channels], lane) = (thread.y() as u32, shape.map(|it| it as u32), thread.x() as u32 % width as u32);
    let [_, first, left] = blocks.at(thread.x() as u32 / width as u32, width);
    let (row, column) = (
        w.layout.row(0, (first + lane).wrapping_mul(area).wrapping_add(k / channels)),
        w.layout.column(0, k % channels),
    );
    weights[thread.index()] = if lane < left { entry(w.entries, w.layout, row, column).cast() } else { S::ZERO };
    if thread.x() == 0 {
        let Coordinate { offset, position, .. } = patches.column(0, k);
        taps[thread.y()] = Tap { offset, position };
    }
    if thread.index() == 0 {
        padding.fill(A::ZERO);
    }
}

#[kernel]
fn convolve_directly<X: GemmTypes, const WIDTH: usize, const DEPTH: usize, const IS_DEPTHWISE: bool>(
    thread: Thread,
    (blocks, slots): (Blocks, usize),
    x: Operand<'_, X::A, Patches>,
    (taps, padding): (&[Tap], &[X::A]),
    weights: &[X::Sum],
    mut y: Output<'_, X, Pixels>,
) {
    let abreast = if blocks.is_across_channels { blocks.count as usize } else { slots };
    // A kernel that did not look at its group would be given larger ones.
    let index = thread.group_x() * thread.group_size() + thread.local_index();
    if index >= blocks.count as usize * slots {
        return;
    }
    let (inner, outer) = (index % abreast, index / abreast);
    let (block, slot) = if blocks.is_across_channels { (inner, outer) } else { (outer, inner) };
    let [group, first, left] = blocks.at(block as u32, WIDTH);
    let group_offset = x.layout.group_offset(if IS_DEPTHWISE { first } else { group });
    let pixels: [u32; PIXELS] = std::array::from_fn(|at| (slot + at * slots) as u32);
    let rows = pixels.map(|pixel| {
        let row = x.layout.row(0, pixel);
        Coordinate { offset: row.offset.wrapping_add(group_offset), ..row }
    });

    let mut sums = [[X::Sum::ZERO; WIDTH]; PIXELS];
    #[unroll(3)]
    for load in 0..taps.len() / DEPTH {
        // SAFETY: each step of K has a tap, and a whole vector for each block.
        let (Tap { offset, position }, factors) = unsafe {
            let vector = |step: usize| ((load * DEPTH + step) * blocks.count as usize + block) * WIDTH;
            let factors: [[X::Sum; WIDTH]; DEPTH] =
                std::array::from_fn(|step| weights.load_wide_unchecked(vector(step)));
            (*taps.get_unchecked(load * DEPTH), factors)
        };
        let places = rows.map(|row| x.layout.place(row, Coordinate { offset, position, is_inside: true }));
        // SAFETY: the patches keep their entries in the slice. Where channels are loaded together, it is aligned vectors.
        let inputs = places.map(|(at, is_inside)| unsafe {
            // Under a condition, a load would be waited for there too, before the next could start.
            let (from, at) = (if is_inside { x.entries } else { padding }, if is_inside { at } else { 0 });
            if IS_DEPTHWISE || DEPTH > 1 {
                load_vector(if IS_DEPTHWISE { WIDTH } else { DEPTH }, from, at)
            } else {
                [*from.get_unchecked(at); VECTOR_BYTES]
            }
        });
        #[unroll]
        for pixel in 0..PIXELS {
            #[unroll]
            for at in 0..DEPTH * WIDTH {
                let (step, filter) = (at / WIDTH, at % WIDTH);
                let input = inputs[pixel][if IS_DEPTHWISE { filter } else { step }];
                sums[pixel][filter] = sums[pixel][filter].plus_product(input.cast(), factors[step][filter]);
            }
        }
    }

    let (rows, len) =
        (pixels.map(|pixel| y.layout.row(0, pixel)), const { least(WIDTH, VECTOR_BYTES / size_of::<X::Output>()) });
    if y.has_whole_vectors {
        store::<X, WIDTH>(&mut y, &sums, rows, [first, left], len);
    } else {
        store::<X, WIDTH>(&mut y, &sums, rows, [first, left], 1);
    }
}

/// Stores a block's sums in vectors of `len` filters, from the `first`, of which `left` exist.
#[device]
fn store<X: GemmTypes, const WIDTH: usize>(
    y: &mut Output<'_, X, Pixels>,
    sums: &[[X::Sum; WIDTH]; PIXELS],
    rows: [Coordinate; PIXELS],
    [first, left]: [u32; 2],
    len: usize,
) {
    #[unroll]
    for part in 0..WIDTH / len {
        let (filter, mut biases) = (first + (part * len) as u32, [X::Bias::ZERO; VECTOR_BYTES]);
        #[unroll]
        for at in 0..len {
            biases[at] = bias_of(y, filter as usize + at);
        }
        let column = y.layout.column(0, filter);
        #[unroll]
        for pixel in 0..PIXELS {
            let mut vector = [X::Output::ZERO; VECTOR_BYTES];
            #[unroll]
            for at in 0..len {
                vector[at] = y.epilogue.apply_short(sums[pixel][part * len + at], X::Output::ZERO, biases[at]);
            }
            let (start, is_inside) = y.layout.place(rows[pixel], column);
            if is_inside & (((part * len) as u32) < left) {
                // SAFETY: the layout keeps its entries in the slice, and vectors of several are whole and aligned.
                unsafe { store_vector(len, y.entries, start, &vector) };
            }
        }
    }
}
