//! Seeded tests of what the draws are like. Each allows five standard errors.

use crate::support::ops::is_fast;
use ambidex::prelude::*;
use ambidex::random::Rng;
use anyhow::{Result, ensure};

cases![; no_device: normal_moments_and_tails, uniform_moments_and_ends, below_has_no_bias, sequences_are_independent];

fn draws<T>(seed: u64, sequence: u64, mut draw: impl FnMut(&mut Rng) -> T) -> Vec<T> {
    let mut rng = Rng::new(seed, sequence);
    (0..if is_fast() { 8_000_000 } else { 200_000 }).map(|_| draw(&mut rng)).collect()
}

fn ensure_mean(what: &str, values: impl ExactSizeIterator<Item = f64>, mean: f64, variance: f64) -> Result<()> {
    let len = values.len() as f64;
    let found = values.sum::<f64>() / len;
    ensure!((found - mean).abs() <= 5.0 * (variance / len).sqrt(), "{what} is {found}, but should be {mean}");
    Ok(())
}

fn ensure_share(what: &str, events: impl ExactSizeIterator<Item = bool>, share: f64) -> Result<()> {
    ensure_mean(what, events.map(f64::from), share, share * (1.0 - share))
}

fn normal<T: Float>() -> Result<()> {
    let pairs = draws(1, 2, |rng| <[T; 2]>::from(rng.normal_pair::<T>()).map(T::cast::<f64>));
    let all = pairs.as_flattened();
    for (power, mean, variance) in [(1, 0.0, 1.0), (2, 1.0, 2.0), (3, 0.0, 15.0), (4, 3.0, 96.0)] {
        ensure_mean(&format!("moment {power}"), all.iter().map(|x| x.powi(power)), mean, variance)?;
    }
    for edge in [-4.0, -3.0, -1.0, -0.1, 0.5, 2.0, 3.5, 4.0] {
        ensure_share(
            &format!("the tail from {edge}"),
            all.iter().map(|&x| x > edge),
            libm::erfc(edge / 2_f64.sqrt()) / 2.0,
        )?;
    }
    ensure_mean("the product of a pair", pairs.iter().map(|[x, y]| x * y), 0.0, 1.0)?;
    ensure_mean("that of its squares", pairs.iter().map(|[x, y]| x * x * y * y), 1.0, 8.0)
}

fn normal_moments_and_tails() -> Result<()> {
    normal::<f32>().and_then(|()| normal::<f64>())
}

fn uniform<T: Float>() -> Result<()> {
    let (all, step) = (draws(3, 4, |rng| rng.uniform::<T>().cast::<f64>()), T::EPSILON.cast::<f64>() / 2.0);
    ensure!(all.iter().all(|x| (0.0..1.0).contains(x) && x % step == 0.0), "a draw is out of place");
    ensure_mean("the mean", all.iter().copied(), (1.0 - step) / 2.0, 1.0 / 12.0)?;
    ensure_share("the lowest bit", all.iter().map(|x| x % (2.0 * step) == 0.0), 0.5)?;
    ensure_share("the low end", all.iter().map(|&x| x < 1.0 / 256.0), 1.0 / 256.0)?;
    ensure_share("the high end", all.iter().map(|&x| x >= 255.0 / 256.0), 1.0 / 256.0)
}

fn uniform_moments_and_ends() -> Result<()> {
    [uniform::<f16>, uniform::<bf16>, uniform::<f32>, uniform::<f64>].iter().try_for_each(|check| check())
}

/// At three quarters of the words, a remainder would favour the first third, and a product every third number.
fn below_has_no_bias() -> Result<()> {
    for n in [3, 300, 3 << 30, 3 << 31, 3 << 62] {
        let all = draws(5, n, |rng| rng.below::<u64>(n));
        ensure!(all.iter().all(|&x| x < n), "a draw is not below {n}");
        ensure_share("the first third", all.iter().map(|&x| x < n / 3), 1.0 / 3.0)?;
        ensure_share("every third", all.iter().map(|&x| x % 3 == 0), 1.0 / 3.0)?;
    }
    Ok(())
}

fn sequences_are_independent() -> Result<()> {
    let centred = |rng: &mut Rng| f64::from(rng.uniform::<f32>()) - 0.5;
    let first = draws(7, 0, centred);
    for (seed, sequence) in [(7, 1), (7, 1 << 32), (8, 0), (7 + (1 << 32), 0), (0, 7)] {
        let other = draws(seed, sequence, centred);
        for lag in [0, 1, 4] {
            ensure_mean("a product", first[lag..].iter().zip(&other).map(|(x, y)| x * y), 0.0, 1.0 / 144.0)?;
        }
    }
    let starts: Vec<_> = (0..first.len() as u64).map(|sequence| centred(&mut Rng::new(7, sequence))).collect();
    ensure_mean("the first draws", starts.iter().copied(), 0.0, 1.0 / 12.0)?;
    ensure_mean("neighbours' first draws", starts.windows(2).map(|pair| pair[0] * pair[1]), 0.0, 1.0 / 144.0)
}
