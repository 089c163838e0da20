//! A product of integers is the true one, or a fault.

use crate::support::checks::{ensure_all, ensure_same};
use crate::support::ops::{ensure_faults, in_every_guise};
use ambidex::ops::{Conv2d, Layout, Matmul};
use ambidex::prelude::*;
use anyhow::Result;

cases![a_matrix_product_is_true_or_a_fault, a_convolution_is_true_or_a_fault, one_large_entry_is_seen_wherever_it_is];

fn a_matrix_product_is_true_or_a_fault(device: &Device) -> Result<()> {
    let (stream, long) = (&device.stream()?, 1 << 17);
    let (lowest, mut c) = (stream.upload(&vec![i8::MIN; long + 1])?, device.zeros::<i32>(1)?);
    let (shorter, exact) = (lowest.slice(..long - 1)?, lowest.slice(..long)?);
    Matmul::new(1, long - 1, 1).run(stream, &shorter, &shorter, &mut c)?;
    ensure_all(&stream.download(&c)?, i32::MAX - 16_383)?;
    let (product, facts): (_, [&dyn ToString; 2]) = (Matmul::new(1, long, 1), [&"overflows", &"`wrapping()`"]);
    ensure_faults(stream, product.run(stream, &exact, &exact, &mut c), &facts)?;
    for product in [product.wrapping(), product.alpha(-1)] {
        product.run(stream, &exact, &exact, &mut c)?;
        ensure_all(&stream.download(&c)?, i32::MIN)?;
    }

    // Two batches of 2 by 2 and 2 by 2, whose last entry is 3 * 6 + 4 * 8, or with `a` transposed 2 * 6 + 4 * 8.
    let (a, b) = (stream.upload(&[0_i8, 0, 0, 0, 1, 2, 3, 4])?, stream.upload(&[0_i8, 0, 0, 0, 5, 6, 7, 8])?);
    let product = Matmul::new(2, 2, 2).batch(2).beta(1);
    let previous = || stream.upload(&[i32::MAX, 0, 0, 0, 0, 0, 0, i32::MAX - 44]);
    ensure_faults(stream, product.run(stream, &a, &b, &mut previous()?), &[&"row 1", &"column 1", &"group 1"])?;
    let mut c = previous()?;
    product.transpose_a().run(stream, &a, &b, &mut c)?;
    ensure_same(&stream.download(&c)?, &[i32::MAX, 0, 0, 0, 26, 30, 38, i32::MAX])?;
    ensure_faults(stream, product.beta(0).alpha(i32::MAX / 49).run(stream, &a, &b, &mut c), &facts)
}

fn a_convolution_is_true_or_a_fault(device: &Device) -> Result<()> {
    let stream = &device.stream()?;
    let (x, mut y) = (stream.upload(&[0, 0, 0, 0, i32::MAX, i32::MAX, i32::MAX, i32::MAX - 1])?, device.zeros(4)?);
    let (conv, filter) = (Conv2d::new([1, 4, 1, 2], [2, 1, 1]).groups(2), stream.upload(&[1, 1, i32::MAX, -i32::MAX])?);
    conv.run(stream, &x, &filter, &mut y)?;
    ensure_same(&stream.download(&y)?, &[0, 0, 0, i32::MAX])?;
    conv.run_with_bias(stream, &x, &filter, &stream.upload(&[1, -1])?, &mut y)?;
    ensure_same(&stream.download(&y)?, &[1, 1, -1, i32::MAX - 1])?;
    let bias = stream.upload(&[0, 1])?;
    ensure_faults(stream, conv.run_with_bias(stream, &x, &filter, &bias, &mut y), &[&"overflows", &"row 1"])?;
    conv.wrapping().run_with_bias(stream, &x, &filter, &bias, &mut y)?;
    ensure_same(&stream.download(&y)?, &[0, 0, 1, i32::MIN])?;

    // The sum is checked before it is scaled.
    let (lowest, conv) = (stream.upload(&vec![i8::MIN; 1 << 17])?, Conv2d::new([1, 1 << 17, 1, 1], [1, 1, 1]));
    ensure_faults(stream, conv.run(stream, &lowest, &lowest, &mut device.zeros::<i8>(1)?), &[&"overflows"])
}

/// A GPU's tiles look for the largest entries as they multiply, in each size of tile and each layout.
fn one_large_entry_is_seen_wherever_it_is(device: &Device) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(5);
    in_every_guise(device, |stream| {
        for (layout, pixels) in [(Layout::Nchw, 12), (Layout::Nchw, 128), (Layout::Nhwc, 128)] {
            let conv = Conv2d::new([1, 20, 1, pixels], [64, 1, 1]).layout(layout);
            let mut y = stream.device().zeros::<i32>(64 * pixels)?;
            for side in [0, 1, 0, 1, 0, 1] {
                let mut sides = [vec![2; 20 * pixels], vec![2; 64 * 20]];
                let at = random.usize(..sides[side].len());
                sides[side][at] = i32::MIN + 100;
                let call = conv.run(stream, &stream.upload(&sides[0])?, &stream.upload(&sides[1])?, &mut y);
                ensure_faults(stream, call, &[&"overflows"])?;
            }
        }
        Ok(())
    })
}
