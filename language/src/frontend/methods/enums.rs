//! Twins of the methods of `Option` and `Result`.

use crate::base::Cause;
use crate::frontend::twin::{BuiltinSlot, builtins, scheduler};

pub trait OptionMethods<T>: Sized {
    fn into_twin_option(self) -> Option<T>;
    fn as_twin_option(&self) -> &Option<T>;

    builtins! { EnumMethod of Self, slot;
        fn is_some(&self) -> bool { self.as_twin_option().is_some() }
        fn is_none(&self) -> bool { self.as_twin_option().is_none() }
        fn unwrap_or(self, default: T) -> T { self.into_twin_option().unwrap_or(default) }
        fn unwrap(self) -> T {
            self.into_twin_option().unwrap_or_else(|| scheduler::raise(slot.site(), Cause::UnwrapNone, &[]))
        }
        fn or(self, other: Option<T>) -> Option<T> { self.into_twin_option().or(other) }
        // The macros take the message out, and match on what this passes on.
        fn expect(self) -> Option<T> { self.into_twin_option() }
    }
}

impl<T> OptionMethods<T> for Option<T> {
    fn into_twin_option(self) -> Self {
        self
    }

    fn as_twin_option(&self) -> &Self {
        self
    }
}

pub trait ResultMethods<T, E>: Sized {
    fn into_twin_result(self) -> Result<T, E>;
    fn as_twin_result(&self) -> &Result<T, E>;

    builtins! { EnumMethod of Self, slot;
        fn is_ok(&self) -> bool { self.as_twin_result().is_ok() }
        fn is_err(&self) -> bool { self.as_twin_result().is_err() }
        fn ok(self) -> Option<T> { self.into_twin_result().ok() }
        fn unwrap_or(self, default: T) -> T { self.into_twin_result().unwrap_or(default) }
        fn unwrap(self) -> T {
            self.into_twin_result().unwrap_or_else(|_| scheduler::raise(slot.site(), Cause::UnwrapErr, &[]))
        }
    }
}

impl<T, E> ResultMethods<T, E> for Result<T, E> {
    fn into_twin_result(self) -> Self {
        self
    }

    fn as_twin_result(&self) -> &Self {
        self
    }
}

pub trait CopiedMethod<T>: Sized {
    fn copied_in_a_device_impl(self, _: BuiltinSlot<Self, Option<T>>) -> Option<T>;
}

impl<T: Copy> CopiedMethod<T> for Option<&T> {
    builtins!(EnumMethod of Self, slot; fn copied(self) -> Option<T> { self.copied() });
}
