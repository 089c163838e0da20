//! Twins of the methods of `Option`, `Result`, `Ordering` and `bool`.

use crate::base::Cause;
use crate::frontend::twin::{Builtin, CloneOf, Defaulting, Provided, builtins, scheduler};
use std::cmp::Ordering;

/// A trait of twins for one type, whose methods reach that type's own through `it`, `at` and `at_mut`.
macro_rules! methods_of {
    ($trait:ident [$($generics:tt)*] [$($arguments:tt)*] for $type:ty; $($methods:tt)*) => {
        pub trait $trait<$($generics)*>: Is<$type> {
            builtins!($($methods)*);
        }

        impl<$($generics)*> $trait<$($arguments)*> for $type {}
    };
}

pub trait Is<T>: Sized {
    fn it(self) -> T;
    fn at(&self) -> &T;
    fn at_mut(&mut self) -> &mut T;
}

impl<T> Is<T> for T {
    #[inline(always)]
    fn it(self) -> T {
        self
    }

    #[inline(always)]
    fn at(&self) -> &T {
        self
    }

    #[inline(always)]
    fn at_mut(&mut self) -> &mut T {
        self
    }
}

methods_of! { OptionMethods [T] [T] for Option<T>; EnumMethod of Self, slot;
    fn is_some(&self) -> bool { self.at().is_some() }
    fn is_none(&self) -> bool { self.at().is_none() }
    fn is_some_and(self, test: impl FnOnce(T) -> bool) -> bool { self.it().is_some_and(test) }
    fn is_none_or(self, test: impl FnOnce(T) -> bool) -> bool { self.it().is_none_or(test) }
    fn unwrap_or(self, default: T) -> T { self.it().unwrap_or(default) }
    fn unwrap_or_else[F: FnOnce() -> T](self, default: F) -> T { self.it().unwrap_or_else(default) }
    fn unwrap_or_default(self) -> T as Defaulting<T> { self.it().unwrap_or_else(|| Defaulting::value(slot.site())) }
    fn unwrap(self) -> T { self.it().unwrap_or_else(|| scheduler::raise(slot.site(), Cause::UnwrapNone, &[])) }
    // The macros take the message out, and match on what this passes on.
    fn expect(self) -> Option<T> { self.it() }
    fn ok_or[E](self, error: E) -> Result<T, E> { self.it().ok_or(error) }
    fn or(self, other: Option<T>) -> Option<T> { self.it().or(other) }
    fn or_else[F: FnOnce() -> Option<T>](self, other: F) -> Option<T> { self.it().or_else(other) }
    fn xor(self, other: Option<T>) -> Option<T> { self.it().xor(other) }
    fn and[U](self, other: Option<U>) -> Option<U> { self.it().and(other) }
    fn and_then[U, F: FnOnce(T) -> Option<U>](self, next: F) -> Option<U> { self.it().and_then(next) }
    fn filter[F: FnOnce(&T) -> bool](self, test: F) -> Option<T> { self.it().filter(test) }
    fn zip[U](self, other: Option<U>) -> Option<(T, U)> { self.it().zip(other) }
    fn as_ref(&self) -> Option<&T> as Builtin<()> { self.at().as_ref() }
    fn as_mut(&mut self) -> Option<&mut T> as Builtin<()> { self.at_mut().as_mut() }
    fn take(&mut self) -> Option<T> { self.at_mut().take() }
    fn replace(&mut self, value: T) -> Option<T> { self.at_mut().replace(value) }
    fn map[U, F: FnOnce(T) -> U](self, function: F) -> Option<U> { self.it().map(function) }
    fn map_or[U, F: FnOnce(T) -> U](self, default: U, function: F) -> U { self.it().map_or(default, function) }
    fn map_or_else[U, D: FnOnce() -> U, F: FnOnce(T) -> U](self, default: D, function: F) -> U {
        self.it().map_or_else(default, function)
    }
}

methods_of! { ReferenceOptionMethods ['a, T: 'a] ['a, T] for Option<&'a T>; EnumMethod of Self, slot;
    fn copied(self) -> Option<T> where [T: Copy] { self.it().copied() }
    fn cloned(self) -> Option<T> as Provided<CloneOf<T>, Option<T>> where [T: Clone] { self.it().cloned() }
}

methods_of! { FlattenMethod [T] [T] for Option<Option<T>>; EnumMethod of Self, slot;
    fn flatten(self) -> Option<T> { self.it().flatten() }
}

methods_of! { ResultMethods [T, E] [T, E] for Result<T, E>; EnumMethod of Self, slot;
    fn is_ok(&self) -> bool { self.at().is_ok() }
    fn is_err(&self) -> bool { self.at().is_err() }
    fn is_ok_and(self, test: impl FnOnce(T) -> bool) -> bool { self.it().is_ok_and(test) }
    fn ok(self) -> Option<T> { self.it().ok() }
    fn err(self) -> Option<E> { self.it().err() }
    fn unwrap_or(self, default: T) -> T { self.it().unwrap_or(default) }
    fn unwrap_or_else[F: FnOnce(E) -> T](self, default: F) -> T { self.it().unwrap_or_else(default) }
    fn unwrap_or_default(self) -> T as Defaulting<T> { self.it().unwrap_or_else(|_| Defaulting::value(slot.site())) }
    fn unwrap(self) -> T { self.it().unwrap_or_else(|_| scheduler::raise(slot.site(), Cause::UnwrapErr, &[])) }
    fn expect(self) -> Option<T> { self.it().ok() }
    fn and_then[U, F: FnOnce(T) -> Result<U, E>](self, next: F) -> Result<U, E> { self.it().and_then(next) }
    fn map[U, F: FnOnce(T) -> U](self, function: F) -> Result<U, E> { self.it().map(function) }
    fn map_err[U, F: FnOnce(E) -> U](self, function: F) -> Result<T, U> { self.it().map_err(function) }
    fn map_or[U, F: FnOnce(T) -> U](self, default: U, function: F) -> U { self.it().map_or(default, function) }
    fn map_or_else[U, D: FnOnce(E) -> U, F: FnOnce(T) -> U](self, default: D, function: F) -> U {
        self.it().map_or_else(default, function)
    }
}

methods_of! { OrderingMethods [] [] for Ordering; OrderingMethod of Self, slot;
    fn is_lt(self) -> bool { self.it().is_lt() }
    fn is_le(self) -> bool { self.it().is_le() }
    fn is_eq(self) -> bool { self.it().is_eq() }
    fn is_ne(self) -> bool { self.it().is_ne() }
    fn is_ge(self) -> bool { self.it().is_ge() }
    fn is_gt(self) -> bool { self.it().is_gt() }
    fn reverse(self) -> Ordering { self.it().reverse() }
    fn then(self, other: Ordering) -> Ordering { self.it().then(other) }
    fn then_with[F: FnOnce() -> Ordering](self, other: F) -> Ordering { self.it().then_with(other) }
}

methods_of! { BoolMethods [] [] for bool; BoolMethod of Self, slot;
    fn then[T, F: FnOnce() -> T](self, value: F) -> Option<T> { self.it().then(value) }
    fn then_some[T](self, value: T) -> Option<T> { self.it().then_some(value) }
}
