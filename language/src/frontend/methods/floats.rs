//! Twins of the floats' methods. None of them can fault.

use crate::frontend::api::{Float, float_functions};
use crate::frontend::builtin::method_enum;
use crate::frontend::twin::{BuiltinSlot, builtins, for_every};
use half::{bf16, f16};
use std::cmp::Ordering;

macro_rules! forward {
    ($($(#[$doc:meta])* $name:ident($($parameter:ident: $type:ty),*) -> $result:tt;)*) => { pastey::paste! {$(
        #[inline(always)]
        fn [<$name _in_a_device_impl>](self, $($parameter: $type,)* _: BuiltinSlot<Self, $result>) -> $result {
            Float::$name(self, $($parameter),*)
        }
    )*}};
}

macro_rules! list {
    ($($name:ident $parameters:tt -> $result:tt;)*) => { method_enum!(FloatMethod: $($name)*); };
}
float_functions!(list);

pub trait FloatMethods<const IS_DECOY: bool>: Float {
    float_functions!(forward);

    builtins! { ScalarMethod of Self, slot;
        fn mul_add(self, factor: Self, addend: Self) -> Self { Float::mul_add(self, factor, addend) }
        fn sin_cos(self) -> (Self, Self) { Float::sin_cos(self) }
        fn from_f32(value: f32) -> Self { Float::from_f32(value) }
        fn to_f32(self) -> f32 { Float::to_f32(self) }
    }
}

for_every!(FloatMethods: Float);

pub trait HalfMethods: Sized {
    fn to_f64_in_a_device_impl(self, _: BuiltinSlot<Self, f64>) -> f64;
}

macro_rules! halves {
    ($($half:ty),*) => {$(
        impl HalfMethods for $half {
            builtins!(ScalarMethod of Self, slot; fn to_f64(self) -> f64 { self.to_f64() });
        }
    )*};
}
halves!(f16, bf16);

pub trait BitsMethods: Sized {
    type Bits;

    fn to_bits_in_a_device_impl(self, _: BuiltinSlot<Self, Self::Bits>) -> Self::Bits;
    fn from_bits_in_a_device_impl(bits: Self::Bits, _: BuiltinSlot<Self::Bits, Self>) -> Self;
    fn total_cmp_in_a_device_impl(&self, other: &Self, _: BuiltinSlot<&Self, Ordering>) -> Ordering;
}

macro_rules! bits {
    ($($float:ty: $bits:ty),*) => {$(
        impl BitsMethods for $float {
            type Bits = $bits;

            builtins! { ScalarMethod of Self, slot;
                fn to_bits(self) -> $bits { self.to_bits() }
                fn from_bits(bits: $bits) -> Self { Self::from_bits(bits) }
                fn total_cmp(&self, other: &Self) -> Ordering { self.total_cmp(other) }
            }
        }
    )*};
}
bits!(f16: u16, bf16: u16, f32: u32, f64: u64);
