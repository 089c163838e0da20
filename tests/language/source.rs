//! What the generated C shows.

use crate::support::marked_line;
use ambidex::prelude::*;
use anyhow::{Context, Result, ensure};

cases![; no_device:
    it_keeps_the_names,
    line_marks_point_at_the_rust,
    it_asserts_sizes_and_offsets,
    alignment_reaches_the_compiler,
    unrolling_is_asked_for,
    it_is_the_same_every_time,
];

const DIALECTS: [Dialect; 2] = [Dialect::Cuda, Dialect::OpenCl];

#[derive(Clone, Copy, Element)]
#[repr(C, align(16))]
struct Particle {
    height: f32,
    velocity: [f32; 3],
}

#[device]
fn slowed(speed: f32, drag: f32) -> f32 {
    let resistance = speed * drag; // <- resistance
    speed - resistance
}

#[kernel]
fn fall(thread: Thread, before: &[Particle], after: &mut [Particle], drag: f32) {
    let mut particle = before[thread.index()];
    #[unroll]
    for axis in 0..3 {
        particle.velocity[axis] = slowed(particle.velocity[axis], drag);
    }
    #[unroll(4)]
    while particle.height > 100.0 {
        let descent = particle.height * drag; // <- descent
        particle.height -= descent;
    }
    after[thread.index()] = particle;
}

fn ensure_shows(texts: &[&str]) -> Result<()> {
    for dialect in DIALECTS {
        let source = fall::kernel().source(dialect)?;
        for text in texts {
            ensure!(source.contains(text), "`{text}` is missing from:\n{source}");
        }
    }
    Ok(())
}

fn it_keeps_the_names() -> Result<()> {
    ensure_shows(&["fall", "Particle", "height_", "velocity_", "before_", "drag_", "particle_", "axis_", "resistance_"])
}

/// The Rust file and line that a C compiler gives to the first line with `text` in it.
fn position<'a>(source: &'a str, text: &str) -> Option<(&'a str, u32)> {
    let (mut file, mut number) = ("", 1);
    for line in source.lines() {
        if let Some(mark) = line.trim().strip_prefix("#line ") {
            let mut words = mark.split(' ');
            number = words.next()?.parse().ok()?;
            file = words.next().map_or(file, |quoted| quoted.trim_matches('"'));
        } else if line.contains(text) {
            return Some((file, number));
        } else {
            number += 1;
        }
    }
    None
}

fn line_marks_point_at_the_rust() -> Result<()> {
    for dialect in DIALECTS {
        let source = fall::kernel().source(dialect)?;
        for name in ["resistance", "descent"] {
            let found = position(&source, &format!("{name}_ =")).context(name)?;
            let expected = (file!(), marked_line(include_str!("source.rs"), name)?);
            ensure!(found == expected, "`{name}` is at {found:?}, not {expected:?}:\n{source}");
        }
    }
    Ok(())
}

fn it_asserts_sizes_and_offsets() -> Result<()> {
    ensure_shows(&["sizeof(Particle_) == 16", "velocity_) == 4"])
}

/// With this, and the struct copied whole, a compiler uses one 16-byte load.
fn alignment_reaches_the_compiler() -> Result<()> {
    ensure_shows(&["(16)", "particle_ = before_["])
}

fn unrolling_is_asked_for() -> Result<()> {
    ensure_shows(&["#pragma unroll\n", "#pragma unroll 4\n"])
}

/// Drivers key their caches on the text.
fn it_is_the_same_every_time() -> Result<()> {
    for dialect in DIALECTS {
        ensure!(fall::kernel().source(dialect)? == fall::kernel().source(dialect)?, "{dialect:?} differs");
    }
    Ok(())
}
