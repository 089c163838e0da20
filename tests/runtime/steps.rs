//! A call is one step: a replay on another thread comes before it or after it.

use crate::raw::{kernel_of, portable};
use crate::support::checks::{ensure_all, ensure_refused, ensure_same};
use crate::support::kernels::{add, blend};
use crate::support::scaled;
use crate::support::slow::{STALL, SlowStream};
use crate::support::spy::{Rig, Spy};
use ambidex::prelude::*;
use anyhow::{Context, Result, ensure};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread::{self, ScopedJoinHandle};

cases![
    long_copies_are_whole,
    copies_of_pinned_memory_are_whole,
    wide_fills_and_rows_are_whole,
    copies_between_devices_are_whole,
    a_split_launch_is_whole,
    a_raw_launch_through_scratch_is_whole,
    a_replay_waits_for_a_step,
    a_replay_passes_a_step_that_it_does_not_conflict_with,
    overlapping_steps_let_a_replay_through,
    a_step_refuses_a_replay_and_ends_in_a_panic,
];

/// Three chunks of a staged copy.
const LONG: usize = 5 << 18;

fn joined<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Runs `round` many times while another thread replays the graph, and gives the number of replays. None may fail.
fn beside_replays(device: &Device, graph: &Graph, rounds: usize, mut round: impl FnMut() -> Result<()>) -> Result<u32> {
    let (stream, is_over) = (device.stream()?, AtomicBool::new(false));
    thread::scope(|scope| {
        let replayer = scope.spawn(|| {
            let mut replays = 0;
            while !is_over.load(SeqCst) {
                stream.replay(graph)?;
                stream.synchronize()?;
                replays += 1;
            }
            Ok(replays)
        });
        let outcome = (0..scaled(rounds)).try_for_each(|_| round());
        is_over.store(true, SeqCst);
        outcome.and(joined(replayer))
    })
}

/// Each replay writes a new number to the first element and to the last.
fn stamping<M: ambidex::Memory>(stream: &Stream, x: &mut Slice<u32, M>) -> Result<Graph> {
    let mut count = stream.upload(&[100])?;
    Ok(stream.capture(|stream| {
        stream.launch(1, add(&mut count, 1))?;
        [0, x.len() - 1].into_iter().try_for_each(|at| stream.copy(&count, &mut x.slice_mut(at..=at)?))
    })?)
}

#[track_caller]
fn ensure_equal_ends(values: &[u32]) -> Result<()> {
    ensure_same(&values[..1], &values[values.len() - 1..])
}

fn long_copies_are_whole(device: &Device) -> Result<()> {
    let (stream, mut x, ones) = (device.stream()?, device.zeros::<u32>(LONG)?, vec![1; LONG]);
    let graph = stamping(&stream, &mut x)?;
    beside_replays(device, &graph, 20, || {
        stream.copy(&ones, &mut x)?;
        ensure_equal_ends(&stream.download(&x)?)
    })
    .map(drop)
}

fn copies_of_pinned_memory_are_whole(device: &Device) -> Result<()> {
    // More than goes through the device at once.
    let len = (4 << 20) + 1;
    let (stream, mut x, mut y) = (device.stream()?, device.pinned::<u32>(len)?, device.pinned::<u32>(len)?);
    let (graph, mut plain) = (stamping(&stream, &mut x)?, vec![0; len]);
    beside_replays(device, &graph, 10, || {
        stream.fill(&mut x, 1)?;
        stream.copy(&x, &mut y)?;
        ensure_equal_ends(&y.read()?)?;
        // The host uses the pinned memory itself for these, and still no replay is refused.
        stream.copy(&x, &mut plain)?;
        stream.copy(&plain, &mut x)?;
        ensure_equal_ends(&plain)
    })
    .map(drop)
}

fn wide_fills_and_rows_are_whole(device: &Device) -> Result<()> {
    let (stream, mut x, mut rows) = (device.stream()?, device.zeros::<u32>(3 << 15)?, device.zeros::<u32>(2)?);
    let (graph, pitch) = (stamping(&stream, &mut x)?, x.len() - 1);
    beside_replays(device, &graph, 300, || {
        stream.fill(&mut x.cast_mut::<[u32; 3]>()?, [1, 2, 1])?;
        // The last row has no whole pitch, and so goes by itself.
        stream.copy_2d(&x, pitch, &mut rows, 1, [1, 2])?;
        ensure_equal_ends(&stream.download(&rows)?)?;
        let inside = stream.download(&x.slice(1..pitch)?)?;
        ensure!(inside.iter().all(|&value| value <= 2), "the fill spread what a replay wrote");
        Ok(())
    })
    .map(drop)
}

/// Copies go both ways at once, with replays on both sides.
fn copies_between_devices_are_whole(device: &Device) -> Result<()> {
    // A wrapper does not pass on what its backend can reach, so its copies are staged.
    for other in [Device::open(device.info().id())?, Rig::new(device)?.open()?.0] {
        let (ours, theirs) = (device.stream()?, other.stream()?);
        let (mut x, mut y) = (device.zeros::<u32>(LONG)?, other.zeros::<u32>(LONG)?);
        let graphs = [stamping(&ours, &mut x)?, stamping(&theirs, &mut y)?];
        let copy = |source: &Stream, graph, from: &Buffer<u32>, target: &Stream| {
            let mut to = target.device().zeros(LONG)?;
            beside_replays(source.device(), graph, 5, || {
                [source, target].into_iter().try_for_each(|stream| {
                    stream.copy(from, &mut to)?;
                    ensure_equal_ends(&target.download(&to)?)
                })
            })
        };
        thread::scope(|scope| {
            let back = scope.spawn(|| copy(&theirs, &graphs[1], &y, &ours));
            copy(&ours, &graphs[0], &x, &theirs).and(joined(back))
        })?;
    }
    Ok(())
}

/// It can tell its group, so the runtime cannot choose larger ones.
#[kernel]
fn add_by_group(thread: Thread, x: &mut [u32], amount: u32) {
    x[thread.group_index()] += amount;
}

/// It has more pieces than a stream may have in flight, so it waits between two of them.
fn a_split_launch_is_whole(device: &Device) -> Result<()> {
    let device = Rig::new(device)?.open_with(&Spy::default(), |limits| limits.launch_groups = [1; 3])?;
    let (stream, other, mut x) = (SlowStream::new(device.stream()?)?, device.stream()?, device.zeros::<u32>(2000)?);
    let graph = stamping(&stream, &mut x)?;
    stream.launch(Grid::groups(1, 1), add_by_group(&mut x, 0))?;
    stream.stall_for(20 * STALL)?;
    thread::scope(|scope| {
        let replayer = scope.spawn(|| {
            thread::sleep(5 * STALL);
            other.replay(&graph)
        });
        stream.launch(Grid::groups(x.len(), 1), add_by_group(&mut x, 1)).and(joined(replayer))
    })?;
    ensure_equal_ends(&stream.download(&x)?)
}

/// The copy back from the scratch memory would undo a replay that came in between.
fn a_raw_launch_through_scratch_is_whole(device: &Device) -> Result<()> {
    let (device, spy) = Rig::new(device)?.open()?;
    spy.ledger().refuses_views = true;
    let kernel = kernel_of(&device, &portable("KERNEL raise(GLOBAL unsigned* x) { *x += 1; }"), "raise")?;
    let (stream, mut x) = (device.stream()?, device.zeros::<u32>(2)?);
    let graph = stream.capture(|stream| stream.launch(2, add(&mut x, 1)))?;
    let replays = beside_replays(&device, &graph, 2000, || {
        // SAFETY: the one thread updates the view's one element.
        Ok(unsafe { stream.launch_raw(1, &kernel, (&mut x.slice_mut(1..)?,)) }?)
    })?;
    ensure_same(&stream.download(&x)?, &[replays, replays + scaled(2000) as u32])
}

fn a_replay_waits_for_a_step(device: &Device) -> Result<()> {
    let (outer, other, ones) = (device.stream()?, device.stream()?, device.stream()?.upload(&[1_u32; 4])?);
    let mut x = device.zeros::<u32>(4)?;
    let graph = outer.capture(|stream| stream.launch(4, blend(&ones, &mut x)))?;
    thread::scope(|scope| {
        let replayer = outer.as_one_step(|stream| -> Result<_> {
            // A helper's work is part of the step, and so is a step within it, whose end is not the end.
            let nested = || stream.as_one_step(|stream| stream.fill(&mut x, 2));
            thread::scope(|scope| joined(scope.spawn(nested)))?;
            let replayer = scope.spawn(|| outer.replay(&graph));
            thread::sleep(STALL);
            other.launch(4, add(&mut x, 1))?;
            Ok(replayer)
        })?;
        joined(replayer).context("the replay")
    })?;
    ensure_all(&outer.download(&x)?, 3 * 31 + 1)
}

fn a_replay_passes_a_step_that_it_does_not_conflict_with(device: &Device) -> Result<()> {
    let outer = device.stream()?;
    let (from, mut ours, mut theirs) = (outer.upload(&[5_u32; 4])?, device.zeros(4)?, device.zeros(4)?);
    let graph = outer.capture(|stream| stream.copy(&from, &mut theirs))?;
    outer.as_one_step(|stream| {
        stream.copy(&from, &mut ours)?;
        thread::scope(|scope| joined(scope.spawn(|| outer.replay(&graph))))
    })?;
    ensure_all(&outer.download(&theirs)?, 5)
}

/// The readers overlap so that one is always in a step, until they see what the replay writes.
fn overlapping_steps_let_a_replay_through(device: &Device) -> Result<()> {
    let (stream, mut x) = (device.stream()?, device.zeros::<u32>(4)?);
    let graph = stream.capture(|stream| stream.fill(&mut x, 1))?;
    let read = || loop {
        let (before, after) = stream.as_one_step(|stream| {
            let before = stream.download(&x)?;
            thread::sleep(STALL);
            stream.download(&x).map(|after| (before, after))
        })?;
        ensure_same(&after, &before)?;
        if after == [1; 4] {
            return anyhow::Ok(());
        }
    };
    thread::scope(|scope| {
        let readers = [(); 4].map(|()| {
            let reader = scope.spawn(read);
            thread::sleep(STALL / 4);
            reader
        });
        stream.replay(&graph)?;
        readers.into_iter().try_for_each(joined)
    })
}

fn a_step_refuses_a_replay_and_ends_in_a_panic(device: &Device) -> Result<()> {
    let (outer, mut x) = (device.stream()?, device.zeros::<u32>(4)?);
    let inner = outer.capture(|stream| stream.as_one_step(|stream| stream.launch(4, add(&mut x, 1))))?;
    ensure_refused(outer.as_one_step(|stream| stream.replay(&inner)), &[&"`as_one_step`"])?;
    ensure_refused(outer.as_one_step(|_| outer.replay(&inner)), &[&"`as_one_step`"])?;
    let graph = outer.as_one_step(|stream| stream.capture(|stream| stream.replay(&inner)))?;
    let unwinding = |stream: &Stream| stream.fill(&mut x, 5).map(|()| std::panic::resume_unwind(Box::new(())));
    ensure!(catch_unwind(AssertUnwindSafe(|| outer.as_one_step(unwinding))).is_err());
    outer.replay(&graph)?;
    ensure_all(&outer.download(&x)?, 6)
}
