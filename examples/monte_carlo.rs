//! Prices a European call option by simulation, and compares that with Black and Scholes's formula. Every device prints
//! the same digits.

use ambidex::math;
use ambidex::prelude::*;
use ambidex::random::Rng;
use anyhow::{Result, ensure};
use std::io::{self, Write};

const PATHS: usize = 1 << 22;

fn main() -> Result<()> {
    let stream = Device::open_default()?.stream()?;
    writeln!(io::stdout(), "{}", stream.device().info())?;

    let [spot, strike, rate, volatility, years] = [100.0_f32, 105.0, 0.03, 0.2, 1.5];
    let (drift, spread) = ((rate - 0.5 * volatility * volatility) * years, volatility * years.sqrt());
    let discount = math::exp(-rate * years);

    let payoff = device_fn!(|path: usize| {
        let shock: f32 = Rng::new(7, path as u64).normal();
        (spot * math::exp(drift + spread * shock) - strike).max(0.0)
    });
    let simulated = discount * ops::map_sum(&stream, 0..PATHS, payoff)? / PATHS as f32;

    let chance_below = |x: f32| 0.5 * math::erfc(-x * std::f32::consts::FRAC_1_SQRT_2);
    let margin = (math::ln(spot / strike) + drift) / spread;
    let exact = spot * chance_below(margin + spread) - discount * strike * chance_below(margin);

    writeln!(io::stdout(), "price {simulated} from {PATHS} paths, and {exact} by the formula")?;
    // The standard error is about 0.008.
    ensure!((simulated - exact).abs() < 0.04, "they are too far apart");
    Ok(())
}
