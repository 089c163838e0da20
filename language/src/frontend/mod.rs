//! From Rust to the IR.
//!
//! There is no type checker here. The macros write each function twice more: as untyped syntax, and as a [`twin`], which
//! rustc checks and which can then tell the types that were inferred. [`mod@lower`] joins the two.
//!
//! Each module uses only those before it: `builtin`, `twin`, `api`, `methods`, `library`, `device_fn`, `entry`,
//! `argument`, `kernel`, `ambient`, `lower`.

mod ambient;
pub mod api;
pub mod argument;
mod builtin;
pub mod device_fn;
mod entry;
mod kernel;
pub mod library;
mod lower;
pub mod methods;
pub mod twin;

pub use ambient::Readings;
pub(crate) use entry::Row;
pub use entry::{ArgumentReader, Invocation, Threads};
pub use kernel::{Definition, Kernel, Parameter, TranslateError};
pub use library::{ArrayView, ArrayViewMut, MOST_AXES};
pub use lower::{Refusal, lower};
