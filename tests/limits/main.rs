//! Very large kernels: those within the limits run, from a small stack too, and those past them are refused.

#![recursion_limit = "512"]
#![allow(
    clippy::eq_op,
    clippy::identity_op,
    clippy::manual_range_patterns,
    clippy::assign_op_pattern,
    reason = "a macro repeats each line for every number"
)]

#[macro_use]
extern crate ambidex_test_support as support;

mod depth;
mod size;

#[global_allocator]
static ALLOCATOR: support::heap::Counting = support::heap::Counting;

fn main() -> anyhow::Result<std::process::ExitCode> {
    support::harness::run(&[depth::CASES, size::CASES])
}
