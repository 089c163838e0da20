//! Each call to the backend fails in turn. The result is an error, with no leak, no hang and no wrong data.

use crate::support::checks::{ensure_all, ensure_same};
use crate::support::kernels::{add, blend};
use crate::support::spy::{Rig, Sabotage, Spy};
use ambidex::{Error, backend::ErrorKind, prelude::*};
use anyhow::{Context, Result, bail, ensure};

cases![a_failed_call_leaves_the_device_usable, a_failed_allocation_is_retried, a_lost_device_stays_lost];

/// Uses every part of a backend.
fn exercise(device: &Device) -> Result<()> {
    let (first, second) = (device.timed_stream()?, device.stream()?);
    let start = first.record()?;
    let mut pinned = device.pinned::<u32>(6)?;
    pinned.write()?.fill(1);
    let mut a = first.upload(&[5_u32; 6])?;
    let mut b = device.zeros::<u32>(6)?;
    let mut triples = device.zeros::<[u8; 3]>(3)?;

    first.launch(6, add(&mut a, 2))?;
    second.copy(&pinned, &mut b)?;
    second.launch(6, blend(&a, &mut b))?;
    first.copy(&b, &mut a)?;
    drop(b);
    second.fill(&mut device.zeros::<u32>(6)?, 9)?;
    second.fill(&mut triples, [1, 2, 3])?;
    let graph = first.capture(|stream| {
        stream.launch(6, add(&mut a, 0))?;
        stream.copy_2d(&a, 3, &mut device.zeros::<u32>(6)?, 4, [2, 2])
    })?;
    second.replay(&graph)?;
    second.copy(&a, &mut pinned)?;
    first.wait(&second.record()?)?;
    let end = first.record()?;
    end.is_complete()?;
    end.elapsed_since(&start)?;

    ensure_all(&pinned.read()?, 38)?;
    ensure_same(&first.download(&triples)?, &[[1, 2, 3]; 3])?;
    second.synchronize()?;
    Ok(device.clear_fault()?)
}

/// Fails the first call, then the second, until a run ends before the call to fail. `judge` gets each failed run.
fn fail_each_call(
    device: &Device,
    kind: ErrorKind,
    mut judge: impl FnMut(&'static str, Option<&Device>, Result<()>) -> Result<()>,
) -> Result<()> {
    let rig = Rig::new(device)?;
    for turn in 0.. {
        let spy = Spy::new(Sabotage::Fail(turn, kind));
        let (device, outcome) = match rig.open_with(&spy, |_| ()) {
            Ok(device) => (Some(device.clone()), exercise(&device)),
            Err(error) => (None, Err(error.into())),
        };
        let Some(method) = spy.ledger().failed else {
            // This leaves the failure to the device's last drop.
            drop(device);
            let reached = spy.ledger().failed.is_some();
            outcome.and(spy.ensure_clean_exit())?;
            if reached {
                continue;
            }
            ensure!(turn > 20, "only {turn} calls were made");
            break;
        };
        let verdict = judge(method, device.as_ref(), outcome);
        drop(device);
        verdict.and(spy.ensure_clean_exit()).with_context(|| format!("when call {turn}, {method}, fails"))?;
    }
    Ok(())
}

fn a_failed_call_leaves_the_device_usable(device: &Device) -> Result<()> {
    fail_each_call(device, ErrorKind::Other, |method, device, outcome| {
        match outcome {
            Err(error) => ensure!(error.to_string().contains(&format!("injected failure of {method}")), "{error:#}"),
            // The runtime also asks how far a stream has come just in case, and can do without the answer.
            Ok(()) => ensure!(matches!(method, "poll" | "record"), "the failure was swallowed"),
        }
        device.map_or(Ok(()), exercise).context("afterwards")
    })
}

fn a_failed_allocation_is_retried(device: &Device) -> Result<()> {
    let (device, spy) = Rig::new(device)?.open()?;
    let stream = device.stream()?;
    stream.fill(&mut device.zeros::<u8>(1 << 20)?, 1)?;
    drop(device.pinned::<u8>(1 << 20)?);
    let fail_next_call = || {
        let mut ledger = spy.ledger();
        ledger.calls.clear();
        (ledger.sabotage, ledger.failed) = (Sabotage::Fail(0, ErrorKind::OutOfMemory), None);
    };

    // The driver is full, so the pool must hand back what it holds and ask again.
    stream.synchronize()?;
    fail_next_call();
    let buffer = device.zeros::<u8>(4 << 20)?;
    ensure!(spy.ledger().failed == Some("allocate"));
    ensure_all(&stream.download(&buffer.slice(..16)?)?, 0)?;

    fail_next_call();
    let pinned = device.pinned::<u8>(4 << 20)?;
    ensure!(spy.ledger().failed == Some("allocate_pinned"));
    ensure_all(&pinned.read()?, 0)
}

fn a_lost_device_stays_lost(device: &Device) -> Result<()> {
    fail_each_call(device, ErrorKind::DeviceLost, |_, device, outcome| {
        for outcome in [Some(outcome), device.map(exercise)].into_iter().flatten() {
            let Err(error) = outcome else { bail!("the loss was swallowed") };
            ensure!(matches!(error.downcast_ref(), Some(Error::DeviceLost { .. })), "{error:#}");
        }
        Ok(())
    })
}
