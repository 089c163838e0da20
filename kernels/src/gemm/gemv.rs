//! GEMV: where M or N is 1, a tile is mostly padding, and K must be split over two launches to fill a GPU. Here each subgroup
//! makes one entry of C, from two rows that are K-major. The order of its sum is not that of K.

use super::cost::{self, Machine};
use super::epilogue::store_entry;
use super::{Dense, Gemm, GemmTypes, MatrixLayout, Operand, Output, Size, Sum};
use crate::prelude::*;
use ambidex_language::SUBGROUP_SIZE;

const GROUP: usize = 4 * SUBGROUP_SIZE;
/// How many vectors of each row a thread has in flight, as the loop is unrolled.
const LOADS: usize = 8;

/// As the cost model counts them. A product takes three instructions, with its two conversions.
pub fn cycles<const VECTOR: usize>(machine: Machine, size: Size) -> f32 {
    const INSTRUCTIONS_PER_ENTRY: f32 = 120.0;
    const INSTRUCTIONS_PER_CYCLE: f32 = 3.0;
    let entries = (size.batches as f32 * size.m as f32 * size.n as f32 / machine.units as f32).ceil();
    let vectors = (size.k as usize).div_ceil(SUBGROUP_SIZE * VECTOR) as f32;
    let working = entries * (INSTRUCTIONS_PER_ENTRY + vectors * 3.0 * VECTOR as f32) / INSTRUCTIONS_PER_CYCLE;
    working.max(cost::FILL + vectors / LOADS as f32 * cost::LATENCY).max(machine.reading(size))
}

/// `VECTOR` elements take 16 bytes.
pub fn run<X: GemmTypes, const VECTOR: usize>(
    stream: &Stream,
    Gemm { size, a, b, c, .. }: Gemm<X, Dense<true>, Dense<true>, impl MatrixLayout>,
) -> Result<()> {
    cost::log_plan("Gemv", size, 1);
    let groups = [(size.m as usize * size.n as usize).div_ceil(GROUP / SUBGROUP_SIZE), size.batches as usize];
    stream.launch(Grid::groups(groups, GROUP), gemv::<X, _, VECTOR>(a, b, c))
}

#[kernel(group = GROUP)]
fn gemv<X: GemmTypes, C: MatrixLayout, const VECTOR: usize>(
    thread: Thread,
    a: Operand<'_, X::A, Dense<true>>,
    b: Operand<'_, X::B, Dense<true>>,
    mut c: Output<'_, X, C>,
) {
    let (entry, batch) = ((thread.x() / SUBGROUP_SIZE) as u32, thread.y() as u32);
    let (row, column) = if a.layout.rows == 1 { (0, entry) } else { (entry, 0) };
    let (of_a, of_b) = (a.layout.row(batch, row), b.layout.row(batch, column));
    let (k, mut sum) = (if of_a.is_inside & of_b.is_inside { a.layout.columns as usize } else { 0 }, X::Sum::ZERO);
    #[unroll(8)]
    for at in (thread.lane() * VECTOR..k).step_by(SUBGROUP_SIZE * VECTOR) {
        // SAFETY: an `Operand`'s vectors are aligned, and whole if they start inside it.
        let (left, right): ([X::A; VECTOR], [X::B; VECTOR]) = unsafe {
            (a.entries.load_wide_unchecked(of_a.offset + at), b.entries.load_wide_unchecked(of_b.offset + at))
        };
        #[unroll]
        for item in 0..VECTOR {
            sum = sum.plus_product(left[item].cast(), right[item].cast());
        }
    }
    #[unroll]
    for round in 0..SUBGROUP_SIZE.ilog2() {
        sum = sum.wrapping_add(thread.subgroup_shuffle_xor(sum, 1 << round));
    }
    if thread.lane() == 0 {
        store_entry(&mut c, [batch, row, column], sum);
    }
}
