//! Every method and operator of glam's and num-complex's types that kernels have, against the real crates.

#[macro_use]
extern crate ambidex_test_support as support;
#[macro_use]
mod table;

mod complex;
mod matrices;
mod vectors;

fn main() -> anyhow::Result<std::process::ExitCode> {
    support::harness::run_side_by_side(&[complex::CASES, vectors::CASES, matrices::CASES])
}
