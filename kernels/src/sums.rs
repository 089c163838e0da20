//! Sums, dot products and running sums. Integers give the true value or fail, and `f16` and `bf16` are summed in `f32`.

use crate::check;
use crate::operators::{WrappingSum, has_wrapped};
use crate::prelude::*;
use crate::reduce::exact;
use crate::reduce::operator::{Cast, Convert, Same, ScanCall, is_float};
use crate::reduce::tree::{self, waited};
use crate::scan::look_back::{Announced, Packed};
use crate::scan::tiles::{self, Input, StepCheck, Unchecked};

const fn is_half<T: Scalar>() -> bool {
    is_float::<T>() && size_of::<T>() == 2
}

/// The sum of the elements. If that of integers does not fit their type, it is an [`Error::Overflow`].
pub fn sum<T: Scalar>(stream: &Stream, x: &Slice<T>) -> Result<T> {
    if const { is_float::<T>() } {
        waited(stream, |result| sum_into(stream, x, result))
    } else {
        exact::sum::<T, T, false>("sum", stream, [x, x])
    }
}

/// As [`sum`], into the one element of `result`, and without waiting. An overflow is a fault.
pub fn sum_into<T: Scalar>(stream: &Stream, x: &Slice<T>, result: &mut Slice<T>) -> Result<()> {
    if const { is_float::<T>() } {
        wrapping_sum_into(stream, x, result)
    } else {
        exact::sum_into::<T, T, false>("sum", stream, [x, x], result)
    }
}

pub(crate) fn wrapping_sum_into<T: Scalar>(stream: &Stream, x: &Slice<T>, result: &mut Slice<T>) -> Result<()> {
    if const { is_half::<T>() } {
        tree::run::<T, f32, T, _, Cast, Cast>("sum", stream, [x, x], result, WrappingSum)
    } else {
        tree::run::<T, T, T, _, Same, Same>("sum", stream, [x, x], result, WrappingSum)
    }
}

/// As [`sum`], in the type `U`, which must hold every value of the elements' type.
pub fn sum_as<U: Scalar>(stream: &Stream, x: &Slice<impl Scalar>) -> Result<U> {
    if const { is_float::<U>() } {
        waited(stream, |result| sum_as_into(stream, x, result))
    } else {
        check::widens::<_, U>("sum_as", x)?;
        exact::sum::<_, U, false>("sum_as", stream, [x, x])
    }
}

/// As [`sum_as`], into the one element of `result`, and without waiting. An overflow is a fault.
pub fn sum_as_into<U: Scalar>(stream: &Stream, x: &Slice<impl Scalar>, result: &mut Slice<U>) -> Result<()> {
    check::widens::<_, U>("sum_as", x)?;
    if const { is_half::<U>() } {
        tree::run::<_, f32, U, _, Cast, Cast>("sum_as", stream, [x, x], result, WrappingSum)
    } else if const { is_float::<U>() } {
        tree::run::<_, U, U, _, Cast, Same>("sum_as", stream, [x, x], result, WrappingSum)
    } else {
        exact::sum_into::<_, U, false>("sum_as", stream, [x, x], result)
    }
}

/// The sum of the products `x[i] * y[i]`. If that of integers does not fit their type, it is an [`Error::Overflow`].
pub fn dot<T: Scalar>(stream: &Stream, x: &Slice<T>, y: &Slice<T>) -> Result<T> {
    if const { is_float::<T>() } {
        waited(stream, |result| dot_into(stream, x, y, result))
    } else {
        check::length("dot", "y", y.len(), x.len())?;
        exact::sum::<T, T, true>("dot", stream, [x, y])
    }
}

/// As [`dot`], into the one element of `result`, and without waiting. An overflow is a fault.
pub fn dot_into<T: Scalar>(stream: &Stream, x: &Slice<T>, y: &Slice<T>, result: &mut Slice<T>) -> Result<()> {
    check::length("dot", "y", y.len(), x.len())?;
    if const { is_half::<T>() } {
        tree::run::<T, f32, T, _, Multiply, Cast>("dot", stream, [x, y], result, WrappingSum)
    } else if const { is_float::<T>() } {
        tree::run::<T, T, T, _, Multiply, Same>("dot", stream, [x, y], result, WrappingSum)
    } else {
        exact::sum_into::<T, T, true>("dot", stream, [x, y], result)
    }
}

struct Multiply;

#[device]
impl<T: Scalar, S: Scalar> Convert<T, S> for Multiply {
    const PAIRED: bool = true;

    fn convert(x: T, y: T, _: usize) -> S {
        x.cast::<S>().wrapping_mul(y.cast())
    }
}

/// Sets `y[i]` to the sum of the elements of `x` up to and including `x[i]`. One that overflows is a fault.
pub fn inclusive_sum<T: Scalar>(stream: &Stream, x: &Slice<T>, y: &mut Slice<T>) -> Result<()> {
    running_sum(ScanCall { name: "inclusive_sum", stream, x, y, is_inclusive: true })
}

/// Sets `y[i]` to the sum of the elements of `x` before `x[i]`. One that overflows is a fault.
pub fn exclusive_sum<T: Scalar>(stream: &Stream, x: &Slice<T>, y: &mut Slice<T>) -> Result<()> {
    running_sum(ScanCall { name: "exclusive_sum", stream, x, y, is_inclusive: false })
}

/// As [`inclusive_sum`], in the type of `y`, which must hold every value of that of `x`.
pub fn inclusive_sum_as<U: Scalar>(stream: &Stream, x: &Slice<impl Scalar>, y: &mut Slice<U>) -> Result<()> {
    check::widens::<_, U>("inclusive_sum_as", x)?;
    checked_scan::<_, U, Cast>(ScanCall { name: "inclusive_sum_as", stream, x, y, is_inclusive: true })
}

/// As [`exclusive_sum`], in the type of `y`, which must hold every value of that of `x`.
pub fn exclusive_sum_as<U: Scalar>(stream: &Stream, x: &Slice<impl Scalar>, y: &mut Slice<U>) -> Result<()> {
    check::widens::<_, U>("exclusive_sum_as", x)?;
    checked_scan::<_, U, Cast>(ScanCall { name: "exclusive_sum_as", stream, x, y, is_inclusive: false })
}

pub(crate) fn running_sum<T: Scalar>(call: ScanCall<T, T>) -> Result<()> {
    checked_scan::<T, T, Same>(call)
}

pub(crate) fn wrapping_running_sum<T: Scalar>(call: ScanCall<T, T>) -> Result<()> {
    scan_with::<T, T, Same, Unchecked>(call)
}

fn checked_scan<T: Scalar, U: Scalar, In: Input<T, U>>(call: ScanCall<T, U>) -> Result<()> {
    if const { is_float::<U>() } {
        scan_with::<T, U, In, Unchecked>(call)
    } else {
        scan_with::<T, U, In, NoOverflow>(call)
    }
}

fn scan_with<T: Scalar, U: Scalar, In: Input<T, U>, K: StepCheck<U>>(call: ScanCall<T, U>) -> Result<()> {
    if const { is_half::<U>() } {
        tiles::run::<T, U, f32, _, In, Cast, Unchecked, Packed>(call, WrappingSum)
    } else if const { size_of::<U>() <= 4 } {
        tiles::run::<T, U, U, _, In, Same, K, Packed>(call, WrappingSum)
    } else {
        tiles::run::<T, U, U, _, In, Same, K, Announced>(call, WrappingSum)
    }
}

/// The scan itself wraps. Up to the first sum that does not fit, its sums are the true ones, so that step is seen.
struct NoOverflow;

#[device]
impl<S: Scalar> StepCheck<S> for NoOverflow {
    const IS_ON: bool = true;

    fn fails(before: S, element: S, after: S) -> bool {
        has_wrapped(before, element, after)
    }

    fn report() {
        panic!(
            "a running sum overflows its type, which holds {} to {}: add in a wider type with `inclusive_sum_as` or \
             `exclusive_sum_as`, or wrap with `WrappingSum`",
            S::MIN,
            S::MAX
        );
    }
}
