//! Matrix products and convolutions against plain host code, on every device found. Tests are named as the runtime's are.

#[macro_use]
extern crate ambidex_test_support as support;

mod convolution;
mod inference;
mod matmul;
mod overflow;
mod plans;

fn main() -> anyhow::Result<std::process::ExitCode> {
    plans::watch()?;
    support::harness::run_side_by_side(&[convolution::CASES, matmul::CASES, inference::CASES, overflow::CASES])
}
