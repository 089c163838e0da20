//! Threads that wait for one that has faulted stop too, and the fault reported is the first one.

use super::locks::{try_lock, unlock};
use crate::support::{guarded::fault_within, output};
use ambidex::prelude::*;
use anyhow::{Result, ensure};

cases![
    before_a_barrier,
    inside_a_loop_of_barriers,
    in_the_test_of_a_loop_of_barriers,
    before_a_shuffle,
    while_holding_a_lock,
    an_index_into_shared_memory,
];

const GROUP: usize = 64;
const THREADS: usize = GROUP * 3;
const FAR: usize = 1000;

/// Where the thread may write, unless it is the culprit.
#[device]
fn place(thread: Thread, culprit: usize) -> usize {
    if thread.index() == culprit { FAR } else { thread.index() }
}

/// Each culprit in turn must fault on an index into something of `len` elements. With none, the kernel must finish.
fn check(
    device: &Device,
    len: usize,
    launch: fn(&Stream, &mut Slice<u32>, usize) -> ambidex::Result<()>,
) -> Result<()> {
    for culprit in [0, GROUP + 37, THREADS - 1] {
        let (fault, _) = fault_within(device, THREADS, |stream, out| launch(stream, out, culprit))?;
        ensure!(fault.index_and_length() == Some((FAR, len)), "thread {culprit}: {fault}");
    }
    let written = output(device, THREADS, |stream, out| launch(stream, out, usize::MAX))?;
    ensure!(!written.contains(&0), "some threads never wrote: {written:?}");
    Ok(())
}

fn before_a_barrier(device: &Device) -> Result<()> {
    #[kernel(group = GROUP)]
    fn divide(thread: Thread, out: &mut [u32], culprit: usize) {
        let mut divisors = thread.shared::<u32, GROUP>();
        divisors[thread.local_index()] = out[place(thread, culprit)] + 1;
        thread.barrier();
        // A neighbour that went on would divide by zero, and that must not be the fault reported.
        out[thread.index()] = 7 / divisors[thread.local_index() ^ 1];
    }
    check(device, THREADS, |stream, out, culprit| stream.launch(THREADS, divide(out, culprit)))
}

fn inside_a_loop_of_barriers(device: &Device) -> Result<()> {
    /// The loop ends only once every thread of the group has counted three turns.
    #[kernel(group = GROUP)]
    fn count(thread: Thread, out: &mut [u32], culprit: usize) {
        let (counted, mut turn) = (thread.shared::<Atomic<u32>, 1>(), 0_u32);
        while counted[0].load() != 3 * GROUP as u32 {
            thread.barrier();
            if turn < 3 {
                out[if turn == 1 { place(thread, culprit) } else { thread.index() }] += 1;
                counted[0].fetch_add(1);
                turn += 1;
            }
            thread.barrier();
        }
    }
    check(device, THREADS, |stream, out, culprit| stream.launch(THREADS, count(out, culprit)))
}

fn in_the_test_of_a_loop_of_barriers(device: &Device) -> Result<()> {
    #[kernel(group = GROUP)]
    fn count(thread: Thread, out: &mut [u32], culprit: usize) {
        while out[place(thread, culprit)] < 3 {
            thread.barrier();
            out[thread.index()] += 1;
        }
    }
    check(device, THREADS, |stream, out, culprit| stream.launch(THREADS, count(out, culprit)))
}

fn before_a_shuffle(device: &Device) -> Result<()> {
    #[kernel(group = GROUP)]
    fn sum(thread: Thread, out: &mut [u32], culprit: usize) {
        let next = thread.subgroup_shuffle_xor(out[place(thread, culprit)] + 1, 1);
        out[thread.index()] = thread.subgroup_sum(7 / next);
    }
    check(device, THREADS, |stream, out, culprit| stream.launch(THREADS, sum(out, culprit)))
}

fn while_holding_a_lock(device: &Device) -> Result<()> {
    #[kernel(group = GROUP)]
    fn guarded(thread: Thread, flag: &[Atomic<u32>], out: &mut [u32], culprit: usize) {
        let mut is_done = false;
        while !is_done {
            if try_lock(thread, &flag[0]) {
                out[place(thread, culprit)] = 1;
                unlock(thread, &flag[0]);
                is_done = true;
            }
        }
    }
    #[kernel(group = GROUP)]
    fn guarded_in_a_group(thread: Thread, out: &mut [u32], culprit: usize) {
        let flag = thread.shared::<Atomic<u32>, 1>();
        let mut is_done = false;
        while !is_done {
            if try_lock(thread, &flag[0]) {
                out[place(thread, culprit)] = 1;
                unlock(thread, &flag[0]);
                is_done = true;
            }
        }
        thread.barrier();
    }
    check(device, THREADS, |stream, out, culprit| {
        stream.launch(THREADS, guarded(&mut stream.device().zeros(1)?, out, culprit))
    })?;
    check(device, THREADS, |stream, out, culprit| stream.launch(THREADS, guarded_in_a_group(out, culprit)))
}

fn an_index_into_shared_memory(device: &Device) -> Result<()> {
    #[kernel(group = GROUP)]
    fn stage(thread: Thread, out: &mut [u32], culprit: usize) {
        let mut tile = thread.shared::<u32, { THREADS + 1 }>();
        tile[place(thread, culprit)] = 1;
        thread.barrier();
        out[thread.index()] = tile[thread.index() ^ 1];
    }
    check(device, THREADS + 1, |stream, out, culprit| stream.launch(THREADS, stage(out, culprit)))
}
