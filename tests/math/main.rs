//! `ambidex::math` and `ambidex::random`, on every device found. Tests are named as the runtime's are.

#[macro_use]
extern crate ambidex_test_support as support;

mod accuracy;
mod distributions;
mod functions;
mod generator;
mod same_bits;

fn main() -> anyhow::Result<std::process::ExitCode> {
    support::harness::run_side_by_side(&[accuracy::CASES, same_bits::CASES, generator::CASES, distributions::CASES])
}
