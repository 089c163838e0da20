//! The main loops. Each takes a group through K, with its copies some stages ahead of its products. `M` and `N` count a
//! worker's blocks of sums.

pub mod persistent;
pub mod pipelined;
pub mod sweep;
