//! Sums, dot products and running sums. Integers give the true value or fail, and `f16` and `bf16` are summed in `f32`.

use crate::check;
use crate::inputs::{Inputs, Source, Zip};
use crate::map::Map;
use crate::operators::{WrappingSum, has_wrapped};
use crate::prelude::*;
use crate::reduce::exact;
use crate::reduce::operator::{Reduction, Same, ScanCall, is_float};
use crate::reduce::summand::{Cast, Factors, Summand};
use crate::reduce::terms::Terms;
use crate::reduce::tree::waited;
use crate::scan::look_back::{Announced, Packed};
use crate::scan::tiles::{self, Input, StepCheck, Unchecked};

const fn is_half<T: Scalar>() -> bool {
    is_float::<T>() && size_of::<T>() == 2
}

pub(crate) fn wrapping_sum<T: Summand, U: Scalar>(reduction: impl Reduction<T, U>) -> Result<()> {
    if const { is_half::<U>() } {
        reduction.run::<f32, _, Cast, Cast, Cast>(WrappingSum)
    } else {
        reduction.run::<U, _, Cast, Cast, Same>(WrappingSum)
    }
}

/// An overflow is a fault.
pub(crate) fn checked_sum<T: Summand, U: Scalar>(reduction: impl Reduction<T, U>) -> Result<()> {
    if const { is_float::<U>() } { wrapping_sum(reduction) } else { exact::enqueue(reduction) }
}

/// An overflow is an error.
pub(crate) fn fetch_sum<Z: Zip, T: Summand, U: Scalar>(terms: Terms<Z, impl Map<Z::Item, T>>) -> Result<U> {
    if const { is_float::<U>() } {
        waited(terms.stream, |result| wrapping_sum(terms.reduced_into(result)))
    } else {
        exact::fetch(terms)
    }
}

/// The sum of the elements. If that of integers does not fit their type, it is an [`Error::Overflow`].
pub fn sum<T: Scalar>(stream: &Stream, x: &Slice<T>) -> Result<T> {
    fetch_sum(Terms::elements("sum", stream, x)?)
}

/// As [`sum`], into the one element of `result`, and without waiting. An overflow is a fault.
pub fn sum_into<T: Scalar>(stream: &Stream, x: &Slice<T>, result: &mut Slice<T>) -> Result<()> {
    checked_sum(Terms::elements("sum", stream, x)?.reduced_into(result))
}

/// As [`sum`], in the type `U`, which must hold every value of the elements' type.
pub fn sum_as<U: Scalar>(stream: &Stream, x: &Slice<impl Scalar>) -> Result<U> {
    check::widens::<_, U>("sum_as", x)?;
    fetch_sum(Terms::elements("sum_as", stream, x)?)
}

/// As [`sum_as`], into the one element of `result`, and without waiting. An overflow is a fault.
pub fn sum_as_into<U: Scalar>(stream: &Stream, x: &Slice<impl Scalar>, result: &mut Slice<U>) -> Result<()> {
    check::widens::<_, U>("sum_as", x)?;
    checked_sum(Terms::elements("sum_as", stream, x)?.reduced_into(result))
}

/// As [`sum`] of what [`map`](crate::ops::map) would give, with no memory for that.
pub fn map_sum<T, U: Scalar>(stream: &Stream, inputs: impl Inputs<Item = T>, function: impl Map<T, U>) -> Result<U> {
    fetch_sum(Terms::new("map_sum", stream, &inputs, function)?)
}

/// As [`map_sum`], into the one element of `result`, and without waiting. An overflow is a fault.
pub fn map_sum_into<T, U: Scalar>(
    stream: &Stream,
    inputs: impl Inputs<Item = T>,
    result: &mut Slice<U>,
    function: impl Map<T, U>,
) -> Result<()> {
    checked_sum(Terms::new("map_sum", stream, &inputs, function)?.reduced_into(result))
}

/// The sum of the products `x[i] * y[i]`. If that of integers does not fit their type, it is an [`Error::Overflow`].
pub fn dot<T: Scalar>(stream: &Stream, x: &Slice<T>, y: &Slice<T>) -> Result<T> {
    fetch_sum(products(stream, x, y)?)
}

/// As [`dot`], into the one element of `result`, and without waiting. An overflow is a fault.
pub fn dot_into<T: Scalar>(stream: &Stream, x: &Slice<T>, y: &Slice<T>, result: &mut Slice<T>) -> Result<()> {
    checked_sum(products(stream, x, y)?.reduced_into(result))
}

fn products<'a, T: Scalar>(
    stream: &'a Stream,
    x: &'a Slice<T>,
    y: &'a Slice<T>,
) -> Result<Terms<'a, Factors<T>, Same>> {
    check::length("dot", "y", y.len(), x.len())?;
    Ok(Terms::items("dot", stream, Source::new(stream, x, Some(y), None, None)?))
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
