//! The group's matrix product.

use crate::support::checks::{ensure_all, ensure_same, expect_fault};
use crate::support::output;
use ambidex::MatrixElement;
use ambidex::prelude::*;
use anyhow::{Context, Result, ensure};

cases![of_halves, of_bytes, a_fault_around_a_loop, after_a_barrier_of_the_kernel; no_device:
    a_repeated_flag_is_a_constant,
    threads_are_counted_within_a_loop_only_if_one_can_end_there,
    a_product_needs_no_barrier_after_another_and_copies,
];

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

/// The threads from `first_faulty` on fault: with `IS_WITHIN` in the last round, and otherwise before the first.
#[kernel(group = 128)]
fn accumulate<const IS_WITHIN: bool>(thread: Thread, c: &mut [i32], rounds: u32, first_faulty: usize) {
    let (mut ones, mut sums) = (thread.shared::<i8, 8192>(), [[[0; 8]; SIDE / 16]]);
    for at in (thread.local_index()..8192).step_by(128) {
        ones[at] = 1;
    }
    if !IS_WITHIN {
        assert!(thread.local_index() < first_faulty);
    }
    for round in 0..rounds {
        if IS_WITHIN {
            assert!(thread.local_index() < first_faulty || round != rounds.wrapping_sub(1));
        }
        thread.group_matmul(&mut sums, &ones, &ones, [false; 2]);
    }
    c[thread.local_index()] = sums[0][0][0];
}

fn a_fault_around_a_loop(device: &Device) -> Result<()> {
    fn faults_and_then_sums<const IS_WITHIN: bool>(device: &Device) -> Result<()> {
        let (stream, mut c) = (device.stream()?, device.zeros(128)?);
        for first_faulty in [127, 64] {
            stream.launch(128, accumulate::<IS_WITHIN>(&mut c, 2, first_faulty))?;
            let fault = expect_fault(stream.synchronize())?;
            ensure!(fault.message().contains("first_faulty"), "{fault}");
            device.clear_fault()?;
        }
        [2, 0].into_iter().try_for_each(|rounds| {
            stream.launch(128, accumulate::<IS_WITHIN>(&mut c, rounds, usize::MAX))?;
            ensure_all(&stream.download(&c)?, 128 * rounds as i32)
        })
    }
    faults_and_then_sums::<false>(device)?;
    faults_and_then_sums::<true>(device)
}

fn threads_are_counted_within_a_loop_only_if_one_can_end_there() -> Result<()> {
    for (kernel, is_within) in [(accumulate::kernel::<false>(), false), (accumulate::kernel::<true>(), true)] {
        let source = crate::support::cuda_for_a_recent_gpu(kernel)?;
        let (_, within) = source.split_once("round_ =").context("the loop has no counter")?;
        ensure!(within.contains("!= group_size") == is_within, "{source}");
        let (_, after_a_fault) = source.split_once("\n    fault:").context("it has no label for faults")?;
        ensure!(!after_a_fault.contains("wgmma"), "{source}");
    }
    Ok(())
}

fn a_repeated_flag_is_a_constant() -> Result<()> {
    #[kernel(group = 128)]
    fn square<const IS_TURNED: bool>(thread: Thread, c: &mut [f32]) {
        let (tile, mut sums) = (thread.shared::<f16, 4096>(), [[[0.0; 8]; SIDE / 16]]);
        thread.group_matmul(&mut sums, &tile, &tile, [IS_TURNED; 2]);
        c[thread.local_index()] = sums[0][0][0];
    }
    [square::kernel::<false>(), square::kernel::<true>()].into_iter().try_for_each(|kernel| {
        let source = crate::support::cuda_for_a_recent_gpu(kernel)?;
        ensure!(source.contains("wgmma.mma_async"), "{source}");
        Ok(())
    })
}

/// Each round multiplies one stage by itself, while the other is fetched. With `WRITES`, a thread first doubles a part of it.
#[kernel(group = 128)]
fn two_stages<const WRITES: bool>(thread: Thread, a: &[i8], c: &mut [i32], rounds: u32) {
    let (mut stages, mut sums) = (thread.shared::<i8, { 2 * 8192 }>(), [[[0; 8]; SIDE / 16]]);
    let own = thread.local_index() * 64;
    assert!(a.len() >= 16);
    for round in 0..rounds {
        let (stage, other) = (round as usize % 2 * 8192, (round as usize + 1) % 2 * 8192);
        thread.await_copies(0);
        thread.await_matmuls(0);
        thread.barrier();
        #[unroll]
        for part in 0..4 {
            // SAFETY: each thread has 64 bytes of the other stage, and `a` is a whole buffer of 16 or more.
            unsafe { thread.copy_async_unchecked::<i8, 16>(&mut stages, other + own + 16 * part, a, 0, true) };
        }
        if WRITES {
            for at in 0..64 {
                // SAFETY: these are its bytes of this stage.
                unsafe { *stages.get_unchecked_mut(stage + own + at) <<= 1 };
            }
        }
        thread.group_matmul(&mut sums, &stages[stage..], &stages[stage..], [false; 2]);
    }
    thread.await_copies(0);
    c[thread.local_index()] = sums[0][0][0];
}

fn after_a_barrier_of_the_kernel(device: &Device) -> Result<()> {
    let threes = device.stream()?.upload(&[3_i8; 16])?;
    // The first round's stage is zeros.
    ensure_all(&output(device, 128, |stream, c| stream.launch(128, two_stages::<false>(&threes, c, 5)))?, 4 * 128 * 9)?;
    ensure_all(&output(device, 128, |stream, c| stream.launch(128, two_stages::<true>(&threes, c, 5)))?, 4 * 128 * 36)
}

fn a_product_needs_no_barrier_after_another_and_copies() -> Result<()> {
    for (kernel, barriers) in [(two_stages::kernel::<false>(), 1), (two_stages::kernel::<true>(), 2)] {
        let source = crate::support::cuda_for_a_recent_gpu(kernel)?;
        let (_, within) = source.split_once("round_ =").context("the loop has no counter")?;
        let (before_the_product, _) = within.split_once("wgmma.mma_async").context("the product is a slow loop")?;
        ensure!(before_the_product.matches("fence.proxy.async").count() == barriers, "{source}");
    }
    Ok(())
}
