//! The operations of a whole group.

use crate::support::checks::{ensure_same, expect_fault};
use crate::support::output;
use ambidex::prelude::*;
use anyhow::{Result, ensure};

cases![
    of_integers,
    floats_add_in_one_order,
    in_a_loop_and_a_helper,
    a_broadcast_from_outside_is_a_fault,
    each_group_starts_afresh,
];

#[kernel(group = [16, 6])]
fn combine<T: Scalar>(thread: Thread, values: &[T], out: &mut [[T; 6]]) {
    let at = thread.group_index() * thread.group_size() + thread.local_index();
    let value = values[at];
    out[at] = [
        thread.group_sum(value),
        thread.group_min(value),
        thread.group_max(value),
        thread.group_inclusive_sum(value),
        thread.group_exclusive_sum(value),
        thread.group_broadcast(value, 70),
    ];
}

fn combined<T: Scalar>(device: &Device, values: &[T]) -> Result<Vec<[T; 6]>> {
    output(device, values.len(), |stream, out| stream.launch([32, 6], combine(&stream.upload(values)?, out)))
}

fn model(values: &[i32]) -> Vec<[i32; 6]> {
    let of_group = |group: &[i32]| {
        let mut sorted = group.to_vec();
        sorted.sort();
        let before = |end: usize| group[..end].iter().sum();
        (0..96).map(|at| [before(96), sorted[0], sorted[95], before(at + 1), before(at), group[70]]).collect::<Vec<_>>()
    };
    values.chunks(96).flat_map(of_group).collect()
}

fn random_values() -> Vec<i32> {
    let mut rng = fastrand::Rng::with_seed(1);
    (0..192).map(|at| if at < 96 { rng.i32(5..1000) } else { rng.i32(-1000..-5) }).collect()
}

fn of_integers(device: &Device) -> Result<()> {
    ensure_same(&combined(device, &random_values())?, &model(&random_values()))
}

fn floats_add_in_one_order(device: &Device) -> Result<()> {
    let whole: Vec<_> = random_values().into_iter().map(|value| value as f32).collect();
    let expected: Vec<_> = model(&random_values()).into_iter().map(|row| row.map(|value| value as f32)).collect();
    ensure_same(&combined(device, &whole)?, &expected)?;
    let rounded: Vec<_> = whole.into_iter().map(f32::recip).collect();
    ensure_same(&combined(device, &rounded)?, &combined(&Device::open("host")?, &rounded)?)
}

fn in_a_loop_and_a_helper(device: &Device) -> Result<()> {
    #[device]
    fn spread(thread: Thread, value: u32) -> u32 {
        thread.group_max(value) - thread.group_min(value)
    }
    #[kernel(group = 64)]
    fn halve(thread: Thread, out: &mut [[u32; 2]]) {
        let (mut value, mut spreads) = (thread.index() as u32, 0);
        while thread.group_any(value > 2) {
            spreads += spread(thread, value);
            value /= 2;
        }
        out[thread.index()] = [spreads, u32::from(thread.group_all(value < 1))];
    }
    let expected = [[[63 + 31 + 15 + 7 + 3, 0]; 64], [[63 + 31 + 15 + 7 + 3 + 1, 0]; 64]].concat();
    ensure_same(&output(device, 128, |stream, out| stream.launch(128, halve(out)))?, &expected)
}

fn a_broadcast_from_outside_is_a_fault(device: &Device) -> Result<()> {
    #[kernel(group = 5)]
    fn tell(thread: Thread, out: &mut [[u8; 3]], from: usize, step: usize) {
        out[thread.index()] = thread.group_broadcast([thread.index() as u8; 3], from - step * thread.index());
    }
    ensure_same(&output(device, 5, |stream, out| stream.launch(5, tell(out, 4, 0)))?, &[[4; 3]; 5])?;
    for (from, step) in [(5, 0), (4, 1)] {
        let stream = device.stream()?;
        stream.launch(5, tell(&mut device.zeros(5)?, from, step))?;
        let fault = expect_fault(stream.synchronize())?;
        device.clear_fault()?;
        ensure!(fault.message().contains("group_broadcast") && fault.file() == file!(), "{fault}");
    }
    Ok(())
}

/// There are enough groups for a core to run several in a row, and they end after odd and even counts of each operation.
fn each_group_starts_afresh(device: &Device) -> Result<()> {
    const GROUPS: usize = 1200;
    #[kernel(group = [32, 2])]
    fn leave_traces(thread: Thread, mut start: u32, out: &mut [[u32; 3]]) {
        let (local, group) = (thread.local_index(), thread.group_index());
        let mut traces = thread.shared::<u32, 64>();
        traces[local] += group as u32;
        start += thread.index() as u32;
        let mut total = 0;
        for _ in 0..group % 3 {
            total += thread.group_sum(1_u32);
        }
        if local / 32 != group % 2 {
            total += thread.subgroup_shuffle(local as u32, 5);
        }
        out[group * 64 + local] = [traces[local], start, total];
    }
    let model = |at: usize| {
        let (group, x, y) = (at / 64, at % 32, at / 32 % 2);
        let index = (group / 3 * 2 + y) * 96 + group % 3 * 32 + x;
        [group, 7 + index, group % 3 * 64 + if y == group % 2 { 0 } else { y * 32 + 5 }].map(|value| value as u32)
    };
    let found = output(device, GROUPS * 64, |stream, out| stream.launch([96, GROUPS / 3 * 2], leave_traces(7, out)))?;
    ensure_same(&found, &(0..GROUPS * 64).map(model).collect::<Vec<_>>())
}
