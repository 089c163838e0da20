//! The types of a GEMM.

use super::Epilogue;
use crate::prelude::*;

/// The two operands' elements, their sums, and what becomes of those.
pub trait GemmTypes: Element {
    type A: Scalar;
    type B: Scalar;
    type Sum: Sum;
    type Output: Scalar;
    type Bias: Scalar;
    type Epilogue: Epilogue<Self::Sum, Self::Output, Self::Bias>;
}

/// Those that tensor cores multiply.
pub trait TensorTypes:
    GemmTypes<A: MatrixElement<Sum = <Self as GemmTypes>::Sum>, B: MatrixElement<Sum = <Self as GemmTypes>::Sum>>
{
}

impl<X: GemmTypes<A: MatrixElement<Sum = X::Sum>, B: MatrixElement<Sum = X::Sum>>> TensorTypes for X {}

/// Only its type is used.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Types<A, B, S, O, Z, E>(A, B, S, O, Z, E);

impl<A: Scalar, B: Scalar, S: Sum, O: Scalar, Z: Scalar, E: Epilogue<S, O, Z>> GemmTypes for Types<A, B, S, O, Z, E> {
    type A = A;
    type B = B;
    type Sum = S;
    type Output = O;
    type Bias = Z;
    type Epilogue = E;
}

/// Those of the transposed product.
pub type Swapped<X> = Types<
    <X as GemmTypes>::B,
    <X as GemmTypes>::A,
    <X as GemmTypes>::Sum,
    <X as GemmTypes>::Output,
    <X as GemmTypes>::Bias,
    <X as GemmTypes>::Epilogue,
>;

/// What a bias can hold where a `T` would do: a `T`, or for `f16` and `bf16` also the `f32` of their sums. It is sealed.
#[diagnostic::on_unimplemented(
    message = "this bias cannot hold `{Self}`",
    note = "it holds `{T}`, or `f32` if that is `f16` or `bf16`"
)]
pub trait BiasFor<T>: Scalar + sealed::BiasFor<T> {}

#[diagnostic::do_not_recommend]
impl<Z: Scalar + sealed::BiasFor<T>, T> BiasFor<T> for Z {}

mod sealed {
    pub trait BiasFor<T> {}

    impl<T> BiasFor<T> for T {}
    impl BiasFor<half::f16> for f32 {}
    impl BiasFor<half::bf16> for f32 {}
}

/// What products are summed in.
#[device]
pub trait Sum: Scalar {
    /// A float is rounded once, and an integer wraps.
    fn plus_product(self, left: Self, right: Self) -> Self;

    /// With `-0.0` made `0.0`, as it is wherever a kernel pads K with zeros.
    fn settled(self) -> Self {
        self.wrapping_add(Self::ZERO)
    }
}

#[device]
impl Sum for f32 {
    fn plus_product(self, left: Self, right: Self) -> Self {
        left.mul_add(right, self)
    }
}

#[device]
impl Sum for f64 {
    fn plus_product(self, left: Self, right: Self) -> Self {
        left.mul_add(right, self)
    }
}

#[device]
impl Sum for i32 {
    fn plus_product(self, left: Self, right: Self) -> Self {
        self.wrapping_add(left.wrapping_mul(right))
    }
}
