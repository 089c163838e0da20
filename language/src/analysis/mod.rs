//! Makes a kernel safe to run when its threads fault or disagree, and finds the checks that it can do without.
//!
//! A barrier that only some threads reach is undefined on a GPU, and defeats bounds checks on drivers that compile a
//! group into loops. So wherever a condition decides whether a group operation runs, the group first votes on it.

mod affine;
mod aliasing;
mod converge;
mod known;
mod private;
mod span;
mod uniform;
mod waits;

pub use affine::{AffineCheck, affine_checks};
pub use aliasing::reads_written_memory;
pub use converge::converge;
pub use known::use_what_is_known;
pub use private::private_bytes;
pub use waits::find_waits;
