//! Exactly the threads of a grid run, in the groups that the rule or the caller picks.

use crate::support::checks::{ensure_all, ensure_refused, ensure_same};
use crate::support::spy::{Rig, Spy};
use ambidex::prelude::*;
use anyhow::{Result, ensure};

cases![
    exactly_the_grid_runs,
    grids_pass_the_drivers_limit_in_y_and_z,
    a_grid_split_into_many_launches_looks_whole,
    the_largest_dividing_group_is_picked,
    groups_are_picked_as_on_the_host,
    groups_can_be_given,
    a_declared_group_is_used_and_can_cover,
    misfits_are_refused_by_number,
];

/// Adds, so that a thread that runs twice shows. With no guard, one too many is a fault.
#[kernel]
fn add_position(thread: Thread, out: &mut [[u32; 3]]) {
    let i = thread.index();
    out[i][0] += thread.x() as u32 + 1;
    out[i][1] += thread.y() as u32 + 1;
    out[i][2] += thread.z() as u32 + 1;
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
struct Seat {
    group: usize,
    local: usize,
    size: usize,
}

#[kernel]
fn take_seat(thread: Thread, seats: &mut [Seat]) {
    let i = thread.index();
    seats[i].group = thread.group_index();
    thread.barrier();
    seats[i].local = thread.local_index();
    seats[i].size += thread.group_size();
}

#[kernel(group = [4, 2])]
fn take_declared_seat(thread: Thread, seats: &mut [Seat]) {
    let i = thread.index();
    seats[i].group = thread.group_index();
    seats[i].local = thread.local_index();
    seats[i].size += thread.group_size();
}

fn positions([nx, ny, nz]: [usize; 3]) -> impl Iterator<Item = [usize; 3]> {
    (0..nx * ny * nz).map(move |i| [i % nx, i / nx % ny, i / nx / ny])
}

fn ensure_positions(stream: &Stream, grid: impl Into<Grid>, extent: [usize; 3]) -> Result<()> {
    let expected: Vec<_> = positions(extent).map(|position| position.map(|axis| axis as u32 + 1)).collect();
    let mut out = stream.device().zeros(expected.len())?;
    stream.launch(grid, add_position(&mut out))?;
    ensure_same(&stream.download(&out)?, &expected)
}

fn expected_seats(extent: [usize; 3], [sx, sy, sz]: [usize; 3]) -> Vec<Seat> {
    let [gx, gy] = [extent[0] / sx, extent[1] / sy];
    let seat = |[x, y, z]: [usize; 3]| Seat {
        group: x / sx + gx * (y / sy + gy * (z / sz)),
        local: x % sx + sx * (y % sy + sy * (z % sz)),
        size: sx * sy * sz,
    };
    positions(extent).map(seat).collect()
}

fn seats(stream: &Stream, grid: impl Into<Grid>, threads: usize) -> Result<Vec<Seat>> {
    let mut seats = stream.device().zeros(threads)?;
    stream.launch(grid, take_seat(&mut seats))?;
    Ok(stream.download(&seats)?)
}

fn exactly_the_grid_runs(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    for n in [1, 255, 1025, 100_003] {
        ensure_positions(&stream, n, [n, 1, 1])?;
    }
    ensure_positions(&stream, [37, 19], [37, 19, 1])?;
    ensure_positions(&stream, [1, 1031], [1, 1031, 1])?;
    ensure_positions(&stream, [7, 5, 67], [7, 5, 67])?;
    ensure_positions(&stream, Grid::cover(1025), [1025, 1, 1])
}

fn grids_pass_the_drivers_limit_in_y_and_z(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    ensure_positions(&stream, [2, 70_001], [2, 70_001, 1])?;
    ensure_positions(&stream, Grid::groups([1, 70_001], [2, 1]), [2, 70_001, 1])?;
    ensure_positions(&stream, Grid::groups([1, 1, 70_001], [2, 1, 1]), [2, 1, 70_001])?;
    // A prime, so the rule leaves one thread to a group.
    ensure_same(&seats(&stream, [1, 65_537], 65_537)?, &expected_seats([1, 65_537, 1], [1; 3]))
}

fn a_grid_split_into_many_launches_looks_whole(device: &Device) -> Result<()> {
    let stream = Rig::new(device)?.open_with(&Spy::default(), |limits| limits.launch_groups = [3, 2, 2])?.stream()?;
    ensure_positions(&stream, 20_001, [20_001, 1, 1])?;
    ensure_positions(&stream, [301, 9, 37], [301, 9, 37])?;
    ensure_same(&seats(&stream, Grid::groups([7, 3, 5], [5, 2, 3]), 3150)?, &expected_seats([35, 6, 15], [5, 2, 3]))
}

fn the_largest_dividing_group_is_picked(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    for (n, size) in [(1, 1), (100, 100), (257, 1), (1000, 250), (1024, 256)] {
        ensure_same(&seats(&stream, n, n)?, &expected_seats([n, 1, 1], [size, 1, 1]))?;
    }
    Ok(())
}

fn groups_are_picked_as_on_the_host(device: &Device) -> Result<()> {
    let (stream, host) = (device.stream()?, Device::open("host")?.stream()?);
    for (extent, size) in [([64, 48, 1], 256), ([6, 5, 7], 210), ([257, 3, 1], 3)] {
        let threads = extent.iter().product();
        let taken = seats(&stream, extent, threads)?;
        ensure!(taken[0].size == size, "{extent:?} ran in groups of {}", taken[0].size);
        ensure_same(&taken, &seats(&host, extent, threads)?)?;
    }
    Ok(())
}

fn groups_can_be_given(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    ensure_same(&seats(&stream, Grid::groups(3, 100), 300)?, &expected_seats([300, 1, 1], [100, 1, 1]))?;
    ensure_same(&seats(&stream, Grid::groups([2, 3, 2], [5, 2, 3]), 360)?, &expected_seats([10, 6, 6], [5, 2, 3]))
}

fn a_declared_group_is_used_and_can_cover(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    for grid in [[12, 6].into(), Grid::cover([9, 5]), Grid::cover([12, 6]), Grid::groups([3, 3], [4, 2])] {
        let mut seats = device.zeros(72)?;
        stream.launch(grid, take_declared_seat(&mut seats))?;
        ensure_same(&stream.download(&seats)?, &expected_seats([12, 6, 1], [4, 2, 1]))?;
    }
    Ok(())
}

fn misfits_are_refused_by_number(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    let mut seats = device.zeros::<Seat>(100)?;
    let limit = device.info().limits().group_threads;

    ensure_refused(stream.launch([9, 6], take_declared_seat(&mut seats)), &[&"take_declared_seat", &9, &4])?;
    ensure_refused(stream.launch([12, 7], take_declared_seat(&mut seats)), &[&7, &2])?;
    ensure_refused(stream.launch(Grid::groups([1, 1], [8, 6]), take_declared_seat(&mut seats)), &[&8, &4])?;
    ensure_refused(stream.launch(Grid::groups(1, limit + 1), take_seat(&mut seats)), &[&(limit + 1)])?;
    ensure_refused(stream.launch(Grid::groups(5, 0), take_seat(&mut seats)), &[&0])?;
    ensure_refused(stream.launch([usize::MAX, 3], take_seat(&mut seats)), &[&usize::MAX])?;
    ensure_refused(stream.launch(Grid::groups(usize::MAX, 2), take_seat(&mut seats)), &[&usize::MAX])?;
    ensure_refused(stream.launch(Grid::cover([usize::MAX, 2]), take_declared_seat(&mut seats)), &[&usize::MAX])?;
    ensure_all(&stream.download(&seats)?, Seat { group: 0, local: 0, size: 0 })
}
