//! Finds races, and reads of shared memory that nothing wrote, by interpreting the IR on the host.
//!
//! A twin reaches memory through plain references, which cannot tell a read from a write; the IR can. Threads run one
//! at a time, and a race is two accesses that nothing orders, so what is found does not depend on timing.

mod compile;
mod evaluate;
mod in_flight;
mod machine;
mod memory;
mod numbers;
mod order;
mod position;
mod report;
mod shadow;

pub(crate) use compile::Bytecode;
pub(crate) use machine::Machine;
