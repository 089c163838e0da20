//! Views of the same bytes as another type.

use crate::support::checks::{ensure_refused, ensure_same};
use ambidex::prelude::*;
use anyhow::Result;

cases![read_and_write, elements_may_start_between_multiples_of_their_size, misfits_are_refused];

fn read_and_write(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    let mut words = stream.upload(&[0x0403_0201_u32, 0, 7])?;
    stream.fill(&mut words.slice_mut(1..2)?.cast_mut()?, 1.0_f32)?;
    ensure_same(&stream.download(&words)?, &[0x0403_0201, 1.0_f32.to_bits(), 7])?;
    ensure_same(&stream.download(&words.cast::<u8>()?.slice(1..4)?)?, &[2, 3, 4])?;
    ensure_same(&[words.slice(2..)?.offset(), words.slice(2..)?.cast::<u16>()?.offset()], &[2, 4])
}

#[kernel]
fn reverse(thread: Thread, pixels: &mut [[u8; 4]]) {
    let [a, b, c, d] = pixels[thread.index()];
    pixels[thread.index()] = [d, c, b, a];
}

fn elements_may_start_between_multiples_of_their_size(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    for (start, value) in (0..4).flat_map(|start| [(start, [1, 2, 3, 4]), (start, [1, 2, 1, 2])]) {
        let (mut bytes, mut expected) = (stream.upload(&[9_u8; 16])?, [9; 16]);
        let mut part = bytes.slice_mut(start..start + 12)?;
        let mut pixels = part.cast_mut::<[u8; 4]>()?;
        stream.fill(&mut pixels, value)?;
        stream.launch(2, reverse(&mut pixels))?;
        expected[start..start + 12].copy_from_slice(&value.repeat(3));
        expected[start..start + 8].reverse();
        ensure_same(&stream.download(&bytes)?, &expected)?;
    }
    Ok(())
}

fn misfits_are_refused(device: &Device) -> Result<()> {
    let bytes = device.zeros::<u8>(16)?;
    ensure_refused(bytes.slice(..6)?.cast::<u32>(), &[&"6 bytes", &"u32", &"size 4"])?;
    ensure_refused(bytes.slice(2..10)?.cast::<u32>(), &[&"offset 2", &"alignment 4"])
}
