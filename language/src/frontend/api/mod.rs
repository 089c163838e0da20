//! What kernel code calls. Each method's twin has the host's code, and `lower` has the devices'.

mod atomic;
mod float;
mod group_matmul;
mod integer;
mod matrix;
mod scalar;
mod shared;
mod subgroup;
mod thread;
mod wide;

pub use atomic::{Atomic, AtomicInteger, AtomicScalar};
pub use float::Float;
pub(crate) use float::{constants, float_functions};
pub use integer::Integer;
pub use matrix::MatrixElement;
pub use scalar::{Floats, Integers, Number, Scalar};
pub use shared::Shared;
pub(crate) use subgroup::{reduce_lanes, scan_lanes};
pub use thread::{Geometry, Thread};
pub(crate) use thread::{linear, volume};
pub use wide::Wide;
