//! `f16` and `bf16`, which compute in `f32` and round the result.

use crate::frontend::api::{Float, constants, float_functions};
use ambidex_macros::device;
use half::{bf16, f16};

macro_rules! through_f32 {
    ($($name:ident($($parameter:ident: $type:tt),*) -> $result:tt;)*) => {$(
        #[inline]
        fn $name(self, $($parameter: $type),*) -> $result {
            through_f32!(@narrow $result Float::$name(self.to_f32(), $(through_f32!(@widen $type $parameter)),*))
        }
    )*};
    (@widen Self $value:expr) => { $value.to_f32() };
    (@widen i32 $value:expr) => { $value };
    (@narrow Self $value:expr) => { Self::from_f32($value) };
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

impl Float for bf16 {
    constants!(bf16);
    float_functions!(through_f32);

    #[inline]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        scaled_mul_add(self, factor, addend)
    }
}

/// `rounded`, or the next float toward the true result if that is odd. Rounding it again to fewer bits then cannot err.
#[device]
fn to_odd(rounded: f32, lost: f32) -> f32 {
    let bits = rounded.to_bits();
    let odd =
        if lost.is_sign_negative() == rounded.is_sign_negative() { bits.wrapping_add(1) } else { bits.wrapping_sub(1) };
    f32::from_bits(if rounded.is_finite() && lost != 0.0 && bits & 1 == 0 { odd } else { bits })
}

#[device]
fn odd_sum(first: f32, second: f32) -> f32 {
    let sum = first + second;
    let taken = sum - first;
    to_odd(sum, (first - (sum - taken)) + (second - taken))
}

/// The product is exact in `f32`.
#[device]
pub fn mul_add<T: Float>(x: T, factor: T, addend: T) -> T {
    T::from_f32(odd_sum(x.to_f32() * factor.to_f32(), addend.to_f32()))
}

/// For a type with the range of `f32`, whose product is exact only once it has been scaled away from that range's ends.
#[device]
pub fn scaled_mul_add<T: Float>(x: T, factor: T, addend: T) -> T {
    const SCALE: f32 = (1_u64 << 40) as f32;
    let (x, factor, addend) = (x.to_f32(), factor.to_f32(), addend.to_f32());
    let size = (x * factor).abs();
    let (is_huge, is_tiny) = (size > 1e37, size < 1e-30 && addend.abs() < 1e-15 && x.abs() < 1e20);
    let scale = if is_huge {
        1.0 / SCALE
    } else if is_tiny {
        SCALE
    } else {
        1.0
    };
    // Beside a huge product a small addend only breaks a tie, and must not vanish.
    let sum = odd_sum(x * scale * factor, if is_huge && addend.abs() < 1.0 { addend } else { addend * scale });
    let unscaled = sum
        * if is_huge {
            SCALE
        } else if is_tiny {
            1.0 / SCALE
        } else {
            1.0
        };
    let rounded = to_odd(unscaled, if is_tiny { sum - unscaled * SCALE } else { 0.0 });
    // A product that vanishes even so leaves its sign on a zero.
    T::from_f32(if size == 0.0 && addend == 0.0 && x != 0.0 && factor != 0.0 { x * factor } else { rounded })
}
