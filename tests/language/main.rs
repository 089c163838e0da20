//! The kernel language's tests, run on every device found.
//!
//! Tests are named `opencl:0::parallel::...`, so cargo's filter picks a device, a module or a case.
//! `AMBIDEX_TEST_DEVICES=host,opencl` runs on those devices alone, and fails if one is absent.

#[macro_use]
extern crate ambidex_test_support;

#[macro_use]
mod support;

mod ambient;
mod arguments;
mod bindings;
mod capabilities;
mod checker;
mod closures;
mod compilers;
mod control;
mod crates;
mod emulation;
mod enums;
mod everyday;
mod faults;
mod hygiene;
mod indices;
mod iterators;
mod layout;
mod local_types;
mod masks;
mod order;
mod parallel;
mod pitfalls;
mod printing;
mod private_memory;
mod refusals;
mod reuse;
mod slices;
mod source;
mod twins;
mod values;
mod views;
mod whereabouts;

fn main() -> anyhow::Result<std::process::ExitCode> {
    if let Ok(selector) = std::env::var(printing::CHILD_DEVICE) {
        return printing::child(&selector);
    }
    support::harness::run_side_by_side(&[
        pitfalls::CASES,
        layout::CASES,
        values::CASES,
        bindings::CASES,
        control::CASES,
        slices::CASES,
        closures::CASES,
        iterators::CASES,
        everyday::CASES,
        local_types::CASES,
        enums::CASES,
        arguments::CASES,
        views::CASES,
        whereabouts::CASES,
        order::CASES,
        reuse::CASES,
        crates::CASES,
        hygiene::CASES,
        twins::CASES,
        ambient::CASES,
        private_memory::CASES,
        compilers::CASES,
        masks::CASES,
        faults::CASES,
        indices::CASES,
        refusals::CASES,
        capabilities::CASES,
        emulation::CASES,
        printing::CASES,
        source::CASES,
        parallel::positions::CASES,
        parallel::shared::CASES,
        parallel::barriers::CASES,
        parallel::atomics::CASES,
        parallel::locks::CASES,
        parallel::waits::CASES,
        parallel::subgroups::CASES,
        parallel::ragged::CASES,
        parallel::groups::CASES,
        parallel::divergence::CASES,
        parallel::faults::CASES,
        parallel::wide::CASES,
        parallel::matrices::CASES,
        parallel::group_matmul::CASES,
        checker::planted::CASES,
        checker::accepted::CASES,
    ])
}
