//! The types that can be convolved, and what each is summed in.

use super::activation::Activation;
use super::dispatch::Convolution;
use super::operand::TensorOperand;
use super::tensor::Tensor;
use super::{Conv2d, refuse};
use crate::__private::{Floats, Integers};
use crate::check;
use crate::gemm::epilogue::Biases;
use crate::gemm::tiles::{ForBytes, ForDoubles, ForHalves};
use crate::gemm::{LONGEST_SIDE, Sum, Types};
use crate::prelude::*;
use crate::reduce::{is_bf16, is_float};

/// The type of a [`Conv2d`]'s input, where the filter holds `F` and the output `Y`. It is sealed.
#[diagnostic::on_unimplemented(
    message = "there is no convolution of `{Self}` with a filter of `{F}` that gives `{Y}`",
    note = "floats and `i32` give their own type, and `f16` and `bf16` also give `f32`",
    note = "`i8` and `u8` take a filter of `i8`, and give `i32`, `f32` or `i8`"
)]
pub trait ConvInput<F, Y>: Scalar<Family: Rule<Self, F, Y, Bias = <Self as ConvInput<F, Y>>::Bias>> {
    /// What the bias holds. In place of `f16` or `bf16`, it can also hold `f32`.
    type Bias: Scalar;
}

#[diagnostic::do_not_recommend]
impl<X: Scalar<Family: Rule<X, F, Y>>, F, Y> ConvInput<F, Y> for X {
    type Bias = <X::Family as Rule<X, F, Y>>::Bias;
}

/// A bias in either of its types, which may be empty, and a slice that is.
pub struct Bias<'a> {
    pub bytes: &'a Slice<u8>,
    pub nothing: &'a Slice<u8>,
}

pub trait Rule<X, F, Y> {
    type Bias: Scalar;

    fn enqueue(
        conv: &Conv2d,
        stream: &Stream,
        inputs: (&Slice<X>, &Slice<F>),
        bias: Bias,
        y: &mut Slice<Y>,
    ) -> Result<()>;
}

/// A convolution that is summed in `S`, with its epilogue in `E`.
type Typed<'a, X, F, S, Y, Z, E> = Convolution<'a, Types<X, F, S, Y, Z, Activation<E>>>;

/// Checks the arguments.
fn job<'a, S: Sum, E: Sum, X: Scalar, F: Scalar, Y: Scalar, Z: Scalar>(
    conv: &'a Conv2d,
    (x, w): (&'a Slice<X>, &'a Slice<F>),
    bias: Bias<'a>,
    y: &'a mut Slice<Y>,
) -> Result<Typed<'a, X, F, S, Y, Z, E>> {
    let output = Tensor::new(conv.output_shape()?, conv.layout, conv.groups);
    let (input, filter) =
        (Tensor::new(conv.input, conv.layout, conv.groups), Tensor::new(conv.filter_shape()?, conv.layout, 1));
    input.check("conv2d", "x", x.len())?;
    filter.check("conv2d", "filter", w.len())?;
    output.check("conv2d", "y", y.len())?;
    // A group may yet be padded to a whole vector.
    let padded = input.channels.next_multiple_of(16) * input.groups.max(filter.size[0] * filter.size[1]);
    check::at_most("conv2d", "a filter's size with its channels in sixteens", padded, LONGEST_SIDE)?;
    match conv.scale {
        scale if !scale.is_finite() => {
            return refuse(format!("`scale` is {scale}, but must be finite"));
        }
        scale if scale != 1.0 && !is_float::<E>() => {
            return refuse(format!("`scale` is {scale}, but must be 1 for an i32 output: ask for f32 or i8"));
        }
        scale => _ = check::factor::<E>("conv2d", "`scale`", scale)?,
    }
    let epilogue = Activation::new::<Y>(conv.scale, conv.has_relu);
    Ok(Convolution {
        conv,
        input: TensorOperand::new(x, input),
        filter: TensorOperand::new(w, filter),
        output: (y, output),
        biases: Biases::new(bias.bytes, conv.filter[0], bias.nothing)?,
        epilogue,
        split_len: None,
        largest: None,
    })
}

type Enqueue<T> = fn(&Conv2d, &Stream, (&Slice<T>, &Slice<T>), Bias, &mut Slice<T>) -> Result<()>;

impl<T: Float> Rule<T, T, T> for Floats {
    type Bias = T;

    fn enqueue(
        conv: &Conv2d,
        stream: &Stream,
        inputs: (&Slice<T>, &Slice<T>),
        bias: Bias,
        y: &mut Slice<T>,
    ) -> Result<()> {
        // With `if const`, rustc would still walk the other types' kernels.
        let run: Enqueue<T> = const {
            match size_of::<T>() {
                2 if is_bf16::<T>() => |conv, stream, (x, w), bias, y| {
                    job::<f32, f32, bf16, bf16, T, f32>(conv, (&x.cast()?, &w.cast()?), bias, y)?
                        .on_tensor_cores::<ForHalves, 8>(stream)
                },
                2 => |conv, stream, (x, w), bias, y| {
                    job::<f32, f32, f16, f16, T, f32>(conv, (&x.cast()?, &w.cast()?), bias, y)?
                        .on_tensor_cores::<ForHalves, 8>(stream)
                },
                4 => |conv, stream, inputs, bias, y| {
                    job::<f32, f32, T, T, T, T>(conv, inputs, bias, y)?.on_plain_cores::<4>(stream)
                },
                _ => |conv, stream, (x, w), bias, y| {
                    job::<f64, f64, f64, f64, T, T>(conv, (&x.cast()?, &w.cast()?), bias, y)?
                        .on_tensor_cores::<ForDoubles, 2>(stream)
                },
            }
        };
        run(conv, stream, inputs, bias, y)
    }
}

macro_rules! inputs {
    ($($family:ty: $x:ty, $f:ty => $y:ty, summed in $sum:ty, epilogue in $bias:ty: $run:ident<$($how:tt),*>;)*) => {$(
        impl Rule<$x, $f, $y> for $family {
            type Bias = $bias;

            // So that it is compiled only where it is called.
            #[inline]
            fn enqueue(
                conv: &Conv2d,
                stream: &Stream,
                inputs: (&Slice<$x>, &Slice<$f>),
                bias: Bias,
                y: &mut Slice<$y>,
            ) -> Result<()> {
                let mut job = job::<$sum, $bias, _, _, _, $bias>(conv, inputs, bias, y)?;
                job.$run::<$($how),*>(stream)?;
                if const { !is_float::<$sum>() } && !conv.wraps { job.check_overflow(stream) } else { Ok(()) }
            }
        }
    )*};
}

inputs! {
    Integers: i32, i32 => i32, summed in i32, epilogue in i32: on_plain_cores<4>;
    Floats: f16, f16 => f32, summed in f32, epilogue in f32: on_tensor_cores<ForHalves, 8>;
    Floats: bf16, bf16 => f32, summed in f32, epilogue in f32: on_tensor_cores<ForHalves, 8>;
    Integers: i8, i8 => i32, summed in i32, epilogue in i32: on_tensor_cores<ForBytes, 16>;
    Integers: i8, i8 => f32, summed in i32, epilogue in f32: on_tensor_cores<ForBytes, 16>;
    Integers: i8, i8 => i8, summed in i32, epilogue in f32: on_tensor_cores<ForBytes, 16>;
    Integers: u8, i8 => i32, summed in i32, epilogue in i32: on_tensor_cores<ForBytes, 16>;
    Integers: u8, i8 => f32, summed in i32, epilogue in f32: on_tensor_cores<ForBytes, 16>;
    Integers: u8, i8 => i8, summed in i32, epilogue in f32: on_tensor_cores<ForBytes, 16>;
}
