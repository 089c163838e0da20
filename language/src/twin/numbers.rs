//! Twins of the methods that every number has, and of conversions.

use super::{Builtin, Evidence, Fact, Outcome, Primitive, Slot, builtins, described, ran};
use crate::api::{Number, Scalar};
use crate::fault::Cause;
use crate::host;
use crate::shape::Describe;
use std::marker::PhantomData;

pub trait NumberMethods: Scalar {
    builtins! { site;
        fn min(self, other: Self) -> Self { Number::min(self, other) }
        fn max(self, other: Self) -> Self { Number::max(self, other) }
        fn clamp(self, min: Self, max: Self) -> Self {
            host::require(min <= max, site, Cause::ClampBounds);
            Number::clamp(self, min, max)
        }
        fn wrapping_add(self, other: Self) -> Self { Scalar::wrapping_add(self, other) }
        fn wrapping_sub(self, other: Self) -> Self { Scalar::wrapping_sub(self, other) }
        fn wrapping_mul(self, other: Self) -> Self { Scalar::wrapping_mul(self, other) }
        fn cast[U: Scalar](self) -> U { Scalar::cast(self) }
    }
}

impl<T: Scalar> NumberMethods for T {}

/// The twin of `std::mem::swap`.
#[inline(always)]
pub fn swap<T>(first: &mut T, second: &mut T, _: Slot<Builtin<()>>) {
    std::mem::swap(first, second);
}

#[diagnostic::on_unimplemented(
    message = "the conversion from `{T}` to `{Self}` is not available in kernels",
    label = "add `#[device]` to its `impl From` block"
)]
pub trait DeviceFrom<T>: From<T> {
    fn twin_body<const RUN: bool>(arguments: Option<(T,)>) -> Outcome<Self>;

    fn twin_fact() -> Fact {
        Fact::Callee(|| described(Self::twin_body::<false>(None)))
    }
}

impl<T: Primitive, U: Primitive + Describe + From<T>> DeviceFrom<T> for U {
    #[inline(always)]
    fn twin_body<const RUN: bool>(arguments: Option<(T,)>) -> Outcome<U> {
        arguments.map(|(value,)| U::from(value)).ok_or(None)
    }

    fn twin_fact() -> Fact {
        Fact::Builtin(U::SHAPE)
    }
}

pub struct Conversion<T, U>(PhantomData<(T, U)>);

impl<T, U: DeviceFrom<T>> Evidence for Conversion<T, U> {
    fn fact() -> Fact {
        U::twin_fact()
    }
}

pub trait FromMethod: Sized {
    #[inline(always)]
    fn from_in_a_device_impl<T>(value: T, _: Slot<Conversion<T, Self>>) -> Self
    where
        Self: DeviceFrom<T>,
    {
        ran(Self::twin_body::<true>(Some((value,))))
    }
}

pub trait IntoMethod: Sized {
    #[inline(always)]
    fn into_in_a_device_impl<U: DeviceFrom<Self>>(self, slot: Slot<Conversion<Self, U>>) -> U {
        U::from_in_a_device_impl(self, slot)
    }
}

impl<T> FromMethod for T {}
impl<T> IntoMethod for T {}
