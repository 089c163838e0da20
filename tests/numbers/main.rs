//! Every operator, cast and method of every number type, on every device found. Tests are named as the runtime's are.

#[macro_use]
extern crate ambidex_test_support as support;
#[macro_use]
mod table;

mod bounds;
mod edges;
mod floats;
mod integers;
mod outcome;

fn main() -> anyhow::Result<std::process::ExitCode> {
    support::harness::run_side_by_side(&[integers::CASES, floats::CASES, bounds::CASES])
}
