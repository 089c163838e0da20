//! GEMM: `C = epilogue(A * B)`, where A is M by K and B is K by N.
//!
//! A [`MatrixLayout`] says where an entry is, so the same kernels serve whatever can be seen as a matrix, as a
//! convolution's input can. B is described as its transpose: both operands have K columns.
//!
//! On a GPU, a group computes one [tile](tile) of C at a time:
//!
//! | Part | Job |
//! |---|---|
//! | [`cost`] | Chooses the tile, and how far to split K |
//! | [`scheduler`] | Gives each group its tiles and its range of K |
//! | [`main_loop`] | Has the [`loader`], or for `wgmma` the [`feed`], copy *k-tiles* of A and B to shared memory, some *stages* ahead of the [`cores`] |
//! | [`epilogue`] | Scales the sums, adds the bias, applies the activation and stores them |
//! | [`split_k`] | Adds up the parts of a split sum |
//!
//! A CPU has [`panels`] instead, and a matrix times a vector may take [`gemv`].

mod cores;
pub mod cost;
pub mod epilogue;
mod feed;
pub mod gemv;
mod launch;
mod layout;
mod loader;
mod main_loop;
pub mod overflow;
pub mod panels;
mod scheduler;
mod split_k;
mod tile;
pub mod tiles;
mod types;
pub mod vectors;

pub use epilogue::{Epilogue, Output, OutputArgs};
pub use feed::suits_wgmma;
pub use launch::{Menu, Sweep};
pub use layout::{Coordinate, Dense, LONGEST_SIDE, MatrixLayout, Size, Strided, Words, entry};
pub use loader::{Operand, OperandArgs};
pub use types::{BiasFor, GemmTypes, Sum, Swapped, TensorTypes, Types};

use crate::prelude::*;

/// One call, as the host describes it.
pub struct Gemm<'a, X: GemmTypes, A: MatrixLayout, B: MatrixLayout, C: MatrixLayout> {
    pub size: Size,
    /// The length of each part of K, where the order of the sums is promised. Otherwise the cost model is free to choose.
    pub split_len: Option<u32>,
    pub a: OperandArgs<'a, X::A, A>,
    pub b: OperandArgs<'a, X::B, B>,
    pub c: OutputArgs<'a, X, C>,
    /// Where tiles of `i32` leave each operand's largest magnitude, if that is wanted.
    pub largest: Option<&'a mut Slice<u32>>,
}

/// No manual says in which order tensor cores sum `f64`, so they take it only where tests show the order of K.
pub fn has_tensor_cores<X: GemmTypes>(device: &Device) -> bool {
    let capabilities = device.info().capabilities();
    capabilities.tensor_cores && (size_of::<X::A>() < 8 || capabilities.compute_capability == Some(90))
}
