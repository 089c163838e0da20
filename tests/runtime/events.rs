//! Streams run apart from the host and from each other, and events mark points in them.

use crate::support::checks::{ensure_all, ensure_refused};
use crate::support::kernels::add;
use crate::support::scaled;
use crate::support::slow::{SlowStream, ensure_overtakes, slow_streams};
use ambidex::prelude::*;
use anyhow::{Result, ensure};
use std::time::Instant;

cases![
    enqueueing_does_not_wait,
    synchronizing_one_stream_does_not_wait_for_another,
    an_event_waits_only_for_the_work_before_it,
    a_stream_waits_for_an_event_and_the_host_does_not,
    events_of_timed_streams_can_be_timed,
    events_of_other_devices_are_refused,
    waits_cover_a_long_upload_and_what_follows_it,
];

fn enqueueing_does_not_wait(device: &Device) -> Result<()> {
    let [stream] = slow_streams(device)?;
    let len = scaled(1 << 18);
    let (mut up, mut down) = (device.pinned::<u32>(len)?, device.pinned::<u32>(len)?);
    let (mut a, mut b) = (device.zeros::<u32>(len)?, device.zeros::<u32>(len)?);
    up.write()?.fill(1);
    ensure_overtakes("enqueueing", |stall| {
        stream.stall_for(stall)?;
        let stalled = stream.record()?;
        stream.fill(&mut b, 9)?;
        stream.copy(&up, &mut a)?;
        stream.launch(len, add(&mut a, 2))?;
        stream.copy(&a, &mut b)?;
        stream.copy(&b, &mut down)?;
        let overtook = !stalled.is_complete()?;
        ensure_all(&down.read()?, 3)?;
        ensure!(stalled.is_complete()?, "later work on the stream finished before the event");
        Ok(overtook)
    })
}

fn synchronizing_one_stream_does_not_wait_for_another(device: &Device) -> Result<()> {
    let [busy, idle] = slow_streams(device)?;
    let mut pinned = device.pinned::<u32>(4)?;
    let mut buffer = device.zeros::<u32>(4)?;
    ensure_overtakes("another stream", |stall| {
        busy.stall_for(stall)?;
        let stalled = busy.record()?;
        pinned.write()?.fill(1);
        idle.copy(&pinned, &mut buffer)?;
        idle.launch(4, add(&mut buffer, 2))?;
        idle.copy(&buffer, &mut pinned)?;
        idle.synchronize()?;
        ensure_all(&pinned.read()?, 3)?;
        ensure_all(&idle.download(&buffer)?, 3)?;
        let overtook = !stalled.is_complete()?;
        busy.synchronize()?;
        ensure!(stalled.is_complete()?, "synchronize returned before its stream's event");
        Ok(overtook)
    })
}

fn an_event_waits_only_for_the_work_before_it(device: &Device) -> Result<()> {
    let [stream] = slow_streams(device)?;
    device.stream()?.record()?.synchronize()?;
    ensure_overtakes("an earlier event", |stall| {
        stream.stall()?;
        let early = stream.record()?;
        stream.stall_for(stall)?;
        let late = stream.record()?;
        // Intel's driver for CPUs sets a waiting thread to work on the whole queue.
        let is_put_to_work = !device.info().kind().is_gpu() && device.info().vendor().starts_with("Intel");
        while is_put_to_work && !early.is_complete()? {
            std::thread::yield_now();
        }
        early.synchronize()?;
        ensure!(early.is_complete()?, "an event is not complete after a wait for it");
        let overtook = !late.is_complete()?;
        // Polling alone must get there: nothing else here would start the work.
        while !late.is_complete()? {
            std::thread::yield_now();
        }
        Ok(overtook)
    })
}

fn a_stream_waits_for_an_event_and_the_host_does_not(device: &Device) -> Result<()> {
    let [busy, waiting] = slow_streams(device)?;
    ensure_overtakes("`wait`", |stall| {
        busy.stall_for(stall)?;
        let stalled = busy.record()?;
        busy.wait(&stalled)?;
        waiting.wait(&stalled)?;
        let overtook = !stalled.is_complete()?;
        waiting.synchronize()?;
        ensure!(stalled.is_complete()?, "the stream finished before the event it waits for");
        Ok(overtook)
    })
}

fn events_of_timed_streams_can_be_timed(device: &Device) -> Result<()> {
    let stream = SlowStream::new(device.timed_stream()?)?;
    let clock = Instant::now();
    let start = stream.record()?;
    stream.stall()?;
    let middle = stream.record()?;
    stream.stall()?;
    let end = stream.record()?;
    let (whole, part) = (end.elapsed_since(&start)?, middle.elapsed_since(&start)?);
    let wall = clock.elapsed();
    ensure!(!part.is_zero() && part < whole, "one stall took {part:?} and two took {whole:?}");
    // Loose enough for any load, and tight enough for a mistaken unit.
    ensure!(wall / 500 < whole && whole < wall * 2, "the device measured {whole:?} within {wall:?}");

    let untimed = device.stream()?.record()?;
    ensure_refused(untimed.elapsed_since(&start), &[&"timed_stream"])
}

fn events_of_other_devices_are_refused(device: &Device) -> Result<()> {
    let other = Device::open("host")?;
    let (stream, foreign) = (device.timed_stream()?, other.timed_stream()?.record()?);
    ensure_refused(stream.wait(&foreign), &[&device.info().id(), &"host"])?;
    ensure_refused(stream.record()?.elapsed_since(&foreign), &[&device.info().id(), &"host"])?;
    Ok(stream.synchronize()?)
}

/// On OpenCL, such an upload's own event is the marker only for as long as it is its stream's last command.
fn waits_cover_a_long_upload_and_what_follows_it(device: &Device) -> Result<()> {
    const LEN: usize = 1000;
    const LONG: usize = 1 << 18;
    let [writer, reader] = slow_streams(device)?;
    let (mut pinned, mut buffer) = (device.pinned::<u32>(LONG)?, device.zeros::<u32>(LONG)?);
    for round in 1..=3 {
        pinned.write()?.fill(round);
        writer.stall()?;
        writer.copy(&pinned, &mut buffer)?;
        ensure_all(&reader.download(&buffer.slice(..LEN)?)?, round)?;
        writer.copy(&pinned, &mut buffer)?;
        writer.write_slowly(&mut buffer.slice_mut(..LEN)?, 9)?;
        ensure_all(&reader.download(&buffer.slice(..LEN)?)?, 9)?;
    }
    Ok(())
}
