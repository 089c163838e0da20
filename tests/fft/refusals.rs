//! What is refused, before anything changes.

use crate::support::checks::{ensure_all, ensure_refused};
use crate::support::disguise::described_as;
use ambidex::Complex;
use ambidex::prelude::*;
use anyhow::Result;

cases![wrong_lengths, wrong_shapes, halves, another_devices_memory, too_little_memory_for_a_later_axis];

fn wrong_lengths(device: &Device) -> Result<()> {
    let (stream, fft) = (device.stream()?, ops::Fft::new([3, 10]).batch(2));
    let (mut real, mut complex) = (device.zeros::<f32>(60)?, device.zeros::<Complex<f32>>(61)?);
    ensure_refused(fft.forward(&stream, &mut complex), &[&"Fft::forward", &"`x` has 61", &"have 60"])?;
    ensure_refused(fft.inverse(&stream, &mut *complex.slice_mut(..30)?), &[&"`x` has 30", &"have 60"])?;
    ensure_refused(fft.forward_real(&stream, &real, &mut complex), &[&"`y` has 61", &"have 36"])?;
    ensure_refused(fft.inverse_real(&stream, &complex, &mut real), &[&"`y` has 61", &"have 36, for 2 times [3, 6]"])?;
    ensure_refused(fft.inverse_real(&stream, &*complex.slice(..36)?, &mut *real.slice_mut(1..)?), &[&"`x` has 59", &60])
}

fn wrong_shapes(device: &Device) -> Result<()> {
    let (stream, mut x) = (device.stream()?, device.zeros::<Complex<f32>>(16)?);
    let mut forward = |fft: ops::Fft| fft.forward(&stream, &mut x);
    ensure_refused(forward(ops::Fft::new([])), &[&"0 axes", &"1 to 3"])?;
    ensure_refused(forward(ops::Fft::new([2; 4])), &[&"4 axes", &"1 to 3"])?;
    ensure_refused(forward(ops::Fft::new([4, 0])), &[&"[4, 0]"])?;
    ensure_refused(forward(ops::Fft::new([(1 << 30) + 1]).batch(0)), &[&"[1073741825]", &(1 << 30)])?;
    ensure_refused(forward(ops::Fft::new([usize::MAX; 3])), &[&usize::MAX, &(1 << 30)])?;
    ensure_refused(forward(ops::Fft::new([16]).batch((1 << 60) + 1)), &[&"the batch", &((1_u64 << 60) + 1)])
}

fn halves(device: &Device) -> Result<()> {
    let refusal = ops::Fft::new([4]).forward::<f16>(&device.stream()?, &mut device.zeros(4)?);
    ensure_refused(refusal, &[&"f16", &"f32 or f64"])
}

fn another_devices_memory(device: &Device) -> Result<()> {
    let refusal = ops::Fft::new([4]).forward::<f32>(&device.stream()?, &mut Device::open("host")?.zeros(4)?);
    ensure_refused(refusal, &[&"belongs to"])
}

/// The rows need no scratch memory, and the columns more than a buffer can have.
fn too_little_memory_for_a_later_axis(device: &Device) -> Result<()> {
    let mut limits = device.info().limits().clone();
    limits.buffer_bytes = 1 << 20;
    let stream = described_as(device.info().clone().with_limits(limits))?.stream()?;
    let mut x = stream.upload(&vec![Complex::new(1.0_f32, 2.0); 1031 * 64])?;
    ensure_refused(ops::Fft::new([1031, 64]).forward(&stream, &mut x), &[&"cannot allocate"])?;
    ensure_all(&stream.download(&x)?, Complex::new(1.0, 2.0))
}
