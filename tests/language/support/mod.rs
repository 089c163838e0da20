//! What only these cases share, beside all that every test does.

pub use ambidex_test_support::*;

pub mod guarded;
#[macro_use]
pub mod like_rust;
