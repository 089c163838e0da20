//! The vocabulary that every stage shares. It depends on no stage.

pub mod abi;
mod element;
mod fault;
mod hardware;
pub mod message;
mod scalar;
mod shape;
pub mod syntax;
mod target;

pub use abi::{Form, Passing};
pub use element::{Element, Sampler};
pub use fault::{Cause, Fault, FaultCell, Origin, Site};
pub use hardware::{BANK_ROW_BYTES, SUBGROUP_SIZE, SWIZZLE_PERIOD_BYTES, Scope, copy_alignment, swizzled_piece};
pub use scalar::{Class, ScalarKind, from_bits, to_bits};
pub(crate) use scalar::{for_scalars, with_rust_type};
pub use shape::{Derefs, Describe, Enum, Field, Holds, RangeKind, Shape, Struct, Value};
pub use target::{Dialect, Features, Target};
