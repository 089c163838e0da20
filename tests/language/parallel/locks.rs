//! Atomics and fences that order other memory.

use crate::support::checks::ensure_same;
use crate::support::is_oclgrind;
use crate::support::{output, skip_unless};
use ambidex::prelude::*;
use anyhow::Result;

cases![a_lock_keeps_other_threads_out, a_lock_guards_plain_memory, the_last_group_sees_what_the_others_wrote];

const UNSEEN_BY_OCLGRIND: &str = "Oclgrind takes only barriers to order plain memory";

/// The work goes inside the branch on this, since lanes in lockstep leave a loop only together.
#[device]
pub fn try_lock(thread: Thread, flag: &Atomic<u32>) -> bool {
    let is_locked = flag.compare_exchange(0, 1).is_ok();
    thread.fence();
    is_locked
}

#[device]
pub fn unlock(thread: Thread, flag: &Atomic<u32>) {
    thread.fence();
    flag.store(0);
}

fn a_lock_keeps_other_threads_out(device: &Device) -> Result<()> {
    /// A load and then a store, which loses counts unless the lock works.
    #[device]
    fn count(thread: Thread, cells: &[Atomic<u32>], amount: u32) {
        let mut is_done = false;
        while !is_done {
            if try_lock(thread, &cells[0]) {
                cells[1].store(cells[1].load() + amount);
                unlock(thread, &cells[0]);
                is_done = true;
            }
        }
    }
    #[kernel(group = 32)]
    fn count_all(thread: Thread, global: &[Atomic<u32>]) {
        let shared = thread.shared::<Atomic<u32>, 2>();
        count(thread, &shared, 1);
        thread.barrier();
        count(thread, global, shared[1].load());
    }
    ensure_same(&output(device, 2, |stream, cells| stream.launch(512, count_all(cells)))?, &[0, 512 * 32])
}

fn a_lock_guards_plain_memory(device: &Device) -> Result<()> {
    #[kernel(group = 4)]
    fn count(thread: Thread, flag: &[Atomic<u32>], totals: &mut [usize]) {
        for _ in 0..8 {
            let mut is_done = false;
            while !is_done {
                if try_lock(thread, &flag[0]) {
                    totals[0] += 1;
                    totals[1] += thread.index();
                    unlock(thread, &flag[0]);
                    is_done = true;
                }
            }
        }
    }
    skip_unless(!is_oclgrind(device), UNSEEN_BY_OCLGRIND)?;
    let totals = output(device, 2, |stream, totals| stream.launch(512, count(&mut device.zeros(1)?, totals)))?;
    ensure_same(&totals, &[8 * 512, 8 * (0..512).sum::<usize>()])
}

fn the_last_group_sees_what_the_others_wrote(device: &Device) -> Result<()> {
    #[kernel(group = 1)]
    fn gather(thread: Thread, finished: &[Atomic<u32>], parts: &mut [usize], total: &mut [usize]) {
        parts[thread.index()] = thread.index() + 1;
        thread.fence();
        if finished[0].fetch_add(1) as usize == thread.group_count() - 1 {
            thread.fence();
            for part in parts {
                total[0] += *part;
            }
        }
    }
    skip_unless(!is_oclgrind(device), UNSEEN_BY_OCLGRIND)?;
    let total = output(device, 1, |stream, total| {
        stream.launch(2000, gather(&mut device.zeros(1)?, &mut device.zeros(2000)?, total))
    })?;
    ensure_same(&total, &[(1..=2000).sum()])
}
