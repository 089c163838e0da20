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
    long_loops_that_end_by_themselves_are_no_waits,
    in_any_form_get_their_answer,
    through_a_closure_are_given_up,
    in_an_iterator_are_given_up,
    for_several_flags_are_given_up,
    of_a_subgroup_are_given_up,
    of_a_group_are_given_up,
    that_end_at_once_may_be_many,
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
    ensure!(source.matches("u64 stalled").count() == 2, "{source}");
    ensure_same(&output(device, 3, |stream, out| stream.launch(1, busy(out, 5000)))?, &[1, 5000, 5000])
}

#[device]
fn until(is_done: impl Fn() -> bool) {
    while !is_done() {}
}

/// Waits until the flags are all set, in one of the forms below.
#[device]
fn wait<const FORM: usize>(thread: Thread, flags: &[Atomic<u32>]) {
    let are_set = || flags.iter().all(|flag| flag.load() != 0);
    let is_last_set = || flags[flags.len() - 1].load() != 0;
    match FORM {
        CLOSURE => until(is_last_set),
        ITERATOR => _ = (0_u64..).find(|_| is_last_set()),
        SEVERAL => loop {
            let mut set = 0;
            for flag in flags {
                set += flag.load() as usize;
            }
            if set == flags.len() {
                break;
            }
        },
        SUBGROUP => while !thread.subgroup_any(are_set()) {},
        GROUP => while !thread.group_any(thread.local_index() == 0 && is_last_set()) {},
        _ => {
            for _ in 0..u64::MAX {
                if are_set() {
                    break;
                }
            }
        }
    }
}

const CLOSURE: usize = 0;
const ITERATOR: usize = 1;
const SEVERAL: usize = 2;
const SUBGROUP: usize = 3;
const GROUP: usize = 4;
const COUNTED: usize = 5;

fn in_any_form_get_their_answer(device: &Device) -> Result<()> {
    #[kernel(group = 64)]
    fn hand_over<const FORM: usize>(thread: Thread, flags: &[Atomic<u32>], out: &mut [u32]) {
        thread.barrier();
        if thread.subgroup_index() == 0 {
            wait::<FORM>(thread, flags);
        } else {
            flags[2].store(1);
        }
        out[thread.index()] = flags[2].load();
    }
    fn check<const FORM: usize>(device: &Device) -> Result<()> {
        let run =
            |stream: &Stream, out: &mut _| stream.launch(64, hand_over::<FORM>(&mut stream.upload(&[1, 1, 0])?, out));
        ensure_same(&output(device, 64, run)?, &[1; 64])
    }
    let takes_turns = device.info().form() == KernelForm::Native || device.info().capabilities().forward_progress;
    skip_unless(takes_turns, "it has no forward progress")?;
    [check::<CLOSURE>, check::<ITERATOR>, check::<SEVERAL>, check::<SUBGROUP>, check::<COUNTED>]
        .iter()
        .try_for_each(|check| check(device))
}

/// It ends if the flags are set, and is a fault if one never is.
fn ensure_given_up<const FORM: usize>(device: &Device) -> Result<()> {
    #[kernel(group = 64)]
    fn forsaken<const FORM: usize>(thread: Thread, flags: &[Atomic<u32>], out: &mut [u32]) {
        if FORM >= SUBGROUP || thread.index() == 0 {
            wait::<FORM>(thread, flags);
        }
        out[thread.index()] = 1;
    }
    let run = |last| {
        let (stream, mut out) = (device.stream()?, device.zeros(64)?);
        stream.launch(64, forsaken::<FORM>(&mut stream.upload(&[1, 1, last])?, &mut out))?;
        stream.download(&out)
    };
    ensure_same(&run(1)?, &[1; 64])?;
    skip_if_slow(device)?;
    // In C the first forms are the plain loop of `for_a_thread_that_never_comes`, and each takes seconds.
    let is_plain = FORM < SEVERAL && device.info().form() != KernelForm::Native;
    if is_plain || device.info().capabilities().forward_progress { Ok(()) } else { ensure_stalled(run(0)) }
}

fn through_a_closure_are_given_up(device: &Device) -> Result<()> {
    ensure_given_up::<CLOSURE>(device)
}

fn in_an_iterator_are_given_up(device: &Device) -> Result<()> {
    ensure_given_up::<ITERATOR>(device)
}

fn for_several_flags_are_given_up(device: &Device) -> Result<()> {
    ensure_given_up::<SEVERAL>(device)
}

fn of_a_subgroup_are_given_up(device: &Device) -> Result<()> {
    ensure_given_up::<SUBGROUP>(device)
}

fn of_a_group_are_given_up(device: &Device) -> Result<()> {
    ensure_given_up::<GROUP>(device)
}

fn that_end_at_once_may_be_many(device: &Device) -> Result<()> {
    #[kernel]
    fn pass(flags: &[Atomic<u32>], out: &mut [u32]) {
        let is_set = || flags[0].load() != 0;
        for _ in 0..5000 {
            until(is_set);
            out[0] += 1;
        }
        until(|| flags.iter().all(|flag| flag.load() != 0));
    }
    let run = |stream: &Stream, out: &mut _| stream.launch(1, pass(&mut stream.upload(&[1; 5000])?, out));
    ensure_same(&output(device, 1, run)?, &[5000])
}
