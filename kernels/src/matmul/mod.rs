//! GEMM of two dense matrices.

mod dispatch;
mod epilogue;
mod gelu;
mod operand;
mod strides;

pub(crate) use epilogue::Scaled;

use crate::check;
use crate::gemm::epilogue::Biases;
use crate::gemm::tiles::{ForBytes, ForDoubles, ForHalves};
use crate::gemm::{BiasFor, LONGEST_SIDE, Size, Strided, Types, cost};
use crate::prelude::*;
use crate::reduce::{is_bf16, is_float};
use dispatch::Product;
use epilogue::Activation;
use gelu::Gelu;
use operand::MatrixOperand;
use strides::Stored;

/// `c = activation(alpha * a * b + beta * c + bias)`, where `a` is `m` by `k`, `b` is `k` by `n`, and all are row-major.
///
/// | `a` | `b` | `c` | Summed in |
/// |---|---|---|---|
/// | `f32` or `f64` | the same | the same | the same |
/// | `f16` or `bf16` | the same | the same, or `f32` | `f32` |
/// | `i8` or `u8` | `i8` | `i32` | `i32` |
///
/// An integer that does not fit `c` is a fault. `f32` and `f64` are summed in an order that follows from the sizes alone, and
/// so give the same bits everywhere.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Matmul {
    sides: [usize; 3],
    batches: usize,
    transposed: [bool; 2],
    row_strides: Option<[usize; 3]>,
    batch_strides: Option<[usize; 3]>,
    alpha: f64,
    beta: f64,
    activation: Activation,
    wraps: bool,
}

impl Matmul {
    /// `c = a * b`. Each size, and the number of batches, is at most 2^31 - 1.
    pub fn new(m: usize, k: usize, n: usize) -> Self {
        Self {
            sides: [m, k, n],
            batches: 1,
            transposed: [false; 2],
            row_strides: None,
            batch_strides: None,
            alpha: 1.0,
            beta: 0.0,
            activation: Activation::None,
            wraps: false,
        }
    }

    /// `a` is stored as `k` by `m`.
    pub fn transpose_a(self) -> Self {
        Self { transposed: [true, self.transposed[1]], ..self }
    }

    /// `b` is stored as `n` by `k`.
    pub fn transpose_b(self) -> Self {
        Self { transposed: [self.transposed[0], true], ..self }
    }

    /// Each slice holds this many matrices, one after another.
    pub fn batch(self, count: usize) -> Self {
        Self { batches: count, ..self }
    }

    /// Scales the product. It is converted to the type of the sums, and refused if that cannot hold it.
    pub fn alpha(self, alpha: impl Into<f64>) -> Self {
        Self { alpha: alpha.into(), ..self }
    }

    /// Scales what `c` held, in the same way. If it is zero, `c` is not read.
    pub fn beta(self, beta: impl Into<f64>) -> Self {
        Self { beta: beta.into(), ..self }
    }

    /// Lets integers wrap, which spares the check for overflow.
    pub fn wrapping(self) -> Self {
        Self { wraps: true, ..self }
    }

    /// The elements from each row of `a`, `b` and `c` to the next, as they are stored. Each is at least the row's length.
    pub fn row_strides(self, strides: [usize; 3]) -> Self {
        Self { row_strides: Some(strides), ..self }
    }

    /// The elements from each matrix of `a`, `b` and `c` to the next in its batch. An input's may be 0, to use one for all.
    pub fn batch_strides(self, strides: [usize; 3]) -> Self {
        Self { batch_strides: Some(strides), ..self }
    }

    /// Makes each negative result zero, after the bias. It replaces [`gelu`](Self::gelu).
    pub fn relu(self) -> Self {
        Self { activation: Activation::Relu, ..self }
    }

    /// Applies `x / 2 * (1 + erf(x / sqrt(2)))` to each float, after the bias. It replaces [`relu`](Self::relu).
    pub fn gelu(self) -> Self {
        Self { activation: Activation::Gelu, ..self }
    }

    /// Enqueues the product.
    pub fn run<A: MatmulInput<B, C>, B: Scalar, C: Scalar>(
        &self,
        stream: &Stream,
        a: &Slice<A>,
        b: &Slice<B>,
        c: &mut Slice<C>,
    ) -> Result<()> {
        self.enqueue(stream, (a, b), None, c)
    }

    /// As [`run`](Self::run), with a bias for each column, in the type of `c` or of the sums. All batches share it.
    pub fn run_with_bias<A: MatmulInput<B, C>, B: Scalar, C: Scalar>(
        &self,
        stream: &Stream,
        a: &Slice<A>,
        b: &Slice<B>,
        bias: &Slice<impl BiasFor<C>>,
        c: &mut Slice<C>,
    ) -> Result<()> {
        check::length("matmul", "bias", bias.len(), self.sides[2])?;
        self.enqueue(stream, (a, b), Some(&*bias.cast()?), c)
    }

    fn enqueue<A: MatmulInput<B, C>, B: Scalar, C: Scalar>(
        &self,
        stream: &Stream,
        inputs: (&Slice<A>, &Slice<B>),
        bias: Option<&Slice<u8>>,
        c: &mut Slice<C>,
    ) -> Result<()> {
        let (layouts, nothing) =
            (self.layouts([inputs.0.len(), inputs.1.len(), c.len()])?, &*stream.device().zeros(0)?);
        let call = Call { matmul: self, layouts, bias: bias.unwrap_or(nothing), nothing };
        stream.as_one_step(|stream| A::enqueue(call, stream, inputs, c))
    }

    /// Those of the three slices, of these lengths. Both operands have K columns.
    fn layouts(&self, lens: [usize; 3]) -> Result<[Strided; 3]> {
        let [m, k, n] = self.sides;
        for (name, size) in [("`m`", m), ("`k`", k), ("`n`", n), ("the number of batches", self.batches)] {
            check::at_most("matmul", name, size, LONGEST_SIDE)?;
        }
        let layout = |at: usize, name, [rows, columns]: [usize; 2], is_turned: bool| {
            let (row_stride, batch_stride) =
                (self.row_strides.map(|all| all[at]), self.batch_strides.map(|all| all[at]));
            let extent = if is_turned { [columns, rows] } else { [rows, columns] };
            let stored =
                Stored { name, extent, batches: self.batches, row_stride, batch_stride }.layout(lens[at], at == 2)?;
            Result::<_>::Ok(if is_turned { stored.transposed() } else { stored })
        };
        let [a, b] = self.transposed;
        Ok([layout(0, "a", [m, k], a)?, layout(1, "b", [n, k], !b)?, layout(2, "c", [m, n], false)?])
    }
}

/// What a call has found before it knows its types.
pub struct Call<'a> {
    matmul: &'a Matmul,
    layouts: [Strided; 3],
    bias: &'a Slice<u8>,
    nothing: &'a Slice<u8>,
}

/// A product that is summed in `S`.
type Typed<'a, A, B, S, C> = Product<'a, Types<A, B, S, C, S, Scaled<S>>>;

impl<'a> Call<'a> {
    fn typed<A: Scalar, B: Scalar, S: Gelu, C: Scalar>(
        &self,
        (a, b): (&'a Slice<A>, &'a Slice<B>),
        c: &'a mut Slice<C>,
    ) -> Result<Typed<'a, A, B, S, C>> {
        let (Matmul { sides, batches, alpha, beta, activation, .. }, [of_a, of_b, of_c]) = (*self.matmul, self.layouts);
        if activation == Activation::Gelu && !is_float::<S>() {
            return Err(Error::InvalidInput("matmul: `gelu` needs floats, but `c` holds i32".into()));
        }
        let factor = |name, value| check::factor::<S>("matmul", name, value);
        let [m, k, n] = sides.map(|side| side as u32);
        let size = Size { batches: batches as u32, m, n, k };
        Ok(Product {
            size,
            split_len: cost::is_ordered::<A>().then(|| cost::reference_plan(size).split_len),
            a: MatrixOperand::new(a, of_a),
            b: MatrixOperand::new(b, of_b),
            c: (c, of_c),
            biases: Biases::new(self.bias, sides[2], self.nothing)?,
            epilogue: Scaled::new(factor("alpha", alpha)?, factor("beta", beta)?, activation),
        })
    }
}

/// The type of a [`Matmul`]'s `a`, where `b` holds `B` and `c` holds `C`. It is sealed.
#[diagnostic::on_unimplemented(
    message = "there is no product of `{Self}` and `{B}` that gives `{C}`",
    note = "floats give their own type, `f16` and `bf16` also give `f32`, and `i8` or `u8` times `i8` gives `i32`"
)]
pub trait MatmulInput<B, C>: Scalar + sealed::Input<B, C> {}

#[diagnostic::do_not_recommend]
impl<A: Scalar + sealed::Input<B, C>, B, C> MatmulInput<B, C> for A {}

mod sealed {
    use super::*;

    pub trait Input<B, C>: Sized {
        fn enqueue(call: Call, stream: &Stream, inputs: (&Slice<Self>, &Slice<B>), c: &mut Slice<C>) -> Result<()>;
    }

    type Enqueue<T> = fn(Call, &Stream, (&Slice<T>, &Slice<T>), &mut Slice<T>) -> Result<()>;

    impl<T: Float> Input<T, T> for T {
        fn enqueue(call: Call, stream: &Stream, inputs: (&Slice<T>, &Slice<T>), c: &mut Slice<T>) -> Result<()> {
            // With `if const`, rustc would still walk the other types' kernels, which doubles a debug build's time.
            let run: Enqueue<T> = const {
                match size_of::<T>() {
                    2 if is_bf16::<T>() => |call, stream, (a, b), c| {
                        call.typed::<bf16, bf16, f32, T>((&a.cast()?, &b.cast()?), c)?
                            .on_tensor_cores::<ForHalves, 8>(stream)
                    },
                    2 => |call, stream, (a, b), c| {
                        call.typed::<f16, f16, f32, T>((&a.cast()?, &b.cast()?), c)?
                            .on_tensor_cores::<ForHalves, 8>(stream)
                    },
                    4 => |call, stream, inputs, c| call.typed::<T, T, f32, T>(inputs, c)?.on_plain_cores(stream),
                    _ => |call, stream, (a, b), c| {
                        call.typed::<f64, f64, f64, T>((&a.cast()?, &b.cast()?), c)?
                            .on_tensor_cores::<ForDoubles, 2>(stream)
                    },
                }
            };
            run(call, stream, inputs, c)
        }
    }

    macro_rules! inputs {
        ($($a:ty, $b:ty => $c:ty: $menus:ty, $vector:literal;)*) => {$(
            impl Input<$b, $c> for $a {
                // So that it is compiled only where it is called.
                #[inline]
                fn enqueue(call: Call, stream: &Stream, inputs: (&Slice<$a>, &Slice<$b>), c: &mut Slice<$c>) -> Result<()> {
                    let mut product = call.typed::<$a, $b, $c, $c>(inputs, c)?;
                    if const { !is_float::<$c>() } && !call.matmul.wraps {
                        product.check_overflow(stream, [call.matmul.alpha as i32, call.matmul.beta as i32])?;
                    }
                    product.on_tensor_cores::<$menus, $vector>(stream)
                }
            }
        )*};
    }
    inputs! {
        f16, f16 => f32: ForHalves, 8;
        bf16, bf16 => f32: ForHalves, 8;
        i8, i8 => i32: ForBytes, 16;
        u8, i8 => i32: ForBytes, 16;
    }
}
