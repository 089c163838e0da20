//! Compaction by a predicate.

use crate::support::checks::ensure_same;
use crate::support::ops::*;
use ambidex::prelude::*;
use anyhow::{Context, Result};

cases![keeps_the_order];

const TILE: usize = 3840;

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct FirstBelow(u16);

#[device]
impl ops::Predicate<[u8; 3]> for FirstBelow {
    fn keeps(self, x: [u8; 3]) -> bool {
        u16::from(x[0]) < self.0
    }
}

fn keeps_the_order(device: &Device) -> Result<()> {
    in_every_guise(device, |stream| {
        let longest = if is_fast() { 600 * TILE } else { 3 * TILE };
        for (len, limit) in lengths_around(&[TILE, longest]).into_iter().zip([100, 256, 0, 7].into_iter().cycle()) {
            let values = random::<u8>(3 * len).as_chunks::<3>().0.to_vec();
            let mut y = Framed::new(stream, &vec![[1; 3]; len], 1, [2; 3])?;
            let count = ops::compact(stream, &stream.upload(&values)?, &mut y.view()?, FirstBelow(limit))?;
            let mut expected: Vec<_> = values.into_iter().filter(|x| u16::from(x[0]) < limit).collect();
            ensure_same(&[count], &[expected.len()]).context(len)?;
            expected.resize(len, [1; 3]);
            ensure_same(&y.download(stream)?, &expected).context(len)?;
        }
        Ok(())
    })
}
