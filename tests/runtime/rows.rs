//! Pitched copies.

use crate::support::checks::{ensure_all, ensure_refused, ensure_same};
use crate::support::harness::Skip;
use crate::support::slow::slow_streams;
use crate::support::{is_light, scaled};
use ambidex::prelude::*;
use anyhow::{Context, Result, ensure};

cases![
    between_every_two_places,
    within_one_buffer,
    gaps_stay_zero_and_work_stays_in_order,
    the_last_row_may_end_its_allocation,
    many_rows,
    past_4_gib,
    bad_shapes
];

const LEN: usize = 60;

enum Place {
    Plain(Vec<[u8; 3]>),
    Device(Stream, Buffer<[u8; 3]>),
    Pinned(Pinned<[u8; 3]>),
}

fn values(tag: u8) -> Vec<[u8; 3]> {
    (0..LEN as u8).map(|at| [tag, at, !at]).collect()
}

/// Plain memory, and then a buffer and pinned memory of each device.
fn place(devices: [&Device; 2], number: usize, tag: u8) -> Result<Place> {
    let stream = devices[number / 3].stream()?;
    Ok(match number {
        0 => Place::Plain(values(tag)),
        1 | 3 => Place::Device(stream.device().stream()?, stream.upload(&values(tag))?),
        _ => {
            let mut pinned = stream.device().pinned(LEN)?;
            stream.copy(&values(tag), &mut pinned)?;
            Place::Pinned(pinned)
        }
    })
}

fn between_every_two_places(device: &Device) -> Result<()> {
    let (stream, other) = (device.stream()?, Device::open("host")?);
    let pairs = (0..5).flat_map(|from| (0..5).map(move |to| [from, to]));
    for [from, to] in pairs.filter(|pair| pair == &[0, 0] || pair.iter().any(|place| [1, 2].contains(place))) {
        // The source's last row ends with it, and its rows wrap around its pitch.
        for (from_pitch, to_pitch, [width, height]) in
            [(13, 7, [6, 5]), (4, 9, [4, 3]), (5, 5, [5, 2]), (99, 3, [3, 1]), (8, 8, [0, 4])]
        {
            let (source, mut target) = (place([device, &other], from, 1)?, place([device, &other], to, 2)?);
            macro_rules! copy {
                ($from:expr) => {
                    match &mut target {
                        Place::Plain(to) => stream.copy_2d($from, from_pitch, &mut to[3..], to_pitch, [width, height]),
                        Place::Device(_, to) => {
                            stream.copy_2d($from, from_pitch, &mut to.slice_mut(3..)?, to_pitch, [width, height])
                        }
                        Place::Pinned(to) => {
                            stream.copy_2d($from, from_pitch, &mut to.slice_mut(3..)?, to_pitch, [width, height])
                        }
                    }
                };
            }
            match &source {
                Place::Plain(from) => copy!(&from[2..]),
                Place::Device(_, from) => copy!(&from.slice(2..)?),
                Place::Pinned(from) => copy!(&from.slice(2..)?),
            }?;
            let mut expected = values(2);
            for (x, y) in (0..width).flat_map(|x| (0..height).map(move |y| (x, y))) {
                expected[3 + y * to_pitch + x] = values(1)[2 + y * from_pitch + x];
            }
            let actual = match target {
                Place::Plain(values) => values,
                Place::Device(stream, buffer) => stream.download(&buffer)?,
                Place::Pinned(pinned) => pinned.read()?.to_vec(),
            };
            ensure_same(&actual, &expected).with_context(|| format!("from {from} to {to}, {width} wide"))?;
        }
    }
    Ok(())
}

fn within_one_buffer(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    let mut buffer = stream.upload(&[1_u16, 2, 3, 4, 5, 0, 0, 0, 0, 0, 0])?;
    let (from, mut to) = buffer.split_at_mut(5)?;
    stream.copy_2d(&from, 3, &mut to, 4, [2, 2])?;
    ensure_same(&stream.download(&buffer)?, &[1, 2, 3, 4, 5, 1, 2, 0, 0, 4, 5])
}

fn gaps_stay_zero_and_work_stays_in_order(device: &Device) -> Result<()> {
    let [writer, copier, reader] = slow_streams(device)?;
    drop(copier.upload(&[9_u32; 6])?);
    let (mut to, mut from) = (device.zeros::<u32>(6)?, device.zeros::<u32>(4)?);
    writer.write_slowly(&mut from, 3)?;
    copier.copy_2d(&from, 2, &mut to, 3, [2, 2])?;
    writer.fill(&mut from, 4)?;
    ensure_same(&reader.download(&to)?, &[3, 3, 0, 3, 3, 0])
}

fn the_last_row_may_end_its_allocation(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    for (pitch, height) in [(100, 3), (100, 2), (7, 5)] {
        let (mut image, mut seen) = (device.zeros::<u8>(256)?, device.pinned::<u8>(2 * height)?);
        let (rows, start) = (Vec::from_iter(1..=2 * height as u8), 256 - 2 - (height - 1) * pitch);
        stream.copy_2d(&rows, 2, &mut image.slice_mut(start..)?, pitch, [2, height])?;
        stream.copy_2d(&image.slice(start..)?, pitch, &mut seen, 2, [2, height])?;
        ensure_same(&seen.read()?, &rows)?;
        ensure_same(&stream.download(&image)?[254..], &rows[rows.len() - 2..])?;
    }
    Ok(())
}

fn many_rows(device: &Device) -> Result<()> {
    let (stream, height) = (device.stream()?, scaled(1 << 20) + 70_000);
    let pairs = stream.upload(&(0..2 * height as u32).collect::<Vec<_>>())?;
    let (mut evens, mut odds) = (device.zeros::<u32>(height)?, device.pinned::<u32>(height)?);
    stream.copy_2d(&pairs, 2, &mut evens, 1, [1, height])?;
    stream.copy_2d(&pairs.slice(1..)?, 2, &mut odds, 1, [1, height])?;
    let from = |first| (first..2 * height as u32).step_by(2).collect::<Vec<_>>();
    ensure_same(&stream.download(&evens)?, &from(0))?;
    ensure_same(&odds.read()?, &from(1))
}

/// Drivers have been seen to count in 32 bits.
fn past_4_gib(device: &Device) -> Result<()> {
    const GIB: usize = 1 << 30;
    if is_light() || !device.info().kind().is_gpu() || device.info().limits().buffer_bytes < 12 * GIB {
        return Err(Skip("it needs a GPU with room for two buffers of 6 GiB".into()).into());
    }
    let (stream, mut far, mut pinned) = (device.stream()?, device.zeros::<u8>(6 * GIB)?, device.pinned::<u8>(6)?);
    let shapes = [(0, GIB + 1, 6, 10), (5 * GIB + 3, 9, 6, 20), (7, 5 * GIB, 2, 30), (5 * GIB + 2, 2, 6, 40)];
    for (start, pitch, height, tag) in shapes {
        let rows: Vec<_> = (tag..).take(height).collect();
        stream.copy_2d(&rows, 1, &mut far.slice_mut(start..)?, pitch, [1, height])?;
        for (row, &value) in rows.iter().enumerate() {
            ensure_all(&stream.download(&far.slice(start + row * pitch..)?.slice(..1)?)?, value)?;
        }
        stream.copy_2d(&far.slice(start..)?, pitch, &mut pinned, 1, [1, height])?;
        ensure_same(&pinned.read()?[..height], &rows)?;
    }
    // The gaps have what they had, and rows with none between them may be as far.
    ensure_same(&stream.download(&far.slice(5 * GIB + 2..5 * GIB + 6)?)?, &[40, 20, 41, 15])?;
    stream.copy(&[1, 2, 3, 4, 5, 6], &mut pinned)?;
    stream.copy_2d(&pinned, 2, &mut far.slice_mut(5 * GIB..)?, 1, [1, 3])?;
    stream.copy_2d(&far.slice(5 * GIB..)?, 1, &mut pinned.slice_mut(1..)?, 2, [1, 3])?;
    ensure_same(&stream.download(&far.slice(5 * GIB..5 * GIB + 4)?)?, &[1, 3, 5, 20])?;
    ensure_same(&pinned.read()?, &[1, 1, 3, 3, 5, 5])?;

    let mut copy = device.zeros::<u8>(6 * GIB)?;
    let graph = stream.capture(|stream| stream.fill(&mut far, 7).and_then(|()| stream.copy(&far, &mut copy)))?;
    ensure!(format!("{graph:?}").contains("native: true") == device.info().id().starts_with("cuda"), "{graph:?}");
    stream.replay(&graph)?;
    stream.copy_2d(&copy.slice(GIB - 1..)?, GIB, &mut pinned, 1, [1, 6])?;
    ensure_all(&pinned.read()?, 7)
}

fn bad_shapes(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    let (from, mut to) = (stream.upload(&[1_u32; 11])?, stream.upload(&[2_u32; 14])?);
    ensure_refused(stream.copy_2d(&from, 2, &mut to, 5, [3, 2]), &[&"source's pitch", &2, &3])?;
    ensure_refused(stream.copy_2d(&from, 4, &mut to, 6, [3, 3]), &[&"destination", &15, &14])?;
    ensure_refused(stream.copy_2d(&from, 5, &mut to, 5, [2, 3]), &[&"source", &12, &11])?;
    ensure_refused(stream.copy_2d(&from, usize::MAX, &mut to, 1, [1, usize::MAX]), &[&"source"])?;
    ensure_all(&stream.download(&to)?, 2)
}
