//! Reductions, scans and compaction.
//!
//! The order in which elements are combined follows from their type and number alone, never from the device, so floats
//! give the same bits everywhere.

mod chain;
mod compact;
pub(crate) mod exact;
mod extremes;
mod group;
mod operator;
mod reduce;
mod scan;
mod standard;
mod sums;

pub use compact::{Predicate, compact, compact_into};
pub use extremes::{arg_max, arg_max_into, arg_min, arg_min_into, max, max_into, min, min_into};
pub(crate) use group::group_scan;
pub use operator::Operator;
pub(crate) use operator::{Convert, Same, is_float};
pub(crate) use reduce::run as run_reduction;
pub use reduce::{reduce, reduce_into};
pub use scan::{exclusive_scan, inclusive_scan};
pub use standard::{Max, Min, Sum, WrappingSum};
pub use sums::{
    dot, dot_into, exclusive_sum, exclusive_sum_as, inclusive_sum, inclusive_sum_as, sum, sum_as, sum_as_into, sum_into,
};
