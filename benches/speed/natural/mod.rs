//! What iterators, views and group operations cost over the plain forms.

mod softmax;
mod spmv;
mod stencil;

use crate::{Bench, timing::Times, timing::Turn};
use ambidex::prelude::*;
use anyhow::{Result, ensure};

pub const FIGURES: &[crate::Figure] =
    &[("iterator_spmv", spmv::time), ("array_stencil", stencil::time), ("group_softmax", softmax::time)];

const LAUNCHES: usize = 20;

type Side<'a> = &'a dyn Fn(&Stream, &mut Slice<f32>) -> ambidex::Result<()>;

/// Times two kernels of ours, each of which must write `expected`.
pub fn compare_forms(bench: &Bench, natural: Side, plain: Side, expected: &[f32]) -> Result<Times> {
    let stream = bench.device.stream()?;
    let time = |side: Side, turn: &mut Turn| {
        let mut out = bench.device.zeros(expected.len())?;
        stream.fill(&mut out, f32::NAN)?;
        stream.synchronize()?;
        turn.time(LAUNCHES, || {
            (0..LAUNCHES).try_for_each(|_| side(&stream, &mut out))?;
            Ok(stream.synchronize()?)
        })?;
        ensure!(!turn.checked || stream.download(&out)? == expected, "the results are wrong");
        Ok(())
    };
    bench.alternate(|turn| time(natural, turn), |turn| time(plain, turn))
}
