//! The runtime adds no wait that it does not need, and the ordering cases really depend on those it adds.

use crate::support::checks::{Mismatch, ensure_all};
use crate::support::harness::{Case, DeviceBody, Skip, on_device};
use crate::support::kernels::{add, blend};
use crate::support::slow::{SlowStream, slow_streams};
use crate::support::spy::{Rig, Sabotage, Spy};
use crate::{host_access, model, ordering};
use ambidex::prelude::*;
use anyhow::{Result, ensure};

cases![
    none_within_a_stream,
    none_between_readers,
    none_between_disjoint_ranges,
    one_for_a_conflict,
    ordering_cases_fail_without_stream_waits,
    host_access_cases_fail_without_host_waits,
];

const LEN: usize = 64;

#[derive(Debug, PartialEq)]
struct Waits {
    by_streams: usize,
    by_the_host: usize,
}

const NONE: Waits = Waits { by_streams: 0, by_the_host: 0 };

/// The waits that `work` causes. Its streams are stalled first, since a wait for finished work is rightly left out.
fn waits_during(spy: &Spy, streams: &[SlowStream], work: impl FnOnce() -> Result<()>) -> Result<Waits> {
    streams.iter().try_for_each(|stream| stream.synchronize())?;
    streams.iter().try_for_each(|stream| stream.stall())?;
    spy.ledger().calls.clear();
    work()?;
    let ledger = spy.ledger();
    Ok(Waits {
        by_streams: ledger.count("wait"),
        by_the_host: ledger.count("synchronize") + ledger.count("wait_on_host"),
    })
}

fn open(device: &Device) -> Result<(Device, Spy)> {
    let (device, spy) = Rig::new(device)?.open()?;
    device.prepare(add::kernel())?;
    device.prepare(blend::kernel())?;
    Ok((device, spy))
}

fn none_within_a_stream(device: &Device) -> Result<()> {
    let (device, spy) = open(device)?;
    let streams = slow_streams::<1>(&device)?;
    let (mut pinned, mut total) = (device.pinned::<u32>(LEN)?, device.zeros::<u32>(LEN)?);
    let waits = waits_during(&spy, &streams, || {
        for _ in 0..10 {
            let mut scratch = device.zeros::<u32>(LEN)?;
            streams[0].copy(&pinned, &mut scratch)?;
            streams[0].launch(LEN, add(&mut scratch, 1))?;
            streams[0].copy(&scratch, &mut total)?;
            streams[0].copy(&total, &mut pinned)?;
        }
        Ok(())
    })?;
    ensure!(waits == NONE, "{waits:?}");
    let calls = spy.ledger().calls.clone();
    ensure!(calls.get("record") <= calls.get("download"), "only what the host may wait for needs an event: {calls:?}");
    ensure!(calls.get("allocate") <= Some(&1), "on one stream, dropped memory is reused at once: {calls:?}");
    ensure_all(&pinned.read()?, 10)
}

fn none_between_readers(device: &Device) -> Result<()> {
    let (device, spy) = open(device)?;
    let streams = slow_streams::<3>(&device)?;
    let mut pinned = device.pinned::<u32>(LEN)?;
    pinned.write()?.fill(1);
    let shared = streams[0].upload(&[2_u32; LEN])?;
    let mut outputs = [device.zeros::<u32>(LEN)?, device.zeros(LEN)?, device.zeros(LEN)?];
    let waits = waits_during(&spy, &streams, || {
        for _ in 0..3 {
            for (stream, output) in streams.iter().zip(&mut outputs) {
                stream.copy(&shared, output)?;
                stream.copy(&pinned, output)?;
                stream.launch(LEN, blend(&shared, output))?;
            }
            ensure_all(&pinned.read()?, 1)?;
        }
        Ok(())
    })?;
    ensure!(waits == NONE, "{waits:?}");
    outputs.iter().try_for_each(|output| ensure_all(&streams[0].download(output)?, 33))
}

fn none_between_disjoint_ranges(device: &Device) -> Result<()> {
    let (device, spy) = open(device)?;
    let streams = slow_streams::<3>(&device)?;
    let mut buffer = streams[0].upload(&[0_u32; 3 * LEN])?;
    let mut pinned = device.pinned::<u32>(3 * LEN + 1)?;
    let waits = waits_during(&spy, &streams, || {
        for _ in 0..3 {
            for (part, stream) in streams.iter().enumerate() {
                let range = part * LEN..(part + 1) * LEN;
                stream.launch(LEN, add(&mut buffer.slice_mut(range.clone())?, 1))?;
                stream.copy(&buffer.slice(range.clone())?, &mut pinned.slice_mut(range)?)?;
            }
            pinned.slice_mut(3 * LEN..)?.write()?[0] += 1;
        }
        Ok(())
    })?;
    ensure!(waits == NONE, "{waits:?}");
    ensure_all(&pinned.read()?, 3)
}

/// Also shows that the counting in the other cases can see a wait.
fn one_for_a_conflict(device: &Device) -> Result<()> {
    let (device, spy) = open(device)?;
    let streams = slow_streams::<2>(&device)?;
    let (mut written, mut output) = (device.zeros::<u32>(LEN)?, device.zeros::<u32>(LEN)?);
    // On a busy machine the stall can end before the wait is due, and then none is needed.
    for _ in 0..20 {
        let waits = waits_during(&spy, &streams, || {
            streams[0].fill(&mut written, 7)?;
            Ok((0..5).try_for_each(|_| streams[1].copy(&written, &mut output))?)
        })?;
        ensure_all(&streams[1].download(&output)?, 7)?;
        if waits != NONE {
            ensure!(waits == Waits { by_streams: 1, by_the_host: 0 }, "{waits:?}");
            return Ok(());
        }
    }
    anyhow::bail!("no wait was ever seen")
}

fn ordering_cases_fail_without_stream_waits(device: &Device) -> Result<()> {
    ensure_each_fails(device, Sabotage::SkipStreamWaits, &[ordering::CASES, model::CASES])
}

fn host_access_cases_fail_without_host_waits(device: &Device) -> Result<()> {
    ensure_each_fails(device, Sabotage::SkipHostWaits, &[host_access::CASES])
}

fn ensure_each_fails(device: &Device, sabotage: Sabotage, modules: &[&[Case]]) -> Result<()> {
    // Calibration needs working waits.
    slow_streams::<1>(device)?;
    let rig = Rig::new(device)?;
    // Only the host is known to order nothing by itself, so only there is it worth insisting.
    let on_host = device.info().id() == "host";
    let fails = |body: DeviceBody| {
        for _ in 0..if on_host { 10 } else { 2 } {
            match body(&rig.open_small(&Spy::new(sabotage), ordering::LITTLE_MEMORY)?) {
                Ok(()) => {}
                Err(error) if error.is::<Mismatch>() => return Ok(true),
                Err(error) => return Err(error),
            }
        }
        Ok(false)
    };
    let mut survivors = Vec::new();
    for (name, body) in modules.iter().copied().flat_map(on_device) {
        if !fails(body)? {
            survivors.push(name);
        }
    }
    ensure!(survivors.is_empty() || !on_host, "these pass without their waits: {survivors:?}");
    ensure!(
        survivors.is_empty(),
        Skip(format!("on this driver, these pass without their waits: {}", survivors.join(", ")))
    );
    Ok(())
}
