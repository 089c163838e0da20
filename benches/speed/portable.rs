//! What the emulation of subnormals costs. Our side is told that its device lacks them, and its compiler to flush them.

use crate::timing::{Times, Turn};
use crate::{Bench, language::triad, ops};
use ambidex::prelude::*;
use ambidex_test_support::disguise::emulating;
use anyhow::{Result, ensure};

pub const FIGURES: &[crate::Figure] =
    &[("triad_emulated", triad_emulated), ("matmul_f32_emulated", matmul_f32_emulated)];

fn triad_emulated(bench: &Bench) -> Result<Times> {
    const LAUNCHES: usize = 20;
    let len = bench.scaled(triad::LEN);
    let mut data = crate::language::random_floats(2 * len);
    // So that the check fails if they are flushed.
    (data[0], data[len]) = (f32::from_bits(1), f32::from_bits(2));
    let (b, c) = data.split_at(len);
    let side = |device: &Device| {
        let stream = device.stream()?;
        let (mut a, our_b, our_c) = (device.zeros(len)?, stream.upload(b)?, stream.upload(c)?);
        anyhow::Ok(move |turn: &mut Turn| {
            stream.fill(&mut a, 0.0)?;
            stream.synchronize()?;
            turn.time(LAUNCHES, || {
                (0..LAUNCHES)
                    .try_for_each(|_| stream.launch(len, triad::triad(&mut a, &our_b, &our_c, triad::SCALE)))?;
                Ok(stream.synchronize()?)
            })?;
            ensure!(!turn.checked || triad::is_triad(&stream.download(&a)?, b, c), "the results are wrong");
            Ok(())
        })
    };
    bench.alternate(side(&emulating(&bench.device, true, false)?)?, side(&bench.device)?)
}

fn matmul_f32_emulated(bench: &Bench) -> Result<Times> {
    ops::matmul_f32_on_two(bench, [&emulating(&bench.device, true, false)?, &bench.device])
}
