//! Gather, scatter and strided copies.

use crate::support::checks::ensure_same;
use crate::support::ops::*;
use ambidex::prelude::*;
use anyhow::{Context, Result};

cases![gather_and_scatter, bad_indices_are_faults, strided_copies];

fn gather_and_scatter(device: &Device) -> Result<()> {
    let stream = &device.stream()?;
    // With one place, every index is the same.
    for (len, places) in [(0, 0), (0, 3), (1, 1), (5000, 1), (5000, 70), (900, 4000)] {
        let indices: Vec<_> = random::<u32>(len).into_iter().map(|index| index % places as u32).collect();
        let (long, short) = (affine_maps::<2>(len), affine_maps::<2>(len + places).split_off(len));
        let (filler, mut our_indices) = (affine_maps::<2>(9999)[9998], Framed::new(stream, &indices, 1, u32::MAX)?);

        let mut y = Framed::new(stream, &long, 1, filler)?;
        ops::gather(stream, &stream.upload(&short)?, &our_indices.view()?, &mut y.view()?)?;
        ensure_same(&y.download(stream)?, &indices.iter().map(|&at| short[at as usize]).collect::<Vec<_>>())?;

        let (mut y, mut expected) = (Framed::new(stream, &short, 1, filler)?, short);
        ops::scatter(stream, &stream.upload(&long)?, &our_indices.view()?, &mut y.view()?)?;
        indices.iter().zip(long).for_each(|(&at, x)| expected[at as usize] = x);
        ensure_same(&y.download(stream)?, &expected).context(places)?;
    }
    Ok(())
}

fn bad_indices_are_faults(device: &Device) -> Result<()> {
    let stream = &device.stream()?;
    let (x, mut y) = (stream.upload(&[1_u8, 2])?, Framed::new(stream, &[0, 0], 4, 9)?);
    for bad in [2, 1 << 32, -1_i64] {
        let indices = stream.upload(&[0, bad])?;
        ensure_faults(stream, ops::gather(stream, &x, &indices, &mut y.view()?), &[&"`indices[1]`", &bad, &2])?;
        ensure_faults(stream, ops::scatter(stream, &x, &indices, &mut y.view()?), &[&"`indices[1]`", &bad, &2])?;
    }
    ensure_same(&y.download(stream)?[1..], &[0])
}

fn strided_copies(device: &Device) -> Result<()> {
    let stream = &device.stream()?;
    for shape in [[3, 17, 9], [1, 40, 1], [2, 0, 5]] {
        let values = random::<u16>(shape.iter().product());
        let mut x = Framed::new(stream, &values, 1, 0)?;
        for axes in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [2, 0, 1], [2, 1, 0]] {
            // The copy goes inside a border of one element.
            let ([d, h, w], strides) = (axes.map(|axis| shape[axis]), [shape[1] * shape[2], shape[2], 1]);
            let mut expected = vec![7; d * (h + 2) * (w + 2)];
            let mut y = stream.upload(&expected)?;
            let to = y.array_mut([d, h + 2, w + 2])?.window([0..d, 1..h + 1, 1..w + 1])?;
            ops::copy_array(stream, x.view()?.array(shape)?.permute(axes)?, to)?;
            for index in (0..values.len()).map(|at| [at / w / h, at / w % h, at % w]) {
                let from: usize = (0..3).map(|axis| index[axis] * strides[axes[axis]]).sum();
                expected[(index[0] * (h + 2) + index[1] + 1) * (w + 2) + index[2] + 1] = values[from];
            }
            ensure_same(&stream.download(&y)?, &expected).with_context(|| format!("{shape:?} by {axes:?}"))?;
        }
    }
    let (x, mut y) = (stream.upload(&random::<u16>(19))?, device.zeros(19)?);
    ops::copy_array(stream, x.array([19])?, y.array_mut([19])?)?;
    ensure_same(&stream.download(&y)?, &random(19))
}
