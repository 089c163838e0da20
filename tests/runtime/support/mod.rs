//! What only these cases share, beside all that every test does.

pub use ambidex_test_support::*;

pub mod machine;
#[cfg(feature = "cuda")]
pub mod offline;
pub mod slow;
pub mod spy;
pub mod timeline;
