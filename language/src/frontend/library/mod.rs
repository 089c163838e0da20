//! What is written once, in the kernel language: arithmetic that C lacks, array views, group operations, and the methods
//! of other crates' types.
//!
//! Lowering inlines these as if they stood on the caller's line, so the emitter and the checker need to know none of them.
//! The arithmetic has no loops, and each `if` in it only chooses between values, which keeps a short kernel short.

mod array_view;
mod complex;
mod components;
pub mod floats;
#[cfg(feature = "glam")]
mod glam;
mod groups;
pub mod integers;
pub mod narrow;

pub use array_view::{ArrayView, ArrayViewMut, MOST_AXES};

use crate::frontend::twin::{Call, Evidence, Fact, Facts, Slot};

/// Those with the twins of other crates' methods.
pub mod traits {
    pub use super::complex::{ComplexMethods as _, FloatComplexMethods as _};
    #[cfg(feature = "glam")]
    pub use super::glam::traits::*;
}

/// The facts of a function for one kind, as in `instance!(integer integers::midpoint(_, _), kind)`.
macro_rules! instance {
    (integer $module:ident::$function:ident $arguments:tt, $kind:expr) => {
        $crate::base::with_rust_type!($kind, T, bool => unreachable!("rustc found it on a number"),
            integer => instance!(@ $module $function $arguments), float => unreachable!("it is an integer's"))
    };
    (float $module:ident::$function:ident $arguments:tt, $kind:expr) => {
        $crate::base::with_rust_type!($kind, T, bool => unreachable!("rustc found it on a number"),
            integer => unreachable!("it is a float's"), float => instance!(@ $module $function $arguments))
    };
    (@ $module:ident $function:ident $arguments:tt) => {{
        use $crate::frontend::{library, library::$module::$function as Function, twin::any};
        library::facts(|slot| instance!(@ $arguments Function any slot))
    }};
    (@ (_) $f:ident $any:ident $slot:ident) => { $f::twin_of_1::<T>($any(), $slot) };
    (@ (_, _) $f:ident $any:ident $slot:ident) => { $f::twin_of_2::<T>($any(), $any(), $slot) };
    (@ (_, _, _) $f:ident $any:ident $slot:ident) => { $f::twin_of_3::<T>($any(), $any(), $any(), $slot) };
}
pub(super) use instance;

/// The closure never runs. Its slot's type tells whom it calls.
pub fn facts<C: Evidence, R>(_: impl FnOnce(Slot<Call<C, ()>>) -> R) -> Box<Facts> {
    let Fact::Callee(describe) = C::FACT else { unreachable!("`#[device]` makes a callee") };
    describe().expect("only operators are built in")
}
