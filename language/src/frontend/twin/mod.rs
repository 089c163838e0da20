//! What a function's *twin* is made of.
//!
//! The macros rewrite each kernel and `#[device]` function into a twin with two jobs. Run, it is the host backend's
//! code: slices are [`SliceView`]s, and whatever would panic raises a fault. Asked to describe itself, it returns its
//! syntax with the types that rustc inferred for its [`Slot`]s, from which the IR is built. One body does both, so the
//! host and the GPUs cannot disagree about a type.

mod clone;
mod compare;
mod constant;
mod cpu;
mod describe;
mod frame;
mod index;
mod lookup;
mod mistakes;
mod operators;
pub(crate) mod polls;
mod resolve;
pub(crate) mod scheduler;
mod slot;
mod standard;
mod view;

pub use clone::*;
pub use compare::*;
pub use constant::*;
pub use cpu::with_the_best_instructions;
pub use describe::OpaqueValue;
pub(crate) use describe::for_tuples;
pub use frame::*;
pub use index::*;
pub use lookup::*;
pub(crate) use mistakes::for_every;
pub use mistakes::*;
pub use operators::*;
pub use polls::OpenLoop;
pub use resolve::*;
pub use slot::*;
pub use standard::standard_macros;
pub use view::*;

/// Declares twins of built-in methods: each gets the twins' suffix, and a last parameter for its slot.
///
/// `$methods` is their enum, `$owner` the type that has them in the user's code, and `$slot` the slot's name. One that is
/// marked `#[unsafe]` asks what the method that it stands for does. After `as` comes the slot's evidence, if that is more
/// or less than the result's type. They are inlined, since a slot is large and some [pause](scheduler::pause).
macro_rules! builtins {
    ($methods:ident of $owner:ty, $slot:ident; $(
        $(#[$safety:ident])? $visibility:vis fn $name:ident $([$($generics:tt)*])?
            ($($parameters:tt)*) -> $result:ty $(as $evidence:ty)? $(where [$($bounds:tt)*])? $body:block
    )*) => {
        pastey::paste! {$(
            #[doc(hidden)]
            #[allow(clippy::unused_unit, reason = "every entry names its result")]
            #[cfg_attr(debug_assertions, inline)]
            #[cfg_attr(not(debug_assertions), inline(always))]
            #[allow(clippy::wrong_self_convention, clippy::type_complexity)]
            #[allow(unused_variables, unused_braces, clippy::too_many_arguments, clippy::missing_safety_doc)]
            $visibility $($safety)? fn [<$name _in_a_device_impl>] $(<$($generics)*>)? (
                $($parameters)*,
                $slot: $crate::frontend::twin::Slot<$crate::frontend::twin::Call<
                    $crate::frontend::twin::first_type!($($evidence,)? $crate::frontend::twin::Builtin<$result>),
                    $crate::frontend::twin::first!($owner; $($parameters)*),
                >>,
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

macro_rules! first_type {
    ($first:ty $(, $second:ty)?) => {
        $first
    };
}
pub(crate) use first_type;
