//! Closures and the algorithms, against plain host code, on every device found. Tests are named as the runtime's are.

#[macro_use]
extern crate ambidex_test_support as support;

mod closures;
mod graphs;
mod histograms;
mod moves;
mod order;
mod refusals;
mod runs;
mod segments;

fn main() -> anyhow::Result<std::process::ExitCode> {
    support::harness::run_side_by_side(&[
        closures::CASES,
        moves::CASES,
        histograms::CASES,
        segments::CASES,
        runs::CASES,
        order::CASES,
        graphs::CASES,
        refusals::CASES,
    ])
}
