//! A thread that waits for another gets its answer, or a fault that says why it cannot. It never hangs.

use crate::support::checks::{ensure_same, expect_fault};
use crate::support::{output, skip_unless};
use ambidex::backend::KernelForm;
use ambidex::prelude::*;
use anyhow::{Result, ensure};

cases![
    for_a_lock_that_a_neighbour_holds,
    for_a_later_thread_of_its_group,
    for_a_thread_that_never_comes,
    long_loops_that_end_by_themselves_are_no_waits
];

/// A simulator would take hours to lose patience.
fn skip_if_slow(device: &Device) -> Result<()> {
    let is_slow = std::env::var_os("AMBIDEX_TEST_LIGHT").is_some() && device.info().form() != KernelForm::Native;
    skip_unless(!is_slow, "it spins for seconds at full speed")
}

fn ensure_stalled(outcome: ambidex::Result<Vec<u32>>) -> Result<()> {
    let fault = expect_fault(outcome)?;
    ensure!(fault.message().contains("forward_progress") && fault.file() == file!(), "{fault}");
    Ok(())
}

fn for_a_later_thread_of_its_group(device: &Device) -> Result<()> {
    #[kernel(group = 64)]
    fn hand_over(thread: Thread, lock: &[Atomic<u32>], out: &mut [u32]) {
        if thread.index() == 63 {
            lock[0].store(1);
        }
        thread.barrier();
        if thread.index() == 0 {
            while lock[0].compare_exchange(0, 1).is_err() {}
            out[0] = 7;
        }
        if thread.index() == 63 {
            lock[0].store(0);
        }
    }
    skip_if_slow(device)?;
    let (stream, mut out) = (device.stream()?, device.zeros(1)?);
    stream.launch(64, hand_over(&mut device.zeros(1)?, &mut out))?;
    ensure_answer_or_stall(device, stream.download(&out), 7)
}

fn ensure_answer_or_stall(device: &Device, outcome: ambidex::Result<Vec<u32>>, answer: u32) -> Result<()> {
    match outcome {
        Ok(out) => ensure_same(&out, &[answer]),
        stalled if device.info().form() != KernelForm::Native && !device.info().capabilities().forward_progress => {
            ensure_stalled(stalled)
        }
        Err(error) => Err(error.into()),
    }
}

/// In lockstep, the lane that has the lock cannot leave the loop before those that wait for it.
fn for_a_lock_that_a_neighbour_holds(device: &Device) -> Result<()> {
    #[kernel]
    fn count(lock: &[Atomic<u32>], total: &[Atomic<u32>]) {
        while lock[0].compare_exchange(0, 1).is_err() {}
        total[0].fetch_add(1);
        lock[0].store(0);
    }
    skip_if_slow(device)?;
    let (stream, mut total) = (device.stream()?, device.zeros(1)?);
    stream.launch(256, count(&mut device.zeros(1)?, &mut total))?;
    ensure_answer_or_stall(device, stream.download(&total), 256)
}

fn for_a_thread_that_never_comes(device: &Device) -> Result<()> {
    #[device]
    fn read(flag: &Atomic<u32>) -> u32 {
        flag.load()
    }
    #[kernel]
    fn forsaken(flag: &[Atomic<u32>], out: &mut [u32]) {
        // The same line is also reached outside the wait.
        let mut rounds = u64::from(read(&flag[0]));
        while read(&flag[0]) == 0 {
            rounds += 1;
        }
        out[0] = rounds as u32;
    }
    skip_if_slow(device)?;
    skip_unless(!device.info().capabilities().forward_progress, "with forward progress, a wait may be of any length")?;
    let (stream, mut out) = (device.stream()?, device.zeros(1)?);
    stream.launch(1, forsaken(&mut device.zeros(1)?, &mut out))?;
    ensure_stalled(stream.download(&out))
}

fn long_loops_that_end_by_themselves_are_no_waits(device: &Device) -> Result<()> {
    #[kernel]
    fn busy(out: &[Atomic<u32>], rounds: u32) {
        let mut tries = 0;
        while tries < rounds && out[0].load() == 0 {
            tries += 1;
        }
        while out[0].load() == 0 {
            tries -= 1;
            if tries == 0 {
                out[0].store(1);
            }
        }
        while out[1].load() < rounds {
            out[1].fetch_add(1);
        }
        while out[2].fetch_add(1) + 1 < rounds {}
    }
    // Only the last two can be taken for waits, and what they read keeps changing.
    let source = busy::kernel().source(Dialect::OpenCl)?;
    ensure!(source.matches("stalled = 0;").count() == 2, "{source}");
    ensure_same(&output(device, 3, |stream, out| stream.launch(1, busy(out, 5000)))?, &[1, 5000, 5000])
}
