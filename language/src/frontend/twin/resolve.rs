//! Makes rustc prove that a call's twin belongs to the function that the user's own code calls.
//!
//! The twin of `x.m()` is found under another name, so a method without `#[device]` could come first in the user's code
//! and go unseen here. Each call therefore carries *questions*, in code that is type-checked and never runs:
//!
//! | Rustc is asked whether | How |
//! |---|---|
//! | a method named `m` comes at an earlier step of the lookup | [`Lookup`](super::Lookup) lists those steps. On each, `m` must reach a probe trait that every type has. Another trait's `m` makes that ambiguous |
//! | an inherent `m` hides a marked trait's | `#[device]` gives a trait's methods a fixed number of early-bound lifetimes, which the question passes to `m` |
//! | a trait of ours is out of scope, so that `m` is another's | A hidden method of that trait is called, with a fallback |
//! | a path names the marked function | The two functions' types are compared |
//!
//! The macros write the questions, and the types `NoStep` and `Inert`, which answer those that do not apply to a call.

use super::{Evidence, Fact, Slot, Watch, any};
use crate::base::Describe;
use std::any::TypeId;
use std::marker::PhantomData;

/// A call of `C`. `S` is the type of its `self` in the user's code, or of a built-in function's first parameter.
pub struct Call<C, S>(PhantomData<(C, S)>);

// SAFETY: it passes on its callee.
unsafe impl<C: Evidence, S> Evidence for Call<C, S> {
    const FACT: Fact = C::FACT;
}

/// A function that kernels can call.
pub trait Callee {
    /// The type of the user's own function, unless it is a built-in one that nothing can hide.
    fn identity() -> Option<TypeId>;
}

pub fn identity_of<F>(_: F) -> Option<TypeId> {
    Some(typeid::of::<F>())
}

/// One of Rust's own methods or ours, whose result is an `R`.
pub struct Builtin<R>(PhantomData<R>);

// SAFETY: `Describe` vouches for the shape.
unsafe impl<R: Describe> Evidence for Builtin<R> {
    const FACT: Fact = Fact::Builtin(R::SHAPE);
}

/// The slot of a built-in method whose `self` is an `S`.
pub type BuiltinSlot<S, R> = Slot<Call<Builtin<R>, S>>;

/// A built-in method that holds only if the types' own impls are what a device would do.
pub struct Provided<C, R>(PhantomData<(C, R)>);

pub trait Condition {
    /// Why the method is refused, if it is.
    fn refusal() -> Option<&'static str>;
}

// SAFETY: it is `Builtin`, unless it is refused.
unsafe impl<C: Condition, R: Describe> Evidence for Provided<C, R> {
    const FACT: Fact = Fact::Deferred(|| C::refusal().map_or(Builtin::<R>::FACT, Fact::Refused));
}

impl<C, R> Callee for Provided<C, R> {
    fn identity() -> Option<TypeId> {
        None
    }
}

impl<R> Builtin<R> {
    pub fn result(&self) -> R {
        any()
    }
}

impl<R> Callee for Builtin<R> {
    fn identity() -> Option<TypeId> {
        None
    }
}

impl<R, S> Watch<Call<Builtin<R>, S>> {
    pub fn builtin_receiver(self) -> S {
        any()
    }
}

impl<C, S> Watch<Call<C, S>> {
    pub fn callee(self) -> C {
        any()
    }

    pub fn receiver(self) -> S {
        any()
    }
}

/// What is known of a callee that has no inherent method of the same name to say more.
///
/// Each gives the types for a question, and takes the ones that will do where they are not known.
pub trait Opaque {
    fn result(&self) {}

    fn builtin_receiver(&self) {}

    /// For a call by a path: the first parameter, and a tuple of the result and the other parameters.
    fn path_signature<First, Rest>(&self, first: First, rest: Rest) -> (First, Rest) {
        (first, rest)
    }

    /// For a call of a method: a tuple of the receiver, the result and the other parameters. No inherent method can hide
    /// one that is not a trait's, so `Inert` answers.
    fn method_signature<Inert>(&self, inert: Inert) -> Inert {
        inert
    }
}

impl<T> Opaque for T {}

/// Whether a path names the function `F` that `C` is the twin of.
pub struct Named<C, F>(PhantomData<(C, F)>);

// SAFETY: it only refuses.
unsafe impl<C: Callee, F> Evidence for Named<C, F> {
    const FACT: Fact = Fact::Deferred(|| match C::identity() {
        Some(marked) if marked != typeid::of::<F>() => Fact::Refused(
            "this calls a function without `#[device]`, which hides a marked one of its name: mark it or rename it",
        ),
        _ => Fact::Site,
    });
}

impl<C, F> Watch<Named<C, F>> {
    pub fn names(self, _: C, function: F) -> F {
        function
    }
}

/// Whether host code can see a trait of ours.
pub struct InScope<const IS: bool>;

// SAFETY: it is the result of the lookup.
unsafe impl<const IS: bool> Evidence for InScope<IS> {
    const FACT: Fact = Fact::InScope(IS);
}

impl<const IS: bool> Watch<InScope<IS>> {
    pub fn answer(self, answer: InScope<IS>) -> InScope<IS> {
        answer
    }
}

/// Each trait has a hidden method of one of these names, at an earlier step of the lookup.
pub trait OutOfScope {
    fn is_float_in_scope(&mut self) -> InScope<false> {
        InScope
    }

    fn is_scalar_in_scope(&mut self) -> InScope<false> {
        InScope
    }

    fn is_wide_in_scope(&mut self) -> InScope<false> {
        InScope
    }

    /// For a method that every number has, and no trait.
    fn has_a_known_type(&mut self) -> InScope<false> {
        InScope
    }

    /// For a method of floats that no trait of ours has.
    fn is_inherent(&mut self) -> InScope<false> {
        InScope
    }
}

impl<T: ?Sized> OutOfScope for T {}

/// A number whose type is not yet inferred has no inherent methods, so unless a trait of ours is in scope, the user's code
/// calls some other trait's. Such a number alone matches two of these, which makes the question ambiguous.
macro_rules! needs_a_known_type {
    ($($trait:ident for $number:ty: $($question:ident)*;)*) => {$(
        pub trait $trait {
            $(fn $question(&self) -> InScope<false> { InScope })*
        }
        impl $trait for $number {}
    )*};
}

needs_a_known_type! {
    F32NeedsAKnownType for f32: is_float_in_scope is_inherent has_a_known_type;
    F64NeedsAKnownType for f64: is_float_in_scope is_inherent has_a_known_type;
    I32NeedsAKnownType for i32: is_scalar_in_scope has_a_known_type;
    U32NeedsAKnownType for u32: is_scalar_in_scope has_a_known_type;
}
