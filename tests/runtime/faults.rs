//! A fault reaches every wait that is ordered after it, and poisons the device until it is cleared.

use crate::support::checks::{ensure_all, expect_fault};
use crate::support::executor::block_on;
use crate::support::kernels::{add, write_at};
use crate::support::slow::slow_streams;
use ambidex::prelude::*;
use anyhow::{Context, Result, ensure};
use std::sync::Arc;

cases![
    every_kind_of_wait_reports_it,
    it_poisons_every_stream_and_clone_until_cleared,
    clearing_waits_for_a_fault_still_to_come,
    the_first_fault_is_the_one_reported,
    it_outlives_its_stream_and_its_buffer,
    a_faulted_thread_does_not_spin,
    one_that_nobody_saw_is_logged,
];

/// A wait on `stream` for whatever last wrote `buffer`.
type Wait = fn(stream: &Stream, buffer: &mut Buffer<u32>, pinned: &mut Pinned<u32>) -> ambidex::Result<()>;

const WAITS: &[(&str, Wait)] = &[
    ("download", |stream, buffer, _| stream.download(buffer).map(drop)),
    ("copy to a plain slice", |stream, buffer, _| stream.copy(buffer, [0; 4].as_mut_slice())),
    ("synchronize", |stream, buffer, _| stream.launch(4, add(buffer, 0)).and_then(|()| stream.synchronize())),
    ("event wait", |stream, buffer, _| stream.fill(buffer, 0).and_then(|()| stream.record()?.synchronize())),
    ("event poll", |stream, buffer, _| {
        stream.fill(buffer, 0)?;
        let event = stream.record()?;
        while !event.is_complete()? {
            std::thread::yield_now();
        }
        Ok(())
    }),
    ("awaited download", |stream, buffer, _| block_on(stream.download_async(buffer)).map(drop)),
    ("awaited stream", |stream, buffer, _| stream.fill(buffer, 0).and_then(|()| block_on(stream.synchronize_async()))),
    ("awaited event", |stream, buffer, _| stream.fill(buffer, 0).and_then(|()| block_on(stream.record()?))),
    ("copy to another device", |stream, buffer, _| {
        stream.copy(buffer, &mut Device::open(stream.device().info().id())?.zeros(4)?)
    }),
    ("copy of rows to a plain slice", |stream, buffer, _| stream.copy_2d(buffer, 2, &mut [0; 2], 1, [1, 2])),
    ("pinned read", |stream, buffer, pinned| stream.copy(buffer, pinned).and_then(|()| pinned.read().map(drop))),
    ("pinned write", |stream, buffer, pinned| stream.copy(buffer, pinned).and_then(|()| pinned.write().map(drop))),
    ("copy from pinned memory to a plain slice", |stream, buffer, pinned| {
        stream.copy(buffer, pinned)?;
        stream.copy(pinned, [0; 4].as_mut_slice())
    }),
    ("synchronize after an explicit wait", |stream, buffer, _| {
        stream.fill(buffer, 0)?;
        let last = stream.device().stream()?;
        last.wait(&stream.record()?)?;
        last.synchronize()
    }),
];

fn every_kind_of_wait_reports_it(device: &Device) -> Result<()> {
    let [faulting, other] = slow_streams(device)?;
    let (mut buffer, mut pinned) = (device.zeros::<u32>(4)?, device.pinned::<u32>(4)?);
    device.prepare(add::kernel())?;
    // Each fault has its own index, so that a report left over from the one before shows.
    let mut index = 4;
    for (name, wait) in WAITS {
        for (place, stream) in [("its own", &faulting), ("another", &other)] {
            faulting.stall()?;
            faulting.launch(1, write_at(&mut buffer, index, 99))?;
            let fault = expect_fault(wait(stream, &mut buffer, &mut pinned))
                .with_context(|| format!("{name} on {place} stream"))?;
            ensure!(fault.index_and_length() == Some((index, 4)), "{name} on {place} stream: {fault}");
            device.clear_fault()?;
            index += 1;
        }
    }
    Ok(())
}

fn it_poisons_every_stream_and_clone_until_cleared(device: &Device) -> Result<()> {
    let (faulting, clone) = (device.stream()?, device.clone());
    let bystander = clone.stream()?;
    let (mut buffer, mut pinned) = (bystander.upload(&[1_u32; 4])?, clone.pinned::<u32>(4)?);
    bystander.synchronize()?;

    faulting.launch(1, write_at(&mut device.zeros(4)?, 7, 99))?;
    expect_fault(faulting.synchronize())?;
    expect_fault(faulting.synchronize())?;
    expect_fault(clone.stream().and_then(|new| new.synchronize()))?;
    expect_fault(pinned.read())?;
    for (name, wait) in WAITS {
        let fault = expect_fault(wait(&bystander, &mut buffer, &mut pinned)).context(*name)?;
        ensure!(fault.index_and_length() == Some((7, 4)), "{name}: {fault}");
    }

    // The same hardware, opened again, is another `Device`.
    let separate = Device::open(device.info().id())?.stream()?;
    let mut theirs = separate.upload(&[1_u32; 4])?;
    separate.launch(4, add(&mut theirs, 1))?;
    ensure_all(&separate.download(&theirs)?, 2)?;

    clone.clear_fault()?;
    faulting.fill(&mut buffer, 1)?;
    faulting.launch(4, add(&mut buffer, 2))?;
    ensure_all(&faulting.download(&buffer)?, 3)?;
    WAITS.iter().try_for_each(|(name, wait)| wait(&bystander, &mut buffer, &mut pinned).context(*name))
}

fn clearing_waits_for_a_fault_still_to_come(device: &Device) -> Result<()> {
    let [stream] = slow_streams(device)?;
    let mut buffer = device.zeros::<u32>(4)?;
    device.clear_fault()?;
    for round in 1..=3 {
        stream.stall()?;
        stream.launch(1, write_at(&mut buffer, 4, 99))?;
        device.clear_fault()?;
        stream.launch(4, write_at(&mut buffer, 0, round))?;
        ensure_all(&stream.download(&buffer)?, round)?;
    }
    Ok(())
}

fn the_first_fault_is_the_one_reported(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    let mut buffer = device.zeros::<u32>(1000)?;
    stream.launch(1000, write_at(&mut buffer, 0, 1))?;
    // Thousands of threads fault at once, and the report must be one thread's, whole.
    stream.launch(5000, add(&mut buffer, 1))?;
    stream.launch(1, write_at(&mut buffer, 7777, 1))?;
    let fault = expect_fault(stream.synchronize())?;
    ensure!(fault.kernel() == "add" && matches!(fault.index_and_length(), Some((1000..5000, 1000))), "{fault}");
    Ok(())
}

fn it_outlives_its_stream_and_its_buffer(device: &Device) -> Result<()> {
    let [stream] = slow_streams(device)?;
    stream.stall()?;
    stream.launch(1, write_at(&mut device.zeros(0)?, 0, 99))?;
    let event = stream.record()?;
    drop(stream);
    let fault = expect_fault(event.synchronize())?;
    ensure!(fault.index_and_length() == Some((0, 0)), "{fault}");
    Ok(())
}

#[kernel]
fn find_seven(thread: Thread, haystack: &[u32], found: &mut [usize]) {
    let mut i = thread.index();
    while haystack[i] != 7 {
        i += 1;
    }
    found[thread.index()] = i;
}

fn a_faulted_thread_does_not_spin(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    stream.launch(3, find_seven(&device.zeros(10)?, &mut device.zeros(3)?))?;
    let fault = expect_fault(stream.synchronize())?;
    ensure!(fault.index_and_length() == Some((10, 10)), "{fault}");
    Ok(())
}

fn one_that_nobody_saw_is_logged(device: &Device) -> Result<()> {
    let file = tempfile::NamedTempFile::new()?;
    let logger = tracing_subscriber::fmt().with_writer(Arc::new(file.reopen()?)).finish();
    tracing::subscriber::with_default(logger, || -> Result<()> {
        let stream = Device::open(device.info().id())?.stream()?;
        let fault_at = |index| stream.launch(1, write_at(&mut stream.device().zeros(4)?, index, 99));
        fault_at(1111)?;
        expect_fault(stream.synchronize())?;
        stream.device().clear_fault()?;
        fault_at(2222)?;
        stream.device().clear_fault()?;
        Ok(fault_at(3333)?)
    })?;
    let log = std::fs::read_to_string(file.path())?;
    ensure!([" 1111", " 2222", " 3333"].map(|index| log.matches(index).count()) == [0, 1, 1], "{log}");
    Ok(())
}
