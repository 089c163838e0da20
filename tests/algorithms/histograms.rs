//! Histograms.

use crate::support::checks::ensure_same;
use crate::support::ops::*;
use ambidex::prelude::*;
use anyhow::{Context, Result};

cases![like_a_loop, faults];

fn like_a_loop(device: &Device) -> Result<()> {
    in_every_guise(device, |stream| {
        let longest = if is_fast() { 9_000_001 } else { 70_001 };
        for (len, bins) in [(0, 0), (0, 5), (7, 3), (8192, 1), (8205, 4096), (9000, 4097), (longest, 1000)] {
            let (values, mut expected) = (random::<u32>(len), vec![0_u64; bins]);
            values.iter().for_each(|&x| expected[x as usize % bins] += 1);
            let (mut x, mut counts) =
                (Framed::new(stream, &values, len % 2, 0)?, Framed::new(stream, &vec![5; bins], 1, 9)?);
            ops::histogram(stream, &x.view()?, &mut counts.view()?, device_fn!(|x: u32| x as usize % bins))?;
            ensure_same(&counts.download(stream)?, &expected).context(len)?;
        }
        Ok(())
    })
}

fn faults(device: &Device) -> Result<()> {
    in_every_guise(device, |stream| {
        let mut counts = Framed::new(stream, &[0_u8; 3], 2, 9)?;
        let mut view = counts.view()?;
        let mut count = |len, bin: i32| ops::histogram(stream, 0..len, &mut view, device_fn!(|_: usize| bin));
        ensure_faults(stream, count(9, 3), &[&"bin", &3, &"`counts`"])?;
        ensure_faults(stream, count(9, -1), &[&"bin", &-1, &3])?;
        ensure_faults(stream, count(256, 1), &[&"overflows", &256])?;
        count(255, 2)?;
        ensure_same(&counts.download(stream)?, &[0, 0, 255])
    })
}
