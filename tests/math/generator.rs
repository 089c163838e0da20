//! The generator is Philox4x32-10, and draws the same in a kernel as in plain host code.

use crate::support::checks::{ensure_same, expect_fault};
use crate::support::disguise::lacking;
use crate::support::ops::Framed;
use crate::support::{output, skip_without_f64};
use ambidex::prelude::*;
use ambidex::random::{Rng, philox};
use anyhow::{Context, Result, ensure};

cases![
    draws_without_f64,
    draws_of_f64,
    fills,
    an_empty_range_is_a_fault;
    no_device: is_another_crates_philox, serves_rand_core,
];

fn is_another_crates_philox() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..1000 {
        let (counter, key) = ([(); 4].map(|()| random.u32(..)), [(); 2].map(|()| random.u32(..)));
        ensure_same(&philox(counter, key), &rand_philox::philox4x32_10(counter, key))?;

        let (seed, sequence) = (random.u64(..), random.u64(..));
        let mut theirs = rand_philox::Philox::new([seed as u32, (seed >> 32) as u32], u128::from(sequence) << 64);
        let mut ours = Rng::new(seed, sequence);
        for _ in 0..5 {
            ensure_same(&[(ours.next_u32(), ours.next_u64())], &[(theirs.next_u32(), theirs.next_u64())])?;
        }
    }
    Ok(())
}

#[cfg(feature = "rand_core")]
fn serves_rand_core() -> Result<()> {
    let (mut bytes, mut own) = ([0; 11], Rng::new(1, 2));
    ambidex::rand_core::Rng::fill_bytes(&mut Rng::new(1, 2), &mut bytes);
    ensure_same(&bytes, &[(); 3].map(|()| own.next_u32().to_le_bytes()).as_flattened()[..11])
}

#[cfg(not(feature = "rand_core"))]
fn serves_rand_core() -> Result<()> {
    crate::support::skip_unless(false, "it needs the feature `rand_core`")
}

#[device]
fn one_of_each<T: Float>(sequence: usize) -> ([u64; 4], [T; 4]) {
    let mut rng = Rng::new(0x1234_5678_9abc_def0, sequence as u64 * 0x1_0000_0001);
    let integers = [rng.next_u32().into(), rng.next_u64(), rng.below(3_u32 << 30).into(), rng.below(5_u64 << 40)];
    let (uniform, normal, pair) = (rng.uniform::<T>(), rng.normal::<T>(), rng.normal_pair::<T>());
    (integers, [uniform, normal, pair.0, pair.1])
}

#[kernel]
fn draw<T: Float>(thread: Thread, integers: &mut [[u64; 4]], floats: &mut [[T; 4]]) {
    (integers[thread.index()], floats[thread.index()]) = one_of_each::<T>(thread.index());
}

fn draws<T: Float>(device: &Device) -> Result<()> {
    const LEN: usize = 3000;
    let mut integers = device.zeros(LEN)?;
    let floats = output(device, LEN, |stream, floats| stream.launch(LEN, draw::<T>(&mut integers, floats)))?;
    let found: Vec<_> = device.stream()?.download(&integers)?.into_iter().zip(floats).collect();
    ensure_same(&found, &(0..LEN).map(one_of_each).collect::<Vec<_>>())
}

fn draws_without_f64(device: &Device) -> Result<()> {
    let device = &lacking(device, |has| has.f64 = false)?;
    draws::<f32>(device).and_then(|()| draws::<bf16>(device))
}

fn draws_of_f64(device: &Device) -> Result<()> {
    skip_without_f64(device)?;
    draws::<f64>(device)
}

fn fills(device: &Device) -> Result<()> {
    let stream = &device.stream()?;
    for (len, margin) in [(0, 0), (1, 1), (1024, 0), (1027, 3)] {
        let mut x = Framed::new(stream, &vec![9.0_f32; len], margin, 8.0)?;
        let expected = |four: fn(Rng) -> [f32; 4]| Vec::from_iter((0..).flat_map(|at| four(Rng::new(5, at))).take(len));
        ops::fill_uniform(stream, &mut x.view()?, 5)?;
        ensure_same(&x.download(stream)?, &expected(|mut rng| [(); 4].map(|()| rng.uniform()))).context(len)?;
        ops::fill_normal(stream, &mut x.view()?, 5)?;
        let two_pairs = |mut rng: Rng| bytemuck::cast([(); 2].map(|()| <[f32; 2]>::from(rng.normal_pair())));
        ensure_same(&x.download(stream)?, &expected(two_pairs)).context(len)?;
    }
    Ok(())
}

fn an_empty_range_is_a_fault(device: &Device) -> Result<()> {
    let below = device_fn!(|n: usize| Rng::new(0, 0).below(n));
    let stream = device.stream()?;
    let fault = expect_fault(ops::map_sum(&stream, 0..3, below))?;
    ensure!(fault.message().contains("positive"), "{fault}");
    Ok(device.clear_fault()?)
}
