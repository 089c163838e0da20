//! Matrix products, against a plain loop.

use crate::plans::{as_an_nvidia_gpu, can_be_a_hopper, must_reach, reaching};
use crate::support::ops::*;
use crate::support::{checks::ensure_same, skip_unless};
use ambidex::ops::{Matmul, MatmulInput};
use ambidex::prelude::*;
use anyhow::{Context, Result};

cases![
    two_by_three,
    no_batches_of_huge_matrices,
    of_f32,
    of_f64,
    of_f16,
    of_bf16,
    of_i8,
    of_u8,
    floats_are_summed_in_order,
    a_split_sum_has_the_same_bits_everywhere,
    tensor_cores_split_a_long_k,
    a_matrix_times_a_vector,
    a_zero_beta_ignores_c,
    a_sum_that_underflows_is_plus_zero
];

const HALF_TILES: &[&str] = &[
    "HalfGroup128x256",
    "HalfGroup128x192",
    "HalfGroup128x128",
    "HalfGroup128x64",
    "HalfGroup64x64",
    "Half256x128",
    "Half128x128",
    "Half128x64",
];
const BYTE_TILES: &[&str] =
    &["ByteGroup128x256", "ByteGroup128x64", "ByteGroup64x64", "Byte256x128", "Byte128x128", "Byte128x64"];

fn no_batches_of_huge_matrices(device: &Device) -> Result<()> {
    in_every_guise(device, |stream| {
        let (none, mut c) = (stream.device().zeros::<f32>(0)?, Framed::new(stream, &[], 4, 7.0_f32)?);
        Matmul::new(1 << 24, 0, 1 << 24).batch(0).run(stream, &none, &none, &mut c.view()?)?;
        ensure_same(&c.download(stream)?, &[])
    })
}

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
    /// Unused elements after each row.
    gap: usize,
    has_bias_and_relu: bool,
}

impl Problem {
    fn plain(sides: [usize; 3]) -> Self {
        Self { sides, transposed: [false; 2], batches: 1, scales: [1, 0], margin: 0, gap: 0, has_bias_and_relu: false }
    }

    /// The rows and the row stride of each matrix, as it is stored.
    fn stored(self) -> [[usize; 2]; 3] {
        let ([m, k, n], [a, b]) = (self.sides, self.transposed);
        [if a { [k, m] } else { [m, k] }, if b { [n, k] } else { [k, n] }, [m, n]]
            .map(|[rows, len]| [rows, len + self.gap])
    }

    fn matmul(self) -> Matmul {
        let ([m, k, n], [alpha, beta]) = (self.sides, self.scales);
        let matmul = Matmul::new(m, k, n).batch(self.batches).alpha(alpha).beta(beta);
        let matmul = if self.gap > 0 { matmul.row_strides(self.stored().map(|[_, stride]| stride)) } else { matmul };
        let matmul = if self.has_bias_and_relu { matmul.relu() } else { matmul };
        let matmul = if self.transposed[0] { matmul.transpose_a() } else { matmul };
        if self.transposed[1] { matmul.transpose_b() } else { matmul }
    }

    /// The pairs of indices whose products make an entry of `c`.
    fn terms(self, cell: usize) -> impl Iterator<Item = (usize, usize)> {
        let [[a_rows, a], [b_rows, b], [m, c]] = self.stored();
        let (batch, row, column) = (cell / c / m, cell / c % m, cell % c);
        (0..self.sides[1]).map(move |at| {
            let left = if self.transposed[0] { at * a + row } else { row * a + at };
            let right = if self.transposed[1] { column * b + at } else { at * b + column };
            (batch * a_rows * a + left, batch * b_rows * b + right)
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
            [2048, 1100, 4096],
            [1408, 1024, 1536],
            [1, 4000, 3000],
            [3000, 2000, 1],
            [100, 30_000, 40],
            [1536, 400, 1528],
            [1530, 392, 1536],
            [1500, 520, 1520],
            [1536, 456, 1480],
        ]);
    } else if info.kind().is_gpu() && info.capabilities().tensor_cores {
        sides.extend([[127, 20, 125], [240, 1, 112], [1100, 1, 16], [255, if is_fast() { 400 } else { 17 }, 120]]);
        sides.extend([[120, 17, 184], [128, 9, 192], [112, 70, 192]]);
    } else {
        sides.push([127, 20, 125]);
    }
    if info.kind().is_gpu() && is_fast() {
        let mut random = fastrand::Rng::with_seed(21);
        sides.extend([
            [128, 256, 256],
            [256, 512, 128],
            [128, 384, 128],
            [128, 300, 64],
            [16, 1100, 24],
            [300, 70, 9],
            [5, 70, 300],
        ]);
        sides.extend((0..8).map(|_| [(); 3].map(|()| (random.f64() * 8.0).exp2() as usize)));
    }
    // The largest tiles pay only over a long K.
    if info.compute_units().unwrap_or(1) == 1 && info.capabilities().tensor_cores && is_fast() {
        sides.extend([[255, 8200, 248], [128, 2000, 184]]);
    }
    let problem = |(at, sides): (usize, [usize; 3])| Problem {
        sides,
        transposed: [at % 4 >= 2, at % 2 == 1],
        batches: if sides[0] < 100 { 1 + at % 3 } else { 1 },
        scales: [[1, 0], [-2, 0], [3, -1]][at % 3],
        margin: if at % 5 == 2 { 1 } else { 16 },
        gap: [0, 0, 16, 0, 3, 0, 0][at % 7],
        has_bias_and_relu: at % 5 % 2 == 1,
    };
    sides.into_iter().enumerate().map(problem).collect()
}

fn like_a_loop<A: MatmulInput<B, C>, B: Scalar, C: Scalar>(device: &Device, range: i32, tiles: &[&str]) -> Result<()> {
    let plans = [tiles, &["Panels"]].concat();
    reaching(device, if is_fast() && can_be_a_hopper(device) { &plans } else { &[] }, |stream| {
        solves::<A, B, C>(stream, problems(stream), range)
    })
}

/// The entries are whole numbers within `range`, so that no sum is rounded until it is stored.
fn solves<A: MatmulInput<B, C>, B: Scalar, C: Scalar>(
    stream: &Stream,
    problems: Vec<Problem>,
    range: i32,
) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(9);
    problems.into_iter().try_for_each(|problem @ Problem { sides: [_, k, n], batches, margin, .. }| {
        let mut numbers = |len| (0..len).map(|_| random.i32(-range..range)).collect::<Vec<_>>();
        let [a, b, c] = problem.stored().map(|[rows, stride]| numbers(batches * rows * stride));
        let (a, b): (Vec<A>, Vec<B>) =
            (a.into_iter().map(Scalar::cast).collect(), b.into_iter().map(Scalar::cast).collect());
        let [c, bias] = [c, numbers(n)].map(|values| values.into_iter().map(Scalar::cast).collect::<Vec<C>>());
        let (mut x, mut y) = (Framed::new(stream, &a, margin, A::MAX)?, Framed::new(stream, &b, margin, B::MAX)?);
        let mut z = Framed::new(stream, &c, margin, C::MAX)?;
        if problem.has_bias_and_relu {
            problem.matmul().run_with_bias(stream, &x.view()?, &y.view()?, &stream.upload(&bias)?, &mut z.view()?)?;
        } else {
            problem.matmul().run(stream, &x.view()?, &y.view()?, &mut z.view()?)?;
        }

        let ([alpha, beta], ours) = (problem.scales, z.download(stream)?);
        let cells = (0..c.len()).step_by((c.len() * k / 20_000_000) | 1);
        let expected = cells.clone().map(|cell| {
            let Some(bias) = bias.get(cell % (n + problem.gap)) else { return c[cell] };
            let sum: i32 =
                problem.terms(cell).map(|(left, right)| a[left].cast::<i32>() * b[right].cast::<i32>()).sum();
            let scaled = alpha * sum + beta * c[cell].cast::<i32>();
            (if problem.has_bias_and_relu { (scaled + bias.cast::<i32>()).max(0) } else { scaled }).cast()
        });
        ensure_same(&cells.map(|cell| ours[cell]).collect::<Vec<_>>(), &expected.collect::<Vec<C>>())
            .context(format!("{problem:?}"))
    })
}

fn a_matrix_times_a_vector(device: &Device) -> Result<()> {
    fn of<A: MatmulInput<B, C>, B: Scalar, C: Scalar>(stream: &Stream, range: i32) -> Result<()> {
        let [row, column] = [([1, 2300, 7], true), ([5, 1024, 1], false)].map(|(sides, is_turned)| Problem {
            transposed: [false, is_turned],
            margin: 16,
            ..Problem::plain(sides)
        });
        let problems = [
            row,
            column,
            Problem { batches: 3, scales: [3, -1], margin: 1, gap: 3, ..row },
            Problem { batches: 2, has_bias_and_relu: true, ..column },
            Problem { sides: [1, 0, 3], has_bias_and_relu: true, ..row },
        ];
        problems.into_iter().try_for_each(|it| must_reach(&["Gemv"], || solves::<A, B, C>(stream, vec![it], range)))
    }
    skip_unless(can_be_a_hopper(device), "it has no tensor cores")?;
    let stream = &as_an_nvidia_gpu(device, 90, 132)?.stream()?;
    of::<f16, f16, f16>(stream, 9)?;
    of::<bf16, bf16, bf16>(stream, 9)?;
    of::<u8, i8, i32>(stream, 128)
}

fn of_f32(device: &Device) -> Result<()> {
    like_a_loop::<f32, f32, f32>(device, 20, &["Plain128x128", "Plain128x64", "Plain64x64", "Plain128x16"])
}

fn of_f64(device: &Device) -> Result<()> {
    like_a_loop::<f64, f64, f64>(device, 100, &["Double64x128", "Double64x64", "Plain128x64", "Plain64x64"])
}

fn of_bf16(device: &Device) -> Result<()> {
    like_a_loop::<bf16, bf16, bf16>(device, 9, HALF_TILES)
}

fn of_f16(device: &Device) -> Result<()> {
    like_a_loop::<f16, f16, f16>(device, 9, HALF_TILES)?;
    let stream = device.stream()?;
    let (a, mut c) = (stream.upload(&[f16::from_f32(2047.0); 40])?, device.zeros::<f32>(1)?);
    Matmul::new(1, 40, 1).run(&stream, &a, &stream.upload(&[f16::ONE; 40])?, &mut c)?;
    ensure_same(&stream.download(&c)?, &[81_880.0])
}

fn of_i8(device: &Device) -> Result<()> {
    like_a_loop::<i8, i8, i32>(device, 128, BYTE_TILES)
}

fn of_u8(device: &Device) -> Result<()> {
    like_a_loop::<u8, i8, i32>(device, 128, BYTE_TILES)
}

fn floats_are_summed_in_order(device: &Device) -> Result<()> {
    fn in_order<T: Float>(device: &Device) -> Result<()> {
        let problem = Problem::plain([20, 100, 12]);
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

fn a_split_sum_has_the_same_bits_everywhere(device: &Device) -> Result<()> {
    fn alike<T: Float>(device: &Device) -> Result<()> {
        let (problem, a, b) = (Problem::plain([3, 1500, 5]), fractions::<T>(4500, 4), fractions::<T>(7500, 5));
        let product = |stream: &Stream| {
            let mut c = stream.device().zeros::<T>(15)?;
            problem.matmul().run(stream, &stream.upload(&a)?, &stream.upload(&b)?, &mut c)?;
            stream.download(&c)
        };
        // Its parts are 128 long.
        let entry = |cell| {
            let terms: Vec<_> = problem.terms(cell).collect();
            let part = |terms: &[(usize, usize)]| {
                terms.iter().fold(T::ZERO, |sum, &(left, right)| a[left].mul_add(b[right], sum))
            };
            terms.chunks(128).map(part).fold(T::ZERO, |total, part| total + part)
        };
        reaching(device, &["split"], |stream| ensure_same(&product(stream)?, &(0..15).map(entry).collect::<Vec<_>>()))
    }
    alike::<f32>(device)?;
    alike::<f64>(device)
}

fn tensor_cores_split_a_long_k(device: &Device) -> Result<()> {
    fn split<A: MatmulInput<A, C>, C: Scalar>(stream: &Stream) -> Result<()> {
        let (problem, mut random) = (Problem::plain([3, 3000, 5]), fastrand::Rng::with_seed(2));
        let [a, b] = [9000, 15_000].map(|len| (0..len).map(|_| random.i32(-9..9)).collect::<Vec<_>>());
        let [x, y] = [&a, &b].map(|values| stream.upload(&values.iter().map(|&it| it.cast()).collect::<Vec<A>>()));
        let mut c = stream.device().zeros::<C>(15)?;
        must_reach(&["split"], || Ok(problem.matmul().run::<A, A, C>(stream, &x?, &y?, &mut c)?))?;
        let entry = |cell| problem.terms(cell).map(|(left, right)| a[left] * b[right]).sum::<i32>().cast();
        ensure_same(&stream.download(&c)?, &(0..15).map(entry).collect::<Vec<C>>())
    }
    skip_unless(can_be_a_hopper(device), "it has no `wgmma`")?;
    for compute_capability in [80, 90] {
        let stream = as_an_nvidia_gpu(device, compute_capability, 132)?.stream()?;
        split::<f16, f32>(&stream)?;
        split::<i8, i32>(&stream)?;
    }
    Ok(())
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
