//! What the tests share: a harness that runs each case on every device found, checks, and inputs.

#![allow(missing_docs, reason = "only the tests use it")]

pub mod checks;
pub mod child;
pub mod disguise;
pub mod executor;
pub mod harness;
pub mod heap;
pub mod kernels;
pub mod ops;
pub mod panics;
mod pass_on;

use ambidex::prelude::*;
use anyhow::{Context, Result, ensure};

/// Whether the run is under a sanitizer or a simulator.
pub fn is_light() -> bool {
    std::env::var_os("AMBIDEX_TEST_LIGHT").is_some()
}

/// Whether the host interprets each kernel, to look for races.
pub fn is_checked() -> bool {
    std::env::var_os("AMBIDEX_CHECK").is_some()
}

/// Whether the device is the simulator that checks for races, which is far slower than any other.
pub fn is_oclgrind(device: &Device) -> bool {
    device.info().name().contains("Oclgrind")
}

/// A count of repetitions or elements: `full`, or much less in a light run.
pub fn scaled(full: usize) -> usize {
    if is_light() { full.div_ceil(16) } else { full }
}

/// Bytes that are the same on every run, and that no misplaced chunk can match.
pub fn random_bytes(len: usize, seed: u64) -> Vec<u8> {
    let mut bytes = vec![0; len];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

/// Gives `launch` a stream and `len` zeros, and returns what they are afterwards.
pub fn output<T: Element>(
    device: &Device,
    len: usize,
    launch: impl FnOnce(&Stream, &mut Slice<T>) -> ambidex::Result<()>,
) -> Result<Vec<T>> {
    let (stream, mut out) = (device.stream()?, device.zeros(len)?);
    launch(&stream, &mut out)?;
    Ok(stream.download(&out)?)
}

/// The line of `source` that ends in the comment `// <- name`.
pub fn marked_line(source: &str, name: &str) -> Result<u32> {
    let mark = format!("// <- {name}");
    let (line, _) = (1..).zip(source.lines()).find(|(_, text)| text.ends_with(&mark)).context(mark)?;
    Ok(line)
}

/// Fails with every one of `problems`, so that one run shows them all.
pub fn ensure_none(problems: &[String]) -> Result<()> {
    ensure!(problems.is_empty(), "{} wrong:\n{}", problems.len(), problems.join("\n"));
    Ok(())
}

pub fn skip_unless(condition: bool, reason: &str) -> Result<()> {
    if condition { Ok(()) } else { Err(harness::Skip(reason.to_owned()).into()) }
}

pub fn skip_without_f64(device: &Device) -> Result<()> {
    skip_unless(device.info().capabilities().f64, "the device has no f64")
}

pub fn cuda_for_a_recent_gpu(kernel: ambidex::Kernel) -> Result<String> {
    use ambidex_language::{Target, Translation};
    Ok(Translation::new(kernel, false)?.emit(&Target::showcase(Dialect::Cuda)).text)
}
