//! Matrix products and convolutions against plain host code, on every device found. Tests are named as the suite's are.

#[macro_use]
#[allow(dead_code, reason = "it is shared with the other ready kernels' tests")]
#[path = "../ops/support.rs"]
mod support;

mod convolution;
mod matmul;
mod overflow;

fn main() -> anyhow::Result<std::process::ExitCode> {
    support::harness::run_side_by_side(&[convolution::CASES, matmul::CASES, overflow::CASES])
}
