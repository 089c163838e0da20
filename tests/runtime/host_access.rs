//! What the host reads and writes is ordered with the streams, with no `synchronize` in sight.
//!
//! `waits` runs each of these again with the host's waits removed, and expects it to fail.

use crate::support::checks::ensure_all;
use crate::support::slow::slow_streams;
use ambidex::prelude::*;
use anyhow::Result;

cases![
    download_follows_a_write_on_its_own_stream,
    reading_pinned_memory_waits_for_its_download,
    writing_pinned_memory_waits_for_its_upload,
    writing_pinned_memory_waits_for_its_download,
    plain_slices_follow_pending_work_on_pinned_memory,
    pinned_memory_is_reused_only_after_its_upload,
    a_plain_slice_is_free_once_the_copy_returns,
];

const LEN: usize = 1000;
const ROUNDS: std::ops::RangeInclusive<u32> = 1..=3;

fn download_follows_a_write_on_its_own_stream(device: &Device) -> Result<()> {
    let [stream] = slow_streams(device)?;
    let mut buffer = device.zeros::<u32>(LEN)?;
    for _ in ROUNDS {
        stream.fill(&mut buffer, 1)?;
        stream.write_slowly(&mut buffer, 3)?;
        ensure_all(&stream.download(&buffer)?, 3)?;
    }
    Ok(())
}

fn reading_pinned_memory_waits_for_its_download(device: &Device) -> Result<()> {
    let [stream] = slow_streams(device)?;
    let (mut pinned, mut buffer) = (device.pinned::<u32>(LEN)?, device.zeros::<u32>(LEN)?);
    for round in ROUNDS {
        stream.write_slowly(&mut buffer, round)?;
        stream.copy(&buffer, &mut pinned)?;
        ensure_all(&pinned.slice(LEN - 1..)?.read()?, round)?;
        ensure_all(&pinned.read()?, round)?;
    }
    Ok(())
}

fn writing_pinned_memory_waits_for_its_upload(device: &Device) -> Result<()> {
    let [stream] = slow_streams(device)?;
    let (mut pinned, mut buffer) = (device.pinned::<u32>(LEN)?, device.zeros::<u32>(LEN)?);
    for round in ROUNDS {
        pinned.write()?.fill(round);
        stream.stall()?;
        stream.copy(&pinned, &mut buffer)?;
        pinned.write()?.fill(99);
        ensure_all(&stream.download(&buffer)?, round)?;
    }
    Ok(())
}

fn writing_pinned_memory_waits_for_its_download(device: &Device) -> Result<()> {
    let [stream] = slow_streams(device)?;
    let (mut pinned, mut buffer) = (device.pinned::<u32>(LEN)?, device.zeros::<u32>(LEN)?);
    for round in ROUNDS {
        stream.write_slowly(&mut buffer, 99)?;
        stream.copy(&buffer, &mut pinned)?;
        pinned.write()?.fill(round);
        stream.copy(&pinned, &mut buffer)?;
        ensure_all(&stream.download(&buffer)?, round)?;
    }
    Ok(())
}

fn plain_slices_follow_pending_work_on_pinned_memory(device: &Device) -> Result<()> {
    let [busy, idle] = slow_streams(device)?;
    let (mut first, mut second) = (device.pinned::<u32>(LEN)?, device.pinned::<u32>(LEN)?);
    let mut buffer = device.zeros::<u32>(LEN)?;
    let mut plain = vec![0; LEN];
    for round in ROUNDS {
        busy.write_slowly(&mut buffer, round)?;
        busy.copy(&buffer, &mut first)?;
        idle.copy(&first, &mut second)?;
        idle.copy(&second, plain.as_mut_slice())?;
        ensure_all(&plain, round)?;

        busy.stall()?;
        busy.copy(&second, &mut buffer)?;
        idle.copy([99; LEN].as_slice(), &mut second)?;
        ensure_all(&busy.download(&buffer)?, round)?;

        busy.stall()?;
        busy.copy(&first, &mut buffer)?;
        idle.fill(&mut first, 99)?;
        ensure_all(&busy.download(&buffer)?, round)?;
    }
    Ok(())
}

fn pinned_memory_is_reused_only_after_its_upload(device: &Device) -> Result<()> {
    let [stream] = slow_streams(device)?;
    let mut buffer = device.zeros::<u32>(LEN)?;
    for round in ROUNDS {
        let mut old = device.pinned::<u32>(LEN)?;
        old.write()?.fill(round);
        stream.stall()?;
        stream.copy(&old, &mut buffer)?;
        drop(old);
        // Several, since the pool may hold other blocks of this size.
        let mut successors = (0..8).map(|_| device.pinned::<u32>(LEN)).collect::<Result<Vec<_>, _>>()?;
        for successor in &mut successors {
            successor.write()?.fill(99);
        }
        ensure_all(&stream.download(&buffer)?, round)?;
    }
    Ok(())
}

fn a_plain_slice_is_free_once_the_copy_returns(device: &Device) -> Result<()> {
    let [stream] = slow_streams(device)?;
    let (mut first, mut second) = (device.zeros::<u32>(LEN)?, device.zeros::<u32>(LEN)?);
    for round in ROUNDS {
        let mut plain = vec![round; LEN];
        stream.stall()?;
        stream.copy(plain.as_slice(), &mut first)?;
        plain.fill(99);
        stream.copy(plain.as_slice(), &mut second)?;
        stream.copy(&first, plain.as_mut_slice())?;
        ensure_all(&plain, round)?;
    }
    Ok(())
}
