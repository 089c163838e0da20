//! Runs of equal neighbours.

use crate::support::checks::ensure_same;
use crate::support::ops::*;
use ambidex::ops::Operator;
use ambidex::prelude::*;
use anyhow::{Context, Result};
use fastrand::Rng;

cases![like_chunk_by, keys_are_compared_as_rust_does];

const TILE: usize = 3840;

/// A new run starts at one in so many elements. Keys come again in later runs.
fn keys(len: usize, mean: usize) -> Vec<u16> {
    let (mut random, mut key) = (Rng::with_seed(len as u64), 0);
    let mut next = || {
        key = (key + u16::from(random.usize(..mean) == 0)) % 3;
        key
    };
    (0..len).map(|_| next()).collect()
}

/// What a call leaves of an output that held `filler`.
fn padded<T: Clone>(mut start: Vec<T>, len: usize, filler: T) -> Vec<T> {
    start.resize(len, filler);
    start
}

fn like_chunk_by(device: &Device) -> Result<()> {
    in_every_guise(device, |stream| {
        let longest = if is_fast() { 700 * TILE } else { 3 * TILE };
        for (len, mean) in [(0, 1), (1, 1), (TILE, 1), (TILE + 1, 8), (longest, usize::MAX), (longest + 7, 50)] {
            let (keys, maps, filler) = (keys(len, mean), affine_maps::<1>(len), Compose.identity());
            let (mut firsts, mut lengths, mut totals, mut rest) = (vec![], vec![], vec![], maps.iter());
            for run in keys.chunk_by(PartialEq::eq) {
                firsts.push(run[0]);
                lengths.push(run.len() as u32);
                totals.push(
                    rest.by_ref().take(run.len()).fold(filler, |earlier, &later| Compose.combine(earlier, later)),
                );
            }
            let (runs, firsts) = (firsts.len(), padded(firsts, len, 7));

            let (mut keys, mut values) = (Framed::new(stream, &keys, 1, 0)?, Framed::new(stream, &vec![7; len], 1, 9)?);
            let mut counts = Framed::new(stream, &vec![0_u32; len], 1, 9)?;
            ensure_same(
                &[ops::run_lengths(stream, &keys.view()?, &mut values.view()?, &mut counts.view()?)?],
                &[runs],
            )?;
            ensure_same(&values.download(stream)?, &firsts).context(len)?;
            ensure_same(&counts.download(stream)?, &padded(lengths, len, 0)).context(len)?;

            let (x, mut y) = (stream.upload(&maps)?, Framed::new(stream, &vec![filler; len], 1, filler)?);
            stream.fill(&mut *values.view()?, 7)?;
            let found = ops::reduce_by_key(stream, &keys.view()?, &x, &mut values.view()?, &mut y.view()?, Compose)?;
            ensure_same(&[found], &[runs])?;
            ensure_same(&values.download(stream)?, &firsts).context(len)?;
            ensure_same(&y.download(stream)?, &padded(totals, len, filler)).context(len)?;
        }
        Ok(())
    })
}

#[device]
#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
struct Cell {
    level: u8,
    x: f32,
}

fn keys_are_compared_as_rust_does(device: &Device) -> Result<()> {
    let stream = &device.stream()?;
    let cells = [(1, 0.0), (1, -0.0), (2, 0.0), (2, f32::NAN), (2, f32::NAN)].map(|(level, x)| Cell { level, x });
    let (mut values, mut counts) = (device.zeros(5)?, device.zeros::<usize>(5)?);
    let runs = ops::run_lengths(stream, &stream.upload(&cells)?, &mut values, &mut counts)?;
    ensure_same(&stream.download(&counts)?[..runs], &[2, 1, 1, 1])
}
