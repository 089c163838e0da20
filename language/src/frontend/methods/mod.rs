//! The twins of the standard library's methods. A method that has none cannot be called in a kernel.
//!
//! Each calls Rust's own, with a fault where that would panic. What it means on a device is in [`lower`](super::lower).

mod enums;
mod floats;
mod integers;
mod numbers;
mod slices;

pub(crate) use floats::FloatMethod;
pub(crate) use integers::{IntegerMethod, SignedMethod, UnsignedMethod};
pub use numbers::{DeviceFrom, swap};

/// The traits that every twin has in scope.
pub mod traits {
    pub use super::enums::{CopiedMethod, OptionMethods, ResultMethods};
    pub use super::floats::{BitsMethods, FloatMethods, HalfMethods};
    pub use super::integers::{
        IntegerMethods, IntegerMethodsNeedAKnownType, SignedMethods, SignedMethodsNeedAKnownType, UnsignedMethods,
        UnsignedMethodsNeedAKnownType,
    };
    pub use super::numbers::{FromMethod, IntoMethod, NumberMethods};
    pub use super::slices::{SliceMethods, SliceMutMethods};
    pub use crate::frontend::twin::{
        AsWritten as _, F32NeedsAKnownType as _, F64NeedsAKnownType as _, I32NeedsAKnownType as _, OfReceiver as _,
        Opaque as _, OutOfScope as _, OverloadedOrder, PrimitiveOrder, U32NeedsAKnownType as _,
    };
}
