//! What a function's *twin* is made of.
//!
//! The macros rewrite each kernel and `#[device]` function into a twin with two jobs. Run, it is the host backend's
//! code: slices are [`View`]s, and whatever would panic raises a fault. Asked to describe itself, it returns its
//! syntax with the types that rustc inferred for its [`Slot`]s, from which the IR is built. One body does both, so the
//! host and the GPUs cannot disagree about a type.

mod clone;
mod compare;
mod constant;
mod describe;
mod enums;
mod floats;
mod frame;
mod integers;
mod lookup;
mod mistakes;
mod numbers;
mod operators;
mod resolve;
mod slices;
mod slot;
mod standard;
mod view;

pub use clone::*;
pub use compare::*;
pub use constant::*;
pub use describe::element_value;
pub use frame::*;
pub use lookup::*;
pub use mistakes::*;
pub use numbers::{DeviceFrom, swap};
pub use operators::*;
pub use resolve::*;
pub use slot::*;
pub use standard::standard_macros;
pub use view::*;

/// The twins of Rust's own methods. A method that is not here cannot be called in a kernel.
pub mod methods {
    pub use super::enums::{CopiedMethod, OptionMethods, ResultMethods};
    pub use super::floats::{BitsMethods, FloatMethods, HalfMethods};
    pub use super::integers::*;
    pub use super::lookup::{AsWritten as _, OfReceiver as _};
    pub use super::numbers::{FromMethod, IntoMethod, NumberMethods};
    pub use super::resolve::{F32NeedsAKnownType as _, F64NeedsAKnownType as _, Opaque as _};
    pub use super::resolve::{I32NeedsAKnownType as _, OutOfScope as _, U32NeedsAKnownType as _};
    pub use super::slices::{SliceMethods, SliceMutMethods};
    pub use super::slot::{OverloadedOrder, PrimitiveOrder};
}

/// Declares twins of built-in methods: each gets the twins' suffix, and a last parameter for its slot.
///
/// `$owner` is the type that has the method in the user's code, and `$slot` the name of the slot. One that is
/// marked `#[unsafe]` asks what the method that it stands for does.
macro_rules! builtins {
    ($owner:ty, $slot:ident; $(
        $(#[$safety:ident])? $visibility:vis fn $name:ident $([$($generics:tt)*])?
            ($($parameters:tt)*) -> $result:ty $(where [$($bounds:tt)*])? $body:block
    )*) => {
        pastey::paste! {$(
            #[doc(hidden)]
            #[allow(clippy::unused_unit, reason = "every entry names its result")]
        #[inline]
            #[allow(unused_variables, clippy::too_many_arguments, clippy::missing_safety_doc)]
            $visibility $($safety)? fn [<$name _in_a_device_impl>] $(<$($generics)*>)? (
                $($parameters)*, $slot: $crate::twin::BuiltinSlot<$crate::twin::first!($owner; $($parameters)*), $result>,
            ) -> $result $(where $($bounds)*)? $body
        )*}
    };
}
pub(crate) use builtins;

/// The type of the first of these parameters.
macro_rules! first {
    ($owner:ty; &mut $($rest:tt)*) => {
        &mut $owner
    };
    ($owner:ty; & $($rest:tt)*) => {
        &$owner
    };
    ($owner:ty; $name:ident: $type:ty $(, $($rest:tt)*)?) => {
        $type
    };
    ($owner:ty; $($rest:tt)*) => {
        $owner
    };
}
pub(crate) use first;
