//! Two-dimensional convolution, as an implicit GEMM: its left operand is never written out.

mod activation;
mod direct;
mod dispatch;
mod operand;
mod patches;
mod relay;
mod tensor;
mod types;

pub use relay::convert_layout;
pub use tensor::Layout;
pub use types::ConvInput;

use crate::check;
use crate::gemm::{BiasFor, LONGEST_SIDE};
use crate::prelude::*;
use tensor::Tensor;
use types::{Bias, Rule};

const AXES: [&str; 2] = ["height", "width"];

/// A forward convolution of `n` images of `c` channels with `k` filters. Pairs are the height and then the width.
///
/// | `x` | `filter` | `y` | Bias | Summed in |
/// |---|---|---|---|---|
/// | `f32`, `f64` or `i32` | the same | the same | the same | the same |
/// | `f16` or `bf16` | the same | the same, or `f32` | as `y`, or `f32` | `f32` |
/// | `i8` or `u8` | `i8` | `i32` | `i32` | `i32` |
/// | `i8` or `u8` | `i8` | `f32` or `i8` | `f32` | `i32` |
///
/// An `i32` output is `sum + bias`. Any other is `sum.mul_add(scale, bias)`, which for `i8` is then rounded to the
/// nearest, ties to even, and saturated. A whole sum that overflows `i32`, with an `i32` bias added, is a fault.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Conv2d {
    input: [usize; 4],
    filter: [usize; 3],
    padding: [usize; 2],
    stride: [usize; 2],
    dilation: [usize; 2],
    groups: usize,
    layout: Layout,
    is_flipped: bool,
    has_relu: bool,
    scale: f64,
    wraps: bool,
}

impl Conv2d {
    /// A cross-correlation in NCHW, of an input `[n, c, h, w]` with filters `[k, r, s]`.
    pub fn new(input: [usize; 4], filter: [usize; 3]) -> Self {
        let (padding, stride, dilation, layout) = ([0; 2], [1; 2], [1; 2], Layout::Nchw);
        Self {
            input,
            filter,
            padding,
            stride,
            dilation,
            groups: 1,
            layout,
            is_flipped: false,
            has_relu: false,
            scale: 1.0,
            wraps: false,
        }
    }

    /// The zeros on each side of the input.
    pub fn padding(self, padding: [usize; 2]) -> Self {
        Self { padding, ..self }
    }

    /// How far the filter moves from one output to the next.
    pub fn stride(self, stride: [usize; 2]) -> Self {
        Self { stride, ..self }
    }

    /// How far apart the filter's entries fall on the input.
    pub fn dilation(self, dilation: [usize; 2]) -> Self {
        Self { dilation, ..self }
    }

    /// Splits the channels and the filters into groups. A filter sees only the channels of its own.
    pub fn groups(self, groups: usize) -> Self {
        Self { groups, ..self }
    }

    /// The layout of the input, the filter and the output.
    pub fn layout(self, layout: Layout) -> Self {
        Self { layout, ..self }
    }

    /// Flips the filter on both axes, as the mathematical convolution does.
    pub fn flip_filter(self) -> Self {
        Self { is_flipped: true, ..self }
    }

    /// Makes each negative result zero, after the bias.
    pub fn relu(self) -> Self {
        Self { has_relu: true, ..self }
    }

    /// Scales each sum, before the bias. An `i32` output cannot be scaled.
    pub fn scale(self, scale: impl Into<f64>) -> Self {
        Self { scale: scale.into(), ..self }
    }

    /// Lets integers wrap, which spares the check for overflow.
    pub fn wrapping(self) -> Self {
        Self { wraps: true, ..self }
    }

    /// `[k, c / groups, r, s]`.
    pub fn filter_shape(&self) -> Result<[usize; 4]> {
        let ([_, c, ..], [k, r, s], groups) = (self.input, self.filter, self.groups);
        if groups == 0 || !c.is_multiple_of(groups) || !k.is_multiple_of(groups) {
            return refuse(format!("`groups` is {groups}, but must be at least 1 and divide both c = {c} and k = {k}"));
        }
        Ok([k, c / groups, r, s])
    }

    /// `[n, k, height, width]`.
    pub fn output_shape(&self) -> Result<[usize; 4]> {
        Ok([self.input[0], self.filter_shape()?[0], self.output_side(0)?, self.output_side(1)?])
    }

    fn output_side(&self, axis: usize) -> Result<usize> {
        let (name, side, taps) = (AXES[axis], self.input[2 + axis], self.filter[1 + axis]);
        let (padding, stride, dilation) = (self.padding[axis], self.stride[axis], self.dilation[axis]);
        for (parameter, value) in [("`stride`", stride), ("`dilation`", dilation), ("the filter's size", taps)] {
            if !(1..=LONGEST_SIDE).contains(&value) {
                return refuse(format!("{parameter} is {value} in {name}, but must be from 1 to {LONGEST_SIDE}"));
            }
        }
        let (padded, reach) = (side.saturating_add(padding.saturating_mul(2)), (taps - 1) * dilation + 1);
        check::at_most("conv2d", format_args!("the input's {name} with its `padding`"), padded, LONGEST_SIDE)?;
        if reach > padded {
            return refuse(format!(
                "the filter's {name} is {taps}, which spans {reach} at dilation {dilation}, but can span at most \
                 {padded}: the input's {side}, and padding of {padding} on each side"
            ));
        }
        Ok((padded - reach) / stride + 1)
    }

    /// Enqueues the convolution.
    pub fn run<X: ConvInput<F, Y>, F: Scalar, Y: Scalar>(
        &self,
        stream: &Stream,
        x: &Slice<X>,
        filter: &Slice<F>,
        y: &mut Slice<Y>,
    ) -> Result<()> {
        self.enqueue(stream, (x, filter), None, y)
    }

    /// As [`run`](Self::run), with a bias for each filter.
    pub fn run_with_bias<X: ConvInput<F, Y>, F: Scalar, Y: Scalar>(
        &self,
        stream: &Stream,
        x: &Slice<X>,
        filter: &Slice<F>,
        bias: &Slice<impl BiasFor<X::Bias>>,
        y: &mut Slice<Y>,
    ) -> Result<()> {
        check::length("conv2d", "bias", bias.len(), self.filter[0])?;
        self.enqueue(stream, (x, filter), Some(&*bias.cast()?), y)
    }

    fn enqueue<X: ConvInput<F, Y>, F: Scalar, Y: Scalar>(
        &self,
        stream: &Stream,
        inputs: (&Slice<X>, &Slice<F>),
        bias: Option<&Slice<u8>>,
        y: &mut Slice<Y>,
    ) -> Result<()> {
        let nothing = &*stream.device().zeros(0)?;
        let bias = Bias { bytes: bias.unwrap_or(nothing), nothing };
        stream.as_one_step(|stream| {
            X::Family::enqueue(self, stream, inputs, bias, y)?;
            relay::zero_padding(stream, y, Tensor::new(self.output_shape()?, self.layout, 1))
        })
    }
}

fn refuse<T>(reason: String) -> Result<T> {
    Err(Error::InvalidInput(format!("conv2d: {reason}")))
}
