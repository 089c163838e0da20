//! The types of a product.

use crate::prelude::*;

/// The two sides' elements, their sums, and what becomes of those.
pub trait Numbers: 'static {
    type A: Scalar;
    type B: Scalar;
    type Sum: Sum;
    type Output: Scalar;
    type Bias: Scalar;
    type Epilogue: Epilogue<Self::Sum, Self::Output, Self::Bias>;
}

impl<A: Scalar, B: Scalar, S: Sum, O: Scalar, Z: Scalar, F: Epilogue<S, O, Z>> Numbers for (A, B, S, O, Z, F) {
    type A = A;
    type B = B;
    type Sum = S;
    type Output = O;
    type Bias = Z;
    type Epilogue = F;
}

/// Turns a sum into an entry of the output.
#[device]
pub trait Epilogue<S: Sum, O: Scalar, Z: Scalar>: Element {
    const TAKES_BIASES: bool;

    /// If not, `previous` is zero.
    fn needs_previous(self) -> bool;
    fn apply(self, sum: S, previous: O, bias: Z) -> O;
}

/// What products are summed in.
#[device]
pub trait Sum: Scalar {
    /// A float is rounded once, and an integer wraps.
    fn plus_product(self, left: Self, right: Self) -> Self;

    /// With `-0.0` made `0.0`, as it is wherever a kernel pads the depth with zeros.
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
