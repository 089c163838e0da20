//! An operator that faults ends the launch, and leaves only valid values behind.

use crate::support::checks::expect_fault;
use crate::support::ops::in_every_guise;
use ambidex::prelude::*;
use anyhow::{Result, ensure};

cases![in_an_operator];

const LEN: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(u32)]
enum Mood {
    Calm,
    Cross,
}

#[derive(Clone, Copy, Element)]
struct Fussy;

#[device]
impl ops::Operator<Mood> for Fussy {
    fn identity(self) -> Mood {
        Mood::Calm
    }

    fn combine(self, earlier: Mood, later: Mood) -> Mood {
        assert!(later != Mood::Cross, "too cross");
        if earlier == Mood::Calm { later } else { earlier }
    }
}

fn in_an_operator(device: &Device) -> Result<()> {
    in_every_guise(device, |stream| {
        let mut moods = vec![Mood::Calm; LEN];
        moods[3] = Mood::Cross;
        let (x, mut y) = (stream.upload(&moods)?, stream.device().zeros(LEN)?);
        for is_scan in [false, true] {
            // The pool hands this to the operation for its scratch.
            drop(stream.upload(&[0xdead_u32; 64])?);
            match is_scan {
                false => ops::reduce_into(stream, &x, &mut y.slice_mut(..1)?, Fussy)?,
                true => ops::inclusive_scan(stream, &x, &mut y, Fussy)?,
            }
            ensure!(expect_fault(stream.synchronize())?.message() == "too cross");
            stream.device().clear_fault()?;
            let moods = stream.download(&y)?;
            // SAFETY: a mood is a `u32`, and reading it as one is how an invalid one can be seen.
            let words = unsafe { std::slice::from_raw_parts(moods.as_ptr().cast::<u32>(), LEN) };
            ensure!(words.iter().all(|&word| word <= 1), "the output has invalid values");
        }
        Ok(())
    })
}
