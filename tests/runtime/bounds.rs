//! A program that allocates, launches and drops for ever without waiting stays within bounds.

use crate::support::checks::{ensure_all, ensure_refused};
use crate::support::harness::on_device;
use crate::support::kernels::{add, blend};
use crate::support::slow::{SlowStream, slow_streams};
use crate::support::spy::{Rig, Spy};
use crate::support::{heap, scaled};
use crate::{model, ordering};
use ambidex::{backend::KernelForm, prelude::*};
use anyhow::{Context, Result, ensure};
use std::time::Duration;

cases![
    endless_work_on_one_stream,
    endless_work_across_streams_events_and_sizes,
    a_full_pool_waits_for_pending_frees,
    a_full_pool_trims_itself,
    ordering_holds_when_memory_is_short,
];

const MIB: usize = 1 << 20;

fn small_device(device: &Device, bytes: usize) -> Result<(Device, Spy)> {
    let spy = Spy::default();
    Ok((Rig::new(device)?.open_small(&spy, bytes)?, spy))
}

/// Runs `step` over and over. What is held rises and falls with the work in flight, so growth is a late low point
/// above every early high point.
fn ensure_no_growth(
    spy: &Spy,
    stream: &SlowStream,
    steps: usize,
    mut step: impl FnMut(usize) -> Result<()>,
) -> Result<()> {
    const NAMES: [&str; 3] = ["heap bytes", "driver handles", "driver bytes"];
    // Pools and queues keep the size of their highest peak, which may by chance come late.
    let slack = [128 << 10, 256, 4 * MIB];
    let buffers_are_on_the_heap = stream.device().info().form() == KernelForm::Native;
    let (mut early_high, mut late_low) = ([0; 3], [usize::MAX; 3]);
    for index in 0..steps {
        // The device falls behind from the start, as it would under real kernels.
        if index % 1000 == 0 {
            stream.stall_for(Duration::from_millis(50))?;
        }
        step(index)?;
        let ledger = spy.ledger();
        let books = heap::live_bytes() - if buffers_are_on_the_heap { ledger.live_bytes() } else { 0 };
        for (which, held) in [books, ledger.live_handles(), ledger.live_bytes()].into_iter().enumerate() {
            if index < steps / 4 {
                early_high[which] = early_high[which].max(held);
            } else if index >= steps - steps / 8 {
                late_low[which] = late_low[which].min(held);
            }
        }
    }
    for (which, name) in NAMES.into_iter().enumerate() {
        let (early, late) = (early_high[which], late_low[which]);
        ensure!(late <= early + slack[which], "{name} grew from at most {early} to at least {late}");
    }
    Ok(())
}

fn endless_work_on_one_stream(device: &Device) -> Result<()> {
    let (device, spy) = Rig::new(device)?.open()?;
    let [stream] = slow_streams(&device)?;
    let (steps, mut total) = (scaled(16_000), device.zeros::<u32>(1)?);
    ensure_no_growth(&spy, &stream, steps, |_| {
        stream.launch(1, add(&mut device.zeros(16 << 10)?, 1))?;
        Ok(stream.launch(1, add(&mut total, 1))?)
    })?;
    let peak = spy.ledger().peak_memory;
    ensure!(peak < MIB, "one buffer of 64 KiB at a time took {peak} bytes");
    ensure_all(&stream.download(&total)?, steps as u32)
}

fn endless_work_across_streams_events_and_sizes(device: &Device) -> Result<()> {
    let (device, spy) = small_device(device, 4 * MIB)?;
    let [slow, fast] = slow_streams(&device)?;
    let steps = scaled(8_000);
    let (ones, mut table) = (fast.upload(&[1_u32])?, device.zeros::<u32>(steps)?);
    let mut random = fastrand::Rng::with_seed(1);
    ensure_no_growth(&spy, &slow, steps, |index| {
        let mut scratch = device.zeros::<u32>(random.usize(1..8) << 10)?;
        fast.launch(1, blend(&ones, &mut scratch))?;
        // Ever new ranges of one buffer, each with a history to forget.
        slow.copy(&scratch.slice(..1)?, &mut table.slice_mut(index..=index)?)?;
        match index % 8 {
            0 => device.stream()?.launch(1, blend(&ones, &mut device.zeros(1)?))?,
            1 => slow.copy(&table.slice(..4)?, &mut device.pinned(4)?)?,
            2 => drop(slow.upload(&[1_u32; 4])?),
            _ => drop(slow.record()?),
        }
        Ok(())
    })?;
    ensure_all(&fast.download(&table)?, 1)
}

fn a_full_pool_waits_for_pending_frees(device: &Device) -> Result<()> {
    let (device, spy) = small_device(device, 16 * MIB)?;
    let [reader, writer] = slow_streams(&device)?;
    let mut seen = device.zeros::<u8>(16)?;
    // No two of these fit at once, and the last is the size of the one before it.
    for (round, mebibytes) in (1..).zip([9, 11, 14, 10, 10]) {
        let mut buffer = device.zeros::<u8>(mebibytes * MIB)?;
        writer.fill(&mut buffer, round)?;
        if round > 1 {
            ensure_all(&writer.download(&seen)?, round - 1)?;
        }
        reader.stall()?;
        reader.copy(&buffer.slice(..16)?, &mut seen)?;
    }
    let peak = spy.ledger().peak_memory;
    ensure!(peak <= 16 * MIB, "{peak} bytes were held at once");
    Ok(())
}

/// The driver would grant all of this, so it is the runtime that refuses.
fn a_full_pool_trims_itself(device: &Device) -> Result<()> {
    let (device, _) = small_device(device, 16 * MIB)?;
    let small =
        (0..15).map(|_| Ok((device.zeros::<u8>(MIB)?, device.pinned::<u8>(MIB)?))).collect::<Result<Vec<_>>>()?;
    ensure_refused(device.zeros::<u8>(2 * MIB), &[&(2 * MIB)])?;
    ensure_refused(device.pinned::<u8>(2 * MIB), &[&(2 * MIB)])?;
    drop(small);

    let (buffer, mut pinned) = (device.zeros::<u8>(15 * MIB + 1)?, device.pinned::<u8>(15 * MIB + 1)?);
    device.stream()?.copy(&buffer, &mut pinned)?;
    ensure_all(&pinned.read()?, 0)
}

fn ordering_holds_when_memory_is_short(device: &Device) -> Result<()> {
    let rig = Rig::new(device)?;
    for (cases, bytes) in [(ordering::CASES, ordering::LITTLE_MEMORY), (model::CASES, model::LITTLE_MEMORY)] {
        for (name, body) in on_device(cases) {
            let spy = Spy::default();
            body(&rig.open_small(&spy, bytes)?).context(name)?;
            spy.ensure_clean_exit().context(name)?;
        }
    }
    Ok(())
}
