//! Scans, in one pass by decoupled look-back where the device lets groups wait for each other.

pub(crate) mod look_back;
pub(crate) mod tiles;
pub(crate) mod ungrouped;

pub use tiles::{exclusive_scan, inclusive_scan};
