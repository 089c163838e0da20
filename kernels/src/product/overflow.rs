//! Faults if an entry of an integer product would not fit an `i32`.
//!
//! The products themselves wrap, and so give the true value wherever that fits. This check runs beside one whose types
//! and depth do not prove that it will. It bounds each entry by the inputs' largest magnitudes, and works out exactly
//! only those that the bound does not clear.

use super::cores::Window;
use super::layout::{MatrixLayout, Size, entry};
use crate::operators::Max;
use crate::prelude::*;
use crate::reduce::exact::{AddDigits, Digits, Term, narrowed};
use crate::reduce::{Convert, Operator, Same, is_float, tree};

const LIMIT: u64 = i32::MAX as u64;

/// Enough to fill a GPU. Each takes every so many rows of one column.
const THREADS: usize = 1 << 18;

/// An entry is `alpha * sum + beta * addend`. It has no addend if their slice is empty.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Scaling {
    pub alpha: i32,
    pub beta: i32,
    /// From one batch's addends to the next's, and from one row's.
    pub strides: [usize; 2],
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
fn bound([left, right]: [u32; 2], depth: u32, alpha: i32) -> u64 {
    (u64::from(left) * u64::from(right)).saturating_mul(u64::from(depth) * u64::from(alpha.unsigned_abs()))
}

fn bound_of_types<A: Scalar, B: Scalar>(depth: u32, alpha: i32) -> u64 {
    bound([largest_of_type::<A>(), largest_of_type::<B>()], depth, alpha)
}

pub fn is_possible<A: Scalar, B: Scalar>(depth: u32, alpha: i32, addends: &Slice<i32>) -> bool {
    !addends.is_empty() || bound_of_types::<A, B>(depth, alpha) > LIMIT
}

struct Magnitude;

#[device]
impl<T: Scalar> Convert<T, u32> for Magnitude {
    fn convert(x: T, _: T, _: usize) -> u32 {
        magnitude(x)
    }
}

fn measure<T: Scalar>(stream: &Stream, x: &Slice<T>, largest: &mut Slice<u32>) -> Result<()> {
    tree::run::<T, u32, u32, _, Magnitude, Same>("max", stream, [x, x], largest, Max)
}

/// Whether a GPU's tiles can find the largest magnitudes as they go. For `i32` that is free, as the multiplications leave
/// half of the instructions' turns unused, where a pass of its own would add a third to the time.
pub const fn tiles_measure<A: Scalar>() -> bool {
    !is_float::<A>() && size_of::<A>() == 4
}

/// The largest magnitude in this thread's share of a stage, whose size is along M or N and along K.
#[device]
pub fn largest_in_stage<T: Scalar>(thread: Thread, tile: &[T], window: Window, size: [usize; 2], group: usize) -> u32 {
    let (pieces_in_a_row, mut largest) = (if window.depth == 1 { size[1] } else { size[0] } / 4, 0);
    #[unroll]
    for round in 0..size[0] * size[1] / 4 / group {
        let piece = round * group + thread.local_index();
        let row = window.rows[0] + piece / pieces_in_a_row * window.line.max(window.depth);
        #[unroll]
        for entry in tile.load_wide::<4>(row + piece % pieces_in_a_row * 4) {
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
pub fn check<A: Scalar, B: Scalar, L: MatrixLayout, R: MatrixLayout>(
    stream: &Stream,
    size: Size,
    (a, left): (&Slice<A>, L),
    (b, right): (&Slice<B>, R),
    (addends, scaling): (&Slice<i32>, Scaling),
    measured: Option<Buffer<u32>>,
) -> Result<()> {
    // The inputs are read only if their types leave the addends little room.
    let must_measure = measured.is_none() && bound_of_types::<A, B>(size.depth, scaling.alpha) > LIMIT / 2;
    let mut largest = measured.map_or_else(|| stream.device().zeros(if must_measure { 2 } else { 0 }), Ok)?;
    if must_measure {
        measure(stream, a, &mut largest.slice_mut(..1)?)?;
        measure(stream, b, &mut largest.slice_mut(1..)?)?;
    }
    let [batches, rows, columns] = [size.batches, size.rows, size.columns].map(|side| side as usize);
    let grid = [columns, rows.min(THREADS.div_ceil((columns * batches).max(1))), batches];
    stream.launch(grid, check_overflow(size, a, left, b, right, &largest, addends, scaling))
}

#[kernel]
fn check_overflow<A: Scalar, B: Scalar, L: MatrixLayout, R: MatrixLayout>(
    thread: Thread,
    size: Size,
    a: &[A],
    left: L,
    b: &[B],
    right: R,
    largest: &[u32],
    addends: &[i32],
    scaling: Scaling,
) {
    let Scaling { alpha, beta, strides } = scaling;
    let largest =
        if largest.is_empty() { [largest_of_type::<A>(), largest_of_type::<B>()] } else { [largest[0], largest[1]] };
    let (most, batch, column) = (bound(largest, size.depth, alpha), thread.z() as u32, thread.x());
    for row in (thread.y()..size.rows as usize).step_by(thread.grid_size_y()) {
        let addend = if addends.is_empty() { 0 } else { addends[thread.z() * strides[0] + row * strides[1] + column] };
        let added = i64::from(beta) * i64::from(addend);
        if most.saturating_add(added.unsigned_abs()) <= LIMIT {
            // Then the whole column has this addend.
            if addends.is_empty() || strides[1] == 0 {
                return;
            }
            continue;
        }
        let (of_left, of_right) = (left.line(batch, row as u32), right.line(batch, column as u32));
        let mut sum = Digits([0; 3]);
        for k in 0..size.depth {
            let x = entry(a, left, of_left, left.depth(batch, k)).cast::<i32>();
            let y = entry(b, right, of_right, right.depth(batch, k)).cast::<i32>();
            sum = AddDigits.combine(sum, Term::<true>::convert(x, y, 0));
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
