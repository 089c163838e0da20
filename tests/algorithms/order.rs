//! Descending sorts, `argsort`, `top_k` and `lower_bound`.

use crate::support::checks::ensure_same;
use crate::support::ops::*;
use ambidex::ops::Sort;
use ambidex::prelude::*;
use anyhow::{Context, Result};
use std::cmp::Ordering;

cases![argsorts_are_stable, the_greatest, the_greatest_of_other_widths, lower_bounds];

/// Every kind of float, and many that are equal.
fn odd_floats(len: usize) -> Vec<f32> {
    let odd = [f32::NAN, -f32::NAN, 0.0, -0.0, f32::INFINITY, f32::NEG_INFINITY, 1e-40, 1.0];
    random::<u32>(len).into_iter().map(|bits| *odd.get(bits as usize % 16).unwrap_or(&f32::from_bits(bits))).collect()
}

fn positions<K>(keys: &[K], order: impl Fn(&K, &K) -> Ordering) -> Vec<u32> {
    let mut indices: Vec<_> = (0..keys.len() as u32).collect();
    indices.sort_by(|&a, &b| order(&keys[a as usize], &keys[b as usize]));
    indices
}

fn argsorts_are_stable(device: &Device) -> Result<()> {
    in_every_guise(device, |stream| {
        for len in [0, 1, 300, 4100] {
            let keys = odd_floats(len);
            let (ours, mut indices) = (stream.upload(&keys)?, Framed::new(stream, &vec![7; len], 1, 9)?);
            ops::argsort(stream, &ours, &mut indices.view()?)?;
            ensure_same(&indices.download(stream)?, &positions(&keys, f32::total_cmp)).context(len)?;
            Sort::new().descending().argsort(stream, &ours, &mut indices.view()?)?;
            ensure_same(&indices.download(stream)?, &positions(&keys, |a, b| b.total_cmp(a))).context(len)?;
            ensure_same(&stream.download(&ours.cast::<u32>()?)?, bytemuck::cast_slice(&keys))?;
        }
        let (keys, mut indices) = (random::<i32>(4100), stream.device().zeros(4100)?);
        Sort::new().bits(27..32).descending().argsort(stream, &stream.upload(&keys)?, &mut indices)?;
        ensure_same(&stream.download(&indices)?, &positions(&keys, |a, b| (b >> 27).cmp(&(a >> 27))))
    })
}

fn finds<K: Scalar>(stream: &Stream, keys: &[K], counts: &[usize], order: fn(&K, &K) -> Ordering) -> Result<()> {
    let (all, mut ours) = (positions(keys, |a, b| order(b, a)), Framed::new(stream, keys, 1, K::MAX)?);
    counts.iter().try_for_each(|&count| {
        let mut values = Framed::new(stream, &vec![K::ONE; count], 1, K::MIN)?;
        let mut indices = Framed::new(stream, &vec![7; count], 1, 9)?;
        ops::top_k(stream, &ours.view()?, &mut values.view()?, &mut indices.view()?)?;
        ensure_same(&indices.download(stream)?, &all[..count]).context(format!("{count} of {}", keys.len()))?;
        let expected: Vec<_> = all[..count].iter().map(|&at| keys[at as usize]).collect();
        ensure_same(bytemuck::cast_slice::<K, u8>(&values.download(stream)?), bytemuck::cast_slice(&expected))
    })
}

fn the_greatest(device: &Device) -> Result<()> {
    in_every_guise(device, |stream| {
        let longest = if is_fast() && stream.device().info().compute_capability().is_some() { 5_000_001 } else { 9000 };
        finds(stream, &[], &[0], f32::total_cmp)?;
        finds(stream, &odd_floats(700), &[0, 1, 300, 700], f32::total_cmp)?;
        finds(stream, &fractions::<f32>(longest, 1), &[1, 8, 100], f32::total_cmp)?;
        finds(stream, &odd_floats(longest), &[7], f32::total_cmp)?;
        let few_kinds = random::<u32>(longest).into_iter().map(|bits| bits % (longest as u32 / 5));
        finds(stream, &few_kinds.collect::<Vec<_>>(), &[3, 8], Ord::cmp)?;
        finds(stream, &vec![i32::MIN; longest], &[5], Ord::cmp)?;
        finds(stream, &(0..longest as u32).collect::<Vec<_>>(), &[9], Ord::cmp)
    })
}

fn the_greatest_of_other_widths(device: &Device) -> Result<()> {
    let stream = &device.stream()?;
    finds(stream, &random::<i8>(9000), &[1, 77], Ord::cmp)?;
    finds(stream, &random::<f64>(9000), &[3, 77, 4000], f64::total_cmp)
}

fn lower_bounds(device: &Device) -> Result<()> {
    let stream = &device.stream()?;
    for len in [0, 1, 2, 1000] {
        let (mut sorted, needles) = (odd_floats(len), [odd_floats(len), odd_floats(300)].concat());
        sorted.sort_by(f32::total_cmp);
        let mut at = Framed::new(stream, &vec![7_usize; needles.len()], 1, 9)?;
        ops::lower_bound(
            stream,
            &Framed::new(stream, &sorted, 1, 5.0)?.view()?,
            &stream.upload(&needles)?,
            &mut at.view()?,
        )?;
        let count_less =
            |needle: &f32| sorted.iter().filter(|&key| key != needle && key.total_cmp(needle).is_lt()).count();
        ensure_same(&at.download(stream)?, &needles.iter().map(count_less).collect::<Vec<_>>()).context(len)?;
    }
    let (sorted, mut at) = (stream.upload(&[i16::MIN, -1, 0, 0, 5])?, device.zeros::<u32>(5)?);
    ops::lower_bound(stream, &sorted, &stream.upload(&[i16::MIN, -2, 0, 1, i16::MAX])?, &mut at)?;
    ensure_same(&stream.download(&at)?, &[0, 1, 2, 4, 5])
}
