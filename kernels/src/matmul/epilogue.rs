//! A matrix product's epilogue: scales, bias and activation.

use super::gelu::Gelu;
use crate::gemm::Epilogue;
use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activation {
    None,
    Relu,
    Gelu,
}

/// `activation(alpha * sum + (beta * previous + bias))`. A zero `beta` ignores even a NaN.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Scaled<S> {
    pub alpha: S,
    pub beta: S,
    /// Zero for ReLU, and otherwise below everything.
    floor: S,
    has_gelu: bool,
    is_bare: bool,
}

impl<S: Scalar> Scaled<S> {
    pub fn new(alpha: S, beta: S, activation: Activation) -> Self {
        let floor = if activation == Activation::Relu { S::ZERO } else { f64::NEG_INFINITY.cast() };
        let is_bare = alpha == S::ONE && beta == S::ZERO && activation == Activation::None;
        Self { alpha, beta, floor, has_gelu: activation == Activation::Gelu, is_bare }
    }
}

#[device]
impl<S: Gelu> Scaled<S> {
    fn without_gelu(self, sum: S, previous: S, bias: S) -> S {
        let value = bias.plus_product(self.beta, previous).plus_product(self.alpha, sum.settled());
        if value < self.floor { self.floor } else { value }
    }
}

#[device]
impl<S: Gelu, O: Scalar> Epilogue<S, O, S> for Scaled<S> {
    const MAY_BE_BARE: bool = true;

    fn is_bare(self) -> bool {
        self.is_bare
    }

    fn needs_previous(self) -> bool {
        self.beta != S::ZERO
    }

    fn apply_short(self, sum: S, previous: O, bias: S) -> O {
        self.without_gelu(sum, previous.cast(), bias).cast()
    }

    fn is_long(self) -> bool {
        self.has_gelu
    }

    #[inline(always)]
    fn apply(self, sum: S, previous: O, bias: S) -> O {
        let value = self.without_gelu(sum, previous.cast(), bias);
        (if self.has_gelu { value.gelu() } else { value }).cast()
    }
}
