//! Awaiting streams, events and downloads.

use crate::support::checks::{ensure_all, ensure_refused, ensure_same};
use crate::support::executor::{block_on, count_polls};
use crate::support::harness::Skip;
use crate::support::kernels::add;
use crate::support::slow::{STALL, ensure_overtakes, slow_streams};
use crate::support::spy::{Rig, Sabotage};
use crate::support::{random_bytes, scaled};
use ambidex::{Error, backend::ErrorKind, prelude::*};
use anyhow::{Result, ensure};
use std::pin::pin;
use std::task::{Context, Waker};

cases![
    each_waits_for_the_work_with_two_polls,
    a_poll_does_not_block,
    a_slow_stream_does_not_delay_anothers_task,
    a_download_has_what_was_there_at_the_call,
    a_long_download_lets_other_tasks_run,
    a_task_can_move_to_another_executor,
    a_dropped_future_leaves_nothing_behind,
    a_lost_device_wakes_its_tasks,
    another_devices_memory_is_refused,
];

fn poll_once<F: Future>(future: std::pin::Pin<&mut F>) -> bool {
    future.poll(&mut Context::from_waker(Waker::noop())).is_ready()
}

fn each_waits_for_the_work_with_two_polls(device: &Device) -> Result<()> {
    let ([stream], mut buffer) = (slow_streams(device)?, device.zeros::<u32>(4)?);
    for way in 0..3 {
        stream.write_slowly(&mut buffer, way)?;
        let written = stream.record()?;
        let (outcome, polls) = count_polls(async {
            match way {
                0 => (&*stream).await?,
                1 => (&written).await?,
                _ => ensure_all(&stream.download_async(&buffer).await?, way)?,
            }
            anyhow::Ok(written.is_complete()?)
        });
        ensure!(outcome? && polls <= 2, "way {way} took {polls} polls");
    }
    stream.synchronize()?;
    ensure!(count_polls(stream.synchronize_async()).1 == 1);
    Ok(())
}

fn a_poll_does_not_block(device: &Device) -> Result<()> {
    let ([stream], buffer) = (slow_streams(device)?, device.zeros::<u32>(4)?);
    ensure_overtakes("a poll", |stall| {
        stream.stall_for(stall)?;
        let (mut end, mut download) = (pin!(stream.synchronize_async()), pin!(stream.download_async(&buffer)));
        let is_pending = !poll_once(end.as_mut()) && !poll_once(download.as_mut());
        stream.synchronize()?;
        Ok(is_pending)
    })
}

fn a_slow_stream_does_not_delay_anothers_task(device: &Device) -> Result<()> {
    let [slow, quick] = slow_streams(device)?;
    let overtakes = |finish: fn(Event) -> Result<()>| {
        ensure_overtakes("another stream's event", |stall| {
            slow.stall_for(stall)?;
            let mut slow_task = pin!(slow.record()?.into_future());
            let was_over = poll_once(slow_task.as_mut());
            // A driver with one worker could otherwise happen to start the quick kernel first.
            std::thread::sleep(stall / 2);
            quick.stall_for(STALL / 8)?;
            finish(quick.record()?)?;
            let overtook = !was_over && !poll_once(slow_task.as_mut());
            slow.synchronize()?;
            Ok(overtook)
        })
    };
    let spin = |event: Event| {
        while !event.is_complete()? {}
        Ok(())
    };
    overtakes(spin).map_err(|error| Skip(format!("even when it is polled in a loop, {error}")))?;
    overtakes(|event| Ok(block_on(event)?))
}

fn a_download_has_what_was_there_at_the_call(device: &Device) -> Result<()> {
    let [writer, reader] = slow_streams(device)?;
    let (mut buffer, mut pinned) = (device.zeros::<u32>(4)?, device.pinned::<u32>(4)?);
    writer.write_slowly(&mut buffer, 3)?;
    writer.copy(&buffer, &mut pinned)?;
    let downloads =
        (reader.download_async(&buffer), reader.download_async(&pinned), reader.download_async(&buffer.slice(..0)?));
    writer.launch(4, add(&mut buffer, 1))?;
    writer.fill(&mut pinned, 5)?;
    drop((buffer, pinned, reader, writer));
    ensure_all(&block_on(downloads.0)?, 3)?;
    ensure_all(&block_on(downloads.1)?, 3)?;
    ensure_same(&block_on(downloads.2)?, &[])
}

fn a_long_download_lets_other_tasks_run(device: &Device) -> Result<()> {
    let (stream, values) = (device.stream()?, random_bytes((2 << 20) + scaled(1 << 20), 1));
    let download = stream.download_async(&stream.upload(&values)?);
    stream.synchronize()?;
    let (outcome, polls) = count_polls(download);
    ensure!(polls == 3, "it took {polls} turns");
    ensure_same(&outcome?, &values)
}

fn a_task_can_move_to_another_executor(device: &Device) -> Result<()> {
    let ([stream], mut buffer) = (slow_streams(device)?, device.zeros::<u32>(4)?);
    stream.write_slowly(&mut buffer, 3)?;
    let mut download = Box::pin(stream.download_async(&buffer));
    if !poll_once(download.as_mut()) {
        ensure_all(&std::thread::spawn(|| block_on(download)).join().expect("the task panicked")?, 3)?;
    }
    ensure_all(&stream.download(&buffer)?, 3)
}

fn a_dropped_future_leaves_nothing_behind(device: &Device) -> Result<()> {
    let rig = Rig::new(device)?;
    let (device, spy) = rig.open()?;
    {
        let [stream] = slow_streams(&device)?;
        stream.stall()?;
        poll_once(pin!(stream.download_async(&device.zeros::<u32>(4)?)));
        poll_once(pin!(stream.synchronize_async()));
    }
    ensure!(device.stats().pinned_in_use == 0);
    drop(device);
    spy.ensure_clean_exit()
}

fn a_lost_device_wakes_its_tasks(device: &Device) -> Result<()> {
    let rig = Rig::new(device)?;
    let (device, spy) = rig.open()?;
    let [stream] = slow_streams(&device)?;
    ensure_overtakes("the loss", |stall| {
        stream.stall_for(stall)?;
        let task = stream.synchronize_async();
        // The task's own poll goes through, and the watcher's does not.
        spy.ledger().calls.clear();
        spy.ledger().sabotage = Sabotage::Fail(1, ErrorKind::DeviceLost);
        let outcome = block_on(task);
        spy.ledger().sabotage = Sabotage::None;
        Ok(matches!(outcome, Err(Error::DeviceLost(_))))
    })
}

fn another_devices_memory_is_refused(device: &Device) -> Result<()> {
    let theirs = Device::open("host")?.zeros::<u32>(4)?;
    ensure_refused(block_on(device.stream()?.download_async(&theirs)), &[&"host", &device.info().id()])
}
