//! Convolutions of random shapes in which nothing is square, against a plain loop.

use crate::plans::reaching;
use crate::support::checks::{ensure_all, ensure_refused, ensure_same};
use crate::support::is_checked;
use crate::support::ops::*;
use ambidex::ops::{Conv2d, ConvInput, Layout};
use ambidex::prelude::*;
use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use rayon::prelude::*;
use std::any::type_name;

cases![
    of_f16,
    f16_to_f32,
    of_bf16,
    of_f32,
    of_f64,
    of_i32,
    i8_to_i32,
    i8_to_i8,
    u8_to_f32,
    a_flipped_filter_differs,
    ties_go_to_even,
    floats_have_the_same_bits_in_every_layout,
    layouts_convert,
    bad_descriptions,
];

const LAYOUTS: [Layout; 4] = [Layout::Nchw, Layout::Nhwc, Layout::Packed4, Layout::Packed32];

/// From NCHW, with `padding` where the layout has any.
fn laid_out<T: Copy>(values: &[T], [n, c, h, w]: [usize; 4], layout: Layout, padding: T) -> Vec<T> {
    let lanes = [1, c.max(1), 4, 32][LAYOUTS.iter().position(|&known| known == layout).expect("it is listed")];
    let mut out = vec![padding; n * c.next_multiple_of(lanes) * h * w];
    for (at, &value) in values.iter().enumerate() {
        let (image, channel, pixel) = (at / (c * h * w), at / (h * w) % c, at % (h * w));
        out[((image * c.div_ceil(lanes) + channel / lanes) * h * w + pixel) * lanes + channel % lanes] = value;
    }
    out
}

#[derive(Clone, Copy, Debug)]
struct Problem {
    input: [usize; 4],
    filter: [usize; 3],
    padding: [usize; 2],
    stride: [usize; 2],
    dilation: [usize; 2],
    groups: usize,
    layout: Layout,
    is_flipped: bool,
    has_bias_and_relu: bool,
    margin: usize,
}

impl Problem {
    fn plain(input: [usize; 4], filter: [usize; 3], layout: Layout) -> Self {
        let (padding, stride, dilation) = ([0; 2], [1; 2], [1; 2]);
        Self {
            input,
            filter,
            padding,
            stride,
            dilation,
            groups: 1,
            layout,
            is_flipped: false,
            has_bias_and_relu: false,
            margin: 16,
        }
    }

    fn random(random: &mut Rng, layout: Layout, groups: usize, channels: usize, filters: usize) -> Self {
        let mut pair = |low, high| {
            let first = random.usize(low..=high);
            [first, low + (first - low + random.usize(1..=high - low)) % (high - low + 1)]
        };
        let (taps, padding, stride, dilation, extra) = (pair(1, 3), pair(0, 2), pair(1, 3), pair(1, 2), pair(1, 5));
        let [h, w] = [0, 1].map(|axis| (taps[axis] - 1) * dilation[axis] + extra[axis]);
        let plain =
            Self::plain([random.usize(1..3), groups * channels, h, w], [groups * filters, taps[0], taps[1]], layout);
        let (is_flipped, has_bias_and_relu, margin) = (random.bool(), random.bool(), [16, 16, 1][random.usize(..3)]);
        Self { padding, stride, dilation, groups, is_flipped, has_bias_and_relu, margin, ..plain }
    }

    fn conv(self) -> Conv2d {
        let conv = Conv2d::new(self.input, self.filter).padding(self.padding).stride(self.stride);
        let conv = conv.dilation(self.dilation).groups(self.groups).layout(self.layout);
        let conv = if self.is_flipped { conv.flip_filter() } else { conv };
        if self.has_bias_and_relu { conv.relu() } else { conv }
    }

    fn output_shape(self) -> [usize; 4] {
        let [h, w] = [0, 1].map(|axis| {
            let reach = (self.filter[1 + axis] - 1) * self.dilation[axis] + 1;
            (self.input[2 + axis] + 2 * self.padding[axis] - reach) / self.stride[axis] + 1
        });
        [self.input[0], self.filter[0], h, w]
    }

    /// The sums, with everything in NCHW.
    fn sums(self, x: &[i32], filter: &[i32]) -> Vec<i32> {
        let ([_, c, h, w], [k, r, s], [n, _, height, width]) = (self.input, self.filter, self.output_shape());
        let (mut sums, channels) = (vec![0_i32; n * k * height * width], c / self.groups);
        sums.par_iter_mut().enumerate().for_each(|(at, sum)| {
            let (image, own, place) =
                (at / (k * height * width), at / (height * width) % k, [at / width % height, at % width]);
            for tap in 0..r * s {
                let taps = if self.is_flipped { [r - 1 - tap / s, s - 1 - tap % s] } else { [tap / s, tap % s] };
                let [y, x_at] = [0, 1].map(|axis| {
                    (place[axis] * self.stride[axis] + taps[axis] * self.dilation[axis])
                        .wrapping_sub(self.padding[axis])
                });
                for channel in (0..channels).filter(|_| y < h && x_at < w) {
                    let input = x[((image * c + own / (k / self.groups) * channels + channel) * h + y) * w + x_at];
                    *sum = sum.wrapping_add(input.wrapping_mul(filter[(own * channels + channel) * r * s + tap]));
                }
            }
        });
        sums
    }
}

fn problems(stream: &Stream) -> Vec<Problem> {
    let (random, mut problems) = (&mut Rng::with_seed(11), Vec::new());
    let is_large_gpu = is_fast() && stream.device().info().compute_units().is_some_and(|units| units > 100);
    for layout in LAYOUTS {
        for (groups, channels, filters) in
            [(1, 3, 9), (1, 32, 32), (2, 16, 16), (3, 5, 10), (6, 1, 2), (8, 1, 1), (3, 2, 1), (2, 4, 3)]
        {
            problems.extend(
                (0..if is_large_gpu { 8 } else { 1 })
                    .map(|_| Problem::random(random, layout, groups, channels, filters)),
            );
        }
        problems.extend([
            Problem::plain([1, 486, 2, 3], [8, 1, 2], layout),
            Problem::plain([2, 16, 4, 15], [60, 1, 1], layout),
            Problem { groups: 4, ..Problem::plain([1, 4, 4, 5], [4, 2, 3], layout) },
            Problem { groups: 24, padding: [2, 1], ..Problem::plain([2, 24, 5, 7], [24, 5, 3], layout) },
            Problem { groups: 800, padding: [0, 1], ..Problem::plain([1, 3200, 1, 2], [2400, 1, 2], layout) },
        ]);
        // Those that are swept: more tiles than groups, a depth that ends within a slab, and groups within a block.
        let biased =
            |input, filters| Problem { has_bias_and_relu: true, ..Problem::plain(input, [filters, 1, 1], layout) };
        problems.extend([
            biased([2, 144, 10, 22], 16),
            biased([1, 32, 5, 28], 80),
            Problem { margin: 1, ..biased([1, 32, 3, 4], 32) },
            Problem { margin: 4, ..biased([1, 32, 3, 4], 32) },
            Problem { groups: 2, ..biased([3, 64, 3, 4], 64) },
            Problem { groups: 2, ..biased([3, 32, 3, 5], 32) },
        ]);
        if is_large_gpu {
            problems.push(Problem { padding: [1, 1], ..Problem::plain([2, 384, 7, 8], [200, 3, 3], layout) });
            problems.push(Problem { stride: [2, 2], ..Problem::plain([4, 3, 90, 70], [32, 5, 5], layout) });
            problems.push(Problem { padding: [1, 0], ..Problem::plain([4, 64, 84, 84], [120, 3, 1], layout) });
            problems.push(biased([3, 48, 60, 68], 128));
            problems.push(biased([5, 256, 124, 90], 48));
            problems.push(Problem { padding: [1, 0], ..Problem::plain([2, 176, 79, 81], [112, 3, 2], layout) });
        }
    }
    problems.extend([
        Problem::plain([0, 4, 2, 3], [8, 1, 1], Layout::Nchw),
        Problem::plain([1, 0, 2, 3], [8, 1, 1], Layout::Nhwc),
    ]);
    problems
}

/// The entries are whole numbers within `range`, and the scale is a power of two, so that only the output is rounded.
fn like_a_loop<X: ConvInput<F, Y>, F: Scalar, Y: Scalar>(device: &Device, range: i32, scale: f64) -> Result<()> {
    let mut random = Rng::with_seed(13);
    // The checker takes seconds over a tile, so there each type takes a different share of the problems.
    let (share, shares) = if is_checked() { (type_name::<(X, F, Y)>().len() % 7, 7) } else { (0, 1) };
    let mut plans = vec!["Panels", "Depthwise4", "Direct1", "Direct4", "Direct4x4", "Direct16"];
    plans.extend((size_of::<X>() == 2).then_some("Depthwise8"));
    reaching(device, if is_checked() { &[] } else { &plans }, |stream| {
        problems(stream).into_iter().skip(share).step_by(shares).try_for_each(
            |problem @ Problem { layout, margin, input, .. }| {
                let (conv, output) = (problem.conv().scale(scale), problem.output_shape());
                let filter = conv.filter_shape()?;
                ensure_same(&conv.output_shape()?, &output)?;
                let mut numbers = |len| (0..len).map(|_| random.i32(-range..range)).collect::<Vec<_>>();
                let x: Vec<X> = numbers(input.iter().product()).into_iter().map(Scalar::cast).collect();
                let (w, biases) = (numbers(filter.iter().product()), numbers(filter[0]));

                // What is in the inputs' padding must not matter.
                let mut our_x = Framed::new(stream, &laid_out(&x, input, layout, X::MAX), margin, X::MAX)?;
                let our_w = laid_out(&w.iter().map(|&w| w.cast()).collect::<Vec<F>>(), filter, layout, F::MAX);
                let mut our_w = Framed::new(stream, &our_w, margin, F::MAX)?;
                let mut y = Framed::new(stream, &vec![Y::MAX; layout.len_of(output)], margin, Y::MAX)?;
                if problem.has_bias_and_relu {
                    let biases = stream.upload(&biases.iter().map(|&bias| bias.cast()).collect::<Vec<X::Bias>>())?;
                    conv.run_with_bias(stream, &our_x.view()?, &our_w.view()?, &biases, &mut y.view()?)?;
                } else {
                    conv.run(stream, &our_x.view()?, &our_w.view()?, &mut y.view()?)?;
                }

                let sums = problem.sums(&x.into_iter().map(Scalar::cast).collect::<Vec<_>>(), &w);
                let finished = sums.into_iter().enumerate().map(|(at, sum)| {
                    let (scaled, bias) = (f64::from(sum) * scale, biases[at / (output[2] * output[3]) % output[1]]);
                    let value = if problem.has_bias_and_relu { (scaled + f64::from(bias)).max(0.0) } else { scaled };
                    if size_of::<Y>() == 1 { value.round_ties_even().cast() } else { value.cast() }
                });
                let expected = laid_out(&finished.collect::<Vec<Y>>(), output, layout, Y::ZERO);
                ensure_same(&y.download(stream)?, &expected).context(format!("{problem:?}"))
            },
        )
    })
}

fn of_f16(device: &Device) -> Result<()> {
    like_a_loop::<f16, f16, f16>(device, 9, 0.25)
}

fn of_bf16(device: &Device) -> Result<()> {
    like_a_loop::<bf16, bf16, bf16>(device, 9, 1.0)
}

fn f16_to_f32(device: &Device) -> Result<()> {
    like_a_loop::<f16, f16, f32>(device, 9, 0.25)
}

fn of_f32(device: &Device) -> Result<()> {
    like_a_loop::<f32, f32, f32>(device, 50, 1.0)
}

fn of_f64(device: &Device) -> Result<()> {
    like_a_loop::<f64, f64, f64>(device, 500, -0.5)
}

fn of_i32(device: &Device) -> Result<()> {
    like_a_loop::<i32, i32, i32>(device, 1000, 1.0)
}

fn i8_to_i32(device: &Device) -> Result<()> {
    like_a_loop::<i8, i8, i32>(device, 128, 1.0)
}

fn i8_to_i8(device: &Device) -> Result<()> {
    like_a_loop::<i8, i8, i8>(device, 128, 1.0 / 256.0)
}

fn u8_to_f32(device: &Device) -> Result<()> {
    like_a_loop::<u8, i8, f32>(device, 128, 0.125)
}

fn a_flipped_filter_differs(device: &Device) -> Result<()> {
    let stream = &device.stream()?;
    let (x, filter, mut y) =
        (stream.upload(&[1, 2, 3, 4, 5, 6])?, stream.upload(&[1, 10, 100, 1000])?, device.zeros(2)?);
    let conv = Conv2d::new([1, 1, 2, 3], [1, 2, 2]);
    conv.run(stream, &x, &filter, &mut y)?;
    ensure_same(&stream.download(&y)?, &[5421, 6532])?;
    conv.flip_filter().run(stream, &x, &filter, &mut y)?;
    ensure_same(&stream.download(&y)?, &[1245, 2356])
}

fn ties_go_to_even(device: &Device) -> Result<()> {
    let stream = &device.stream()?;
    let (x, mut y) = (stream.upload(&[1_i8, 3, -1, -3, 85, -86, 127])?, device.zeros::<i8>(7)?);
    Conv2d::new([1, 1, 1, 7], [1, 1, 1]).scale(0.5).run(stream, &x, &stream.upload(&[3_i8])?, &mut y)?;
    ensure_same(&stream.download(&y)?, &[2, 4, -2, -4, 127, -128, 127])
}

fn floats_have_the_same_bits_in_every_layout(device: &Device) -> Result<()> {
    same_bits_in_every_layout::<f32>(device)?;
    same_bits_in_every_layout::<f64>(device)
}

fn same_bits_in_every_layout<T: Float + ConvInput<T, T>>(device: &Device) -> Result<()> {
    let (input, filter, output) = ([1, 5, 3, 4], [9, 5, 2, 3], [1, 9, 2, 2]);
    let (x, w) = (fractions::<T>(60, 1), fractions::<T>(270, 2));
    let term = |sum: T, at: usize, [tap, c]: [usize; 2]| {
        x[c * 12 + (at / 2 % 2 + tap / 3) * 4 + at % 2 + tap % 3].mul_add(w[(at / 4 * 5 + c) * 6 + tap], sum)
    };
    let expected: Vec<_> = (0..36).map(|at| (0..30).fold(T::ZERO, |sum, k| term(sum, at, [k / 5, k % 5]))).collect();
    in_every_guise(device, |stream| {
        LAYOUTS.into_iter().try_for_each(|layout| {
            let (x, w) = (
                stream.upload(&laid_out(&x, input, layout, T::ZERO))?,
                stream.upload(&laid_out(&w, filter, layout, T::ZERO))?,
            );
            let mut y = stream.device().zeros(layout.len_of(output))?;
            Conv2d::new(input, [9, 2, 3]).layout(layout).run(stream, &x, &w, &mut y)?;
            ensure_same(&stream.download(&y)?, &laid_out(&expected, output, layout, T::ZERO))
        })
    })
}

fn layouts_convert(device: &Device) -> Result<()> {
    let (stream, shape) = (&device.stream()?, [2, 35, 3, 5]);
    let values = random::<u16>(shape.iter().product());
    for (from, to) in LAYOUTS.into_iter().flat_map(|from| LAYOUTS.map(|to| (from, to))) {
        let (x, mut y) = (
            stream.upload(&laid_out(&values, shape, from, 7))?,
            Framed::new(stream, &vec![9; to.len_of(shape)], 1, 8)?,
        );
        ops::convert_layout(stream, shape, &x, from, &mut y.view()?, to)?;
        ensure_same(&y.download(stream)?, &laid_out(&values, shape, to, 0))?;
    }
    ensure!(Layout::Packed32.len_of(shape) == 2 * 64 * 15 && Layout::Packed4.len_of([usize::MAX; 4]) == usize::MAX);
    Ok(())
}

fn bad_descriptions(device: &Device) -> Result<()> {
    let stream = &device.stream()?;
    let (x, w, mut y) = (device.zeros::<i32>(6 * 20)?, device.zeros::<i32>(4 * 6 * 6)?, stream.upload(&[7; 4 * 9])?);
    let good = Conv2d::new([1, 6, 4, 5], [4, 2, 3]);
    let mut refuses = |conv: Conv2d, facts: &[&dyn ToString]| ensure_refused(conv.run(stream, &x, &w, &mut y), facts);
    refuses(good.stride([1, 0]), &[&"`stride`", &0, &"width", &"from 1"])?;
    refuses(good.dilation([0, 1]), &[&"`dilation`", &0, &"height"])?;
    refuses(good.dilation([1, 4]).padding([0, 1]), &[&"filter's width", &9, &7])?;
    refuses(good.groups(3), &[&"`groups`", &3, &"c = 6", &"k = 4"])?;
    refuses(good.groups(0), &[&"`groups`", &0])?;
    refuses(good.groups(2), &[&"`filter`", &144, &72])?;
    refuses(good.layout(Layout::Packed4), &[&"`x`", &120, &160, &"Packed4"])?;
    refuses(good.padding([1, 0]), &[&"`y`", &36, &60])?;
    refuses(good.padding([usize::MAX, 0]), &[&"`padding`", &i32::MAX])?;
    refuses(good.scale(2), &[&"`scale`", &2, &"i32"])?;
    refuses(Conv2d::new([1 << 40, 6, 1 << 30, 5], [4, 2, 3]), &[&"`x`", &i32::MAX])?;
    refuses(Conv2d::new([1, 6, 4, 5], [4, 0, 3]), &[&"filter", &0])?;
    ensure_refused(good.run_with_bias(stream, &x, &w, &x, &mut y), &[&"`bias`", &120, &4])?;
    ensure_all(&stream.download(&y)?, 7)
}
