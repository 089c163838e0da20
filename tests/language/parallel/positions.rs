//! Where a thread is, and how large its group is.

use crate::support::checks::{ensure_all, ensure_refused, ensure_same};
use crate::support::{output, skip_unless};
use ambidex::prelude::*;
use anyhow::Result;

cases![
    in_a_plain_grid,
    in_groups_given_at_launch,
    in_groups_that_are_worked_out,
    a_declared_group_can_name_constants,
    shared_memory_and_subgroups_need_a_fitting_group,
    past_four_billion_threads,
];

type Axes = [usize; 3];

/// A linear position or size, and then x, y and z.
type Reading = [usize; 4];

fn position([x, y, z]: Axes, size: Axes) -> Reading {
    [x + size[0] * (y + size[1] * z), x, y, z]
}

fn size([x, y, z]: Axes) -> Reading {
    [x * y * z, x, y, z]
}

fn every_position([width, height, depth]: Axes) -> impl Iterator<Item = Axes> {
    (0..width * height * depth).map(move |at| [at % width, at / width % height, at / width / height])
}

#[device]
fn in_grid(t: Thread) -> [Reading; 2] {
    [[t.index(), t.x(), t.y(), t.z()], [t.grid_size(), t.grid_size_x(), t.grid_size_y(), t.grid_size_z()]]
}

fn in_a_plain_grid(device: &Device) -> Result<()> {
    #[kernel]
    fn locate(thread: Thread, out: &mut [[Reading; 2]]) {
        out[thread.index()] = in_grid(thread);
    }
    for (grid, extent) in
        [(Grid::from(1031), [1031, 1, 1]), ([67, 5].into(), [67, 5, 1]), ([3, 7, 70].into(), [3, 7, 70])]
    {
        let expected: Vec<_> = every_position(extent).map(|at| [position(at, extent), size(extent)]).collect();
        ensure_same(&output(device, expected.len(), |stream, out| stream.launch(grid, locate(out)))?, &expected)?;
    }
    Ok(())
}

#[kernel]
fn locate_in_group(t: Thread, out: &mut [[Reading; 6]]) {
    let [position, size] = in_grid(t);
    out[t.index()] = [
        position,
        size,
        [t.local_index(), t.local_x(), t.local_y(), t.local_z()],
        [t.group_size(), t.group_size_x(), t.group_size_y(), t.group_size_z()],
        [t.group_index(), t.group_x(), t.group_y(), t.group_z()],
        [t.group_count(), t.group_count_x(), t.group_count_y(), t.group_count_z()],
    ];
}

fn ensure_grouped(device: &Device, grid: Grid, count: Axes, group: Axes) -> Result<()> {
    let extent = [0, 1, 2].map(|axis| count[axis] * group[axis]);
    let readings = |at: Axes| {
        let (local, outer) =
            ([0, 1, 2].map(|axis| at[axis] % group[axis]), [0, 1, 2].map(|axis| at[axis] / group[axis]));
        [position(at, extent), size(extent), position(local, group), size(group), position(outer, count), size(count)]
    };
    let expected: Vec<_> = every_position(extent).map(readings).collect();
    ensure_same(&output(device, expected.len(), |stream, out| stream.launch(grid, locate_in_group(out)))?, &expected)
}

fn in_groups_given_at_launch(device: &Device) -> Result<()> {
    ensure_grouped(device, Grid::groups(5, 7), [5, 1, 1], [7, 1, 1])?;
    ensure_grouped(device, Grid::groups([2, 3], [8, 4]), [2, 3, 1], [8, 4, 1])?;
    ensure_grouped(device, Grid::groups([4, 3, 2], [2, 5, 3]), [4, 3, 2], [2, 5, 3])
}

fn in_groups_that_are_worked_out(device: &Device) -> Result<()> {
    ensure_grouped(device, 1000.into(), [4, 1, 1], [250, 1, 1])?;
    ensure_grouped(device, 257.into(), [257, 1, 1], [1, 1, 1])?;
    ensure_grouped(device, [24, 30].into(), [1, 3, 1], [24, 10, 1])?;
    ensure_grouped(device, [1, 1, 256].into(), [1, 1, 4], [1, 1, 64])
}

fn a_declared_group_can_name_constants(device: &Device) -> Result<()> {
    const WIDTH: usize = 4;
    #[kernel(group = [WIDTH * 2, HEIGHT])]
    fn measure<const HEIGHT: usize>(thread: Thread, out: &mut [[usize; 4]]) {
        out[thread.index()] =
            [thread.group_size_x(), thread.group_size_y(), thread.grid_size_x(), thread.grid_size_y()];
    }
    let covered = output(device, 16 * 6, |stream, out| stream.launch(Grid::cover([9, 4]), measure::<3>(out)))?;
    ensure_all(&covered, [8, 3, 16, 6])?;
    ensure_refused(device.stream()?.launch([9, 3], measure::<3>(&mut device.zeros(27)?)), &[&"measure", &9, &8])
}

fn shared_memory_and_subgroups_need_a_fitting_group(device: &Device) -> Result<()> {
    #[kernel]
    fn sharing(thread: Thread, out: &mut [u32]) {
        out[thread.index()] = thread.shared::<u32, 1>()[0];
    }
    #[kernel]
    fn summing(thread: Thread, out: &mut [u32]) {
        out[thread.index()] = thread.subgroup_sum(1);
    }
    let (stream, mut out) = (device.stream()?, device.zeros(96)?);
    ensure_refused(stream.launch(96, sharing(&mut out)), &[&"sharing", &"group"])?;
    ensure_refused(stream.launch(96, summing(&mut out)), &[&"summing", &"group"])?;
    ensure_refused(stream.launch(Grid::groups(2, 48), summing(&mut out)), &[&48, &32])?;
    stream.launch(Grid::groups(1, 96), summing(&mut out))?;
    ensure_all(&stream.download(&out)?, 32)
}

fn past_four_billion_threads(device: &Device) -> Result<()> {
    const STRIDE: usize = 1 << 28;
    /// One thread in each stride reports, so a position that is cut to 32 bits reports twice.
    #[kernel]
    fn sample(thread: Thread, sums: &[Atomic<usize>]) {
        if thread.index() % STRIDE == 4 {
            sums[thread.index() / STRIDE].fetch_add(thread.index() + thread.grid_size());
        }
    }
    skip_unless(device.info().kind().is_gpu() && !crate::support::is_oclgrind(device), "it takes too long on a CPU")?;
    for extent in [[(1 << 32) + 5, 1], [(1 << 16) + 1, 1 << 16]] {
        let expected: Vec<_> = (0..=16).map(|stride| stride * STRIDE + 4 + extent[0] * extent[1]).collect();
        ensure_same(&output(device, 17, |stream, sums| stream.launch(extent, sample(sums)))?, &expected)?;
    }
    Ok(())
}
