//! Fourier transforms against `rustfft`, and against the host's bits, on every device found.

#[macro_use]
extern crate ambidex_test_support as support;

mod accuracy;
mod bits;
mod calls;
mod reference;
mod refusals;
mod transforms;

fn main() -> anyhow::Result<std::process::ExitCode> {
    support::harness::run_side_by_side(&[accuracy::CASES, bits::CASES, calls::CASES, refusals::CASES])
}
