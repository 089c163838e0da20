//! Runs twins on the host's cores. A twin is rustc's own code, so the host is a check on the translator, and a debugger
//! can step through a kernel.
//!
//! Kernel code always runs in a coroutine, which lasts for a whole range of groups: one if the kernel has no group
//! operation, and one for each place in the group if it has. A barrier suspends it. So does a fault, for good, which needs
//! no unwinding and so works under `panic = "abort"`.

mod context;
mod group;
mod launch;
mod spin;
mod stacks;

pub use launch::HostKernel;
pub use stacks::StackPool;
