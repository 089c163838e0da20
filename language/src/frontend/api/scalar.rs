//! The bound that makes a kernel generic over numbers.

use crate::base::Element;
use crate::frontend::twin::{Arithmetic, DevicePartialOrd, InScope, Ordered, Structural};
use half::{bf16, f16};
use std::fmt::{Debug, Display};
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Rem, RemAssign, Sub, SubAssign};

/// An integer of up to 64 bits, `f16`, `bf16`, `f32` or `f64`. It is sealed.
///
/// Besides the items below, a `T: Scalar` has the arithmetic and comparison operators, and `min`, `max` and `clamp`.
/// For floats, `min` and `max` pass over a NaN and take `-0.0` to be less than `0.0`.
pub trait Scalar:
    Number
    + Element
    + bytemuck::Pod
    + Default
    + Debug
    + Display
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + DivAssign
    + RemAssign
{
    /// Zero.
    const ZERO: Self;
    /// One.
    const ONE: Self;
    /// The lowest finite value.
    const MIN: Self;
    /// The highest finite value.
    const MAX: Self;

    /// What `as` does, for generic code. An `f16` or a `bf16` converts to and from everything by way of `f32`.
    #[inline(always)]
    fn cast<U: Scalar>(self) -> U {
        U::from_widened(self.widened())
    }

    /// A sum that wraps if the type is an integer, and so never faults.
    fn wrapping_add(self, other: Self) -> Self;
    /// A difference that wraps if the type is an integer, and so never faults.
    fn wrapping_sub(self, other: Self) -> Self;
    /// A product that wraps if the type is an integer, and so never faults.
    fn wrapping_mul(self, other: Self) -> Self;

    #[doc(hidden)]
    #[allow(clippy::wrong_self_convention, reason = "it must come first in the lookup")]
    fn is_scalar_in_scope(self) -> InScope<true> {
        InScope
    }
}

/// Seals [`Scalar`]. It is never in scope, so its methods reach generic code without clashing with `Ord`'s.
pub trait Number: Arithmetic + Structural + Ordered + DevicePartialOrd {
    /// Lets another crate have one impl for every `Float` beside others for integers, which coherence would forbid.
    type Family;
    /// What a sum or a product of many is kept in.
    type Total: Scalar;

    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn widened(self) -> Widened;
    fn from_widened(value: Widened) -> Self;

    #[inline]
    fn clamp(self, min: Self, max: Self) -> Self {
        assert!(min <= max, "the bounds of `clamp` are out of order, or one is NaN");
        let raised = if self < min { min } else { self };
        if raised > max { max } else { raised }
    }
}

/// The family of floats.
pub enum Floats {}
/// The family of integers.
pub enum Integers {}

/// Any scalar, without loss.
#[derive(Clone, Copy)]
pub enum Widened {
    Signed(i64),
    Unsigned(u64),
    Float(f64),
}

macro_rules! narrow {
    ($value:expr, $type:ty) => {
        match $value {
            Widened::Signed(value) => value as $type,
            Widened::Unsigned(value) => value as $type,
            Widened::Float(value) => value as $type,
        }
    };
}

macro_rules! binary {
    ($($name:ident = $function:expr;)*) => {$(
        #[inline(always)]
        fn $name(self, other: Self) -> Self {
            $function(self, other)
        }
    )*};
}

macro_rules! scalar {
    ($type:ty: $family:ty, $total:ty, $zero:expr, $one:expr, |$wide:ident| $from:expr, |$this:ident| $widen:expr, $order:tt, $wrapping:tt) => {
        impl Number for $type {
            type Family = $family;
            type Total = $total;

            binary! $order

            #[inline(always)]
            fn widened(self) -> Widened {
                let $this = self;
                $widen
            }

            #[inline(always)]
            fn from_widened($wide: Widened) -> Self {
                $from
            }
        }

        impl Scalar for $type {
            const ZERO: Self = $zero;
            const ONE: Self = $one;
            const MIN: Self = <$type>::MIN;
            const MAX: Self = <$type>::MAX;

            binary! $wrapping
        }
    };
}

macro_rules! integers {
    ($variant:ident: $($integer:ty)*) => {$(
        scalar!(
            $integer: Integers, $integer, 0, 1, |wide| narrow!(wide, Self), |x| Widened::$variant(x as _),
            { min = Ord::min; max = Ord::max; },
            { wrapping_add = Self::wrapping_add; wrapping_sub = Self::wrapping_sub; wrapping_mul = Self::wrapping_mul; }
        );
    )*};
}
integers!(Unsigned: u8 u16 u32 u64 usize);
integers!(Signed: i8 i16 i32 i64 isize);

macro_rules! floats {
    ($($float:ty, $total:ty, $zero:expr, $one:expr, |$wide:ident| $from:expr;)*) => {$(
        scalar!(
            $float: Floats, $total, $zero, $one, |$wide| $from, |x| Widened::Float(x.into()),
            {
                min = |a: Self, b: Self| if a < b || b.is_nan() || (a == b && a.is_sign_negative()) { a } else { b };
                max = |a: Self, b: Self| if a > b || b.is_nan() || (a == b && b.is_sign_negative()) { a } else { b };
            },
            { wrapping_add = Add::add; wrapping_sub = Sub::sub; wrapping_mul = Mul::mul; }
        );
    )*};
}
floats! {
    f16, f32, f16::ZERO, f16::ONE, |wide| f16::from_f32(narrow!(wide, f32));
    bf16, f32, bf16::ZERO, bf16::ONE, |wide| bf16::from_f32(narrow!(wide, f32));
    f32, f32, 0.0, 1.0, |wide| narrow!(wide, f32);
    f64, f64, 0.0, 1.0, |wide| narrow!(wide, f64);
}
