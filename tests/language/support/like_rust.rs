//! Cases whose expected results come from rustc.

use super::{ensure_none, output};
use ambidex::prelude::*;
use anyhow::Result;

/// Read from a buffer, so that no compiler can work the results out ahead.
const INPUTS: [i32; 16] = [0, 1, 2, 3, 4, 5, 6, 7, 9, 12, 31, 100, -1, -2, -7, -100];

pub type Results = [i32; 24];

/// Lists a module's cases as `CASES`. Each is a `#[device] fn(i32) -> [i32; N]`, which must return in a kernel what
/// it returns when plain Rust calls it.
macro_rules! cases_like_rust {
    ($($name:ident),* $(,)?) => {
        pub const CASES: &[$crate::support::harness::Case] = &[$({
            use $crate::support::harness::{Body, Case};
            use $crate::support::like_rust::{Results, compare};

            #[kernel]
            fn call(thread: Thread, inputs: &[i32], out: &mut [Results]) {
                let results = $name(inputs[thread.index()]);
                out[thread.index()][..results.len()].copy_from_slice(&results);
            }

            Case {
                path: concat!(module_path!(), "::", stringify!($name)),
                body: Body::OnDevice(|device| {
                    compare(device, $name, |stream, inputs, out| stream.launch(inputs.len(), call(inputs, out)))
                }),
            }
        }),*];
    };
}

pub fn compare<const N: usize>(
    device: &Device,
    function: fn(i32) -> [i32; N],
    launch: fn(&Stream, &Slice<i32>, &mut Slice<Results>) -> ambidex::Result<()>,
) -> Result<()> {
    let expected = INPUTS.map(function);
    let actual = output(device, INPUTS.len(), |stream, out| launch(stream, &stream.upload(&INPUTS)?, out))?;
    let first_difference = |at: usize| {
        let row = (0..INPUTS.len()).find(|&row| actual[row][at] != expected[row][at])?;
        Some(format!("for {}, result {at} is {}, not {}", INPUTS[row], actual[row][at], expected[row][at]))
    };
    ensure_none(&(0..N).filter_map(first_difference).collect::<Vec<_>>())
}
