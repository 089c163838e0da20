//! Matrix products, against a plain loop.

use crate::support::checks::ensure_same;
use crate::support::ops::*;
use ambidex::ops::{Matmul, MatmulInput};
use ambidex::prelude::*;
use anyhow::{Context, Result};

cases![
    two_by_three,
    of_f32,
    of_f64,
    of_f16,
    of_i8,
    of_u8,
    floats_are_summed_in_order,
    a_zero_beta_ignores_c,
    a_sum_that_underflows_is_plus_zero
];

fn two_by_three(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    let (a, mut c) = (stream.upload(&[1.0_f32, 2.0, 3.0, 4.0, 5.0, 6.0])?, device.zeros(4)?);
    Matmul::new(2, 3, 2).run(&stream, &a, &a, &mut c)?;
    ensure_same(&stream.download(&c)?, &[22.0, 28.0, 49.0, 64.0])
}

#[derive(Clone, Copy, Debug)]
struct Problem {
    sides: [usize; 3],
    transposed: [bool; 2],
    batches: usize,
    scales: [i32; 2],
    margin: usize,
}

impl Problem {
    fn matmul(self) -> Matmul {
        let ([m, k, n], [alpha, beta]) = (self.sides, self.scales);
        let matmul = Matmul::new(m, k, n).batch(self.batches).alpha(alpha).beta(beta);
        let matmul = if self.transposed[0] { matmul.transpose_a() } else { matmul };
        if self.transposed[1] { matmul.transpose_b() } else { matmul }
    }

    /// The pairs of indices whose products make an entry of `c`.
    fn terms(self, cell: usize) -> impl Iterator<Item = (usize, usize)> {
        let [m, k, n] = self.sides;
        let (batch, row, column) = (cell / n / m, cell / n % m, cell % n);
        (0..k).map(move |at| {
            let left = if self.transposed[0] { at * m + row } else { row * k + at };
            let right = if self.transposed[1] { column * k + at } else { at * n + column };
            (batch * m * k + left, batch * k * n + right)
        })
    }
}

/// Each has its own transposes, and between them they reach each size of tile.
fn problems(stream: &Stream) -> Vec<Problem> {
    let mut sides =
        vec![[1, 1, 1], [1, 257, 3], [17, 33, 65], [0, 4, 4], [3, 0, 5], [4, 4, 0], [65, 16, 63], [64, 80, 32]];
    let info = stream.device().info();
    if info.compute_units().is_some_and(|units| units > 100) && is_fast() {
        sides.extend([
            [1400, 80, 1296],
            [1409, 37, 1155],
            [2032, 400, 2048],
            [1807, 259, 2555],
            [1904, 16, 1792],
            [1664, 528, 2544],
            [2040, 144, 1538],
        ]);
    } else if info.kind().is_gpu() && info.capabilities().tensor_cores {
        sides.extend([[127, 20, 125], [240, 1, 112], [1100, 1, 16], [255, if is_fast() { 400 } else { 17 }, 120]]);
    } else {
        sides.push([127, 20, 125]);
    }
    let problem = |(at, sides): (usize, [usize; 3])| Problem {
        sides,
        transposed: [at % 4 >= 2, at % 2 == 1],
        batches: if sides[0] < 100 { 1 + at % 3 } else { 1 },
        scales: [[1, 0], [-2, 0], [3, -1]][at % 3],
        margin: if at % 5 == 2 { 1 } else { 16 },
    };
    sides.into_iter().enumerate().map(problem).collect()
}

/// The entries are whole numbers within `range`, so that no sum is rounded until it is stored.
fn like_a_loop<A: MatmulInput<B, C>, B: Scalar, C: Scalar>(device: &Device, range: i32) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(9);
    in_every_guise(device, |stream| {
        problems(stream).into_iter().try_for_each(|problem @ Problem { sides: [m, k, n], batches, margin, .. }| {
            let mut numbers = |len| (0..batches * len).map(|_| random.i32(-range..range)).collect::<Vec<_>>();
            let a: Vec<A> = numbers(m * k).into_iter().map(Scalar::cast).collect();
            let b: Vec<B> = numbers(k * n).into_iter().map(Scalar::cast).collect();
            let c: Vec<C> = numbers(m * n).into_iter().map(Scalar::cast).collect();
            let (mut x, mut y) = (Framed::new(stream, &a, margin, A::MAX)?, Framed::new(stream, &b, margin, B::MAX)?);
            let mut z = Framed::new(stream, &c, margin, C::MAX)?;
            problem.matmul().run(stream, &x.view()?, &y.view()?, &mut z.view()?)?;

            let ([alpha, beta], ours) = (problem.scales, z.download(stream)?);
            let cells = (0..c.len()).step_by(if c.len() * k > 50_000_000 { 101 } else { 1 });
            let expected = cells.clone().map(|cell| {
                let sum: i32 =
                    problem.terms(cell).map(|(left, right)| a[left].cast::<i32>() * b[right].cast::<i32>()).sum();
                (alpha * sum + beta * c[cell].cast::<i32>()).cast()
            });
            ensure_same(&cells.map(|cell| ours[cell]).collect::<Vec<_>>(), &expected.collect::<Vec<C>>())
                .context(format!("{problem:?}"))
        })
    })
}

fn of_f32(device: &Device) -> Result<()> {
    like_a_loop::<f32, f32, f32>(device, 50)
}

fn of_f64(device: &Device) -> Result<()> {
    like_a_loop::<f64, f64, f64>(device, 500)
}

fn of_f16(device: &Device) -> Result<()> {
    like_a_loop::<f16, f16, f16>(device, 9)?;
    let stream = device.stream()?;
    let (a, mut c) = (stream.upload(&[f16::from_f32(2047.0); 40])?, device.zeros::<f32>(1)?);
    Matmul::new(1, 40, 1).run(&stream, &a, &stream.upload(&[f16::ONE; 40])?, &mut c)?;
    ensure_same(&stream.download(&c)?, &[81_880.0])
}

fn of_i8(device: &Device) -> Result<()> {
    like_a_loop::<i8, i8, i32>(device, 128)
}

fn of_u8(device: &Device) -> Result<()> {
    like_a_loop::<u8, i8, i32>(device, 128)
}

fn floats_are_summed_in_order(device: &Device) -> Result<()> {
    fn in_order<T: Float>(device: &Device) -> Result<()> {
        let problem = Problem { sides: [20, 100, 12], transposed: [false; 2], batches: 1, scales: [1, 0], margin: 0 };
        let (a, b) = (fractions::<T>(2000, 4), fractions::<T>(1200, 5));
        let entry = |cell| problem.terms(cell).fold(T::ZERO, |sum, (left, right)| a[left].mul_add(b[right], sum));
        let expected: Vec<_> = (0..20 * 12).map(entry).collect();
        in_every_guise(device, |stream| {
            let mut c = stream.device().zeros(20 * 12)?;
            problem.matmul().run(stream, &stream.upload(&a)?, &stream.upload(&b)?, &mut c)?;
            ensure_same(&stream.download(&c)?, &expected)
        })
    }
    in_order::<f32>(device)?;
    in_order::<f64>(device)
}

fn a_sum_that_underflows_is_plus_zero(device: &Device) -> Result<()> {
    in_every_guise(device, |stream| {
        let (a, b, mut c) = (stream.upload(&[1e-30_f32])?, stream.upload(&[-1e-30])?, stream.upload(&[0.0_f32])?);
        Matmul::new(1, 1, 1).beta(-1).run(stream, &a, &b, &mut c)?;
        ensure_same(&[stream.download(&c)?[0].to_bits()], &[0])
    })
}

fn a_zero_beta_ignores_c(device: &Device) -> Result<()> {
    in_every_guise(device, |stream| {
        let (a, mut c) = (stream.upload(&[2.0_f32; 16])?, stream.upload(&[f32::NAN; 16])?);
        Matmul::new(4, 4, 4).alpha(0.5).run(stream, &a, &a, &mut c)?;
        crate::support::checks::ensure_all(&stream.download(&c)?, 8.0)
    })
}
