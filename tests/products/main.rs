//! Matrix products and convolutions against plain host code, on every device found. Tests are named as the runtime's are.

#[macro_use]
extern crate ambidex_test_support as support;

mod convolution;
mod matmul;
mod overflow;

fn main() -> anyhow::Result<std::process::ExitCode> {
    support::harness::run_side_by_side(&[convolution::CASES, matmul::CASES, overflow::CASES])
}
