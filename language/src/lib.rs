//! The kernel language of Ambidex. Use it through the `ambidex` crate.
//!
//! A kernel goes this way: the macros write its `syntax` and its `twin`; `lower` joins the syntax with the types that
//! rustc inferred in the twin to make the typed `ir`; `analysis` makes its group operations safe; and `emit` prints
//! it as CUDA C or OpenCL C. On the `host` the twin itself runs, unless `check` interprets the IR to find races.
//!
//! What is hidden from these docs serves the macros and the runtime, and may change in any release.

// Modules that allow missing docs are public only through `__private`.
#[doc(hidden)]
pub mod abi;
#[allow(missing_docs)]
mod ambient;
mod analysis;
mod api;
mod check;
mod declaration;
mod element;
#[allow(missing_docs)]
mod emit;
mod fault;
#[doc(hidden)]
pub mod host;
#[allow(missing_docs)]
mod ir;
#[allow(missing_docs)]
mod kernel;
mod lower;
#[allow(missing_docs)]
mod message;
#[allow(missing_docs)]
mod program;
#[allow(missing_docs)]
mod shape;
mod stack;
#[allow(missing_docs)]
mod syntax;
#[allow(missing_docs)]
mod twin;

pub use ambidex_macros::{Element, device, kernel};
pub use api::{Atomic, AtomicInteger, AtomicScalar, Float, MatrixElement, SUBGROUP_SIZE, Scalar, Shared, Thread, Wide};
pub use declaration::c_declaration;
pub use element::Element;
pub use emit::Dialect;
pub use fault::Fault;
pub use kernel::{Kernel, TranslateError};
#[doc(hidden)]
pub use {
    ambient::Readings,
    emit::{Emitted, Target},
    program::{GroupUse, Needs, Program},
};

/// What the macros' output names.
#[doc(hidden)]
pub mod __private {
    pub use crate::api::{Atomic, Floats, Integers};
    pub use crate::element::Element;
    pub use crate::emit::Dialect;
    pub use crate::host::{Arguments, Row};
    pub use crate::kernel::{Definition, Kernel, Parameter, Passing};
    pub use crate::message::{Message, Piece, Style, print, shown};
    pub use crate::shape::{Describe, Field, Shape, Struct, Value};
    pub use crate::twin::*;

    pub mod syntax {
        pub use crate::syntax::*;
    }
}
