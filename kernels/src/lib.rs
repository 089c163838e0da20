//! The ready kernels of Ambidex. Use them as `ambidex::ops`.
//!
//! They are written in the kernel language, on the public API. All are generic, so that a program compiles only those
//! that it calls.

#![allow(clippy::needless_range_loop, reason = "an unrolled loop over indices keeps its arrays in registers")]
#![allow(clippy::too_many_arguments, reason = "each of a kernel's buffers is a parameter")]

// The macros' output names `::ambidex::__private`.
extern crate self as ambidex;

mod check;
mod conv;
mod fold;
mod map;
mod matmul;
mod product;
mod sort;

pub use conv::{Conv2d, ConvInput, Layout, convert_layout};
pub use fold::{
    Max, Min, Operator, Predicate, Sum, WrappingSum, arg_max, arg_max_into, arg_min, arg_min_into, compact,
    compact_into, dot, dot_into, exclusive_scan, exclusive_sum, exclusive_sum_as, inclusive_scan, inclusive_sum,
    inclusive_sum_as, max, max_into, min, min_into, reduce, reduce_into, sum, sum_as, sum_as_into, sum_into,
};
pub use map::{Map, fill, map};
pub use matmul::{Matmul, MatmulInput};
pub use sort::{Sort, sort, sort_pairs};

mod __private {
    pub use ambidex_language::__private::*;
    pub use ambidex_runtime::{Launch, Slice};
}

mod prelude {
    pub use ambidex_language::{Atomic, Element, Float, MatrixElement, Scalar, Thread, Wide, device, kernel};
    pub use ambidex_runtime::{Buffer, Error, Grid, Result, Slice, Stream};
    pub use half::f16;
}
