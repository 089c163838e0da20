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
use std::path::{Path, PathBuf};

/// Blurs or sharpens a picture, and draws the result's spectrum.
#[derive(Parser)]
struct Options {
    /// A still PNG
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

fn ensure_apart(kept: &Path, written: &Path) -> Result<()> {
    let is_same = written.exists() && same_file::is_same_file(kept, written)?;
    ensure!(!is_same, "writing {} would overwrite {}", written.display(), kept.display());
    Ok(())
}

fn main() -> Result<()> {
    let Options { input, radius, sharpen, device, output, spectrum } = Options::parse();
    ensure!((0.0..=100.0).contains(&radius), "the radius is {radius}, but must be from 0 to 100");
    if let Some(amount) = sharpen {
        ensure!((0.0..=100.0).contains(&amount), "the amount is {amount}, but must be from 0 to 100");
    }
    let named = |suffix| PathBuf::from(format!("{}-{suffix}.png", input.file_stem().unwrap_or_default().display()));
    let (output, spectrum) =
        (output.unwrap_or_else(|| named("filtered")), spectrum.unwrap_or_else(|| named("spectrum")));
    let picture = Picture::read(&input).with_context(|| format!("cannot read {}", input.display()))?;
    for path in [&output, &spectrum] {
        let is_png = path.extension().is_none_or(|extension| extension.eq_ignore_ascii_case("png"));
        ensure!(is_png, "{} would hold a PNG, so its name should end in .png", path.display());
        ensure_apart(&input, path)?;
    }
    let device = device.map_or_else(Device::open_default, |selector| Device::open(&selector))?;
    writeln!(io::stdout(), "{}", device.info())?;
    let (filtered, magnitudes) =
        Filter { radius, sharpness: sharpen.unwrap_or(-1.0) }.apply(&device.stream()?, picture)?;
    let write = |picture: &Picture, path: &Path| {
        picture.write(path).with_context(|| format!("cannot write {}", path.display()))?;
        anyhow::Ok(writeln!(io::stdout(), "wrote {}", path.display())?)
    };
    write(&filtered, &output)?;
    ensure_apart(&output, &spectrum)?;
    write(&magnitudes, &spectrum)?;
    let samples = filtered.samples.iter().chain(&magnitudes.samples);
    Ok(writeln!(io::stdout(), "{}", support::checksum(samples.map(|sample| sample.to_bits())))?)
}
