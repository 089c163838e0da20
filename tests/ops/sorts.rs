//! Sorts, against the standard library's stable one.

use crate::support::checks::ensure_same;
use crate::support::ops::*;
use ambidex::prelude::*;
use anyhow::{Context, Result};
use std::cmp::Ordering;

cases![keys_of_32_bits, other_widths, floats_in_total_order, pairs_are_stable, fewer_bits];

const SERIAL_TILE: usize = 1 << 15;

/// Keys are compared by their bits, as a NaN equals nothing.
fn sorts<K: Scalar>(stream: &Stream, mut keys: Vec<K>, order: fn(&K, &K) -> Ordering) -> Result<()> {
    let mut ours = Framed::new(stream, &keys, keys.len() % 2 + 3, K::ONE)?;
    ops::sort(stream, &mut ours.view()?)?;
    keys.sort_by(order);
    ensure_same(bytemuck::cast_slice::<K, u8>(&ours.download(stream)?), bytemuck::cast_slice(&keys)).context(keys.len())
}

/// A subgroup operation is slow on a CPU that passes for a GPU.
fn longest(stream: &Stream) -> Option<usize> {
    let info = stream.device().info();
    match info.kind().is_gpu() {
        true => (info.compute_capability().is_some() && is_fast()).then_some(3_000_000),
        false => Some(SERIAL_TILE),
    }
}

fn keys_of_32_bits(device: &Device) -> Result<()> {
    in_every_guise(device, |stream| {
        let sizes: Vec<_> = [5632].into_iter().chain(longest(stream)).collect();
        lengths_around(&sizes).into_iter().try_for_each(|len| sorts(stream, random::<u32>(len), Ord::cmp))?;
        sorts(stream, [random::<i32>(999), vec![i32::MAX, i32::MIN, -1, 0]].concat(), Ord::cmp)?;
        sorts(stream, vec![u32::MAX; if is_fast() { 60_000 } else { 5640 }], Ord::cmp)
    })
}

fn other_widths(device: &Device) -> Result<()> {
    in_every_guise(device, |stream| {
        sorts(stream, random::<i64>(4097), Ord::cmp)?;
        sorts(stream, random::<u64>(77), Ord::cmp)?;
        sorts(stream, random::<i8>(777), Ord::cmp)
    })
}

fn floats_in_total_order(device: &Device) -> Result<()> {
    in_every_guise(device, |stream| {
        let odd = [f64::NAN, -f64::NAN, 0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, 0.0, 1e-310, -1.0];
        sorts(stream, [random(2000), odd.map(|x| x as f32).to_vec()].concat(), f32::total_cmp)?;
        sorts(stream, [random(200), odd.to_vec()].concat(), f64::total_cmp)?;
        sorts(stream, [random(200), odd.map(f16::from_f64).to_vec()].concat(), f16::total_cmp)
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
struct Payload {
    is_even: bool,
    origin: u32,
}

fn sorts_pairs<K: Scalar, R: Ord>(stream: &Stream, sort: ops::Sort, keys: &[K], rank: impl Fn(K) -> R) -> Result<()> {
    let values: Vec<_> = (0..keys.len() as u32).map(|origin| Payload { is_even: origin % 2 == 0, origin }).collect();
    let (mut our_keys, mut our_values) =
        (stream.upload(keys)?, Framed::new(stream, &values, 1, Payload { is_even: true, origin: 1 })?);
    sort.run_pairs(stream, &mut our_keys, &mut our_values.view()?)?;
    let mut pairs: Vec<_> = keys.iter().copied().zip(values).collect();
    pairs.sort_by_key(|&(key, _)| rank(key));
    let ours: Vec<_> = stream.download(&our_keys)?.into_iter().zip(our_values.download(stream)?).collect();
    ensure_same(&ours, &pairs).context(keys.len())
}

fn pairs_are_stable(device: &Device) -> Result<()> {
    in_every_guise(device, |stream| {
        for len in [0, 1, 5119, 5121].into_iter().chain(longest(stream).map(|len| len + 1)) {
            let keys: Vec<_> = random::<i32>(len).into_iter().map(|key| key & !0x7cfc_fcfc).collect();
            sorts_pairs(stream, ops::Sort::new(), &keys, |key| key)?;
        }
        sorts_pairs(
            stream,
            ops::Sort::new(),
            &random::<u64>(3073).into_iter().map(|key| (key % 50) << 30).collect::<Vec<_>>(),
            |key| key,
        )
    })
}

fn fewer_bits(device: &Device) -> Result<()> {
    in_every_guise(device, |stream| {
        let keys = random::<u32>(1500);
        sorts_pairs(stream, ops::Sort::new().bits(2..7), &random::<u32>(8300), |key| key >> 2 & 31)?;
        sorts_pairs(stream, ops::Sort::new().bits(0..3), &keys, |key| key % 8)?;
        sorts_pairs(stream, ops::Sort::new().bits(5..17), &keys, |key| key >> 5 & 0xfff)?;
        sorts_pairs(stream, ops::Sort::new().bits(9..9), &keys, |_| ())?;
        sorts_pairs(stream, ops::Sort::new().bits(12..32), &random::<i32>(1500), |key| key >> 12)
    })
}
