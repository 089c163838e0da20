//! Reductions of segments, rows and columns, and the sparse product.

use crate::support::checks::ensure_same;
use crate::support::ops::*;
use ambidex::ops::{Csr, Operator};
use ambidex::prelude::*;
use anyhow::{Context, Result};
use fastrand::Rng;

cases![
    segments_keep_their_order,
    floats_follow_from_the_segment_alone,
    rows_and_columns,
    sums_do_not_wrap,
    bad_offsets_are_faults,
    sparse_products,
];

/// Lists of lengths: none, empty ones, each side of every size of block, one for everything, and a power law.
fn layouts() -> Vec<Vec<usize>> {
    let (mut random, many) = (Rng::with_seed(1), if is_fast() { 100_000 } else { 600 });
    let skewed = (0..many).map(|_| (random.f64().powf(-1.0) as usize - 1).min(50 * many)).collect();
    let longest = if is_fast() { 2_200_000 } else { 34_000 };
    let mut all =
        vec![vec![], vec![0], vec![0, 0, 3, 0], lengths_around(&[32, 64, 1024, 1056, 2048]), vec![longest], skewed];
    // Among so many elements, the sizes of block that no segment has are passed over.
    all.extend(
        [31, 32, 1024].into_iter().filter(|_| is_fast()).map(|longest| [vec![7; 160_000], vec![longest]].concat()),
    );
    all
}

/// They leave elements over at both ends.
fn offsets_of(lengths: &[usize]) -> (Vec<u32>, usize) {
    let mut offsets = vec![3];
    lengths.iter().for_each(|&len| offsets.push(offsets[offsets.len() - 1] + len as u32));
    (offsets, lengths.iter().sum::<usize>() + 40)
}

fn each_segment<T, U>(offsets: &[u32], x: &[T], reduce: impl Fn(&[T]) -> U) -> Vec<U> {
    offsets.windows(2).map(|ends| reduce(&x[ends[0] as usize..ends[1] as usize])).collect()
}

fn composed<'a>(maps: impl IntoIterator<Item = &'a Affine<1>>) -> Affine<1> {
    maps.into_iter().fold(Compose.identity(), |earlier, &later| Compose.combine(earlier, later))
}

fn segments_keep_their_order(device: &Device) -> Result<()> {
    in_every_guise(device, |stream| {
        layouts().iter().try_for_each(|lengths| {
            let (offsets, len) = offsets_of(lengths);
            let maps = affine_maps::<1>(len);
            let (mut x, mut y) = (
                Framed::new(stream, &maps, 1, maps[0])?,
                Framed::new(stream, &vec![maps[1]; lengths.len()], 1, maps[0])?,
            );
            ops::reduce_segments(stream, &x.view()?, &stream.upload(&offsets)?, &mut y.view()?, Compose)?;
            ensure_same(&y.download(stream)?, &each_segment(&offsets, &maps, |maps| composed(maps))).context(len)
        })
    })
}

/// The documented order, written out.
fn sum_in_blocks(mut x: &[f32]) -> f32 {
    fn of_block(x: &[f32]) -> f32 {
        if x.len() == 1 { x[0] } else { x.chunks(x.len() / 32).map(of_block).fold(0.0, |sum, part| sum + part) }
    }
    let mut sum = 0.0;
    while let Some(block) = x.len().checked_ilog(32).and_then(|level| x.split_off(..32_usize.pow(level))) {
        sum += of_block(block);
    }
    sum
}

fn floats_follow_from_the_segment_alone(device: &Device) -> Result<()> {
    in_every_guise(device, |stream| {
        layouts().iter().try_for_each(|lengths| {
            let (offsets, len) = offsets_of(lengths);
            let (x, mut y) = (fractions::<f32>(len, 1), stream.device().zeros(lengths.len())?);
            ops::reduce_segments(stream, &stream.upload(&x)?, &stream.upload(&offsets)?, &mut y, ops::Sum)?;
            ensure_same(&stream.download(&y)?, &each_segment(&offsets, &x, sum_in_blocks)).context(len)
        })
    })
}

fn rows_and_columns(device: &Device) -> Result<()> {
    let stream = &device.stream()?;
    for (rows, columns) in [(0, 0), (0, 3), (3, 0), (1, 1), (31, 33), (32, 64), (2, 1100), (1100, 3)] {
        let (maps, filler) = (affine_maps::<1>(rows * columns), affine_maps::<1>(1)[0]);
        let mut x = Framed::new(stream, &maps, 1, filler)?;
        let mut y = Framed::new(stream, &vec![filler; rows], 1, filler)?;
        ops::reduce_rows(stream, &x.view()?, &mut y.view()?, Compose)?;
        let expected: Vec<_> = (0..rows).map(|row| composed(&maps[row * columns..][..columns])).collect();
        ensure_same(&y.download(stream)?, &expected).context(rows)?;

        let mut y = Framed::new(stream, &vec![filler; columns], 1, filler)?;
        ops::reduce_columns(stream, &x.view()?, &mut y.view()?, Compose)?;
        let expected: Vec<_> = (0..columns).map(|at| composed(maps.iter().skip(at).step_by(columns))).collect();
        ensure_same(&y.download(stream)?, &expected).context(columns)?;
    }
    Ok(())
}

fn sums_do_not_wrap(device: &Device) -> Result<()> {
    let (stream, mut y) = (&device.stream()?, device.zeros::<i32>(1)?);
    let there_and_back = stream.upload(&[[i32::MAX; 40], [-i32::MAX; 40], [1; 40]].concat())?;
    for reduce in [ops::reduce_rows, ops::reduce_columns] {
        reduce(stream, &there_and_back, &mut y, ops::Sum)?;
        ensure_same(&stream.download(&y)?, &[40])?;
        ensure_faults(stream, reduce(stream, &there_and_back.slice(..2)?, &mut y, ops::Sum), &[&"overflows"])?;
    }
    let (offsets, columns, values) =
        (stream.upload(&[0_u64, 2])?, stream.upload(&[0_u32, 1])?, stream.upload(&[3, -2])?);
    let matrix = Csr::new(&offsets, &columns, &values)?;
    ops::spmv(stream, matrix, &there_and_back, &mut y)?;
    ensure_same(&stream.download(&y)?, &[i32::MAX])?;
    ensure_faults(stream, ops::spmv(stream, matrix, &there_and_back.slice(39..)?, &mut y), &[&"overflows"])
}

fn bad_offsets_are_faults(device: &Device) -> Result<()> {
    in_every_guise(device, |stream| {
        let (x, mut y) = (stream.upload(&[1.0_f32; 2000])?, Framed::new(stream, &[0.0; 3], 2, 9.0)?);
        for (offsets, bad) in [([0, 1500, 40, 2000], 40), ([0, 9, 9, 2001], 2001), ([0, 0, 0, u32::MAX], u32::MAX)] {
            let call = ops::reduce_segments(stream, &x, &stream.upload(&offsets)?, &mut y.view()?, ops::Sum);
            ensure_faults(stream, call, &[&"offsets", &bad, &2000])?;
        }
        let (offsets, columns) = (stream.upload(&[0_u32, 1, 1, 2])?, stream.upload(&[0_u32, 2000])?);
        let call = ops::spmv(stream, Csr::new(&offsets, &columns, &x.slice(..2)?)?, &x, &mut y.view()?);
        ensure_faults(stream, call, &[&"column", &2000])?;
        y.download(stream).map(drop)
    })
}

fn sparse_products(device: &Device) -> Result<()> {
    in_every_guise(device, |stream| {
        layouts().iter().try_for_each(|lengths| {
            let (offsets, len) = offsets_of(lengths);
            let columns: Vec<_> = random::<u32>(len).into_iter().map(|column| column % 77).collect();
            let (values, x) = (fractions::<f32>(len, 1), fractions::<f32>(77, 2));
            let products: Vec<_> = values.iter().zip(&columns).map(|(value, &at)| value * x[at as usize]).collect();
            let parts = (stream.upload(&offsets)?, stream.upload(&columns)?, stream.upload(&values)?);
            let mut y = Framed::new(stream, &vec![f32::NAN; lengths.len()], 1, 9.0)?;
            ops::spmv(stream, Csr::new(&parts.0, &parts.1, &parts.2)?, &stream.upload(&x)?, &mut y.view()?)?;
            ensure_same(&y.download(stream)?, &each_segment(&offsets, &products, sum_in_blocks)).context(len)
        })
    })
}
