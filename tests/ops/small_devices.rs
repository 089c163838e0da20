//! A device with no room for the usual groups, no `f64` and no 64-bit atomics gives the same bits as any other.

use crate::support::checks::ensure_same;
use crate::support::disguise::{lacking, small_gpu};
use crate::support::ops::*;
use ambidex::prelude::*;
use anyhow::{Context, Result};

cases![in_groups_of_64, in_groups_of_one];

#[derive(Clone, Copy, Element)]
struct IsPositive;

#[device]
impl ops::Predicate<f32> for IsPositive {
    fn keeps(self, x: f32) -> bool {
        x > 0.0
    }
}

/// The bits of one call of each kind.
fn results(device: &Device, len: usize) -> Result<Vec<u32>> {
    let stream = &device.stream()?;
    let (x, mut y) = (stream.upload(&fractions::<f32>(len, 1))?, device.zeros::<f32>(len)?);
    let mut floats = vec![ops::sum(stream, &x)?, ops::dot(stream, &x, &x)?];
    floats.extend(ops::max(stream, &x)?);
    floats.extend(ops::arg_min(stream, &x)?.map(|at| at as f32));
    ops::exclusive_sum(stream, &x, &mut y)?;
    floats.extend(stream.download(&y)?);
    floats.push(ops::compact(stream, &x, &mut y, IsPositive)? as f32);
    floats.extend(stream.download(&y)?);
    ops::sort(stream, &mut y)?;
    floats.extend(stream.download(&y)?);
    let square = x.slice(..81)?;
    ops::Matmul::new(9, 9, 9).run(stream, &square, &square, &mut y.slice_mut(..81)?)?;
    ops::Conv2d::new([1, 9, 3, 3], [9, 1, 1]).run(stream, &square, &square, &mut y.slice_mut(81..162)?)?;
    floats.extend(stream.download(&y.slice(..162)?)?);
    Ok(floats.into_iter().map(f32::to_bits).collect())
}

fn in_groups_of(device: &Device, group: usize) -> Result<()> {
    let (small, host) = (lacking(&small_gpu(device, group)?, |has| has.f64 = false)?, Device::open("host")?);
    let longest = if is_fast() { 2_000_000 } else { 17_000 };
    [200, longest]
        .into_iter()
        .try_for_each(|len| ensure_same(&results(&small, len)?, &results(&host, len)?).context(len))
}

fn in_groups_of_64(device: &Device) -> Result<()> {
    in_groups_of(device, 64)
}

fn in_groups_of_one(device: &Device) -> Result<()> {
    in_groups_of(device, 1)
}
