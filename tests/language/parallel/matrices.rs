//! The packed dot product and the subgroup's matrix product.

use crate::support::checks::{ensure_same, expect_fault};
use crate::support::disguise::described_as;
use crate::support::is_oclgrind;
use crate::support::{output, skip_unless};
use ambidex::MatrixElement;
use ambidex::prelude::*;
use anyhow::{Context, Result, ensure};

cases![
    dot_products,
    of_halves,
    of_bytes,
    of_doubles,
    swizzled,
    a_matrix_that_does_not_fit,
    a_fault_in_one_lane,
    a_fault_around_a_loop;
    no_device: lanes_are_counted_within_a_loop_only_if_one_can_end_there
];

#[kernel]
fn dots(thread: Thread, signed: &[[i8; 4]], unsigned: &[[u8; 4]], out: &mut [i32]) {
    out[0] = thread.dot4(signed[0], signed[1], 1);
    out[1] = thread.dot4(unsigned[0], signed[1], 0);
    out[2] = thread.dot4(signed[0], unsigned[0], 0);
    out[3] = thread.dot4(unsigned[0], unsigned[0], i32::MAX);
}

fn dot_products(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    let (signed, unsigned) =
        (stream.upload(&[[-128, 127, -1, 2], [-128, 3, 5, -7]])?, stream.upload(&[[255, 128, 1, 0]])?);
    let out = output(device, 4, |stream, out| stream.launch(1, dots(&signed, &unsigned, out)))?;
    ensure_same(&out, &[16_747, -32_251, -16_385, i32::MAX.wrapping_add(81_410)])
}

const ROWS: usize = 32;
const COLUMNS: usize = 48;
const DEPTH: usize = 64;
const ROOM: usize = 80 * 80;

/// Both sides lie in shared memory as they do in their buffers, and `STRIDE` apart. `SHIFT` spoils their alignment.
#[kernel(group = 32)]
fn multiply<
    A: MatrixElement,
    B: MatrixElement<Sum = A::Sum>,
    const TURNED: bool,
    const STRIDE: usize,
    const SHIFT: usize,
>(
    thread: Thread,
    a: &[A],
    b: &[B],
    c: &mut [A::Sum],
    faulty_lane: usize,
) {
    let (mut left, mut right) = (thread.shared::<A, ROOM>(), thread.shared::<B, ROOM>());
    for at in (thread.lane()..ROOM - SHIFT).step_by(32) {
        (left[SHIFT + at], right[SHIFT + at]) = (a[at], b[at]);
    }
    thread.barrier();
    assert!(thread.lane() != faulty_lane);
    let (left_strides, right_strides) = if TURNED { ([1, STRIDE], [STRIDE, 1]) } else { ([STRIDE, 1], [1, STRIDE]) };
    let mut sums = [[[<A::Sum>::ONE; 8]; COLUMNS / 16]; ROWS / 16];
    thread.subgroup_matmul(&mut sums, DEPTH, &left[SHIFT..], left_strides, &right[SHIFT..], right_strides);
    for at in 0..ROWS * COLUMNS / 32 {
        let ([row, column], down, across) = (thread.subgroup_matmul_position(at), at / 8 % 2, at / 16);
        c[(16 * down + row) * COLUMNS + 16 * across + column] = sums[down][across][at % 8];
    }
}

fn like_a_loop<A: MatrixElement, B: MatrixElement<Sum = A::Sum>, const TURNED: bool, const SHIFT: usize>(
    device: &Device,
) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(5);
    // Whole numbers, so that the order of a sum cannot show.
    let a: Vec<A> = (0..ROOM).map(|_| random.i32(-128..128).cast()).collect();
    let b: Vec<B> = (0..ROOM).map(|_| random.i32(-128..128).cast()).collect();
    let (x, y) = (device.stream()?.upload(&a)?, device.stream()?.upload(&b)?);
    let launch = multiply::<A, B, TURNED, 80, SHIFT>;
    let c = output(device, ROWS * COLUMNS, |stream, c| stream.launch(32, launch(&x, &y, c, usize::MAX)))?;
    let at = |line, k| if TURNED { k * 80 + line } else { line * 80 + k };
    let entry = |cell: usize| {
        (0..DEPTH).map(|k| a[at(cell / COLUMNS, k)].cast::<i32>() * b[at(cell % COLUMNS, k)].cast::<i32>()).sum::<i32>()
    };
    ensure_same(&c, &(0..c.len()).map(|cell| (1 + entry(cell)).cast()).collect::<Vec<_>>())
}

fn of_halves(device: &Device) -> Result<()> {
    like_a_loop::<f16, f16, false, 0>(device)?;
    like_a_loop::<f16, f16, true, 8>(device)?;
    like_a_loop::<f16, f16, false, 3>(device)
}

fn of_bytes(device: &Device) -> Result<()> {
    like_a_loop::<i8, i8, false, 16>(device)?;
    like_a_loop::<u8, i8, false, 0>(device)?;
    like_a_loop::<i8, u8, true, 0>(device)
}

/// Both sides are in one buffer. A tensor core's step is 4 deep, and some take two at once.
#[kernel(group = 32)]
fn multiply_doubles<const DEEP: usize>(thread: Thread, x: &[f64], c: &mut [[f64; 8]]) {
    let mut sums = [[[0.25; 8]]];
    thread.subgroup_matmul(&mut sums, DEEP, x, [13, 1], &x[3..], [17, 1]);
    c[thread.lane()] = sums[0][0];
}

fn in_lanes<T>(entry: impl Fn(usize, usize) -> T) -> Vec<[T; 8]> {
    let of_lane =
        |lane: usize| std::array::from_fn(|at| entry(lane / 4 + at / 2 % 2 * 8, lane % 4 * 2 + at % 2 + at / 4 * 8));
    (0..32).map(of_lane).collect()
}

fn needs_saturating_addition(device: &Device) -> Result<()> {
    skip_unless(!is_oclgrind(device), "Oclgrind lacks the saturating addition that its compiler makes of this")
}

fn of_doubles(device: &Device) -> Result<()> {
    fn fused_in_order<const DEEP: usize>(device: &Device) -> Result<()> {
        let mut random = fastrand::Rng::with_seed(6);
        let values: Vec<f64> = (0..256).map(|_| random.f64() - 0.5).collect();
        let x = device.stream()?.upload(&values)?;
        let c = output(device, 32, |stream, c| stream.launch(32, multiply_doubles::<DEEP>(&x, c)))?;
        let entry = |row, column| {
            (0..DEEP).fold(0.25, |sum, k| f64::mul_add(values[row * 13 + k], values[3 + k * 17 + column], sum))
        };
        ensure_same(&c, &in_lanes(entry))
    }
    needs_saturating_addition(device)?;
    fused_in_order::<8>(device)?;
    fused_in_order::<12>(device)?;
    // A newer GPU also runs the instructions that compute capability 8.0 gets.
    let mut capabilities = device.info().capabilities().clone();
    if capabilities.compute_capability >= Some(90) {
        capabilities.compute_capability = Some(80);
        fused_in_order::<8>(&described_as(device.info().clone().with_capabilities(capabilities))?)?;
    }
    Ok(())
}

/// The left matrix has rows of 32 entries, and the right has rows of 64. Both start some way in.
#[kernel(group = 32)]
fn multiply_swizzled<T: MatrixElement>(thread: Thread, a: &[T], b: &[T], c: &mut [[T::Sum; 8]]) {
    let (mut left, mut right) = (thread.shared::<T, 1024>(), thread.shared::<T, 2048>());
    for at in (thread.lane()..2048).step_by(32) {
        (left[thread.swizzle::<T>(at % 1024, 32)], right[thread.swizzle::<T>(at, 64)]) = (a[at % 1024], b[at]);
    }
    thread.barrier();
    let mut sums = [[[<T::Sum>::ZERO; 8]]];
    thread.subgroup_matmul_swizzled(&mut sums, 32, &left, 3 * 32, [32, 1], &right, 24, [64, 1]);
    c[thread.lane()] = sums[0][0];
}

fn swizzled(device: &Device) -> Result<()> {
    fn like_a_loop<T: MatrixElement>(device: &Device) -> Result<()> {
        let value = |at: usize| at * at % 23;
        let x = device.stream()?.upload(&(0..2048).map(|at| value(at).cast()).collect::<Vec<T>>())?;
        let c = output(device, 32, |stream, c| stream.launch(32, multiply_swizzled::<T>(&x, &x, c)))?;
        let entry =
            |row, column| (0..32).map(|k| value((3 + row) * 32 + k) * value(24 + k * 64 + column)).sum::<usize>();
        ensure_same(&c, &in_lanes(|row, column| entry(row, column).cast()))
    }
    like_a_loop::<f16>(device)?;
    like_a_loop::<f64>(device)
}

fn a_matrix_that_does_not_fit(device: &Device) -> Result<()> {
    needs_saturating_addition(device)?;
    let (stream, x) = (device.stream()?, device.zeros::<i8>(ROOM)?);
    stream.launch(32, multiply::<i8, i8, false, 144, 0>(&x, &x, &mut device.zeros(ROWS * COLUMNS)?, usize::MAX))?;
    let fault = expect_fault(stream.synchronize())?;
    ensure!(fault.index_and_length() == Some((47 * 144 + 63, ROOM)), "{fault}");
    Ok(device.clear_fault()?)
}

fn a_fault_in_one_lane(device: &Device) -> Result<()> {
    let (stream, x) = (device.stream()?, device.zeros::<i8>(ROOM)?);
    stream.launch(32, multiply::<i8, i8, false, 80, 16>(&x, &x, &mut device.zeros(ROWS * COLUMNS)?, 7))?;
    let fault = expect_fault(stream.synchronize())?;
    ensure!(fault.message().contains("faulty_lane"), "{fault}");
    device.clear_fault()?;
    like_a_loop::<i8, i8, false, 16>(device)
}

/// With `IS_WITHIN`, the lane faults in the last round, and otherwise before the first.
#[kernel(group = 32)]
fn accumulate<const IS_WITHIN: bool>(thread: Thread, c: &mut [[i32; 8]], rounds: u32, faulty_lane: usize) {
    let (mut ones, mut sums) = (thread.shared::<i8, { 16 * 32 }>(), [[[0; 8]]]);
    ones.store_wide(16 * thread.lane(), [1; 16]);
    thread.barrier();
    if !IS_WITHIN {
        assert!(thread.lane() != faulty_lane);
    }
    for round in 0..rounds {
        if IS_WITHIN {
            assert!(thread.lane() != faulty_lane || round != rounds.wrapping_sub(1));
        }
        thread.subgroup_matmul(&mut sums, 32, &ones[..], [32, 1], &ones[..], [1, 32]);
    }
    c[thread.lane()] = sums[0][0];
}

fn a_fault_around_a_loop(device: &Device) -> Result<()> {
    fn faults_and_then_sums<const IS_WITHIN: bool>(device: &Device) -> Result<()> {
        let (stream, mut c) = (device.stream()?, device.zeros(32)?);
        stream.launch(32, accumulate::<IS_WITHIN>(&mut c, 3, 7))?;
        let fault = expect_fault(stream.synchronize())?;
        ensure!(fault.message().contains("faulty_lane"), "{fault}");
        device.clear_fault()?;
        [3, 0].into_iter().try_for_each(|rounds| {
            stream.launch(32, accumulate::<IS_WITHIN>(&mut c, rounds, usize::MAX))?;
            ensure_same(&stream.download(&c)?, &[[32 * rounds as i32; 8]; 32])
        })
    }
    faults_and_then_sums::<false>(device)?;
    faults_and_then_sums::<true>(device)
}

fn lanes_are_counted_within_a_loop_only_if_one_can_end_there() -> Result<()> {
    for (kernel, is_within) in [(accumulate::kernel::<false>(), false), (accumulate::kernel::<true>(), true)] {
        let source = crate::support::cuda_for_a_recent_gpu(kernel)?;
        let (before, within) = source.split_once("round_ =").context("the loop has no counter")?;
        let counts = [before, within].map(|text| text.matches("!= ~0u) return;").count());
        ensure!(counts == if is_within { [0, 1] } else { [1, 0] }, "{counts:?} before and within the loop:\n{source}");
    }
    Ok(())
}
