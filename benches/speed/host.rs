//! The host backend, beside plain Rust and PoCL.

use crate::timing::{self, Times, Turn};
use crate::{Skipped, language, random};
use ambidex::prelude::*;
use anyhow::{Result, ensure};
use rayon::prelude::*;

/// It is given the host, and whether the run is quick.
pub type Figure = (&'static str, fn(&Device, bool) -> Result<Times>);

pub const FIGURES: &[Figure] = &[
    ("host_triad", language::on_host),
    ("host_sum", sum),
    ("host_scan", scan),
    ("host_matmul", matmul),
    ("host_barriers", barriers),
];

const GROUP: usize = 256;

fn alternate(
    quick: bool,
    mut ours: impl FnMut() -> Result<()>,
    mut baseline: impl FnMut() -> Result<()>,
) -> Result<Times> {
    let rounds = if quick { 1 } else { 15 };
    timing::alternate(rounds, |turn: &mut Turn| turn.time(1, &mut ours), |turn| turn.time(1, &mut baseline))
}

fn bytes(quick: bool) -> Vec<u32> {
    random(if quick { 1 << 16 } else { 1 << 24 }, 1, |generator| generator.u32(..256))
}

fn sum(device: &Device, quick: bool) -> Result<Times> {
    let (x, stream) = (bytes(quick), device.stream()?);
    let (our_x, mut ours, mut theirs) = (stream.upload(&x)?, 0, 1);
    let times = alternate(
        quick,
        || Ok(ops::sum(&stream, &our_x).map(|sum| ours = sum)?),
        || {
            theirs = x.par_iter().sum();
            Ok(())
        },
    )?;
    ensure!(ours == theirs, "the sum is {ours}, but should be {theirs}");
    Ok(times)
}

fn scan(device: &Device, quick: bool) -> Result<Times> {
    let (x, stream) = (bytes(quick), device.stream()?);
    let (our_x, mut our_y, mut y) = (stream.upload(&x)?, device.zeros(x.len())?, vec![0; x.len()]);
    let ours = || Ok(ops::inclusive_sum(&stream, &our_x, &mut our_y).and_then(|()| stream.synchronize())?);
    let times = alternate(quick, ours, || {
        let mut total = 0;
        for (x, y) in x.iter().zip(&mut y) {
            total += x;
            *y = total;
        }
        Ok(())
    })?;
    ensure!(stream.download(&our_y)? == y, "the results are wrong");
    Ok(times)
}

fn matmul(device: &Device, quick: bool) -> Result<Times> {
    let (n, stream) = (if quick { 64 } else { 1024 }, device.stream()?);
    let [a, b] = [1, 2].map(|seed| random(n * n, seed, |generator| generator.f32()));
    let (our_a, our_b, mut our_c, mut c) =
        (stream.upload(&a)?, stream.upload(&b)?, device.zeros::<f32>(n * n)?, vec![0.0; n * n]);
    let ours = || {
        Ok(ops::Matmul::new(n, n, n).run(&stream, &our_a, &our_b, &mut our_c).and_then(|()| stream.synchronize())?)
    };
    let times = alternate(quick, ours, || {
        let row = n as isize;
        // SAFETY: each matrix is `n` by `n`.
        unsafe {
            matrixmultiply::sgemm(n, n, n, 1.0, a.as_ptr(), row, 1, b.as_ptr(), row, 1, 0.0, c.as_mut_ptr(), row, 1)
        };
        Ok(())
    })?;
    ensure!(
        stream.download(&our_c)?.iter().zip(c).all(|(ours, c)| (ours - c).abs() <= 1e-5 * c),
        "the results are wrong"
    );
    Ok(times)
}

#[kernel(group = GROUP)]
fn reduce_in_a_tree(thread: Thread, x: &[f32], totals: &mut [f32]) {
    let (mut sums, local, mut half) = (thread.shared::<f32, GROUP>(), thread.local_index(), GROUP / 2);
    sums[local] = x[thread.index()];
    while half > 0 {
        thread.barrier();
        if local < half {
            sums[local] += sums[local + half];
        }
        half /= 2;
    }
    if local == 0 {
        totals[thread.group_index()] = sums[0];
    }
}

fn barriers(device: &Device, quick: bool) -> Result<Times> {
    let pocl = Device::open("opencl:cpu").map_err(|error| Skipped::because(error.into()))?;
    // Whole numbers, whose sums are exact.
    let x = &random(if quick { 1 << 12 } else { 1 << 22 }, 1, |generator| generator.u8(..) as f32);
    let side = |device: &Device| {
        let stream = device.stream()?;
        let (our_x, mut totals) = (stream.upload(x)?, device.zeros(x.len() / GROUP)?);
        anyhow::Ok(move |turn: &mut Turn| {
            let launch = reduce_in_a_tree(&our_x, &mut totals);
            turn.time(1, || Ok(stream.launch(x.len(), launch).and_then(|()| stream.synchronize())?))?;
            let expected = x.chunks(GROUP).map(|chunk| chunk.iter().sum::<f32>());
            ensure!(!turn.checked || stream.download(&totals)?.into_iter().eq(expected), "the results are wrong");
            Ok(())
        })
    };
    timing::alternate(if quick { 1 } else { 7 }, side(device)?, side(&pocl)?)
}
