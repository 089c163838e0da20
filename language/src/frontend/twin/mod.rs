//! What a function's *twin* is made of.
//!
//! The macros rewrite each kernel and `#[device]` function into a twin with two jobs. Run, it is the host backend's
//! code: slices are [`SliceView`]s, and whatever would panic raises a fault. Asked to describe itself, it returns its
//! syntax with the types that rustc inferred for its [`Slot`]s, from which the IR is built. One body does both, so the
//! host and the GPUs cannot disagree about a type.

mod clone;
mod compare;
mod constant;
mod describe;
mod frame;
mod lookup;
mod mistakes;
mod operators;
mod resolve;
pub(crate) mod scheduler;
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
pub use operators::*;
pub use resolve::*;
pub use slot::*;
pub use standard::standard_macros;
pub use view::*;

/// Declares twins of built-in methods: each gets the twins' suffix, and a last parameter for its slot.
///
/// `$methods` is their enum, `$owner` the type that has them in the user's code, and `$slot` the slot's name. One that is
/// marked `#[unsafe]` asks what the method that it stands for does.
macro_rules! builtins {
    ($methods:ident of $owner:ty, $slot:ident; $(
        $(#[$safety:ident])? $visibility:vis fn $name:ident $([$($generics:tt)*])?
            ($($parameters:tt)*) -> $result:ty $(where [$($bounds:tt)*])? $body:block
    )*) => {
        pastey::paste! {$(
            #[doc(hidden)]
            #[allow(clippy::unused_unit, reason = "every entry names its result")]
        #[inline]
            #[allow(unused_variables, unused_braces, clippy::too_many_arguments, clippy::missing_safety_doc)]
            $visibility $($safety)? fn [<$name _in_a_device_impl>] $(<$($generics)*>)? (
                $($parameters)*, $slot: $crate::frontend::twin::BuiltinSlot<$crate::frontend::twin::first!($owner; $($parameters)*), $result>,
            ) -> $result $(where $($bounds)*)? {
                let _ = $crate::frontend::builtin::$methods::[<$name:camel>];
                $body
            }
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
