//! The tables that a device keeps between calls.

use crate::support::checks::{ensure_all, ensure_refused, ensure_same, expect_fault};
use ambidex::Table;
use ambidex::prelude::*;
use ambidex_test_support::disguise::described_as;
use anyhow::{Result, ensure};

cases![
    one_is_filled_once_for_all_streams,
    the_closure_and_the_length_are_part_of_the_key,
    the_least_recently_used_go,
    they_take_a_share_of_the_memory_and_give_it_back,
    a_failed_fill_keeps_nothing,
    one_filled_in_a_capture_is_the_graphs,
    a_graph_outlives_its_table,
    a_fault_or_new_options_drop_them,
];

/// The table that holds its key, and whether it had to be filled.
fn table(stream: &Stream, key: u32, len: usize) -> ambidex::Result<(Table<u32>, bool)> {
    let mut was_filled = false;
    let table = stream.table(key, len, |stream, table| {
        was_filled = true;
        stream.fill(table, key)
    })?;
    Ok((table, was_filled))
}

fn fills(stream: &Stream, key: u32, len: usize) -> Result<bool> {
    let (table, was_filled) = table(stream, key, len)?;
    ensure_all(&stream.download(&table)?, key).map(|()| was_filled)
}

fn one_is_filled_once_for_all_streams(device: &Device) -> Result<()> {
    let (first, second) = (device.stream()?, device.stream()?);
    drop(table(&first, 7, 1 << 16)?);
    ensure_same(&[fills(&second, 7, 1 << 16)?, fills(&second, 8, 1 << 16)?], &[false, true])
}

fn the_closure_and_the_length_are_part_of_the_key(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    ensure_all(&[fills(&stream, 1, 4)?, fills(&stream, 1, 5)?], true)?;
    ensure_all(&stream.download(&stream.table(1_u32, 4, |stream, table| stream.fill(table, 9_u32))?)?, 9)
}

fn the_least_recently_used_go(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    let held = table(&stream, 1, 1)?.0;
    for key in 2..100 {
        ensure_same(&[fills(&stream, 0, 1)?, fills(&stream, key, 1)?], &[key == 2, true])?;
    }
    ensure_same(&stream.download(&held)?, &[1])?;
    drop(held);
    ensure_same(&[device.stats().memory_in_use], &[64 * 4])?;
    ensure_same(&[fills(&stream, 99, 1)?, fills(&stream, 1, 1)?], &[false, true])
}

fn they_take_a_share_of_the_memory_and_give_it_back(device: &Device) -> Result<()> {
    const MIB: usize = 1 << 20;
    let mut limits = device.info().limits().clone();
    (limits.memory_bytes, limits.buffer_bytes) = (16 * MIB, 16 * MIB);
    let device = described_as(device.info().clone().with_limits(limits))?;
    let stream = device.stream()?;
    for (key, len) in [(1, MIB / 8), (2, MIB / 8), (3, MIB / 8), (4, MIB / 2), (4, MIB / 2)] {
        ensure!(fills(&stream, key, len)?);
    }
    ensure_same(&[device.stats().memory_in_use], &[MIB])?;
    drop(device.zeros::<u8>(16 * MIB)?);
    ensure_same(&[fills(&stream, 3, MIB / 8)?], &[true])
}

fn a_failed_fill_keeps_nothing(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    let copy_of = |values: &[u32]| stream.table((), 2, |stream, table| stream.copy(values, table));
    ensure_refused(copy_of(&[1; 3]), &[&3, &2])?;
    ensure_same(&stream.download(&copy_of(&[5, 6])?)?, &[5, 6])
}

fn copying_a_table(stream: &Stream, key: u32, to: &mut Slice<u32>) -> ambidex::Result<Graph> {
    stream.capture(|stream| stream.copy(&table(stream, key, 4)?.0, to))
}

fn one_filled_in_a_capture_is_the_graphs(device: &Device) -> Result<()> {
    let (stream, mut copy) = (device.stream()?, device.zeros(4)?);
    let graph = copying_a_table(&stream, 5, &mut copy)?;
    ensure_same(&[fills(&stream, 5, 4)?], &[true])?;
    stream.replay(&graph)?;
    ensure_all(&stream.download(&copy)?, 5)
}

fn a_graph_outlives_its_table(device: &Device) -> Result<()> {
    let (stream, mut copy) = (device.stream()?, device.zeros(4)?);
    fills(&stream, 5, 4)?;
    let graph = copying_a_table(&stream, 5, &mut copy)?;
    (100..200).try_for_each(|key| fills(&stream, key, 4).map(drop))?;
    stream.replay(&graph)?;
    ensure_all(&stream.download(&copy)?, 5)
}

#[kernel]
fn mark(x: &mut [u32], at: usize) {
    x[at] = 1;
}

fn a_fault_or_new_options_drop_them(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    let marked = |at| stream.table((), 2, |stream, table| stream.launch(1, mark(table, at)));
    drop(marked(2)?);
    expect_fault(stream.synchronize())?;
    device.clear_fault()?;
    ensure_same(&[stream.download(&marked(0)?)?, stream.download(&marked(1)?)?].concat(), &[1, 0, 1, 0])?;
    device.set_fast_math(!device.fast_math());
    ensure_same(&stream.download(&marked(1)?)?, &[0, 1])
}
