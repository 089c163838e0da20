//! Scans, where groups wait for each other and where they do not.

use crate::support::checks::ensure_same;
use crate::support::ops::*;
use ambidex::ops::Operator;
use ambidex::prelude::*;
use anyhow::{Context, Result, ensure};

cases![integer_sums, more_tiles_than_a_window, float_sums_have_the_same_bits_everywhere, own_operator];

const TILE: usize = 7168;

/// Element `i` is all that comes before `x[i]`, and one more is the whole.
fn prefixes<T: Copy>(x: &[T], identity: T, combine: impl Fn(T, T) -> T) -> Vec<T> {
    let later = x.iter().scan(identity, |total, &x| {
        *total = combine(*total, x);
        Some(*total)
    });
    [identity].into_iter().chain(later).collect()
}

fn like_a_loop<T: Scalar>(stream: &Stream, lengths: &[usize]) -> Result<()> {
    for (&len, margin) in lengths.iter().zip([4, 1].into_iter().cycle()) {
        let values = summable::<T>(len);
        let (mut x, mut y) =
            (Framed::new(stream, &values, margin, T::ONE)?, Framed::new(stream, &values, margin, T::MAX)?);
        let expected = prefixes(&values, T::ZERO, |sum, x| sum + x);
        ops::inclusive_sum(stream, &x.view()?, &mut y.view()?)?;
        ensure_same(&y.download(stream)?, &expected[1..]).context(len)?;
        ops::exclusive_sum(stream, &x.view()?, &mut y.view()?)?;
        ensure_same(&y.download(stream)?, &expected[..len]).context(len)?;
    }
    Ok(())
}

fn integer_sums(device: &Device) -> Result<()> {
    in_every_guise(device, |stream| {
        like_a_loop::<i32>(stream, &lengths_around(&[28, TILE, 2 * TILE]))?;
        like_a_loop::<i8>(stream, &[TILE + 2, 3 * TILE - 1])?;
        like_a_loop::<u64>(stream, &lengths_around(&[TILE / 2]))
    })
}

fn more_tiles_than_a_window(device: &Device) -> Result<()> {
    in_every_guise(device, |stream| {
        // The window of the largest elements is 16 tiles of 112.
        composes::<30>(stream, &[16 * 112 + 1, 35 * 112])?;
        if is_fast() {
            like_a_loop::<i32>(stream, &[256 * TILE + 1, 1500 * TILE + 3])?;
            like_a_loop::<u64>(stream, &[600 * TILE])?;
        }
        Ok(())
    })
}

fn float_sums_have_the_same_bits_everywhere(device: &Device) -> Result<()> {
    fn scanned<T: Scalar>(stream: &Stream, values: &[T]) -> Result<Vec<T>> {
        let mut y = stream.device().zeros(values.len())?;
        ops::inclusive_sum(stream, &stream.upload(values)?, &mut y)?;
        Ok(stream.download(&y)?)
    }
    let host = Device::open("host")?.stream()?;
    let singles = fractions::<f32>(if is_fast() { 300 * TILE } else { 3 * TILE + 1 }, 2);
    let halves = fractions::<f16>(TILE + 9, 3);
    let expected = (scanned(&host, &singles)?, scanned(&host, &halves)?);
    let exact = prefixes(&singles.iter().map(|&x| f64::from(x)).collect::<Vec<_>>(), 0.0, |a, b| a + b);
    ensure!(expected.0.iter().zip(&exact[1..]).all(|(&ours, exact)| (f64::from(ours) - exact).abs() < 0.01));
    let exact = prefixes(&halves.iter().map(|x| x.to_f32()).collect::<Vec<_>>(), 0.0, |a, b| a + b);
    ensure!(
        expected
            .1
            .iter()
            .zip(&exact[1..])
            .all(|(ours, exact)| (ours.to_f32() - exact).abs() <= 1e-3 * exact.abs().max(1.0))
    );
    in_every_guise(device, |stream| {
        ensure_same(&scanned(stream, &singles)?, &expected.0)?;
        ensure_same(&scanned(stream, &halves)?, &expected.1)
    })
}

fn composes<const PADDING: usize>(stream: &Stream, lengths: &[usize]) -> Result<()> {
    for &len in lengths {
        let maps = affine_maps::<PADDING>(len);
        let (x, mut y) = (stream.upload(&maps)?, Framed::new(stream, &maps, 1, Compose.identity())?);
        let expected = prefixes(&maps, Compose.identity(), |earlier, later| Compose.combine(earlier, later));
        ops::inclusive_scan(stream, &x, &mut y.view()?, Compose)?;
        ensure_same(&y.download(stream)?, &expected[1..]).context(len)?;
        ops::exclusive_scan(stream, &x, &mut y.view()?, Compose)?;
        ensure_same(&y.download(stream)?, &expected[..len]).context(len)?;
    }
    Ok(())
}

fn own_operator(device: &Device) -> Result<()> {
    in_every_guise(device, |stream| {
        composes::<1>(stream, &lengths_around(&[TILE / 2, TILE]))?;
        composes::<2>(stream, &lengths_around(&[TILE / 4]))
    })
}
