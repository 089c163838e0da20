//! Work on different streams runs as if in the order of the calls.
//!
//! `waits` runs each of these again with the streams' waits removed, and expects it to fail. Each case has several
//! rounds because the runtime treats memory differently once a second stream has touched it, and because a first use
//! can take longer than the stall.

use crate::support::checks::{ensure_all, ensure_same};
use crate::support::kernels::{add, blend};
use crate::support::slow::slow_streams;
use ambidex::prelude::*;
use anyhow::{Result, ensure};

cases![
    download_follows_a_write_on_another_stream,
    launch_follows_an_upload_on_another_stream,
    fill_copy_and_read_each_on_its_own_stream,
    overwrite_follows_both_readers,
    write_follows_write,
    views_that_share_one_element_are_ordered,
    whole_buffer_follows_each_of_its_parts,
    pinned_memory_orders_streams,
    memory_is_reused_only_after_a_reader_on_another_stream,
    zeroing_precedes_use_on_any_stream,
];

/// A device with this much has to reuse memory that is still busy. One with more can hand out other memory.
pub const LITTLE_MEMORY: usize = 128 << 10;

const LEN: usize = 1000;
const ROUNDS: std::ops::RangeInclusive<u32> = 1..=3;

fn download_follows_a_write_on_another_stream(device: &Device) -> Result<()> {
    let [writer, reader] = slow_streams(device)?;
    let mut buffer = device.zeros::<u32>(LEN)?;
    for _ in ROUNDS {
        writer.fill(&mut buffer, 1)?;
        writer.write_slowly(&mut buffer, 3)?;
        ensure_all(&reader.download(&buffer)?, 3)?;
    }
    Ok(())
}

fn launch_follows_an_upload_on_another_stream(device: &Device) -> Result<()> {
    let [uploader, launcher] = slow_streams(device)?;
    let (mut pinned, mut buffer) = (device.pinned::<u32>(LEN)?, device.zeros::<u32>(LEN)?);
    for round in ROUNDS {
        pinned.write()?.fill(round);
        uploader.stall()?;
        uploader.copy(&pinned, &mut buffer)?;
        launcher.launch(LEN, add(&mut buffer, 100))?;
        ensure_all(&launcher.download(&buffer)?, round + 100)?;
    }
    Ok(())
}

fn fill_copy_and_read_each_on_its_own_stream(device: &Device) -> Result<()> {
    let [filler, copier, reader] = slow_streams(device)?;
    let (mut a, mut b) = (device.zeros::<u32>(LEN)?, device.zeros::<u32>(LEN)?);
    for round in ROUNDS {
        filler.stall()?;
        filler.fill(&mut a, round)?;
        copier.copy(&a, &mut b)?;
        ensure_all(&reader.download(&b)?, round)?;
    }
    Ok(())
}

fn overwrite_follows_both_readers(device: &Device) -> Result<()> {
    let [first, second, writer] = slow_streams(device)?;
    let mut shared = device.zeros::<u32>(LEN)?;
    let (mut copied, mut blended) = (device.zeros::<u32>(LEN)?, device.zeros::<u32>(LEN)?);
    for round in 1..=4 {
        writer.fill(&mut shared, round)?;
        writer.synchronize()?;
        // The readers take turns at finishing last, so a wait for only one of them shows.
        let slower = [&first, &second][round as usize % 2];
        first.stall()?;
        second.stall()?;
        slower.stall()?;
        first.copy(&shared, &mut copied)?;
        second.fill(&mut blended, 0)?;
        second.launch(LEN, blend(&shared, &mut blended))?;
        writer.fill(&mut shared, 99)?;
        ensure_all(&writer.download(&shared)?, 99)?;
        ensure_all(&first.download(&copied)?, round)?;
        ensure_all(&second.download(&blended)?, round)?;
    }
    Ok(())
}

fn write_follows_write(device: &Device) -> Result<()> {
    let [early, late] = slow_streams(device)?;
    let mut buffer = device.zeros::<u32>(LEN)?;
    for round in ROUNDS {
        early.write_slowly(&mut buffer, 99)?;
        late.fill(&mut buffer, round)?;
        late.synchronize()?;
        ensure_all(&early.download(&buffer)?, round)?;
    }
    Ok(())
}

fn views_that_share_one_element_are_ordered(device: &Device) -> Result<()> {
    let [early, late] = slow_streams(device)?;
    let mut bytes = device.zeros::<u8>(9)?;
    for (round, overlapping) in [(1, 5..9), (2, 0..4), (3, 5..9), (4, 0..4)] {
        early.fill(&mut bytes, 0)?;
        early.synchronize()?;
        early.stall()?;
        early.fill(&mut bytes.slice_mut(3..6)?, 99)?;
        late.fill(&mut bytes.slice_mut(overlapping.clone())?, round)?;
        late.synchronize()?;

        let mut expected = [0, 0, 0, 99, 99, 99, 0, 0, 0];
        expected[overlapping].fill(round);
        ensure_same(&early.download(&bytes)?, &expected)?;
    }
    Ok(())
}

fn whole_buffer_follows_each_of_its_parts(device: &Device) -> Result<()> {
    let streams = slow_streams::<3>(device)?;
    let reader = device.stream()?;
    let mut buffer = device.zeros::<u32>(3 * LEN)?;
    for round in ROUNDS {
        streams[round as usize % 3].stall()?;
        for (part, stream) in streams.iter().enumerate() {
            stream.write_slowly(&mut buffer.slice_mut(part * LEN..(part + 1) * LEN)?, round)?;
        }
        ensure_all(&reader.download(&buffer)?, round)?;
    }
    Ok(())
}

fn pinned_memory_orders_streams(device: &Device) -> Result<()> {
    let [downloader, uploader] = slow_streams(device)?;
    let (mut from, mut to) = (device.zeros::<u32>(LEN)?, device.zeros::<u32>(LEN)?);
    let mut relay = device.pinned::<u32>(LEN)?;
    for round in ROUNDS {
        downloader.write_slowly(&mut from, round)?;
        downloader.copy(&from, &mut relay)?;
        uploader.copy(&relay, &mut to)?;
        ensure_all(&uploader.download(&to)?, round)?;
    }
    Ok(())
}

fn memory_is_reused_only_after_a_reader_on_another_stream(device: &Device) -> Result<()> {
    let [owner, reader] = slow_streams(device)?;
    let mut seen = device.zeros::<u32>(LEN)?;
    for round in ROUNDS {
        let old = owner.upload(&[round; LEN])?;
        reader.stall()?;
        reader.copy(&old, &mut seen)?;
        drop(old);
        let enough_to_fill_a_small_device = 0..LITTLE_MEMORY / size_of::<[u32; LEN]>();
        let mut successors: Vec<_> = enough_to_fill_a_small_device.map_while(|_| device.zeros(LEN).ok()).collect();
        ensure!(!successors.is_empty());
        for successor in &mut successors {
            owner.fill(successor, 99_u32)?;
        }
        ensure_all(&reader.download(&seen)?, round)?;
    }
    Ok(())
}

fn zeroing_precedes_use_on_any_stream(device: &Device) -> Result<()> {
    let [first, second] = slow_streams(device)?;
    for round in ROUNDS {
        drop(first.upload(&[99_u32; LEN])?);
        first.synchronize()?;
        let mut buffer = device.zeros::<u32>(LEN)?;
        let (mut front, mut back) = buffer.split_at_mut(LEN / 2)?;
        first.stall()?;
        first.launch(LEN / 2, add(&mut front, round))?;
        second.launch(LEN / 2, add(&mut back, round))?;
        ensure_all(&second.download(&buffer)?, round)?;
    }
    Ok(())
}
