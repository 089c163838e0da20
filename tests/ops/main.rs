//! The ready kernels against plain host code, on every device found. Tests are named as the suite's are.

#[macro_use]
#[allow(dead_code, reason = "it is shared with the products' tests")]
mod support;

mod compaction;
mod faults;
mod graphs;
mod overflow;
mod reductions;
mod refusals;
mod scans;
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
    ])
}
