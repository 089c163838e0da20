//! Sixteen threads give 64 streams random work and check it, while kernels fault and memory runs out.
//!
//! `AMBIDEX_TEST_OPERATIONS` sets how much. It runs on every device, or on those in `AMBIDEX_TEST_DEVICES`.

#[macro_use]
extern crate ambidex_test_support as support;

mod bursts;
mod cell;
mod crowd;
mod memory;
mod scaling;

/// From this many on, times are long enough to be held to a limit.
const LONG_RUN: usize = 1_000_000;

fn operations() -> anyhow::Result<usize> {
    Ok(std::env::var("AMBIDEX_TEST_OPERATIONS").map_or(Ok(20_000), |count| count.parse())?)
}

#[global_allocator]
static ALLOCATOR: support::heap::Counting = support::heap::Counting;

fn main() -> anyhow::Result<std::process::ExitCode> {
    support::harness::run(&[crowd::CASES, scaling::CASES, bursts::CASES])
}
