//! Random numbers that are the same on every backend, and in plain host code. They are not for secrets.

mod block;
pub(crate) mod fill;
mod generator;
mod normal;

pub use block::philox;
pub use generator::Rng;
