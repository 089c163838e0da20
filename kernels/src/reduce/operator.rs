//! How elements are combined, and converted on the way in and out.

use super::terms::Terms;
use crate::__private::{ScalarKind, Shape};
use crate::inputs::Zip;
use crate::map::Map;
use crate::prelude::*;
use crate::scan::tiles::plain_scan;

/// An associative operation for the reductions and the scans. Its fields are its parameters, and it may have none.
#[device]
#[diagnostic::on_unimplemented(
    message = "this is not an operator on `{T}`",
    label = "not an `Operator<{T}>`",
    note = "make one of a closure with `ops::operator(identity, device_fn!(...))`"
)]
pub trait Operator<T: Element>: Element {
    /// Whether the order of its operands never matters. If so, a reduction is somewhat faster.
    const COMMUTES: bool = false;

    /// Whether every grouping of the operands gives the same bits. If so, a CPU takes them in one long run.
    #[doc(hidden)]
    const IS_EXACT: bool = false;

    /// The value that leaves the other operand as it is.
    fn identity(self) -> T;

    /// Combines two values, of which `earlier` comes from lower indices.
    fn combine(self, earlier: T, later: T) -> T;

    // The sums replace these three. They keep their totals in another type than `T`, which the general code cannot choose
    // without knowing that `T` is a number.

    #[host_only]
    #[doc(hidden)]
    fn enqueue_reduction(self, reduction: impl Reduction<T, T>) -> Result<()> {
        reduction.run::<T, Self, Same, Same, Same>(self)
    }

    #[host_only]
    #[doc(hidden)]
    fn fetch_reduction<Z: Zip>(self, terms: Terms<Z, impl Map<Z::Item, T>>) -> Result<T> {
        super::tree::waited(terms.stream, |result| self.enqueue_reduction(terms.reduced_into(result)))
    }

    #[host_only]
    #[doc(hidden)]
    fn enqueue_scan(self, call: ScanCall<T, T>) -> Result<()> {
        plain_scan(call, self)
    }
}

/// A call that reduces `T`s to `U`s, and leaves the type of its totals to its operator.
pub trait Reduction<T, U> {
    /// `In` makes a total of a term, `Again` prepares a total that is combined once more, and `Out` makes the result.
    fn run<S: Element, Op: Operator<S>, In: Convert<T, S>, Again: Convert<S, S>, Out: Convert<S, U>>(
        self,
        op: Op,
    ) -> Result<()>;
}

pub struct ScanCall<'a, T, U> {
    pub name: &'static str,
    pub stream: &'a Stream,
    pub x: &'a Slice<T>,
    pub y: &'a mut Slice<U>,
    pub is_inclusive: bool,
}

#[device]
pub trait Convert<T, U>: 'static {
    fn convert(x: T) -> U;
}

#[derive(Clone, Copy, Element)]
pub struct Same;

#[device]
impl<T> Convert<T, T> for Same {
    fn convert(x: T) -> T {
        x
    }
}

#[device]
#[diagnostic::do_not_recommend]
impl<T> Map<T, T> for Same {
    const IS_SHORT: bool = true;

    fn apply(self, x: T) -> T {
        x
    }
}

pub const fn is_bf16<T: Scalar>() -> bool {
    matches!(T::SHAPE, Shape::Scalar(ScalarKind::BF16))
}

pub const fn is_float<T: Scalar>() -> bool {
    matches!(T::SHAPE, Shape::Scalar(kind) if kind.is_float())
}
