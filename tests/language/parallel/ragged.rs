//! An operation of a subgroup needs only that subgroup.

use crate::support::{checks::ensure_same, output};
use ambidex::prelude::*;
use anyhow::Result;

cases![whole_subgroups_leave_early, loops_of_different_lengths, different_branches_and_then_a_barrier];

fn whole_subgroups_leave_early(device: &Device) -> Result<()> {
    #[kernel(group = 128)]
    fn row_sums(thread: Thread, sums: &mut [usize]) {
        let row = thread.index() / 32;
        if row >= sums.len() {
            return;
        }
        let sum = thread.subgroup_sum(thread.index());
        if thread.lane() == 0 {
            sums[row] = sum;
        }
    }
    for rows in [1, 4, 5] {
        let expected: Vec<_> = (0..rows).map(|row| (row * 32..row * 32 + 32).sum()).collect();
        ensure_same(&output(device, rows, |stream, sums| stream.launch(256, row_sums(sums)))?, &expected)?;
    }
    Ok(())
}

fn loops_of_different_lengths(device: &Device) -> Result<()> {
    #[kernel(group = 96)]
    fn count(thread: Thread, lengths: &[u32], out: &mut [u32]) {
        let mut total = 0;
        for turn in 0..lengths[thread.index() / 32] {
            if turn == 1 {
                continue;
            }
            total += thread.subgroup_shuffle_xor(turn + thread.lane() as u32, 1);
            if thread.subgroup_any(total > 150) {
                break;
            }
        }
        out[thread.index()] = total;
    }
    let lengths = [0, 3, 100, 1, 2, 4];
    let total = |at: u32| {
        (0..lengths[at as usize / 32].min(6)).filter(|&turn| turn != 1).map(|turn| turn + ((at % 32) ^ 1)).sum()
    };
    let out = output(device, 192, |stream, out| stream.launch(192, count(&stream.upload(&lengths)?, out)))?;
    ensure_same(&out, &(0..192).map(total).collect::<Vec<u32>>())
}

fn different_branches_and_then_a_barrier(device: &Device) -> Result<()> {
    #[kernel(group = 96)]
    fn part(thread: Thread, out: &mut [usize]) {
        let (mut results, own) = (thread.shared::<usize, 3>(), thread.local_index());
        let result = match thread.subgroup_index() {
            0 => thread.subgroup_max(own),
            1 => thread.subgroup_sum(own) + thread.subgroup_shuffle(own, 2),
            _ => 7,
        };
        if thread.lane() == 0 {
            results[thread.subgroup_index()] = result;
        }
        thread.barrier();
        out[own] = results[own % 3];
    }
    ensure_same(&output(device, 96, |stream, out| stream.launch(96, part(out)))?, &[31, 1520 + 34, 7].repeat(32))
}
