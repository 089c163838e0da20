//! What a network's layers need of a product: heads within rows, shared weights, biases and GELU.

use crate::support::checks::{ensure_all, ensure_refused, ensure_same};
use crate::support::ops::*;
use ambidex::ops::{Conv2d, Matmul};
use ambidex::prelude::*;
use anyhow::{Result, ensure};

cases![
    heads_side_by_side_share_their_weights,
    a_bias_may_be_wider_than_the_output,
    gelu_is_near_and_the_same_everywhere,
    bad_strides
];

fn heads_side_by_side_share_their_weights(device: &Device) -> Result<()> {
    in_every_guise(device, |stream| {
        // Two rows, each of two heads of two.
        let (x, w) =
            (stream.upload(&[1.0_f32, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0])?, stream.upload(&[1.0, 0.0, 10.0, 1.0])?);
        let (mut y, heads) = (stream.device().zeros(8)?, Matmul::new(2, 2, 2).batch(2));
        heads.row_strides([4, 2, 4]).batch_strides([2, 0, 2]).run(stream, &x, &w, &mut y)?;
        ensure_same(&stream.download(&y)?, &[21.0, 2.0, 43.0, 4.0, 65.0, 6.0, 87.0, 8.0])
    })
}

fn a_bias_may_be_wider_than_the_output(device: &Device) -> Result<()> {
    in_every_guise(device, |stream| {
        // No `f16` is 2049.
        let (x, bias) = (stream.upload(&[f16::from_f32(-8.0); 1024])?, stream.upload(&[-2049.0_f32; 32])?);
        let mut y = stream.device().zeros::<f16>(1024)?;
        Matmul::new(32, 32, 32).run_with_bias(stream, &x, &x, &bias, &mut y)?;
        ensure_all(&stream.download(&y)?, -f16::ONE)?;
        stream.fill(&mut y, f16::ZERO)?;
        Conv2d::new([1, 32, 4, 8], [32, 1, 1]).run_with_bias(stream, &x, &x, &bias, &mut y)?;
        ensure_all(&stream.download(&y)?, -f16::ONE)
    })
}

fn gelu_is_near_and_the_same_everywhere(device: &Device) -> Result<()> {
    fn within<T: Float>(device: &Device, tolerance: f64) -> Result<()> {
        let x: Vec<T> = (-192..192)
            .map(|at| f64::from(at) / 16.0 + 0.01)
            .chain([0.0, 1e-20, 1e30, -1e30])
            .map(Scalar::cast)
            .collect();
        let gelu = |stream: &Stream| {
            let mut y = stream.device().zeros::<T>(x.len())?;
            Matmul::new(1, 1, x.len()).gelu().run(stream, &stream.upload(&[T::ONE])?, &stream.upload(&x)?, &mut y)?;
            stream.download(&y)
        };
        let on_the_host = gelu(&Device::open("host")?.stream()?)?;
        for (x, ours) in x.iter().zip(&on_the_host).map(|(x, y)| (x.cast::<f64>(), y.cast::<f64>())) {
            let exact = x / 2.0 * libm::erfc(-x / std::f64::consts::SQRT_2);
            // Far down the tail, an input's own rounding weighs as much.
            let allowed = tolerance * exact.abs() * (1.0 + x.min(0.0).powi(2));
            ensure!((ours - exact).abs() <= allowed, "gelu({x}) is {ours}, but should be {exact}");
        }
        in_every_guise(device, |stream| ensure_same(&gelu(stream)?, &on_the_host))
    }
    within::<f32>(device, 1e-6)?;
    within::<f64>(device, 2e-15)
}

fn bad_strides(device: &Device) -> Result<()> {
    let (stream, x, mut c) = (&device.stream()?, device.zeros::<f32>(12)?, device.zeros::<f32>(12)?);
    let mut refuses =
        |matmul: Matmul, facts: &[&dyn ToString]| ensure_refused(matmul.run(stream, &x, &x, &mut c), facts);
    let good = Matmul::new(2, 3, 2);
    refuses(good.row_strides([2, 2, 2]), &[&"`a`", &"row stride of 2", &"rows of 3"])?;
    refuses(good.row_strides([3, 6, 2]), &[&"`b`", &12, &14])?;
    refuses(good.row_strides([usize::MAX, 2, 2]), &[&"`a`", &12])?;
    refuses(good.batch(2).batch_strides([0, 0, 3]), &[&"`c`", &"batch stride of 3", &"at least 4 apart"])?;
    ensure_refused(good.run_with_bias(stream, &x, &x, &x, &mut c), &[&"`bias`", &12, &2])?;
    let (bytes, mut sums) = (device.zeros::<i8>(6)?, device.zeros::<i32>(4)?);
    ensure_refused(good.gelu().run(stream, &bytes, &bytes, &mut sums), &[&"`gelu`", &"i32"])
}
