//! Makes a mistake one error, in words that say what to do.

use super::{Call, Callee, Evidence, Fact, Held, Slot, Watch};
use crate::base::{Describe, Holds};
use std::any::TypeId;
use std::marker::PhantomData;

/// Every value in a twin comes through one of these. Where `CHECKED` depends on the user's own copy of the function, a
/// mistake there makes it an error, and with it each of those values' types, about which rustc says nothing more.
#[derive(Clone, Copy)]
pub struct Gate<const CHECKED: usize>;

impl<const CHECKED: usize> Gate<CHECKED> {
    #[inline(always)]
    pub fn pass<T>(self, value: T) -> T {
        value
    }

    #[inline(always)]
    pub fn watch<E>(self) -> Watch<E> {
        Watch(PhantomData)
    }

    #[inline(always)]
    pub fn held<T: Describe>(self) -> Held {
        let Holds { thread: has_thread, reference: has_reference } = const { T::SHAPE.holds(false) };
        Held { shape: T::SHAPE, has_thread, has_reference }
    }
}

/// [`Gate::pass`] for a type.
pub trait PassesType<T: ?Sized> {
    type Type: ?Sized;
}

impl<const CHECKED: usize, T: ?Sized> PassesType<T> for Gate<CHECKED> {
    type Type = T;
}

/// To know the size of a function's opaque result, rustc must first check its body.
pub const fn checked<R>(_: &impl Fn() -> R) -> usize {
    size_of::<R>()
}

/// A value for code that is only ever type-checked.
pub fn any<T>() -> T {
    unreachable!("this code is only type-checked")
}

/// Compiles only if a path that looks like one of the standard library's functions is that function.
#[inline(always)]
pub fn is_the_standard_one<F>(_standard: F, _named: F) {}

#[diagnostic::on_unimplemented(
    message = "a kernel can only call functions that are marked `#[device]`",
    label = "add `#[device]` to this function"
)]
pub trait MarkedDevice {}

/// Stands in for the type that `#[device]` declares beside a function, with a twin for each number of arguments.
pub enum Unmarked {}

// SAFETY: nothing compiles that calls it.
unsafe impl Evidence for Unmarked {
    const FACT: Fact = Fact::Site;
}

impl Callee for Unmarked {
    fn identity() -> Option<TypeId> {
        None
    }
}

impl Unmarked {
    pub fn path_signature<First, Rest>(&self, (): (), _: Rest) -> (First, Rest) {
        any()
    }
}

macro_rules! unmarked {
    ($($count:literal: $($argument:ident)*;)*) => { pastey::paste! {
        #[allow(clippy::too_many_arguments)]
        impl Unmarked {$(
            pub fn [<twin_of_ $count>]<$($argument,)* Result>($(_: $argument,)* _: Slot<Call<Self, ()>>) -> Result
            where
                for<'a> Self: MarkedDevice,
            {
                unreachable!("no type implements `MarkedDevice`")
            }
        )*}
    }};
}

unmarked! {
    0: ;
    1: A;
    2: A B;
    3: A B C;
    4: A B C D;
    5: A B C D E;
    6: A B C D E F;
    7: A B C D E F G;
    8: A B C D E F G H;
}

/// No type has it. A call whose method has no twin ends in its message.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot call this on `{Self}`: it is not marked `#[device]`, or does not exist",
    label = "not a `#[device]` method",
    note = "if the method is yours, put `#[device]` on its `impl` block",
    note = "of other crates' methods, kernels have those that the kernel reference lists"
)]
pub trait HasThisDeviceMethod {}

/// No type has it.
pub trait Decoy {}

/// Implements a trait of twins for every type with these bounds.
///
/// Where a sole impl fails, rustc lists its bounds in place of [`HasThisDeviceMethod`]'s message. Of two, it lists neither.
macro_rules! for_every {
    ($trait:ident: $($bounds:tt)*) => {
        impl<T: $($bounds)*> $trait<false> for T {}
        impl<T: $crate::frontend::twin::Decoy + $($bounds)*> $trait<true> for T {}
    };
}
pub(crate) use for_every;
