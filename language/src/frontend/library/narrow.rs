//! `f16`, which computes in `f32` and rounds the result.

use crate::frontend::api::{Float, constants, float_functions};
use ambidex_macros::device;
use half::f16;

macro_rules! through_f32 {
    ($($name:ident($($parameter:ident: $type:tt),*) -> $result:tt;)*) => {$(
        #[inline]
        fn $name(self, $($parameter: $type),*) -> $result {
            through_f32!(@narrow $result Float::$name(self.to_f32(), $(through_f32!(@widen $type $parameter)),*))
        }
    )*};
    (@widen Self $value:expr) => { $value.to_f32() };
    (@widen i32 $value:expr) => { $value };
    (@narrow Self $value:expr) => { f16::from_f32($value) };
    (@narrow bool $value:expr) => { $value };
}

impl Float for f16 {
    constants!(f16);
    float_functions!(through_f32);

    #[inline]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        mul_add(self, factor, addend)
    }
}

/// The product is exact in `f32`. Rounding the sum to odd keeps the second rounding from erring.
#[device]
pub fn mul_add<T: Float>(x: T, factor: T, addend: T) -> T {
    let (product, addend) = (x.to_f32() * factor.to_f32(), addend.to_f32());
    let sum = product + addend;
    let taken = sum - product;
    let lost = (product - (sum - taken)) + (addend - taken);
    let bits = sum.to_bits();
    let odd = if (lost > 0.0) == (sum > 0.0) { bits.wrapping_add(1) } else { bits.wrapping_sub(1) };
    T::from_f32(f32::from_bits(if sum.is_finite() && lost != 0.0 && bits & 1 == 0 { odd } else { bits }))
}
