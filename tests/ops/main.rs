//! The ready kernels against plain host code, on every device found. Tests are named as the runtime's are.

#[macro_use]
extern crate ambidex_test_support as support;

mod compaction;
mod faults;
mod graphs;
mod overflow;
mod reductions;
mod refusals;
mod scans;
mod small_devices;
mod sorts;

fn main() -> anyhow::Result<std::process::ExitCode> {
    support::harness::run_side_by_side(&[
        reductions::CASES,
        scans::CASES,
        compaction::CASES,
        sorts::CASES,
        overflow::CASES,
        graphs::CASES,
        refusals::CASES,
        faults::CASES,
        small_devices::CASES,
    ])
}
