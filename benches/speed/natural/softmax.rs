//! A softmax of each row by one group, beside C that reduces with NVIDIA's shuffles in the same order.

use crate::language::{Baseline, c_kernel, compare, random_floats};
use crate::{Bench, Skipped, timing::Times};
use ambidex::prelude::*;
use anyhow::{Result, anyhow};

const GROUP: usize = 256;
const PER_THREAD: usize = 4;
const ROW_LEN: usize = GROUP * PER_THREAD;

#[kernel(group = GROUP)]
fn softmax(thread: Thread, to: &mut [f32], from: &[f32]) {
    let (to, from) =
        (&mut to[thread.group_index() * ROW_LEN..][..ROW_LEN], &from[thread.group_index() * ROW_LEN..][..ROW_LEN]);
    let own: [f32; PER_THREAD] = std::array::from_fn(|at| from[at * GROUP + thread.local_index()]);
    let greatest = thread.group_max(own.into_iter().fold(f32::NEG_INFINITY, f32::max));
    let powers = own.map(|value| (value - greatest).exp());
    let total = thread.group_sum(powers.iter().sum::<f32>());
    for (at, power) in powers.into_iter().enumerate() {
        to[at * GROUP + thread.local_index()] = power / total;
    }
}

pub fn time(bench: &Bench) -> Result<Times> {
    if bench.device.info().capabilities().compute_capability.is_none() {
        return Err(Skipped::because(anyhow!("the baseline has NVIDIA's instructions")));
    }
    let (rows, stream) = (bench.scaled(32_768), bench.device.stream()?);
    let from = random_floats(rows * ROW_LEN);
    let (our_from, raw_from) = (stream.upload(&from)?, bench.raw.buffer_from(&from)?);
    let baseline = Baseline {
        source: c_kernel!(
            c"softmax",
            r#"
            #ifdef __OPENCL_VERSION__
            #define expf exp
            #define fmaxf fmax
            #endif
            #define ACROSS_WARP(value, combined) \
                _Pragma("unroll") for (int mask = 16; mask > 0; mask /= 2) { \
                    float other; \
                    asm volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, -1;" : "=f"(other) : "f"(value), "r"(mask)); \
                    value = combined; \
                }
            #define ACROSS_GROUP(value, combined, cells, spare) \
                ACROSS_WARP(value, combined) \
                if (lane == 0) cells[LOCAL_X / 32] = value; \
                BARRIER; \
                value = lane < 8 ? cells[lane] : spare; \
                ACROSS_WARP(value, combined)
            KERNEL softmax(GLOBAL float* RESTRICT to, GLOBAL const float* RESTRICT from) {
                SHARED float maxima[8], sums[8];
                int lane = LOCAL_X % 32, first = (int)X / 256 * 1024 + LOCAL_X;
                float own[4];
                for (int at = 0; at < 4; at++) own[at] = from[first + at * 256];
                float greatest = fmaxf(fmaxf(own[0], own[1]), fmaxf(own[2], own[3]));
                ACROSS_GROUP(greatest, fmaxf(greatest, other), maxima, greatest)
                for (int at = 0; at < 4; at++) own[at] = expf(own[at] - greatest);
                float total = own[0] + own[1] + own[2] + own[3];
                ACROSS_GROUP(total, total + other, sums, 0.0f)
                for (int at = 0; at < 4; at++) to[first + at * 256] = own[at] / total;
            }"#
        ),
        groups: [rows, 1, 1],
        group_size: [GROUP, 1, 1],
        inputs: &[raw_from.argument()],
    };
    let ours = |stream: &Stream, to: &mut Buffer<f32>| stream.launch(rows * GROUP, softmax(to, &our_from));
    let is_right = |to: &[f32]| {
        to.chunks(ROW_LEN).zip(from.chunks(ROW_LEN)).all(|(to, from)| {
            let total: f32 = from.iter().map(|value| value.exp()).sum();
            to.iter().zip(from).all(|(to, from)| (to * total / from.exp() - 1.0).abs() < 1e-4)
        })
    };
    compare(bench, (from.len(), super::LAUNCHES), ours, &baseline, is_right)
}
