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

pub use iterators::Total;
pub use numbers::{DeviceFrom, NumberMethods};

/// They have no names, which could hide the user's.
pub mod traits {
    pub use super::enums::{
        BoolMethods as _, FlattenMethod as _, OptionMethods as _, OrderingMethods as _, ReferenceOptionMethods as _,
        ResultMethods as _,
    };
    pub use super::floats::{BitsMethods as _, FloatMethods as _, HalfMethods as _};
    pub use super::functions::CloneMethod as _;
    pub use super::integers::{
        IntegerMethods as _, IntegerMethodsNeedAKnownType as _, SignedMethods as _, SignedMethodsNeedAKnownType as _,
        UnsignedMethods as _, UnsignedMethodsNeedAKnownType as _,
    };
    pub use super::iterators::{
        BoundedRangeMethods as _, IntoIterMethod as _, IteratorMethods as _, RangeMethods as _,
    };
    pub use super::numbers::{BytesMethods as _, FromMethod as _, IntoMethod as _, NumberMethods as _, OrdMethod as _};
    pub use super::slices::{ArrayMethods as _, SliceMethods as _, SliceMutMethods as _};
    pub use crate::frontend::twin::{
        AsWritten as _, F32NeedsAKnownType as _, F64NeedsAKnownType as _, I32NeedsAKnownType as _, OfReceiver as _,
        Opaque as _, OutOfScope as _, OverloadedOrder as _, PrimitiveOrder as _, U32NeedsAKnownType as _,
    };
}
