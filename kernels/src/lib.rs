//! The ready kernels of Ambidex. Use them as `ambidex::ops`.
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
mod extremes;
mod fallback;
mod gemm;
mod map;
mod matmul;
mod operators;
mod reduce;
mod scan;
mod sort;
mod sums;

pub use compact::{Predicate, compact, compact_into};
pub use conv::{Conv2d, ConvInput, Layout, convert_layout};
pub use extremes::{arg_max, arg_max_into, arg_min, arg_min_into, max, max_into, min, min_into};
pub use gemm::BiasFor;
pub use map::{Map, fill, map};
pub use matmul::{Matmul, MatmulInput};
pub use operators::{Max, Min, Sum, WrappingSum};
pub use reduce::{Operator, reduce, reduce_into};
pub use scan::{exclusive_scan, inclusive_scan};
pub use sort::{Sort, sort, sort_pairs};
pub use sums::{
    dot, dot_into, exclusive_sum, exclusive_sum_as, inclusive_sum, inclusive_sum_as, sum, sum_as, sum_as_into, sum_into,
};

mod __private {
    pub use ambidex_language::__private::*;
    pub use ambidex_runtime::{Launch, Slice};
}

mod prelude {
    pub use ambidex_language::{
        Arguments, Atomic, Element, Float, MatrixElement, Scalar, Thread, Wide, device, kernel,
    };
    pub use ambidex_runtime::{Buffer, Device, Error, Grid, Result, Slice, Stream, View};
    pub use half::{bf16, f16};
}
