//! GEMM of two dense matrices.

mod dispatch;
mod operand;

use crate::check;
use crate::prelude::*;
use crate::product::plans::{ForBytes, ForDoubles, ForHalves};
use crate::product::{LONGEST_SIDE, Size, Sum};
use crate::reduce::is_float;
use dispatch::{Scaled, Sides};
use operand::MatrixOperand;

/// The `Numbers` of a product.
type Types<A, B, S, C> = (A, B, S, C, S, Scaled<S>);

/// `c = alpha * a * b + beta * c`, where `a` is `m` by `k`, `b` is `k` by `n`, and all are row-major.
///
/// | `a` | `b` | `c` | Summed in |
/// |---|---|---|---|
/// | `f32` or `f64` | the same | the same | the same |
/// | `f16` | `f16` | `f16` or `f32` | `f32` |
/// | `i8` or `u8` | `i8` | `i32` | `i32` |
///
/// An integer that does not fit `c` is a fault. `f32` and `f64` are summed by `mul_add` in the order of `k`, and so
/// give the same bits everywhere.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Matmul {
    sides: [usize; 3],
    batches: usize,
    transposed: [bool; 2],
    alpha: f64,
    beta: f64,
    wraps: bool,
}

impl Matmul {
    /// `c = a * b`. Each size, and the number of batches, is at most 2^31 - 1.
    pub fn new(m: usize, k: usize, n: usize) -> Self {
        Self { sides: [m, k, n], batches: 1, transposed: [false; 2], alpha: 1.0, beta: 0.0, wraps: false }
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

    /// Enqueues the product.
    pub fn run<A: MatmulInput<B, C>, B: Scalar, C: Scalar>(
        &self,
        stream: &Stream,
        a: &Slice<A>,
        b: &Slice<B>,
        c: &mut Slice<C>,
    ) -> Result<()> {
        let [m, k, n] = self.sides;
        for (name, size) in [("`m`", m), ("`k`", k), ("`n`", n), ("the number of batches", self.batches)] {
            check::at_most("matmul", name, size, LONGEST_SIDE)?;
        }
        for (name, len, rows, columns) in [("a", a.len(), m, k), ("b", b.len(), k, n), ("c", c.len(), m, n)] {
            let expected = (rows * columns) as u128 * self.batches as u128;
            if len as u128 != expected {
                let batches = if self.batches == 1 { String::new() } else { format!("{} times ", self.batches) };
                return Err(Error::InvalidInput(format!(
                    "matmul: `{name}` has {len} elements, but must have {expected}, for {batches}{rows} by {columns}"
                )));
            }
        }
        stream.as_one_step(|stream| A::enqueue(self, stream, a, b, c))
    }

    fn sides<'a, A: Scalar, B: Scalar, S: Sum, C: Scalar>(
        &self,
        a: &'a Slice<A>,
        b: &'a Slice<B>,
        c: &'a mut Slice<C>,
    ) -> Result<Sides<'a, Types<A, B, S, C>>> {
        let factor = |name, value| check::factor::<S>("matmul", name, value);
        let [rows, depth, columns] = self.sides.map(|side| side as u32);
        let size = Size { batches: self.batches as u32, rows, columns, depth };
        let epilogue = Scaled { alpha: factor("alpha", self.alpha)?, beta: factor("beta", self.beta)? };
        let left = MatrixOperand::new(a, !self.transposed[0], rows, depth);
        Ok(Sides { size, left, right: MatrixOperand::new(b, self.transposed[1], columns, depth), c, epilogue })
    }
}

/// The type of a [`Matmul`]'s `a`, where `b` holds `B` and `c` holds `C`. It is sealed.
#[diagnostic::on_unimplemented(
    message = "there is no product of `{Self}` and `{B}` that gives `{C}`",
    note = "floats give their own type, `f16` also gives `f32`, and `i8` or `u8` times `i8` gives `i32`"
)]
pub trait MatmulInput<B, C>: Scalar + sealed::Input<B, C> {}

#[diagnostic::do_not_recommend]
impl<A: Scalar + sealed::Input<B, C>, B, C> MatmulInput<B, C> for A {}

mod sealed {
    use super::*;

    pub trait Input<B, C>: Sized {
        fn enqueue(matmul: &Matmul, stream: &Stream, a: &Slice<Self>, b: &Slice<B>, c: &mut Slice<C>) -> Result<()>;
    }

    impl<T: Float> Input<T, T> for T {
        fn enqueue(matmul: &Matmul, stream: &Stream, a: &Slice<T>, b: &Slice<T>, c: &mut Slice<T>) -> Result<()> {
            if const { size_of::<T>() == 2 } {
                matmul.sides::<f16, f16, f32, T>(&a.cast()?, &b.cast()?, c)?.on_tensor_cores::<ForHalves, 8>(stream)
            } else if const { size_of::<T>() == 4 } {
                matmul.sides::<T, T, f32, T>(a, b, c)?.on_plain_cores::<4>(stream)
            } else {
                matmul.sides::<f64, f64, f64, T>(&a.cast()?, &b.cast()?, c)?.on_tensor_cores::<ForDoubles, 2>(stream)
            }
        }
    }

    macro_rules! inputs {
        ($($a:ty, $b:ty => $c:ty: $plans:ty, $piece:literal;)*) => {$(
            impl Input<$b, $c> for $a {
                // So that it is compiled only where it is called.
                #[inline]
                fn enqueue(matmul: &Matmul, stream: &Stream, a: &Slice<$a>, b: &Slice<$b>, c: &mut Slice<$c>) -> Result<()> {
                    let mut sides = matmul.sides::<$a, $b, $c, $c>(a, b, c)?;
                    if const { !is_float::<$c>() } && !matmul.wraps {
                        sides.check_overflow(stream, [matmul.alpha as i32, matmul.beta as i32])?;
                    }
                    sides.on_tensor_cores::<$plans, $piece>(stream)
                }
            }
        )*};
    }
    inputs! {
        f16, f16 => f32: ForHalves, 8;
        i8, i8 => i32: ForBytes, 16;
        u8, i8 => i32: ForBytes, 16;
    }
}
