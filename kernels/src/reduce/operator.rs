//! How elements are combined, and converted on the way in and out.

use crate::__private::{ScalarKind, Shape};
use crate::prelude::*;

/// An associative operation for [`reduce`](crate::reduce) and the scans. Its fields are its parameters, and it may have
/// none.
#[device]
pub trait Operator<T: Element>: Element {
    /// Whether the order of its operands never matters. If so, a reduction is somewhat faster.
    const COMMUTES: bool = false;

    /// Whether every grouping of the operands gives the same bits. If so, a CPU takes them in one long run.
    #[doc(hidden)]
    const IS_EXACT: bool = false;

    // What runs in place of the general kernels. The sums keep their totals in another type than `T`, which those
    // cannot choose without knowing that `T` is a number. Each is apart, so that only what is called is compiled.
    #[doc(hidden)]
    const REDUCE: Option<Reduce<T>> = None;
    #[doc(hidden)]
    const REDUCE_INTO: Option<ReduceInto<T>> = None;
    #[doc(hidden)]
    const SCAN: Option<Scan<T>> = None;

    /// The value that leaves the other operand as it is.
    fn identity(self) -> T;

    /// Combines two values, of which `earlier` comes from lower indices.
    fn combine(self, earlier: T, later: T) -> T;
}

pub type Reduce<T> = fn(&Stream, &Slice<T>) -> Result<T>;
pub type ReduceInto<T> = fn(&Stream, &Slice<T>, &mut Slice<T>) -> Result<()>;
pub type Scan<T> = fn(ScanCall<T, T>) -> Result<()>;

pub struct ScanCall<'a, T, U> {
    pub name: &'static str,
    pub stream: &'a Stream,
    pub x: &'a Slice<T>,
    pub y: &'a mut Slice<U>,
    pub is_inclusive: bool,
}

/// Makes a `U` of the element at an index, and of a second slice's if it is `PAIRED`.
#[device]
pub trait Convert<T: Element, U: Element>: 'static {
    const PAIRED: bool = false;

    fn convert(x: T, y: T, index: usize) -> U;
}

pub struct Same;

#[device]
impl<T: Element> Convert<T, T> for Same {
    fn convert(x: T, _: T, _: usize) -> T {
        x
    }
}

pub struct Cast;

#[device]
impl<T: Scalar, U: Scalar> Convert<T, U> for Cast {
    fn convert(x: T, _: T, _: usize) -> U {
        x.cast()
    }
}

pub const fn is_bf16<T: Scalar>() -> bool {
    matches!(T::SHAPE, Shape::Scalar(ScalarKind::BF16))
}

pub const fn is_float<T: Scalar>() -> bool {
    matches!(T::SHAPE, Shape::Scalar(kind) if kind.is_float())
}
