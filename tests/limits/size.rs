//! Helpers that each call the last twice.

use crate::support::checks::{ensure_refused, ensure_same};
use crate::support::heap;
use ambidex::prelude::*;
use anyhow::{Result, ensure};
use seq_macro::seq;

cases![a_large_kernel_has_every_call, one_past_the_limit_is_refused_in_little_memory];

struct Twice<const N: usize>;

#[device]
impl Twice<0> {
    fn apply(x: u32, is_wanted: bool) -> u32 {
        if is_wanted { x.wrapping_mul(3) ^ 1 } else { x }
    }
}

seq!(N in 1..=30 {
    #[device]
    impl Twice<N> {
        fn apply(x: u32, is_wanted: bool) -> u32 {
            if is_wanted { Twice::<{ N - 1 }>::apply(Twice::<{ N - 1 }>::apply(x, true), true) } else { x }
        }
    }
});

fn a_large_kernel_has_every_call(device: &Device) -> Result<()> {
    #[kernel]
    fn large(x: &mut [u32]) {
        x[0] = Twice::<30>::apply(Twice::<12>::apply(x[0], true), false);
    }
    let stream = device.stream()?;
    let mut x = stream.upload(&[5])?;
    stream.launch(1, large(&mut x))?;
    ensure_same(&stream.download(&x)?, &[Twice::<12>::apply(5, true)])
}

fn one_past_the_limit_is_refused_in_little_memory(device: &Device) -> Result<()> {
    #[kernel]
    fn huge(x: &mut [u32]) {
        x[0] = Twice::<30>::apply(x[0], true);
    }
    let (prepared, bytes) = heap::peak_during(|| device.prepare(huge::kernel()));
    ensure!(bytes < 64 << 20, "the refusal took {bytes} bytes");
    ensure_refused(prepared, &[&"huge", &file!(), &1_000_000])
}
