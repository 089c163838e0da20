//! The kernel language of Ambidex. Use it through the `ambidex` crate.
//!
//! ```text
//!                                          +--> emit    CUDA C and OpenCL C
//! macros --> frontend --> ir --> analysis -+--> check   an interpreter that finds races
//!                                          +--> host    runs rustc's own code
//! ```
//!
//! `base` has the vocabulary that all of those share, and `translation` and `launch` drive them. No two modules use each
//! other. What is hidden from these docs serves the macros and the runtime, and may change in any release.

// The macros' output names this crate so, and `frontend::library` is written with them.
extern crate self as ambidex;

mod analysis;
#[allow(missing_docs, reason = "much is public only for the macros and the runtime")]
mod base;
mod check;
#[allow(missing_docs, reason = "likewise")]
mod emit;
#[allow(missing_docs, reason = "likewise")]
mod frontend;
mod host;
#[allow(missing_docs, reason = "likewise")]
mod ir;
#[allow(missing_docs, reason = "likewise")]
mod launch;
#[allow(missing_docs, reason = "likewise")]
mod translation;

pub use ambidex_macros::{Arguments, Element, device, device_fn, kernel};
pub use base::{Dialect, Element, Fault, SUBGROUP_SIZE};
pub use emit::c_declaration;
pub use frontend::api::{
    Atomic, AtomicInteger, AtomicScalar, Float, Integer, MatrixElement, Scalar, Shared, Thread, Wide,
};
pub use frontend::{ArrayView, ArrayViewMut, Kernel, TranslateError};

#[doc(hidden)]
pub use {
    base::{Class, FaultCell, Features, Target, abi},
    emit::Emitted,
    frontend::{MOST_AXES, Readings},
    host::StackPool,
    ir::GroupUse,
    launch::HostLaunch,
    translation::Translation,
};

/// What the macros' output names.
#[doc(hidden)]
pub mod __private {
    pub use crate::base::message::{Align, Notation, Piece, Style, print};
    pub use crate::base::{
        Describe, Dialect, Element, Enum, Field, Form, Passing, Sampler, ScalarKind, Shape, Struct, Value, syntax,
    };
    pub use crate::frontend::api::{Atomic, Floats, Integers};
    pub use crate::frontend::methods::{DeviceFrom, NumberMethods, standard_functions};
    pub use crate::frontend::twin::*;

    /// The traits that every twin has in scope.
    pub mod methods {
        pub use crate::frontend::library::traits::*;
        pub use crate::frontend::methods::traits::*;
    }

    pub use crate::frontend::argument::{Argument, One, Packer};
    pub use crate::frontend::device_fn::{Captures, DeviceCall, DeviceFn, TwinProof, captured};
    pub use crate::frontend::{ArgumentReader, Definition, Kernel, Parameter};
    pub use typeid::of as type_id;
}
