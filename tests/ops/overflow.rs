//! Integers give the true value, or say that it does not fit.

use crate::support::checks::{ensure_all, ensure_refused, ensure_same};
use crate::support::ops::*;
use ambidex::Error;
use ambidex::ops::{Operator, Sum, WrappingSum};
use ambidex::prelude::*;
use anyhow::{Context, Result, ensure};

cases![
    a_sum_is_true_or_an_error,
    a_dot_product_is_true_or_an_error,
    a_sum_that_stays_on_the_device_faults,
    a_running_sum_faults_exactly_if_an_output_overflows,
    wider_types_hold_the_sums,
    operators_wrap_only_if_asked;
    no_device: operators_combine_on_the_host_too,
];

fn a_sum_is_true_or_an_error(device: &Device) -> Result<()> {
    let stream = &device.stream()?;
    let of_bytes = ops::sum(stream, &stream.upload(&[200_u8, 100])?);
    ensure!(matches!(of_bytes, Err(Error::Overflow(_))), "{of_bytes:?}");
    ensure_refused(of_bytes, &[&300, &"u8", &255, &"`sum_as`", &"`WrappingSum`"])?;
    // Whole tiles of these overflow, and cancel.
    let swing = |rest: &[i32]| stream.upload(&[&[i32::MAX; 9000][..], &[-i32::MAX; 9000], rest].concat());
    for edge in [i32::MIN, i32::MAX] {
        ensure_same(&[ops::sum(stream, &swing(&[edge])?)?], &[edge])?;
        let beyond = i64::from(edge) + i64::from(edge.signum());
        ensure_refused(ops::sum(stream, &swing(&[edge, edge.signum()])?), &[&beyond])?;
    }
    ensure_same(&[ops::sum(stream, &stream.upload(&[u64::MAX - 1, 1])?)?], &[u64::MAX])?;
    ensure_refused(ops::sum(stream, &stream.upload(&[1_u64 << 63; 1 << 14])?), &[&(1_u128 << 77)])
}

fn a_dot_product_is_true_or_an_error(device: &Device) -> Result<()> {
    fn dot<T: Scalar>(stream: &Stream, x: &[T], y: &[T]) -> ambidex::Result<T> {
        ops::dot(stream, &stream.upload(x)?, &stream.upload(y)?)
    }
    let stream = &device.stream()?;
    ensure_refused(dot(stream, &[16_u8], &[16]), &[&"dot", &256])?;
    ensure_same(&[dot(stream, &[i32::MIN, i32::MAX], &[i32::MAX, i32::MAX])?], &[-i32::MAX])?;
    ensure_refused(dot(stream, &[i32::MIN; 4], &[i32::MIN; 4]), &[&(1_u128 << 64)])?;
    ensure_refused(dot(stream, &[u64::MAX], &[1 << 62]), &[&(u128::from(u64::MAX) << 62)])?;
    // It is 2^128.
    ensure_refused(dot(stream, &[i64::MIN; 4], &[i64::MIN; 4]), &[&"overflows", &"i64"])?;
    // Each `x * y` is cancelled by `!x * y + y`, in another tile.
    let (x, y) = (random::<i64>(5000), &random::<i64>(5001)[1..]);
    let flipped: Vec<_> = x.iter().map(|x| !x).collect();
    let (left, right) = ([&x[..], &flipped, &[1; 5000], &[-1 << 31]].concat(), [y, y, y, &[1 << 32]].concat());
    ensure_same(&[dot(stream, &left, &right)?], &[i64::MIN])
}

fn a_sum_that_stays_on_the_device_faults(device: &Device) -> Result<()> {
    let (stream, mut result) = (&device.stream()?, device.zeros(1)?);
    let x = stream.upload(&[i32::MAX, 1, -1])?;
    ops::sum_into(stream, &x, &mut result)?;
    ensure_all(&stream.download(&result)?, i32::MAX)?;
    let facts: [&dyn ToString; 4] = [&"overflows", &i32::MIN, &"`sum_as`", &"`WrappingSum`"];
    ensure_faults(stream, ops::sum_into(stream, &x.slice(..2)?, &mut result), &facts)?;
    ensure_faults(stream, ops::dot_into(stream, &x, &x, &mut result), &facts)?;
    ensure_faults(stream, ops::sum_into(stream, &stream.upload(&[1 << 18; 1 << 14])?, &mut result), &facts)
}

fn a_running_sum_faults_exactly_if_an_output_overflows(device: &Device) -> Result<()> {
    let facts: [&dyn ToString; 3] = [&"overflows", &"`inclusive_sum_as`", &"`WrappingSum`"];
    in_every_guise(device, |stream| {
        // The step is within a thread's run, at its end, and at either side of a tile's end.
        for (at, edge) in [(1, i32::MAX), (27, i32::MIN), (7167, i32::MAX), (7168, i32::MIN)] {
            let mut values = vec![0; at + 2];
            (values[0], values[at], values[at + 1]) = (edge, edge.signum(), -edge.signum());
            let (x, mut y) = (stream.upload(&values)?, stream.device().zeros(at + 2)?);
            ensure_faults(stream, ops::exclusive_sum(stream, &x, &mut y), &facts).context(at)?;
            let (x, mut y) = (x.slice(..=at)?, y.slice_mut(..=at)?);
            ensure_faults(stream, ops::inclusive_sum(stream, &x, &mut y), &facts).context(at)?;
            ops::exclusive_sum(stream, &x, &mut y)?;
            ensure_all(&stream.download(&y)?[1..], edge).context(at)?;
        }
        let (x, mut y) = (stream.upload(&[u64::MAX, 1])?, stream.device().zeros(2)?);
        ensure_faults(stream, ops::inclusive_sum(stream, &x, &mut y), &[&u64::MAX])
    })
}

fn wider_types_hold_the_sums(device: &Device) -> Result<()> {
    let (stream, values) = (&device.stream()?, random::<u8>(3 * 3584 + 5));
    let (mut x, mut y) = (Framed::new(stream, &values, 1, 9)?, device.zeros::<u64>(values.len())?);
    let x = x.view()?;
    let mut sums = vec![0];
    values.iter().for_each(|&value| sums.push(sums[sums.len() - 1] + u64::from(value)));
    ensure_same(&[ops::sum_as::<u64>(stream, &x)?], &sums[values.len()..])?;
    ops::inclusive_sum_as(stream, &x, &mut y)?;
    ensure_same(&stream.download(&y)?, &sums[1..])?;
    ops::exclusive_sum_as(stream, &x, &mut y)?;
    ensure_same(&stream.download(&y)?, &sums[..values.len()])?;
    ops::sum_as_into(stream, &x, &mut y.slice_mut(..1)?)?;
    ensure_same(&stream.download(&y)?[..1], &sums[values.len()..])?;
    ensure_same(&[ops::sum_as::<f32>(stream, &stream.upload(&[f16::MAX; 2])?)?], &[131_008.0])?;
    ensure_refused(ops::sum_as::<u8>(stream, &stream.upload(&[-1_i8])?), &[&"sum_as", &"u8", &"i8"])
}

fn operators_wrap_only_if_asked(device: &Device) -> Result<()> {
    let stream = &device.stream()?;
    let (x, mut y) = (stream.upload(&[i32::MAX, 1, -1])?, device.zeros(3)?);
    ensure_same(&[ops::reduce(stream, &x, Sum)?], &[i32::MAX])?;
    ensure_refused(ops::reduce(stream, &x.slice(..2)?, Sum), &[&(1_u32 << 31)])?;
    ensure_faults(stream, ops::reduce_into(stream, &x.slice(..2)?, &mut y.slice_mut(..1)?, Sum), &[&"overflows"])?;
    ensure_faults(stream, ops::inclusive_scan(stream, &x, &mut y, Sum), &[&"overflows"])?;

    let (x, mut y) = (stream.upload(&[u32::MAX, 3])?, device.zeros(2)?);
    ops::inclusive_scan(stream, &x, &mut y, WrappingSum)?;
    ensure_same(&stream.download(&y)?, &[u32::MAX, 2])?;
    ensure_same(&[ops::reduce(stream, &x, WrappingSum)?], &[2])?;
    let x = stream.upload(&[3_i8, -4])?;
    ensure_same(&[ops::reduce(stream, &x, ops::Min)?, ops::reduce(stream, &x, ops::Max)?], &[-4, 3])
}

fn operators_combine_on_the_host_too() -> Result<()> {
    ensure!(std::panic::catch_unwind(|| Sum.combine(1, i32::MAX)).is_err());
    ensure_same(&[Sum.combine(-1, i32::MAX), WrappingSum.combine(1, i32::MAX)], &[i32::MAX - 1, i32::MIN])
}
