//! The ready kernels inside a graph, where their scratch memory must serve every replay.

use crate::support::checks::{ensure_all, ensure_refused, ensure_same};
use crate::support::ops::*;
use ambidex::ops::{Conv2d, Matmul};
use ambidex::prelude::*;
use anyhow::Result;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

cases![each_replay_gives_what_the_calls_would, a_result_for_the_host_is_refused, no_replay_comes_within_a_call];

fn each_replay_gives_what_the_calls_would(device: &Device) -> Result<()> {
    let len = if is_fast() { 300_000 } else { 9_000 };
    in_every_guise(device, |stream| {
        let device = stream.device();
        let (mut x, mut a) = (device.zeros::<u32>(len)?, device.zeros::<f32>(9 * 9)?);
        let (mut sorted, mut sums, mut total) = (device.zeros(len)?, device.zeros(len)?, device.zeros(1)?);
        let (mut product, mut image) = (device.zeros::<f32>(9 * 9)?, device.zeros::<f32>(9 * 9)?);
        let graph = stream.capture(|stream| {
            stream.copy(&x, &mut sorted)?;
            ops::sort(stream, &mut sorted)?;
            ops::inclusive_scan(stream, &sorted, &mut sums, ops::WrappingSum)?;
            ops::reduce_into(stream, &x, &mut total, ops::WrappingSum)?;
            Matmul::new(9, 9, 9).run(stream, &a, &a, &mut product)?;
            Conv2d::new([1, 9, 3, 3], [9, 1, 1]).run(stream, &a, &a, &mut image)
        })?;
        for round in 0..3 {
            let mut values = random::<u32>(len + round).split_off(round);
            let matrix: Vec<_> = values[..81].iter().map(|&value| (value % 9) as f32).collect();
            stream.copy(&values, &mut x)?;
            stream.copy(&matrix, &mut a)?;
            stream.replay(&graph)?;
            values.sort_unstable();
            (1..len).for_each(|at| values[at] = values[at].wrapping_add(values[at - 1]));
            ensure_same(&stream.download(&sums)?, &values)?;
            ensure_same(&stream.download(&total)?, &values[len - 1..])?;
            let entry = |at: usize| (0..9).map(|k| matrix[at / 9 * 9 + k] * matrix[k * 9 + at % 9]).sum();
            let square: Vec<f32> = (0..81).map(entry).collect();
            ensure_same(&stream.download(&product)?, &square)?;
            ensure_same(&stream.download(&image)?, &square)?;
        }
        Ok(())
    })
}

fn a_result_for_the_host_is_refused(device: &Device) -> Result<()> {
    let x = device.zeros::<i32>(4)?;
    ensure_refused(device.stream()?.capture(|stream| ops::sum(stream, &x).map(drop)), &[&"`capture`"])
}

/// If a sort counted one set of keys and moved another, some of its scratch memory would never be written.
fn no_replay_comes_within_a_call(device: &Device) -> Result<()> {
    const LEN: usize = 20_000;
    let (stream, other, is_over) = (&device.stream()?, device.stream()?, AtomicBool::new(false));
    let (mut keys, mut x) = (device.zeros::<u8>(LEN)?, device.zeros::<f32>(LEN)?);
    let (mut sums, mut graphs) = (device.zeros::<f32>(LEN)?, Vec::new());
    for (source, value) in [(stream.upload(&random(LEN))?, 1.0), (device.zeros(LEN)?, 2.0)] {
        graphs.push(stream.capture(|stream| stream.copy(&source, &mut keys).and(stream.fill(&mut x, value)))?);
    }
    let mut round = || {
        let mut values = stream.upload(&[7_u32; LEN])?;
        drop([stream.upload(&[0xdead_u32; LEN])?, stream.upload(&[0xdead_u32; LEN])?]);
        ops::sort_pairs(stream, &mut keys, &mut values)?;
        ensure_all(&stream.download(&values)?, 7)?;
        ops::inclusive_sum(stream, &x, &mut sums)?;
        let sums = stream.download(&sums)?;
        ensure_same(&[sums[LEN - 1]], &[sums[0] * LEN as f32])
    };
    std::thread::scope(|scope| {
        let replayer = scope.spawn(|| {
            let mut graphs = graphs.iter().cycle().take_while(|_| !is_over.load(SeqCst));
            graphs.try_for_each(|graph| other.replay(graph).and_then(|()| other.synchronize()))
        });
        let outcome = (0..if is_fast() { 200 } else { 10 }).try_for_each(|_| round());
        is_over.store(true, SeqCst);
        outcome.and(Ok(replayer.join().expect("a replay panicked")?))
    })
}
