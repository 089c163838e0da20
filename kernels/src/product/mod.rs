//! Matrix products.
//!
//! Each side of a product has *lines*, which are the left's rows and the right's columns, and a *depth* that is summed
//! over. A [`MatrixLayout`] says where an entry is, so the same kernels serve whatever can be seen as a matrix.

mod cores;
pub mod entries;
mod fetch;
mod layout;
mod numbers;
pub mod overflow;
pub mod plans;
mod store;
pub mod strips;
pub mod sweep_plans;
mod sweeps;
mod tiles;
mod tiling;

pub use cores::{Cores, TensorCores};
pub use layout::{Coordinate, Dense, LONGEST_SIDE, MatrixLayout, Size, entry};
pub use numbers::{Epilogue, Numbers, Sum};
pub use plans::Plan;

use crate::prelude::*;

/// Each slice with its layout. That of the output has rows for lines, and columns for depth.
pub struct Product<'a, X: Numbers, L, R, D> {
    pub size: Size,
    pub left: (&'a Slice<X::A>, L),
    pub right: (&'a Slice<X::B>, R),
    pub output: (&'a mut Slice<X::Output>, D),
    /// One for each channel of the output, or none.
    pub biases: &'a Slice<X::Bias>,
    pub epilogue: X::Epilogue,
    /// Where tiles of `i32` leave each side's largest magnitude, if that is wanted.
    pub largest: Option<&'a mut Slice<u32>>,
}

impl<X: Numbers, L, R, D: MatrixLayout> Product<'_, X, L, R, D> {
    /// Whether the output is all aligned pieces of this length.
    pub fn has_whole_runs(&self, run: usize) -> bool {
        self.output.0.offset().is_multiple_of(run) && self.output.1.is_cut_into(run)
    }
}
