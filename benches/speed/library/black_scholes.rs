//! Option prices, bound by `ambidex::math` on our side and by the compiler's own functions on the other.

use crate::language::{Baseline, c_kernel, time_both};
use crate::{Bench, random, timing::Times};
use ambidex::math;
use ambidex::prelude::*;
use anyhow::{Result, ensure};

const GROUP: usize = 256;

/// The sum of a call's prices at 64 strikes.
#[device]
fn price([spot, years, rate, volatility]: [f32; 4]) -> f32 {
    let (spread, discount) = (volatility * years.sqrt(), math::exp(-rate * years));
    let (drift, scale) = ((rate + 0.5 * volatility * volatility) * years, std::f32::consts::FRAC_1_SQRT_2 / spread);
    let mut sum = 0.0;
    for step in 0..64 {
        let strike = 70.0 + step as f32;
        let margin = math::ln(spot / strike) + drift;
        let (above, below) = (math::erf(margin * scale), math::erf((margin - spread * spread) * scale));
        sum += 0.5 * (spot * (1.0 + above) - strike * discount * (1.0 + below));
    }
    sum
}

#[kernel]
fn price_each(thread: Thread, prices: &mut [f32], options: &[[f32; 4]]) {
    prices[thread.index()] = price(options[thread.index()]);
}

pub fn time(bench: &Bench) -> Result<Times> {
    let (len, ranges) = (bench.scaled(1 << 22), [(80.0, 120.0), (0.25, 3.0), (0.0, 0.06), (0.1, 0.5)]);
    let fractions = random(4 * len, 1, fastrand::Rng::f32);
    let options = fractions.iter().zip(ranges.iter().cycle()).map(|(x, (low, high))| low + x * (high - low));
    let options: Vec<[f32; 4]> = bytemuck::pod_collect_to_vec(&options.collect::<Vec<_>>());
    let (ours, theirs) = (bench.device.stream()?.upload(&options)?, bench.raw.buffer_from(&options)?);
    let baseline = Baseline {
        source: c_kernel!(
            c"price_each",
            "KERNEL price_each(GLOBAL float* RESTRICT prices, GLOBAL const float4* RESTRICT options) {
                float4 option = options[X];
                float spot = option.x, years = option.y, rate = option.z, volatility = option.w;
                float spread = volatility * sqrtf(years), discount = expf(-rate * years), sum = 0;
                float drift = (rate + 0.5f * volatility * volatility) * years, scale = 0.70710678f / spread;
                for (int step = 0; step < 64; step++) {
                    float strike = 70.0f + step, margin = logf(spot / strike) + drift;
                    float above = erff(margin * scale), below = erff((margin - spread * spread) * scale);
                    sum += 0.5f * (spot * (1 + above) - strike * discount * (1 + below));
                }
                prices[X] = sum;
            }"
        ),
        groups: [len / GROUP, 1, 1],
        group_size: [GROUP, 1, 1],
        inputs: &[theirs.argument()],
    };
    let launch = |stream: &Stream, prices: &mut Buffer<f32>| stream.launch(len, price_each(prices, &ours));
    let (times, ours, theirs) = time_both(bench, (len, 4), launch, &baseline)?;
    ensure!((0..len).step_by(1009).all(|at| ours[at] == price(options[at])), "the results are wrong");
    ensure!(ours.iter().zip(theirs).all(|(ours, theirs)| (ours / theirs - 1.0).abs() < 1e-4), "the two sides differ");
    Ok(times)
}
