//! Every operator, cast and method of every number type, on every device found. Tests are named as the suite's are.

#[macro_use]
#[allow(dead_code, unused_macros, reason = "only the language's tests need all of it")]
#[path = "../language/support/mod.rs"]
mod support;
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
