//! Blurs or sharpens a PNG by FFT. It writes the result and its spectrum, and prints a checksum that is the same on every backend.

mod filter;
mod picture;
#[path = "../support/mod.rs"]
mod support;

use ambidex::prelude::*;
use anyhow::{Context, Result, ensure};
use clap::Parser;
use filter::Filter;
use picture::Picture;
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

/// Blurs or sharpens a picture, and draws the result's spectrum.
#[derive(Parser)]
struct Options {
    /// A PNG of any kind
    input: PathBuf,
    /// The standard deviation of the Gaussian, in pixels
    #[arg(long, default_value_t = 3.0, allow_negative_numbers = true)]
    radius: f32,
    /// Adds this many times what the blur would take away, in place of blurring
    #[arg(long, value_name = "AMOUNT", allow_negative_numbers = true)]
    sharpen: Option<f32>,
    /// Such as cuda, opencl:gpu or host [default: the best one present]
    #[arg(long)]
    device: Option<String>,
    /// [default: the input's name with -filtered, in this folder]
    #[arg(long)]
    output: Option<PathBuf>,
    /// [default: the input's name with -spectrum, in this folder]
    #[arg(long)]
    spectrum: Option<PathBuf>,
}

fn same_file(a: &Path, b: &Path) -> io::Result<bool> {
    let [a, b] = [a, b].map(|path| path.canonicalize().or_else(|_| path::absolute(path)));
    Ok(a? == b?)
}

fn main() -> Result<()> {
    let Options { input, radius, sharpen, device, output, spectrum } = Options::parse();
    ensure!((0.0..=500.0).contains(&radius), "the radius is {radius}, but must be from 0 to 500");
    if let Some(amount) = sharpen {
        ensure!((0.0..=100.0).contains(&amount), "the amount is {amount}, but must be from 0 to 100");
    }
    let named = |suffix| PathBuf::from(format!("{}-{suffix}.png", input.file_stem().unwrap_or_default().display()));
    let (output, spectrum) =
        (output.unwrap_or_else(|| named("filtered")), spectrum.unwrap_or_else(|| named("spectrum")));
    for (a, b) in [(&input, &output), (&input, &spectrum), (&output, &spectrum)] {
        ensure!(!same_file(a, b)?, "{} is named twice: the input and the two outputs must differ", b.display());
    }

    let picture = Picture::read(&input).with_context(|| format!("cannot read {}", input.display()))?;
    let device = device.map_or_else(Device::open_default, |selector| Device::open(&selector))?;
    writeln!(io::stdout(), "{}", device.info())?;
    let (filtered, magnitudes) =
        Filter { radius, sharpness: sharpen.unwrap_or(-1.0) }.apply(&device.stream()?, picture)?;
    for (picture, path) in [(&filtered, output), (&magnitudes, spectrum)] {
        picture.write(&path).with_context(|| format!("cannot write {}", path.display()))?;
        writeln!(io::stdout(), "wrote {}", path.display())?;
    }
    let samples = filtered.samples.iter().chain(&magnitudes.samples);
    Ok(writeln!(io::stdout(), "{}", support::checksum(samples.map(|sample| sample.to_bits())))?)
}
