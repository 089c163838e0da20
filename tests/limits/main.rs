//! Very large kernels: those within the limits run, from a small stack too, and those past them are refused.

#![recursion_limit = "512"]

#[macro_use]
#[allow(dead_code, reason = "only the suite needs all of it")]
#[path = "../suite/support"]
mod support {
    #[macro_use]
    pub mod harness;
    pub mod checks;
    pub mod child;
    pub mod heap;
}

mod depth;
mod size;

fn main() -> anyhow::Result<std::process::ExitCode> {
    support::harness::run(&[depth::CASES, size::CASES])
}
