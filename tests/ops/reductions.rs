//! Fill, map and the reductions.

use crate::support::checks::{ensure_all, ensure_same};
use crate::support::ops::*;
use ambidex::ops::Operator;
use ambidex::prelude::*;
use anyhow::{Context, Result, ensure};

cases![
    fill_and_map,
    integer_sums,
    float_sums,
    halves_are_summed_in_f32,
    extremes,
    extremes_of_odd_floats,
    own_operator,
    past_four_billion
];

const TILE: usize = 8192;

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Above(u16);

#[device]
impl ops::Map<u16, bool> for Above {
    fn apply(self, x: u16) -> bool {
        x > self.0
    }
}

fn fill_and_map(device: &Device) -> Result<()> {
    let stream = &device.stream()?;
    for len in [0, 1, 1025] {
        let (values, mut y) = (random::<u16>(len), Framed::new(stream, &vec![false; len], 3, true)?);
        ops::map(stream, &stream.upload(&values)?, &mut y.view()?, Above(30_000))?;
        ensure_same(&y.download(stream)?, &values.iter().map(|&x| x > 30_000).collect::<Vec<_>>())?;
    }
    let mut x = Framed::new(stream, &[1_u64; 9], 1, 2)?;
    ops::fill(stream, &mut x.view()?, 3)?;
    ensure_all(&x.download(stream)?, 3)
}

fn like_a_loop<T: Scalar>(stream: &Stream, lengths: &[usize]) -> Result<()> {
    for (&len, margin) in lengths.iter().zip([0, 0, 1].into_iter().cycle()) {
        let (x, y) = (summable::<T>(len), &mut random::<T>(len));
        // Each factor is 0 or 1, and with signs is 0 where the sum would not fit.
        let mut dot = T::ZERO;
        for (&x, y) in x.iter().zip(y.iter_mut()) {
            let fits = (dot.wrapping_add(x) < dot) == (x < T::ZERO);
            *y = u8::from(fits && y.cast::<u8>() < 200).cast();
            dot += x * *y;
        }
        let (mut ours, others) = (Framed::new(stream, &x, margin, T::ONE)?, stream.upload(y)?);
        let sum = x.iter().fold(T::ZERO, |sum, &x| sum + x);
        let view = ours.view()?;
        ensure_same(&[ops::sum(stream, &view)?, ops::dot(stream, &view, &others)?], &[sum, dot]).context(len)?;
    }
    Ok(())
}

fn integer_sums(device: &Device) -> Result<()> {
    let stream = &device.stream()?;
    like_a_loop::<i32>(stream, &lengths_around(&[1024, TILE, 3 * TILE]))?;
    like_a_loop::<u8>(stream, &[TILE + 3, 2 * TILE, 2 * TILE + 1])?;
    like_a_loop::<u64>(stream, &[TILE + 3, 2 * TILE, 2 * TILE + 1])
}

/// The documented order, written out.
fn tiled_sum(x: &[f32]) -> f32 {
    let in_order = |values: &mut dyn Iterator<Item = f32>| values.fold(0.0, |sum, x| sum + x);
    let of_tile = |tile: &[f32]| {
        let of_thread = |thread| in_order(&mut tile.chunks(4).skip(thread).step_by(256).flatten().copied());
        in_order(&mut (0..16).map(|row| in_order(&mut (16 * row..16 * row + 16).map(of_thread))))
    };
    if x.len() <= TILE { of_tile(x) } else { tiled_sum(&x.chunks(TILE).map(of_tile).collect::<Vec<_>>()) }
}

fn float_sums(device: &Device) -> Result<()> {
    let stream = &device.stream()?;
    let longest = if is_fast() && device.info().kind().is_gpu() { TILE * TILE + 5 } else { 9 * TILE + 5 };
    for len in [0, 1, TILE - 1, TILE, longest] {
        let x = fractions::<f32>(len, 1);
        let expected = tiled_sum(&x);
        ensure!((f64::from(expected) - x.iter().map(|&x| f64::from(x)).sum::<f64>()).abs() < 0.01);
        for margin in [0, 3] {
            let mut result = Framed::new(stream, &[f32::NAN], 1, 7.0)?;
            ops::sum_into(stream, &Framed::new(stream, &x, margin, 9.0)?.view()?, &mut result.view()?)?;
            ensure_same(&[result.download(stream)?[0].to_bits()], &[expected.to_bits()]).context(len)?;
        }
    }
    Ok(())
}

fn halves_are_summed_in_f32(device: &Device) -> Result<()> {
    let stream = &device.stream()?;
    let mut values = vec![f16::ONE; 20_000];
    (values[0], values[1], values[19_998], values[19_999]) = (f16::MAX, f16::MAX, f16::MIN, f16::MIN);
    let (x, ones) = (stream.upload(&values)?, stream.upload(&[f16::ONE; 20_000])?);
    ensure_all(&[ops::sum(stream, &x)?, ops::dot(stream, &x, &ones)?], f16::from_f32(19_996.0))
}

fn extremes(device: &Device) -> Result<()> {
    let stream = &device.stream()?;
    for len in [0, 1, 300, TILE, 2 * TILE + 1] {
        // With so few values, each extreme comes many times.
        let values = random::<i8>(len);
        let (x, min, max) = (stream.upload(&values)?, values.iter().copied().min(), values.iter().copied().max());
        ensure_same(&[ops::min(stream, &x)?, ops::max(stream, &x)?], &[min, max])?;
        let firsts = [min, max].map(|extreme| values.iter().position(|&x| Some(x) == extreme));
        ensure_same(&[ops::arg_min(stream, &x)?, ops::arg_max(stream, &x)?], &firsts)?;
    }
    let x = stream.upload(&[i8::MAX; 5])?;
    ensure_same(&[ops::arg_min(stream, &x)?], &[Some(0)])
}

fn extremes_of_odd_floats(device: &Device) -> Result<()> {
    let (stream, nan, infinity) = (&device.stream()?, f32::NAN, f32::INFINITY);
    for (values, min, max, arg_min, arg_max) in [
        (vec![nan, 2.0, -nan, -1.0, 2.0], -1.0, 2.0, 3, 1),
        (vec![nan, infinity, infinity], infinity, infinity, 1, 1),
        (vec![0.0, -0.0], -0.0, 0.0, 0, 0),
        (vec![nan; 9000], nan, nan, 0, 0),
    ] {
        let x = stream.upload(&values)?;
        let shown = |extremes: [Option<f32>; 2]| format!("{extremes:?}");
        ensure_same(&[shown([ops::min(stream, &x)?, ops::max(stream, &x)?])], &[shown([Some(min), Some(max)])])?;
        ensure_same(&[ops::arg_min(stream, &x)?, ops::arg_max(stream, &x)?], &[Some(arg_min), Some(arg_max)])?;
    }
    Ok(())
}

fn composes<const PADDING: usize>(stream: &Stream, lengths: &[usize]) -> Result<()> {
    lengths.iter().try_for_each(|&len| {
        let maps = affine_maps::<PADDING>(len);
        let expected = maps.iter().fold(Compose.identity(), |earlier, &later| Compose.combine(earlier, later));
        ensure_same(&[ops::reduce(stream, &stream.upload(&maps)?, Compose)?], &[expected]).context(len)
    })
}

fn own_operator(device: &Device) -> Result<()> {
    let stream = &device.stream()?;
    composes::<1>(stream, &lengths_around(&[TILE, 2 * TILE]))?;
    composes::<4>(stream, &[TILE + 33])?;
    composes::<40>(stream, &lengths_around(&[512]))
}

fn past_four_billion(device: &Device) -> Result<()> {
    const LEN: usize = (1 << 32) + 9;
    let stream = &device.stream()?;
    if !is_fast() || !device.info().kind().is_gpu() || device.info().limits().buffer_bytes < 2 * LEN {
        return Err(crate::support::harness::Skip("it needs a large GPU".into()).into());
    }
    let (mut x, mut y) = (device.zeros::<u8>(LEN)?, device.zeros::<u8>(LEN)?);
    ops::fill(stream, &mut x, 1)?;
    ops::fill(stream, &mut x.slice_mut(LEN - 2..)?, 5)?;
    ensure_same(&[ops::arg_max(stream, &x)?], &[Some(LEN - 2)])?;
    ensure_same(&[ops::sum_as::<u64>(stream, &x)?], &[LEN as u64 + 8])?;
    ops::inclusive_scan(stream, &x, &mut y, ops::WrappingSum)?;
    ensure_same(&stream.download(&y.slice(LEN - 3..)?)?, &[7, 12, 17])?;
    crate::support::checks::ensure_refused(ops::sort(stream, &mut x), &[&"sort", &LEN, &u32::MAX])
}
