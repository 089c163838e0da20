//! Fills, with elements that drivers have a call for and elements that they do not.

use crate::support::{checks::ensure_same, harness::Skip, is_light};
use ambidex::backend::KernelForm;
use ambidex::prelude::*;
use anyhow::{Result, ensure};
use std::fmt::Debug;

cases![scalars, odd_sizes, padded_structs, far_into_a_buffer];

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
struct Gapped {
    small: u8,
    large: u64,
    flag: bool,
}

/// Four bytes, as a driver's pattern is, but one of them is padding.
#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
struct Short {
    wide: u16,
    narrow: u8,
}

/// Fills each kind of memory with `outer`, then all but its ends with `inner`.
fn check<T: Element + PartialEq + Debug>(device: &Device, outer: T, inner: T) -> Result<()> {
    let stream = device.stream()?;
    for len in [1, 2, 3, 64, 1001, (3 << 20) / size_of::<T>() / 16 + 1] {
        let mut expected = vec![outer; len + 2];
        expected[1..=len].fill(inner);

        let (mut buffer, mut pinned) = (device.zeros::<T>(len + 2)?, device.pinned::<T>(len + 2)?);
        stream.fill(&mut buffer, outer)?;
        stream.fill(&mut buffer.slice_mut(1..=len)?, inner)?;
        ensure_same(&stream.download(&buffer)?, &expected)?;

        stream.fill(&mut pinned, outer)?;
        stream.fill(&mut pinned.slice_mut(1..=len)?, inner)?;
        ensure_same(&pinned.read()?, &expected)?;

        let mut plain = vec![outer; len + 2];
        stream.fill(&mut plain[1..=len], inner)?;
        ensure_same(&plain, &expected)?;
    }
    Ok(())
}

fn scalars(device: &Device) -> Result<()> {
    check(device, 1_u8, 0xfe)?;
    check(device, true, false)?;
    check(device, -2_i16, 0x0102)?;
    check(device, ambidex::half::f16::ONE, ambidex::half::f16::MIN)?;
    check(device, 0x0101_0101_u32, 0x0102_0304)?;
    check(device, -1.5_f32, 0.0)?;
    check(device, 0x0102_0304_0102_0304_u64, 0x0102_0304_0506_0708)?;
    check(device, f64::MAX, 0.1)
}

fn odd_sizes(device: &Device) -> Result<()> {
    check(device, [7_u8; 3], [1, 2, 3])?;
    // These are as wide as a driver's pattern, but not as aligned.
    check(device, [1_u8, 2, 1, 2, 1, 2], [3, 4, 5, 3, 4, 5])?;
    check(device, [1_u8, 2, 3, 4], [5, 6, 5, 6])?;
    check(device, [1.0_f32, 2.0, 3.0], [0.0, 0.0, 4.0])?;
    check(device, [9_u16; 1031], std::array::from_fn(|i| i as u16))
}

fn padded_structs(device: &Device) -> Result<()> {
    check(device, Gapped { small: 1, large: u64::MAX, flag: true }, Gapped { small: 0, large: 1 << 40, flag: false })?;
    check(device, Short { wide: 0x0101, narrow: 1 }, Short { wide: 0x0203, narrow: 4 })
}

/// Fills at and across each place where a count of 32 bits runs out.
fn far_into_a_buffer(device: &Device) -> Result<()> {
    let info = device.info();
    ensure!(info.form() != KernelForm::Native && !is_light(), Skip("it tests a driver, with gigabytes".into()));
    let room = if info.kind().is_gpu() { info.limits().buffer_bytes } else { info.limits().buffer_bytes.min(2 << 30) };
    let edges: Vec<usize> = (30..=34).map(|power| 1 << power).filter(|edge| edge + 64 <= room).collect();
    let len = edges.last().ok_or_else(|| Skip("it needs a buffer of over 1 GiB".into()))? + 64;
    let (stream, mut buffer) = (device.stream()?, device.zeros::<u8>(len)?);
    for (margin, value) in [(4, 1), (3, 2)] {
        stream.fill(&mut buffer.slice_mut(margin..)?, value)?;
        ensure_same(&stream.download(&buffer.slice(2..5)?)?, &[0, if margin == 3 { value } else { 0 }, value])?;
        for &edge in &edges {
            ensure_same(&stream.download(&buffer.slice(edge - 64..edge + 64)?)?, &[value; 128])?;
            let mut expected = [value; 128];
            for (range, value) in [(64 - margin..64 + margin, 7), (80 + margin..96, 8)] {
                stream.fill(&mut buffer.slice_mut(edge - 64 + range.start..edge - 64 + range.end)?, value)?;
                expected[range].fill(value);
            }
            ensure_same(&stream.download(&buffer.slice(edge - 64..edge + 64)?)?, &expected)?;
        }
    }
    Ok(())
}
