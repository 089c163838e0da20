//! Runs twins on the host's cores.
//!
//! Kernel code always runs in a coroutine: one for a whole range of groups if the kernel has no group operation, and
//! one for each thread of a group if it has. A barrier suspends it. So does a fault, for good, which needs no unwinding
//! and so works under `panic = "abort"`.

mod arguments;
mod context;
mod group;
mod launch;
mod spin;
mod stacks;

pub use arguments::{Arguments, Row};
pub use context::FaultCell;
pub(crate) use context::{barrier, exchange, raise, raise_with, require, shared, spin, with_sample};
pub use launch::HostLaunch;
pub(crate) use spin::{ROUNDS_IN_A_TURN, Waits};
pub use stacks::StackPool;
