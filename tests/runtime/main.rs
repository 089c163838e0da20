//! The tests of the runtime, run on every device found.
//!
//! A module lists its cases with `cases!`, and is listed in `main`. Tests are named `opencl:0::ordering::...`, so
//! cargo's filter picks a device, a module or a case.
//!
//! | Variable | Effect |
//! |---|---|
//! | `AMBIDEX_TEST_DEVICES=host,opencl` | runs on these alone, and fails if one is absent |
//! | `AMBIDEX_TEST_LIGHT=1` | shrinks counts and sizes, for sanitizers and simulators |
//! | `AMBIDEX_TEST_SEED=N` | runs the `model` case on this seed alone |
//! | `AMBIDEX_TEST_CUDA_INCLUDE=DIR` | the CUDA toolkit's include folder, for the cases that need its headers |

#[macro_use]
extern crate ambidex_test_support;

mod support;

mod allocation;
mod bounds;
#[cfg(unix)]
mod cache_folder;
mod caching;
mod casts;
mod compile_errors;
mod copies;
mod drivers;
mod events;
mod failures;
mod faults;
mod fills;
mod futures;
mod graphs;
mod grids;
mod host_access;
#[cfg(any(feature = "cuda", feature = "opencl"))]
mod interop;
mod language;
mod libraries;
mod model;
mod ordering;
mod ownership;
mod peers;
#[cfg(unix)]
mod pipes;
mod placement;
mod raw;
mod rows;
mod selectors;
mod steps;
mod tables;
mod trace_files;
mod traces;
mod views;
mod waits;

#[global_allocator]
static ALLOCATOR: support::heap::Counting = support::heap::Counting;

fn main() -> anyhow::Result<std::process::ExitCode> {
    support::harness::run(&[
        selectors::CASES,
        drivers::CASES,
        libraries::CASES,
        #[cfg(unix)]
        cache_folder::CASES,
        allocation::CASES,
        views::CASES,
        copies::CASES,
        rows::CASES,
        peers::CASES,
        casts::CASES,
        fills::CASES,
        grids::CASES,
        language::CASES,
        raw::compilers::CASES,
        raw::choices::CASES,
        raw::launches::CASES,
        raw::arguments::CASES,
        raw::sources::CASES,
        raw::includes::CASES,
        raw::cuda::CASES,
        raw::host_code::CASES,
        compile_errors::CASES,
        caching::CASES,
        events::CASES,
        ordering::CASES,
        host_access::CASES,
        waits::CASES,
        futures::CASES,
        graphs::CASES,
        steps::CASES,
        tables::CASES,
        #[cfg(any(feature = "cuda", feature = "opencl"))]
        interop::CASES,
        model::CASES,
        ownership::CASES,
        faults::CASES,
        bounds::CASES,
        failures::CASES,
        placement::CASES,
        traces::CASES,
        trace_files::CASES,
        #[cfg(unix)]
        pipes::CASES,
    ])
}
