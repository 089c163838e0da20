//! What threads do together. No kernel here has a race, so that a race detector can run them all.

pub mod atomics;
pub mod barriers;
pub mod divergence;
pub mod faults;
pub mod group_matmul;
pub mod groups;
pub mod locks;
pub mod matrices;
pub mod positions;
pub mod ragged;
pub mod shared;
pub mod subgroups;
pub mod waits;
pub mod wide;
