//! Bad arguments are errors that say what was expected, and change nothing.

use crate::support::checks::{ensure_all, ensure_refused};
use ambidex::ops::{Csr, Sum};
use ambidex::prelude::*;
use anyhow::Result;

cases![wrong_lengths, indices_too_narrow];

fn wrong_lengths(device: &Device) -> Result<()> {
    let stream = &device.stream()?;
    let (x, mut y, mut other) = (device.zeros::<f32>(6)?, stream.upload(&[7.0_f32; 5])?, device.zeros::<f32>(6)?);
    let (mut indices, product) = (stream.upload(&[7_u32; 4])?, device_fn!(|a: f32, b: f32| a * b));
    ensure_refused(ops::map(stream, (&x, &y), &mut other, product), &[&"map", &"`inputs.1`", &5, &6])?;
    ensure_refused(ops::map(stream, (&x, &x), &mut y, product), &[&"map", &"`y`", &5, &6])?;
    ensure_refused(ops::update_with(stream, &mut y, &x, product), &[&"update_with", &5, &6])?;
    ensure_refused(ops::gather(stream, &x, &indices, &mut y), &[&"gather", &5, &4])?;
    ensure_refused(ops::scatter(stream, &x, &indices, &mut y), &[&"scatter", &4, &6])?;
    ensure_refused(ops::reduce_rows(stream, &x, &mut y, Sum), &[&"reduce_rows", &6, &5])?;
    ensure_refused(ops::reduce_columns(stream, &x, &mut y.slice_mut(..0)?, Sum), &[&"reduce_columns", &6, &0])?;
    ensure_refused(ops::reduce_segments(stream, &x, &indices, &mut y, Sum), &[&"`offsets`", &4, &6])?;
    ensure_refused(ops::run_lengths(stream, &x, &mut other, &mut indices), &[&"`counts`", &4, &6])?;
    ensure_refused(ops::reduce_by_key(stream, &x, &y, &mut other, &mut device.zeros(6)?, Sum), &[&"`x`", &5, &6])?;
    ensure_refused(ops::lower_bound(stream, &x, &y, &mut indices), &[&"`at`", &4, &5])?;
    ensure_refused(ops::argsort(stream, &x, &mut indices), &[&"argsort", &4, &6])?;
    ensure_refused(ops::top_k(stream, &x, &mut y, &mut indices), &[&"top_k", &4, &5])?;
    ensure_refused(ops::top_k(stream, &x.slice(..3)?, &mut y.slice_mut(..4)?, &mut indices), &[&"top_k", &4, &3])?;
    ensure_refused(ops::copy_array(stream, x.array([2, 3])?, other.array_mut([3, 2])?), &[&"[3, 2]", &"[2, 3]"])?;
    ensure_refused(Csr::new(&indices, &indices, &x), &[&"`values`", &6, &4])?;
    ensure_refused(ops::spmv(stream, Csr::new(&indices, &indices, &x.slice(..4)?)?, &x, &mut y), &[&"spmv", &5, &3])?;
    ensure_all(&stream.download(&y)?, 7.0)?;
    ensure_all(&stream.download(&indices)?, 7)
}

fn indices_too_narrow(device: &Device) -> Result<()> {
    let (stream, x, mut at) = (&device.stream()?, device.zeros::<u8>(256)?, device.zeros::<u8>(256)?);
    ensure_refused(ops::lower_bound(stream, &x, &x, &mut at), &[&"`at`", &256, &"u8", &255])
}
