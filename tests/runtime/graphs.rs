//! Capture and replay.

use crate::raw::{kernel_of, portable};
use crate::support::checks::{ensure_all, ensure_refused, ensure_same, expect_fault};
use crate::support::executor::block_on;
use crate::support::kernels::{add, blend, write_at};
use crate::support::scaled;
use crate::support::slow::slow_streams;
use crate::support::spy::Rig;
use ambidex::{Error, prelude::*};
use anyhow::{Context, Result, ensure};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Barrier;
use std::thread;

cases![
    capture_runs_nothing_and_freezes_scalars,
    every_kind_of_command_is_replayed,
    zeros_made_inside_are_zero_in_each_replay,
    it_keeps_its_memory_until_it_is_dropped,
    it_keeps_a_raw_kernels_module,
    it_is_ordered_like_any_other_work,
    a_guard_that_conflicts_is_an_error,
    each_of_many_guards_counts,
    what_cannot_be_recorded_is_an_error,
    a_failed_capture_leaves_nothing_behind,
    another_threads_work_goes_by_its_stream,
    another_threads_work_for_the_outer_stream_is_refused,
    a_call_that_is_under_way_outlasts_a_capture,
    a_replay_can_be_captured,
    a_fault_in_it_is_reported,
    a_long_one_runs_whole,
    a_trace_shows_each_command,
];

fn capture_runs_nothing_and_freezes_scalars(device: &Device) -> Result<()> {
    let (stream, mut x, mut amount) = (device.stream()?, device.zeros::<u32>(4)?, 2);
    let graph = stream.capture(|stream| stream.launch(4, add(&mut x, amount)))?;
    ensure!(format!("{graph:?}").contains("native: true") == device.info().id().starts_with("cuda"), "{graph:?}");
    ensure!(device.stats().launches == 0);
    amount += 1;
    (0..3).try_for_each(|_| stream.replay(&graph))?;
    ensure!(device.stats().launches == 3);
    stream.launch(4, add(&mut x, amount))?;
    stream.replay(&stream.capture(|_| Ok(()))?)?;
    ensure_all(&stream.download(&x)?, 9)?;
    ensure_refused(Device::open("host")?.stream()?.replay(&graph), &[&"the graph", &device.info().id()])
}

fn every_kind_of_command_is_replayed(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    let (mut input, mut output, mut again) =
        (device.pinned::<u32>(4)?, device.pinned::<u32>(8)?, device.pinned::<u32>(8)?);
    let (mut a, mut b) = (device.zeros::<u32>(4)?, device.zeros::<u32>(8)?);
    let (mut bytes, mut halves, mut triples) =
        (device.zeros::<u8>(5)?, device.zeros::<u16>(3)?, device.zeros::<[u8; 3]>(3)?);
    let graph = stream.capture(|stream| {
        stream.copy(&input, &mut a)?;
        stream.fill(&mut b, 0x0102_0304)?;
        stream.launch(4, add(&mut a, 10))?;
        stream.copy_2d(&a, 2, &mut b.slice_mut(1..)?, 3, [2, 2])?;
        stream.copy(&a.slice(..1)?, &mut b.slice_mut(7..)?)?;
        stream.copy(&b, &mut output)?;
        stream.copy(&output, &mut again)?;
        stream.fill(&mut bytes.slice_mut(1..)?, 7)?;
        stream.fill(&mut halves, 0x0506)?;
        stream.fill(&mut triples, [1, 2, 3])
    })?;
    for first in [1, 5] {
        input.write()?.copy_from_slice(&[first, 2, 3, 4]);
        stream.fill(&mut triples, [0; 3])?;
        stream.replay(&graph)?;
        let gap = 0x0102_0304;
        ensure_same(&again.read()?, &[gap, first + 10, 12, gap, 13, 14, gap, first + 10])?;
        ensure_same(&stream.download(&bytes)?, &[0, 7, 7, 7, 7])?;
        ensure_all(&stream.download(&halves)?, 0x0506)?;
        ensure_all(&stream.download(&triples)?, [1, 2, 3])?;
    }
    Ok(())
}

fn zeros_made_inside_are_zero_in_each_replay(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    drop([(); 2].map(|()| stream.upload(&[9_u32; 4])));
    let (mut total, mut last) = (device.zeros::<u32>(4)?, device.zeros::<u32>(4)?);
    let graph = stream.capture(|stream| {
        let mut scratch = device.zeros::<u32>(4)?;
        stream.fill(&mut scratch.slice_mut(1..2)?, 5)?;
        stream.launch(2, add(&mut scratch.slice_mut(2..)?, 1))?;
        stream.launch(4, add(&mut scratch, 1))?;
        stream.launch(4, add(&mut total, 1))?;
        stream.copy(&scratch, &mut last)
    })?;
    for replays in 1..4 {
        stream.replay(&graph)?;
        ensure_same(&stream.download(&last)?, &[1, 6, 2, 2])?;
        ensure_all(&stream.download(&total)?, replays)?;
    }
    Ok(())
}

fn it_keeps_its_memory_until_it_is_dropped(device: &Device) -> Result<()> {
    let rig = Rig::new(device)?;
    let (spied, spy) = rig.open()?;
    for device in [device.clone(), spied] {
        let [stream, other] = slow_streams(&device)?;
        let mut out = device.zeros::<u32>(64)?;
        let (before, input) = (device.stats().memory_in_use, stream.upload(&[3_u32; 64])?);
        let graph = stream.capture(|stream| stream.copy(&input, &mut out))?;
        drop(input);
        other.fill(&mut device.zeros::<u32>(64)?, 8)?;
        stream.stall()?;
        stream.replay(&graph)?;
        drop(graph);
        ensure!(device.stats().memory_in_use == before);
        other.fill(&mut device.zeros::<u32>(64)?, 9)?;
        ensure_all(&other.download(&out)?, 3)?;
    }
    spy.ensure_clean_exit()
}

fn it_keeps_a_raw_kernels_module(device: &Device) -> Result<()> {
    let kernel = kernel_of(device, &portable("KERNEL raise(GLOBAL int* x, int by) { x[INDEX] += by; }"), "raise")?;
    let (stream, mut x) = (device.stream()?, device.zeros::<i32>(3)?);
    // SAFETY: each thread updates one `int` of the view.
    let graph = stream.capture(|stream| unsafe { stream.launch_raw(2, &kernel, (&mut x.slice_mut(1..)?, 4_i32)) })?;
    drop(kernel);
    // Modules that nothing keeps are unloaded before a compile.
    kernel_of(device, &portable("KERNEL other(GLOBAL int* x) { *x = 1; }"), "other")?;
    stream.replay(&graph)?;
    stream.replay(&graph)?;
    ensure_same(&stream.download(&x)?, &[0, 8, 8])
}

fn it_is_ordered_like_any_other_work(device: &Device) -> Result<()> {
    let [writer, first, second, reader] = slow_streams(device)?;
    let (mut from, mut to, mut seen) = (device.zeros::<u32>(4)?, writer.upload(&[1_u32; 4])?, device.zeros::<u32>(4)?);
    let graph = first.capture(|stream| stream.launch(4, blend(&from, &mut to)))?;
    writer.write_slowly(&mut from, 2)?;
    reader.stall_for(2 * crate::support::slow::STALL)?;
    reader.copy(&to, &mut seen)?;
    first.replay(&graph)?;
    second.replay(&graph)?;
    writer.fill(&mut from, 100)?;
    ensure_all(&writer.download(&to)?, (31 + 2) * 31 + 2)?;
    ensure_all(&writer.download(&seen)?, 1)
}

fn a_guard_that_conflicts_is_an_error(device: &Device) -> Result<()> {
    let (stream, mut pinned, mut buffer) = (device.stream()?, device.pinned::<u32>(3)?, device.zeros::<u32>(1)?);
    let graph = stream.capture(|stream| {
        stream.copy(&pinned.slice(..1)?, &mut buffer)?;
        stream.launch(1, add(&mut buffer, 1))?;
        stream.copy(&buffer, &mut pinned.slice_mut(1..2)?)
    })?;
    for (at, conflicts_if_read, conflicts_if_written) in [(0, false, true), (1, true, true), (2, false, false)] {
        let (mut view, launches) = (pinned.slice_mut(at..=at)?, device.stats().launches);
        let while_read = view.read().and_then(|_guard| stream.replay(&graph));
        let while_written = view.write().and_then(|_guard| stream.replay(&graph));
        for (outcome, conflicts, guard) in
            [(while_read, conflicts_if_read, "`read`"), (while_written, conflicts_if_written, "`write`")]
        {
            if conflicts { ensure_refused(outcome, &[&guard, &"guard"])? } else { outcome? }
        }
        ensure!(device.stats().launches - launches == u64::from(!conflicts_if_read) + u64::from(!conflicts_if_written));
    }
    pinned.write()?[0] = 6;
    stream.replay(&graph)?;
    ensure_same(&pinned.read()?, &[6, 7, 0])
}

fn each_of_many_guards_counts(device: &Device) -> Result<()> {
    let (stream, len) = (device.stream()?, scaled(50_000));
    let (mut pinned, middle) = (device.pinned::<u32>(len)?, len / 2);
    let graph = stream.capture(|stream| stream.fill(&mut pinned.slice_mut(middle..=middle)?, 7))?;
    let views = (0..len).chain([middle]).map(|at| pinned.slice(at..=at)).collect::<Result<Vec<_>, _>>()?;
    let mut guards = views.iter().map(|view| view.read()).collect::<Result<Vec<_>, _>>()?;
    for at in [middle, middle] {
        ensure_refused(stream.replay(&graph), &[&"`read`", &"guard"])?;
        // The first time, the second guard on that element takes its place.
        guards.swap_remove(at);
    }
    stream.replay(&graph)?;
    fastrand::Rng::with_seed(1).shuffle(&mut guards);
    drop(guards);
    ensure_same(&pinned.write()?[middle - 1..=middle + 1], &[0, 7, 0])
}

fn what_cannot_be_recorded_is_an_error(device: &Device) -> Result<()> {
    let (outer, other, far) = (device.stream()?, device.stream()?, Device::open("host")?.stream()?);
    let mut elsewhere = far.device().zeros::<u32>(2)?;
    let (event, mut pinned, mut x) = (outer.record()?, device.pinned::<u32>(2)?, outer.upload(&[1_u32; 2])?);
    let mut outcomes = Vec::new();
    let graph = outer.capture(|stream| {
        stream.launch(2, add(&mut x, 1))?;
        outcomes.extend([
            stream.synchronize(),
            outer.synchronize(),
            other.synchronize(),
            stream.record().map(drop),
            stream.wait(&event),
            event.synchronize(),
            block_on(&event),
            block_on(stream.synchronize_async()),
            block_on(stream.download_async(&x)).map(drop),
            device.clear_fault(),
            pinned.read().map(drop),
            pinned.write().map(drop),
            stream.download(&x).map(drop),
            stream.upload(&[1]).map(drop),
            stream.copy(&[7; 2], &mut x),
            stream.copy(&[7; 2], &mut pinned),
            stream.copy(&[7; 2], &mut [0; 2]),
            stream.copy_2d(&[7; 2], 1, &mut x, 1, [1, 2]),
            stream.fill(&mut [0; 2], 7),
            stream.copy(&elsewhere, &mut x),
            other.fill(&mut x, 7),
            far.fill(&mut elsewhere, 7),
            far.synchronize(),
            stream.capture(|_| Ok(())).map(drop),
            thread::scope(|scope| scope.spawn(|| stream.synchronize()).join().expect("the wait panicked")),
        ]);
        // The stream that `capture` was called on is the same one.
        outer.launch(2, add(&mut x, 10))
    })?;
    for (number, outcome) in outcomes.into_iter().enumerate() {
        ensure!(matches!(outcome, Err(Error::Graph(_))), "call {number} gave {outcome:?}");
        ensure_refused(outcome, &[&"`capture`"]).with_context(|| format!("call {number}"))?;
    }
    ensure_all(&outer.download(&x)?, 1)?;
    outer.replay(&graph)?;
    ensure_all(&outer.download(&x)?, 12)?;
    ensure_all(&pinned.read()?, 0)
}

fn a_failed_capture_leaves_nothing_behind(device: &Device) -> Result<()> {
    let (stream, mut x) = (device.stream()?, device.zeros::<u32>(4)?);
    let before = device.stats().memory_in_use;
    let mut start = |stream: &Stream| stream.launch(4, blend(&device.zeros(4)?, &mut x));
    ensure!(stream.capture(|stream| start(stream).and_then(|()| stream.synchronize())).is_err());
    let unwinding = |stream: &Stream| start(stream).map(|()| std::panic::resume_unwind(Box::new(())));
    ensure!(catch_unwind(AssertUnwindSafe(|| stream.capture(unwinding))).is_err());
    ensure!(device.stats().memory_in_use == before);
    stream.launch(4, add(&mut x, 1))?;
    ensure_all(&stream.download(&x)?, 1)
}

fn on_another_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| scope.spawn(work).join().expect("the thread panicked"))
}

fn another_threads_work_goes_by_its_stream(device: &Device) -> Result<()> {
    let (outer, other) = (device.stream()?, device.stream()?);
    let (mut theirs, mut ours, mut seen) = (device.zeros::<u32>(4)?, device.zeros::<u32>(4)?, Vec::new());
    let graph = outer.capture(|stream| {
        on_another_thread(|| {
            stream.launch(4, add(&mut ours, 1))?;
            other.launch(4, add(&mut theirs, 5))?;
            outer.synchronize()?;
            other.download(&theirs).map(|values| seen = values)
        })
    })?;
    ensure_all(&seen, 5)?;
    ensure_all(&outer.download(&ours)?, 0)?;
    outer.replay(&graph)?;
    ensure_all(&outer.download(&ours)?, 1)?;
    ensure_all(&outer.download(&theirs)?, 5)
}

fn another_threads_work_for_the_outer_stream_is_refused(device: &Device) -> Result<()> {
    let (outer, mut x, mut pinned) = (device.stream()?, device.zeros::<u32>(4)?, device.pinned::<u32>(4)?);
    let (mut elsewhere, mut outcomes) = (Device::open("host")?.zeros::<u32>(4)?, Vec::new());
    let inner = outer.capture(|stream| stream.fill(&mut x, 7))?;
    let mut give_work = |outer: &Stream| {
        outcomes.extend([
            outer.fill(&mut x, 7),
            outer.launch(4, add(&mut x, 7)),
            outer.copy(&[7; 4], &mut x),
            outer.copy(&[7; 4], &mut pinned),
            outer.copy(&pinned, &mut elsewhere),
            outer.fill(&mut [0; 4], 7),
            outer.download(&x).map(drop),
            outer.replay(&inner),
        ]);
        Ok(())
    };
    outer.capture(|_| on_another_thread(|| give_work(&outer)))?;
    for (number, outcome) in outcomes.into_iter().enumerate() {
        ensure_refused(outcome, &[&"another thread", &"`capture`"]).with_context(|| format!("call {number}"))?;
    }
    let in_a_step = outer.as_one_step(|stream| stream.capture(|_| on_another_thread(|| stream.fill(&mut x, 7))));
    ensure_refused(in_a_step, &[&"another thread"])?;
    ensure_all(&outer.download(&x)?, 0)?;
    ensure_all(&pinned.read()?, 0)
}

fn a_call_that_is_under_way_outlasts_a_capture(device: &Device) -> Result<()> {
    let (outer, mut x, meeting) = (device.stream()?, device.zeros::<u32>(4)?, Barrier::new(2));
    let linger = |_: &Stream| {
        meeting.wait();
        meeting.wait();
        Ok(())
    };
    thread::scope(|scope| {
        outer.as_one_step(|stream| {
            stream.fill(&mut x, 1)?;
            scope.spawn(|| outer.capture(linger));
            meeting.wait();
            let outcome = stream.launch(4, add(&mut x, 1));
            meeting.wait();
            outcome
        })
    })?;
    ensure_all(&outer.download(&x)?, 2)
}

fn a_replay_can_be_captured(device: &Device) -> Result<()> {
    let (stream, mut x) = (device.stream()?, device.zeros::<u32>(4)?);
    let inner = stream.capture(|stream| {
        let mut ones = device.zeros::<u32>(4)?;
        stream.launch(4, add(&mut ones, 1))?;
        stream.launch(4, blend(&ones, &mut x))
    })?;
    let outer = stream.capture(|stream| (0..3).try_for_each(|_| stream.replay(&inner)))?;
    drop(inner);
    stream.fill(&mut device.zeros::<u32>(4)?, 9)?;
    stream.replay(&outer)?;
    ensure_all(&stream.download(&x)?, (31 + 1) * 31 + 1)
}

fn a_fault_in_it_is_reported(device: &Device) -> Result<()> {
    let (stream, mut x) = (device.stream()?, device.zeros::<u32>(4)?);
    let graph =
        stream.capture(|stream| stream.launch(1, write_at(&mut x, 6, 1)).and_then(|()| stream.fill(&mut x, 2)))?;
    stream.synchronize()?;
    for _ in 0..2 {
        stream.replay(&graph)?;
        ensure!(expect_fault(device.stream()?.download(&x))?.index_and_length() == Some((6, 4)));
        device.clear_fault()?;
    }
    Ok(())
}

/// It has more commands than a stream may have in flight.
fn a_long_one_runs_whole(device: &Device) -> Result<()> {
    let (stream, mut x, count) = (device.stream()?, device.zeros::<u32>(1)?, scaled(2000) as u32);
    let graph = stream.capture(|stream| (0..count).try_for_each(|_| stream.launch(1, add(&mut x, 1))))?;
    (0..3).try_for_each(|_| stream.replay(&graph))?;
    ensure_all(&stream.download(&x)?, 3 * count)
}

fn a_trace_shows_each_command(device: &Device) -> Result<()> {
    let (stream, mut x, folder) = (device.stream()?, device.zeros::<u32>(4)?, tempfile::tempdir()?);
    let graph = stream.capture(|stream| (0..3).try_for_each(|_| stream.launch(4, add(&mut x, 1))))?;
    let trace = device.trace_to(folder.path().join("trace.json"))?;
    stream.replay(&graph)?;
    trace.finish()?;
    let bars = crate::support::timeline::read(&folder.path().join("trace.json"))?;
    ensure!(bars.iter().filter(|bar| bar.name == "add").count() == 3);
    ensure_all(&stream.download(&x)?, 3)
}
