//! Soft particles fall in a box. Each step sorts them into a grid of cells, so that each meets only its neighbours.

mod support;

use ambidex::glam::{IVec3, Vec3};
use ambidex::prelude::*;
use anyhow::{Result, ensure};
use std::io::{self, Write};

const COUNT: usize = 4000;
const STEPS: usize = 200;
const TIME_STEP: f32 = 0.002;
/// Cells along a side of the unit cube. A particle reaches as far as a cell is wide.
const SIDE: i32 = 16;
const REACH: f32 = 1.0 / SIDE as f32;

#[device]
fn cell_of(position: Vec3) -> IVec3 {
    (position / REACH).as_ivec3().clamp(IVec3::ZERO, IVec3::splat(SIDE - 1))
}

#[device]
fn key_of(cell: IVec3) -> u32 {
    cell.dot(IVec3::new(1, SIDE, SIDE * SIDE)) as u32
}

#[device]
fn repulsion(offset: Vec3) -> Vec3 {
    offset.normalize_or_zero() * 3000.0 * (REACH - offset.length()).max(0.0)
}

/// The particles, in the order of their cells.
#[derive(Arguments)]
struct Cells<'a> {
    keys: &'a [u32],
    particles: &'a [u32],
}

#[device]
impl Cells<'_> {
    fn particles_in(&self, cell: IVec3) -> &[u32] {
        let first_from = |key| self.keys.partition_point(|&other| other < key);
        &self.particles[first_from(key_of(cell))..first_from(key_of(cell) + 1)]
    }
}

#[kernel]
fn find_cells(thread: Thread, positions: &[Vec3], keys: &mut [u32], particles: &mut [u32]) {
    let i = thread.index();
    (keys[i], particles[i]) = (key_of(cell_of(positions[i])), i as u32);
}

#[kernel]
fn push_apart(thread: Thread, cells: Cells, positions: &[Vec3], forces: &mut [Vec3]) {
    let position = positions[thread.index()];
    forces[thread.index()] = (0..27)
        .map(|n| cell_of(position) + IVec3::new(n % 3, n / 3 % 3, n / 9) - 1)
        .filter(|cell| cell.min_element() >= 0 && cell.max_element() < SIDE)
        .map(|cell| cells.particles_in(cell).iter().map(|&j| repulsion(position - positions[j as usize])).sum::<Vec3>())
        .sum();
}

#[kernel]
fn advance(thread: Thread, forces: &[Vec3], velocities: &mut [Vec3], positions: &mut [Vec3]) {
    let i = thread.index();
    let velocity = velocities[i] * 0.99 + (forces[i] - Vec3::Y * 9.8) * TIME_STEP;
    let free = positions[i] + velocity * TIME_STEP;
    positions[i] = free.clamp(Vec3::ZERO, Vec3::ONE);
    velocities[i] = Vec3::select(free.cmpeq(positions[i]), velocity, velocity * -0.5);
}

fn main() -> Result<()> {
    let device = Device::open_default()?;
    let stream = device.stream()?;
    writeln!(io::stdout(), "{}", device.info())?;

    let scattered: Vec<_> = (0..COUNT).map(|i| (Vec3::new(0.8192, 0.671, 0.5497) * i as f32).fract()).collect();
    let (mut positions, mut velocities, mut forces) =
        (stream.upload(&scattered)?, device.zeros(COUNT)?, device.zeros(COUNT)?);
    let (mut keys, mut particles) = (device.zeros(COUNT)?, device.zeros(COUNT)?);
    for _ in 0..STEPS {
        stream.launch(COUNT, advance(&forces, &mut velocities, &mut positions))?;
        stream.launch(COUNT, find_cells(&positions, &mut keys, &mut particles))?;
        ops::sort_pairs(&stream, &mut keys, &mut particles)?;
        stream.launch(COUNT, push_apart(CellsArgs { keys: &keys, particles: &particles }, &positions, &mut forces))?;
    }

    let (positions, forces) = (stream.download(&positions)?, stream.download(&forces)?);
    for (&position, force) in positions.iter().zip(forces) {
        let from_all: Vec3 = positions.iter().map(|&other| repulsion(position - other)).sum();
        ensure!(force.abs_diff_eq(from_all, 0.01), "the search gave {force}, but all pairs give {from_all}");
    }
    let height = positions.iter().map(|position| position.y).sum::<f32>() / COUNT as f32;
    writeln!(io::stdout(), "{COUNT} particles, {STEPS} steps, mean height {height:.3}")?;
    let bits = positions.iter().flat_map(|position| position.to_array()).map(f32::to_bits);
    Ok(writeln!(io::stdout(), "{}", support::checksum(bits))?)
}
