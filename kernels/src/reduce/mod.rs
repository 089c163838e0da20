//! Reductions, and the operators and group-wide steps that scans share with them.
//!
//! The order in which elements are combined follows from their type and number alone, never from the device, so floats
//! give the same bits everywhere.

pub(crate) mod columns;
pub(crate) mod exact;
pub(crate) mod group;
pub(crate) mod operator;
pub(crate) mod segments;
pub(crate) mod summand;
pub(crate) mod terms;
pub(crate) mod tree;

pub use operator::Operator;
pub(crate) use operator::{Convert, Same, is_bf16, is_float};
