//! The ready kernels of Ambidex. Use them as `ambidex::ops`, `ambidex::math` and `ambidex::random`.
//!
//! They are written in the kernel language, on the public API. All are generic, so that a program compiles only those
//! that it calls.

#![allow(clippy::needless_range_loop, reason = "an unrolled loop over indices keeps its arrays in registers")]
#![allow(clippy::too_many_arguments, reason = "each of a kernel's buffers is a parameter")]

// The macros' output names `::ambidex::__private`.
extern crate self as ambidex;

mod check;
mod compact;
mod conv;
mod copy_array;
mod divisor;
mod extremes;
mod fallback;
mod fft;
mod gemm;
mod histogram;
mod inputs;
mod map;
pub mod math;
mod matmul;
mod operators;
mod permute;
pub mod random;
mod reduce;
mod runs;
mod scan;
mod sort;
mod sparse;
mod sums;

/// Ready kernels: maps, reductions, scans, sorts and searches, random numbers, matrix products, convolutions and
/// Fourier transforms.
pub mod ops {
    pub use crate::compact::{Predicate, compact, compact_into};
    pub use crate::conv::{Conv2d, ConvInput, Layout, convert_layout};
    pub use crate::copy_array::copy_array;
    pub use crate::extremes::{arg_max, arg_max_into, arg_min, arg_min_into, max, max_into, min, min_into};
    pub use crate::fft::Fft;
    pub use crate::gemm::BiasFor;
    pub use crate::histogram::histogram;
    pub use crate::inputs::Inputs;
    pub use crate::map::{Map, fill, map, update, update_with};
    pub use crate::matmul::{Matmul, MatmulInput};
    pub use crate::operators::{Max, Min, Sum, WrappingSum, operator};
    pub use crate::permute::{gather, scatter};
    pub use crate::random::fill::{fill_normal, fill_uniform};
    pub use crate::reduce::Operator;
    pub use crate::reduce::columns::reduce_columns;
    pub use crate::reduce::segments::{reduce_rows, reduce_segments};
    pub use crate::reduce::tree::{map_reduce, map_reduce_into, reduce, reduce_into};
    pub use crate::runs::{Key, reduce_by_key, reduce_by_key_into, run_lengths, run_lengths_into};
    pub use crate::scan::{exclusive_scan, inclusive_scan};
    pub use crate::sort::{Sort, argsort, lower_bound, sort, sort_pairs, top_k};
    pub use crate::sparse::{Csr, spmv};
    pub use crate::sums::{
        dot, dot_into, exclusive_sum, exclusive_sum_as, inclusive_sum, inclusive_sum_as, map_sum, map_sum_into, sum,
        sum_as, sum_as_into, sum_into,
    };
}

mod __private {
    pub use ambidex_language::__private::*;
    pub use ambidex_runtime::{Launch, Slice};
}

mod prelude {
    pub use ambidex_language::{
        Arguments, Atomic, Element, Float, Integer, MatrixElement, Scalar, Thread, Wide, device, kernel,
    };
    pub use ambidex_runtime::{Buffer, Device, Error, Grid, Result, Slice, Stream, View};
    pub use half::{bf16, f16};
}
