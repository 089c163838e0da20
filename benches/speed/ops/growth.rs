//! How our time grows with the work, from a tenth of the benchmark's to ten times it.

use super::{Problem, Product, Scan, Sort, Sum, sides};
use crate::{Bench, timing};
use ambidex::prelude::*;
use anyhow::{Context, Result};

pub const STUDIES: &[crate::Study] = &[
    ("growth_sum_f32", |bench| grow::<Sum>(bench, "sum_f32")),
    ("growth_scan_u32", |bench| grow::<Scan>(bench, "scan_u32")),
    ("growth_sort_u32", |bench| grow::<Sort>(bench, "sort_u32")),
    ("growth_matmul_f32", |bench| grow::<Product<f32>>(bench, "matmul_f32")),
    ("growth_matmul_f16", |bench| grow::<Product<f16>>(bench, "matmul_f16")),
    ("growth_matmul_i8", |bench| grow::<Product<i8>>(bench, "matmul_i8")),
];

/// Sizes are multiples of this, as the benchmark's are, so that the work is all that changes.
const STEP: usize = 128;

pub fn grow<P: Problem>(bench: &Bench, name: &str) -> Result<()> {
    let (middle, rounds) = if bench.quick { (P::small(), 1) } else { (P::SIZE, 5) };
    for factor in [0.1_f64, 1.0, 10.0] {
        let size = (middle as f64 * factor.powf(1.0 / f64::from(P::POWER)) / STEP as f64).round() as usize * STEP;
        let operations = if bench.quick { 1 } else { (P::OPERATIONS as f64 / factor).ceil() as usize };
        let problem = P::new(size);
        let time = sides::ours(&problem, &bench.device, sides::Calls::Plain(operations))
            .and_then(|ours| timing::alone(rounds, ours));
        let time = time.with_context(|| format!("at size {size}"))?;
        if bench.quick {
            println!("# growth of {name}: size {size}, results are right");
        } else {
            let picoseconds = time * 1e6 / (size as f64).powi(P::POWER as i32);
            println!("# growth of {name}: size {size}, {time:.1} us, {picoseconds:.5} ps per {}", P::UNIT);
        }
    }
    Ok(())
}
