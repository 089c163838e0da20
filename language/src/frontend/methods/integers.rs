//! Twins of the integers' methods: Rust's own, with a fault where those would panic.

use crate::base::Cause;
use crate::base::syntax::Binary;
use crate::frontend::builtin::method_enum;
use crate::frontend::twin::{Arithmetic, BuiltinSlot, divided, scheduler, settle};

/// A trait of twins, its impls, and the enum that lowering matches. A method with no body is Rust's method of that name.
///
/// An integer whose type is not yet inferred has no inherent methods, so what the user's code calls on it is some
/// trait's. A second trait, which only such a receiver can match beside the first, makes its twin ambiguous.
macro_rules! integer_methods {
    ($trait:ident, $enum:ident for $($integer:ty: $partner:ty),*; $this:ident, $site:ident; $methods:tt) => {
        integer_methods!(@trait $trait $enum $methods);
        $(integer_methods!(@impl $trait $integer, $partner, $this, $site, $methods);)*
    };
    (@trait $trait:ident $enum:ident {$($name:ident($($parameter:ident: $type:ty),*) -> $result:ty $(= $body:expr)?;)*}) => {
        method_enum!($enum: $($name)*);
        pastey::paste! {
            #[allow(clippy::wrong_self_convention, reason = "the receivers are those of Rust's own methods")]
            pub trait $trait: Sized {
                /// The integer of this width that is unsigned, or for an unsigned one's own methods, signed.
                type Partner;

                $(fn [<$name _in_a_device_impl>](self, $($parameter: $type,)* _: BuiltinSlot<Self, $result>) -> $result;)*
            }

            #[allow(clippy::wrong_self_convention, reason = "likewise")]
            pub trait [<$trait NeedAKnownType>]: Sized {
                $(fn [<$name _in_a_device_impl>](self) {})*
            }

            impl [<$trait NeedAKnownType>] for i128 {}
        }
    };
    (@impl $trait:ident $integer:ty, $partner:ty, $this:ident, $site:ident,
        {$($name:ident($($parameter:ident: $type:ty),*) -> $result:ty $(= $body:expr)?;)*}
    ) => {
        pastey::paste! {
            impl $trait for $integer {
                type Partner = $partner;

                $(
                    #[cfg_attr(not(debug_assertions), inline(always))]
                    fn [<$name _in_a_device_impl>](
                        $this, $($parameter: $type,)* slot: BuiltinSlot<Self, $result>,
                    ) -> $result {
                        #[allow(unused_variables)]
                        let $site = slot.site();
                        integer_methods!(@first $($body,)? $this.$name($($parameter),*))
                    }
                )*
            }
        }
    };
    (@first $first:expr $(, $second:expr)?) => { $first };
}

integer_methods! {
    IntegerMethods, IntegerMethod for
        u8: u8, u16: u16, u32: u32, u64: u64, usize: usize, i8: u8, i16: u16, i32: u32, i64: u64, isize: usize;
    self, site;
    {
        count_ones() -> u32;
        count_zeros() -> u32;
        leading_zeros() -> u32;
        leading_ones() -> u32;
        trailing_zeros() -> u32;
        trailing_ones() -> u32;
        rotate_left(by: u32) -> Self;
        rotate_right(by: u32) -> Self;
        swap_bytes() -> Self;
        reverse_bits() -> Self;
        abs_diff(other: Self) -> Self::Partner;
        wrapping_neg() -> Self;
        wrapping_shl(by: u32) -> Self;
        wrapping_shr(by: u32) -> Self;
        wrapping_pow(exponent: u32) -> Self;
        wrapping_div(other: Self) -> Self = {
            scheduler::require(other != 0, site, Cause::DivisionByZero);
            self.wrapping_div(other)
        };
        wrapping_rem(other: Self) -> Self = {
            scheduler::require(other != 0, site, Cause::RemainderByZero);
            self.wrapping_rem(other)
        };
        saturating_add(other: Self) -> Self;
        saturating_sub(other: Self) -> Self;
        saturating_mul(other: Self) -> Self;
        saturating_pow(exponent: u32) -> Self;
        checked_add(other: Self) -> Option<Self>;
        checked_sub(other: Self) -> Option<Self>;
        checked_mul(other: Self) -> Option<Self>;
        checked_div(other: Self) -> Option<Self>;
        checked_rem(other: Self) -> Option<Self>;
        checked_neg() -> Option<Self>;
        checked_shl(by: u32) -> Option<Self>;
        checked_shr(by: u32) -> Option<Self>;
        checked_pow(exponent: u32) -> Option<Self>;
        overflowing_add(other: Self) -> (Self, bool);
        overflowing_sub(other: Self) -> (Self, bool);
        overflowing_mul(other: Self) -> (Self, bool);
        pow(exponent: u32) -> Self = settle(self.overflowing_pow(exponent), site, Cause::PowerOverflow);
        div_euclid(other: Self) -> Self = divided(self.checked_div_euclid(other), other == 0, site, Binary::Div);
        rem_euclid(other: Self) -> Self = divided(self.checked_rem_euclid(other), other == 0, site, Binary::Rem);
        ilog2() -> u32 = self.checked_ilog2().unwrap_or_else(|| scheduler::raise(site, Cause::Logarithm, &[]));
    }
}

integer_methods! {
    SignedMethods, SignedMethod for i8: u8, i16: u16, i32: u32, i64: u64, isize: usize;
    self, site;
    {
        abs() -> Self = settle(self.overflowing_abs(), site, Cause::NegationOverflow);
        wrapping_abs() -> Self;
        saturating_abs() -> Self;
        saturating_neg() -> Self;
        checked_abs() -> Option<Self>;
        unsigned_abs() -> Self::Partner;
        cast_unsigned() -> Self::Partner;
        signum() -> Self;
        is_positive() -> bool;
        is_negative() -> bool;
    }
}

integer_methods! {
    UnsignedMethods, UnsignedMethod for u8: i8, u16: i16, u32: i32, u64: i64, usize: isize;
    self, site;
    {
        is_power_of_two() -> bool;
        is_multiple_of(other: Self) -> bool;
        isqrt() -> Self;
        cast_signed() -> Self::Partner;
        wrapping_add_signed(other: Self::Partner) -> Self;
        checked_add_signed(other: Self::Partner) -> Option<Self>;
        saturating_add_signed(other: Self::Partner) -> Self;
        midpoint(other: Self) -> Self;
        next_power_of_two() -> Self = {
            let power = self.checked_next_power_of_two();
            settle((power.unwrap_or(0), power.is_none()), site, Cause::Overflow(Binary::Add))
        };
        div_ceil(other: Self) -> Self = {
            scheduler::require(other != 0, site, Cause::DivisionByZero);
            self.div_ceil(other)
        };
        next_multiple_of(other: Self) -> Self = match self.twin_rem(other, site) {
            0 => self,
            remainder => self.twin_add(other - remainder, site),
        };
    }
}
