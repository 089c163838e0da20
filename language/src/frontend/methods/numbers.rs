//! Twins of the methods that every number has, and of conversions.

use crate::base::{Cause, Describe, for_scalars};
use crate::frontend::api::{Number, Scalar};
use crate::frontend::twin::{
    Builtin, Call, Callee, Evidence, Fact, OfNumbers, Ordered, Outcome, Path, Primitive, Provided, Slot, Unshadowed,
    any, builtins, described, for_every, identity_of, ran, scheduler,
};
use bytemuck::{bytes_of, pod_read_unaligned};
use std::any::TypeId;
use std::cmp::Ordering;
use std::marker::PhantomData;

pub trait NumberMethods<const IS_DECOY: bool>: Scalar {
    builtins! { ScalarMethod of Self, slot;
        fn min(self, other: Self) -> Self { Number::min(self, other) }
        fn max(self, other: Self) -> Self { Number::max(self, other) }
        fn clamp(self, min: Self, max: Self) -> Self {
            scheduler::require(min <= max, slot.site(), Cause::ClampBounds);
            Number::clamp(self, min, max)
        }
        fn wrapping_add(self, other: Self) -> Self { Scalar::wrapping_add(self, other) }
        fn wrapping_sub(self, other: Self) -> Self { Scalar::wrapping_sub(self, other) }
        fn wrapping_mul(self, other: Self) -> Self { Scalar::wrapping_mul(self, other) }
        fn cast[U: Scalar](self) -> U { Scalar::cast(self) }
        fn partial_cmp(&self, other: &Self) -> Option<Ordering> { PartialOrd::partial_cmp(self, other) }
        fn try_from[T: Scalar](value: T) -> Result<Self, <Self as TryFrom<T>>::Error> where [Self: TryFrom<T>] {
            TryFrom::try_from(value)
        }
        fn try_into[U: Scalar + TryFrom<Self>](self) -> Result<U, <U as TryFrom<Self>>::Error> { TryFrom::try_from(self) }
    }
}

for_every!(NumberMethods: Scalar);

pub trait OrdMethod: Ord + Sized {
    builtins! { ScalarMethod of Self, slot;
        fn cmp(&self, other: &Self) -> Ordering as Provided<OfNumbers<Self>, Ordering> { Ord::cmp(self, other) }
    }
}

impl<T: Ord + Ordered> OrdMethod for T {}

/// Every host and device is little-endian.
pub trait BytesMethods<const N: usize>: Scalar {
    builtins! { ScalarMethod of Self, slot;
        fn to_le_bytes(self) -> [u8; N] { pod_read_unaligned(bytes_of(&self)) }
        fn to_ne_bytes(self) -> [u8; N] { pod_read_unaligned(bytes_of(&self)) }
        fn to_be_bytes(self) -> [u8; N] { reversed(pod_read_unaligned(bytes_of(&self))) }
        fn from_le_bytes(bytes: [u8; N]) -> Self { pod_read_unaligned(&bytes) }
        fn from_ne_bytes(bytes: [u8; N]) -> Self { pod_read_unaligned(&bytes) }
        fn from_be_bytes(bytes: [u8; N]) -> Self { pod_read_unaligned(&reversed(bytes)) }
    }
}

fn reversed<const N: usize>(mut bytes: [u8; N]) -> [u8; N] {
    bytes.reverse();
    bytes
}

macro_rules! bytes {
    ($($number:ty)*) => {$(impl BytesMethods<{ size_of::<$number>() }> for $number {})*};
}
for_scalars!(integers, bytes);
for_scalars!(floats, bytes);

/// # Safety
///
/// It is written by `#[device]`, from the `From` impl.
#[diagnostic::on_unimplemented(
    message = "the conversion from `{T}` to `{Self}` is not available in kernels",
    label = "add `#[device]` to its `impl From` block"
)]
pub unsafe trait DeviceFrom<T>: From<T> {
    // SAFETY: a twin that is given no arguments only describes itself.
    const TWIN: Fact = Fact::Callee(|| described(unsafe { Self::twin_body(Path::START, None) }));

    /// # Safety
    ///
    /// None: every twin's body is `unsafe`, so that safe code cannot write one.
    unsafe fn twin_body(path: Path, arguments: Option<(T,)>) -> Outcome<Self>;
}

// SAFETY: the translator converts numbers as Rust does.
unsafe impl<T: Primitive, U: Primitive + Describe + From<T>> DeviceFrom<T> for U {
    const TWIN: Fact = Builtin::<U>::FACT;

    #[inline(always)]
    unsafe fn twin_body(_: Path, arguments: Option<(T,)>) -> Outcome<U> {
        match arguments {
            Some((value,)) => Ok(U::from(value)),
            None => Err(None),
        }
    }
}

/// `U::from`, or `T::into` if `IS_INTO`.
pub struct Conversion<T, U, const IS_INTO: bool>(PhantomData<(T, U)>);

// SAFETY: `DeviceFrom` vouches for it.
unsafe impl<T, U: DeviceFrom<T>, const IS_INTO: bool> Evidence for Conversion<T, U, IS_INTO> {
    const FACT: Fact = U::TWIN;
}

impl<T, U: DeviceFrom<T>, const IS_INTO: bool> Callee for Conversion<T, U, IS_INTO> {
    fn identity() -> Option<TypeId> {
        if IS_INTO { identity_of(<T as Into<U>>::into) } else { identity_of(<U as From<T>>::from) }
    }
}

impl<T, U, const IS_INTO: bool> Conversion<T, U, IS_INTO> {
    pub fn path_signature(self, _: T, _: (U,)) -> (T, (U,)) {
        any()
    }

    /// An inherent `into` could not give this type.
    pub fn method_signature<Inert>(self, _: Inert) -> (T, Unshadowed<T>) {
        any()
    }
}

pub trait FromMethod: Sized {
    #[inline(always)]
    fn from_in_a_device_impl<T>(value: T, slot: Slot<Call<Conversion<T, Self, false>, T>>) -> Self
    where
        Self: DeviceFrom<T>,
    {
        // SAFETY: it asks nothing.
        ran(unsafe { Self::twin_body(slot.path(), Some((value,))) })
    }
}

pub trait IntoMethod: Sized {
    #[inline(always)]
    fn into_in_a_device_impl<U: DeviceFrom<Self>>(self, slot: Slot<Call<Conversion<Self, U, true>, Self>>) -> U {
        // SAFETY: it asks nothing.
        ran(unsafe { U::twin_body(slot.path(), Some((self,))) })
    }
}

impl<T> FromMethod for T {}
impl<T> IntoMethod for T {}
