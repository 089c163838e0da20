//! Known values, graphs, kept tables and long batches.

use crate::support::checks::ensure_same;
use crate::support::disguise::described_as;
use crate::support::ops::{fractions, is_fast};
use crate::support::skip_unless;
use crate::transforms::{Problem, with_kinds};
use ambidex::prelude::*;
use ambidex::{Complex, math};
use anyhow::{Context, Result, ensure};

cases![
    numpys_signs_and_layout,
    nothing_to_do,
    inside_a_graph,
    a_table_is_made_once,
    a_nan_stays_in_its_array,
    a_batch_of_several_parts,
    the_longest_of_each_method,
];

fn complex<const N: usize>(pairs: [(f32, f32); N]) -> [Complex<f32>; N] {
    pairs.map(|(re, im)| Complex::new(re, im))
}

fn signal(len: usize, seed: u64) -> Vec<Complex<f32>> {
    bytemuck::cast_slice(&fractions::<f32>(2 * len, seed)).to_vec()
}

fn numpys_signs_and_layout(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    let ramp = complex([(1.0, 0.0), (2.0, 0.0), (3.0, 0.0), (4.0, 0.0)]);
    let mut x = stream.upload(&ramp)?;
    ops::Fft::new([4]).forward(&stream, &mut x)?;
    ensure_same(&stream.download(&x)?, &complex([(10.0, 0.0), (-2.0, 2.0), (-2.0, 0.0), (-2.0, -2.0)]))?;
    ops::Fft::new([4]).inverse(&stream, &mut x)?;
    ensure_same(&stream.download(&x)?, &ramp)?;

    let (image, fft) = ([1.0, 2.0, 3.0, 4.0, 0.0, 1.0, 0.0, 0.0], ops::Fft::new([2, 4]));
    let (mut y, mut back) = (device.zeros(6)?, device.zeros(8)?);
    fft.forward_real(&stream, &stream.upload(&image)?, &mut y)?;
    let spectrum = [(11.0, 0.0), (-2.0, 1.0), (-3.0, 0.0), (9.0, 0.0), (-2.0, 3.0), (-1.0, 0.0)];
    ensure_same(&stream.download(&y)?, &complex(spectrum))?;
    fft.inverse_real(&stream, &y, &mut back)?;
    ensure_same(&stream.download(&back)?, &image)
}

fn nothing_to_do(device: &Device) -> Result<()> {
    let (stream, values) = (device.stream()?, signal(3, 1));
    let (mut x, none) = (stream.upload(&values)?, ops::Fft::new([5, 8]).batch(0));
    ops::Fft::new([1]).batch(3).forward(&stream, &mut x)?;
    ops::Fft::new([1, 1, 1]).batch(3).inverse(&stream, &mut x)?;
    none.forward(&stream, &mut *x.slice_mut(..0)?)?;
    none.forward_real::<f32>(&stream, &device.zeros(0)?, &mut device.zeros(0)?)?;
    none.inverse_real::<f32>(&stream, &device.zeros(0)?, &mut device.zeros(0)?)?;
    ensure_same(&stream.download(&x)?, &values)
}

/// The first capture makes its tables, and the second finds them. Neither may leave the plain call an unfilled one.
fn inside_a_graph(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    for shape in [[1, 67], [1, 2053], [67, 10]] {
        let (fft, len) = (ops::Fft::new(shape), shape[0] * shape[1]);
        let (mut x, mut y) = (device.zeros::<f32>(len)?, device.zeros(shape[0] * (shape[1] / 2 + 1))?);
        let mut back = device.zeros(len)?;
        for seed in 0..2 {
            let mut there_and_back = |stream: &Stream, x: &Slice<f32>, back: &mut Slice<f32>| {
                fft.forward_real(stream, x, &mut y).and_then(|()| fft.inverse_real(stream, &y, back))
            };
            let graph = stream.capture(|stream| there_and_back(stream, &x, &mut back))?;
            for replay in 0..2 {
                stream.copy(&fractions::<f32>(len, 2 * seed + replay), &mut x)?;
                let mut expected = device.zeros(len)?;
                there_and_back(&stream, &x, &mut expected)?;
                stream.replay(&graph)?;
                ensure_same(&stream.download(&back)?, &stream.download(&expected)?).context(len)?;
                let error = ops::map_sum(&stream, (&x, &back), device_fn!(|x: f32, back: f32| (x - back).abs()))?;
                ensure!(error < 1e-6 * len as f32, "{shape:?}: the errors add up to {error}");
            }
        }
    }
    Ok(())
}

fn a_table_is_made_once(device: &Device) -> Result<()> {
    let (mut x, fft) = (device.zeros::<Complex<f32>>(1009)?, ops::Fft::new([1009]));
    fft.forward(&device.stream()?, &mut x)?;
    let before = device.stats().launches;
    fft.inverse(&device.stream()?, &mut x)?;
    ensure_same(&[device.stats().launches - before], &[1])
}

fn a_nan_stays_in_its_array(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    for len in [12, 64, 67] {
        let mut values = signal(3 * len, 1);
        values[len].re = f32::NAN;
        let mut x = stream.upload(&values)?;
        ops::Fft::new([len]).batch(3).forward(&stream, &mut x)?;
        let spoilt: Vec<_> = stream.download(&x)?.iter().map(|z| z.is_nan()).collect();
        ensure_same(&spoilt, &[false, true, false].map(|is_nan| vec![is_nan; len]).concat()).context(len)?;
    }
    Ok(())
}

/// The padded batch is more than a buffer can hold.
fn a_batch_of_several_parts(device: &Device) -> Result<()> {
    let mut limits = device.info().limits().clone();
    limits.buffer_bytes = 300 << 10;
    let small = described_as(device.info().clone().with_limits(limits))?.stream()?;
    for (shape, kind) in with_kinds(&[vec![2053], vec![521, 4], vec![3, 700], vec![5, 407]], is_fast()) {
        let problem = Problem { kind, shape, batch: 9 };
        let input = problem.random_input::<f32>();
        ensure_same(&problem.run(&small, &input, 0)?, &problem.run(&device.stream()?, &input, 0)?)?;
    }
    Ok(())
}

/// An impulse at `place` gives the powers of one root of unity.
fn ensure_impulse_is_right(stream: &Stream, len: usize) -> Result<()> {
    let (mut x, place) = (stream.device().zeros(len)?, len - len / 3);
    stream.fill(&mut x.slice_mut(place..=place)?, Complex::new(1.0_f32, 0.0))?;
    ops::Fft::new([len]).forward(stream, &mut x)?;
    let mut errors = stream.device().zeros::<f32>(len)?;
    stream.launch(len, differences(&x, place, &mut errors))?;
    let wrong = ops::map_sum(stream, &errors, device_fn!(|error: f32| usize::from(error.is_nan() || error > 1e-5)))?;
    ensure_same(&[wrong], &[0]).context(len)
}

#[kernel]
fn differences(thread: Thread, x: &[Complex<f32>], place: usize, errors: &mut [f32]) {
    let turns = (thread.index() * place % x.len()) as f32 / x.len() as f32;
    let (sin, cos) = math::sin_cos(-std::f32::consts::TAU * turns);
    errors[thread.index()] = (x[thread.index()] - Complex::new(cos, sin)).l1_norm();
}

fn the_longest_of_each_method(device: &Device) -> Result<()> {
    ensure_impulse_is_right(&device.stream()?, 3 * 67)?;
    let is_large = device.info().kind().is_gpu() && device.info().limits().buffer_bytes >= 16 << 30;
    skip_unless(is_large && is_fast(), "it needs a large GPU")?;
    [1 << 30, 1_000_000_000, (1 << 29) - 3]
        .into_iter()
        .try_for_each(|len| ensure_impulse_is_right(&device.stream()?, len))
}
