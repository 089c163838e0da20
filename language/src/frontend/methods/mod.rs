//! The twins of the standard library's methods. A method that has none cannot be called in a kernel.
//!
//! Each calls Rust's own, with a fault where that would panic. What it means on a device is in [`lower`](super::lower).

mod enums;
mod floats;
mod functions;
mod integers;
mod iterators;
mod numbers;
mod slices;

pub(crate) use floats::FloatMethod;
pub use functions::standard_functions;
pub(crate) use integers::{IntegerMethod, SignedMethod, UnsignedMethod};

pub use numbers::DeviceFrom;

/// The traits that every twin has in scope.
pub mod traits {
    pub use super::enums::{
        BoolMethods, FlattenMethod, OptionMethods, OrderingMethods, ReferenceOptionMethods, ResultMethods,
    };
    pub use super::floats::{BitsMethods, FloatMethods, HalfMethods};
    pub use super::functions::CloneMethod;
    pub use super::integers::{
        IntegerMethods, IntegerMethodsNeedAKnownType, SignedMethods, SignedMethodsNeedAKnownType, UnsignedMethods,
        UnsignedMethodsNeedAKnownType,
    };
    pub use super::iterators::{BoundedRangeMethods, IntoIterMethod, IteratorMethods, RangeMethods};
    pub use super::numbers::{BytesMethods, FromMethod, IntoMethod, NumberMethods, OrdMethod};
    pub use super::slices::{ArrayMethods, SliceMethods, SliceMutMethods};
    pub use crate::frontend::twin::{
        AsWritten as _, F32NeedsAKnownType as _, F64NeedsAKnownType as _, I32NeedsAKnownType as _, OfReceiver as _,
        Opaque as _, OutOfScope as _, OverloadedOrder, PrimitiveOrder, U32NeedsAKnownType as _,
    };
}
