//! The core of the kernel language: a kernel means what the same Rust means on the host.

use crate::support::checks::{ensure_all, ensure_same, expect_fault};
use crate::support::kernels::{WRITE_AT_LINE, write_at};
use ambidex::{Dialect, prelude::*};
use anyhow::{Result, ensure};

cases![
    structs_keep_their_layout,
    integers_wrap_and_divide_as_in_rust,
    floats_round_exactly,
    casts_are_rusts,
    loops_and_branches,
    a_barrier_shows_a_neighbours_write,
    a_bad_index_is_a_fault;
    no_device: source_needs_no_device,
];

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
struct Particle {
    alive: bool,
    position: [f32; 3],
    tag: Tag,
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
struct Tag {
    kind: u8,
    id: u64,
    age: i16,
}

#[kernel]
fn advance(thread: Thread, particles: &mut [Particle], step: u8, push: Particle) {
    let i = thread.index();
    particles[i].alive = !particles[i].alive;
    for axis in 0..3 {
        particles[i].position[axis] += push.position[axis];
    }
    particles[i].tag.id += push.tag.id;
    particles[i].tag.age -= step as i16;
}

fn structs_keep_their_layout(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    let particle = |i: u16, moved: bool, by: [f32; 3], id: u64, age: i16| Particle {
        alive: i.is_multiple_of(3) != moved,
        position: by.map(|by| f32::from(i) + by),
        tag: Tag { kind: i as u8, id: u64::from(i) + id, age: i as i16 + age },
    };
    let push = particle(0, false, [0.5, -1.0, 2.0], 1 << 40, 0);
    let before: Vec<_> = (0..1000).map(|i| particle(i, false, [0.0; 3], 0, 0)).collect();
    let after: Vec<_> = (0..1000).map(|i| particle(i, true, push.position, 1 << 40, -200)).collect();

    let mut particles = stream.upload(&before)?;
    stream.launch(1000, advance(&mut particles, 200, push))?;
    ensure_same(&stream.download(&particles)?, &after)
}

#[kernel]
fn integer_arithmetic(_thread: Thread, signed: &[i32], bytes: &[u8], out: &mut [i64]) {
    out[0] = (signed[0] % 3) as i64;
    out[1] = (signed[1] / 2) as i64;
    out[2] = (signed[2] >> 1) as i64;
    out[3] = signed[3].wrapping_add(1) as i64;
    out[4] = (bytes[0].wrapping_add(100) / 2) as i64;
    out[5] = bytes[0].wrapping_mul(bytes[0]) as i64;
    out[6] = bytes[1].wrapping_sub(2) as i64;
    out[7] = bytes[1].wrapping_shl(9) as i64;
    out[8] = (!bytes[0] ^ 1 | 128 & bytes[0]) as i64;
    out[9] = signed[3] as i64 * 4 - -signed[1] as i64;
}

fn integers_wrap_and_divide_as_in_rust(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    let (signed, bytes) = (stream.upload(&[-1, -7, -8, i32::MAX])?, stream.upload(&[200_u8, 1])?);
    let mut out = device.zeros(10)?;
    stream.launch(1, integer_arithmetic(&signed, &bytes, &mut out))?;
    ensure_same(&stream.download(&out)?, &[-1, -3, -4, i32::MIN.into(), 22, 64, 255, 2, 182, (1 << 33) - 11])
}

#[kernel]
fn float_arithmetic(thread: Thread, inputs: &[[f32; 3]], out: &mut [[f32; 2]]) {
    let i = thread.index();
    let x = inputs[i];
    out[i][0] = x[0] * x[1] + x[2];
    out[i][1] = -x[0] / x[1] - 0.1;
}

/// A fused multiply-add or an approximate division would change the last bit of many of these.
fn floats_round_exactly(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    let mut random = fastrand::Rng::with_seed(1);
    let inputs: Vec<[f32; 3]> = (0..1000).map(|_| std::array::from_fn(|_| random.f32() + 0.5)).collect();
    let expected: Vec<_> = inputs.iter().map(|&[a, b, c]| [a * b + c, -a / b - 0.1]).collect();
    let mut out = device.zeros(1000)?;
    stream.launch(1000, float_arithmetic(&stream.upload(&inputs)?, &mut out))?;
    ensure_same(&stream.download(&out)?, &expected)
}

#[kernel]
fn cast(thread: Thread, floats: &[f32], integers: &[i64], out: &mut [[i64; 6]]) {
    let i = thread.index();
    out[i][0] = floats[i] as i32 as i64;
    out[i][1] = floats[i] as u8 as i64;
    out[i][2] = integers[i] as i8 as i64;
    out[i][3] = integers[i] as i16 as u32 as i64;
    out[i][4] = integers[i] as f32 as i64;
    out[i][5] = (integers[i] < 0) as i64;
}

fn casts_are_rusts(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    let floats = [1e20, -1e20, f32::NAN, -1.0, 300.0, 2.9];
    let integers = [130, -1, i64::MAX, i64::MIN, (1 << 24) + 1, 40_000];
    let on_host = |(f, n): (f32, i64)| {
        [f as i32 as i64, f as u8 as i64, n as i8 as i64, n as i16 as u32 as i64, n as f32 as i64, (n < 0) as i64]
    };
    let expected: Vec<_> = floats.into_iter().zip(integers).map(on_host).collect();
    let mut out = device.zeros(6)?;
    stream.launch(6, cast(&stream.upload(&floats)?, &stream.upload(&integers)?, &mut out))?;
    ensure_same(&stream.download(&out)?, &expected)
}

#[kernel]
fn collatz_and_sum(thread: Thread, out: &mut [[u32; 2]]) {
    let i = thread.index();
    let mut n = i as u64 + 1;
    let mut steps = 0;
    while n != 1 {
        if n & 1 == 0 {
            n /= 2;
        } else {
            n = 3 * n + 1;
        }
        steps += 1;
    }
    out[i][0] = steps;

    for term in 2..i as u32 {
        let term = if term == 3 || term > 5 && term < 8 { 100 } else { term };
        out[i][1] += term;
    }
}

fn loops_and_branches(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    let mut out = device.zeros(10)?;
    stream.launch(10, collatz_and_sum(&mut out))?;
    let expected = [[0, 0], [1, 0], [7, 0], [2, 2], [5, 102], [8, 106], [16, 111], [3, 211], [19, 311], [6, 319]];
    ensure_same(&stream.download(&out)?, &expected)
}

#[kernel]
fn rotate_in_groups(thread: Thread, x: &mut [u32], turns: u32) {
    let i = thread.index();
    let neighbour = i - thread.local_index() + (thread.local_index() + 1) % thread.group_size();
    x[i] = i as u32;
    for _ in 0..turns {
        thread.barrier();
        let taken = x[neighbour];
        thread.barrier();
        x[i] = taken;
    }
}

fn a_barrier_shows_a_neighbours_write(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    let mut x = device.zeros(3 * 96)?;
    stream.launch(Grid::groups(3, 96), rotate_in_groups(&mut x, 5))?;
    let expected: Vec<_> = (0..3 * 96).map(|i| i / 96 * 96 + (i + 5) % 96).collect();
    ensure_same(&stream.download(&x)?, &expected)
}

fn a_bad_index_is_a_fault(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    let mut memory = stream.upload(&[1_u32; 24])?;
    // One past the end, and an index whose byte offset wraps round to the start.
    for index in [8, 1 << 62] {
        stream.launch(1, write_at(&mut memory.slice_mut(8..16)?, index, 99))?;
        let fault = expect_fault(stream.synchronize())?;
        ensure!(fault.kernel() == "write_at" && fault.file().ends_with("kernels.rs"), "{fault}");
        ensure!(fault.line() == WRITE_AT_LINE && fault.index_and_length() == Some((index, 8)), "{fault}");
        let text = fault.to_string();
        for fact in ["write_at", &format!("kernels.rs:{WRITE_AT_LINE}"), &index.to_string(), fault.message()] {
            ensure!(text.contains(fact), "`{fact}` is missing from: {text}");
        }

        device.clear_fault()?;
        ensure_all(&stream.download(&memory.slice(..8)?)?, 1)?;
        ensure_all(&stream.download(&memory.slice(16..)?)?, 1)?;
    }
    stream.launch(24, write_at(&mut memory, 0, 2))?;
    ensure_all(&stream.download(&memory)?, 2)
}

fn source_needs_no_device() -> Result<()> {
    let kernel = rotate_in_groups::kernel();
    let (cuda, opencl) = (kernel.source(Dialect::Cuda)?, kernel.source(Dialect::OpenCl)?);
    ensure!(
        cuda.contains("rotate_in_groups") && cuda.contains("__global__") && cuda.contains("__syncthreads"),
        "{cuda}"
    );
    ensure!(
        opencl.contains("rotate_in_groups") && opencl.contains("kernel") && opencl.contains("barrier("),
        "{opencl}"
    );
    ensure!(cuda == kernel.source(Dialect::Cuda)?, "the source changes from call to call");
    Ok(())
}
