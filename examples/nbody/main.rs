//! Two galaxies collide. It writes a picture, and prints a checksum that is the same on every backend.

mod galaxies;
mod picture;
#[path = "../support/mod.rs"]
mod support;

use ambidex::prelude::*;
use anyhow::{Context, Result, ensure};
use clap::Parser;
use indicatif::{ProgressBar, ProgressIterator};
use std::io::{self, Write};
use std::{path::PathBuf, time::Instant};

const TILE: usize = 256;
const STEPS_PER_GRAPH: u32 = 8;
const DURATION: f32 = 19.0;
/// The square of the distance within which gravity stops growing.
const SOFTENING: f32 = 0.01;

#[derive(Clone, Copy, Element)]
#[repr(C, align(16))]
struct Body {
    position: [f32; 3],
    mass: f32,
    velocity: [f32; 3],
    galaxy: u32,
}

/// Each group brings the bodies to shared memory a tile at a time, and every thread adds up their pull on its own.
#[kernel(group = TILE)]
fn step(thread: Thread, bodies: &[Body], next: &mut [Body], time: f32) {
    let mut tile = thread.shared::<[f32; 4], TILE>();
    let (mut body, mut pull) = (bodies[thread.index()], [0.0; 3]);
    for start in (0..bodies.len()).step_by(TILE) {
        let Body { position: [x, y, z], mass, .. } = bodies[start + thread.local_index()];
        tile[thread.local_index()] = [x, y, z, mass];
        thread.barrier();
        for &[x, y, z, mass] in tile.iter() {
            let way = [x - body.position[0], y - body.position[1], z - body.position[2]];
            let square = way[0] * way[0] + way[1] * way[1] + way[2] * way[2] + SOFTENING;
            let strength = mass / (square * square.sqrt());
            pull = [pull[0] + way[0] * strength, pull[1] + way[1] * strength, pull[2] + way[2] * strength];
        }
        thread.barrier();
    }
    for (axis, &pull) in pull.iter().enumerate() {
        body.velocity[axis] += pull * time;
        body.position[axis] += body.velocity[axis] * time;
    }
    next[thread.index()] = body;
}

/// Two galaxies collide. AMBIDEX_DEVICE picks the device.
#[derive(Parser)]
struct Options {
    /// A multiple of 256
    #[arg(long, default_value_t = 2048)]
    bodies: usize,
    /// A multiple of 8
    #[arg(long, default_value_t = 400)]
    steps: u32,
    /// The picture, a PNG
    #[arg(long, default_value = "nbody.png")]
    output: PathBuf,
}

fn main() -> Result<()> {
    let Options { bodies: count, steps, output } = Options::parse();
    ensure!(count > 0 && count.is_multiple_of(TILE), "--bodies is {count}, but must be a positive multiple of {TILE}");
    ensure!(steps.is_multiple_of(STEPS_PER_GRAPH), "--steps is {steps}, but must be a multiple of {STEPS_PER_GRAPH}");
    let device = Device::open_default()?;
    writeln!(io::stdout(), "{}", device.info())?;

    let stream = device.stream()?;
    let mut next = device.zeros(count)?;
    let (mut bodies, time) = (stream.upload(&galaxies::on_a_collision_course(count))?, DURATION / steps as f32);
    let graph = stream.capture(|stream| {
        (0..STEPS_PER_GRAPH / 2).try_for_each(|_| {
            stream.launch(count, step(&bodies, &mut next, time))?;
            stream.launch(count, step(&next, &mut bodies, time))
        })
    })?;

    let (start, replays) = (Instant::now(), steps / STEPS_PER_GRAPH);
    for _ in (0..replays).progress_with(ProgressBar::new(replays.into())) {
        // The bar follows the device, which always has the next replay to go on with.
        let previous = stream.record()?;
        stream.replay(&graph)?;
        previous.synchronize()?;
    }
    let bodies = stream.download(&bodies)?;
    let (seconds, pairs) = (start.elapsed().as_secs_f64(), f64::from(steps) * (count as f64).powi(2));
    writeln!(
        io::stdout(),
        "{count} bodies, {steps} steps: {seconds:.2} s, {:.1} billion pairs a second",
        pairs / seconds / 1e9
    )?;

    let bits = bodies.iter().flat_map(|body| [body.position, body.velocity]).flatten().map(f32::to_bits);
    writeln!(io::stdout(), "{}", support::checksum(bits))?;
    picture::write(&bodies, &output).with_context(|| format!("cannot write {}", output.display()))
}
