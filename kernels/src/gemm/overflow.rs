//! Faults if an entry of an integer product would not fit an `i32`.
//!
//! The products themselves wrap, and so give the true value wherever that fits. This check runs beside one whose types
//! and K do not prove that it will. It bounds each entry by the inputs' largest magnitudes, and works out exactly
//! only those that the bound does not clear.

use super::cores::Window;
use super::{MatrixLayout, Operand, OperandArgs, Size, entry};
use crate::operators::Max;
use crate::prelude::*;
use crate::reduce::exact::{AddDigits, Digits, digits_of_product, narrowed};
use crate::reduce::operator::Reduction;
use crate::reduce::terms::Terms;
use crate::reduce::{Convert, Operator, Same, is_float};

const LIMIT: u64 = i32::MAX as u64;

/// Enough to fill a GPU. Each takes every so many rows of one column.
const THREADS: usize = 1 << 16;

/// What is added to `alpha * sum`. Either slice may be empty.
#[derive(Arguments)]
pub struct Addends<'a> {
    pub alpha: i32,
    pub beta: i32,
    pub previous: &'a [i32],
    /// The strides of `previous` between batches and between rows.
    pub strides: [usize; 2],
    /// One for each column, of each batch if `bias_stride` is not zero.
    pub biases: &'a [i32],
    pub bias_stride: usize,
}

#[device]
fn magnitude<T: Scalar>(x: T) -> u32 {
    x.cast::<i32>().unsigned_abs()
}

#[device]
fn largest_of_type<T: Scalar>() -> u32 {
    magnitude(T::MIN).max(magnitude(T::MAX))
}

/// The most that `alpha * sum` can be in magnitude.
#[device]
fn bound([left, right]: [u32; 2], k: u32, alpha: i32) -> u64 {
    (u64::from(left) * u64::from(right)).saturating_mul(u64::from(k) * u64::from(alpha.unsigned_abs()))
}

fn bound_of_types<A: Scalar, B: Scalar>(k: u32, alpha: i32) -> u64 {
    bound([largest_of_type::<A>(), largest_of_type::<B>()], k, alpha)
}

pub fn is_possible<A: Scalar, B: Scalar>(k: u32, addends: &AddendsArgs) -> bool {
    bound_of_types::<A, B>(k, addends.alpha) > LIMIT || !addends.previous.is_empty() || !addends.biases.is_empty()
}

struct Magnitude;

#[device]
impl<T: Scalar> Convert<T, u32> for Magnitude {
    fn convert(x: T) -> u32 {
        magnitude(x)
    }
}

fn measure<T: Scalar>(stream: &Stream, x: &Slice<T>, largest: &mut Slice<u32>) -> Result<()> {
    Terms::elements("max", stream, x)?.reduced_into(largest).run::<u32, _, Magnitude, Same, Same>(Max)
}

/// Whether a GPU's tiles can find the largest magnitudes as they go. For `i32` that is free, as the multiplications leave
/// half of the instructions' turns unused, where a pass of its own would add a third to the time.
pub const fn tiles_measure<A: Scalar>() -> bool {
    !is_float::<A>() && size_of::<A>() == 4
}

/// The largest magnitude in this thread's share of a stage, whose size is along M or N and along K.
#[device]
pub fn largest_in_stage<T: Scalar>(thread: Thread, tile: &[T], window: Window, size: [usize; 2], group: usize) -> u32 {
    let (in_a_row, mut largest) = (if window.k_stride == 1 { size[1] } else { size[0] } / 4, 0);
    #[unroll]
    for round in 0..size[0] * size[1] / 4 / group {
        let vector = round * group + thread.local_index();
        let row = window.part[0] + vector / in_a_row * window.mn_stride.max(window.k_stride);
        #[unroll]
        for entry in tile.load_wide::<4>(row + vector % in_a_row * 4) {
            largest = magnitude(entry).max(largest);
        }
    }
    largest
}

/// Few threads have a new record, so few write.
#[device]
pub fn report_largest(largest: &[Atomic<u32>], own: [u32; 2]) {
    #[unroll]
    for side in 0..2 {
        if own[side] > largest[side].load() {
            largest[side].fetch_max(own[side]);
        }
    }
}

/// `measured` has the two largest magnitudes, in either order, if the product has found them.
pub fn check<T: Scalar, U: Scalar, A: MatrixLayout, B: MatrixLayout>(
    stream: &Stream,
    size: Size,
    a: OperandArgs<T, A>,
    b: OperandArgs<U, B>,
    addends: AddendsArgs,
    measured: Option<Buffer<u32>>,
) -> Result<()> {
    if !is_possible::<T, U>(size.k, &addends) {
        return Ok(());
    }
    // The inputs are read only if their types leave the addends little room.
    let must_measure = measured.is_none() && bound_of_types::<T, U>(size.k, addends.alpha) > LIMIT / 2;
    let mut largest = measured.map_or_else(|| stream.device().zeros(if must_measure { 2 } else { 0 }), Ok)?;
    if must_measure {
        measure(stream, a.entries, &mut largest.slice_mut(..1)?)?;
        measure(stream, b.entries, &mut largest.slice_mut(1..)?)?;
    }
    let [batches, m, n] = [size.batches, size.m, size.n].map(|side| side as usize);
    let grid = [n, m.min(THREADS.div_ceil((n * batches).max(1))), batches];
    stream.launch(grid, check_overflow::<T, U, A, B>(size, a, b, &largest, addends))
}

#[kernel]
fn check_overflow<T: Scalar, U: Scalar, A: MatrixLayout, B: MatrixLayout>(
    thread: Thread,
    size: Size,
    a: Operand<'_, T, A>,
    b: Operand<'_, U, B>,
    largest: &[u32],
    addends: Addends,
) {
    let Addends { alpha, beta, previous, strides, biases, bias_stride } = addends;
    let largest =
        if largest.is_empty() { [largest_of_type::<T>(), largest_of_type::<U>()] } else { [largest[0], largest[1]] };
    let (most, batch, column) = (bound(largest, size.k, alpha), thread.z() as u32, thread.x());
    let bias = if biases.is_empty() { 0 } else { biases[thread.z() * bias_stride + column] };
    for row in (thread.y()..size.m as usize).step_by(thread.grid_size_y()) {
        let own = if previous.is_empty() { 0 } else { previous[thread.z() * strides[0] + row * strides[1] + column] };
        let added = i64::from(beta) * i64::from(own) + i64::from(bias);
        if most.saturating_add(added.unsigned_abs()) <= LIMIT {
            // Then the whole column has this addend.
            if previous.is_empty() {
                return;
            }
            continue;
        }
        let (of_a, of_b) = (a.layout.row(batch, row as u32), b.layout.row(batch, column as u32));
        let mut sum = Digits([0; 3]);
        for k in 0..size.k {
            let x = entry(a.entries, a.layout, of_a, a.layout.column(batch, k)).cast::<i32>();
            let y = entry(b.entries, b.layout, of_b, b.layout.column(batch, k)).cast::<i32>();
            sum = AddDigits.combine(sum, digits_of_product(x, y));
        }
        // What saturates is still far outside an `i32` once the addend is in.
        let value = narrowed::<i64, 3>(sum).unwrap_or(i64::MAX).saturating_mul(i64::from(alpha)).saturating_add(added);
        assert!(
            value == i64::from(value as i32),
            "an entry overflows i32, at row {row} and column {column} of batch or group {batch}: scale the inputs \
             down, or ask for `wrapping()`"
        );
    }
}
