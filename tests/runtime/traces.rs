//! A trace says when work ran, by the device's clock.

use crate::support::checks::{ensure_all, expect_fault};
use crate::support::harness::Skip;
use crate::support::kernels::{add, write_at};
use crate::support::slow::{ensure_overtakes, slow_streams};
use crate::support::spy::{Rig, Sabotage, Spy};
use crate::support::timeline::{read, rows};
use ambidex::backend::{ErrorKind, KernelForm};
use ambidex::prelude::*;
use anyhow::{Result, bail, ensure};
use serde_json::json;
use std::time::{Duration, Instant};
use tempfile::NamedTempFile;

cases![
    each_command_is_a_bar_on_its_streams_row,
    a_raw_launch_is_traced_and_counted,
    bars_show_when_work_ran_and_not_when_it_was_enqueued,
    work_that_overlaps_is_seen_to,
    a_trace_has_only_its_own_stretch_and_keeps_busy_streams_in_order,
    two_traces_of_one_device_end_apart,
    a_fault_is_left_for_the_next_wait,
    a_long_run_is_written_as_it_goes,
    a_failing_driver_call_is_reported_and_leaks_nothing,
];

fn each_command_is_a_bar_on_its_streams_row(device: &Device) -> Result<()> {
    let file = NamedTempFile::new()?;
    let trace = device.trace_to(&file)?;
    let (first, second) = (device.stream()?, device.stream()?);
    let mut pinned = device.pinned::<u32>(1000)?;
    let (mut a, mut b) = (device.zeros::<u32>(1000)?, device.zeros::<u32>(1000)?);
    first.launch(1000, add(&mut a, 1))?;
    first.fill(&mut a.slice_mut(..7)?, 5)?;
    second.copy(&pinned, &mut b)?;
    second.copy(&a, &mut b)?;
    second.copy(&b, &mut pinned)?;
    trace.finish()?;
    ensure!(pinned.read()?[6..8] == [5, 1]);

    let bars = read(file.path())?;
    ensure!(rows(&bars) == [["upload", "copy", "download"], ["zero", "add", "fill"]], "{bars:#?}");
    for bar in &bars {
        let arguments = match &*bar.name {
            "add" => json!({"threads": [1000, 1, 1]}),
            "fill" => json!({"bytes": 28}),
            _ => json!({"bytes": 4000}),
        };
        ensure!(bar.arguments == arguments && bar.device == device.info().to_string(), "{bar:?}");
    }
    Ok(())
}

fn a_raw_launch_is_traced_and_counted(device: &Device) -> Result<()> {
    ensure!(device.info().form() != KernelForm::Native, Skip("the host has no C compiler".into()));
    let source = Source::new()
        .cuda("__global__ void seven(int* x) { x[threadIdx.x] = 7; }")
        .opencl("kernel void seven(global int* x) { x[get_global_id(0)] = 7; }");
    let (kernel, stream) = (device.compile(&source)?.kernel("seven")?, device.stream()?);
    let (mut buffer, file) = (stream.upload(&[0_i32; 4])?, NamedTempFile::new()?);
    let trace = device.trace_to(&file)?;
    // SAFETY: each of the four threads writes one element.
    unsafe { stream.launch_raw(Grid::groups(1, 4), &kernel, (&mut buffer,)) }?;
    trace.finish()?;
    let bars = read(file.path())?;
    ensure!(rows(&bars) == [["seven"]] && bars[0].arguments == json!({"threads": [4, 1, 1]}), "{bars:#?}");
    ensure!(device.stats().launches == 1, "{:?}", device.stats());
    ensure_all(&stream.download(&buffer)?, 7)
}

fn bars_show_when_work_ran_and_not_when_it_was_enqueued(device: &Device) -> Result<()> {
    let [writer, reader] = slow_streams(device)?;
    let (mut buffer, file) = (writer.upload(&[0_u32; 4])?, NamedTempFile::new()?);
    let trace = device.trace_to(&file)?;
    let clock = Instant::now();
    writer.write_slowly(&mut buffer, 7)?;
    ensure_all(&reader.download(&buffer)?, 7)?;
    let wall = clock.elapsed().as_secs_f64() * 1e6;
    trace.finish()?;

    let bars = read(file.path())?;
    let [kernel, download] = &bars[..] else { bail!("{bars:#?}") };
    let length = kernel.end - kernel.start;
    // Loose enough for any load, and tight enough for a mistaken unit.
    ensure!(wall / 500.0 < length && length < wall * 2.0, "within {wall} µs: {kernel:?}");
    ensure!(download.name == "download" && download.start > kernel.end - length / 10.0, "{bars:#?}");
    ensure!(download.end - kernel.start < wall * 2.0, "within {wall} µs: {bars:#?}");
    Ok(())
}

fn work_that_overlaps_is_seen_to(device: &Device) -> Result<()> {
    let [busy, other] = slow_streams(device)?;
    let (pinned, mut buffer) = (device.pinned::<u32>(1024)?, device.zeros::<u32>(1024)?);
    ensure_overtakes("a traced upload", |stall| {
        let file = NamedTempFile::new()?;
        let trace = device.trace_to(&file)?;
        busy.stall_for(stall)?;
        let stalled = busy.record()?;
        while !stalled.is_complete()? {
            other.copy(&pinned, &mut buffer)?;
            other.synchronize()?;
            std::thread::sleep(Duration::from_millis(1));
        }
        trace.finish()?;
        let (uploads, kernels): (Vec<_>, Vec<_>) = read(file.path())?.into_iter().partition(|bar| bar.name == "upload");
        let [kernel] = &kernels[..] else { bail!("{kernels:#?}") };
        Ok(uploads.iter().any(|upload| kernel.start < upload.start && upload.end < kernel.end))
    })
}

fn a_trace_has_only_its_own_stretch_and_keeps_busy_streams_in_order(device: &Device) -> Result<()> {
    let [stream] = slow_streams(device)?;
    let (mut buffer, file) = (device.zeros::<u32>(4)?, NamedTempFile::new()?);
    stream.launch(4, add(&mut buffer, 1))?;
    stream.write_slowly(&mut buffer, 10)?;
    let trace = device.trace_to(&file)?;
    stream.launch(4, add(&mut buffer, 1))?;
    drop(trace);
    stream.launch(4, add(&mut buffer, 1))?;
    ensure_all(&stream.download(&buffer)?, 12)?;
    let bars = read(file.path())?;
    ensure!(rows(&bars) == [["add"]], "{bars:#?}");
    Ok(())
}

fn two_traces_of_one_device_end_apart(device: &Device) -> Result<()> {
    let (early, late) = (NamedTempFile::new()?, NamedTempFile::new()?);
    let (stream, mut buffer) = (device.stream()?, device.zeros::<u8>(8)?);
    let mut fill = |len| stream.fill(&mut buffer.slice_mut(..len)?, 1);
    let first = device.trace_to(&early)?;
    fill(1)?;
    let second = device.trace_to(&late)?;
    fill(2)?;
    first.finish()?;
    fill(3)?;
    second.finish()?;
    for (file, expected) in [(early, [1, 2]), (late, [2, 3])] {
        let sizes: Vec<_> = read(file.path())?.iter().map(|bar| bar.arguments["bytes"].clone()).collect();
        ensure!(sizes == expected, "{sizes:?}, not {expected:?}");
    }
    Ok(())
}

fn a_fault_is_left_for_the_next_wait(device: &Device) -> Result<()> {
    let (stream, file) = (device.stream()?, NamedTempFile::new()?);
    let trace = device.trace_to(&file)?;
    stream.launch(1, write_at(&mut device.zeros(4)?, 4, 99))?;
    trace.finish()?;
    expect_fault(stream.synchronize())?;
    ensure!(rows(&read(file.path())?) == [["zero", "write_at"]]);
    Ok(())
}

/// The host never waits, and the count is not scaled, as it must be well past what a stream can have in flight.
fn a_long_run_is_written_as_it_goes(device: &Device) -> Result<()> {
    const FILLS: usize = 4000;
    let (device, spy) = Rig::new(device)?.open()?;
    let (stream, mut buffer, file) = (device.stream()?, device.zeros::<u32>(4)?, NamedTempFile::new()?);
    let trace = device.trace_to(&file)?;
    for count in 0..FILLS {
        stream.fill(&mut buffer, 1)?;
        let handles = spy.ledger().live_handles();
        ensure!(handles < 2100, "{handles} handles are held after {count} fills");
    }
    ensure!(read(file.path())?.len() > FILLS / 2, "most of the run is not yet written");
    trace.finish()?;
    ensure!(read(file.path())?.len() == FILLS);
    drop((stream, buffer, device));
    spy.ensure_clean_exit()
}

/// Fails each call in turn. If no error comes of it, the trace must be complete.
fn a_failing_driver_call_is_reported_and_leaks_nothing(device: &Device) -> Result<()> {
    let rig = Rig::new(device)?;
    for turn in 0.. {
        let (spy, file) = (Spy::default(), NamedTempFile::new()?);
        let device = rig.open_with(&spy, |_| ())?;
        let (stream, mut buffer) = (device.stream()?, device.zeros::<u32>(4)?);
        let calls: usize = spy.ledger().calls.values().sum();
        spy.ledger().sabotage = Sabotage::Fail(calls + turn, ErrorKind::Other);
        let traced = device.trace_to(&file).and_then(|trace| {
            stream.fill(&mut buffer, 1)?;
            stream.fill(&mut buffer, 2)?;
            trace.finish()
        });
        spy.ledger().sabotage = Sabotage::None;
        let (failed, bars) = (spy.ledger().failed, read(file.path())?);
        match traced {
            Ok(()) => ensure!(rows(&bars) == [["fill"; 2]], "after {failed:?} failed: {bars:#?}"),
            Err(error) => ensure!(error.to_string().contains("injected failure"), "{error}"),
        }
        stream.fill(&mut buffer, 3)?;
        ensure_all(&stream.download(&buffer)?, 3)?;
        drop((stream, buffer, device));
        spy.ensure_clean_exit()?;
        if failed.is_none() {
            break;
        }
    }
    Ok(())
}
