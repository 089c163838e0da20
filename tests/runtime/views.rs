//! Parts of buffers and of pinned memory.

use crate::support::checks::{ensure_refused, ensure_same};
use crate::support::kernels::{add, blend};
use ambidex::prelude::*;
use anyhow::{Result, ensure};
use std::ops::Bound;

cases![
    every_form_of_range_picks_its_elements,
    kernels_see_views_at_any_offset,
    halves_of_a_split_work_together,
    bad_ranges_are_refused_by_number,
    swapped_handles_keep_their_memory,
];

const DIGITS: [u32; 10] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9];

fn every_form_of_range_picks_its_elements(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    let buffer = stream.upload(&DIGITS)?;
    let mut pinned = device.pinned::<u32>(10)?;
    pinned.write()?.copy_from_slice(&DIGITS);

    macro_rules! check {
        ($($range:expr),*) => {$(
            ensure!(buffer.slice($range)?.len() == DIGITS[$range].len());
            ensure_same(&stream.download(&buffer.slice($range)?)?, &DIGITS[$range])?;
            ensure_same(&pinned.slice($range)?.read()?, &DIGITS[$range])?;
        )*};
    }
    check!(.., 3.., ..4, 2..7, 2..=9, ..=0, 10.., (Bound::Excluded(1), Bound::Included(3)));

    ensure_same(&stream.download(&buffer.slice(2..9)?.slice(3..)?.slice(..2)?)?, &[5, 6])?;
    ensure_same(&pinned.slice(2..9)?.slice(3..5)?.read()?, &[5, 6])
}

#[kernel]
fn append_length(thread: Thread, from: &[u8], to: &mut [u8]) {
    let i = thread.index();
    to[i] = from[i] * 10 + to.len() as u8;
}

fn kernels_see_views_at_any_offset(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    let from = stream.upload(&[0_u8, 1, 2, 3, 4, 5, 6, 7])?;
    let mut to = device.zeros::<u8>(8)?;
    stream.launch(3, append_length(&from.slice(1..)?, &mut to.slice_mut(3..6)?))?;
    ensure_same(&stream.download(&to)?, &[0, 0, 0, 13, 23, 33, 0, 0])
}

fn halves_of_a_split_work_together(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    let mut buffer = stream.upload(&DIGITS)?;
    let (mut front, mut back) = buffer.split_at_mut(5)?;
    stream.launch(5, blend(&back, &mut front))?;
    stream.copy(&front.slice(..2)?, &mut back.slice_mut(3..)?)?;
    ensure_same(&stream.download(&buffer)?, &[5, 37, 69, 101, 133, 5, 6, 7, 5, 37])?;

    let mut pinned = device.pinned::<u32>(4)?;
    let (mut front, mut back) = pinned.split_at_mut(1)?;
    let mut guard = front.write()?;
    stream.copy(&buffer.slice(1..4)?, &mut back)?;
    guard[0] = back.read()?[2] + 1;
    drop(guard);
    ensure_same(&pinned.read()?, &[102, 37, 69, 101])
}

#[expect(clippy::reversed_empty_ranges)]
fn bad_ranges_are_refused_by_number(device: &Device) -> Result<()> {
    let (mut buffer, mut pinned) = (device.zeros::<u32>(10)?, device.pinned::<u32>(10)?);
    macro_rules! check {
        ($($memory:ident),*) => {$(
            ensure_refused($memory.slice(4..11), &[&11, &10])?;
            ensure_refused($memory.slice(12..), &[&12, &10])?;
            ensure_refused($memory.slice(7..3), &[&7, &3])?;
            ensure_refused($memory.slice(..=usize::MAX), &[&10])?;
            ensure_refused($memory.slice_mut(4..11), &[&11, &10])?;
            ensure_refused($memory.split_at_mut(11), &[&11, &10])?;
            // Within the allocation, but past the view.
            ensure_refused($memory.slice(2..7)?.slice(..6), &[&6, &5])?;
            ensure!($memory.split_at_mut(10)?.1.is_empty());
        )*};
    }
    check!(buffer, pinned);
    Ok(())
}

fn swapped_handles_keep_their_memory(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    let (mut long, mut short) = (stream.upload(&DIGITS)?, stream.upload(&[50_u32, 60])?);
    {
        let (mut a, mut b) = (long.slice_mut(7..)?, short.slice_mut(..)?);
        std::mem::swap(&mut a, &mut b);
        stream.launch(a.len(), add(&mut a, 1))?;
    }
    std::mem::swap(&mut long, &mut short);
    drop(short);
    ensure_same(&stream.download(&long)?, &[51, 61])
}
