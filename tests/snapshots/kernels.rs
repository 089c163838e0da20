//! Between them, these reach every kind of statement and every family of the emitter's functions.

use ambidex::{Kernel, prelude::*};

pub fn all() -> [Kernel; 8] {
    [
        saxpy::kernel(),
        control::kernel(),
        integers::kernel(),
        floats::kernel(),
        atomics::kernel(),
        groups::kernel(),
        bytes_product::kernel(),
        doubles_product::kernel(),
    ]
}

#[kernel(fast_math)]
fn saxpy(thread: Thread, a: f32, x: &[f32], y: &mut [f32]) {
    y[thread.index()] += a * x[thread.index()].exp();
}

#[derive(Clone, Copy, Element)]
#[repr(C, align(16))]
struct Particle {
    position: [f32; 2],
    is_live: bool,
}

const WEIGHTS: [i16; 3] = [1, -2, 1];

#[device]
fn first_live(particles: &[Particle]) -> Option<usize> {
    for (at, particle) in particles.iter().enumerate().rev() {
        if particle.is_live {
            return Some(at);
        }
    }
    None
}

#[kernel]
fn control(thread: Thread, particles: &[Particle], out: &mut [i16]) {
    let Some(at) = first_live(&particles[thread.y()..]) else { return };
    out[thread.x()] = match at {
        0..3 => WEIGHTS[at] * 2,
        7 | 9 => particles[at].position[1] as i16,
        _ => panic!("{at} is too far"),
    };
    println!("{at:x} {}", particles[0].is_live);
}

#[kernel(group = 1)]
fn integers(a: i8, b: u32, c: i64, out: &mut [i64]) {
    let narrow = a.saturating_mul(a).rem_euclid(a.abs()).rotate_right(b) >> 2;
    let bits = b.reverse_bits().trailing_zeros().next_power_of_two().div_ceil(b.isqrt()).midpoint(b.ilog2());
    let wide = c.checked_pow(bits).unwrap_or(c.signum()).clamp(-5, c).abs_diff(c / 3);
    out[0] = i64::from(narrow).max(wide as i64);
}

#[kernel(group = 1)]
fn floats(a: f16, b: f32, c: f64, out: &mut [f32]) {
    let half = a.mul_add(a, a + a).sqrt();
    let single = b.fract().min(b.powi(3)).div_euclid(b.round()).signum();
    let double = c.log(2.0).max(c % 3.0).sin();
    out[0] = if single.is_finite() { half.to_f32() } else { f32::from_bits(double as u32) };
}

#[kernel]
fn atomics(lock: &[Atomic<u32>], sums: &[Atomic<f32>], most: &[Atomic<i64>], thread: Thread) {
    while lock[0].compare_exchange(0, 1).is_err() {}
    sums[0].fetch_sub(sums[1].load());
    most[0].fetch_max(most[1].swap(2));
    thread.fence();
    lock[0].store(0);
}

#[kernel(group = 64)]
fn groups(thread: Thread, x: &[u32], out: &mut [f64]) {
    let counts = thread.shared::<Atomic<u32>, 4>();
    let mut value = x[thread.index()];
    while value > 9 {
        counts[thread.subgroup_index()].fetch_or(thread.subgroup_match(value as u8));
        thread.barrier();
        value = thread.subgroup_min(value / 2);
    }
    if thread.subgroup_any(value == 1) {
        out[thread.index()] = thread.subgroup_exclusive_sum(f64::from(counts[0].load()));
    }
}

#[kernel(group = 32)]
fn bytes_product(thread: Thread, a: &[i8], c: &mut [i32]) {
    let (mut tile, at) = (thread.shared::<i8, 512>(), thread.lane() * 16);
    thread.copy_async::<i8, 16>(&mut tile, at, a, at, true);
    thread.await_copies(0);
    thread.barrier();
    let mut sums = [[[thread.dot4(a.load_wide(0), [1_u8; 4], 0); 8]]];
    thread.subgroup_matmul(&mut sums, 32, &tile, [32, 1], &tile, [1, 32]);
    c.store_wide(thread.lane() * 8, sums[0][0]);
}

#[kernel(group = 32)]
fn doubles_product(thread: Thread, a: &[f64], c: &mut [f64]) {
    let mut sums = [[[0.0; 8]]];
    thread.subgroup_matmul(&mut sums, 8, a, [8, 1], a, [16, 1]);
    c[thread.subgroup_matmul_position(3)[0]] = sums[0][0][3];
}
