//! The group's matrix product.

use crate::support::checks::ensure_same;
use crate::support::output;
use ambidex::MatrixElement;
use ambidex::prelude::*;
use anyhow::Result;

cases![of_halves, of_bytes];

const SIDE: usize = 64;

/// Adds the product twice, with the first in flight. Each side is 64 by `K` in its buffer, and `TILE` is that many.
#[kernel(group = 128)]
fn multiply_twice<A: MatrixElement, B: MatrixElement<Sum = A::Sum>, const TILE: usize, const IS_TURNED: bool>(
    thread: Thread,
    a: &[A],
    b: &[B],
    c: &mut [A::Sum],
) {
    let (mut left, mut right, depth) = (thread.shared::<A, TILE>(), thread.shared::<B, TILE>(), TILE / SIDE);
    for at in (thread.local_index()..TILE).step_by(128) {
        left[thread.swizzle::<A>(at, depth)] = a[at];
        right[thread.swizzle::<B>(if IS_TURNED { at % depth * depth + at / depth } else { at }, depth)] = b[at];
    }
    let mut sums = [[[<A::Sum>::ONE; 8]; SIDE / 16]];
    thread.group_matmul(&mut sums, &left, &right, [false, IS_TURNED]);
    thread.group_matmul(&mut sums, &left, &right, [false, IS_TURNED]);
    for at in 0..SIDE / 2 {
        let [row, column] = thread.subgroup_matmul_position(at);
        c[(16 * thread.subgroup_index() + row) * SIDE + at / 8 * 16 + column] = sums[0][at / 8][at % 8];
    }
}

fn like_a_loop<A: MatrixElement, B: MatrixElement<Sum = A::Sum>, const TILE: usize, const IS_TURNED: bool>(
    device: &Device,
) -> Result<()> {
    let (mut random, depth) = (fastrand::Rng::with_seed(5), TILE / SIDE);
    // Whole numbers, so that the order of a sum cannot show.
    let a: Vec<A> = (0..TILE).map(|_| random.i32(-128..128).cast()).collect();
    let b: Vec<B> = (0..TILE).map(|_| random.i32(-128..128).cast()).collect();
    let (x, y) = (device.stream()?.upload(&a)?, device.stream()?.upload(&b)?);
    let c = output(device, SIDE * SIDE, |stream, c| {
        stream.launch(128, multiply_twice::<A, B, TILE, IS_TURNED>(&x, &y, c))
    })?;
    let term =
        |cell: usize, k: usize| a[cell / SIDE * depth + k].cast::<i32>() * b[cell % SIDE * depth + k].cast::<i32>();
    let entry = |cell| (1 + 2 * (0..depth).map(|k| term(cell, k)).sum::<i32>()).cast();
    ensure_same(&c, &(0..c.len()).map(entry).collect::<Vec<_>>())
}

fn of_halves(device: &Device) -> Result<()> {
    like_a_loop::<f16, f16, 4096, false>(device)?;
    like_a_loop::<bf16, bf16, 4096, true>(device)
}

fn of_bytes(device: &Device) -> Result<()> {
    like_a_loop::<u8, i8, 8192, false>(device)
}
