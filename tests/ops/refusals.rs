//! Bad arguments are errors that say what was expected, and change nothing.

use crate::support::checks::{ensure_all, ensure_refused, ensure_same};
use ambidex::ops::{Conv2d, Layout, Matmul, Sort};
use ambidex::prelude::*;
use anyhow::Result;

cases![wrong_lengths, wrong_options, factors_that_f32_cannot_hold, another_devices_memory];

fn wrong_lengths(device: &Device) -> Result<()> {
    let stream = &device.stream()?;
    let (x, mut y) = (stream.upload(&[1.0_f32; 6])?, stream.upload(&[7.0_f32; 5])?);
    ensure_refused(ops::dot(stream, &x, &y), &[&"dot", &"`y`", &5, &6])?;
    ensure_refused(ops::sum_into(stream, &x, &mut y), &[&"sum", &"`result`", &5, &1])?;
    ensure_refused(ops::min_into(stream, &x.slice(..0)?, &mut y.slice_mut(..1)?), &[&"min", &0, &1])?;
    ensure_refused(ops::inclusive_sum(stream, &x, &mut y), &[&"inclusive_sum", &5, &6])?;
    ensure_refused(ops::sort_pairs(stream, &mut y, &mut device.zeros::<u8>(4)?), &[&"`values`", &4, &5])?;
    ensure_refused(Matmul::new(2, 3, 2).run(stream, &x, &x, &mut y), &[&"`c`", &5, &4, &"2 by 2"])?;
    ensure_refused(Matmul::new(2, 3, 2).batch(2).run(stream, &x, &x, &mut y), &[&"`a`", &6, &12])?;
    ensure_all(&stream.download(&y)?, 7.0)
}

fn wrong_options(device: &Device) -> Result<()> {
    let stream = &device.stream()?;
    let (x, mut y) = (stream.upload(&[1_i8])?, stream.upload(&[7])?);
    ensure_refused(Sort::new().bits(8..33).run(stream, &mut y), &[&"8..33", &"0..32"])?;
    ensure_refused(Matmul::new(1, 1, 1).alpha(0.5).run(stream, &x, &x, &mut y), &[&"alpha", &0.5, &"i32"])?;
    ensure_refused(Matmul::new(1, 1, 1).beta(3e9).run(stream, &x, &x, &mut y), &[&"beta", &"i32"])?;
    ensure_refused(Matmul::new(1, 1 << 32, 1).run(stream, &x, &x, &mut y), &[&"`k`", &(1_u64 << 32), &i32::MAX])?;
    ensure_all(&stream.download(&y)?, 7)
}

fn factors_that_f32_cannot_hold(device: &Device) -> Result<()> {
    let stream = &device.stream()?;
    let (x, mut y) = (stream.upload(&[1024.0_f32])?, stream.upload(&[7.0_f32])?);
    let (product, conv) = (Matmul::new(1, 1, 1), Conv2d::new([1; 4], [1; 3]));
    for factor in [1e40, -1e40, 1e-50, 1e-40] {
        let shown = format!("{factor:e}");
        ensure_refused(product.alpha(factor).run(stream, &x, &x, &mut y), &[&"alpha", &shown, &"f32"])?;
        ensure_refused(product.beta(factor).run(stream, &x, &x, &mut y), &[&"beta", &shown, &"f32"])?;
        ensure_refused(conv.scale(factor).run(stream, &x, &x, &mut y), &[&"`scale`", &shown, &"f32"])?;
    }
    ensure_all(&stream.download(&y)?, 7.0)?;
    // A subnormal that is held exactly loses nothing.
    product.alpha(f32::MIN_POSITIVE / 1024.0).run(stream, &x, &x, &mut y)?;
    ensure_all(&stream.download(&y)?, f32::MIN_POSITIVE * 1024.0)
}

fn another_devices_memory(device: &Device) -> Result<()> {
    let (stream, other) = (&device.stream()?, Device::open("host")?.stream()?);
    let (mut keys, mut values) = (stream.upload(&[2_u8, 1])?, other.upload(&[7_u32; 2])?);
    ensure_refused(ops::sum(stream, &values.cast::<i32>()?), &[&"belongs"])?;
    ensure_refused(ops::sort_pairs(stream, &mut keys, &mut values), &[&"belongs"])?;
    ensure_same(&stream.download(&keys)?, &[2, 1])?;
    let (conv, mut y) = (Conv2d::new([1; 4], [1; 3]).layout(Layout::Packed4), stream.upload(&[7; 4])?);
    ensure_refused(conv.run(stream, &other.upload(&[1; 4])?, &stream.upload(&[1; 4])?, &mut y), &[&"belongs"])?;
    ensure_all(&stream.download(&y)?, 7)
}
