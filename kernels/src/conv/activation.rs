//! A convolution's epilogue: scale, bias, ReLU and rounding.

use crate::gemm::{Epilogue, Sum};
use crate::prelude::*;
use crate::reduce::is_float;

/// Adding this to an `f32` under 2^22 in size rounds it to even, and leaves the integer in the low bits. A GPU does
/// that several times as fast as it converts.
const ROUNDER: f32 = (3 << 22) as f32;

/// It computes in `E`.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Activation<E> {
    scale: E,
    floor: E,
    is_bare: bool,
}

impl<E: Scalar> Activation<E> {
    pub fn new<O: Scalar>(scale: f64, has_relu: bool) -> Self {
        let lowest = if is_float::<O>() { f64::NEG_INFINITY.cast() } else { O::MIN.cast() };
        Self { scale: scale.cast(), floor: if has_relu { E::ZERO } else { lowest }, is_bare: scale == 1.0 && !has_relu }
    }
}

#[device]
impl<S: Sum, O: Scalar, Z: Scalar, E: Sum> Epilogue<S, O, Z> for Activation<E> {
    const MAY_BE_BARE: bool = size_of::<O>() == 2;

    fn is_bare(self) -> bool {
        self.is_bare
    }

    fn needs_previous(self) -> bool {
        false
    }

    fn apply_short(self, sum: S, _: O, bias: Z) -> O {
        let value = bias.cast::<E>().plus_product(self.scale, sum.settled().cast());
        if size_of::<O>() == 1 {
            (value.max(self.floor).cast::<f32>().min(127.0) + ROUNDER).to_bits().cast()
        } else {
            (if value < self.floor { self.floor } else { value }).cast()
        }
    }
}
